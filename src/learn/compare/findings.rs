//! Each error against the first report's, and each report as a whole.

use serde::Serialize;

use super::counterparts::Counterparts;
use super::difference::{Difference, SharedRows};
use super::errors::TestError;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;

/// In discs. A difference in the last digits of two exact fits is no finding.
const SMALLEST_FINDING: f64 = 0.005;

/// How one error stands against another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is lower, by more than luck would explain.
    Better,
    /// It is higher, by more than luck would explain.
    Worse,
    /// Luck could explain the difference, or there is too little to go on.
    Unclear,
}

impl Verdict {
    pub(crate) fn of(difference: Estimate) -> Self {
        if !difference.is_clear() || difference.value.abs() < SMALLEST_FINDING {
            Self::Unclear
        } else if difference.value < 0.0 {
            Self::Better
        } else {
            Self::Worse
        }
    }
}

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
    /// The difference, with an interval that allows for luck and for the number of contrasts.
    pub judged: Estimate,
}

/// A later report against the first, over all the models and turns that they share.
#[derive(Clone, Copy, Debug)]
pub struct Overall {
    pub report: usize,
    /// The mean difference, with an interval that allows for luck and for the number of later reports.
    pub difference: Option<Estimate>,
    /// The number of differences in that mean.
    pub comparisons: usize,
    pub is_paired: bool,
}

impl Overall {
    pub fn verdict(&self) -> Verdict {
        self.difference.map_or(Verdict::Unclear, Verdict::of)
    }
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
    /// `errors` are in order of report. `shared` is given the indexes of two reports.
    pub fn new(reports: usize, errors: Vec<TestError>, shared: impl Fn(usize, usize) -> SharedRows) -> Self {
        let counterparts = Counterparts::new(reports, &errors);
        let line =
            |error| ComparedError { model_index: counterparts.index_of(&error), error, contrast: None };
        let mut lines: Vec<ComparedError> = errors.into_iter().map(line).collect();
        lines.sort_by_key(ComparedError::subject);

        let subjects = lines.chunk_by(|a, b| a.subject() == b.subject()).count();
        let contrasts = lines.len() - subjects;
        for alike in lines.chunk_by_mut(|a, b| a.subject() == b.subject()) {
            let [ComparedError { error: first, .. }, later @ ..] = alike else { continue };
            for ComparedError { error, contrast, .. } in later {
                let difference = Difference::between(first, error, shared(first.report, error.report));
                let judged = difference.beyond_luck(contrasts);
                *contrast =
                    Some(Contrast { report: first.report, model: first.model.clone(), difference, judged });
            }
        }
        let overall = (1..reports).map(|report| overall(&lines, report, reports - 1)).collect();
        Self { models: counterparts.into_models(), lines, overall }
    }
}

impl ComparedError {
    /// Lines are set against each other when this is the same.
    pub fn subject(&self) -> impl Ord + use<> {
        (self.model_index, self.error.turns)
    }
}

/// `floor` is no model. `mean` would only dilute the others, so it counts only if it is alone.
fn overall(lines: &[ComparedError], report: usize, later_reports: usize) -> Overall {
    let differences_of = |is_wanted: fn(ModelKind) -> bool| -> Vec<&Difference> {
        let wanted =
            lines.iter().filter(|line| line.error.report == report && is_wanted(line.error.model.kind));
        let contrasts = wanted.filter_map(|line| line.contrast.as_ref());
        let usable = contrasts.filter(|contrast| contrast.report == 0 && contrast.judged.margin.is_some());
        usable.map(|contrast| &contrast.difference).collect()
    };
    let mut differences = differences_of(ModelKind::is_contender);
    if differences.is_empty() {
        differences = differences_of(|kind| kind == ModelKind::Mean);
    }
    let mean = Difference::mean(&differences);
    Overall {
        report,
        difference: mean.as_ref().map(|mean| mean.beyond_luck(later_reports)),
        comparisons: differences.len(),
        is_paired: mean.is_some_and(|mean| mean.is_paired),
    }
}
