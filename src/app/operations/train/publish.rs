//! The report of a training run, and the commands that reproduce it.

use std::path::Path;

use super::{TrainRequest, Trained, fit};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::dataset::Dataset;
use crate::learn::options::{Experiment, TrainingOptions};
use crate::report::training::{self, Attachments, TrainingReport};
use crate::report::{CommandLine, ReportFile, ReportFolder};

pub fn fit_and_publish(
    request: &TrainRequest,
    out: &Path,
    datasets: &[Dataset],
    experiment: Experiment,
    control: &Control,
) -> Result<Trained> {
    let publisher = Publisher::claim(out, &experiment, request.force)?;
    let commands = commands_for(request, &experiment);
    let trained = fit(datasets, experiment, request.curve, control)?;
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
        let mut rows = Vec::new();
        let mut models = Vec::new();
        for kind in &trained.experiment.options.models {
            rows.extend(trained.metrics.iter().filter(|row| row.model == kind.name()));
            models.extend(trained.models.get(kind.name()));
        }
        let metrics_csv = ReportFile::csv("metrics.csv", rows);
        let report = trained.to_report();
        report.publish(self.folder, Attachments { metrics_csv, models, commands, png }, control)?;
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

/// The command that makes each of the request's datasets, and then `train`.
pub fn commands_for(request: &TrainRequest, experiment: &Experiment) -> Vec<CommandLine> {
    let datasets = experiment.datasets.iter().zip(&request.data);
    let mut commands: Vec<CommandLine> =
        datasets.map(|(run, folder)| CommandLine::making(run, folder)).collect();
    let defaults = TrainingOptions { every: experiment.datasets[0].every(), ..TrainingOptions::default() };
    let train = CommandLine::new("train")
        .paths(&request.data)
        .changed_flags(experiment.options.flags(), &defaults.flags())
        .switch("--curve", request.curve)
        .switch("--png", request.png)
        .path_option("--out", request.out.as_deref());
    commands.push(train);
    commands
}
