//! The report that sets training runs side by side.

mod labels;
mod page;
mod rows;
mod words;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::rows::{ComparisonRow, ReportVerdict};
use super::training::ExperimentV2;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::store::Run;
use crate::learn::compare::{Findings, Overall, SharedRows, TestError, TrainedOn, shared_rows};
use crate::learn::spec::experiment::Experiment;
use crate::report::draw::index::IndexContent;
use crate::report::draw::{CommandLine, ReportFile, ReportFolder};

/// More would not fit in a table or a legend.
pub const MAX_REPORTS: usize = 26;

/// What is compared.
#[derive(Clone, Debug, PartialEq)]
pub struct Subjects {
    pub experiments: Vec<Experiment>,
    /// The games on which the models are scored again, if they are.
    pub on: Option<Run>,
}

impl Subjects {
    /// Whether the errors of two reports, by their indexes, are of the same rows.
    fn shared_rows(&self, first: usize, later: usize) -> SharedRows {
        match self.on {
            Some(_) => SharedRows::ByGame,
            None => shared_rows(&self.experiments[first], &self.experiments[later]),
        }
    }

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

#[derive(Clone, Debug)]
pub struct Comparison {
    subjects: Subjects,
    /// Each report's, as the user named it.
    folders: Vec<String>,
    /// What the page calls each report.
    labels: Vec<String>,
    findings: Findings,
    /// The games of `subjects.on` that are left out.
    trained_on: TrainedOn,
}

impl Comparison {
    /// `errors` are in order of report.
    pub fn new(
        subjects: Subjects,
        folders: Vec<String>,
        errors: Vec<TestError>,
        trained_on: TrainedOn,
    ) -> Self {
        let reports = folders.len();
        let shared_with = |first| (0..reports).map(|later| subjects.shared_rows(first, later)).collect();
        let shared: Vec<Vec<SharedRows>> = (0..reports).map(shared_with).collect();
        let findings = Findings::new(reports, errors, |first, later| shared[first][later]);
        Self { labels: labels::labels(&folders), subjects, folders, findings, trained_on }
    }

    pub fn left_out(&self) -> u64 {
        self.trained_on.games.len() as u64
    }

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
        folder.publish(&self.subjects, &files)
    }

    fn has_first_reports_test_games(&self, report: usize) -> bool {
        self.subjects.shared_rows(0, report) != SharedRows::None
    }

    fn is_paired(&self, overall: &Overall) -> bool {
        overall.is_paired || overall.comparisons == 0 && self.has_first_reports_test_games(overall.report)
    }
}
