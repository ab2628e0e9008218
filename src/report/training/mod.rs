//! The report of a training run.

mod charts;
mod page;
mod stored;
mod tables;
mod verdicts;

use std::iter;
use std::path::Path;

pub(super) use self::stored::ExperimentV1;
pub use self::tables::mae_table;
pub use self::verdicts::notes;
use super::index::Index;
use super::{CommandLine, ReportFile, ReportFolder};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::Stored;
use crate::learn::kinds::ModelKind;
use crate::learn::options::Experiment;
use crate::learn::results::{Results, TurnResults, is_featured};
use crate::play::eval::Model;

/// What a report's index holds.
pub struct TrainingReport {
    pub experiment: Experiment,
    pub results: Results,
}

/// All that goes into a report's folder besides.
pub struct Attachments<'a> {
    pub metrics_csv: ReportFile,
    pub models: Vec<&'a Model>,
    /// Those that reproduce the run.
    pub commands: Vec<CommandLine>,
    pub png: bool,
}

fn model_file(name: &str) -> String {
    format!("models/{name}.model")
}

/// Takes a folder that has no report, or one of the same run.
pub fn claim(folder: &Path, experiment: &Experiment, force: bool) -> Result<ReportFolder> {
    ReportFolder::claim(folder, force, |earlier: TrainingReport| earlier.experiment.differences(experiment))
}

/// A report that was read from its folder.
pub struct SavedReport<'a> {
    pub report: TrainingReport,
    folder: &'a Path,
    /// The models that have a file.
    saved_models: Vec<ModelKind>,
}

impl<'a> SavedReport<'a> {
    pub fn read(folder: &'a Path) -> Result<Self> {
        let index = Index::<TrainingReport>::read(folder)?;
        let report = index.content.ok_or_else(|| Error::file(folder, "is not a report of selfplay train"))?;
        let has_file = |model: &ModelKind| index.inventory.contains_key(&model_file(model.name()));
        let saved_models = report.models().filter(has_file).collect();
        Ok(Self { report, folder, saved_models })
    }

    /// The saved models that predict a score, and so have an MAE.
    pub fn load_models(&self) -> Result<Vec<(ModelKind, Model)>> {
        let load = |&model: &ModelKind| Ok((model, Model::load(self.folder.join(model_file(model.name())))?));
        self.saved_models.iter().filter(|model| model.has_mae()).map(load).collect()
    }
}

impl TrainingReport {
    pub fn publish(
        &self,
        mut folder: ReportFolder,
        attachments: Attachments,
        control: &Control,
    ) -> Result<()> {
        let mut files = page::document(self, attachments.commands).files(attachments.png, control)?;
        files.push(attachments.metrics_csv);
        files.extend(tables::curve_csv(self));
        for model in attachments.models {
            files.push(ReportFile::new(model_file(model.name()), model.to_file_bytes()));
        }
        control.stop_if_cancelled()?;
        folder.publish(self, &files, control)
    }

    fn models(&self) -> impl Iterator<Item = ModelKind> + '_ {
        self.experiment.options.models.iter().copied()
    }

    /// The baseline, whether or not it was asked for, and then the other models.
    fn baseline_and_models(&self) -> impl Iterator<Item = ModelKind> + '_ {
        iter::once(ModelKind::Mean).chain(self.models().filter(|&model| model != ModelKind::Mean))
    }

    fn is_featured(&self, turn: &TurnResults) -> bool {
        is_featured(turn.turn, self.experiment.options.every)
    }

    /// The turns that the page shows.
    fn featured_turns(&self) -> impl Iterator<Item = &TurnResults> {
        self.results.turns.iter().filter(|turn| self.is_featured(turn))
    }
}
