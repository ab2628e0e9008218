//! Alpha-beta to a fixed depth, valued by a model.
//!
//! Nothing is pruned that could matter, so a value is that of plain minimax, whatever the order of
//! the moves. A pass costs no depth.

use super::endgame::Stop;
use super::endgame::last_moves::flips;
use crate::base::simd::{Simd, with_lanes};
use crate::play::eval::{DISC, Evaluator, Tracked, final_value};
use crate::rules::game::{Game, Square, Squares};
use crate::rules::othello::Board;

const INFINITY: i32 = 65 * DISC;

/// From this depth up, the moves are ordered by a search this much shallower than their own.
const SEARCH_TO_ORDER_FROM: u8 = 6;
const ORDERING_REDUCTION: u8 = 4;
const ASK_TO_STOP_FROM: u8 = 5;

/// A reply counts this much against a move when they are ordered, as it widens the tree.
const PER_REPLY: i32 = DISC / 2;

pub struct Midgame<'a> {
    evaluator: &'a Evaluator,
    simd: Simd,
    stop: Stop<'a>,
    /// For each turn, the last move that was too good for the opponent to allow.
    killers: [u64; 64],
    pub nodes: u64,
}

#[inline(always)]
fn after(position: &Tracked, square: usize) -> Tracked {
    position.after(1 << square, flips(position.board.mover, position.board.waiter, square))
}

impl<'a> Midgame<'a> {
    pub fn new(evaluator: &'a Evaluator, simd: Simd, stop: Stop<'a>) -> Self {
        Self { evaluator, simd, stop, killers: [0; 64], nodes: 0 }
    }

    /// For the side to move, in 256ths of a disc. `None` if it was stopped.
    pub fn value(&mut self, position: &Tracked, depth: u8) -> Option<i32> {
        self.search(position, depth, -INFINITY, INFINITY)
    }

    /// Every move that reaches the best value, and that value. There must be a move.
    pub fn best_moves(&mut self, board: &Board, depth: u8) -> Option<(Squares, i32)> {
        let mut moves =
            self.move_values(board, depth.saturating_sub(ORDERING_REDUCTION - 1).max(1))?.into_iter();
        let (position, first) = (Tracked::new(*board), moves.next()?.0);
        let mut best =
            (Squares(first.bit()), -self.value(&after(&position, first.index().into()), depth - 1)?);
        for (square, _) in moves {
            let child = after(&position, square.index().into());
            if -self.search(&child, depth - 1, -best.1, 1 - best.1)? >= best.1 {
                let value = -self.search(&child, depth - 1, -INFINITY, 1 - best.1)?;
                best = (Squares(square.bit() | if value == best.1 { best.0.0 } else { 0 }), value);
            }
        }
        Some(best)
    }

    /// Each move and its value, best first.
    pub fn move_values(&mut self, board: &Board, depth: u8) -> Option<Vec<(Square, i32)>> {
        let position = Tracked::new(*board);
        let value = |square: Square| {
            Some((square, -self.value(&after(&position, square.index().into()), depth - 1)?))
        };
        let mut values: Vec<_> = board.moves().map(value).collect::<Option<_>>()?;
        values.sort_by_key(|&(_, value)| -value);
        Some(values)
    }

    fn search(&mut self, position: &Tracked, depth: u8, alpha: i32, beta: i32) -> Option<i32> {
        self.nodes += 1;
        with_lanes!(self.simd, |_| {
            if depth == 0 {
                return Some(self.evaluator.value(position, self.simd));
            }
            let (board, moves) = (&position.board, position.board.moves());
            match (moves.0, depth) {
                (0, _) if board.pass().moves().0 == 0 => Some(final_value(board)),
                (0, _) => Some(-self.search(&position.pass(), depth, -beta, -alpha)?),
                (_, 1) => Some(self.last_ply(position, moves.0, beta)),
                (_, ASK_TO_STOP_FROM..) if (self.stop)() => None,
                _ => self.ordered(position, moves, depth, alpha, beta),
            }
        })
    }

    #[inline(always)]
    fn last_ply(&mut self, position: &Tracked, mut untried: u64, beta: i32) -> i32 {
        let (killer, mut best) = (&mut self.killers[usize::from(position.board.turn())], -INFINITY);
        while untried != 0 {
            let square = if untried & *killer == 0 { untried } else { *killer }.trailing_zeros();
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
    fn ordered(
        &mut self,
        position: &Tracked,
        moves: Squares,
        depth: u8,
        mut alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        let turn = usize::from(position.board.turn());
        let mut keys = [0; 64];
        let keys = &mut keys[..moves.len()];
        for (key, square) in keys.iter_mut().zip(moves) {
            let cost = match depth {
                // So near the leaves, valuing every move would cost as much as searching it.
                2 => i32::from(square.bit() != self.killers[turn]),
                _ => {
                    let child = after(position, square.index().into());
                    let shallower =
                        if depth < SEARCH_TO_ORDER_FROM { 0 } else { depth - 1 - ORDERING_REDUCTION };
                    self.value(&child, shallower)? + PER_REPLY * child.board.moves().len() as i32
                }
            };
            *key = cost << 6 | i32::from(square.index());
        }
        keys.sort_unstable();

        let mut best = -INFINITY;
        for key in keys {
            let square = (*key & 63) as usize;
            let child = after(position, square);
            // After the first move it is enough to show that a move is no better.
            let narrow = best != -INFINITY && alpha + 1 < beta && depth > 2;
            let mut value =
                -self.search(&child, depth - 1, if narrow { -alpha - 1 } else { -beta }, -alpha)?;
            if narrow && value > alpha && value < beta {
                value = -self.search(&child, depth - 1, -beta, 1 - value)?;
            }
            (best, alpha) = (best.max(value), alpha.max(value));
            if best >= beta {
                self.killers[turn] = 1 << square;
                break;
            }
        }
        Some(best)
    }
}
