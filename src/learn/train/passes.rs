//! The two passes over the data.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::corpus::{Corpus, Pool, RowBlock, TrainTest};
use crate::base::error::Result;
use crate::data::split::SplitBy;
use crate::learn::fit::{Fit, TrainingMoments};
use crate::learn::spec::kinds::{FitMethod, ModelKind};
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::forecast::Forecast;
use crate::learn::stats::measure::{Criterion, ErrorTally};
use crate::learn::stats::observation::Observation;
use crate::learn::stats::sums::Sums;
use crate::play::model::predictor::Predictor;

/// A model that was fitted and measured on every row.
pub struct Streamed {
    model: ModelSpec,
    pub fit: Fit,
    pub tallies: TrainTest<ErrorTally>,
}

impl Streamed {
    fn new(model: ModelSpec, fit: Fit) -> Self {
        Self { model, fit, tallies: TrainTest::default() }
    }
}

/// All that is known of one range of turns.
pub struct TurnBucket {
    pub turns: TurnRange,
    /// Whether its rows are not independent.
    pub has_clusters: bool,
    /// With a split by position, unless folds test them all.
    pub tested_share_of_positions: Option<f64>,
    pub pool: Pool,
    /// The training mean, or zero if there are no training rows.
    baseline: f64,
    /// `mean` always, and the other streamed models if asked for. None without training rows.
    streamed: Vec<Streamed>,
}

impl TurnBucket {
    pub fn streamed(&self, model: &ModelSpec) -> Option<&Streamed> {
        match model.kind {
            ModelKind::Mean => self.streamed.first(),
            _ => self.streamed.iter().find(|streamed| streamed.model == *model),
        }
    }

    pub fn criterion(&self) -> Criterion {
        Criterion::Score { baseline: self.baseline }
    }

    pub fn record(&mut self, measured: Measured) {
        for (streamed, tallies) in self.streamed.iter_mut().zip(measured.tallies) {
            streamed.tallies = tallies;
        }
        for (row, seen) in self.pool.test.iter_mut().zip(measured.seen) {
            row.unseen = !seen;
        }
    }
}

/// What the first pass finds of one range of turns.
#[derive(Default)]
pub struct Gathered {
    pub pool: Pool,
    /// Of the training rows, as are the moments.
    pub labels: Sums,
    pub moments: Option<TrainingMoments>,
}

impl Gathered {
    /// `later` must be of the games that come next.
    pub fn merge(&mut self, later: Self) {
        self.pool.merge(later.pool);
        self.labels.merge(&later.labels);
        if let Some(moments) = &later.moments {
            self.moments.get_or_insert_default().merge(moments);
        }
    }
}

/// What the second pass finds of one range of turns.
#[derive(Default)]
pub struct Measured {
    /// For each streamed model, in the order of its [`TurnBucket`].
    pub tallies: Vec<TrainTest<ErrorTally>>,
    /// For each test row of the pool, whether a training row has its position.
    pub seen: Vec<bool>,
}

impl Measured {
    pub fn merge(&mut self, other: Self) {
        self.tallies.resize(self.tallies.len().max(other.tallies.len()), TrainTest::default());
        for (ours, theirs) in self.tallies.iter_mut().zip(&other.tallies) {
            ours.train.merge(&theirs.train);
            ours.test.merge(&theirs.test);
        }
        self.seen.resize(self.seen.len().max(other.seen.len()), false);
        for (ours, theirs) in self.seen.iter_mut().zip(other.seen) {
            *ours |= theirs;
        }
    }
}

/// The first pass.
pub fn gather(corpus: &Corpus) -> Result<Vec<Gathered>> {
    let cap = corpus.pool_cap();
    let wants_moments =
        corpus.options.models.iter().any(|model| matches!(model.kind.method(), FitMethod::Streamed(_)));
    let add = |gathered: &mut Gathered, block: RowBlock| {
        gathered.pool.add(block, cap, corpus.most_rows(block.turn_index));
        if block.is_test {
            return;
        }
        for row in block.rows {
            gathered.labels.add(row.label.into());
        }
        if wants_moments {
            gathered.moments.get_or_insert_default().add(block.rows, corpus.control.simd());
        }
    };
    corpus.scan("Reading", add, Gathered::merge)
}

pub fn fit_streamed(corpus: &Corpus, gathered: Vec<Gathered>) -> Result<Vec<TurnBucket>> {
    let bucket = |(gathered, &turns)| {
        corpus.control.stop_if_cancelled()?;
        Ok(fit_bucket(corpus, turns, gathered))
    };
    gathered.into_par_iter().zip(&corpus.turns).map(bucket).collect()
}

fn fit_bucket(corpus: &Corpus, turns: TurnRange, gathered: Gathered) -> TurnBucket {
    let Gathered { mut pool, labels, moments } = gathered;
    pool.trim(corpus.pool_cap());
    let options = corpus.options;
    let has_clusters = corpus.has_clusters(turns);
    let tests_some_positions = options.split.by == SplitBy::Position && options.split.folds.is_none();
    let tested_share_of_positions = tests_some_positions.then_some(options.split.test_fraction);
    let Some(baseline) = labels.mean() else {
        return TurnBucket {
            turns,
            has_clusters,
            tested_share_of_positions,
            pool,
            baseline: 0.0,
            streamed: Vec::new(),
        };
    };
    let fitting: Sums = pool.train.iter().filter(|row| !row.validation).map(|row| row.label.into()).collect();
    let mean =
        Fit { held_out: fitting.mean().map(Predictor::Constant), ..Predictor::Constant(baseline).into() };
    let mut streamed = vec![Streamed::new(ModelKind::Mean.into(), mean)];
    for model in &options.models {
        if let FitMethod::Streamed(fit) = model.kind.method()
            && let Some(moments) = &moments
        {
            let fit = fit(moments, &pool.train, &options.hyperparameters(model));
            streamed.push(Streamed::new(model.clone(), fit));
        }
    }
    TurnBucket { turns, has_clusters, tested_share_of_positions, pool, baseline, streamed }
}

/// The positions of one range's test rows, and whether a training row has each. Only these are kept,
/// so memory does not grow with the training data.
struct TestPositions(FxHashMap<u64, AtomicBool>);

impl TestPositions {
    fn new(test: &[Observation]) -> Self {
        Self(test.iter().map(|row| (row.position_key(), AtomicBool::new(false))).collect())
    }

    fn mark_seen(&self, training: &[Observation]) {
        // With the keys ready, the look-ups wait for memory together and not in turn.
        let keys: Vec<u64> = training.iter().map(Observation::position_key).collect();
        for seen in keys.iter().filter_map(|key| self.0.get(key)) {
            seen.store(true, Ordering::Relaxed);
        }
    }

    fn is_seen(&self, row: &Observation) -> bool {
        self.0[&row.position_key()].load(Ordering::Relaxed)
    }
}

/// The second pass.
pub fn measure(corpus: &Corpus, buckets: &[TurnBucket]) -> Result<Vec<Measured>> {
    let control = corpus.control;
    let positions_of = |bucket: &TurnBucket| {
        control.stop_if_cancelled()?;
        Ok(TestPositions::new(&bucket.pool.test))
    };
    let positions: Vec<TestPositions> = buckets.par_iter().map(positions_of).collect::<Result<_>>()?;

    let add = |measured: &mut Measured, block: RowBlock| {
        let bucket = &buckets[block.turn_index];
        measured.tallies.resize(bucket.streamed.len(), TrainTest::default());
        for (streamed, tallies) in bucket.streamed.iter().zip(&mut measured.tallies) {
            let tally = tallies.side(block.is_test);
            for row in block.rows {
                let forecast = Forecast::of(&streamed.fit.predictor, row, control.simd());
                tally.add(bucket.criterion(), forecast, row);
            }
        }
        if !block.is_test {
            positions[block.turn_index].mark_seen(block.rows);
        }
    };
    let mut measured = corpus.scan("Measuring", add, Measured::merge)?;

    measured.par_iter_mut().enumerate().try_for_each(|(index, measured)| {
        measured.seen =
            buckets[index].pool.test.par_iter().map(|row| positions[index].is_seen(row)).collect();
        control.stop_if_cancelled()
    })?;
    Ok(measured)
}
