//! Measures one model at one range of turns.

use super::corpus::{Corpus, TrainTest};
use super::passes::TurnBucket;
use super::results::{Detail, ModelOutcome};
use crate::base::error::Result;
use crate::learn::fit::{self, Fit, calibrate};
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::folds::CrossValidation;
use crate::learn::stats::forecast::{Forecast, forecasts_between};
use crate::learn::stats::measure::{Criterion, ErrorTally, LeastMargins, ModelScoring, reliability};
use crate::learn::stats::observation::{Observation, first_games, subsample, subsample_indexes};
use crate::learn::stats::sums::Sums;
use crate::play::model::Calibration;
use crate::play::model::predictor::Predictor;

/// Two numbers need no more rows than this.
const CALIBRATION_ROWS: usize = 5000;
/// More points than this make a scatter plot a blot.
const PLOTTED_ROWS: usize = 400;

/// An outcome whose test rows are still sums, so that those of other folds can join them.
#[derive(Clone)]
pub struct Scored {
    pub outcome: ModelOutcome,
    pub test: ErrorTally,
    unseen: ErrorTally,
    least_margins: LeastMargins,
    /// That of each fold.
    training_maes: Sums,
}

impl From<ModelOutcome> for Scored {
    fn from(outcome: ModelOutcome) -> Self {
        Self {
            outcome,
            test: ErrorTally::default(),
            unseen: ErrorTally::default(),
            least_margins: LeastMargins::default(),
            training_maes: Sums::default(),
        }
    }
}

impl Scored {
    /// `on_test` are the forecasts of `test`, which are some or all of the rows of `tallies.test`.
    pub fn new(
        model: &ModelSpec,
        bucket: &TurnBucket,
        criterion: Criterion,
        tallies: TrainTest<ErrorTally>,
        test: &[Observation],
        on_test: &[Forecast],
    ) -> Self {
        let plotted = some_forecasts(test, on_test, PLOTTED_ROWS);
        let points = plotted.iter().map(|forecast| (forecast.predicted, forecast.actual.into())).collect();
        let outcome = ModelOutcome {
            train: tallies.train.measure(model.scoring(), bucket.has_clusters),
            detail: Detail { points, ..Detail::default() },
            ..ModelOutcome::empty(model, None)
        };
        let unseen = ErrorTally::of(criterion, test, on_test, |row| row.unseen);
        let least_margins =
            bucket.tested_share_of_positions.map(|share| tallies.train.implied_test_margins(share));
        let training_maes = outcome.train.mae.iter().map(|mae| mae.value).collect();
        Self {
            outcome,
            test: tallies.test,
            unseen,
            least_margins: least_margins.unwrap_or_default(),
            training_maes,
        }
    }

    pub fn add_fold(&mut self, other: &Self) {
        self.test.merge(&other.test);
        self.unseen.merge(&other.unseen);
        self.training_maes.merge(&other.training_maes);
        if other.outcome.model.kind.is_fitted() && self.outcome.note.is_none() {
            self.outcome.note = other.outcome.note.as_ref().map(|note| format!("in a later fold, {note}"));
        }
    }

    pub fn finish(self, has_clusters: bool, folds: Option<u8>) -> ModelOutcome {
        let Self { mut outcome, test, unseen, least_margins, training_maes } = self;
        // A user's own model gives each row the prediction of a fit that never saw it.
        let training_mae = training_maes.mean().filter(|_| !outcome.model.is_own());
        let folds = folds.map(|folds| CrossValidation { folds, training_mae });
        let scoring = outcome.model.scoring();
        if test.rows() > 0 {
            outcome.test = least_margins.widen(test.test_measure(scoring, has_clusters, folds));
            outcome.unseen = least_margins.widen(unseen.test_measure(scoring, has_clusters, folds));
            outcome.test_groups = test.error_groups();
            outcome.detail.by_pairing = test.mae_by_pairing();
        } else if outcome.train.rows > 0 {
            add_note(&mut outcome, "not tested: there are no test rows");
        }
        outcome
    }
}

fn add_note(outcome: &mut ModelOutcome, note: &str) {
    outcome.note = Some(match &outcome.note {
        Some(earlier) => format!("{earlier}; {note}"),
        None => note.to_owned(),
    });
}

pub struct Assessment {
    pub scored: Scored,
    /// For the model's file.
    pub calibration: Calibration,
}

pub fn assess(corpus: &Corpus, model: &ModelSpec, fit: &Fit, bucket: &TurnBucket) -> Result<Assessment> {
    let caps = model.kind.caps();
    let train = subsample(first_games(&bucket.pool.train, model.hyperparameters.games), caps.training);
    let test = subsample(&bucket.pool.test, caps.test);
    if train.is_empty() {
        return Err(fit::no_rows());
    }
    let on_train = forecasts_between(&fit.predictor, &train, &corpus.summaries, corpus.control)?;
    let on_test = forecasts_between(&fit.predictor, &test, &corpus.summaries, corpus.control)?;

    // `win` is measured by its calibration, so that may see training rows alone. No other model's
    // figures use theirs, and on its own training rows an overfitted model would seem sure.
    let scores_wins = model.scoring() == ModelScoring::WinChance;
    let calibrated = if scores_wins {
        calibrate(&on_train)
    } else if test.is_empty() {
        calibrate(&some_forecasts(&train, &on_train, CALIBRATION_ROWS))
    } else {
        calibrate(&some_forecasts(&test, &on_test, CALIBRATION_ROWS))
    };
    let criterion = if scores_wins { Criterion::WinChance(calibrated.curve) } else { bucket.criterion() };

    let tallies = match bucket.streamed(model) {
        Some(streamed) => streamed.tallies.clone(),
        None => TrainTest {
            train: ErrorTally::of(criterion, &train, &on_train, |_| true),
            test: ErrorTally::of(criterion, &test, &on_test, |_| true),
        },
    };
    let mut scored = Scored::new(model, bucket, criterion, tallies, &test, &on_test);

    let outcome = &mut scored.outcome;
    outcome.penalty = fit.penalty;
    outcome.detail.square_weights = square_weights(&fit.predictor);
    if scores_wins {
        outcome.detail.reliability = reliability(&on_test, calibrated.curve);
    }
    if !fit.converged {
        add_note(outcome, "did not converge");
    }
    if !calibrated.converged {
        add_note(outcome, "its win probability did not converge");
    }
    Ok(Assessment { scored, calibration: calibrated.curve })
}

/// The forecasts of a subsample of the rows.
fn some_forecasts(rows: &[Observation], forecasts: &[Forecast], cap: usize) -> Vec<Forecast> {
    subsample_indexes(rows, cap).into_iter().map(|index| forecasts[index]).collect()
}

fn square_weights(predictor: &Predictor) -> Vec<f64> {
    let Predictor::Discs(discs) = predictor else { return Vec::new() };
    let (black, white) = discs.weights().split_at(64);
    black.iter().zip(white).map(|(black, white)| black - white).collect()
}
