//! A vote or the mean of the nearest training rows, by the Hamming distance of their disc columns.

use super::discs::{COLUMNS, DiscColumns};
use crate::base::simd::{Lanes, WIDEST};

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
    poll: Poll,
}

/// How the nearest rows make a prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Poll {
    pub voters: usize,
    /// Whether it is their mean score, and not their commonest.
    pub averages: bool,
}

impl Poll {
    pub const MOST_VOTERS: usize = 1000;
}

impl Default for Poll {
    fn default() -> Self {
        Self { voters: 5, averages: false }
    }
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
        Self { strides, scores, poll: Poll::default() }
    }

    pub fn with_poll(self, poll: Poll) -> Self {
        Self { poll, ..self }
    }

    pub fn poll(&self) -> Poll {
        self.poll
    }

    pub fn is_sound(&self) -> bool {
        !self.scores.is_empty() && (1..=Poll::MOST_VOTERS).contains(&self.poll.voters)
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
    pub(crate) fn predict<V: Lanes>(&self, lanes: V, discs: DiscColumns) -> f64 {
        let mut voters = self.nearest(lanes, discs);
        if self.poll.averages {
            return voters.iter().map(|voter| f64::from(voter.score)).sum::<f64>() / voters.len() as f64;
        }
        voters.sort_unstable_by_key(|voter| voter.score);
        let parties = voters.chunk_by(|a, b| a.score == b.score);
        parties.min_by_key(|party| voters.len() - party.len()).map_or(0.0, |party| party[0].score.into())
    }

    /// The nearest first. Among equally near rows the earliest wins.
    #[inline(always)]
    fn nearest<V: Lanes>(&self, lanes: V, discs: DiscColumns) -> Vec<Voter> {
        let black = lanes.splat(discs.black);
        let white = lanes.splat(discs.white);
        let count = self.poll.voters.min(self.scores.len());
        let mut nearest = vec![Voter { distance: FAR, score: 0 }; count];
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
            if nearest[count - 1].distance == 0 {
                break;
            }
            limit = lanes.splat(nearest[count - 1].distance);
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
fn insert(nearest: &mut [Voter], voter: Voter) {
    let mut place = nearest.len() - 1;
    if voter.distance >= nearest[place].distance {
        return;
    }
    while place > 0 && voter.distance < nearest[place - 1].distance {
        nearest[place] = nearest[place - 1];
        place -= 1;
    }
    nearest[place] = voter;
}
