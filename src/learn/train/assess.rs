//! Measures one fit at one turn.

use super::passes::Bucket;
use crate::base::error::{Error, Result};
use crate::learn::corpus::Corpus;
use crate::learn::fit::{Fit, calibrate};
use crate::learn::measure::{Judge, reliability};
use crate::learn::options::Kind;
use crate::learn::results::{Detail, Outcome};
use crate::learn::row::{Row, subsample};
use crate::play::eval::Calibration;
use crate::play::eval::predictor::Predictor;

/// Two numbers need no more rows than this.
const CALIBRATION_ROWS: usize = 5000;
/// More points than this make a scatter plot a blot.
const PLOTTED_ROWS: usize = 400;

pub fn assess(corpus: &Corpus, kind: Kind, fit: &Fit, bucket: &Bucket) -> Result<(Outcome, Calibration)> {
    let (train, test) =
        (subsample(&bucket.pool.train, kind.training_cap()), subsample(&bucket.pool.test, kind.test_cap()));
    if train.is_empty() {
        return Err(Error::Failed("there are no training rows".into()));
    }
    let mut judge = bucket.judge(kind, &fit.predictor, corpus.simd);

    // `win` is measured by its calibration, so that may see training rows alone. No other model's
    // figures use theirs, and on its own training rows an overfitted model would seem sure.
    let (calibration, calibrated) = match kind {
        Kind::Win => calibrate(&outcomes(&judge, &train)),
        _ => calibrate(&outcomes(
            &judge,
            &subsample(if test.is_empty() { &train } else { &test }, CALIBRATION_ROWS),
        )),
    };
    judge.calibration = Some(calibration);

    let [pool_test, unseen] = judge.tally(&test);
    let [train_tally, test_tally] = match bucket.streamed(kind) {
        Some(streamed) => streamed.tallies.clone(),
        None => [judge.tally(&train)[0].clone(), pool_test],
    };
    let notes = [
        (!fit.converged).then_some("did not converge"),
        (!calibrated).then_some("its win probability did not converge"),
        test.is_empty().then_some("not tested: there are no test rows"),
    ];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    let outcome = Outcome {
        model: kind,
        train: train_tally.measure(kind),
        test: test_tally.measure(kind),
        unseen: unseen.measure(kind),
        penalty: fit.penalty,
        note: (!notes.is_empty()).then(|| notes.join("; ")),
        detail: Detail { by_pairing: test_tally.by_pairing(), ..chart_detail(&judge, calibration, &test) },
    };
    Ok((outcome, calibration))
}

/// Each row's predicted score, and whether Black won.
fn outcomes(judge: &Judge, rows: &[Row]) -> Vec<(f64, bool)> {
    judge.predict(rows).into_iter().zip(rows).map(|(score, row)| (score, row.last_score > 0)).collect()
}

fn chart_detail(judge: &Judge, calibration: Calibration, test: &[Row]) -> Detail {
    let mut detail = Detail::default();
    let plotted = subsample(test, PLOTTED_ROWS);
    detail.points =
        judge.predict(&plotted).into_iter().zip(plotted.iter().map(|row| row.last_score.into())).collect();
    match (judge.kind, judge.predictor) {
        (Kind::Win, _) => {
            detail.reliability = reliability(
                outcomes(judge, test).into_iter().map(|(score, won)| (calibration.black_win(score), won)),
            );
        }
        (Kind::Ridge, Predictor::Discs(discs)) => {
            detail.square_weights =
                (0..64).map(|square| discs.weights()[square] - discs.weights()[64 + square]).collect();
        }
        _ => {}
    }
    detail
}
