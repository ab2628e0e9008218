//! Matches between players, in any game.

mod ratings;
mod statistics;

pub use ratings::{Rating, ratings};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
pub use statistics::{Elo, Sprt, Tally};

use crate::game::{Rules, Side};
use crate::player::Player;
use crate::progress::Progress;
use crate::random::{Purpose, Stream, mix};

pub const MAX_GAMES: u64 = 10_000_000;

pub struct Match<G> {
    pub start: G,
    /// The games of each pair of players.
    pub games: u64,
    /// The random moves with which each opening starts.
    pub opening_moves: u8,
    /// The first player's colour. Otherwise each opening is played with both.
    pub colour: Option<Side>,
    pub sprt: Option<Sprt>,
    pub seed: u64,
}

/// From the first player's side.
pub struct Outcome {
    pub tally: Tally,
    /// The games that differ in their moves, or in who had which colour.
    pub distinct_games: u64,
}

impl<G: Rules> Match<G> {
    /// Openings are played in parallel and counted in order, so the threads change nothing.
    pub fn play(&self, players: [&Player; 2], progress: &dyn Progress) -> Outcome {
        let colours = self.colour.map_or(vec![Side::Black, Side::White], |side| vec![side]);
        let each = colours.len() as u64;
        // A test that may stop at any opening should not play far ahead of it.
        let wave = rayon::current_num_threads() as u64 * if self.sprt.is_some() { 8 } else { 1024 };
        let (mut tally, mut distinct) = (Tally::default(), FxHashSet::default());
        let openings = self.games.div_ceil(each);
        'waves: for first in (0..openings).step_by(wave as usize) {
            let play_opening = |opening: u64| -> Vec<(i32, u64)> {
                let games = (opening * each..self.games).zip(&colours);
                games
                    .map(|(game, &colour)| self.play_game(players, colour, opening, game))
                    .inspect(|_| progress.advance(1))
                    .collect()
            };
            for games in
                (first..openings.min(first + wave)).into_par_iter().map(play_opening).collect::<Vec<_>>()
            {
                tally.add(games.iter().map(|game| game.0));
                distinct.extend(games.iter().map(|game| game.1));
                if self.sprt.is_some_and(|sprt| sprt.accepted(&tally).is_some()) {
                    break 'waves;
                }
            }
        }
        Outcome { tally, distinct_games: distinct.len() as u64 }
    }

    /// The first player's final score, and a hash of the game.
    fn play_game(&self, players: [&Player; 2], colour: Side, opening: u64, game: u64) -> (i32, u64) {
        let (mut openings, mut stream) =
            (Stream::new(Purpose::Opening, self.seed, opening), Stream::new(Purpose::Match, self.seed, game));
        let mut hash = colour as u64;
        let (last, black_score) = self.start.play_out(|position| {
            hash = mix(hash) ^ position.empties().0;
            match position.turn() < self.opening_moves {
                true => openings.pick(position.legal_moves()),
                false => players[usize::from(position.to_move() != colour)].choose(position, &mut stream),
            }
        });
        (colour.sign() * black_score, mix(hash) ^ last.empties().0)
    }
}
