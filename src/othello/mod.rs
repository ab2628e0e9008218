//! The rules of Othello, on one board and on many at once.

pub(crate) mod bits;
mod board;
pub(crate) mod lockstep;
#[cfg(test)]
pub(crate) mod naive;
mod notation;
mod positions;

pub use board::Board;
pub(crate) use positions::read_positions;

/// The most moves that a game can have, passes aside.
pub(crate) const MAX_TURNS: usize = 60;
