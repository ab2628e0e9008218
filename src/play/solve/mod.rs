//! Exact scores. The endgame search finds them, guided by the built-in models.

mod estimate;
pub mod list;
mod root;
#[cfg(test)]
mod tests;

pub use root::{Analysis, EndgameSolver};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::rules::game::until_cancelled;
use crate::rules::othello::Board;

/// The score of perfect play for the side to move, found on this thread alone.
pub fn exact_score(board: &Board, control: &Control) -> Result<i32> {
    until_cancelled(control, |stop| {
        let analysis = EndgameSolver::local(|solver| solver.analyse(board, false, control.simd(), stop));
        analysis.score.proven()
    })
}
