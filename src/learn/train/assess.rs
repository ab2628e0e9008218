//! Calibrates and measures one model at one range of turns.

use super::corpus::{Corpus, TrainTest};
use super::held_out::{calibration_rows, training_rows};
use super::passes::TurnBucket;
use super::scored::{Scored, Tested, some_forecasts};
use crate::base::error::Result;
use crate::learn::fit::{self, Fit, calibrate};
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::conformal::IntervalMargins;
use crate::learn::stats::forecast::forecasts_between;
use crate::learn::stats::measure::{Criterion, ErrorTally, ModelScoring, reliability};
use crate::learn::stats::observation::{Observation, by_game, subsample, subsample_indexes};
use crate::play::model::Calibration;
use crate::play::model::predictor::Predictor;

/// Two numbers need no more rows than this.
const WIN_CURVE_ROWS: usize = 5000;

pub struct Assessment {
    pub scored: Scored,
    /// For the model's file, as are the margins.
    pub calibration: Calibration,
    pub margins: IntervalMargins,
}

pub fn assess(corpus: &Corpus, model: &ModelSpec, fit: &Fit, bucket: &TurnBucket) -> Result<Assessment> {
    let forecast = |predictor: &Predictor, rows: &[Observation]| {
        forecasts_between(predictor, rows, &corpus.summaries, corpus.control)
    };
    let fitted = training_rows(corpus, model, bucket);
    let train = subsample(&fitted, model.kind.caps().measured);
    if train.is_empty() {
        return Err(fit::no_rows());
    }
    let on_train = forecast(&fit.predictor, &train)?;

    let held_out = if fit.held_out.is_some() { calibration_rows(corpus, model, bucket) } else { Vec::new() };
    let on_held_out = forecast(fit.held_out.as_ref().unwrap_or(&fit.predictor), &held_out)?;
    let margins = IntervalMargins::of(&held_out, &on_held_out);

    // On its own training rows an overfitted model would seem sure. `win` is too small to be one.
    let scores_wins = model.scoring() == ModelScoring::WinChance;
    let calibrated = if scores_wins {
        calibrate(&on_train)
    } else if held_out.is_empty() {
        calibrate(&some_forecasts(&train, &on_train, WIN_CURVE_ROWS))
    } else {
        calibrate(&some_forecasts(&held_out, &on_held_out, WIN_CURVE_ROWS))
    };
    let criterion = if scores_wins { Criterion::WinChance(calibrated.curve) } else { bucket.criterion() };

    let places = subsample_indexes(&bucket.pool.test, model.kind.caps().test(corpus.turns.len()));
    let test: Vec<Observation> = places.iter().map(|&place| bucket.pool.test[place]).collect();
    let on_test = forecast(&fit.predictor, &test)?;
    let tallies = match bucket.streamed(model) {
        Some(streamed) => streamed.tallies.clone(),
        None => {
            let tally = |rows, forecasts| ErrorTally::of(criterion, rows, forecasts, |_| true);
            let (train, test) = rayon::join(|| tally(&train, &on_train), || tally(&test, &on_test));
            TrainTest { train, test }
        }
    };
    let tested = Tested { places: &places, rows: &test, forecasts: &on_test };
    let mut scored = Scored::new(model, bucket, criterion, tallies, tested);

    if train.len() < fitted.len() {
        scored.outcome.train.games = by_game(&fitted).count() as u64;
    }
    scored.outcome.penalty = fit.penalty;
    scored.outcome.detail.players.clone_from(&fit.players);
    scored.outcome.detail.playout_weight =
        fit.predictor.playout().map(|playout| playout.weight_at(bucket.turns.last));
    scored.outcome.detail.square_weights = square_weights(&fit.predictor);
    if scores_wins {
        scored.outcome.detail.reliability = reliability(&on_test, calibrated.curve);
    } else {
        scored.measure_intervals(&margins, tested);
    }
    if !fit.converged {
        scored.outcome.add_note("did not converge");
    }
    if !calibrated.converged {
        scored.outcome.add_note("its win probability did not converge");
    }
    Ok(Assessment { scored, calibration: calibrated.curve, margins })
}

fn square_weights(predictor: &Predictor) -> Vec<f64> {
    let Predictor::Discs(discs) = predictor else { return Vec::new() };
    let (black, white) = discs.weights().split_at(64);
    black.iter().zip(white).map(|(black, white)| black - white).collect()
}
