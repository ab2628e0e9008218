//! Choosing and rating moves: evaluations, searches, players and matches.

pub mod any_game;
pub mod arena;
#[cfg(test)]
mod conformance;
pub mod directions;
pub mod discs;
pub mod endgame;
pub mod environment;
pub mod eval;
pub mod expert;
mod flips;
pub mod midgame;
pub mod player;
#[cfg(feature = "report")]
pub mod review;
pub mod selective;
pub mod solving;
pub mod transposition;
