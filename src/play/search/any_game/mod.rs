//! Searches of any game: alpha-beta, exact solving, and what is built on them.

pub(crate) mod alpha_beta;
mod book;
mod exact;

pub use alpha_beta::best_move;
pub use book::Book;
pub use book::make_book;
pub use exact::{GameSolver, Scoring, check_solvable, perfect_moves};

use crate::rules::game::{Square, Squares};

/// Above any value, and safe to negate.
pub(crate) const INFINITY: i32 = 1 << 20;

/// Moves on the stack, in the order that they will be tried.
struct MoveList {
    moves: [Square; 64],
    len: usize,
}

impl MoveList {
    fn new(moves: Squares) -> Self {
        let mut list = Self { moves: [Square::new(0).expect("a1"); 64], len: moves.len() };
        for (slot, square) in list.moves.iter_mut().zip(moves) {
            *slot = square;
        }
        list
    }

    fn as_mut(&mut self) -> &mut [Square] {
        &mut self.moves[..self.len]
    }
}

/// A stable insertion sort that computes each key once, and allocates nothing.
pub(crate) fn sort_moves(moves: &mut [Square], mut key: impl FnMut(Square) -> i32) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nan_is_never_highest_unless_every_value_is() {
        let best = |values: [f64; 3]| highest(Squares(0b111), |square| values[usize::from(square.index())]).0;
        assert_eq!(best([f64::NAN, -1.0, -2.0]), 0b010);
        assert_eq!(best([3.0, f64::NAN, 3.0]), 0b101);
        assert_eq!(best([f64::NAN; 3]), 0b111);
    }
}
