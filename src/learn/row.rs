//! A sample as the learners hold it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::random::mix;
use crate::play::eval::discs::Discs;
use crate::rules::game::{Side, symmetry};
use crate::rules::othello::Board;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub discs: Discs,
    /// `None` when the game is over.
    pub to_move: Option<Side>,
    pub last_score: i8,
    /// Whether its game is among those that choose a penalty.
    pub validation: bool,
    /// Whether it is a test row whose position no training row has.
    pub unseen: bool,
    /// A seeded rank. A subsample takes the lowest, so a small one lies within a larger.
    pub rank: u16,
    pub pairing: u16,
}

impl Row {
    #[inline(always)]
    pub fn board(&self) -> Board {
        Board::from_discs(self.discs.black, self.discs.white, self.to_move.unwrap_or(Side::Black))
    }

    #[inline(always)]
    pub fn turn(&self) -> u8 {
        self.board().turn()
    }

    /// A hash of the discs that no symmetry changes.
    #[inline]
    pub fn position_key(&self) -> u64 {
        let canonical = symmetry::canonical(self.discs.black, self.discs.white);
        mix(mix(canonical as u64) ^ (canonical >> 64) as u64)
    }
}

/// The `cap` rows of lowest rank, in their order.
pub fn subsample(rows: &[Row], cap: usize) -> Cow<'_, [Row]> {
    if rows.len() <= cap {
        return rows.into();
    }
    let mut ranks: Vec<u16> = rows.iter().map(|row| row.rank).collect();
    let (lower, &mut limit, _) = ranks.select_nth_unstable(cap);
    let mut at_limit = lower.iter().filter(|&&rank| rank == limit).count();
    let mut takes_tie = || at_limit.checked_sub(1).map(|left| at_limit = left).is_some();
    rows.iter().filter(|row| row.rank < limit || (row.rank == limit && takes_tie())).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subsample_has_exactly_the_lowest_ranks_in_order() {
        let rows: Vec<Row> = (0..)
            .zip([5, 1, 5, 9, 0, 5])
            .map(|(pairing, rank)| Row { rank, pairing, ..Row::default() })
            .collect();
        let taken = |cap| subsample(&rows, cap).iter().map(|row| row.pairing).collect::<Vec<_>>();
        assert_eq!([0, 2, 4, 9].map(taken), [vec![], vec![1, 4], vec![0, 1, 2, 4], vec![0, 1, 2, 3, 4, 5]]);
    }
}
