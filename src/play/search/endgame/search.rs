//! The null-window search, from the root's children down to the last four empty squares.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::last_moves::four_empties;
use super::ordering::{PER_REPLY, Successor, Successors};
use super::stability::stability_cutoff;
use super::{MAX_SCORE, NO_SCORE};
use crate::base::simd::{Lanes, with_lanes};
use crate::play::eval::DISC;
use crate::play::eval::flips::flips;
use crate::play::eval::position::Discs;
use crate::play::eval::probcut::Confidence;
use crate::play::search::selective::SelectiveSearch;
use crate::play::search::transposition::{Effort, INFINITY, NO_MOVE, TableEntry};
use crate::rules::game::Squares;

// From these numbers of empty squares up, each technique saves more than it costs.
const CACHE_FROM: u32 = 6;
const TABLE_FROM: u32 = 9;
const JUDGE_FROM: u32 = 12;
pub const PROBCUT_FROM: u32 = 11;
const ENHANCED_CUTOFF_FROM: u32 = 11;
const SEARCH_TO_ORDER_FROM: u32 = 18;
const THREADS_FROM: u32 = 16;

/// The search that orders the moves is a ply deeper for each further empty square, up to this.
const DEEPEST_ORDERING: u32 = 8;
/// A reply counts as much against a move as this much of the evaluator's value.
const VALUE_PER_REPLY: u64 = 2 * DISC as u64;

/// So many of the solver's own nodes take as long as one that the evaluator values.
const NODES_PER_VALUATION: u64 = 4;

#[derive(Clone, Copy)]
pub struct NullWindowSearch<'a> {
    /// It orders the moves and runs the probes, and its memory, limit and `stop` serve both.
    pub midgame: SelectiveSearch<'a>,
    /// Only [`Confidence::CERTAIN`] gives exact bounds.
    pub confidence: Confidence,
    /// Whether it uses all of rayon's threads.
    pub parallel: bool,
    /// Not counting those of `midgame`.
    nodes: u64,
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

impl<'a> NullWindowSearch<'a> {
    /// An exact search on one thread.
    pub fn new(midgame: SelectiveSearch<'a>) -> Self {
        Self { midgame, confidence: Confidence::CERTAIN, parallel: false, nodes: 0 }
    }

    /// Every position that it has visited.
    pub fn nodes(&self) -> u64 {
        self.nodes + self.midgame.nodes
    }

    /// The nodes that count towards a limit, where the quick ones near the end count for less.
    pub fn weighed_nodes(&self) -> u64 {
        self.nodes / NODES_PER_VALUATION + self.midgame.nodes
    }

    /// A bound on the same side of `alpha` as the mover's score, or `None` if it was stopped.
    /// `moves` are the mover's.
    #[inline]
    pub fn search(&mut self, discs: Discs, moves: u64, alpha: i32) -> Option<i32> {
        debug_assert_eq!(discs.mover & discs.waiter, 0);
        debug_assert_eq!(moves, discs.moves());
        debug_assert!((-MAX_SCORE..MAX_SCORE).contains(&alpha), "alpha {alpha}");
        if discs.empty_count() >= TABLE_FROM {
            self.deep(discs, moves, alpha)
        } else if discs.empty_count() >= 4 {
            Some(self.shallow(discs, moves, alpha))
        } else {
            Some(self.negamax(discs))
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
        } else if discs.empty_count() < CACHE_FROM {
            self.fastest_first(discs, moves, alpha)
        } else {
            self.cached(discs, moves, alpha)
        }
    }

    #[inline(never)]
    fn cached(&mut self, discs: Discs, moves: u64, alpha: i32) -> i32 {
        let slot = self.midgame.memory.endings.slot(discs);
        let [mut low, mut high] = match slot.get() {
            Some(bounds) => bounds.map(|bound| bound.cast_signed().into()),
            None => [-MAX_SCORE, MAX_SCORE],
        };
        if low > alpha {
            return low;
        } else if high <= alpha {
            return high;
        }
        let bound = self.fastest_first(discs, moves, alpha);
        if bound > alpha {
            low = bound;
        } else {
            high = bound;
        }
        slot.set([low as u8, high as u8]);
        bound
    }

    #[inline]
    fn last_four(&mut self, discs: Discs, alpha: i32) -> i32 {
        with_lanes!(self.midgame.simd, |lanes| four_empties(lanes, discs, alpha, &mut self.nodes))
    }

    #[inline]
    fn fastest_first(&mut self, discs: Discs, moves: u64, alpha: i32) -> i32 {
        debug_assert!((5..TABLE_FROM).contains(&discs.empty_count()));
        self.nodes += 1;
        with_lanes!(self.midgame.simd, |lanes| {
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
        // Clearing room for every possible move would take longer than making the few that there are.
        if moves.count_ones() <= 16 {
            with_lanes!(self.midgame.simd, |lanes| self.deep_on_lanes::<16>(lanes, discs, moves, alpha))
        } else {
            self.deep_on_lanes::<64>(0u64, discs, moves, alpha)
        }
    }

    #[inline(always)]
    fn deep_on_lanes<const ROOM: usize>(
        &mut self,
        lanes: impl Lanes,
        discs: Discs,
        moves: u64,
        alpha: i32,
    ) -> Option<i32> {
        if let Some(ceiling) = stability_cutoff(discs, alpha) {
            return Some(ceiling);
        }
        if moves == 0 {
            return match discs.pass().moves() {
                0 => Some(discs.final_score()),
                theirs => Some(-self.deep(discs.pass(), theirs, -alpha - 1)?),
            };
        }
        let table = &self.midgame.memory.table;
        let place = table.place(discs);
        // These are made before the entry is read, while its cache line is still on its way.
        let mut successors = Successors::<ROOM>::new(lanes, discs, moves);
        if discs.empty_count() > TABLE_FROM {
            for at in 0..successors.len {
                table.prefetch(successors.get(at).discs);
            }
        }
        let mut known = place.get();
        let effort = self.effort(discs);
        if let Some(bound) = known.cutoff(effort, alpha * DISC, (alpha + 1) * DISC) {
            return Some(bound / DISC);
        }
        if discs.empty_count() >= JUDGE_FROM && self.must_stop() {
            return None;
        }
        if effort.confidence != Confidence::CERTAIN {
            if let Some(bound) = self.probable_bound(discs, alpha)? {
                return Some(bound);
            }
            // The probe may have found a move.
            known = place.get();
        }

        let best = self.search_successors(discs, &mut successors, known, alpha)?;
        place.set(if best.bound > alpha {
            TableEntry { low: best.bound * DISC, high: INFINITY, best: best.square, effort }
        } else {
            TableEntry { low: -INFINITY, high: best.bound * DISC, best: NO_MOVE, effort }
        });
        Some(best.bound)
    }

    #[inline(always)]
    fn effort(&self, discs: Discs) -> Effort {
        let exact = Effort::exact(discs);
        if discs.empty_count() < PROBCUT_FROM {
            exact
        } else {
            Effort { confidence: self.confidence, ..exact }
        }
    }

    #[inline(always)]
    fn must_stop(&self) -> bool {
        self.weighed_nodes() >= self.midgame.most_nodes || (self.midgame.stop)()
    }

    /// A likely bound, if a shallow search is sure enough of it. The outer `None` means that it was stopped.
    #[inline(never)]
    fn probable_bound(&mut self, discs: Discs, alpha: i32) -> Option<Option<i32>> {
        let empties = discs.empty_count();
        let Some(probe) = self.midgame.evaluator.probcut().probe(empties, empties as u8, self.confidence)
        else {
            return Some(None);
        };
        // Scores are even, so the two answers part at an odd number.
        let divide = alpha | 1;
        let node = self.midgame.node(discs);
        let bound = self.midgame.probable_bound(node, probe, divide * DISC)?;
        Some(bound.map(|bound| if bound >= divide * DISC { divide + 1 } else { divide - 1 }))
    }

    /// Stops at the first move that scores above `alpha`.
    #[inline(always)]
    fn search_successors<const ROOM: usize>(
        &mut self,
        discs: Discs,
        successors: &mut Successors<ROOM>,
        known: TableEntry,
        alpha: i32,
    ) -> Option<BoundedMove> {
        let empties = discs.empty_count();
        if empties >= ENHANCED_CUTOFF_FROM
            && let Some(cutoff) = self.enhanced_transposition_cutoff(successors, alpha)
        {
            return Some(cutoff);
        }
        let mut best = BoundedMove::NONE;
        // A shallow search's move is good, but takes no account of the size of its tree.
        let hash_move = if u32::from(known.effort.depth) == empties { known.best } else { NO_MOVE };
        if let Some(successor) = successors.take(hash_move) {
            best = self.search_move(successor, alpha)?;
        }
        if best.bound <= alpha && empties >= JUDGE_FROM && successors.len > 1 {
            self.order_by_judge(empties, successors, alpha)?;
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
    fn enhanced_transposition_cutoff<const ROOM: usize>(
        &self,
        successors: &Successors<ROOM>,
        alpha: i32,
    ) -> Option<BoundedMove> {
        let mut best = BoundedMove::NONE;
        for at in 0..successors.len {
            let successor = successors.get(at);
            let known = self.midgame.memory.table.place(successor.discs).get();
            if known.effort.covers(self.effort(successor.discs)) {
                best = best.max(BoundedMove { bound: -known.high / DISC, square: successor.square });
            }
        }
        (best.bound > alpha).then_some(best)
    }

    /// Adds to each move's cost the opponent's value after it.
    #[inline(always)]
    fn order_by_judge<const ROOM: usize>(
        &mut self,
        empties: u32,
        successors: &mut Successors<ROOM>,
        alpha: i32,
    ) -> Option<()> {
        let plies = (empties + 1).saturating_sub(SEARCH_TO_ORDER_FROM);
        let depth = plies.min(DEEPEST_ORDERING) as u8;
        for at in 0..successors.len {
            if successors.is_taken(at) {
                continue;
            }
            let child = self.midgame.node(successors.get(at).discs);
            let theirs = self.midgame.value_for_ordering(child, depth, alpha * DISC)?;
            successors.add_cost(at, (theirs + INFINITY) as u64 * PER_REPLY / VALUE_PER_REPLY);
        }
        Some(())
    }

    /// Young brothers wait: once the first move has failed, all will probably have to be searched,
    /// so the threads share the rest.
    #[inline(never)]
    fn search_young_brothers<const ROOM: usize>(
        &mut self,
        successors: &mut Successors<ROOM>,
        alpha: i32,
    ) -> Option<BoundedMove> {
        let brothers: Vec<Successor> = std::iter::from_fn(|| successors.take_best()).collect();
        let next_brother = AtomicUsize::new(0);
        let has_cutoff = AtomicBool::new(false);
        let nodes = AtomicU64::new(0);
        let stop = || has_cutoff.load(Relaxed) || (self.midgame.stop)();
        // Whichever task starts next takes the best move that is left, so the order is kept.
        let task = |_| {
            let brother = brothers[next_brother.fetch_add(1, Relaxed)];
            if has_cutoff.load(Relaxed) {
                return None;
            }
            let SelectiveSearch { evaluator, memory, simd, .. } = self.midgame;
            let midgame = SelectiveSearch::new(evaluator, memory, simd, &stop);
            let mut helper = NullWindowSearch { midgame, nodes: 0, ..*self };
            let found = helper.search_move(brother, alpha);
            nodes.fetch_add(helper.nodes(), Relaxed);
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
