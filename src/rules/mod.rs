//! The games: their boards, moves and notation.

pub mod game;
pub(crate) mod notation;
pub mod othello;
pub(crate) mod small;
