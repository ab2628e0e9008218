//! The small games, and the way from a game's name to its rules.

#[cfg(test)]
pub mod conformance;
pub mod knights;
pub mod rulebook;
pub mod tictactoe;
