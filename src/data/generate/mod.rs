//! How the games of a run ended. [`generate`](crate::operations::generate()) plays them, many at once.

mod batches;
pub(crate) mod label;
mod outputs;
mod rollouts;
mod summary;
#[cfg(test)]
mod tests;
mod worker;

pub(crate) use batches::GAMES_TOGETHER;
pub(crate) use rollouts::{Rollout, rollouts};
pub use summary::PairingSummary;
pub(crate) use summary::Summary;

use crate::base::error::{Error, Result, check_range, quoted};
use crate::data::record::Roster;
use crate::play::player::{MOST_EMPTIES, POSITIONS_PER_SECOND, Pairing, Player};
use crate::play::search::endgame::seconds_to_solve;
use crate::rules::game::Square;
use crate::rules::notation::Openings;
use crate::rules::othello::{Board, MAX_TURNS};

/// The most games in a run: days of the fastest play, and hundreds of terabytes.
pub(crate) const MAX_GAMES: u64 = 100_000_000_000;

pub(crate) const BASIC_PLAYERS: &str = "random,nhand,table,nleast,nmost";

const MAX_PLAYERS: usize = 100;

/// All that decides a run's games and samples. Game `i` depends only on these and on `i`: never on
/// the threads, the instruction set, or which other games are played.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    /// The seed of every random choice.
    pub seed: u64,
    /// The players who take Black. With the pairings listed black-major, game `i` is pairing `i`
    /// modulo their number.
    pub black: Vec<Player>,
    /// The players who take White.
    pub white: Vec<Player>,
    /// A board is sampled after every this many turns, from 1 to 60.
    pub every: u8,
    /// The number of first moves that are random, from 0 to 60.
    pub opening_moves: u8,
    /// The games start from these, and any random moves come after.
    pub(crate) openings: Option<Openings>,
    /// The samples with at most this many empty squares, from 0 to 30, get their exact score.
    pub exact_empties: Option<u8>,
}

/// The five players in all 25 pairings, with seed 0 and a sample every ten turns.
impl Default for Settings {
    fn default() -> Self {
        let players = Player::list(BASIC_PLAYERS).expect("built-in names");
        Self {
            seed: 0,
            black: players.clone(),
            white: players,
            every: 10,
            opening_moves: 0,
            openings: None,
            exact_empties: None,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self, games: u64) -> Result<()> {
        if games > MAX_GAMES {
            return Err(Error::invalid(format!("a run has at most {MAX_GAMES} games, not {games}")));
        }
        for (colour, players) in [("Black", &self.black), ("White", &self.white)] {
            if !(1..=MAX_PLAYERS).contains(&players.len()) {
                let count = players.len();
                return Err(Error::invalid(format!(
                    "the number of {colour}'s players must be from 1 to {MAX_PLAYERS}, not {count}"
                )));
            }
        }
        check_range("every", self.every, 1..=MAX_TURNS as u8)?;
        check_range("exact_empties", self.exact_empties, 0..=MOST_EMPTIES)?;
        check_range("opening_moves", self.opening_moves, 0..=MAX_TURNS as u8)
    }

    /// Whether every player can play. One read from a manifest may lack its file.
    pub(crate) fn check_players(&self) -> Result<()> {
        if let Some(openings) = self.openings.as_ref().filter(|openings| !openings.has_moves()) {
            return Err(Error::failed(format!("these games cannot be replayed without {}", openings.file)));
        }
        for player in self.players() {
            player.check(&Board::START)?;
            player.check_repeatable()?;
        }
        Ok(())
    }

    /// A dataset tells players apart by their names.
    pub(crate) fn check_names(&self) -> Result<()> {
        match self.players().find(|player| self.players().any(|other| player.is_namesake_of(other))) {
            Some(player) => Err(Error::invalid(format!(
                "two different players are named {}",
                quoted(&player.to_string())
            ))),
            None => Ok(()),
        }
    }

    fn players(&self) -> impl Iterator<Item = &Player> {
        self.black.iter().chain(&self.white)
    }

    /// Whether a player chooses for a whole batch in one call, which must then be on the caller's thread.
    pub(crate) fn plays_together(&self) -> bool {
        self.players().any(Player::chooses_together)
    }

    pub(crate) fn has_policies(&self) -> bool {
        self.players().any(Player::searches)
    }

    pub(crate) fn roster(&self) -> Roster {
        let mut roster = Roster::default();
        for pairing in self.pairings() {
            roster.push([pairing.black.to_string().as_str(), &pairing.white.to_string()]);
        }
        roster
    }

    fn pairings(&self) -> impl Iterator<Item = Pairing<'_>> {
        (0..self.pairing_count() as u64).map(|game| self.pairing(game))
    }

    pub(crate) fn pairing_count(&self) -> usize {
        self.black.len() * self.white.len()
    }

    pub(crate) fn pairing_index(&self, game: u64) -> usize {
        (game % self.pairing_count() as u64) as usize
    }

    pub(crate) fn pairing(&self, game: u64) -> Pairing<'_> {
        let index = self.pairing_index(game);
        let whites = self.white.len();
        Pairing {
            black: &self.black[index / whites],
            white: &self.white[index % whites],
            opening_moves: self.opening_moves,
        }
    }

    /// Whether two players meet who would play the same game again and again from the start.
    pub(crate) fn has_repeating_pairing(&self) -> bool {
        self.black.iter().any(Player::repeats_itself) && self.white.iter().any(Player::repeats_itself)
    }

    /// Each pairing goes through the whole list in turn, and no two start at the same place.
    fn opening(&self, game: u64) -> Option<&[Square]> {
        let pairings = self.pairing_count() as u64;
        Some(self.openings.as_ref()?.line(self.seed, game / pairings + game % pairings))
    }

    /// Roughly how many positions are looked at for an average game, to play it and to label it.
    pub(crate) fn positions_per_game(&self) -> f64 {
        let sampled_turns = (self.every..=MAX_TURNS as u8).step_by(self.every.max(1).into());
        let sampled_empties = sampled_turns.map(|turn| MAX_TURNS as u8 - turn);
        let solved =
            sampled_empties.filter(|&empties| self.exact_empties.is_some_and(|most| empties <= most));
        let solving_seconds: f64 = solved.map(|empties| seconds_to_solve(empties.into())).sum();
        self.positions_per_play() + solving_seconds * POSITIONS_PER_SECOND
    }

    /// Roughly how many positions the players look at in an average game.
    fn positions_per_play(&self) -> f64 {
        let mean = |players: &[Player]| {
            players.iter().map(Player::positions_per_game).sum::<f64>() / players.len() as f64
        };
        mean(&self.black) + mean(&self.white)
    }
}
