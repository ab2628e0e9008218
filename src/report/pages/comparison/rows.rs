//! A comparison as its JSON and `comparison.csv` hold it.

use serde::Serialize;

use super::Comparison;
use super::words::reason;
use crate::learn::compare::{ComparedError, Judgement, Overall};
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::verdict::Verdict;

/// A later report's best model against the first report's, over the turns that they share. Finished boards are
/// left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReportVerdict {
    /// The later report's folder, as it was given.
    pub report: String,
    /// Whether its error is lower than the first report's, by more than luck would explain.
    pub verdict: Verdict,
    /// Why the verdict is [`Withheld`](Verdict::Withheld), if it is. The figures are then `None`.
    pub reason: Option<String>,
    /// The later report's best model.
    pub model: Option<String>,
    /// The first report's.
    pub against_model: Option<String>,
    /// The mean of its errors minus the other's, in discs.
    pub difference: Option<f64>,
    /// The low end of the difference's 95% interval. It allows for the luck of the test games, of the training
    /// games and of picking a best, and for the number of later reports.
    pub difference_low: Option<f64>,
    /// The high end of that interval.
    pub difference_high: Option<f64>,
    /// The number of turns in the mean.
    pub comparisons: usize,
    /// Whether they were all taken on the same positions.
    pub paired: bool,
    /// A verdict for each of the later report's models.
    pub models: Vec<ModelVerdict>,
}

/// One of a later report's models against the first report.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModelVerdict {
    /// The model's name.
    pub model: String,
    /// Its counterpart in the first report, or else that report's best model.
    pub against_model: String,
    /// Whether its error is lower, by more than luck would explain.
    pub verdict: Verdict,
    /// The mean of its errors minus the other's, in discs.
    pub difference: f64,
    /// The low end of the difference's 95% interval, which also allows for the number of models.
    pub difference_low: Option<f64>,
    /// The high end of that interval.
    pub difference_high: Option<f64>,
}

impl ModelVerdict {
    fn of(judged: &Judgement) -> Self {
        let [_, difference_low, difference_high] = Estimate::bounds(Some(judged.difference));
        Self {
            model: judged.model.to_string(),
            against_model: judged.against.to_string(),
            verdict: Verdict::of(judged.difference),
            difference: judged.difference.value,
            difference_low,
            difference_high,
        }
    }
}

/// One report's model at one turn: a row of `comparison.csv`. Errors are in discs, and intervals
/// are 95%.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ComparisonRow {
    /// The model's name.
    pub model: String,
    /// The turn at which it predicts, or the last of a range.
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
    /// This error minus that report's. Below zero, this report's is the lower.
    pub difference: Option<f64>,
    /// The low end of the interval of the difference between these two fits. It allows for the luck of
    /// the test games alone.
    pub difference_low: Option<f64>,
    /// The high end of that interval.
    pub difference_high: Option<f64>,
    /// Whether the difference was taken on the same positions.
    pub paired: bool,
    /// The first turn of a range, or else `turn`.
    pub first_turn: u8,
    /// The name of the model in the report `against`.
    pub against_model: Option<String>,
    /// The difference that luck could explain, allowing for the training games too, and for the number
    /// of rows.
    pub luck: Option<f64>,
    /// Whether the difference is beyond that. There is neither for `floor`, for turns that end with a full board,
    /// or where the report gets no verdict for its games.
    pub verdict: Option<Verdict>,
}

impl Comparison {
    pub fn verdicts(&self) -> Vec<ReportVerdict> {
        let verdict = |overall: &Overall| {
            let best = overall.best.as_ref().ok();
            let [difference, difference_low, difference_high] =
                Estimate::bounds(best.map(|best| best.difference));
            ReportVerdict {
                report: self.folders[overall.report].clone(),
                verdict: overall.verdict(),
                reason: overall.best.as_ref().err().map(|&obstacle| reason(obstacle).into()),
                model: best.map(|best| best.model.to_string()),
                against_model: best.map(|best| best.against.to_string()),
                difference,
                difference_low,
                difference_high,
                comparisons: best.map_or(0, |best| best.turns),
                paired: self.is_paired(overall),
                models: overall.models.iter().map(ModelVerdict::of).collect(),
            }
        };
        self.findings.overall.iter().map(verdict).collect()
    }

    pub fn rows(&self) -> Vec<ComparisonRow> {
        let mut rows = Vec::new();
        for alike in self.findings.lines.chunk_by(|a, b| a.subject() == b.subject()) {
            let mut contrasts = alike.iter().filter_map(|line| line.contrast.as_ref());
            let is_paired_with = self.subjects.on.is_some() || contrasts.any(|one| one.difference.is_paired);
            rows.extend(alike.iter().map(|line| self.row(line, is_paired_with)));
        }
        rows
    }

    /// A row with no difference counts as paired if a later row `is_paired_with` it.
    fn row(&self, line: &ComparedError, is_paired_with: bool) -> ComparisonRow {
        let error = &line.error;
        let contrast = line.contrast.as_ref();
        let [_, mae_low, mae_high] = Estimate::error_bounds(Some(error.mae));
        let [difference, difference_low, difference_high] =
            Estimate::bounds(contrast.map(|contrast| contrast.difference.of_these_fits()));
        ComparisonRow {
            model: error.model.to_string(),
            turn: error.turns.range.last,
            report: self.folders[error.report].clone(),
            rows: error.rows,
            mae: error.mae.value,
            mae_low,
            mae_high,
            against: contrast.map(|contrast| self.folders[contrast.report].clone()),
            difference,
            difference_low,
            difference_high,
            paired: contrast.map_or(is_paired_with, |contrast| contrast.difference.is_paired),
            first_turn: error.turns.range.first,
            against_model: contrast.map(|contrast| contrast.model.to_string()),
            luck: contrast.and_then(|contrast| contrast.judged?.margin),
            verdict: contrast.and_then(|contrast| contrast.judged).map(Verdict::of),
        }
    }
}
