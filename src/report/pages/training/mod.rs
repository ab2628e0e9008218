//! The report of a training run.

mod boards;
mod charts;
mod curves;
mod definitions;
mod headline;
mod metric;
mod misses;
mod page;
mod players;
mod stored;
mod styles;
mod tables;
mod verdicts;

use std::collections::BTreeMap;
use std::path::Path;

pub(super) use self::stored::ExperimentV2;
pub use self::tables::mae_table;
pub use self::verdicts::{counted_games, notes};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::Stored;
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::TrainingOptions;
use crate::learn::train::census::TrainingGames;
use crate::learn::train::results::{Results, TurnResults};
use crate::play::model::Model;
use crate::report::draw::index::{Index, Inventory};
use crate::report::draw::{CommandLine, ReportFile, ReportFolder};
use rayon::prelude::*;

/// What a report's index holds.
pub struct TrainingReport {
    pub experiment: Experiment,
    pub results: Results,
}

/// All that goes into a report's folder besides.
pub struct Attachments<'a> {
    pub tables: Vec<ReportFile>,
    /// By name.
    pub models: &'a BTreeMap<String, Model>,
    pub training_games: &'a TrainingGames,
    /// Those that reproduce the run.
    pub commands: Vec<CommandLine>,
    pub png: bool,
}

/// Only a report whose seeds do not name its games has this file.
const TRAINING_GAMES: &str = "models/training.games";

fn model_file(model: &ModelSpec) -> String {
    format!("models/{}.model", model.file_stem())
}

/// Takes a folder that has no report, or one of the same run.
pub fn claim(folder: &Path, experiment: &Experiment, force: bool) -> Result<ReportFolder> {
    ReportFolder::claim(folder, force, |earlier: TrainingReport| earlier.experiment.differences(experiment))
}

/// Whether a folder holds a report that was trained with other options than these.
pub fn holds_other_options(folder: &Path, options: &TrainingOptions) -> bool {
    SavedReport::read(folder).is_ok_and(|saved| saved.report.experiment.options != *options)
}

/// A report that was read from its folder.
pub struct SavedReport<'a> {
    pub report: TrainingReport,
    pub folder: &'a Path,
    inventory: Inventory,
}

impl<'a> SavedReport<'a> {
    pub fn read(folder: &'a Path) -> Result<Self> {
        let index = Index::<TrainingReport>::read(folder)?;
        let report = index.content.ok_or_else(|| Error::file(folder, "is not a report of selfplay train"))?;
        Ok(Self { report, folder, inventory: index.inventory })
    }

    /// The saved models that predict a score, and so have an MAE.
    pub fn load_models(&self) -> Result<Vec<(ModelSpec, Model)>> {
        let mut models = Vec::new();
        for spec in self.report.models().filter(|model| model.has_mae()) {
            models.extend(self.load(&model_file(spec))?.map(|model| (spec.clone(), model)));
        }
        Ok(models)
    }

    pub fn load_training_games(&self) -> Result<TrainingGames> {
        Ok(self.load(TRAINING_GAMES)?.unwrap_or_default())
    }

    /// `None` if the report never had this file.
    fn load<T: Stored>(&self, name: &str) -> Result<Option<T>> {
        let Some(listed) = self.inventory.get(name) else { return Ok(None) };
        let path = self.folder.join(name);
        let loaded = T::read_with_checksum(&path)?;
        if listed.as_ref().is_some_and(|checksum| *checksum != loaded.checksum) {
            return Err(Error::file(&path, "is not the file that this report wrote: its checksum differs"));
        }
        Ok(Some(loaded.value))
    }
}

impl TrainingReport {
    pub fn publish(
        &self,
        mut folder: ReportFolder,
        attachments: Attachments,
        control: &Control,
    ) -> Result<()> {
        let fitted: Vec<_> =
            self.models().filter_map(|model| Some((model, attachments.models.get(model.name())?))).collect();
        let stored = fitted
            .par_iter()
            .map(|(model, fitted)| ReportFile::new(model_file(model), fitted.to_file_bytes()));
        let (pages, model_files) = rayon::join(
            || page::document(self, attachments.commands).files(attachments.png, control),
            || stored.collect::<Vec<_>>(),
        );
        let mut files = pages?;
        files.extend(attachments.tables);
        files.extend(curves::csv(self));
        files.extend(model_files);
        if !attachments.training_games.0.is_empty() {
            files.push(ReportFile::new(TRAINING_GAMES, attachments.training_games.to_file_bytes()));
        }
        control.stop_if_cancelled()?;
        folder.publish(self, &files)
    }

    fn models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.experiment.options.models.iter()
    }

    fn has_kind(&self, kind: ModelKind) -> bool {
        self.models().any(|model| model.kind == kind)
    }

    /// The models, after the baseline if none of them is that.
    pub fn baseline_and_models(&self) -> impl Iterator<Item = &ModelSpec> {
        let baseline = self.results.turns.first().map(|turn| &turn.baseline.model);
        baseline.filter(|_| !self.has_kind(ModelKind::Mean)).into_iter().chain(self.models())
    }

    fn has_floor(&self) -> bool {
        self.results.turns.iter().any(|turn| turn.floor().is_some())
    }

    /// The turns at which the board is not full, or that one if there is no other.
    fn open_turns(&self) -> impl Iterator<Item = &TurnResults> {
        self.results.turns.iter().filter(|turn| !turn.is_over() || self.results.turns.len() == 1)
    }

    /// Of these, the model with the lowest test MAE over the open turns.
    fn best_of<'a>(&self, models: impl Iterator<Item = &'a ModelSpec>) -> Option<&'a ModelSpec> {
        let total = |model: &'a ModelSpec| {
            let maes = self.open_turns().map(|turn| Some(turn.outcome(model)?.test.mae?.value));
            Some((model, maes.sum::<Option<f64>>()?))
        };
        let totals = models.filter(|model| model.kind.is_contender()).filter_map(total);
        totals.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(model, _)| model)
    }

    /// The turns that the page's tables show.
    fn featured_turns(&self) -> impl Iterator<Item = &TurnResults> {
        self.results.turns.iter().filter(|turn| self.experiment.options.is_featured(turn.turns))
    }

    /// Whether the page shows a turn's charts and its best model. Any model can read a full board, so
    /// that turn is shown only if there is no other.
    fn is_telling(&self, turn: &TurnResults) -> bool {
        self.experiment.options.is_featured(turn.turns) && (!turn.is_over() || self.results.turns.len() == 1)
    }

    fn telling_turns(&self) -> impl Iterator<Item = &TurnResults> {
        self.results.turns.iter().filter(|turn| self.is_telling(turn))
    }
}
