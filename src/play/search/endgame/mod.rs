//! The endgame search of 8x8 Othello.
//!
//! Every search in it has a null window: it asks whether the mover's score is above `alpha`, and
//! gives a bound on the same side of `alpha` as the score.

mod last_moves;
mod ordering;
mod search;
pub(crate) mod stability;

pub use search::{NullWindowSearch, PROBCUT_FROM};

pub const MAX_SCORE: i32 = 64;
/// Below any score.
const NO_SCORE: i32 = -MAX_SCORE - 1;

/// Roughly how many seconds one core takes to solve a position with this many empty squares.
pub fn seconds_to_solve(empties: usize) -> f64 {
    0.15 * 2.4f64.powi(empties as i32 - 20)
}
