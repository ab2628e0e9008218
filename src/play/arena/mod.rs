//! Matches between players.

mod game;
pub(crate) mod ladder;
mod lockstep;
mod ratings;
mod round_robin;
mod statistics;

use game::GameInPlay;
pub(crate) use game::GameResult;
pub(crate) use ratings::Rating;
use rayon::prelude::*;
pub(crate) use round_robin::{PlayedPair, RoundRobin, rate_pairs};
use rustc_hash::FxHashSet;
pub(crate) use statistics::Tally;
pub use statistics::{Hypothesis, Sprt};

use crate::base::control::Control;
use crate::base::cpu_time::Stopwatch;
use crate::base::error::{Result, check_range};
use crate::base::random::{Purpose, Stream};
use crate::play::player::Player;
use crate::rules::game::{Rules, Side, Square};
use crate::rules::notation::Openings;
use crate::rules::othello::Board;

pub(crate) const MAX_GAMES: u64 = 10_000_000;

/// The openings that each thread is given at a time.
const WAVE: usize = 1024;
/// A test that may stop at any opening should not play far ahead of it.
const SPRT_WAVE: usize = 8;
/// The same in lock-step, where smaller batches would waste a policy's calls.
const LOCKSTEP_SPRT_WAVE: usize = 64;

/// Asking the system for a thread's CPU time at every move would slow quick players down.
fn stopwatch_for<G: Rules>(players: &[&Player], start: &G) -> Stopwatch {
    const QUICK_SECONDS_PER_GAME: f64 = 1e-4;
    let is_quick = |player: &&Player| player.seconds_per_game(start) < QUICK_SECONDS_PER_GAME;
    if players.iter().all(is_quick) { Stopwatch::Wall } else { Stopwatch::Thread }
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
    /// The random moves with which each opening starts.
    pub opening_moves: u8,
    /// The first player's colour. Otherwise each opening is played with both.
    pub colour: Option<Side>,
    /// The seed of the openings, and of the players' choices among equal moves.
    pub seed: u64,
    pub(crate) openings: Option<Openings>,
    pub(crate) sprt: Option<Sprt>,
}

/// How a match ended, from the first player's side.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) tally: Tally,
    /// The games that differ in their moves, or in who had which colour.
    pub(crate) distinct_games: u64,
    /// The first player's, and the second's.
    pub(crate) forfeits: [Forfeits; 2],
    pub(crate) cpu_seconds: [f64; 2],
}

/// The games that one player gave up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forfeits {
    pub games: u64,
    pub first_reason: Option<String>,
}

impl Outcome {
    /// The games that the first player won.
    pub fn wins(&self) -> u64 {
        self.tally.wins
    }

    /// The games that were drawn.
    pub fn draws(&self) -> u64 {
        self.tally.draws
    }

    /// The games that the first player lost.
    pub fn losses(&self) -> u64 {
        self.tally.losses
    }

    /// The games that either player lost because its outside engine resigned or went wrong.
    pub fn forfeits(&self) -> u64 {
        self.forfeits.iter().map(|forfeits| forfeits.games).sum()
    }

    /// Its points a game, from 0 to 1. A draw is half a point.
    pub fn score(&self) -> f64 {
        self.tally.score()
    }

    /// Its lead in Elo, unless it won or lost every game.
    pub fn elo(&self) -> Option<f64> {
        self.tally.elo().value
    }

    fn add_opening(&mut self, games: Vec<GameResult>) {
        self.tally.add(games.iter().map(|game| game.score));
        for game in games {
            for (total, thinking) in self.cpu_seconds.iter_mut().zip(game.thinking) {
                *total += thinking.as_secs_f64();
            }
            if let Some(reason) = game.forfeit {
                let of_loser = &mut self.forfeits[usize::from(game.score > 0)];
                of_loser.games += 1;
                of_loser.first_reason.get_or_insert(reason);
            }
        }
    }
}

impl Match {
    /// A match with seed 0, from openings of four random moves, each played with both colours.
    pub fn new(games: u64) -> Self {
        Self { games, opening_moves: 4, colour: None, seed: 0, openings: None, sprt: None }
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
        self.play_showing(start, players, control, &mut |_| Ok(()))
    }

    /// `show` is given each game that counts, in order.
    pub(crate) fn play_showing<G: Rules>(
        &self,
        start: G,
        players: [&Player; 2],
        control: &Control,
        show: &mut dyn FnMut(&GameResult) -> Result<()>,
    ) -> Result<Outcome> {
        let used_before = players.map(Player::outside_cpu_seconds);
        let mut outcome = self.play_openings(start, players, control, show)?;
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
        start: G,
        players: [&Player; 2],
        control: &Control,
        show: &mut dyn FnMut(&GameResult) -> Result<()>,
    ) -> Result<Outcome> {
        check_games(self.games)?;
        players.iter().try_for_each(|player| player.check(&start))?;
        let openings = self.games.div_ceil(self.colours().len() as u64) as usize;
        let in_lockstep = players.iter().any(|player| player.is_policy());
        let wave = self.wave(in_lockstep);
        let stopwatch = stopwatch_for(&players, &start);

        let mut outcome = Outcome {
            tally: Tally::default(),
            distinct_games: 0,
            forfeits: Default::default(),
            cpu_seconds: [0.0; 2],
        };
        let mut distinct = FxHashSet::default();
        for first in (0..openings).step_by(wave) {
            let indexes = first..openings.min(first + wave);
            let set_up = |opening: usize| self.games_of(start, opening as u64);
            let played = if in_lockstep {
                lockstep::play(indexes.map(set_up).collect(), players, control)?
            } else {
                let play = |games: Vec<GameInPlay<G>>| -> Result<Vec<GameResult>> {
                    games.into_iter().map(|game| game.play_to_end(players, stopwatch, control)).collect()
                };
                indexes.into_par_iter().with_max_len(4).map(set_up).map(play).collect::<Result<_>>()?
            };
            for games in played {
                games.iter().try_for_each(&mut *show)?;
                distinct.extend(games.iter().map(GameResult::hash));
                outcome.distinct_games = distinct.len() as u64;
                outcome.add_opening(games);
                if self.sprt.is_some_and(|sprt| sprt.accepted(&outcome.tally).is_some()) {
                    return Ok(outcome);
                }
            }
        }
        Ok(outcome)
    }

    /// The number of openings that are played before any is counted. A policy's batches do not
    /// depend on the threads, since its choices may depend on its batches.
    fn wave(&self, in_lockstep: bool) -> usize {
        match (in_lockstep, self.sprt) {
            (true, Some(_)) => LOCKSTEP_SPRT_WAVE,
            (true, None) => WAVE,
            (false, Some(_)) => SPRT_WAVE * rayon::current_num_threads(),
            (false, None) => WAVE * rayon::current_num_threads(),
        }
    }

    /// The first player's colour in each game of an opening.
    fn colours(&self) -> &[Side] {
        if self.colour.is_some() { self.colour.as_slice() } else { &[Side::Black, Side::White] }
    }

    /// The games of one opening, with its moves made.
    fn games_of<G: Rules>(&self, start: G, opening: u64) -> Vec<GameInPlay<G>> {
        let moves = self.opening(start, opening);
        let first_game = opening * self.colours().len() as u64;
        let set_up = |(game, &colour)| GameInPlay::new(start, &moves, colour, self.seed, game);
        (first_game..self.games).zip(self.colours()).map(set_up).collect()
    }

    fn opening<G: Rules>(&self, mut position: G, index: u64) -> Vec<Square> {
        if let Some(openings) = &self.openings {
            return openings.line(self.seed, index).to_vec();
        }
        let mut stream = Stream::new(Purpose::Opening, self.seed, index);
        let mut moves = Vec::new();
        for _ in 0..self.opening_moves {
            let Some(square) = stream.pick(position.legal_moves()) else { break };
            position = position.place(square).after_forced_pass();
            moves.push(square);
        }
        moves
    }
}
