//! Choosing and rating moves: evaluations, searches, players and matches.

pub mod arena;
pub mod environment;
pub mod eval;
pub(crate) mod model;
pub mod player;
pub(crate) mod search;
pub(crate) mod small;
pub(crate) mod solve;
