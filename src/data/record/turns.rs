//! A set of turns.

use crate::rules::othello::MAX_TURNS;

/// A bit for each turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TurnSet(pub u64);

impl TurnSet {
    /// The turns at which games are sampled, which leave out the start.
    pub fn multiples_of(every: u8) -> Self {
        (every..=MAX_TURNS as u8).step_by(every.into()).collect()
    }

    pub fn insert(&mut self, turn: u8) {
        self.0 |= 1u64.unbounded_shl(turn.into());
    }

    #[inline]
    pub fn contains(self, turn: u8) -> bool {
        self.0.unbounded_shr(turn.into()) & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..=MAX_TURNS as u8).filter(move |&turn| self.contains(turn))
    }

    /// How many of these turns are less than `end`, which is at most 63.
    pub fn count_before(self, end: usize) -> usize {
        (self.0 & ((1 << end) - 1)).count_ones() as usize
    }

    /// The greatest number that divides every turn.
    pub fn stride(self) -> u8 {
        let divides_all = |&stride: &u8| self.iter().all(|turn| turn.is_multiple_of(stride));
        (1..=MAX_TURNS as u8).rfind(divides_all).unwrap_or(1)
    }
}

impl FromIterator<u8> for TurnSet {
    fn from_iter<I: IntoIterator<Item = u8>>(turns: I) -> Self {
        let mut set = Self::default();
        turns.into_iter().for_each(|turn| set.insert(turn));
        set
    }
}
