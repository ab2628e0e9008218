//! Tabular Q-learning over afterstates: a table of how each move has turned out.
//!
//! A move is filed under the position that it leads to, up to symmetry. Its worth is the learner's
//! expected result, 1 for a win and a half for a draw, if it plays its best from there. That best
//! is read from the table, and not from what was played, so exploring costs no accuracy.

mod stored;

use rustc_hash::FxHashMap;

use crate::play::search::any_game::highest;
use crate::rules::game::{Key, Rules, Side, Square, Squares};

/// A full table takes about 1 GB. It goes on learning, but takes no new moves.
pub(crate) const MAX_MOVES: usize = 14_000_000;

/// The worth of a move never tried.
const UNKNOWN: f32 = 0.5;
/// Worths are compared in steps of this size, so that near equals count as equal.
const RESOLUTION: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MoveRecord {
    pub(crate) games: u32,
    pub(crate) worth: f32,
}

/// How the table played at one point of its learning.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    /// The games learned from so far.
    pub games: u64,
    pub side: Side,
    pub opponent: String,
    pub played: u64,
    pub wins: u64,
    pub draws: u64,
}

/// How far a run has got. With the table, it is all that is needed to go on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UnfinishedRun {
    /// Its settings, by which the same run knows it again.
    pub(crate) settings: String,
    pub(crate) games_played: u64,
    pub(crate) checkpoints_passed: u8,
}

#[derive(Debug, PartialEq)]
pub struct StudyTable {
    pub(crate) rules: String,
    /// Moves are recorded until the board holds this many marks.
    pub(crate) max_marks: u8,
    pub(crate) games: u64,
    pub(crate) history: Vec<Checkpoint>,
    pub(crate) moves: FxHashMap<Key, MoveRecord>,
    pub(crate) unfinished: Option<UnfinishedRun>,
}

impl StudyTable {
    pub(crate) fn new(start: &impl Rules, max_marks: u8) -> Self {
        Self {
            rules: start.name(),
            max_marks,
            games: 0,
            history: Vec::new(),
            moves: FxHashMap::default(),
            unfinished: None,
        }
    }

    pub fn rules(&self) -> &str {
        &self.rules
    }

    /// Whether the moves from a position are recorded.
    pub(crate) fn covers(&self, position: &impl Rules) -> bool {
        let taken = Squares(position.area()) - position.empties();
        taken.len() < self.max_marks.into()
    }

    pub(crate) fn record(&self, position: &impl Rules, square: Square) -> Option<MoveRecord> {
        self.moves.get(&position.place(square).key()).copied()
    }

    /// The moves of highest worth. In an unknown position, that is all of them.
    pub fn best_moves(&self, position: &impl Rules) -> Squares {
        if !self.covers(position) {
            return position.legal_moves();
        }
        let worth = |square| self.record(position, square).map_or(UNKNOWN, |record| record.worth);
        highest(position.legal_moves(), |square| (worth(square) / RESOLUTION).round() as i32)
    }

    pub(crate) fn least_played_moves(&self, position: &impl Rules) -> Squares {
        let games = |square| self.record(position, square).map_or(0, |record| record.games);
        highest(position.legal_moves(), |square| std::cmp::Reverse(games(square)))
    }
}
