//! Principal variation search to a fixed depth, valued by a model.
//!
//! Nothing is pruned that could matter, so a value is that of plain minimax, whatever the order of
//! the moves. A pass costs no depth. Values are the mover's, in 256ths of a disc, and every search
//! gives `None` if it was stopped.

use crate::base::simd::{Simd, with_lanes};
use crate::play::eval::flips::flips;
use crate::play::eval::{Accumulator, DISC, Evaluator, final_value};
use crate::rules::game::{Game, Square, Squares, Stop};
use crate::rules::othello::Board;

const INFINITY: i32 = 65 * DISC;

/// From this depth up, the moves are ordered by a search this much shallower than their own.
const SEARCH_TO_ORDER_FROM: u8 = 6;
const ORDERING_REDUCTION: u8 = 4;
const ASK_TO_STOP_FROM: u8 = 3;

/// A reply counts this much against a move when they are ordered, as it widens the tree.
const PER_REPLY: i32 = DISC / 2;

/// A move's sort key is its cost, with its square's index in this many low bits.
const SQUARE_BITS: u32 = 6;

pub struct MidgameSearch<'a> {
    evaluator: &'a Evaluator,
    simd: Simd,
    stop: Stop<'a>,
    /// The killer move of each turn, as a bitboard: the last one that caused a cutoff.
    killers: [u64; 64],
    pub nodes: u64,
}

/// A move, and what is known of its value for the side that makes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Valued<T = i32> {
    pub square: Square,
    pub value: T,
}

/// Every move that reaches the best value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TopMoves {
    pub moves: Squares,
    pub value: i32,
}

#[inline(always)]
fn after(position: &Accumulator, square: usize) -> Accumulator {
    position.after(1 << square, flips(position.board.mover, position.board.waiter, square))
}

impl<'a> MidgameSearch<'a> {
    pub fn new(evaluator: &'a Evaluator, simd: Simd, stop: Stop<'a>) -> Self {
        Self { evaluator, simd, stop, killers: [0; 64], nodes: 0 }
    }

    pub fn value(&mut self, position: &Accumulator, depth: u8) -> Option<i32> {
        self.search(position, depth, -INFINITY, INFINITY)
    }

    /// `None` also if there is no move.
    pub fn best_moves(&mut self, board: &Board, depth: u8) -> Option<TopMoves> {
        debug_assert!(depth >= 1);
        let ordering_depth = depth.saturating_sub(ORDERING_REDUCTION - 1).max(1);
        let ordered = self.move_values(board, ordering_depth)?;
        let (first, others) = ordered.split_first()?;

        let position = Accumulator::new(*board);
        let value = -self.value(&after(&position, first.square.index().into()), depth - 1)?;
        let mut best = TopMoves { moves: first.square.into(), value };
        for &Valued { square, .. } in others {
            let child = after(&position, square.index().into());
            // Ties count too, so the null window lies just below the best value.
            let beta = 1 - best.value;
            if -self.search(&child, depth - 1, beta - 1, beta)? < best.value {
                continue;
            }
            let value = -self.search(&child, depth - 1, -INFINITY, beta)?;
            if value == best.value {
                best.moves |= square.into();
            } else {
                best = TopMoves { moves: square.into(), value };
            }
        }
        Some(best)
    }

    /// Each move and its value, best first.
    pub fn move_values(&mut self, board: &Board, depth: u8) -> Option<Vec<Valued>> {
        debug_assert!(depth >= 1);
        let position = Accumulator::new(*board);
        let moves = board.moves();
        let mut values = Vec::with_capacity(moves.len());
        for square in moves {
            let value = -self.value(&after(&position, square.index().into()), depth - 1)?;
            values.push(Valued { square, value });
        }
        values.sort_by_key(|valued| -valued.value);
        Some(values)
    }

    /// Fail-soft: a value outside the window is a bound on the true one.
    fn search(&mut self, position: &Accumulator, depth: u8, alpha: i32, beta: i32) -> Option<i32> {
        debug_assert!(-INFINITY <= alpha && alpha < beta && beta <= INFINITY, "window {alpha}..{beta}");
        self.nodes += 1;
        with_lanes!(self.simd, |_| {
            if depth == 0 {
                return Some(self.evaluator.value(position, self.simd));
            }
            let board = &position.board;
            let moves = board.moves();
            if moves.is_empty() {
                if board.pass().moves().is_empty() {
                    return Some(final_value(board));
                }
                return Some(-self.search(&position.pass(), depth, -beta, -alpha)?);
            }
            if depth == 1 {
                return Some(self.search_frontier(position, moves, beta));
            }
            if depth >= ASK_TO_STOP_FROM && (self.stop)() {
                return None;
            }
            self.search_in_order(position, moves, depth, alpha, beta)
        })
    }

    /// One ply above the leaves, where only the killer move is worth trying first.
    #[inline(always)]
    fn search_frontier(&mut self, position: &Accumulator, moves: Squares, beta: i32) -> i32 {
        let killer = &mut self.killers[usize::from(position.board.turn())];
        let mut untried = moves.0;
        let mut best = -INFINITY;
        while untried != 0 {
            let preferred = if untried & *killer == 0 { untried } else { *killer };
            let square = preferred.trailing_zeros();
            untried ^= 1 << square;
            self.nodes += 1;
            best = best.max(-self.evaluator.value(&after(position, square as usize), self.simd));
            if best >= beta {
                *killer = 1 << square;
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn search_in_order(
        &mut self,
        position: &Accumulator,
        moves: Squares,
        depth: u8,
        mut alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        debug_assert!(depth >= 2 && !moves.is_empty());
        let mut keys = [0; 64];
        let keys = &mut keys[..moves.len()];
        for (key, square) in keys.iter_mut().zip(moves) {
            *key = self.ordering_cost(position, square, depth)? << SQUARE_BITS | i32::from(square.index());
        }
        keys.sort_unstable();

        let mut best = -INFINITY;
        for key in keys {
            let square = (*key & ((1 << SQUARE_BITS) - 1)) as usize;
            let child = after(position, square);
            // After the first move, a null window is enough to show that a move is no better.
            let is_scout = best != -INFINITY && alpha + 1 < beta && depth > 2;
            let ceiling = if is_scout { alpha + 1 } else { beta };
            let mut value = -self.search(&child, depth - 1, -ceiling, -alpha)?;
            if is_scout && alpha < value && value < beta {
                value = -self.search(&child, depth - 1, -beta, 1 - value)?;
            }
            best = best.max(value);
            alpha = alpha.max(value);
            if best >= beta {
                self.killers[usize::from(position.board.turn())] = 1 << square;
                break;
            }
        }
        Some(best)
    }

    /// The move that costs least is tried first.
    #[inline(always)]
    fn ordering_cost(&mut self, position: &Accumulator, square: Square, depth: u8) -> Option<i32> {
        if depth == 2 {
            // So near the leaves, valuing every move would cost as much as searching it.
            let killer = self.killers[usize::from(position.board.turn())];
            return Some(i32::from(square.bit() != killer));
        }
        let child = after(position, square.index().into());
        let shallower = if depth < SEARCH_TO_ORDER_FROM { 0 } else { depth - 1 - ORDERING_REDUCTION };
        Some(self.value(&child, shallower)? + PER_REPLY * child.board.moves().len() as i32)
    }
}
