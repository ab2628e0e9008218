//! Plays many games in parallel.

mod rollouts;
mod summary;
mod worker;

use std::ops::Range;

use rayon::prelude::*;
pub(crate) use rollouts::{Rollout, rollouts};
pub use summary::{PairingSummary, Summary};
pub(crate) use worker::Worker;

use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::data::record::{GameRecord, Games, Roster, Sample};
use crate::play::endgame::seconds_to_solve;
use crate::play::player::{MOST_EMPTIES, POSITIONS_PER_SECOND, Pairing, Player};
use crate::rules::game::{Openings, Square};
use crate::rules::othello::lockstep::BATCH;
use crate::rules::othello::{Board, MAX_TURNS};

/// The most games in a run: days of the fastest play, and hundreds of terabytes.
pub(crate) const MAX_GAMES: u64 = 100_000_000_000;

const MAX_PLAYERS: usize = 100;

/// All that decides a run's games and samples. Game `i` depends only on these and on `i`: never on
/// the threads, the instruction set, or which other games are played.
///
/// ```
/// use selfplay::{Simd, generate::Settings, player::Player};
///
/// let mut settings = Settings::default();
/// settings.black = Player::list("table")?;
/// settings.white = Player::list("random")?;
/// let games = settings.play(0..1000, Simd::default())?;
/// let black_wins = games.records.iter().filter(|game| game.last_score() > 0).count();
/// assert!(black_wins > 700);
/// assert_eq!(games.samples[0].turn, 10);
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Settings {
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) openings: Option<Openings>,
    /// The samples with at most this many empty squares, from 0 to 30, get their exact score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exact_empties: Option<u8>,
}

/// The five players in all 25 pairings, with seed 0 and a sample every ten turns.
impl Default for Settings {
    fn default() -> Self {
        let players = Player::list("random,nhand,table,nleast,nmost").expect("built-in names");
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
    /// Plays the games with these numbers on rayon's threads, and keeps them in memory: about 250
    /// bytes a game at the default interval.
    pub fn play(&self, games: Range<u64>, simd: Simd) -> Result<Games> {
        self.play_with_progress(games, simd, &|_| {})
    }

    pub(crate) fn play_with_progress(
        &self,
        games: Range<u64>,
        simd: Simd,
        advance: &(dyn Fn(u64) + Sync),
    ) -> Result<Games> {
        self.check(games.end)?;
        self.check_players()?;
        let count = games.end.saturating_sub(games.start) as usize;
        let (block, slots) = (self.block_games(), MAX_TURNS / usize::from(self.every));
        let mut played = Games { first_game: games.start, ..Games::default() };
        if played.records.try_reserve(count).and_then(|()| played.samples.try_reserve(count * slots)).is_err()
        {
            return Err(Error::Failed(format!("{count} games do not fit in memory")));
        }
        played.records.resize(count, GameRecord::EMPTY);
        played.samples.resize(count * slots, Sample::default());
        let blocks = played.records.par_chunks_mut(block).zip(played.samples.par_chunks_mut(block * slots));
        blocks.enumerate().try_for_each(|(index, (records, samples))| {
            let first = games.start + (index * block) as u64;
            Worker::with(simd, |worker| worker.record(self, first, records, samples))?;
            self.exact_empties.inspect(|&empties| crate::data::label::solve_samples(samples, empties, simd));
            advance(records.len() as u64);
            Ok::<_, Error>(())
        })?;
        // A game that ends early leaves its later slots unused.
        played.samples.retain(|sample| sample.turn != 0);
        Ok(played)
    }

    /// Plays the games with these numbers into `columns`, whose memory is used again. Each game is
    /// a step of progress.
    pub(crate) fn play_columns(
        &self,
        games: Range<u64>,
        control: &crate::Control,
        columns: &mut crate::data::record::Columns,
    ) -> Result<()> {
        control.stop_if_cancelled()?;
        columns.fill_from(&self.play_with_progress(games, control.simd(), &|games| control.advance(games))?);
        Ok(())
    }

    /// As [`summarise`](Self::summarise). Each game is a step of progress.
    pub(crate) fn summarise_under(&self, games: Range<u64>, control: &crate::Control) -> Result<Summary> {
        self.summarise_with_progress(games, control.simd(), &|games| control.advance(games))
    }

    /// Plays the games with these numbers, and keeps only each pairing's results.
    pub fn summarise(&self, games: Range<u64>, simd: Simd) -> Result<Summary> {
        self.summarise_with_progress(games, simd, &|_| {})
    }

    pub(crate) fn summarise_with_progress(
        &self,
        games: Range<u64>,
        simd: Simd,
        advance: &(dyn Fn(u64) + Sync),
    ) -> Result<Summary> {
        self.check(games.end)?;
        self.check_players()?;
        let block = self.block_games() as u64;
        let blocks = (0..games.end.saturating_sub(games.start).div_ceil(block)).into_par_iter();
        let tally = |mut summary, index| {
            let first = games.start + index * block;
            let end = games.end.min(first + block);
            Worker::with(simd, |worker| worker.tally(self, first..end, &mut summary))?;
            advance(end - first);
            Ok(summary)
        };
        blocks
            .try_fold(|| Summary::new(self), tally)
            .try_reduce(|| Summary::new(self), |all, more| Ok(all.merged(more)))
    }

    pub(crate) fn check(&self, games: u64) -> Result<()> {
        let within =
            |what: &str, value: u64, low: u64, high: usize| match (low..=high as u64).contains(&value) {
                true => Ok(()),
                false => Err(Error::Invalid(format!("{what} must be from {low} to {high}, not {value}"))),
            };
        if games > MAX_GAMES {
            return Err(Error::Invalid(format!("a run has at most {MAX_GAMES} games, not {games}")));
        }
        within("the number of Black's players", self.black.len() as u64, 1, MAX_PLAYERS)?;
        within("the number of White's players", self.white.len() as u64, 1, MAX_PLAYERS)?;
        within("the sampling interval", self.every.into(), 1, MAX_TURNS)?;
        within("the empty squares to solve", self.exact_empties.unwrap_or(0).into(), 0, MOST_EMPTIES.into())?;
        within("the number of opening moves", self.opening_moves.into(), 0, MAX_TURNS)
    }

    /// Whether every player can play. One read from a manifest may lack its file.
    pub(crate) fn check_players(&self) -> Result<()> {
        if let Some(openings) = self.openings.as_ref().filter(|openings| !openings.has_moves()) {
            return Err(Error::Failed(format!("these games cannot be replayed without {}", openings.file)));
        }
        self.black.iter().chain(&self.white).try_for_each(|player| player.check(&Board::START))
    }

    pub(crate) fn roster(&self) -> Roster {
        let mut roster = Roster::default();
        for pairing in (0..self.pairing_count() as u64).map(|game| self.pairing(game)) {
            roster.push([&pairing.black.to_string(), &pairing.white.to_string()]);
        }
        roster
    }

    pub(crate) fn pairing_count(&self) -> usize {
        self.black.len() * self.white.len()
    }

    pub(crate) fn pairing_index(&self, game: u64) -> usize {
        (game % self.pairing_count() as u64) as usize
    }

    pub(crate) fn pairing(&self, game: u64) -> Pairing<'_> {
        let (index, whites) = (self.pairing_index(game), self.white.len());
        Pairing {
            black: &self.black[index / whites],
            white: &self.white[index % whites],
            opening_moves: self.opening_moves,
        }
    }

    /// Each pairing goes through the whole list in turn, and no two start at the same place.
    fn opening(&self, game: u64) -> Option<&[Square]> {
        let pairings = self.pairing_count() as u64;
        Some(self.openings.as_ref()?.line(self.seed, game / pairings + game % pairings))
    }

    /// Roughly how many positions the players look at in an average game.
    pub(crate) fn positions_per_game(&self) -> f64 {
        let mean = |players: &[Player]| {
            players.iter().map(Player::positions_per_game).sum::<f64>() / players.len() as f64
        };
        let solved = (self.every..=MAX_TURNS as u8)
            .step_by(self.every.max(1).into())
            .map(|turn| MAX_TURNS as u8 - turn);
        let solved = solved.filter(|&empties| Some(empties) <= self.exact_empties);
        let solving: f64 = solved.map(|empties| seconds_to_solve(empties.into())).sum();
        mean(&self.black) + mean(&self.white) + solving * POSITIONS_PER_SECOND
    }

    /// The games in one task: whole batches of each pairing. A deep search fills the lanes by
    /// itself, so its tasks have fewer games, and even a short run uses every thread.
    fn block_games(&self) -> usize {
        const POSITIONS_PER_BATCH: f64 = 500_000.0;
        const FEWEST_BATCHES: usize = 8;
        let lanes = (POSITIONS_PER_BATCH / self.positions_per_game()) as usize;
        let batches = FEWEST_BATCHES.div_ceil(self.pairing_count());
        self.pairing_count() * lanes.clamp(1, batches * BATCH)
    }
}

#[cfg(test)]
mod tests;
