//! Learning curves: each model is fitted again on 100, 300, 1,000... games, and measured on the
//! same test rows.

use rayon::prelude::*;

use super::passes::TurnBucket;
use super::{TrainedKind, fit_group, groups};
use crate::base::error::Result;
use crate::learn::corpus::Corpus;
use crate::learn::measure::{ErrorTally, forecasts};
use crate::learn::observation::subsample;
use crate::learn::results::{Estimate, ModelOutcome, is_featured};

const GAME_COUNTS: [u64; 9] = [100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000];

/// Gives a curve to each fitted model at each featured turn.
pub fn add(corpus: &Corpus, buckets: &[TurnBucket], trained: &mut [TrainedKind]) -> Result<()> {
    let mut wanted: Vec<(&TurnBucket, &mut ModelOutcome)> =
        trained.iter_mut().flat_map(|kind| buckets.iter().zip(&mut kind.outcomes)).collect();
    wanted.retain(|(bucket, outcome)| {
        is_featured(bucket.turn, corpus.options.every) && outcome.model.is_fitted()
    });
    corpus.control.start("Learning curve", wanted.len() as u64);
    wanted.into_par_iter().try_for_each(|(bucket, outcome)| {
        outcome.detail.curve = curve(corpus, buckets, bucket, outcome)?;
        corpus.control.advance(1);
        Ok(())
    })
}

/// The test error after each number of games. The last point is `outcome` itself.
fn curve(
    corpus: &Corpus,
    buckets: &[TurnBucket],
    bucket: &TurnBucket,
    outcome: &ModelOutcome,
) -> Result<Vec<(u64, Estimate)>> {
    let Some(last_mae) = outcome.test.mae else { return Ok(Vec::new()) };
    let kind = outcome.model;
    let has_turn = |group: &&[TurnBucket]| group.iter().any(|member| member.turn == bucket.turn);
    let group = groups(corpus, kind, buckets).into_iter().find(has_turn).expect("each turn is in a group");
    let test = subsample(&bucket.pool.test, kind.caps().test);
    let most_games = outcome.train.rows.min(bucket.pool.train.len() as u64);

    let mut points = Vec::new();
    for games in GAME_COUNTS.into_iter().take_while(|&games| games < most_games) {
        let fit = fit_group(corpus, kind, group, games as usize);
        corpus.control.stop_if_cancelled()?;
        let Ok(fit) = fit else { continue };
        let forecasts = forecasts(&fit.predictor, &test, corpus.control)?;
        let tally = ErrorTally::of(bucket.criterion(), &test, &forecasts, |_| true);
        points.extend(tally.measure(kind).mae.map(|mae| (games, mae)));
    }
    points.push((outcome.train.rows, last_mae));
    Ok(points)
}
