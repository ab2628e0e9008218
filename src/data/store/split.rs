//! Which games are held out for testing.

use crate::base::random::{Purpose, hash, within};

pub const DEFAULT_TEST_FRACTION: f64 = 0.3;

/// Depends on the seed and the game's number alone, so a game keeps its side as a dataset grows.
#[inline]
pub fn is_test_game(seed: u64, game: u64, test_fraction: f64) -> bool {
    within(hash(Purpose::Split, seed, game), test_fraction)
}
