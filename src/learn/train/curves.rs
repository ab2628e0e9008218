//! Learning curves: each model is fitted again on 100, 300, 1,000... games, and measured on the
//! same test rows.

use rayon::prelude::*;

use super::corpus::Corpus;
use super::groups::groups;
use super::models::{TrainedModel, fit_group};
use super::passes::TurnBucket;
use super::scored::Scored;
use crate::base::error::Result;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::forecast::forecasts_between;
use crate::learn::stats::measure::ErrorTally;
use crate::learn::stats::observation::{by_game, subsample};

const GAME_COUNTS: [u64; 9] = [100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000];

/// Gives a curve to each fitted model at each featured range of turns.
pub fn add(corpus: &Corpus, buckets: &[TurnBucket], trained: &mut [TrainedModel]) -> Result<()> {
    corpus.control.start("Learning curve", trained.len() as u64);
    trained.par_iter_mut().zip(&corpus.options.models).try_for_each(|(trained, model)| {
        if trained.model.is_some() && model.has_mae() {
            let mut scores = trained.scores.as_mut_slice();
            for group in groups(corpus, model, buckets) {
                let of_group = scores.split_off_mut(..group.len()).expect("each bucket has a score");
                add_to_group(corpus, model, group, of_group)?;
            }
        }
        corpus.control.advance(1);
        Ok(())
    })
}

/// The last point of each curve is the model's own outcome.
fn add_to_group(
    corpus: &Corpus,
    model: &ModelSpec,
    group: &[TurnBucket],
    scores: &mut [Scored],
) -> Result<()> {
    let mae =
        |tally: &ErrorTally, bucket: &TurnBucket| tally.measure(model.scoring(), bucket.has_clusters).mae;
    let point = |games: u64, mae: Option<Estimate>| mae.map(|mae| (games, mae));
    let mut wanted: Vec<_> = group.iter().zip(scores).collect();
    wanted.retain(|(bucket, scored)| corpus.options.is_featured(bucket.turns) && scored.test.rows() > 0);

    for games in GAME_COUNTS {
        let has_more = |(bucket, scored): &&mut (&TurnBucket, &mut Scored)| {
            games < scored.outcome.train.games && games < by_game(&bucket.pool.train).count() as u64
        };
        let larger: Vec<_> = wanted.iter_mut().filter(has_more).collect();
        if larger.is_empty() {
            break;
        }
        let fit = fit_group(corpus, model, group, games as usize);
        corpus.control.stop_if_cancelled()?;
        let Ok(fit) = fit else { continue };
        for (bucket, scored) in larger {
            let test = subsample(&bucket.pool.test, model.kind.caps().test(corpus.turns.len()));
            let forecasts = forecasts_between(&fit.predictor, &test, &corpus.summaries, corpus.control)?;
            let tally = ErrorTally::of(bucket.criterion(), &test, &forecasts, |_| true);
            scored.outcome.detail.curve.extend(point(games, mae(&tally, bucket)));
        }
    }
    for (bucket, scored) in wanted {
        let last = point(scored.outcome.train.games, mae(&scored.test, bucket));
        scored.outcome.detail.curve.extend(last);
    }
    Ok(())
}
