//! What is known of each game besides its moves.

use rustc_hash::FxHashMap;

/// One game of a [`Roster`]. An unknown name or event is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RosterEntry<'a> {
    /// Black's name, and White's.
    pub players: [&'a str; 2],
    pub year: Option<u16>,
    pub event: &'a str,
    /// Only a selected game has one.
    pub origin: Origin,
}

impl<'a> From<[&'a str; 2]> for RosterEntry<'a> {
    fn from(players: [&'a str; 2]) -> Self {
        Self { players, ..Self::default() }
    }
}

/// What a selected game was in the dataset that first held it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    pub game: u64,
    /// What placed it in the split.
    pub split_key: u64,
}

/// Some texts, each once.
#[derive(Default)]
pub struct Texts {
    pub all: Vec<String>,
    indexes: FxHashMap<String, u32>,
}

impl Texts {
    /// A text that is new is added.
    pub fn index_of(&mut self, text: &str) -> u32 {
        if let Some(&known) = self.indexes.get(text) {
            return known;
        }
        let index = self.all.len() as u32;
        self.all.push(text.to_owned());
        self.indexes.insert(text.to_owned(), index);
        index
    }

    pub fn get(&self, index: u32) -> &str {
        &self.all[index as usize]
    }

    /// `None` for the empty text.
    #[inline]
    pub fn known(&self, index: u32) -> Option<u32> {
        (!self.all[index as usize].is_empty()).then_some(index)
    }
}

/// A [`RosterEntry`], with its texts as indexes.
#[derive(Clone, Copy)]
pub struct RosterRow {
    pub seats: [u32; 2],
    pub year: Option<u16>,
    pub event: u32,
    pub origin: Origin,
}

/// Self-play goes round its pairings, so its list has one round, and is read in a cycle.
#[derive(Default)]
pub struct Roster {
    /// Black's, and White's.
    pub names: [Texts; 2],
    pub events: Texts,
    rows: Vec<RosterRow>,
}

impl Roster {
    /// Adds the next game.
    pub fn push<'a>(&mut self, entry: impl Into<RosterEntry<'a>>) {
        let RosterEntry { players, year, event, origin } = entry.into();
        let seats = [0, 1].map(|side| self.names[side].index_of(players[side]));
        self.rows.push(RosterRow { seats, year, event: self.events.index_of(event), origin });
    }

    /// Makes the game that was added first the one with this number.
    pub fn start_at(&mut self, first_game: u64) {
        let first_place = first_game.checked_rem(self.games()).unwrap_or(0);
        self.rows.rotate_right(first_place as usize);
    }

    pub fn games(&self) -> u64 {
        self.rows.len() as u64
    }

    #[inline]
    pub fn row(&self, game: u64) -> &RosterRow {
        &self.rows[(game % self.games()) as usize]
    }

    /// The rows of `count` games, from `first` on.
    pub fn rows_from(&self, first: u64, count: usize) -> impl Iterator<Item = &RosterRow> + Clone {
        let mut next = (first % self.games()) as usize;
        (0..count).map(move |_| {
            let row = &self.rows[next];
            next = if next + 1 == self.rows.len() { 0 } else { next + 1 };
            row
        })
    }

    pub fn entry(&self, game: u64) -> RosterEntry<'_> {
        let RosterRow { seats, year, event, origin } = *self.row(game);
        let players = [0, 1].map(|side| self.names[side].get(seats[side]));
        RosterEntry { players, year, event: self.events.get(event), origin }
    }

    pub fn players(&self, game: u64) -> [&str; 2] {
        self.entry(game).players
    }
}
