//! The report of a training run, and the commands that reproduce it.

use std::path::Path;

use super::{Predictions, TrainRequest, Trained, fit};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::store::Dataset;
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::options::TrainingOptions;
use crate::learn::train::predictions::PredictionTable;
use crate::report::draw::{CommandLine, ReportFile, ReportFolder};
use crate::report::pages::training::{self, Attachments, TrainingReport};

pub fn fit_and_publish(
    request: &TrainRequest,
    out: &Path,
    datasets: &[Dataset],
    own: &[PredictionTable],
    experiment: Experiment,
    control: &Control,
) -> Result<Trained> {
    let publisher = Publisher::claim(out, &experiment, request.force)?;
    let commands = commands_for(request, &experiment);
    let trained = fit(datasets, own, experiment, request.curve, control)?;
    publisher.publish(trained, commands, request.png, control)
}

/// A report's folder, claimed before the work so that a conflict costs no time.
pub struct Publisher<'a> {
    out: &'a Path,
    folder: ReportFolder,
}

impl<'a> Publisher<'a> {
    pub fn claim(out: &'a Path, experiment: &Experiment, force: bool) -> Result<Self> {
        Ok(Self { out, folder: training::claim(out, experiment, force)? })
    }

    pub fn publish(
        self,
        trained: Trained,
        commands: Vec<CommandLine>,
        png: bool,
        control: &Control,
    ) -> Result<Trained> {
        let report = trained.to_report();
        let mut metrics = Vec::new();
        for model in report.baseline_and_models() {
            metrics.extend(trained.metrics.iter().filter(|row| row.model == model.name()));
        }
        let csv_files = || {
            vec![
                ReportFile::csv("metrics.csv", metrics),
                ReportFile::csv("differences.csv", &trained.differences),
                ReportFile::csv("slices.csv", &trained.slices),
            ]
        };
        let (mut tables, predictions) = rayon::join(csv_files, || trained.predictions_parquet());
        tables.push(ReportFile::new("predictions.parquet", predictions));
        let models = &trained.models;
        let training_games = &trained.training_games;
        report.publish(
            self.folder,
            Attachments { tables, models, training_games, commands, png },
            control,
        )?;
        for note in training::notes(&report) {
            control.note(&note);
        }
        Ok(Trained { report: Some(self.out.to_owned()), ..trained })
    }
}

impl Trained {
    pub(crate) fn to_report(&self) -> TrainingReport {
        TrainingReport { experiment: self.experiment.clone(), results: self.results.clone() }
    }
}

impl CommandLine {
    /// Adds the options that differ from `defaults`.
    pub(super) fn learning(self, options: &TrainingOptions, defaults: &TrainingOptions) -> Self {
        let with_values = TrainingOptions { skip_opening: false, ..options.clone() };
        self.changed_flags(with_values.flags(), &defaults.flags())
            .switch("--skip-opening", options.skip_opening)
    }
}

/// The command that makes each of the request's datasets, and then `train`.
pub fn commands_for(request: &TrainRequest, experiment: &Experiment) -> Vec<CommandLine> {
    let datasets = experiment.datasets.iter().zip(&request.data);
    let mut commands: Vec<CommandLine> =
        datasets.map(|(run, folder)| CommandLine::making(run, folder)).collect();
    let options = &experiment.options;
    let every = TrainingOptions::default_every(&options.turns, experiment.datasets[0].every());
    let train = CommandLine::new("train")
        .paths(&request.data)
        .learning(options, &TrainingOptions { every, ..TrainingOptions::default() })
        .flags(request.predictions.iter().map(predictions_flag).collect())
        .flags(request.columns.iter().map(|columns| ("--columns", columns.to_string())).collect())
        .switch("--curve", request.curve)
        .switch("--png", request.png)
        .path_option("--out", request.out.as_deref());
    commands.push(train);
    commands
}

/// Predictions that were in memory must be saved under their name for the command to work.
fn predictions_flag(predictions: &Predictions) -> (&'static str, String) {
    let name = &predictions.name;
    let file =
        predictions.file().map_or_else(|| format!("{name}.parquet"), |path| path.display().to_string());
    ("--predictions", format!("{name}={file}"))
}
