//! Matches between players.

mod ratings;
mod round_robin;
mod statistics;

pub(crate) use ratings::Rating;
use rayon::prelude::*;
pub(crate) use round_robin::{PlayedPair, RoundRobin, rate_pairs};
use rustc_hash::FxHashSet;
pub(crate) use statistics::Tally;
pub use statistics::{Hypothesis, Sprt};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, Stream, mix};
use crate::play::player::{MoveError, Player};
use crate::rules::game::{Openings, Rules, Side, Square};
use crate::rules::othello::Board;

pub(crate) const MAX_GAMES: u64 = 10_000_000;

/// The openings that each thread is given at a time.
const WAVE: usize = 1024;
/// A test that may stop at any opening should not play far ahead of it.
const SPRT_WAVE: usize = 8;

pub(crate) fn check_games(games: u64) -> Result<()> {
    if (1..=MAX_GAMES).contains(&games) {
        return Ok(());
    }
    Err(Error::Invalid(format!("a match has from 1 to {MAX_GAMES} games, not {games}")))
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
}

/// The games that one player gave up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forfeits {
    pub games: u64,
    pub first_reason: Option<String>,
}

/// One game, from the first player's side.
struct GameResult {
    /// Above zero for a win.
    score: i32,
    /// Of the moves and the colours.
    hash: u64,
    /// Why the loser gave up, if it did.
    forfeit: Option<String>,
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

    /// Openings are played in parallel and counted in order, so the threads change nothing.
    pub(crate) fn play_from<G: Rules>(
        &self,
        start: G,
        players: [&Player; 2],
        control: &Control,
    ) -> Result<Outcome> {
        check_games(self.games)?;
        players.iter().try_for_each(|player| player.check(&start))?;
        let openings = self.games.div_ceil(self.colours().len() as u64) as usize;
        let wave = rayon::current_num_threads() * if self.sprt.is_some() { SPRT_WAVE } else { WAVE };

        let mut outcome =
            Outcome { tally: Tally::default(), distinct_games: 0, forfeits: Default::default() };
        let mut distinct = FxHashSet::default();
        for first in (0..openings).step_by(wave) {
            let played: Vec<Vec<GameResult>> = (first..openings.min(first + wave))
                .into_par_iter()
                .with_max_len(4)
                .map(|opening| self.play_opening(start, opening as u64, players, control))
                .collect::<Result<_>>()?;
            for games in played {
                distinct.extend(games.iter().map(|game| game.hash));
                outcome.distinct_games = distinct.len() as u64;
                outcome.add_opening(games);
                if self.sprt.is_some_and(|sprt| sprt.accepted(&outcome.tally).is_some()) {
                    return Ok(outcome);
                }
            }
        }
        Ok(outcome)
    }

    /// The first player's colour in each game of an opening.
    fn colours(&self) -> &[Side] {
        if self.colour.is_some() { self.colour.as_slice() } else { &[Side::Black, Side::White] }
    }

    fn play_opening<G: Rules>(
        &self,
        start: G,
        opening: u64,
        players: [&Player; 2],
        control: &Control,
    ) -> Result<Vec<GameResult>> {
        let moves = self.opening(start, opening);
        let first_game = opening * self.colours().len() as u64;
        let mut results = Vec::new();
        for (game, &colour) in (first_game..self.games).zip(self.colours()) {
            let stream = Stream::new(Purpose::Match, self.seed, game);
            results.push(play_game(start, &moves, players, colour, stream, control)?);
            control.advance(1);
        }
        Ok(results)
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

/// `colour` is the first player's.
fn play_game<G: Rules>(
    start: G,
    opening: &[Square],
    [first, second]: [&Player; 2],
    colour: Side,
    mut stream: Stream,
    control: &Control,
) -> Result<GameResult> {
    control.stop_if_cancelled()?;
    let mut history = Vec::with_capacity(start.open().len());
    let mut first_is_to_move = true;
    let ending = start.play_out(|position| {
        first_is_to_move = position.to_move() == colour;
        let player = if first_is_to_move { first } else { second };
        let square = match opening.get(history.len()) {
            Some(&square) => square,
            None => {
                player.choose_or_forfeit(position, &history, &mut stream, control)?.expect("there is a move")
            }
        };
        history.push(square);
        Ok(square)
    });
    let hash = history.iter().fold(colour as u64, |hash, square| mix(hash) ^ square.bit());
    match ending {
        Ok(ending) => Ok(GameResult { score: colour.sign() * ending.black_score, hash, forfeit: None }),
        Err(MoveError::Forfeit(reason)) => {
            Ok(GameResult { score: if first_is_to_move { -1 } else { 1 }, hash, forfeit: Some(reason) })
        }
        Err(MoveError::Fatal(cause)) => Err(cause),
    }
}
