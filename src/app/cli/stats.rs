//! `stats`: the steps of `train`, for shards that lie apart.

use std::path::{Path, PathBuf};

use clap::value_parser;
use serde_json::json;

use super::learn_args::{ChartArgs, LearnArgs};
use super::shell::CommandLine;
use super::{Context, train};
use crate::base::error::Result;
use crate::base::error::shown;
use crate::base::files::OutputFile;
use crate::data::dataset::Dataset;
use crate::learn::options::Options;
use crate::learn::shards::{self, Total, Written};
use crate::report::counted;
use crate::report::training::Report;

#[derive(clap::Subcommand)]
pub enum Stats {
    /// First, sum up each shard
    #[command(after_help = "Example: selfplay stats gather data/shard-1 --models ridge --out 1.sums")]
    Gather {
        /// The shard's folder
        data: PathBuf,
        /// The file of its sums
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Sample the stored games after every N turns [default: as the shard does]
        #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=60))]
        every: Option<u8>,
        #[command(flatten)]
        learn: LearnArgs,
    },
    /// Second, add up the shards' sums
    #[command(after_help = "Example: selfplay stats add 1.sums 2.sums --out all.sums")]
    Add {
        /// The files of sums, in any order
        #[arg(required = true)]
        sums: Vec<PathBuf>,
        /// The file of their total
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Third, measure on each shard the models that the total gives
    #[command(after_help = "Example: selfplay stats measure data/shard-1 --sums all.sums --out 1.errors")]
    Measure {
        /// The shard's folder
        data: PathBuf,
        /// The total of every shard's sums
        #[arg(long, value_name = "FILE")]
        sums: PathBuf,
        /// The file of its errors
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Last, write the report that train would write
    #[command(
        after_help = "Example: selfplay stats report 1.errors 2.errors --sums all.sums --out reports/all"
    )]
    Report {
        /// The files of errors, in any order
        #[arg(required = true)]
        errors: Vec<PathBuf>,
        /// The total of every shard's sums
        #[arg(long, value_name = "FILE")]
        sums: PathBuf,
        /// The report's folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        charts: ChartArgs,
    },
}

impl Stats {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (simd, control) = (context.simd, &context.control);
        match self {
            Self::Gather { data, out, every, learn } => save(context, out, || {
                let shard = Dataset::open(data)?;
                shards::gather(
                    &shard,
                    &learn.options(every.unwrap_or(shard.run().every()), context.seed),
                    simd,
                    control,
                )
            }),
            Self::Add { sums, out } => save(context, out, || shards::add(sums)),
            Self::Measure { data, sums, out } => {
                save(context, out, || Total::load(sums)?.measure(&Dataset::open(data)?, simd, control))
            }
            Self::Report { errors, sums, out, charts } => {
                report(context, Total::load(sums)?, errors, out, charts)
            }
        }
    }
}

fn save(context: &Context, out: &Path, work: impl FnOnce() -> Result<Written>) -> Result<()> {
    let (bytes, games) = work()?;
    OutputFile::create(out, context.force)?.finish_with(&bytes)?;
    let json =
        json!({ "games": games.end - games.start, "first_game": games.start, "file": out.to_string_lossy() });
    context
        .console
        .result(&json, &format!("{} in {}\n", counted(games.end - games.start, "game"), shown(out)))
}

fn report(context: &Context, total: Total, errors: &[PathBuf], out: &Path, charts: &ChartArgs) -> Result<()> {
    let experiment = total.experiment.clone();
    let output = Report::claim(out, &experiment, context.force)?;
    let trained = total.train(errors, charts.curve, context.simd, &context.control)?;

    let (run, data) = (&experiment.datasets[0], Path::new("data/whole"));
    let given = Options { every: run.every(), ..Options::default() };
    let train = CommandLine::new(Some("train")).path(data).learning(&experiment.options, &given, charts);
    let commands =
        [CommandLine::making(run, data), train.path_option("--out", Some(out))].map(CommandLine::finish);
    let report = Report { experiment, results: trained.results };
    report.publish(output, &trained.models, commands.into(), charts.png)?;
    context.console.answer(train::print(context, &report, &[], out)?)
}
