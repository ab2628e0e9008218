//! Scores the moves of many positions. A move's score is the same in any batch, on any instruction set.

use super::candidates::{Candidates, unpacked};
use super::features::{Feature, Term, kind_of};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::{Lanes, Simd, Words, with_lanes};
use crate::play::eval::table::Table;
use crate::play::eval::{Accumulator, DISC};
use crate::play::model::SearchModel;
use crate::play::search::lookahead::{Goal, Lookahead, Root, Search};
use crate::rules::othello::bits::{self, CORNERS, Children, QUADRANTS};

/// The bit-sliced kernels sum whole weights, of which this is the largest.
const LARGEST_WHOLE_WEIGHT: f32 = 255.0;

/// Above any lead in legal moves.
const MANY_MOVES: u64 = 128;

/// The working memory, which serves one batch after another.
#[derive(Default)]
pub struct Scorer {
    lookahead: Lookahead,
    replies: Words,
    scores: Vec<f32>,
}

impl Scorer {
    /// The sum of the terms, for each candidate. Only its differences within a position mean anything.
    pub fn scores(&mut self, terms: &[Term], candidates: &Candidates, control: &Control) -> Result<&[f32]> {
        self.scores.clear();
        self.scores.resize(candidates.own.len(), 0.0);
        for term in terms {
            self.add(term, candidates, control)?;
        }
        Ok(&self.scores[..candidates.len()])
    }

    fn add(&mut self, term: &Term, candidates: &Candidates, control: &Control) -> Result<()> {
        let simd = control.simd();
        let scores = &mut self.scores;
        let weight = term.weights[0];
        let by_square = || std::array::from_fn(|square| term.weights[kind_of(square)]);
        match term.feature {
            Feature::Square => add_placed(&by_square(), candidates, scores),
            Feature::Lead => add_lead(&by_square(), candidates, scores),
            Feature::ModelValue => with_lanes!(simd, |_| add_model_value(weight, candidates, scores, simd)),
            Feature::MovesAfterReply => self.add_mean(weight, Goal::Mobility, 1, candidates, control)?,
            Feature::LeadAfterReply => {
                let (table, unit) = whole_weights(&by_square());
                self.add_mean(unit, Goal::Weights(table), 1, candidates, control)?;
            }
            // Two plies on, the opponent is the side to move, and so the side that is scored.
            Feature::LaterDiscs => {
                self.add_mean(-weight, Goal::Weights(Table::all_ones()), 2, candidates, control)?;
            }
            feature => with_lanes!(simd, |lanes| add_counts(lanes, feature, weight, candidates, scores)),
        }
        Ok(())
    }

    /// Adds the mean score of the lines of `plies` plies that follow each candidate.
    fn add_mean(
        &mut self,
        weight: f32,
        goal: Goal,
        plies: u8,
        candidates: &Candidates,
        control: &Control,
    ) -> Result<()> {
        self.replies.reset(candidates.own.len());
        let (own, other, replies) = (&*candidates.own, &*candidates.other, &mut *self.replies);
        with_lanes!(control.simd(), |lanes| find_moves(lanes, other, own, replies));
        let root = |at: usize| Root { mover: other[at], waiter: own[at], moves: replies[at] };
        let roots = (0..candidates.len()).map(root);
        let means = self.lookahead.mean_scores(&Search { goal, plies }, roots, control)?;
        for (score, &mean) in self.scores.iter_mut().zip(means) {
            *score += weight * mean as f32;
        }
        Ok(())
    }
}

#[inline(always)]
fn find_moves<V: Lanes>(lanes: V, movers: &[u64], waiters: &[u64], moves: &mut [u64]) {
    for first in (0..moves.len()).step_by(V::WIDTH) {
        bits::moves(lanes.load(&movers[first..]), lanes.load(&waiters[first..])).store(&mut moves[first..]);
    }
}

/// A table of about these weights, and what one of its units stands for.
fn whole_weights(weights: &[f32; 64]) -> (Table, f32) {
    let largest = weights.iter().fold(f32::MIN_POSITIVE, |largest, weight| weight.abs().max(largest));
    let whole = weights.map(|weight| (weight / largest * LARGEST_WHOLE_WEIGHT).round() as i64);
    let table = Table::new(whole).expect("the weights are small");
    let largest_in_table = table.weights().iter().fold(1, |largest, weight| weight.abs().max(largest));
    (table, largest / largest_in_table as f32)
}

fn add_placed(weights: &[f32; 64], candidates: &Candidates, scores: &mut [f32]) {
    for (score, placed) in scores.iter_mut().zip(candidates.placed.iter()) {
        *score += weights[placed.lowest_index() as usize];
    }
}

/// A flipped disc changes the lead by twice its weight, and the placed one by once.
fn add_lead(weights: &[f32; 64], candidates: &Candidates, scores: &mut [f32]) {
    let mut of_rows = [[0.0; 256]; 8];
    for (sums, weights) in of_rows.iter_mut().zip(weights.chunks(8)) {
        for discs in 1..256usize {
            sums[discs] = sums[discs & (discs - 1)] + 2.0 * weights[discs.trailing_zeros() as usize];
        }
    }
    for ((score, own), placed) in scores.iter_mut().zip(candidates.own.iter()).zip(candidates.placed.iter()) {
        let rows = own.to_le_bytes().into_iter().zip(&of_rows);
        let doubled: f32 = rows.map(|(discs, sums)| sums[usize::from(discs)]).sum();
        *score += doubled - weights[placed.lowest_index() as usize];
    }
}

#[inline(always)]
fn add_model_value(weight: f32, candidates: &Candidates, scores: &mut [f32], simd: Simd) {
    let evaluator = &SearchModel::built_in().evaluator;
    for (&board, moves) in candidates.positions.iter().zip(candidates.ranges()) {
        let before = Accumulator::new(board);
        for at in moves {
            let after = before.after(candidates.placed[at], board.waiter ^ candidates.other[at]);
            scores[at] -= weight * evaluator.value(&after, simd) as f32 / DISC as f32;
        }
    }
}

#[inline(always)]
fn add_counts<V: Lanes>(
    lanes: V,
    feature: Feature,
    weight: f32,
    candidates: &Candidates,
    scores: &mut [f32],
) {
    let (own, other, placed) = (&*candidates.own, &*candidates.other, &*candidates.placed);
    for (first, scores) in (0..).step_by(V::WIDTH).zip(scores.chunks_exact_mut(V::WIDTH)) {
        let own = lanes.load(&own[first..]);
        let other = lanes.load(&other[first..]);
        let empties = !(own | other);
        let counts = match feature {
            Feature::Discs => own.popcount(),
            Feature::Parity => leaves_even(lanes.load(&placed[first..]), empties),
            Feature::Frontier => (own & bits::neighbours(empties)).popcount(),
            Feature::Replies => bits::moves(other, own).popcount(),
            Feature::CornerReplies => (bits::moves(other, own) & CORNERS).popcount(),
            Feature::Moves => bits::moves(own, other).popcount(),
            Feature::MobilityAtWorst => mobility_at_worst(own, other),
            _ => unreachable!("{feature:?} is not a count"),
        };
        for (score, count) in scores.iter_mut().zip(unpacked(counts)) {
            *score += weight * count as i32 as f32;
        }
    }
}

#[inline(always)]
fn leaves_even<V: Lanes>(placed: V, empties: V) -> V {
    let mut left = placed.splat(0);
    for quadrant in QUADRANTS {
        left = left | (empties & quadrant & !(placed & quadrant).zero_mask());
    }
    !left.popcount() & 1
}

/// In two's complement. With no reply, it is the lead as it stands.
#[inline(always)]
fn mobility_at_worst<V: Lanes>(own: V, other: V) -> V {
    let mut replies = Children::new(other, own);
    let corners = replies.remaining & CORNERS;
    replies.remaining = corners.zero_mask().select(replies.remaining, corners);
    let mut worst =
        replies.remaining.zero_mask().select(bits::moves(own, other).popcount(), own.splat(MANY_MOVES));
    while let Some(reply) = replies.next() {
        let moves = bits::moves(reply.mover, reply.waiter).popcount();
        let lead = moves.wrapping_sub(bits::moves(reply.waiter, reply.mover).popcount());
        worst = (worst.greater_mask(lead) & !reply.bit.zero_mask()).select(lead, worst);
    }
    worst
}
