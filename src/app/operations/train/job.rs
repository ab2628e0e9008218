//! The main job: `generate`, then `train`.

use std::path::Path;

use super::publish::Publisher;
use super::{TrainRequest, Trained, fit};
use crate::app::operations::GenerateRequest;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files::fingerprint;
use crate::data::store::{self, Dataset};
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::options::TrainingOptions;
use crate::report::draw::CommandLine;
use crate::report::pages::training::holds_other_options;

/// Trains on the games of `games`, in place of `training.data`. A request with no `out` gets a
/// folder that is named after its settings.
pub fn main_job(games: &GenerateRequest, training: &TrainRequest, control: &Control) -> Result<Trained> {
    let run = games.run(control)?;
    run.check()?;
    let options = training.options(run.every())?;
    options.turns(&[&run])?;
    let every = TrainingOptions::default_every(&options.turns, run.every());
    let defaults = TrainingOptions { every, seed: run.seed(), ..TrainingOptions::default() };
    let command = CommandLine::main_job()
        .playing(&run)
        .learning(&options, &defaults)
        .switch("--curve", training.curve)
        .switch("--png", training.png)
        .path_option("--data", games.out.as_deref())
        .path_option("--report", training.out.as_deref());

    // Runs that differ only in how they learn share their games.
    let data_name = format!("{}-games-{}", run.games, fingerprint(&run.flags()));
    let mut named_report = Path::new("reports").join(&data_name);
    if options != defaults || holds_other_options(&named_report, &options) {
        named_report.set_file_name(format!("{data_name}-{}", fingerprint(&options.flags())));
    }
    let data = games.out.clone().unwrap_or_else(|| Path::new("data").join(data_name));
    let report = training.out.clone().unwrap_or(named_report);

    // A report that cannot be written is found out before the games are played. The claim is not
    // held meanwhile, as the dataset may be in the same folder.
    let experiment = Experiment { datasets: vec![run.clone()], options };
    Publisher::claim(&report, &experiment, training.force)?;
    run.workload().announce_hours(control);
    store::play_into(&run, &data, games.force, control)?;

    let publisher = Publisher::claim(&report, &experiment, training.force)?;
    let trained = fit(&[Dataset::open(&data)?], &[], experiment, training.curve, control)?;
    publisher.publish(trained, vec![command], training.png, control)
}
