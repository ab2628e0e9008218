//! The exact solver of 8x8 Othello.
//!
//! Every search in it has a null window: it asks whether the mover's score is above `alpha`, and
//! gives a bound on the same side of `alpha` as the score. `root` closes in on the score with them.

mod estimate;
mod last_moves;
mod ordering;
mod root;
mod search;
mod stability;

pub use estimate::Estimate;
pub use root::{Analysis, EndgameSolver, ScoreBounds};
pub use search::{NullWindowSearch, PROBCUT_FROM};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::rules::game::until_cancelled;
use crate::rules::othello::Board;

pub const MAX_SCORE: i32 = 64;
/// Below any score.
const NO_SCORE: i32 = -MAX_SCORE - 1;

/// The score of perfect play for the side to move, found on this thread alone.
pub fn exact_score(board: &Board, control: &Control) -> Result<i32> {
    until_cancelled(control, |stop| {
        let analysis = EndgameSolver::local(|solver| solver.analyse(board, false, control.simd(), stop));
        analysis.score.proven()
    })
}

/// Roughly how many seconds one core takes to solve a position with this many empty squares.
pub fn seconds_to_solve(empties: usize) -> f64 {
    0.15 * 2.4f64.powi(empties as i32 - 20)
}

#[cfg(test)]
mod tests;
