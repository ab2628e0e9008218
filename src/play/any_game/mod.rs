//! Searches of any game: alpha-beta, exact solving, and what is built on them.

mod alpha_beta;
mod book;
mod exact;
mod expectimax;
pub mod ordering;
pub mod subtree;
pub mod tabular;

pub use alpha_beta::best_move;
pub use book::Book;
pub use exact::{Scoring, Solver, check_solvable, perfect_moves};
pub use expectimax::best_win_rate;

use crate::rules::game::{Square, Squares};

/// Above any value, and safe to negate.
const INFINITY: i32 = 1 << 20;

/// Moves on the stack, in the order that they will be tried.
struct MoveList {
    moves: [Square; 64],
    len: usize,
}

impl MoveList {
    fn new(moves: Squares) -> Self {
        let mut list = Self { moves: [Square::new(0).expect("a1"); 64], len: moves.len() };
        list.moves.iter_mut().zip(moves).for_each(|(slot, square)| *slot = square);
        list
    }

    fn as_mut(&mut self) -> &mut [Square] {
        &mut self.moves[..self.len]
    }
}

/// A stable sort that computes each key once, and allocates nothing.
fn sort_moves(moves: &mut [Square], mut key: impl FnMut(Square) -> i32) {
    let mut keys = [0; 64];
    for next in 0..moves.len() {
        let value = key(moves[next]);
        let place = keys[..next].partition_point(|&earlier| earlier <= value);
        keys[next] = value;
        keys[place..=next].rotate_right(1);
        moves[place..=next].rotate_right(1);
    }
}

/// The moves whose value is highest. NaN, as from a damaged model, ranks below every number.
pub fn highest<T: PartialOrd + Copy>(moves: Squares, mut value: impl FnMut(Square) -> T) -> Squares {
    let mut best_moves = Squares::EMPTY;
    let mut best_value = None;
    for square in moves {
        let value = value(square);
        let is_nan = value.partial_cmp(&value).is_none();
        if is_nan {
            continue;
        }
        if best_value.is_none_or(|best| value > best) {
            best_value = Some(value);
            best_moves = square.into();
        } else if best_value == Some(value) {
            best_moves |= square.into();
        }
    }
    if best_moves.is_empty() { moves } else { best_moves }
}
