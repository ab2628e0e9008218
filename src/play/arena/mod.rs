//! Matches between players.

mod game;
pub(crate) mod ladder;
mod lockstep;
mod openings;
mod outcome;
mod ratings;
mod round_robin;
mod statistics;

use std::slice;

pub(crate) use game::GameResult;
use game::{GameInPlay, fingerprint_of};
use lockstep::Fixture;
pub use outcome::Outcome;
pub(crate) use ratings::Rating;
use rayon::prelude::*;
pub(crate) use round_robin::{PlayedPair, RoundRobin, rate_pairs};
use rustc_hash::FxHashSet;
use statistics::Scoresheet;
pub(crate) use statistics::Tally;
pub use statistics::{Hypothesis, Sprt};

use crate::base::control::Control;
use crate::base::cpu_time::Stopwatch;
use crate::base::error::{Result, check_range};
use crate::play::player::Player;
use crate::rules::game::{Rules, Side};
use crate::rules::notation::Openings;
use crate::rules::othello::Board;

pub(crate) const MAX_GAMES: u64 = 10_000_000;

/// The openings that each thread is given at a time.
const WAVE: usize = 1024;
/// A test that may stop at any opening should not play far ahead of it.
const SPRT_WAVE: usize = 8;
/// The same in lock-step, where smaller batches would waste a policy's calls.
const LOCKSTEP_SPRT_WAVE: usize = 64;

/// Asking the system for a thread's CPU time at every move would slow quick players down. Those
/// never wait, so the clock does as well. A user's own player might.
fn stopwatch_for<G: Rules>(players: &[&Player], start: &G) -> Stopwatch {
    const QUICK_SECONDS_PER_GAME: f64 = 1e-4;
    let is_quick =
        |player: &&Player| player.is_predictable() && player.seconds_per_game(start) < QUICK_SECONDS_PER_GAME;
    if players.iter().all(is_quick) { Stopwatch::Wall } else { Stopwatch::Thread }
}

/// Adds the games of one opening.
fn record(sheet: &mut Scoresheet, games: &[GameResult], players: [&Player; 2]) {
    let may_replay = !players.iter().any(|player| player.has_random_moves());
    sheet.add(games.iter().map(|game| game.score), may_replay.then(|| fingerprint_of(games)));
}

pub(crate) fn check_games(games: u64) -> Result<()> {
    check_range("games", games, 1..=MAX_GAMES)
}

/// The terms of a match. Its result depends on these and the players, and never on the threads.
///
/// ```
/// use selfplay::arena::Match;
///
/// let outcome = Match::new(200).play(&"table".parse()?, &"random".parse()?)?;
/// assert!(outcome.wins() > 2 * outcome.losses());
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Match {
    /// The number of games, from 1 to ten million.
    pub games: u64,
    /// The random moves with which each opening starts. By default there are 4, and more if neither
    /// player varies its games and 4 would give too few openings.
    pub opening_moves: Option<u8>,
    /// The first player's colour. Otherwise each opening is played with both.
    pub colour: Option<Side>,
    /// The seed of the openings, and of the players' choices among equal moves.
    pub seed: u64,
    pub(crate) openings: Option<Openings>,
    pub(crate) sprt: Option<Sprt>,
}

impl Match {
    /// A match with seed 0, from openings of random moves, each played with both colours.
    pub fn new(games: u64) -> Self {
        Self { games, opening_moves: None, colour: None, seed: 0, openings: None, sprt: None }
    }

    /// Plays the games of Othello on rayon's threads.
    pub fn play(&self, first: &Player, second: &Player) -> Result<Outcome> {
        self.play_from(Board::START, [first, second], &Control::default())
    }

    pub(crate) fn play_from<G: Rules>(
        &self,
        start: G,
        players: [&Player; 2],
        control: &Control,
    ) -> Result<Outcome> {
        self.play_onto(&mut Scoresheet::default(), start, players, control, &mut |_| Ok(()))
    }

    /// Adds to the games that `sheet` has of these players, and tallies them all. `show` is given each
    /// new game that counts, in order.
    fn play_onto<G: Rules>(
        &self,
        sheet: &mut Scoresheet,
        start: G,
        players: [&Player; 2],
        control: &Control,
        show: &mut dyn FnMut(&GameResult) -> Result<()>,
    ) -> Result<Outcome> {
        let used_before = players.map(Player::outside_cpu_seconds);
        let mut outcome = self.play_openings(sheet, start, players, control, show)?;
        for (seat, player) in players.into_iter().enumerate() {
            outcome.cpu_seconds[seat] = match player.outside_cpu_seconds().zip(used_before[seat]) {
                Some((after, before)) => after - before,
                None => outcome.cpu_seconds[seat] * player.threads() as f64,
            };
        }
        Ok(outcome)
    }

    /// Openings are played in parallel and counted in order, so the threads change nothing.
    fn play_openings<G: Rules>(
        &self,
        sheet: &mut Scoresheet,
        start: G,
        players: [&Player; 2],
        control: &Control,
        show: &mut dyn FnMut(&GameResult) -> Result<()>,
    ) -> Result<Outcome> {
        check_games(self.games)?;
        players.iter().try_for_each(|player| player.check(&start))?;
        let openings = self.games.div_ceil(self.colours().len() as u64) as usize;
        let opening_moves = match self.opening_moves {
            _ if self.openings.is_some() => 0,
            Some(moves) => moves,
            None => openings::default_length(&start, players, openings as u64),
        };
        let games_at_once = players.iter().filter_map(|player| player.games_at_once()).min();
        let wave = self.wave(games_at_once);
        let stopwatch = stopwatch_for(&players, &start);

        let mut outcome = Outcome {
            tally: Tally::default(),
            opening_moves,
            distinct_games: 0,
            forfeits: Default::default(),
            cpu_seconds: [0.0; 2],
        };
        let mut distinct = FxHashSet::default();
        'waves: for first in (0..openings).step_by(wave) {
            let indexes = first..openings.min(first + wave);
            let set_up = |opening: usize| self.games_of(start, opening_moves, opening as u64);
            let played = if games_at_once.is_some() {
                let mut fixture = Fixture { opponent: players[1], openings: indexes.map(set_up).collect() };
                lockstep::play(players[0], slice::from_mut(&mut fixture), control)?;
                fixture.results()
            } else {
                let play = |games: Vec<GameInPlay<G>>| -> Result<Vec<GameResult>> {
                    games.into_iter().map(|game| game.play_to_end(players, stopwatch, control)).collect()
                };
                indexes.into_par_iter().with_max_len(4).map(set_up).map(play).collect::<Result<_>>()?
            };
            for games in played {
                games.iter().try_for_each(&mut *show)?;
                distinct.extend(games.iter().map(GameResult::hash));
                record(sheet, &games, players);
                outcome.add_times_and_forfeits(games);
                if self.sprt.is_some_and(|sprt| sprt.accepted(sheet.tally()).is_some()) {
                    break 'waves;
                }
            }
        }
        Ok(Outcome { tally: sheet.tally().clone(), distinct_games: distinct.len() as u64, ..outcome })
    }

    /// The number of openings that are played before any is counted. A policy's batches do not
    /// depend on the threads, since its choices may depend on its batches.
    fn wave(&self, games_at_once: Option<usize>) -> usize {
        let openings_at_once = games_at_once.map(|games| games.div_ceil(self.colours().len()));
        match (openings_at_once, self.sprt) {
            (Some(most), Some(_)) => LOCKSTEP_SPRT_WAVE.min(most),
            (Some(most), None) => WAVE.min(most),
            (None, Some(_)) => SPRT_WAVE * rayon::current_num_threads(),
            (None, None) => WAVE * rayon::current_num_threads(),
        }
    }

    /// The first player's colour in each game of an opening.
    fn colours(&self) -> &[Side] {
        if self.colour.is_some() { self.colour.as_slice() } else { &[Side::Black, Side::White] }
    }

    /// The games of one opening, with its moves made.
    fn games_of<G: Rules>(&self, start: G, opening_moves: u8, opening: u64) -> Vec<GameInPlay<G>> {
        let moves = match &self.openings {
            Some(list) => list.line(self.seed, opening).to_vec(),
            None => openings::random_line(start, opening_moves, self.seed, opening),
        };
        let first_game = opening * self.colours().len() as u64;
        let set_up = |(game, &colour)| GameInPlay::new(start, &moves, colour, self.seed, game);
        (first_game..self.games).zip(self.colours()).map(set_up).collect()
    }
}
