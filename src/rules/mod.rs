//! The games: their boards, moves and notation.

pub mod actions;
#[cfg(test)]
pub mod conformance;
pub mod game;
pub mod knights;
pub mod othello;
pub mod rulebook;
pub mod tictactoe;
