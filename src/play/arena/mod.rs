//! Matches between players.

mod ratings;
mod statistics;

pub(crate) use ratings::{Rating, ratings};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
pub(crate) use statistics::{Elo, Sprt, Tally};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, Stream, mix};
use crate::play::player::Player;
use crate::rules::game::{Next, Openings, Rules, Side, Square};
use crate::rules::othello::Board;

pub(crate) const MAX_GAMES: u64 = 10_000_000;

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

    /// Its points a game, from 0 to 1. A draw is half a point.
    pub fn score(&self) -> f64 {
        self.tally.score()
    }

    /// Its lead in Elo, unless it won or lost every game.
    pub fn elo(&self) -> Option<f64> {
        self.tally.elo().value
    }
}

impl Match {
    /// A match with seed 0, from openings of four random moves, each played with both colours.
    pub fn new(games: u64) -> Self {
        Self { games, opening_moves: 4, colour: None, seed: 0, openings: None, sprt: None }
    }

    /// Plays the games of Othello on rayon's threads.
    pub fn play(&self, first: &Player, second: &Player) -> Result<Outcome> {
        self.play_from(Board::START, [first, second], &crate::Control::default())
    }

    /// Openings are played in parallel and counted in order, so the threads change nothing.
    pub(crate) fn play_from<G: Rules>(
        &self,
        start: G,
        players: [&Player; 2],
        control: &Control,
    ) -> Result<Outcome> {
        if !(1..=MAX_GAMES).contains(&self.games) {
            return Err(Error::Invalid(format!(
                "a match has from 1 to {MAX_GAMES} games, not {}",
                self.games
            )));
        }
        players.iter().try_for_each(|player| player.check(&start))?;
        let colours = self.colour.map_or(vec![Side::Black, Side::White], |side| vec![side]);
        let each = colours.len() as u64;
        // A test that may stop at any opening should not play far ahead of it.
        let wave = rayon::current_num_threads() as u64 * if self.sprt.is_some() { 8 } else { 1024 };
        let (mut tally, mut distinct) = (Tally::default(), FxHashSet::default());
        let openings = self.games.div_ceil(each);
        'waves: for first in (0..openings).step_by(wave as usize) {
            let play_opening = |opening: u64| -> Result<Vec<(i32, u64)>> {
                let moves = self.opening(start, opening);
                (opening * each..self.games)
                    .zip(&colours)
                    .map(|(game, &colour)| self.play_game(start, &moves, players, colour, game, control))
                    .inspect(|_| control.advance(1))
                    .collect()
            };
            let wave = (first as usize..openings.min(first + wave) as usize).into_par_iter().with_max_len(4);
            for games in wave.map(|opening| play_opening(opening as u64)).collect::<Result<Vec<_>>>()? {
                tally.add(games.iter().map(|game| game.0));
                distinct.extend(games.iter().map(|game| game.1));
                if self.sprt.is_some_and(|sprt| sprt.accepted(&tally).is_some()) {
                    break 'waves;
                }
            }
        }
        Ok(Outcome { tally, distinct_games: distinct.len() as u64 })
    }

    fn opening<G: Rules>(&self, mut position: G, index: u64) -> Vec<Square> {
        if let Some(openings) = &self.openings {
            return openings.line(self.seed, index).to_vec();
        }
        let mut stream = Stream::new(Purpose::Opening, self.seed, index);
        let random_move = |_| {
            let square = stream.pick(position.legal_moves())?;
            position = position.place(square).after_forced_pass();
            Some(square)
        };
        (0..self.opening_moves).map_while(random_move).collect()
    }

    /// The first player's final score, and a hash of the game.
    fn play_game<G: Rules>(
        &self,
        mut position: G,
        opening: &[Square],
        players: [&Player; 2],
        colour: Side,
        game: u64,
        control: &Control,
    ) -> Result<(i32, u64)> {
        let (mut stream, mut history) = (Stream::new(Purpose::Match, self.seed, game), Vec::new());
        loop {
            let square = match position.next() {
                Next::Over { black_score } => {
                    let fold = |hash, square: &Square| mix(hash) ^ square.bit();
                    return Ok((colour.sign() * black_score, history.iter().fold(colour as u64, fold)));
                }
                Next::Pass => None,
                Next::Moves(_) if history.len() < opening.len() => Some(opening[history.len()]),
                Next::Moves(_) => players[usize::from(position.to_move() != colour)].choose_after(
                    &position,
                    &history,
                    &mut stream,
                    control,
                )?,
            };
            history.extend(square);
            position = square.map_or(position.pass(), |square| position.place(square));
        }
    }
}
