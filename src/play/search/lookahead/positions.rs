//! The positions of one ply of a lookahead, as columns of bitboards.
//!
//! Children are stored as the vectors in which they are made: the first child of each parent in a
//! vector, then the second of each, and so on. A parent that has run out leaves a gap. The parents are
//! sorted, so gaps are few, and values flow back to the parents a vector at a time.

use std::ops::Range;

use super::Root;
use crate::base::simd::{Lanes, WIDEST, Words};
use crate::rules::othello::bits::{self, Children};
use crate::rules::othello::lockstep::WIDEST_BLOCK;

/// A position's rank is its number of moves plus one, and a gap's is zero. No board has 63 moves.
const RANKS: usize = 64;
const STUCK: usize = 1;

#[derive(Default)]
pub struct Positions {
    mover: Words,
    waiter: Words,
    ranks: Words,
}

impl Positions {
    #[inline(always)]
    fn reset(&mut self, len: usize) {
        self.mover.reset(len);
        self.waiter.reset(len);
        self.ranks.reset(len);
    }

    #[inline(always)]
    pub fn set_to_roots(&mut self, roots: impl ExactSizeIterator<Item = Root>) {
        self.reset(roots.len());
        let mover = &mut *self.mover;
        let waiter = &mut *self.waiter;
        let ranks = &mut *self.ranks;
        for (index, root) in roots.enumerate() {
            debug_assert_eq!(root.moves, bits::moves(root.mover, root.waiter));
            mover[index] = root.mover;
            waiter[index] = root.waiter;
            ranks[index] = u64::from(root.moves.count_ones()) + 1;
        }
    }
}

/// Positions in falling order of their number of moves, and then empty boards to the end of a block.
#[derive(Default)]
pub struct Sorted {
    pub mover: Words,
    pub waiter: Words,
    /// Where each of the unsorted positions went. Gaps go past the end.
    pub places: Vec<u32>,
    /// Each position's number of children: its moves, or else its pass.
    pub child_counts: Vec<u8>,
    stuck: Range<usize>,
}

impl Sorted {
    pub fn len(&self) -> usize {
        self.stuck.end
    }

    pub fn padded_len(&self) -> usize {
        self.mover.len()
    }

    /// The places of the positions that have no move.
    pub fn stuck(&self) -> Range<usize> {
        self.stuck.clone()
    }

    /// Becomes `positions`, by a counting sort.
    pub fn sort(&mut self, positions: &Positions) {
        let count = positions.ranks.len();
        let padded = count.next_multiple_of(WIDEST_BLOCK);
        let mut sizes = [0u32; RANKS];
        self.places.clear();
        self.places.extend(positions.ranks.iter().map(|&rank| {
            let size = &mut sizes[rank as usize % RANKS];
            *size += 1;
            *size - 1
        }));

        let mut starts = [0; RANKS];
        self.child_counts.clear();
        for rank in (0..RANKS).rev().filter(|&rank| sizes[rank] > 0 || rank <= STUCK) {
            let start = self.child_counts.len();
            starts[rank] = start as u32;
            self.child_counts.resize(start + sizes[rank] as usize, rank.max(STUCK + 1) as u8 - 1);
        }
        self.child_counts.resize(padded, 1);
        self.stuck = starts[STUCK] as usize..starts[0] as usize;

        self.mover.reset(padded);
        self.waiter.reset(padded);
        let mover = &mut self.mover[..padded];
        let waiter = &mut self.waiter[..padded];
        let boards = positions.mover.iter().zip(positions.waiter.iter());
        for ((place, &rank), board) in self.places.iter_mut().zip(positions.ranks.iter()).zip(boards) {
            *place += starts[rank as usize % RANKS];
            mover[*place as usize] = *board.0;
            waiter[*place as usize] = *board.1;
        }
        mover[self.stuck.end..].fill(0);
        waiter[self.stuck.end..].fill(0);
    }

    /// The most children that any position from `first` on has.
    #[inline(always)]
    pub fn steps(&self, first: usize) -> usize {
        self.child_counts[first].into()
    }

    /// Makes `children` those of `parents`. A parent with no move has its pass.
    #[inline(always)]
    pub fn expand<V: Lanes>(&self, lanes: V, parents: Range<usize>, children: &mut Positions) {
        debug_assert!(parents.start.is_multiple_of(V::WIDTH));
        let steps: usize = parents.clone().step_by(V::WIDTH).map(|first| self.steps(first)).sum();
        children.reset(steps * V::WIDTH);
        let movers = &mut *children.mover;
        let waiters = &mut *children.waiter;

        let mut end = 0;
        for first in parents.step_by(V::WIDTH) {
            let mover = lanes.load(&self.mover[first..]);
            let waiter = lanes.load(&self.waiter[first..]);
            let mut family = Children::new(mover, waiter);
            for step in 0..self.steps(first) {
                let child = family.advance();
                let has_no_move = child.bit.zero_mask();
                // A parent with no move passes at the first step. At a later one it leaves a gap.
                let passes = lanes.splat(if step == 0 { u64::MAX } else { 0 });
                has_no_move.select(waiter & passes, child.mover).store(&mut movers[end..]);
                has_no_move.select(mover & passes, child.waiter).store(&mut waiters[end..]);
                end += V::WIDTH;
            }
            debug_assert!(family.remaining.all_zero(), "the parents are not sorted");
        }

        let boards = movers.chunks_exact(V::WIDTH).zip(waiters.chunks_exact(V::WIDTH));
        for (ranks, (mover, waiter)) in children.ranks.chunks_exact_mut(V::WIDTH).zip(boards) {
            let mover = lanes.load(mover);
            let waiter = lanes.load(waiter);
            let rank = bits::moves(mover, waiter).popcount() + lanes.splat(1);
            (rank & !(mover | waiter).zero_mask()).store(ranks);
        }
    }

    /// Divides each position's sum, in two's complement, by its number of children.
    #[inline(always)]
    pub fn divide(&self, sums: &[u64], means: &mut [f64]) {
        for ((mean, sum), &count) in means[..self.len()].iter_mut().zip(sums).zip(&self.child_counts) {
            *mean = sum.cast_signed() as f64 / f64::from(count);
        }
    }

    /// Gives each of `parents` the mean of its children's `values`, summed in square order.
    #[inline(always)]
    pub fn average<V: Lanes>(&self, _: V, parents: Range<usize>, values: &[f64], means: &mut [f64]) {
        let mut vectors = values.chunks_exact(V::WIDTH);
        for first in parents.step_by(V::WIDTH) {
            let mut sums = [0.0; WIDEST];
            for values in vectors.by_ref().take(self.steps(first)) {
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum += value;
                }
            }
            let counts = &self.child_counts[first..][..V::WIDTH];
            for ((mean, sum), &count) in means[first..][..V::WIDTH].iter_mut().zip(sums).zip(counts) {
                *mean = sum / f64::from(count);
            }
        }
    }

    /// Gives each of `parents` the moves to the children with the best `values`.
    #[inline(always)]
    pub fn keep_best<V: Lanes>(
        &self,
        lanes: V,
        parents: Range<usize>,
        values: &[f64],
        maximises: bool,
        best_moves: &mut [u64],
    ) {
        let mut vectors = bytemuck::cast_slice::<f64, u64>(values).chunks_exact(V::WIDTH);
        for first in parents.step_by(V::WIDTH) {
            let mut remaining =
                bits::moves(lanes.load(&self.mover[first..]), lanes.load(&self.waiter[first..]));
            let mut lowest = Lowest::new(lanes);
            for values in vectors.by_ref().take(self.steps(first)) {
                let bit = remaining & lanes.splat(0).wrapping_sub(remaining);
                remaining = remaining ^ bit;
                let value = in_order(lanes.load(values));
                lowest.offer(bit, if maximises { !value } else { value });
            }
            lowest.moves.store(&mut best_moves[first..]);
        }
    }
}

/// Turns the bits of an `f64` into a signed integer that compares as it does.
#[inline(always)]
fn in_order<V: Lanes>(float: V) -> V {
    let zero = float.splat(0);
    let magnitude = float & (u64::MAX >> 1);
    zero.greater_mask(float).select(zero.wrapping_sub(magnitude), magnitude)
}

/// In each lane, the lowest signed value so far, and the moves that have it.
pub struct Lowest<V> {
    value: V,
    pub moves: V,
}

impl<V: Lanes> Lowest<V> {
    #[inline(always)]
    pub fn new(lanes: V) -> Self {
        Self { value: lanes.splat(i64::MAX.cast_unsigned()), moves: lanes.splat(0) }
    }

    /// Considers the move `bit`, in the lanes where that is not zero.
    #[inline(always)]
    pub fn offer(&mut self, bit: V, value: V) {
        let is_lower = self.value.greater_mask(value) & !bit.zero_mask();
        self.moves = (self.moves & !is_lower) | (bit & !value.greater_mask(self.value));
        self.value = is_lower.select(value, self.value);
    }
}
