//! The report that sets training runs side by side.

mod labels;
mod page;
mod rows;
mod tables;
mod words;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::rows::{ComparisonRow, ModelVerdict, ReportVerdict};
use super::training::ExperimentV2;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::store::Run;
use crate::learn::compare::{Findings, Overall, Relation, SharedRows, TestError, TrainedOn};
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
    /// Of two reports, by their indexes.
    fn relation(&self, first: usize, later: usize) -> Relation {
        match self.on {
            Some(_) => Relation::SAME_GAMES,
            None => Relation::of_own_tests(&self.experiments[first], &self.experiments[later]),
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
    /// That of `subjects.on`.
    on_folder: Option<String>,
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
        on_folder: Option<String>,
        errors: Vec<TestError>,
        trained_on: TrainedOn,
    ) -> Self {
        let reports = folders.len();
        let relations_of = |first| (0..reports).map(|later| subjects.relation(first, later)).collect();
        let relations: Vec<Vec<Relation>> = (0..reports).map(relations_of).collect();
        let findings = Findings::new(reports, errors, &|first, later| relations[first][later]);
        Self { labels: labels::labels(&folders), subjects, folders, on_folder, findings, trained_on }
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
        self.subjects.relation(0, report).shared != SharedRows::None
    }

    fn is_paired(&self, overall: &Overall) -> bool {
        overall
            .best
            .as_ref()
            .map_or_else(|_| self.has_first_reports_test_games(overall.report), |best| best.is_paired)
    }
}
