//! A learner that keeps a table of how each move has turned out.
//!
//! A move is filed under the position that it leads to, up to symmetry. Its worth is the learner's
//! expected result, 1 for a win and a half for a draw, if it plays its best from there. That best
//! is read from the table, and not from what was played, so exploring costs no accuracy.

mod study;

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
pub use study::{Opponent, Study};

use crate::base::error::Result;
use crate::base::files::{Format, Stored};
use crate::play::any_game::highest;
use crate::rules::game::{Key, Rules, Side, Square, Squares};

/// A full table takes about 1 GB. It goes on learning, but takes no new moves.
pub const MAX_ENTRIES: usize = 14_000_000;

/// The worth of a move never tried.
const UNKNOWN: f32 = 0.5;
/// Worths are compared in steps of this size, so that near equals count as equal.
const RESOLUTION: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Entry {
    games: u32,
    worth: f32,
}

/// How the table played at one point of its learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The games learned from so far.
    pub games: u64,
    pub as_black: bool,
    pub opponent: String,
    pub played: u64,
    pub wins: u64,
    pub draws: u64,
}

impl Checkpoint {
    pub fn side(&self) -> Side {
        if self.as_black { Side::Black } else { Side::White }
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    rules: String,
    /// Moves are recorded until the board holds this many marks.
    max_marks: u8,
    games: u64,
    history: Vec<Checkpoint>,
    #[serde(with = "sorted")]
    entries: FxHashMap<Key, Entry>,
}

impl Stored for Table {
    const FORMAT: Format = Format { name: "selfplay study table", version: 1 };

    fn encode(&self) -> Vec<u8> {
        crate::base::files::to_postcard(self)
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        postcard::from_bytes(body).ok()
    }
}

impl Table {
    pub fn new(start: &impl Rules, max_marks: u8) -> Self {
        Self { rules: start.name(), max_marks, games: 0, history: Vec::new(), entries: FxHashMap::default() }
    }

    /// The table, and the checksum of its file.
    pub fn load(path: &Path) -> Result<(Self, String)> {
        Self::FORMAT.load(path)
    }

    pub fn rules(&self) -> &str {
        &self.rules
    }

    pub fn max_marks(&self) -> u8 {
        self.max_marks
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    pub fn history(&self) -> &[Checkpoint] {
        &self.history
    }

    /// Whether the moves from a position are recorded.
    fn covers(&self, position: &impl Rules) -> bool {
        (position.area() ^ position.empties().0).count_ones() < self.max_marks.into()
    }

    fn entry(&self, position: &impl Rules, square: Square) -> Option<Entry> {
        self.entries.get(&position.place(square).key()).copied()
    }

    /// The moves of highest worth. In an unknown position, that is all of them.
    pub fn best_moves(&self, position: &impl Rules) -> Squares {
        if !self.covers(position) {
            return position.legal_moves();
        }
        let worth = |square| self.entry(position, square).map_or(UNKNOWN, |entry| entry.worth);
        highest(position.legal_moves(), |square| (worth(square) / RESOLUTION).round() as i32)
    }
}

/// Entries are stored in key order, so that equal tables have equal files.
mod sorted {
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(
        entries: &FxHashMap<Key, Entry>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let mut sorted: Vec<_> = entries.iter().collect();
        sorted.sort_unstable_by_key(|(key, _)| **key);
        sorted.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<FxHashMap<Key, Entry>, D::Error> {
        Ok(Vec::<(Key, Entry)>::deserialize(deserializer)?.into_iter().collect())
    }
}
