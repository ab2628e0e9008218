//! What a training run found: plain data, for reports to draw.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::kinds::ModelKind;
use crate::data::generate::PairingSummary;

/// A mean, and the half-width of its 95% interval where there are rows enough for one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub margin: Option<f64>,
}

impl Estimate {
    pub fn exact(value: f64) -> Self {
        Self { value, margin: None }
    }

    /// The value, and the two ends of its interval.
    pub fn bounds(estimate: Option<Self>) -> [Option<f64>; 3] {
        let end = |side: f64| estimate.and_then(|estimate| Some(estimate.value + side * estimate.margin?));
        [estimate.map(|estimate| estimate.value), end(-1.0), end(1.0)]
    }

    /// As [`bounds`](Self::bounds) for an error, which cannot be below zero.
    pub fn error_bounds(estimate: Option<Self>) -> [Option<f64>; 3] {
        Self::bounds(estimate).map(|bound| bound.map(|bound| bound.max(0.0)))
    }

    /// Whether the interval leaves out zero.
    pub fn is_clear(self) -> bool {
        self.margin.is_some_and(|margin| self.value.abs() > margin)
    }
}

/// How a model did on some rows.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Measure {
    pub rows: u64,
    /// R² or accuracy.
    pub score: Option<f64>,
    pub mae: Option<Estimate>,
    /// How much lower the MAE is than that of the training mean, on the same rows.
    pub gain: Option<Estimate>,
    pub log_loss: Option<f64>,
}

/// One model at one turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelOutcome {
    pub model: ModelKind,
    pub train: Measure,
    pub test: Measure,
    pub unseen: Measure,
    pub penalty: Option<f64>,
    /// Why it was skipped, or what else the reader should know.
    pub note: Option<String>,
    #[serde(skip)]
    pub detail: Detail,
}

/// What the charts need beyond the measures.
#[derive(Clone, Debug, Default)]
pub struct Detail {
    /// The test MAE of each pairing.
    pub by_pairing: Vec<Option<f64>>,
    /// The predicted and the actual score of a few test rows.
    pub points: Vec<(f64, f64)>,
    /// For `win`: the mean predicted chance in each tenth, and the share that Black won.
    pub reliability: Vec<(f64, Estimate)>,
    /// For weights on the discs: how much more a black disc is worth than a white one, on each square.
    pub square_weights: Vec<f64>,
    /// The test MAE after training on fewer games.
    pub curve: Vec<(u64, Estimate)>,
}

impl ModelOutcome {
    pub fn empty(model: ModelKind, note: Option<String>) -> Self {
        let none = Measure::default();
        Self { model, train: none, test: none, unseen: none, penalty: None, note, detail: Detail::default() }
    }

    pub fn skipped(model: ModelKind, reason: impl Display) -> Self {
        Self::empty(model, Some(format!("skipped: {reason}")))
    }

    /// The splits that this model has, by name.
    pub fn splits(&self) -> impl Iterator<Item = (&'static str, &Measure)> {
        let all = [("train", &self.train), ("test", &self.test), ("unseen", &self.unseen)];
        all.into_iter().filter(|(split, _)| self.model.is_fitted() || *split == "test")
    }
}

/// Every model at one turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TurnResults {
    pub turn: u8,
    /// The training mean, whether or not `mean` was asked for.
    pub baseline: ModelOutcome,
    /// The share of test rows whose position is also in the training data, under any symmetry.
    pub repeats: Option<f64>,
    pub outcomes: Vec<ModelOutcome>,
}

impl TurnResults {
    pub fn outcome(&self, model: ModelKind) -> Option<&ModelOutcome> {
        let asked_for = self.outcomes.iter().find(|outcome| outcome.model == model);
        if model == ModelKind::Mean { asked_for.or(Some(&self.baseline)) } else { asked_for }
    }

    /// The models that predict a score, `mean` aside, with their test MAE.
    pub fn contenders(&self) -> impl Iterator<Item = (&ModelOutcome, Estimate)> {
        let contends =
            |outcome: &&ModelOutcome| outcome.model.is_fitted() && outcome.model != ModelKind::Mean;
        self.outcomes.iter().filter(contends).filter_map(|outcome| Some((outcome, outcome.test.mae?)))
    }

    /// The lowest test MAE, the baseline's included. Of equal ones, the first listed.
    pub fn best(&self) -> Option<(&ModelOutcome, Estimate)> {
        let baseline = self.baseline.test.mae.map(|mae| (&self.baseline, mae));
        baseline.into_iter().chain(self.contenders()).min_by_key(|(_, mae)| (mae.value * 1e6).round() as u64)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub games: u64,
    pub pairings: Vec<PairingSummary>,
    pub turns: Vec<TurnResults>,
}

/// Whether a turn gets charts of its own in the page, and a learning curve. At most twelve do.
pub fn is_featured(turn: u8, every: u8) -> bool {
    let is_first_of_a_decade = turn >= 10 && turn % 10 < every;
    every >= 5 || is_first_of_a_decade
}
