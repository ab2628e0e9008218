//! Scores every child of some positions, without storing the children.
//!
//! A bit-sliced block costs the same however few positions it has. So whole blocks are sliced, and
//! a small remainder, such as the lines of a single board, goes one position a lane.

use std::ops::Range;

use super::Goal;
use super::positions::{Lowest, Sorted};
use crate::base::simd::{Lanes, Simd, with_lanes, with_vectors};
use crate::rules::othello::bits::Children;
use crate::rules::othello::sliced::{
    self, Counts, Planes, SlicedChildren, block_len, full_adder, planes_to_words,
};

/// A block that is less full than one part in this many is quicker on the lanes.
const SPARSEST_BLOCK: usize = 3;

/// The bits in a number of moves.
const MOVE_BITS: usize = 6;

/// How many of `len` positions are worth slicing.
fn worth_slicing(len: usize, simd: Simd) -> usize {
    let block = sliced::games_per_block(simd);
    if len % block < block / SPARSEST_BLOCK { len - len % block } else { len }
}

/// Gives each position the sum of its children's scores, in two's complement. One with no move has
/// the score of its pass, whether its line stops there or goes on.
pub fn sums(goal: &Goal, positions: &Sorted, sums: &mut [u64], simd: Simd) {
    let sliced = worth_slicing(positions.len(), simd);
    if sliced > 0 {
        with_vectors!(simd, |lanes| sliced_sums(lanes, goal, positions, sliced, sums));
    }
    with_lanes!(simd, |lanes| sums_on_lanes(lanes, goal, positions, sliced..positions.len(), sums));
}

/// Gives each position the moves to its children with the lowest score.
pub fn lowest_children(goal: &Goal, positions: &Sorted, moves: &mut [u64], simd: Simd) {
    let sliced = worth_slicing(positions.len(), simd);
    if sliced > 0 {
        with_vectors!(simd, |lanes| sliced_lowest(lanes, goal, positions, sliced, moves));
    }
    with_lanes!(simd, |lanes| lowest_on_lanes(lanes, goal, positions, sliced..positions.len(), moves));
}

/// Scores a block of boards. Scores are raised by an offset, so that none is negative.
struct SlicedScorer<'a, V> {
    goal: &'a Goal,
    bits: usize,
    offset: u64,
    scores: Planes<V>,
}

impl<'a, V: Lanes> SlicedScorer<'a, V> {
    #[inline(always)]
    fn new(lanes: V, goal: &'a Goal) -> Self {
        let scores = [lanes.splat(0); 64];
        match goal {
            Goal::Weights(table) => {
                Self { goal, bits: table.sliced_bits(), offset: table.largest_lead(), scores }
            }
            Goal::Mobility => Self { goal, bits: MOVE_BITS, offset: 0, scores },
        }
    }

    /// The planes of the children's scores, from the lowest bit up.
    #[inline(always)]
    fn score(&mut self, children: &SlicedChildren<V>) -> &[V] {
        match self.goal {
            Goal::Weights(table) => table.sliced_lead(children, &mut self.scores[..self.bits]),
            Goal::Mobility => {
                sliced::find_moves(children, &mut self.scores);
                let mut counts = Counts::<V, MOVE_BITS>::zero(children.active);
                for row in self.scores.as_chunks().0 {
                    counts.add_eight(row);
                }
                self.scores[..MOVE_BITS].copy_from_slice(&counts.0);
            }
        }
        &self.scores[..self.bits]
    }
}

#[inline(always)]
fn sliced_sums<V: Lanes>(lanes: V, goal: &Goal, positions: &Sorted, len: usize, sums: &mut [u64]) {
    let zero = lanes.splat(0);
    let mut children = SlicedChildren::new(lanes);
    let mut scorer = SlicedScorer::new(lanes, goal);
    let mut sum = [zero; 64];
    let sum_bits = scorer.bits + MOVE_BITS;
    for first in (0..len).step_by(block_len::<V>()) {
        sum[..sum_bits].fill(zero);
        children.start(&positions.mover[first..], &positions.waiter[first..]);
        for _ in 0..positions.steps(first) {
            children.advance();
            let scores = scorer.score(&children);
            let mut carry = zero;
            for (bit, plane) in sum[..sum_bits].iter_mut().enumerate() {
                let score = if bit < scores.len() { scores[bit] & children.active } else { zero };
                *plane = full_adder(*plane, score, &mut carry);
            }
        }
        planes_to_words(&sum, &mut sums[first..]);
    }
    if scorer.offset != 0 {
        for (sum, &count) in sums[..len].iter_mut().zip(&positions.child_counts) {
            *sum = sum.wrapping_sub(u64::from(count) * scorer.offset);
        }
    }
}

#[inline(always)]
fn sliced_lowest<V: Lanes>(lanes: V, goal: &Goal, positions: &Sorted, len: usize, moves: &mut [u64]) {
    let zero = lanes.splat(0);
    let mut children = SlicedChildren::new(lanes);
    let mut scorer = SlicedScorer::new(lanes, goal);
    let mut lowest = [zero; 64];
    let mut best_moves = [zero; 64];
    for first in (0..len).step_by(block_len::<V>()) {
        lowest[..scorer.bits].fill(!zero);
        best_moves.fill(zero);
        children.start(&positions.mover[first..], &positions.waiter[first..]);
        for _ in 0..positions.steps(first) {
            children.advance();
            let scores = scorer.score(&children);
            // The highest bit that differs decides.
            let mut is_lower = zero;
            let mut differs = zero;
            for (&score, &lowest) in scores.iter().zip(&lowest) {
                is_lower = (score ^ lowest).select(lowest, is_lower);
                differs = differs | (score ^ lowest);
            }
            is_lower = is_lower & children.active;
            for (&score, lowest) in scores.iter().zip(&mut lowest) {
                *lowest = is_lower.select(score, *lowest);
            }
            let is_best = is_lower | !differs;
            for (square, best) in best_moves.iter_mut().enumerate() {
                *best = (*best & !is_lower) | (children.placed(square) & is_best);
            }
        }
        planes_to_words(&best_moves, &mut moves[first..]);
    }
}

#[inline(always)]
fn sums_on_lanes<V: Lanes>(lanes: V, goal: &Goal, positions: &Sorted, range: Range<usize>, sums: &mut [u64]) {
    for first in range.step_by(V::WIDTH) {
        let mover = lanes.load(&positions.mover[first..]);
        let waiter = lanes.load(&positions.waiter[first..]);
        let mut children = Children::new(mover, waiter);
        let is_stuck = children.remaining.zero_mask();
        let mut sum = if is_stuck.all_zero() { is_stuck } else { is_stuck & goal.score(waiter, mover) };
        while let Some(child) = children.next() {
            sum = sum.wrapping_add(goal.score(child.mover, child.waiter) & !child.bit.zero_mask());
        }
        sum.store(&mut sums[first..]);
    }
}

#[inline(always)]
fn lowest_on_lanes<V: Lanes>(
    lanes: V,
    goal: &Goal,
    positions: &Sorted,
    range: Range<usize>,
    moves: &mut [u64],
) {
    for first in range.step_by(V::WIDTH) {
        let mover = lanes.load(&positions.mover[first..]);
        let waiter = lanes.load(&positions.waiter[first..]);
        let mut children = Children::new(mover, waiter);
        let mut lowest = Lowest::new(lanes);
        while let Some(child) = children.next() {
            lowest.offer(child.bit, goal.score(child.mover, child.waiter));
        }
        lowest.moves.store(&mut moves[first..]);
    }
}
