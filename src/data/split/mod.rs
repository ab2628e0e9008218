//! Which side, fold and validation part each game is in. Training, exports and comparisons all ask here.
//!
//! A generated game is placed by its number, so it stays put as its dataset grows, and a repeat of it is
//! a fair draw from its players. An imported game is placed by its moves, as a repeat of it is the same
//! game recorded twice.

mod division;
mod identity;
mod rule;
#[cfg(test)]
mod tests;
mod unseen;

pub use division::{DatasetSplit, Division};
pub use identity::{GameKey, Identity, position_key};
pub use rule::{
    DEFAULT_TEST_FRACTION, PENALTY_SHARE, Placement, Split, SplitBy, SplitRule, Unit, VALIDATION_SHARE,
};
pub use unseen::UnseenPositions;
