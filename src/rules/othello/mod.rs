//! The rules of Othello, on one board and on many at once.

pub mod actions;
pub(crate) mod bits;
mod board;
pub(crate) mod lockstep;
#[cfg(test)]
pub(crate) mod naive;
mod notation;
pub(crate) mod plies;
pub(crate) mod sliced;
mod small;

pub use board::Board;
pub(crate) use small::SmallBoard;

/// A position of any game, if that game is 8x8 Othello.
pub(crate) fn as_othello(position: &dyn std::any::Any) -> Option<&Board> {
    position.downcast_ref()
}

/// The most moves that a game can have, passes aside.
pub(crate) const MAX_TURNS: usize = 60;
