//! The main job: `generate`, then `train`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::learn_args::{ChartArgs, LearnArgs};
use super::play_args::PlayArgs;
use super::shell::CommandLine;
use super::{Context, data, train};
use crate::app::cli::task::{Answer, Task};
use crate::base::error::Result;
use crate::base::files::fingerprint;
use crate::data::dataset::{self, Dataset};
use crate::learn::options::{Experiment, Options};
use crate::report::training::Report;

#[derive(Args, PartialEq)]
pub struct JobArgs {
    /// The dataset's folder [default: in data/, named after the settings]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The report's folder [default: in reports/, named after the settings]
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub play: PlayArgs,
    #[command(flatten)]
    pub learn: LearnArgs,
    #[command(flatten)]
    pub charts: ChartArgs,
}

pub fn run(context: &Context, args: &JobArgs) -> Result<Answer> {
    let run = args.play.run(context.seed)?;
    run.check()?;
    data::check_duration(context, &run)?;
    let given = Options { every: run.every(), seed: context.seed, ..Options::default() };
    let options = args.learn.options(given.every, given.seed);
    options.turns(&[&run])?;
    let command = CommandLine::new(None).playing(&run).learning(&options, &given, &args.charts);
    let command =
        command.path_option("--data", args.data.as_deref()).path_option("--report", args.report.as_deref());

    // Runs that differ only in how they learn share their games.
    let name = format!("{}-games-{}", run.games, fingerprint(&run.flags()));
    let suffix = if options == given { String::new() } else { format!("-{}", fingerprint(&options.flags())) };
    let data = args.data.clone().unwrap_or_else(|| Path::new("data").join(&name));
    let report: PathBuf = args.report.clone().unwrap_or_else(|| Path::new("reports").join(name + &suffix));

    // A report that cannot be written is found out before the games are played.
    let experiment = Experiment { datasets: vec![run.clone()], options };
    Report::claim(&report, &experiment, context.force)?;
    dataset::generate(&run, &data, context.force, context.simd, &context.control)?;
    train::train_and_report(
        context,
        &[Dataset::open(&data)?],
        experiment.options,
        &args.charts,
        &report,
        vec![command.finish()],
    )
}

impl Task for JobArgs {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        run(context, self)
    }
}
