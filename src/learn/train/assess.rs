//! Measures one fit at one turn.

use super::passes::TurnBucket;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::learn::corpus::TrainTest;
use crate::learn::fit::{self, Fit, Forecast, calibrate};
use crate::learn::kinds::{ModelKind, ModelScoring};
use crate::learn::measure::{Criterion, ErrorTally, forecasts, reliability};
use crate::learn::observation::{Observation, subsample, subsample_indexes};
use crate::learn::results::{Detail, ModelOutcome};
use crate::play::eval::Calibration;
use crate::play::eval::predictor::Predictor;

/// Two numbers need no more rows than this.
const CALIBRATION_ROWS: usize = 5000;
/// More points than this make a scatter plot a blot.
const PLOTTED_ROWS: usize = 400;

pub struct Assessment {
    pub outcome: ModelOutcome,
    /// For the model's file.
    pub calibration: Calibration,
}

pub fn assess(kind: ModelKind, fit: &Fit, bucket: &TurnBucket, control: &Control) -> Result<Assessment> {
    let train = subsample(&bucket.pool.train, kind.caps().training);
    let test = subsample(&bucket.pool.test, kind.caps().test);
    if train.is_empty() {
        return Err(fit::no_rows());
    }
    let on_train = forecasts(&fit.predictor, &train, control)?;
    let on_test = forecasts(&fit.predictor, &test, control)?;

    // `win` is measured by its calibration, so that may see training rows alone. No other model's
    // figures use theirs, and on its own training rows an overfitted model would seem sure.
    let scores_wins = kind.scoring() == ModelScoring::WinChance;
    let calibrated = if scores_wins {
        calibrate(&on_train)
    } else if test.is_empty() {
        calibrate(&some_forecasts(&train, &on_train, CALIBRATION_ROWS))
    } else {
        calibrate(&some_forecasts(&test, &on_test, CALIBRATION_ROWS))
    };
    let criterion = if scores_wins { Criterion::WinChance(calibrated.curve) } else { bucket.criterion() };

    let tallies = match bucket.streamed(kind) {
        Some(streamed) => streamed.tallies.clone(),
        None => TrainTest {
            train: ErrorTally::of(criterion, &train, &on_train, |_| true),
            test: ErrorTally::of(criterion, &test, &on_test, |_| true),
        },
    };
    let unseen = ErrorTally::of(criterion, &test, &on_test, |row| row.unseen);

    let mut notes = Vec::new();
    if !fit.converged {
        notes.push("did not converge");
    }
    if !calibrated.converged {
        notes.push("its win probability did not converge");
    }
    if test.is_empty() {
        notes.push("not tested: there are no test rows");
    }

    let plotted = some_forecasts(&test, &on_test, PLOTTED_ROWS);
    let detail = Detail {
        by_pairing: tallies.test.mae_by_pairing(),
        points: plotted.iter().map(|forecast| (forecast.predicted, forecast.actual.into())).collect(),
        reliability: if scores_wins { reliability(&on_test, calibrated.curve) } else { Vec::new() },
        square_weights: square_weights(&fit.predictor),
        curve: Vec::new(),
    };
    let outcome = ModelOutcome {
        model: kind,
        train: tallies.train.measure(kind),
        test: tallies.test.measure(kind),
        unseen: unseen.measure(kind),
        penalty: fit.penalty,
        note: (!notes.is_empty()).then(|| notes.join("; ")),
        detail,
    };
    Ok(Assessment { outcome, calibration: calibrated.curve })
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
