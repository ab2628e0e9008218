//! A phase is a run of neighbouring turns that are fitted together, and share pattern weights.

use std::ops::Range;

/// A division of the game into phases: the first turn of each, and then the end of the last.
#[derive(Clone, Copy)]
pub struct Phases(&'static [u8]);

impl Phases {
    /// For reports: each multiple of five, with the two turns on either side of it.
    pub const AROUND_FIVES: Self = Self(&[0, 3, 8, 13, 18, 23, 28, 33, 38, 43, 48, 53, 58, 61]);

    /// For a model that guides a search: every turn that has a move.
    pub const FOR_SEARCH: Self = Self(&[0, 8, 13, 18, 23, 28, 33, 38, 42, 46, 50, 55, 60]);

    /// The turns of each phase.
    pub fn turns(self) -> impl ExactSizeIterator<Item = Range<u8>> {
        self.0.windows(2).map(|bounds| bounds[0]..bounds[1])
    }

    pub fn are_together(self, turn: u8, other: u8) -> bool {
        self.turns().any(|phase| phase.contains(&turn) && phase.contains(&other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_that_round_to_one_multiple_of_five_are_together() {
        let rounded = |turn: u8| (f64::from(turn) / 5.0).round();
        for turn in 0..60 {
            assert_eq!(Phases::AROUND_FIVES.are_together(turn, turn + 1), rounded(turn) == rounded(turn + 1));
        }
    }
}
