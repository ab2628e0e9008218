//! A sample as the learners hold it.

use std::borrow::Cow;

use crate::data::record::Sample;
use crate::data::split::position_key;
use crate::play::eval::discs::DiscColumns;
use crate::rules::game::Side;
use crate::rules::othello::Board;

/// One row of the table that models learn from: a position and its label.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observation {
    pub discs: DiscColumns,
    /// `None` when the game is over.
    pub to_move: Option<Side>,
    /// The score to predict, for Black.
    pub label: i8,
    /// Whether its game is among those that choose a penalty.
    pub validation: bool,
    /// Whether it is a test row whose position no training row has.
    pub unseen: bool,
    /// An index among the datasets of its corpus.
    pub dataset: u16,
    /// A seeded rank. A subsample takes the lowest, so a small one lies within a larger.
    pub rank: u16,
    /// An index among the pairings of its corpus.
    pub pairing: u16,
    /// That of its cluster, which is its game, or its position if the split is by position.
    pub group: u16,
    /// Its game's number in its dataset, modulo 2³².
    pub game: u32,
}

impl Observation {
    /// A sample's position and game, and nothing else.
    #[inline(always)]
    pub fn of_sample(sample: &Sample) -> Self {
        Self {
            discs: DiscColumns { black: sample.black_board, white: sample.white_board },
            to_move: sample.to_move,
            game: sample.game as u32,
            ..Self::default()
        }
    }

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
        position_key(self.discs.black, self.discs.white)
    }
}

/// The rows of each game, from rows that are in order of game.
pub fn by_game(rows: &[Observation]) -> impl Iterator<Item = &[Observation]> {
    rows.chunk_by(|a, b| a.game == b.game)
}

pub fn first_games(rows: &[Observation], games: usize) -> &[Observation] {
    if games >= rows.len() {
        return rows;
    }
    &rows[..by_game(rows).take(games).map(<[_]>::len).sum()]
}

/// The `cap` rows of lowest rank, in their order.
pub fn subsample(rows: &[Observation], cap: usize) -> Cow<'_, [Observation]> {
    if rows.len() <= cap {
        return rows.into();
    }
    subsample_indexes(rows, cap).into_iter().map(|index| rows[index]).collect()
}

/// Where the rows of a [`subsample`] are. Of rows with equal ranks, the earliest are taken.
pub fn subsample_indexes(rows: &[Observation], cap: usize) -> Vec<usize> {
    if rows.len() <= cap {
        return (0..rows.len()).collect();
    }
    let mut ranks: Vec<u16> = rows.iter().map(|row| row.rank).collect();
    let (lower, &mut limit, _) = ranks.select_nth_unstable(cap);
    let mut ties_left = lower.iter().filter(|&&rank| rank == limit).count();
    let mut indexes = Vec::with_capacity(cap);
    for (index, row) in rows.iter().enumerate() {
        if row.rank < limit {
            indexes.push(index);
        } else if row.rank == limit && ties_left > 0 {
            indexes.push(index);
            ties_left -= 1;
        }
    }
    indexes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subsample_has_exactly_the_lowest_ranks_in_order() {
        let rows: Vec<Observation> = (0..)
            .zip([5, 1, 5, 9, 0, 5])
            .map(|(pairing, rank)| Observation { rank, pairing, ..Observation::default() })
            .collect();
        let taken = |cap| subsample(&rows, cap).iter().map(|row| row.pairing).collect::<Vec<_>>();
        assert_eq!([0, 2, 4, 9].map(taken), [vec![], vec![1, 4], vec![0, 1, 2, 4], vec![0, 1, 2, 3, 4, 5]]);
    }
}
