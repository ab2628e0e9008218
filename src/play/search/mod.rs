//! Searches: of any game, and of Othello's midgame and endgame.

pub mod any_game;
pub mod endgame;
pub mod expert;
pub(crate) mod lookahead;
pub mod mcts;
pub mod midgame;
pub mod selective;
pub mod transposition;
