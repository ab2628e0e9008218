//! A board in, a value out: weights and networks, and the position that searches give them.

pub(crate) mod classes;
pub mod directions;
pub(crate) mod discs;
mod evaluator;
pub(crate) mod features;
pub(crate) mod flips;
pub(crate) mod neighbours;
pub(crate) mod network;
pub(crate) mod patterns;
pub mod position;
pub(crate) mod probcut;
pub(crate) mod table;
pub(crate) mod tree;
pub(crate) mod views;

pub(crate) use evaluator::{Accumulator, DISC, Evaluator, Predictors, final_value};

/// Who is playing a game, by the names in its dataset, such as `nleast` or `random`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Players<'a> {
    /// The name of Black's player.
    pub black: &'a str,
    /// The name of White's player.
    pub white: &'a str,
}
