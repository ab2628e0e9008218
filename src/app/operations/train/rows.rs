//! A training run's paired differences and slices, as the rows of its JSON and of their CSV files.

use serde::Serialize;

use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::verdict::Verdict;
use crate::learn::train::results::Results;

/// One model against the best at one turn, on the same test rows: a row of `differences.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DifferenceRow {
    /// The model's name.
    pub model: String,
    /// The model with the lowest test error at this turn.
    pub against: String,
    /// The turn, or the last of a range.
    pub turn: u8,
    /// This model's mean absolute error minus that one's, in discs.
    pub difference: f64,
    /// The low end of the difference's 95% interval, if there are rows enough for one.
    pub difference_low: Option<f64>,
    /// The high end of that interval.
    pub difference_high: Option<f64>,
    /// [`Worse`](Verdict::Worse), or [`Unclear`](Verdict::Unclear) if the two are level.
    pub verdict: Verdict,
    /// The first turn of a range, or else `turn`.
    pub first_turn: u8,
}

/// One model's error on one group of test rows: a row of `slices.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SliceRow {
    /// The model's name.
    pub model: String,
    /// The turn, or the last of a range.
    pub turn: u8,
    /// What the groups are: `pairing`, `margin` or `year`.
    pub by: String,
    /// Such as `table v random`, `10-19` or `2005`.
    pub group: String,
    /// The group's test rows.
    pub rows: u64,
    /// The mean absolute error on them, in discs.
    pub mae: f64,
    /// The low end of that error's 95% interval.
    pub mae_low: Option<f64>,
    /// The high end of that interval.
    pub mae_high: Option<f64>,
    /// The first turn of a range, or else `turn`.
    pub first_turn: u8,
}

pub fn differences(results: &Results) -> Vec<DifferenceRow> {
    let mut rows = Vec::new();
    for turn in &results.turns {
        let Some((best, _)) = turn.best() else { continue };
        for paired in &turn.answers.differences {
            let [_, difference_low, difference_high] = Estimate::bounds(Some(paired.difference));
            rows.push(DifferenceRow {
                model: paired.model.clone(),
                against: best.model.to_string(),
                turn: turn.turns.last,
                difference: paired.difference.value,
                difference_low,
                difference_high,
                verdict: if paired.is_worse() { Verdict::Worse } else { Verdict::Unclear },
                first_turn: turn.turns.first,
            });
        }
    }
    rows
}

pub fn slices(results: &Results) -> Vec<SliceRow> {
    let mut rows = Vec::new();
    for turn in &results.turns {
        for slice in &turn.answers.slices {
            let [_, mae_low, mae_high] = Estimate::error_bounds(Some(slice.mae));
            rows.push(SliceRow {
                model: slice.model.clone(),
                turn: turn.turns.last,
                by: slice.by.name().into(),
                group: slice.group.clone(),
                rows: slice.rows,
                mae: slice.mae.value,
                mae_low,
                mae_high,
                first_turn: turn.turns.first,
            });
        }
    }
    rows
}
