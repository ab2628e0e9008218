//! Each error against the first report's.

use super::counterparts::Counterparts;
use super::difference::Difference;
use super::errors::TestError;
use super::games::Relation;
use super::overall::{Contest, Overall};
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;

/// One report's model at some turns.
#[derive(Clone, Debug)]
pub struct ComparedError {
    pub error: TestError,
    /// An index into [`Findings::models`].
    pub model_index: usize,
    /// `None` in the first report that has this model at these turns.
    pub contrast: Option<Contrast>,
}

/// An error, set against an earlier report's.
#[derive(Clone, Debug)]
pub struct Contrast {
    /// The index of the earlier report.
    pub report: usize,
    pub model: ModelSpec,
    pub difference: Difference,
    /// The difference, with an interval that allows for luck and for the number of contrasts. `None` for the
    /// floor, for turns that end with a full board, and for reports that cannot be set against each other.
    pub judged: Option<Estimate>,
}

#[derive(Clone, Debug)]
pub struct Findings {
    /// Each stands for itself, and for its counterparts in later reports.
    pub models: Vec<ModelSpec>,
    /// In order of model, turns and report.
    pub lines: Vec<ComparedError>,
    /// One for each report after the first.
    pub overall: Vec<Overall>,
}

impl Findings {
    /// `errors` are in order of report. `relation` is given the indexes of two reports.
    pub fn new(reports: usize, errors: Vec<TestError>, relation: &dyn Fn(usize, usize) -> Relation) -> Self {
        let counterparts = Counterparts::new(reports, &errors);
        let contest =
            Contest { errors: &errors, counterparts: &counterparts, relation, later_reports: reports - 1 };
        let overall = (1..reports).map(|report| contest.judge(report)).collect();

        let line =
            |error| ComparedError { model_index: counterparts.index_of(&error), error, contrast: None };
        let mut lines: Vec<ComparedError> = errors.into_iter().map(line).collect();
        lines.sort_by_key(ComparedError::subject);
        let subjects = lines.chunk_by(|a, b| a.subject() == b.subject()).count();
        let contrasts = lines.len() - subjects;
        for alike in lines.chunk_by_mut(|a, b| a.subject() == b.subject()) {
            let [ComparedError { error: first, .. }, later @ ..] = alike else { continue };
            for ComparedError { error, contrast, .. } in later {
                let Relation { shared, obstacle } = relation(first.report, error.report);
                let difference = Difference::between(first, error, shared);
                let is_judged =
                    obstacle.is_none() && error.model.kind.is_fitted() && !error.turns.has_last_turn();
                let judged = is_judged.then(|| difference.beyond_luck(contrasts));
                *contrast =
                    Some(Contrast { report: first.report, model: first.model.clone(), difference, judged });
            }
        }
        Self { models: counterparts.into_models(), lines, overall }
    }
}

impl ComparedError {
    /// Lines are set against each other when this is the same.
    pub fn subject(&self) -> impl Ord + use<> {
        (self.model_index, self.error.turns)
    }
}
