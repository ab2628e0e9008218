//! The report that sets training runs side by side.

mod page;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::index::IndexContent;
use super::text::{counted, thousands};
use super::training::ExperimentV2;
use super::{CommandLine, ReportFile, ReportFolder};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::dataset::Run;
use crate::learn::compare::ComparedError;
use crate::learn::options::Experiment;
use crate::learn::results::Estimate;

/// Reports go by the letters A to Z.
pub const MAX_REPORTS: usize = 26;

fn letter(report: usize) -> char {
    debug_assert!(report < MAX_REPORTS);
    char::from(b'A' + report as u8)
}

/// What is compared.
#[derive(Clone, Debug, PartialEq)]
pub struct Subjects {
    pub experiments: Vec<Experiment>,
    /// The games on which the models are scored again, if they are.
    pub on: Option<Run>,
}

impl Subjects {
    pub fn claim(&self, folder: &Path, force: bool) -> Result<ReportFolder> {
        ReportFolder::claim(folder, force, |earlier: Self| {
            (earlier != *self).then(|| "other reports or other games compared".into())
        })
    }
}

/// Frozen: a change needs a new version.
#[derive(Serialize, Deserialize)]
struct SubjectsV1 {
    experiments: Vec<ExperimentV2>,
    on: Option<Run>,
}

impl IndexContent for Subjects {
    fn encode(&self) -> impl Serialize {
        let experiments = self.experiments.iter().map(ExperimentV2::of).collect();
        SubjectsV1 { experiments, on: self.on.clone() }
    }

    fn decode(_version: u64, content: &Value) -> Option<Self> {
        let stored = SubjectsV1::deserialize(content).ok()?;
        let experiments = stored.experiments.into_iter().map(ExperimentV2::restore).collect::<Option<_>>()?;
        Some(Self { experiments, on: stored.on })
    }
}

/// One report's model at one turn: a row of `comparison.csv`. Errors are in discs, and intervals
/// are 95%.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ComparisonRow {
    /// The model's name.
    pub model: String,
    /// The turn at which it predicts.
    pub turn: u8,
    /// The report's folder, as it was given.
    pub report: String,
    /// The number of positions on which it was scored.
    pub rows: u64,
    /// Its mean absolute error on them.
    pub mae: f64,
    /// The low end of the error's interval, if there are rows enough for one.
    pub mae_low: Option<f64>,
    /// The high end of that interval.
    pub mae_high: Option<f64>,
    /// The first report that has this model and turn, unless that is this one.
    pub against: Option<String>,
    /// This error minus that report's. Below zero, this report is the better.
    pub difference: Option<f64>,
    /// The low end of the difference's interval.
    pub difference_low: Option<f64>,
    /// The high end of that interval.
    pub difference_high: Option<f64>,
    /// Whether the difference was taken row by row, on the same positions.
    pub paired: bool,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub subjects: Subjects,
    /// Each report's folder, as the user named it.
    pub names: Vec<String>,
    /// In order of model, turn and report.
    pub lines: Vec<ComparedError>,
    /// How many of the games of `subjects.on` each report trained on.
    pub trained_on: Vec<usize>,
}

impl Comparison {
    pub fn publish(
        &self,
        mut folder: ReportFolder,
        command: CommandLine,
        png: bool,
        control: &Control,
    ) -> Result<()> {
        let mut files = self.document(command).files(png, control)?;
        files.push(ReportFile::csv("comparison.csv", &self.rows()));
        control.stop_if_cancelled()?;
        folder.publish(&self.subjects, &files, control)
    }

    pub fn rows(&self) -> Vec<ComparisonRow> {
        self.lines.iter().map(|line| self.row(line)).collect()
    }

    fn row(&self, line: &ComparedError) -> ComparisonRow {
        let [_, mae_low, mae_high] = Estimate::error_bounds(Some(line.mae));
        let [difference, difference_low, difference_high] =
            Estimate::bounds(line.difference.map(|(_, by)| by));
        ComparisonRow {
            model: line.model.to_string(),
            turn: line.turn,
            report: self.names[line.report].clone(),
            rows: line.rows,
            mae: line.mae.value,
            mae_low,
            mae_high,
            against: line.difference.map(|(first, _)| self.names[first].clone()),
            difference,
            difference_low,
            difference_high,
            paired: self.subjects.on.is_some(),
        }
    }

    /// One for each report that was trained on some of the games that it is scored on.
    pub fn warnings(&self) -> Vec<String> {
        let Some(run) = &self.subjects.on else { return Vec::new() };
        let mut warnings = Vec::new();
        for (report, &games) in self.trained_on.iter().enumerate() {
            if games > 0 {
                warnings.push(format!(
                    "{} ({}) was trained on {} of these {}, so its errors read too low. Generate the games \
                     with another --seed.",
                    letter(report),
                    self.names[report],
                    thousands(games as u64),
                    counted(run.game_count(), "game"),
                ));
            }
        }
        warnings
    }
}
