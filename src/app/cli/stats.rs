//! `stats`: the steps of `train`, for shards that lie apart.

use std::path::PathBuf;

use super::Context;
use super::shared::{Share, Shared};
use super::task::Answer;
use super::train::training_answer;
use crate::app::operations::TrainRequest;
use crate::app::operations::train::shards::{self, SavedStats, SumsReportRequest};
use crate::base::error::{Result, shown};
use crate::report::draw::counted;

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
        #[command(flatten)]
        learning: Shared<Learning>,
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
        /// Also draw learning curves
        #[arg(long, visible_alias = "learning-curve")]
        curve: bool,
        /// Also write each chart as PNG
        #[arg(long)]
        png: bool,
    },
}

pub struct Learning;

impl Share for Learning {
    type Request = TrainRequest;
    const HEADING: &str = "Learning";
    const LEFT_OUT: &[&str] = &["data", "out", "predictions", "columns", "curve", "png"];
}

impl Stats {
    pub fn run(&self, context: &Context) -> Result<()> {
        let control = &context.control;
        let force = context.force;
        let answer = match self {
            Self::Gather { data, out, learning } => {
                let request = TrainRequest { seed: context.seed, force, ..learning.request()? };
                file_answer(&shards::gather_sums(data, &request, out, control)?)
            }
            Self::Add { sums, out } => file_answer(&shards::add_sums(sums, out, force, control)?),
            Self::Measure { data, sums, out } => {
                file_answer(&shards::measure_errors(data, sums, out, force, control)?)
            }
            Self::Report { errors, sums, out, curve, png } => {
                let request = SumsReportRequest { sums, errors, out, curve: *curve, png: *png, force };
                training_answer(&shards::train_on_sums(&request, control)?)
            }
        };
        context.console.answer(answer)
    }
}

fn file_answer(saved: &SavedStats) -> Answer {
    Answer::new(saved, format!("{} in {}\n", counted(saved.games, "game"), shown(&saved.file)))
}
