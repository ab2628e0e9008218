//! Who played each game.

use std::collections::HashMap;

/// Self-play goes round its pairings, so its list has one round, and is read in a cycle.
#[derive(Default)]
pub struct Roster {
    /// Black's names and White's. An unknown one is empty.
    pub names: [Vec<String>; 2],
    indexes: [HashMap<String, u32>; 2],
    seats: Vec<[u32; 2]>,
}

impl Roster {
    /// Adds the next game.
    pub fn push(&mut self, players: [&str; 2]) {
        let seats = [0, 1].map(|side| self.seat_of(side, players[side]));
        self.seats.push(seats);
    }

    /// The index of a name among one side's, to which it is added if it is new.
    fn seat_of(&mut self, side: usize, name: &str) -> u32 {
        if let Some(&known) = self.indexes[side].get(name) {
            return known;
        }
        let index = self.names[side].len() as u32;
        self.names[side].push(name.to_owned());
        self.indexes[side].insert(name.to_owned(), index);
        index
    }

    /// Makes the game that was added first the one with this number.
    pub fn start_at(&mut self, first_game: u64) {
        let first_place = first_game.checked_rem(self.games()).unwrap_or(0);
        self.seats.rotate_right(first_place as usize);
    }

    pub fn games(&self) -> u64 {
        self.seats.len() as u64
    }

    /// The indexes of a game's players among [`names`](Self::names).
    #[inline]
    pub fn seats(&self, game: u64) -> [u32; 2] {
        self.seats[(game % self.games()) as usize]
    }

    /// The seats of the games from `first` on.
    pub fn seats_from(&self, first: u64) -> impl Iterator<Item = &[u32; 2]> + Clone {
        self.seats[(first % self.games()) as usize..].iter().chain(self.seats.iter().cycle())
    }

    pub fn players(&self, game: u64) -> [&str; 2] {
        let seats = self.seats(game);
        [0, 1].map(|side| self.names[side][seats[side] as usize].as_str())
    }
}
