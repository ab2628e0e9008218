//! A vote of the nearest training rows, by the Hamming distance of their disc columns.

use super::discs::{COLUMNS, DiscColumns};
use crate::base::simd::{Lanes, WIDEST};

const VOTERS: usize = 5;

/// Rows are compared this many at a time, with one branch for them all.
const STRIDE: usize = 4 * WIDEST;

/// Further than any two boards are apart.
const FAR: u64 = COLUMNS as u64 + 1;

/// Training rows in game order.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    /// The boards, padded with empty ones.
    strides: Vec<BoardStride>,
    scores: Vec<i8>,
}

/// Aligned, so that no vector lies across two cache lines.
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(align(64))]
struct BoardStride {
    black: [u64; STRIDE],
    white: [u64; STRIDE],
}

#[derive(Clone, Copy)]
struct Voter {
    distance: u64,
    score: i8,
}

impl Neighbours {
    pub fn new(rows: impl Iterator<Item = (DiscColumns, i8)>) -> Self {
        let mut strides: Vec<BoardStride> = Vec::new();
        let mut scores = Vec::new();
        for (index, (discs, score)) in rows.enumerate() {
            strides.resize_with(index / STRIDE + 1, BoardStride::default);
            strides[index / STRIDE].black[index % STRIDE] = discs.black;
            strides[index / STRIDE].white[index % STRIDE] = discs.white;
            scores.push(score);
        }
        Self { strides, scores }
    }

    pub fn boards(&self) -> impl Iterator<Item = DiscColumns> {
        (0..self.scores.len()).map(|index| {
            let stride = &self.strides[index / STRIDE];
            DiscColumns { black: stride.black[index % STRIDE], white: stride.white[index % STRIDE] }
        })
    }

    pub fn scores(&self) -> &[i8] {
        &self.scores
    }

    /// A tied vote goes to the lowest score.
    #[inline(always)]
    pub(super) fn predict<V: Lanes>(&self, lanes: V, discs: DiscColumns) -> i8 {
        let nearest = self.nearest(lanes, discs);
        let voters = &nearest[..VOTERS.min(self.scores.len())];
        let votes_against = |score| voters.iter().filter(|voter| voter.score != score).count();
        let scores = voters.iter().map(|voter| voter.score);
        scores.min_by_key(|&score| (votes_against(score), score)).unwrap_or(0)
    }

    /// The nearest first. Among equally near rows the earliest wins.
    #[inline(always)]
    fn nearest<V: Lanes>(&self, lanes: V, discs: DiscColumns) -> [Voter; VOTERS] {
        let black = lanes.splat(discs.black);
        let white = lanes.splat(discs.white);
        let mut nearest = [Voter { distance: FAR, score: 0 }; VOTERS];
        let mut limit = lanes.splat(FAR);
        for (index, stride) in self.strides.iter().enumerate() {
            // A distance under the limit sets the sign bit of their difference.
            let mut signs = lanes.splat(0);
            for first in (0..STRIDE).step_by(V::WIDTH) {
                signs = signs | stride.distances(first, black, white).wrapping_sub(limit);
            }
            if (signs & 1 << 63).all_zero() {
                continue;
            }

            let mut distances = [FAR; STRIDE];
            for first in (0..STRIDE).step_by(V::WIDTH) {
                stride.distances(first, black, white).store(&mut distances[first..]);
            }
            for (&distance, &score) in distances.iter().zip(&self.scores[index * STRIDE..]) {
                insert(&mut nearest, Voter { distance, score });
            }
            if nearest[VOTERS - 1].distance == 0 {
                break;
            }
            limit = lanes.splat(nearest[VOTERS - 1].distance);
        }
        nearest
    }
}

impl BoardStride {
    /// How far one vector of boards, from `first` on, is from the given discs.
    #[inline(always)]
    fn distances<V: Lanes>(&self, first: usize, black: V, white: V) -> V {
        let black_changes = black.load(&self.black[first..]) ^ black;
        let white_changes = white.load(&self.white[first..]) ^ white;
        black_changes.popcount() + white_changes.popcount()
    }
}

/// Puts `voter` after all that are as near, if that is among the nearest.
#[inline(always)]
fn insert(nearest: &mut [Voter; VOTERS], voter: Voter) {
    let mut place = VOTERS - 1;
    if voter.distance >= nearest[place].distance {
        return;
    }
    while place > 0 && voter.distance < nearest[place - 1].distance {
        nearest[place] = nearest[place - 1];
        place -= 1;
    }
    nearest[place] = voter;
}
