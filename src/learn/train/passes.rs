//! The two passes over the data.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::simd::Simd;
use crate::learn::corpus::{Corpus, Pool};
use crate::learn::fit::{Fit, TrainingMoments};
use crate::learn::measure::{Judge, Sums, Tally};
use crate::learn::options::Kind;
use crate::learn::results::Outcome;
use crate::learn::row::Row;
use crate::play::eval::predictor::Predictor;

/// The most rows held in memory, at 24 bytes each: for one turn, and for all together.
const POOL_PER_TURN: usize = 1_000_000;
const POOL_IN_ALL: usize = 16_000_000;

/// A model that was fitted and measured on every row.
pub struct Streamed {
    kind: Kind,
    fit: Fit,
    /// Of the training rows, and of the test rows.
    pub tallies: [Tally; 2],
}

/// All that is known of one turn.
pub struct Bucket {
    pub turn: u8,
    pub pool: Pool,
    /// The training mean, or zero if there are no training rows.
    baseline: f64,
    /// `mean` always, and the other streaming models if asked for. None without training rows.
    streamed: Vec<Streamed>,
}

impl Bucket {
    pub fn streamed(&self, kind: Kind) -> Option<&Streamed> {
        self.streamed.iter().find(|streamed| streamed.kind == kind)
    }

    pub fn streamed_fit(&self, kind: Kind) -> Option<&Fit> {
        self.streamed(kind).map(|streamed| &streamed.fit)
    }

    pub fn judge<'a>(&self, kind: Kind, predictor: &'a Predictor, simd: Simd) -> Judge<'a> {
        Judge { kind, predictor, calibration: None, baseline: self.baseline, simd }
    }

    pub fn baseline_outcome(&self) -> Outcome {
        let mut outcome = Outcome::empty(Kind::Mean, None);
        if let Some(Streamed { tallies, fit, .. }) = self.streamed(Kind::Mean) {
            [outcome.train, outcome.test] = tallies.each_ref().map(|tally| tally.measure(Kind::Mean));
            outcome.unseen = self.judge(Kind::Mean, &fit.predictor, Simd::default()).tally(&self.pool.test)
                [1]
            .measure(Kind::Mean);
        }
        outcome
    }

    pub fn record(&mut self, Measured { tallies, seen }: Measured) {
        self.streamed.iter_mut().zip(tallies).for_each(|(streamed, tallies)| streamed.tallies = tallies);
        self.pool.test.iter_mut().zip(seen).for_each(|(row, seen)| row.unseen = !seen);
    }

    pub fn repeats(&self) -> Option<f64> {
        self.pool.test.iter().map(|row| f64::from(!row.unseen)).collect::<Sums>().mean()
    }
}

/// What the first pass finds of one turn.
#[derive(Default, Serialize, Deserialize)]
pub struct Gathered {
    pool: Pool,
    labels: Sums,
    moments: Option<TrainingMoments>,
}

impl Gathered {
    /// `later` must be of the games that come next.
    pub fn merge(&mut self, later: Self) {
        self.pool.merge(later.pool);
        self.labels.merge(&later.labels);
        later.moments.iter().for_each(|moments| self.moments.get_or_insert_default().merge(moments));
    }
}

/// What the second pass finds of one turn.
#[derive(Default, Serialize, Deserialize)]
pub struct Measured {
    /// For each streaming model: of the training rows, and of the test rows.
    tallies: [[Tally; 2]; 3],
    /// For each test row of the pool, whether a training row has its position.
    seen: Vec<bool>,
}

impl Measured {
    pub fn merge(&mut self, other: Self) {
        let tallies = self.tallies.as_flattened_mut().iter_mut().zip(other.tallies.as_flattened());
        tallies.for_each(|(ours, theirs)| ours.merge(theirs));
        self.seen.resize(self.seen.len().max(other.seen.len()), false);
        self.seen.iter_mut().zip(other.seen).for_each(|(ours, theirs)| *ours |= theirs);
    }
}

fn pool_cap(corpus: &Corpus) -> usize {
    POOL_PER_TURN.min(POOL_IN_ALL / corpus.turns.len())
}

fn linear_models(corpus: &Corpus) -> Vec<Kind> {
    corpus.options.models.iter().copied().filter(|&kind| kind.streams() && kind != Kind::Mean).collect()
}

pub fn gather(corpus: &Corpus) -> Result<Vec<Gathered>> {
    let (cap, wants_moments) = (pool_cap(corpus), !linear_models(corpus).is_empty());
    let add = |gathered: &mut Gathered, _, rows: &[Row], test| {
        gathered.pool.add(rows, test, cap, corpus.games);
        if !test {
            rows.iter().for_each(|row| gathered.labels.add(row.last_score.into()));
            if wants_moments {
                gathered.moments.get_or_insert_default().add(rows, corpus.simd);
            }
        }
    };
    corpus.scan("Reading", add, Gathered::merge)
}

/// Fits the streaming models.
pub fn fit(corpus: &Corpus, gathered: Vec<Gathered>) -> Vec<Bucket> {
    let (cap, linear) = (pool_cap(corpus), linear_models(corpus));
    let bucket = |(Gathered { mut pool, labels, moments }, &turn): (Gathered, &u8)| {
        pool.trim(cap);
        let mut fits =
            Vec::from_iter(labels.mean().map(|mean| (Kind::Mean, Predictor::Constant(mean).into())));
        if let Some(moments) = moments.filter(|_| labels.count > 0) {
            fits.extend(
                linear.iter().map(|&kind| (kind, moments.fit(kind, corpus.options.alpha, &pool.train))),
            );
        }
        let streamed =
            fits.into_iter().map(|(kind, fit)| Streamed { kind, fit, tallies: Default::default() }).collect();
        Bucket { turn, pool, baseline: labels.mean().unwrap_or(0.0), streamed }
    };
    gathered.into_par_iter().zip(&corpus.turns).map(bucket).collect()
}

pub fn measure(corpus: &Corpus, buckets: &[Bucket]) -> Result<Vec<Measured>> {
    // Only the test positions are kept, so memory does not grow with the training data.
    let positions = |bucket: &Bucket| {
        bucket.pool.test.iter().map(|row| (row.position_key(), AtomicBool::new(false))).collect()
    };
    let seen: Vec<HashMap<u64, AtomicBool>> = buckets.par_iter().map(positions).collect();
    let add = |measured: &mut Measured, turn: usize, rows: &[Row], test: bool| {
        let bucket = &buckets[turn];
        for (streamed, tallies) in bucket.streamed.iter().zip(&mut measured.tallies) {
            bucket
                .judge(streamed.kind, &streamed.fit.predictor, corpus.simd)
                .add(&mut tallies[usize::from(test)], rows);
        }
        if !test {
            // With the keys ready, the look-ups wait for memory together and not in turn.
            let keys: Vec<u64> = rows.iter().map(Row::position_key).collect();
            keys.iter()
                .filter_map(|key| seen[turn].get(key))
                .for_each(|seen| seen.store(true, Ordering::Relaxed));
        }
    };
    let mut measured = corpus.scan("Measuring", add, Measured::merge)?;
    measured.par_iter_mut().zip(buckets).zip(&seen).for_each(|((measured, bucket), seen)| {
        measured.seen =
            bucket.pool.test.iter().map(|row| seen[&row.position_key()].load(Ordering::Relaxed)).collect();
    });
    Ok(measured)
}
