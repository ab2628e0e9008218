//! The exact solver of 8x8 Othello.

pub(super) mod last_moves;
mod ordering;
mod root;
mod search;
mod stability;
mod table;

pub use root::{Analysis, Score, Solver};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::rules::othello::Board;

/// The score of perfect play for the side to move, found on this thread alone.
pub fn exact_score(board: &Board, control: &Control) -> Result<i32> {
    control.stop_if_cancelled()?;
    let stop = || control.is_cancelled();
    let score = Solver::local(|solver| solver.analyse(board, false, control.simd(), &stop)).score;
    if score.is_exact() { Ok(score.low) } else { Err(Error::Cancelled) }
}

/// Says whether a search should give up. It is asked every few thousand positions.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

pub const NEVER: Stop = &|| false;

/// Roughly how many seconds one core takes to solve a position with this many empty squares.
pub fn seconds_to_solve(empties: usize) -> f64 {
    0.15 * 2.4f64.powi(empties as i32 - 20)
}

#[cfg(test)]
mod tests;
