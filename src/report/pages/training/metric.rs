//! What a chart measures of the models.

use super::TrainingReport;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::measure::{Measure, ModelScoring};
use crate::learn::train::results::{ModelOutcome, TurnResults};
use crate::report::draw::chart::{Axis, Chart};

#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Mae,
    /// R², or the accuracy of one kind of class.
    Score(ModelScoring),
}

impl Metric {
    pub const R_SQUARED: Self = Self::Score(ModelScoring::Regression);
    pub const ACCURACY: Self = Self::Score(ModelScoring::Classification);

    /// `None` if the model does not have this metric.
    pub fn of(self, outcome: &ModelOutcome, measure: &Measure) -> Option<Estimate> {
        match self {
            Self::Mae => measure.mae,
            Self::Score(scoring) => {
                measure.score.filter(|_| outcome.model.scoring() == scoring).map(Estimate::exact)
            }
        }
    }

    pub fn applies_to(self, model: &ModelSpec) -> bool {
        let has_it = if self == Self::Mae { model.has_mae() } else { self == Self::Score(model.scoring()) };
        has_it && model.kind.is_fitted()
    }

    /// What the charts that share a scale must reach.
    pub fn all_values(self, report: &TrainingReport) -> impl Iterator<Item = Estimate> {
        let outcomes = report.open_turns().flat_map(TurnResults::baseline_and_outcomes);
        outcomes
            .flat_map(move |outcome| [&outcome.train, &outcome.test].map(|side| self.of(outcome, side)))
            .flatten()
    }

    /// Starts the names of the charts that set models side by side.
    pub fn file_prefix(self) -> &'static str {
        match self {
            Self::Mae => "mae",
            Self::R_SQUARED => "score",
            Self::Score(_) => "accuracy",
        }
    }

    pub fn chart(self, name: String, subject: &str) -> Chart {
        let (title, axis) = match self {
            Self::Mae => ("MAE", Axis::Mae),
            Self::Score(ModelScoring::Regression) => ("R²", Axis::Score("R²")),
            Self::Score(ModelScoring::Classification) => {
                ("Accuracy", Axis::Score("Share of scores exactly right"))
            }
            Self::Score(ModelScoring::WinChance) => ("Accuracy", Axis::Score("Share of winners right")),
        };
        Chart::new(name, format!("{title} {subject}"), axis)
    }
}
