//! The rules of Othello, on one board and on many at once.

pub(crate) mod bits;
mod board;
pub(crate) mod lockstep;
#[cfg(test)]
pub(crate) mod naive;
mod notation;
mod small;

pub use board::Board;
pub(crate) use small::SmallBoard;

/// The most moves that a game can have, passes aside.
pub(crate) const MAX_TURNS: usize = 60;
