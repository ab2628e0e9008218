//! The rows that are held in memory.

use super::Corpus;
use crate::learn::stats::observation::{Observation, subsample};

/// The most rows held in memory, at 32 bytes each: for one range of turns, and for all together.
const POOL_PER_TURN: usize = 1_000_000;
const POOL_IN_ALL: usize = 16_000_000;

impl Corpus<'_> {
    /// The most rows in the pool of one range of turns.
    pub fn pool_cap(&self) -> usize {
        POOL_PER_TURN.min(POOL_IN_ALL / self.turns.len())
    }
}

/// Some rows of one range of turns, from one side of the split.
#[derive(Clone, Copy)]
pub struct RowBlock<'a> {
    /// An index into its corpus's ranges of turns.
    pub turn_index: usize,
    pub is_test: bool,
    pub rows: &'a [Observation],
}

/// One value for each side of the split.
#[derive(Clone, Default)]
pub struct TrainTest<T> {
    pub train: T,
    pub test: T,
}

impl<T> TrainTest<T> {
    pub fn side(&mut self, is_test: bool) -> &mut T {
        if is_test { &mut self.test } else { &mut self.train }
    }
}

/// The rows of one range of turns, in order of game: all of them, or a seeded subsample.
pub type Pool = TrainTest<Vec<Observation>>;

impl Pool {
    /// Takes the rows that could be among the `cap` lowest of at most `most_rows`.
    pub fn add(&mut self, block: RowBlock, cap: usize, most_rows: u64) {
        const RANKS: u64 = 1 << u16::BITS;
        let limit = (cap as u64 * RANKS).div_ceil(most_rows.max(1));
        self.side(block.is_test).extend(block.rows.iter().filter(|row| u64::from(row.rank) < limit));
    }

    pub fn merge(&mut self, other: Self) {
        self.train.extend(other.train);
        self.test.extend(other.test);
    }

    /// Drops the few rows that chance put over `cap`.
    pub fn trim(&mut self, cap: usize) {
        let total = self.train.len() + self.test.len();
        if total <= cap {
            return;
        }
        for rows in [&mut self.train, &mut self.test] {
            *rows = subsample(rows, rows.len() * cap / total).into_owned();
        }
    }
}
