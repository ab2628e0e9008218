//! A training run's figures, as the rows of its JSON and of `metrics.csv`.

use serde::Serialize;

use crate::learn::stats::estimate::Estimate;
use crate::learn::train::results::Results;

/// How one model did at one turn, on one side of the split: a row of `metrics.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MetricRow {
    /// The model's name, or else its text as it was given.
    pub model: String,
    /// The turn at which it predicts: the number of discs placed. Of a range of turns, the last.
    pub turn: u8,
    /// `train`, `test`, or `unseen` for the test rows whose position is not in the training data.
    pub split: String,
    /// The number of positions on which it was measured.
    pub rows: u64,
    /// R² for a model that predicts a number, and accuracy for one that picks a class.
    pub score: Option<f64>,
    /// The mean absolute error, in discs.
    pub mae: Option<f64>,
    /// The low end of that error's 95% interval.
    pub mae_low: Option<f64>,
    /// The high end of that interval.
    pub mae_high: Option<f64>,
    /// For a model of the chance that Black wins, the mean of -ln(the chance of what happened).
    pub log_loss: Option<f64>,
    /// The penalty that the fit used, if it has one.
    pub penalty: Option<f64>,
    /// Why the model was skipped, or that its fit did not converge.
    pub note: Option<String>,
    /// The first turn of its range, which is `turn` unless one fit covers several.
    pub first_turn: u8,
    /// On test rows, the share of final scores that lie in the 80% interval of their own prediction.
    pub coverage: Option<f64>,
    /// The mean width of those intervals, in discs.
    pub width: Option<f64>,
}

/// In order of turn, model and split.
pub fn rows(results: &Results) -> Vec<MetricRow> {
    let mut rows = Vec::new();
    for turn in &results.turns {
        for outcome in turn.baseline_and_outcomes() {
            for (split, measure) in outcome.splits() {
                let [mae, mae_low, mae_high] = Estimate::error_bounds(measure.mae);
                rows.push(MetricRow {
                    model: outcome.model.to_string(),
                    turn: turn.turns.last,
                    split: split.into(),
                    rows: measure.rows,
                    score: measure.score,
                    mae,
                    mae_low,
                    mae_high,
                    log_loss: measure.log_loss,
                    penalty: outcome.penalty,
                    note: outcome.note.clone(),
                    first_turn: turn.turns.first,
                    coverage: measure.coverage,
                    width: measure.width,
                });
            }
        }
    }
    rows
}
