//! A training run: every model at every turn, fitted and measured.
//!
//! The data is read twice. The first pass sums what the streaming models need, and fills a bounded
//! pool of rows for the rest. The second measures the streaming models on every row, and finds the
//! test positions that the training data also has.

mod assess;
mod passes;
pub mod shards;

use rayon::prelude::*;

use self::assess::assess;
use self::passes::{Bucket, Measured};
use super::corpus::Corpus;
use super::fit::{self, Fit};
use super::floor;
use super::options::{Kind, Options, SplitBy};
use super::results::{Outcome, Results, Turn, is_featured};
use super::row::subsample;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::data::dataset::Dataset;
use crate::play::eval::{Model, Stage};

/// The turns within this many of a multiple of five share their pattern weights.
const PHASE_REACH: u8 = 2;

pub struct Trained {
    pub results: Results,
    pub models: Vec<Model>,
}

pub fn train(
    datasets: &[Dataset],
    options: &Options,
    curve: bool,
    simd: Simd,
    control: &Control,
) -> Result<Trained> {
    let corpus = Corpus::open(datasets, options, simd, control)?;
    let buckets = passes::fit(&corpus, passes::gather(&corpus)?);
    let measured = passes::measure(&corpus, &buckets)?;
    Ok(finish(corpus, buckets, measured, curve))
}

/// All that follows the two passes, and needs the data no more.
fn finish(corpus: Corpus, mut buckets: Vec<Bucket>, measured: Vec<Measured>, curve: bool) -> Trained {
    let (options, control) = (corpus.options, corpus.control);
    buckets.iter_mut().zip(measured).for_each(|(bucket, measured)| bucket.record(measured));
    control.start("Fitting", (options.models.len() * buckets.len()) as u64);
    let (mut outcomes, models): (Vec<_>, Vec<_>) =
        options.models.par_iter().map(|&kind| train_model(&corpus, kind, &buckets)).unzip();
    if curve {
        add_curves(&corpus, &buckets, &mut outcomes);
    }
    let turn = |(index, bucket): (usize, &Bucket)| Turn {
        turn: bucket.turn,
        baseline: bucket.baseline_outcome(),
        repeats: bucket.repeats(),
        outcomes: outcomes.iter().map(|of_model| of_model[index].clone()).collect(),
    };
    let results = Results {
        games: corpus.games,
        turns: buckets.iter().enumerate().map(turn).collect(),
        pairings: corpus.summaries,
    };
    Trained { results, models: models.into_iter().flatten().collect() }
}

/// The runs of turns that are fitted together. A split by position leaves a test row's own game on
/// the training side at the next turn, so there sharing would give its result away.
fn phases<'a>(corpus: &Corpus, kind: Kind, buckets: &'a [Bucket]) -> Vec<&'a [Bucket]> {
    let shares = kind == Kind::Patterns && corpus.options.split == SplitBy::Game;
    let phase = |bucket: &Bucket| (bucket.turn + PHASE_REACH) / (2 * PHASE_REACH + 1);
    buckets.chunk_by(|a, b| shares && phase(a) == phase(b)).collect()
}

/// Fits a phase on at most `cap` of the pool's training rows a turn.
fn fit_phase(corpus: &Corpus, kind: Kind, phase: &[Bucket], cap: usize) -> Result<Fit> {
    let fit = |rows: &_| fit::fit(kind, corpus.options.alpha, rows, corpus.simd);
    match phase {
        [bucket] => fit(&subsample(&bucket.pool.train, cap)),
        _ => fit(&phase.iter().map(|bucket| subsample(&bucket.pool.train, cap)).collect::<Vec<_>>().concat()),
    }
}

/// One outcome for each turn, and the model unless no turn could be fitted.
fn train_model(corpus: &Corpus, kind: Kind, buckets: &[Bucket]) -> (Vec<Outcome>, Option<Model>) {
    if kind == Kind::Floor {
        let outcomes = buckets.iter().map(|bucket| floor::measure(corpus, bucket.turn, &bucket.pool.test));
        return (outcomes.inspect(|_| corpus.control.advance(1)).collect(), None);
    }
    let train_phase = |phase: &[Bucket]| {
        let fit = phase[0]
            .streamed_fit(kind)
            .map_or_else(|| fit_phase(corpus, kind, phase, kind.training_cap()), |fit| Ok(fit.clone()));
        let assess_turn = |bucket: &Bucket| match &fit {
            Ok(fit) => assess(corpus, kind, fit, bucket),
            Err(cause) => Err(Error::Failed(cause.to_string())),
        };
        let assessed: Vec<_> = phase.iter().map(assess_turn).collect();
        corpus.control.advance(phase.len() as u64);
        (fit, assessed)
    };
    // A pattern fit uses every thread by itself, and hundreds of megabytes.
    let phases = match kind {
        Kind::Patterns => phases(corpus, kind, buckets).into_iter().map(train_phase).collect::<Vec<_>>(),
        _ => phases(corpus, kind, buckets).into_par_iter().map(train_phase).collect(),
    };

    let (mut outcomes, mut stages, mut predictors) = (Vec::new(), Vec::new(), Vec::new());
    for (fit, assessed) in phases {
        for assessed in assessed {
            let turn = buckets[outcomes.len()].turn;
            stages.extend(assessed.iter().map(|&(_, calibration)| Stage {
                turn,
                predictor: predictors.len(),
                calibration,
            }));
            outcomes
                .push(assessed.map_or_else(|cause| Outcome::skipped(kind, cause), |(outcome, _)| outcome));
        }
        predictors.extend(fit.map(|fit| fit.predictor));
    }
    (outcomes, Model::new(kind.name().into(), stages, predictors))
}

/// Fits each model again on 100, 300, 1,000... games, and measures it on the same test rows.
fn add_curves(corpus: &Corpus, buckets: &[Bucket], outcomes: &mut [Vec<Outcome>]) {
    let featured = |bucket: &&Bucket| is_featured(bucket.turn, corpus.options.every);
    let mut wanted: Vec<(&Bucket, &mut Outcome)> =
        outcomes.iter_mut().flat_map(|of_model| buckets.iter().zip(of_model)).collect();
    wanted.retain(|(bucket, outcome)| featured(bucket) && outcome.model != Kind::Floor);
    corpus.control.start("Learning curve", wanted.len() as u64);
    wanted.into_par_iter().for_each(|(bucket, outcome)| {
        let (kind, most) = (outcome.model, outcome.train.rows.min(bucket.pool.train.len() as u64));
        let phases = phases(corpus, kind, buckets);
        let phase = phases.iter().find(|phase| phase.iter().any(|member| member.turn == bucket.turn));
        if let (Some(phase), Some(mae)) = (phase, outcome.test.mae) {
            let sizes = (2..7)
                .flat_map(|power| [1, 3].map(|lead| lead * 10u64.pow(power)))
                .take_while(|&games| games < most);
            let point = |games: u64| {
                let fit = fit_phase(corpus, kind, phase, games as usize).ok()?;
                let [tally, _] = bucket
                    .judge(kind, &fit.predictor, corpus.simd)
                    .tally(&subsample(&bucket.pool.test, kind.test_cap()));
                Some((games, tally.measure(kind).mae?))
            };
            outcome.detail.curve = sizes.filter_map(point).chain([(outcome.train.rows, mae)]).collect();
        }
        corpus.control.advance(1);
    });
}
