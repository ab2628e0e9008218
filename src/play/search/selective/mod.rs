//! Principal variation search with a transposition table, Multi-ProbCut and late move reductions,
//! to a depth short of the end of the game.
//!
//! Values are the mover's, in 256ths of a disc. They are fail-soft: one outside the window is a bound.
//! Every search gives `None` if it was stopped.

mod evaluator;
mod ordering;

pub use evaluator::LeafEvaluator;

use self::ordering::{History, RankedMove, RankedMoves};
use super::transposition::{Effort, INFINITY, Memory, NO_MOVE, TableEntry};
use crate::base::simd::{Lanes, Simd, with_lanes};
use crate::play::eval::DISC;
use crate::play::eval::directions;
use crate::play::eval::position::Discs;
use crate::play::eval::probcut::{Confidence, Probe};
use crate::rules::game::{Squares, Stop};

/// `stop` is asked from this depth up, which is every few hundred nodes.
const ASK_TO_STOP_FROM: u8 = 4;
/// From this depth up, a search orders the moves. It is a ply deeper for every few plies more.
const SEARCH_TO_ORDER_FROM: u8 = 8;
const PLIES_PER_ORDERING_PLY: u8 = 3;
/// A move that seems to fall this far short is ordered with no search.
const HOPELESS: i32 = 8 * DISC;

/// From this depth up, the positions after the moves are looked up in the table.
const CHILDREN_IN_TABLE_FROM: u8 = 3;

/// Late move reductions: after the first moves, one that seems too weak is searched fewer plies deep, and
/// left at that if it still falls short by a margin. The plies are even, since values swing with their parity.
const UNREDUCED_MOVES: u8 = 2;
const REDUCTION: u8 = 2;
const REDUCE_FROM: u8 = 4;
const REDUCTION_MARGIN: i32 = DISC;

/// A position, and the evaluator's value of it.
#[derive(Clone, Copy)]
pub struct Node {
    pub discs: Discs,
    pub estimate: i32,
}

#[derive(Clone, Copy)]
pub struct SelectiveSearch<'a> {
    pub evaluator: &'a LeafEvaluator,
    pub memory: &'a Memory,
    pub simd: Simd,
    pub stop: Stop<'a>,
    pub confidence: Confidence,
    /// The positions valued so far, and the number at which it stops.
    pub nodes: u64,
    pub most_nodes: u64,
    history: History,
}

/// The best of a node's moves so far.
struct Best {
    value: i32,
    square: u8,
}

impl Best {
    #[inline(always)]
    fn raise(&mut self, value: i32, square: u8) {
        if value > self.value {
            *self = Self { value, square };
        }
    }
}

impl<'a> SelectiveSearch<'a> {
    /// `memory` must have served no other evaluator.
    pub fn new(evaluator: &'a LeafEvaluator, memory: &'a Memory, simd: Simd, stop: Stop<'a>) -> Self {
        let confidence = Confidence::USUAL;
        Self {
            evaluator,
            memory,
            simd,
            stop,
            confidence,
            nodes: 0,
            most_nodes: u64::MAX,
            history: History::new(),
        }
    }

    /// Values a position with no search.
    #[inline]
    pub fn node(&mut self, discs: Discs) -> Node {
        self.nodes += 1;
        let slot = self.memory.estimates.slot(discs);
        if let Some(bytes) = slot.get() {
            return Node { discs, estimate: i16::from_le_bytes(bytes).into() };
        }
        let estimate = self.judge_afresh(discs);
        slot.set((estimate as i16).to_le_bytes());
        Node { discs, estimate }
    }

    #[inline(never)]
    fn judge_afresh(&self, discs: Discs) -> i32 {
        with_lanes!(self.simd, |lanes| self.evaluator.value(lanes, self.simd, discs))
    }

    /// `depth` must be less than the number of empty squares.
    #[inline(always)]
    pub fn search(&mut self, node: Node, depth: u8, alpha: i32, beta: i32) -> Option<i32> {
        debug_assert!(-INFINITY <= alpha && alpha < beta && beta <= INFINITY, "window {alpha}..{beta}");
        debug_assert!(depth == 0 || u32::from(depth) < node.discs.empty_count());
        if depth == 0 {
            return Some(node.estimate);
        }
        let is_null_window = alpha + 1 == beta;
        let probe = self.evaluator.probcut().probe(node.discs.empty_count(), depth, self.confidence);
        let probe = probe.filter(|_| is_null_window);
        // A probe of no depth costs nothing, so it comes before the table.
        if let Some(probe @ Probe { depth: 0, .. }) = probe
            && let Some(bound) = believed(probe, node.estimate, beta)
        {
            return Some(bound);
        }
        if depth == 1 {
            return Some(self.search_frontier(node, beta));
        }
        self.search_interior(node, depth, alpha, beta, probe.filter(|probe| probe.depth > 0))
    }

    /// A likely bound on a deep search's value, if the probe shows it to be on one side of `beta`.
    /// The outer `None` means that it was stopped.
    pub fn probable_bound(&mut self, node: Node, probe: Probe, beta: i32) -> Option<Option<i32>> {
        // Only the side that the estimate points to is worth a try, and only if it points well that way.
        let lead = node.estimate + probe.bias - beta;
        if probe.depth > 0 && lead.abs() < probe.margin / 2 {
            return Some(None);
        }
        let seems_high = lead >= 0;
        let needed = if seems_high { beta + probe.margin } else { beta - probe.margin };
        let probe_beta = needed - probe.bias;
        if probe_beta.abs() >= INFINITY - 1 {
            return Some(None);
        }
        let value = self.search(node, probe.depth, probe_beta - 1, probe_beta)?;
        let has_held = (value >= probe_beta) == seems_high;
        Some(if has_held { believed(probe, value, beta) } else { None })
    }

    /// One ply above the leaves, where valuing a move is searching it.
    #[inline(never)]
    fn search_frontier(&mut self, node: Node, beta: i32) -> i32 {
        with_lanes!(self.simd, |lanes| {
            let mut untried = directions::moves(lanes, node.discs);
            if untried == 0 {
                return self.search_after_pass(node, 1, -INFINITY, beta).expect("the frontier never stops");
            }
            let mut best = -INFINITY;
            while untried != 0 {
                let square = self.history.favourite(node.discs, untried);
                untried ^= 1 << square;
                best = best.max(-self.node(directions::after(lanes, node.discs, square)).estimate);
                self.history.record(node.discs, square, best >= beta);
                if best >= beta {
                    break;
                }
            }
            best
        })
    }

    #[cold]
    #[inline(never)]
    fn search_after_pass(&mut self, node: Node, depth: u8, alpha: i32, beta: i32) -> Option<i32> {
        let discs = node.discs.pass();
        if discs.moves() == 0 {
            return Some(node.estimate);
        }
        Some(-self.search(Node { discs, estimate: -node.estimate }, depth, -beta, -alpha)?)
    }

    #[inline(never)]
    fn search_interior(
        &mut self,
        node: Node,
        depth: u8,
        alpha: i32,
        beta: i32,
        probe: Option<Probe>,
    ) -> Option<i32> {
        if self.nodes >= self.most_nodes || (depth >= ASK_TO_STOP_FROM && (self.stop)()) {
            return None;
        }
        with_lanes!(self.simd, |lanes| {
            let place = self.memory.table.place(node.discs);
            let moves = directions::moves(lanes, node.discs);
            if moves == 0 {
                return self.search_after_pass(node, depth, alpha, beta);
            }
            let effort = Effort { depth, confidence: self.confidence };
            let mut known = place.get();
            if let Some(bound) = known.cutoff(effort, alpha, beta) {
                return Some(bound);
            }
            if let Some(probe) = probe {
                if let Some(bound) = self.probable_bound(node, probe, beta)? {
                    return Some(bound);
                }
                // The probe may have found a move.
                known = place.get();
            }

            let best = self.search_moves(lanes, node.discs, moves, known.best, depth, alpha, beta)?;
            place.set(TableEntry {
                low: if best.value > alpha { best.value } else { -INFINITY },
                high: if best.value < beta { best.value } else { INFINITY },
                best: if best.value > alpha { best.square } else { NO_MOVE },
                effort,
            });
            Some(best.value)
        })
    }

    /// The hash move is searched before the others are so much as made.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "a search's window and depth are clearest apart")]
    fn search_moves(
        &mut self,
        lanes: impl Lanes,
        discs: Discs,
        mut moves: u64,
        hash_move: u8,
        depth: u8,
        alpha: i32,
        beta: i32,
    ) -> Option<Best> {
        let mut best = Best { value: -INFINITY, square: NO_MOVE };
        if hash_move != NO_MOVE && moves >> hash_move & 1 == 1 {
            moves ^= 1 << hash_move;
            let child = self.child(directions::after(lanes, discs, hash_move.into()), depth);
            best = Best { value: -self.search(child, depth - 1, -beta, -alpha)?, square: hash_move };
            if best.value >= beta {
                return Some(best);
            }
        }

        let mut ranked = RankedMoves::new();
        for square in Squares(moves) {
            let node = self.child(directions::after(lanes, discs, square.index().into()), depth);
            let value = if depth < SEARCH_TO_ORDER_FROM {
                node.estimate
            } else {
                self.ordering_value(node, depth, alpha)?
            };
            let replies = directions::moves(lanes, node.discs);
            ranked.push(RankedMove { square: square.index(), estimate: node.estimate }, value, replies);
        }
        let probe = self.evaluator.probcut().probe(discs.empty_count(), depth, self.confidence);
        let may_reduce = depth >= REDUCE_FROM && alpha + 1 == beta && probe.is_some();
        let mut tried = u8::from(best.square != NO_MOVE);
        while best.value < beta {
            let Some(RankedMove { square, estimate }) = ranked.take_best() else { break };
            let node = Node { discs: directions::after(lanes, discs, square.into()), estimate };
            tried += 1;
            if may_reduce
                && tried > UNREDUCED_MOVES
                && let Some(value) = self.reduced_bound(node, depth - 1, alpha)?
            {
                best.raise(value, square);
                continue;
            }
            let floor = alpha.max(best.value);
            // After the first move, a null window is enough to show that a move is no better.
            let ceiling = if best.square == NO_MOVE { beta } else { floor + 1 };
            let mut value = -self.search(node, depth - 1, -ceiling, -floor)?;
            if ceiling <= value && value < beta {
                value = self.search_again(node, depth - 1, floor, beta)?;
            }
            best.raise(value, square);
        }
        Some(best)
    }

    /// Values the position after a move, in a search of this depth.
    #[inline(always)]
    fn child(&mut self, discs: Discs, depth: u8) -> Node {
        if depth >= CHILDREN_IN_TABLE_FROM {
            self.memory.table.prefetch(discs);
        }
        self.node(discs)
    }

    /// A likely bound on a late move's value, if it seems to be no more than `alpha`. The outer `None`
    /// means that it was stopped.
    #[inline(always)]
    fn reduced_bound(&mut self, child: Node, depth: u8, alpha: i32) -> Option<Option<i32>> {
        let needed = alpha - REDUCTION_MARGIN;
        if -child.estimate >= alpha || needed <= -INFINITY {
            return Some(None);
        }
        let value = self.search_again(child, depth - REDUCTION, needed, needed + 1)?;
        Some((value <= needed).then_some(value + REDUCTION_MARGIN))
    }

    #[inline(never)]
    fn search_again(&mut self, child: Node, depth: u8, alpha: i32, beta: i32) -> Option<i32> {
        Some(-self.search(child, depth, -beta, -alpha)?)
    }

    #[inline(never)]
    fn ordering_value(&mut self, child: Node, depth: u8, alpha: i32) -> Option<i32> {
        self.value_for_ordering(child, 1 + (depth - SEARCH_TO_ORDER_FROM) / PLIES_PER_ORDERING_PLY, alpha)
    }

    /// The value of the position after a move. One that falls far short of `alpha` need not be precise.
    pub fn value_for_ordering(&mut self, child: Node, depth: u8, alpha: i32) -> Option<i32> {
        let beta = (HOPELESS - alpha).min(INFINITY);
        if child.estimate >= beta {
            return Some(child.estimate);
        }
        self.search(child, depth, -INFINITY, beta)
    }
}

/// The bound on the deep value that a probe's value gives, if that decides a test against `beta`.
#[inline(always)]
fn believed(probe: Probe, value: i32, beta: i32) -> Option<i32> {
    let expected = value + probe.bias;
    let low = (expected - probe.margin).min(INFINITY - 1);
    let high = (expected + probe.margin).max(1 - INFINITY);
    if low >= beta { Some(low) } else { (high < beta).then_some(high) }
}
