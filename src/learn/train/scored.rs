//! A model's outcome while its test rows are still sums, so that those of other folds can join them.

use super::corpus::TrainTest;
use super::passes::TurnBucket;
use super::results::{Detail, ModelOutcome};
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::conformal::{CoverageTally, IntervalMargins};
use crate::learn::stats::folds::CrossValidation;
use crate::learn::stats::forecast::Forecast;
use crate::learn::stats::measure::{Criterion, ErrorTally, LeastMargins, Measure};
use crate::learn::stats::observation::{Observation, subsample_indexes};
use crate::learn::stats::sums::Sums;

/// More points than this make a scatter plot a blot.
const PLOTTED_ROWS: usize = 400;

/// Some or all of a pool's test rows.
#[derive(Clone, Copy)]
pub struct Tested<'a> {
    /// Where they are in the pool.
    pub places: &'a [usize],
    pub rows: &'a [Observation],
    pub forecasts: &'a [Forecast],
}

pub struct Scored {
    pub outcome: ModelOutcome,
    /// For the test rows of the pool, up to the last that was measured: a score, or a chance of a win.
    pub predictions: Vec<f32>,
    pub test: ErrorTally,
    unseen: ErrorTally,
    /// The test rows whose game is not over.
    unfinished: ErrorTally,
    has_finished_rows: bool,
    test_coverage: CoverageTally,
    unseen_coverage: CoverageTally,
    least_margins: LeastMargins,
    /// That of each fold.
    training_maes: Sums,
}

impl From<ModelOutcome> for Scored {
    fn from(outcome: ModelOutcome) -> Self {
        Self {
            outcome,
            predictions: Vec::new(),
            test: ErrorTally::default(),
            unseen: ErrorTally::default(),
            unfinished: ErrorTally::default(),
            has_finished_rows: false,
            test_coverage: CoverageTally::default(),
            unseen_coverage: CoverageTally::default(),
            least_margins: LeastMargins::default(),
            training_maes: Sums::default(),
        }
    }
}

impl Scored {
    /// `tested` are some or all of the rows of `tallies.test`.
    pub fn new(
        model: &ModelSpec,
        bucket: &TurnBucket,
        criterion: Criterion,
        tallies: TrainTest<ErrorTally>,
        tested: Tested,
    ) -> Self {
        let Tested { places, rows, forecasts } = tested;
        let plotted = some_forecasts(rows, forecasts, PLOTTED_ROWS);
        let points = plotted.iter().map(|forecast| (forecast.predicted(), forecast.actual.into())).collect();
        let outcome = ModelOutcome {
            train: tallies.train.measure(model.scoring(), bucket.has_clusters),
            detail: Detail { points, ..Detail::default() },
            ..ModelOutcome::empty(model, None)
        };
        let mut predictions = vec![f32::NAN; bucket.pool.test.len()];
        for (&place, forecast) in places.iter().zip(forecasts) {
            predictions[place] = match criterion {
                Criterion::Score { .. } => forecast.predicted(),
                Criterion::WinChance(curve) => curve.black_win(forecast.outlook.evidence()),
            } as f32;
        }
        let least_margins =
            bucket.tested_share_of_positions.map(|share| tallies.train.implied_test_margins(share));
        Self {
            predictions,
            test: tallies.test,
            unseen: ErrorTally::of(criterion, rows, forecasts, |row| row.unseen),
            unfinished: ErrorTally::of(criterion, rows, forecasts, |row| row.to_move.is_some()),
            has_finished_rows: rows.iter().any(|row| row.to_move.is_none()),
            least_margins: least_margins.unwrap_or_default(),
            training_maes: outcome.train.mae.iter().map(|mae| mae.value).collect(),
            ..outcome.into()
        }
    }

    pub fn measure_intervals(&mut self, margins: &IntervalMargins, tested: Tested) {
        for (row, forecast) in tested.rows.iter().zip(tested.forecasts) {
            self.test_coverage.add(margins, row, forecast);
            if row.unseen {
                self.unseen_coverage.add(margins, row, forecast);
            }
        }
    }

    pub fn add_fold(&mut self, other: &Self) {
        self.test.merge(&other.test);
        self.unseen.merge(&other.unseen);
        self.unfinished.merge(&other.unfinished);
        self.has_finished_rows |= other.has_finished_rows;
        self.test_coverage.merge(&other.test_coverage);
        self.unseen_coverage.merge(&other.unseen_coverage);
        self.training_maes.merge(&other.training_maes);
        if other.outcome.model.kind.is_fitted() && self.outcome.note.is_none() {
            self.outcome.note = other.outcome.note.as_ref().map(|note| format!("in a later fold, {note}"));
        }
    }

    pub fn finish(self, has_clusters: bool, folds: Option<u8>) -> ModelOutcome {
        let mut outcome = self.outcome;
        // A user's own model gives each row the prediction of a fit that never saw it.
        let training_mae = self.training_maes.mean().filter(|_| !outcome.model.is_own());
        let folds = folds.map(|folds| CrossValidation { folds, training_mae });
        let scoring = outcome.model.scoring();
        let measure = |tally: &ErrorTally, coverage: CoverageTally| Measure {
            coverage: coverage.hits.mean(),
            width: coverage.widths.mean(),
            ..self.least_margins.widen(tally.test_measure(scoring, has_clusters, folds))
        };
        if self.test.rows() > 0 {
            outcome.test = measure(&self.test, self.test_coverage);
            outcome.unseen = measure(&self.unseen, self.unseen_coverage);
            outcome.test_groups = self.test.error_groups();
            if self.has_finished_rows {
                outcome.unfinished_groups = self.unfinished.error_groups();
            }
        } else if outcome.train.rows > 0 {
            outcome.add_note("not tested: there are no test rows");
        }
        outcome
    }
}

/// The forecasts of a subsample of the rows.
pub fn some_forecasts(rows: &[Observation], forecasts: &[Forecast], cap: usize) -> Vec<Forecast> {
    subsample_indexes(rows, cap).into_iter().map(|index| forecasts[index]).collect()
}
