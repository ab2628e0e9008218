//! The null-window search, from the root's children down to the last four empty squares.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::discs::Discs;
use super::last_moves::four_empties;
use super::ordering::{PER_REPLY, Successor, Successors};
use super::stability::stability_cutoff;
use super::table::{NO_MOVE, TableEntry, TranspositionTable};
use super::{MAX_SCORE, NO_SCORE};
use crate::base::simd::{Lanes, Simd, with_lanes};
use crate::play::eval::{Accumulator, DISC, Evaluator};
use crate::play::flips::flips;
use crate::play::midgame::MidgameSearch;
use crate::rules::game::{Side, Squares, Stop};
use crate::rules::othello::Board;

// From these numbers of empty squares up, each technique saves more than it costs.
const TABLE_FROM: u32 = 9;
const ENHANCED_CUTOFF_FROM: u32 = 13;
const MODEL_FROM: u32 = 14;
const THREADS_FROM: u32 = 16;

/// The model's search for ordering is a ply deeper for each few empty squares, up to a limit.
const EMPTIES_PER_PLY: u32 = 4;
const DEEPEST_ORDERING: u32 = 6;
/// A reply counts as much against a move as this many discs of the model's value.
const DISCS_PER_REPLY: u64 = 2;

#[derive(Clone, Copy)]
pub struct NullWindowSearch<'a> {
    pub table: &'a TranspositionTable,
    pub simd: Simd,
    pub parallel: bool,
    pub stop: Stop<'a>,
    pub nodes: u64,
}

/// A move, and a bound on its score. They are ordered by the bound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BoundedMove {
    bound: i32,
    square: u8,
}

impl BoundedMove {
    const NONE: Self = Self { bound: NO_SCORE, square: NO_MOVE };
}

impl NullWindowSearch<'_> {
    /// A bound on the same side of `alpha` as the mover's score, or `None` if it was stopped.
    /// `moves` are the mover's.
    #[inline]
    pub fn search(&mut self, discs: Discs, moves: u64, alpha: i32) -> Option<i32> {
        debug_assert_eq!(discs.mover & discs.waiter, 0);
        debug_assert_eq!(moves, discs.moves());
        debug_assert!((-MAX_SCORE..MAX_SCORE).contains(&alpha), "alpha {alpha}");
        match discs.empty_count() {
            ..4 => Some(self.negamax(discs)),
            4..TABLE_FROM => Some(self.shallow(discs, moves, alpha)),
            _ => self.deep(discs, moves, alpha),
        }
    }

    /// Only a search that starts with under four empty squares comes here.
    fn negamax(&mut self, discs: Discs) -> i32 {
        self.nodes += 1;
        let mut best = NO_SCORE;
        for square in Squares(discs.moves()) {
            let flipped = flips(discs.mover, discs.waiter, square.index().into());
            best = best.max(-self.negamax(discs.after(square.bit(), flipped)));
        }
        if best != NO_SCORE {
            best
        } else if discs.pass().moves() == 0 {
            discs.final_score()
        } else {
            -self.negamax(discs.pass())
        }
    }

    /// Too near the end for the transposition table.
    #[inline(always)]
    fn shallow(&mut self, discs: Discs, moves: u64, alpha: i32) -> i32 {
        if discs.empty_count() == 4 {
            self.last_four(discs, alpha)
        } else {
            self.fastest_first(discs, moves, alpha)
        }
    }

    #[inline]
    fn last_four(&mut self, discs: Discs, alpha: i32) -> i32 {
        with_lanes!(self.simd, |_| four_empties(discs, alpha, &mut self.nodes))
    }

    #[inline]
    fn fastest_first(&mut self, discs: Discs, moves: u64, alpha: i32) -> i32 {
        debug_assert!((5..TABLE_FROM).contains(&discs.empty_count()));
        self.nodes += 1;
        with_lanes!(self.simd, |lanes| {
            if let Some(ceiling) = stability_cutoff(discs, alpha) {
                return ceiling;
            }
            if moves == 0 {
                return match discs.pass().moves() {
                    0 => discs.final_score(),
                    theirs => -self.fastest_first(discs.pass(), theirs, -alpha - 1),
                };
            }
            let mut successors = Successors::<8>::new(lanes, discs, moves);
            let mut best = NO_SCORE;
            while best <= alpha {
                let Some(successor) = successors.take_best() else { break };
                best = best.max(-self.shallow(successor.discs, successor.moves, -alpha - 1));
            }
            best
        })
    }

    fn deep(&mut self, discs: Discs, moves: u64, alpha: i32) -> Option<i32> {
        debug_assert!(discs.empty_count() >= TABLE_FROM);
        self.nodes += 1;
        with_lanes!(self.simd, |lanes| self.deep_on_lanes(lanes, discs, moves, alpha))
    }

    #[inline(always)]
    fn deep_on_lanes<V: Lanes>(&mut self, lanes: V, discs: Discs, moves: u64, alpha: i32) -> Option<i32> {
        if let Some(ceiling) = stability_cutoff(discs, alpha) {
            return Some(ceiling);
        }
        if moves == 0 {
            return match discs.pass().moves() {
                0 => Some(discs.final_score()),
                theirs => Some(-self.deep(discs.pass(), theirs, -alpha - 1)?),
            };
        }
        let probe = self.table.probe(discs);
        let known = probe.get();
        // These are made before the entry is used, while its cache line is still on its way.
        let mut successors = Successors::<64>::new(lanes, discs, moves);
        if known.low > alpha {
            return Some(known.low);
        }
        if known.high <= alpha {
            return Some(known.high);
        }
        let empties = discs.empty_count();
        if empties >= MODEL_FROM && (self.stop)() {
            return None;
        }

        let best = self.search_successors(discs, &mut successors, known.best, alpha)?;
        let entry = if best.bound > alpha {
            TableEntry { low: best.bound, best: best.square, ..known }
        } else {
            TableEntry { high: best.bound, ..known }
        };
        probe.set(entry, empties);
        Some(best.bound)
    }

    /// Stops at the first move that scores above `alpha`.
    #[inline(always)]
    fn search_successors(
        &mut self,
        discs: Discs,
        successors: &mut Successors<64>,
        hash_move: u8,
        alpha: i32,
    ) -> Option<BoundedMove> {
        let empties = discs.empty_count();
        if empties >= ENHANCED_CUTOFF_FROM
            && let Some(cutoff) = self.enhanced_transposition_cutoff(successors, alpha)
        {
            return Some(cutoff);
        }
        let mut best = BoundedMove::NONE;
        if let Some(successor) = successors.take(hash_move) {
            best = self.search_move(successor, alpha)?;
        }
        if best.bound <= alpha && empties >= MODEL_FROM && successors.len > 1 {
            self.order_by_model(discs, successors)?;
        }
        while best.bound <= alpha {
            let eldest_has_failed = best.bound != NO_SCORE;
            if self.parallel && empties >= THREADS_FROM && eldest_has_failed {
                return Some(best.max(self.search_young_brothers(successors, alpha)?));
            }
            let Some(successor) = successors.take_best() else { break };
            best = best.max(self.search_move(successor, alpha)?);
        }
        Some(best)
    }

    #[inline(always)]
    fn search_move(&mut self, successor: Successor, alpha: i32) -> Option<BoundedMove> {
        let bound = -self.search(successor.discs, successor.moves, -alpha - 1)?;
        Some(BoundedMove { bound, square: successor.square })
    }

    /// A move that the table's entry for its successor already shows to be good enough.
    #[inline(always)]
    fn enhanced_transposition_cutoff(&self, successors: &Successors<64>, alpha: i32) -> Option<BoundedMove> {
        let mut best = BoundedMove::NONE;
        for at in 0..successors.len {
            let successor = successors.get(at);
            let bound = -self.table.probe(successor.discs).get().high;
            best = best.max(BoundedMove { bound, square: successor.square });
        }
        (best.bound > alpha).then_some(best)
    }

    /// Adds to each move's cost the opponent's value after it, from a shallow search of the model.
    #[inline(always)]
    fn order_by_model(&mut self, discs: Discs, successors: &mut Successors<64>) -> Option<()> {
        let empties = discs.empty_count();
        let depth = ((empties - MODEL_FROM) / EMPTIES_PER_PLY).min(DEEPEST_ORDERING) as u8;
        // The model wants a colour. This one is right unless a side has passed.
        let side = if empties.is_multiple_of(2) { Side::Black } else { Side::White };
        let parent = Accumulator::new(Board::from_mover(discs.mover, discs.waiter, side));
        let mut midgame = MidgameSearch::new(Evaluator::built_in(), self.simd, self.stop);
        for at in 0..successors.len {
            if successors.is_taken(at) {
                continue;
            }
            let successor = successors.get(at);
            let flipped = discs.waiter ^ successor.discs.mover;
            let theirs = midgame.value(&parent.after(1 << successor.square, flipped), depth);
            self.nodes += std::mem::take(&mut midgame.nodes);
            let above_lowest = (theirs? + MAX_SCORE * DISC) as u64;
            successors.add_cost(at, above_lowest * PER_REPLY / (DISCS_PER_REPLY * DISC as u64));
        }
        Some(())
    }

    /// Young brothers wait: once the first move has failed, all will probably have to be searched,
    /// so the threads share the rest.
    #[inline(never)]
    fn search_young_brothers(&mut self, successors: &mut Successors<64>, alpha: i32) -> Option<BoundedMove> {
        let brothers: Vec<Successor> = std::iter::from_fn(|| successors.take_best()).collect();
        let next_brother = AtomicUsize::new(0);
        let has_cutoff = AtomicBool::new(false);
        let nodes = AtomicU64::new(0);
        let stop = || has_cutoff.load(Relaxed) || (self.stop)();
        // Whichever task starts next takes the best move that is left, so the order is kept.
        let task = |_| {
            let brother = brothers[next_brother.fetch_add(1, Relaxed)];
            if has_cutoff.load(Relaxed) {
                return None;
            }
            let mut helper = NullWindowSearch { stop: &stop, nodes: 0, ..*self };
            let found = helper.search_move(brother, alpha);
            nodes.fetch_add(helper.nodes, Relaxed);
            if found?.bound > alpha {
                has_cutoff.store(true, Relaxed);
            }
            found
        };
        let found: Vec<_> = (0..brothers.len()).into_par_iter().with_max_len(1).map(task).collect();
        self.nodes += nodes.into_inner();

        let best = found.iter().flatten().copied().max().unwrap_or(BoundedMove::NONE);
        let is_proven = best.bound > alpha || found.iter().all(Option::is_some);
        is_proven.then_some(best)
    }
}
