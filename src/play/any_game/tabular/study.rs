//! Learning by playing.

use rayon::prelude::*;

use super::{Checkpoint, MAX_ENTRIES, Table};
use crate::base::control::Control;
use crate::base::random::{Purpose, Stream, mix};
use crate::play::any_game::highest;
use crate::rules::game::{Rules, Side, Square};

/// The chance of trying the least-played move, at the start and at the end of a run.
const EXPLORATION: (f64, f64) = (0.6, 0.2);
const CHECKPOINTS: u64 = 20;
const TRIAL_GAMES: u64 = 2000;

/// A player's name, and how it chooses.
pub struct Opponent<'a, G> {
    pub name: String,
    pub choose: &'a (dyn Fn(&G, &mut Stream) -> Option<Square> + Sync),
}

pub struct Study<'a, G> {
    pub start: G,
    /// The colours to learn. With two, the games alternate.
    pub sides: &'a [Side],
    /// Whom the checkpoints are played against, and the games too unless `against_itself`.
    pub opponent: Opponent<'a, G>,
    pub against_itself: bool,
    pub games: u64,
    pub seed: u64,
}

impl<G: Rules> Study<'_, G> {
    /// Each game depends on the last, so only the checkpoints use more than one thread.
    pub fn run(&self, table: &mut Table, control: &Control) {
        control.start("Learning", self.games);
        let mut played = 0;
        for checkpoint in 0..=CHECKPOINTS {
            // Most is learned early, so the checkpoints are denser there.
            let until = self.games * checkpoint.pow(4) / CHECKPOINTS.pow(4);
            for game in played..until {
                let faded = game as f64 / self.games as f64;
                self.learn_from_game(table, EXPLORATION.0 + faded * (EXPLORATION.1 - EXPLORATION.0));
                control.advance(1);
            }
            if until > played || checkpoint == 0 {
                let trials: Vec<_> = self.sides.iter().map(|&side| self.trial(table, side)).collect();
                table.history.extend(trials);
            }
            played = until;
        }
    }

    fn learn_from_game(&self, table: &mut Table, exploration: f64) {
        let mut stream = Stream::new(Purpose::Study, self.seed, table.games);
        let learner = self.sides[(table.games % self.sides.len() as u64) as usize];
        let mut decisions = Vec::new();
        let (_, black_score) = self.start.play_out(|position| {
            if !self.against_itself && position.to_move() != learner {
                return (self.opponent.choose)(position, &mut stream);
            } else if !table.covers(position) {
                return stream.pick(position.legal_moves());
            }
            let least_played = || {
                highest(position.legal_moves(), |square| {
                    !table.entry(position, square).unwrap_or_default().games
                })
            };
            let moves = if stream.happens(exploration) { least_played() } else { table.best_moves(position) };
            stream.pick(moves).inspect(|&square| decisions.push((*position, square)))
        });
        table.games += 1;

        // From the last move back, each is worth what the best move of the next decision is.
        let (mut next_side, mut next_worth) = (Side::Black, (black_score.signum() + 1) as f32 / 2.0);
        for (position, square) in decisions.into_iter().rev() {
            next_worth = if position.to_move() == next_side { next_worth } else { 1.0 - next_worth };
            next_side = position.to_move();
            let key = position.place(square).key();
            if table.entries.len() < MAX_ENTRIES || table.entries.contains_key(&key) {
                let entry = table.entries.entry(key).or_default();
                entry.games = entry.games.saturating_add(1);
                // A step of n to the power -3/4 forgets early, ill-informed results; a plain mean would not.
                let games = entry.games as f32;
                entry.worth += (next_worth - entry.worth) * games.sqrt().sqrt() / games;
                let known = position.legal_moves().filter_map(|square| table.entry(&position, square));
                next_worth = known.map(|entry| entry.worth).fold(0.0, f32::max);
            }
        }
    }

    /// Plays without exploring or learning.
    fn trial(&self, table: &Table, side: Side) -> Checkpoint {
        let result = |game| {
            let mut stream = Stream::new(Purpose::Match, mix(self.seed) ^ table.games, game);
            let choose = |position: &G| match position.to_move() == side {
                true => stream.pick(table.best_moves(position)),
                false => (self.opponent.choose)(position, &mut stream),
            };
            (side.sign() * self.start.play_out(choose).1).signum()
        };
        // The trials of a short run, or against a slow opponent, must not outweigh it.
        let played = (self.games / CHECKPOINTS).clamp(20, TRIAL_GAMES);
        let results: Vec<i32> = (0..played).into_par_iter().map(result).collect();
        let count = |wanted| results.iter().filter(|&&result| result == wanted).count() as u64;
        Checkpoint {
            games: table.games,
            as_black: side == Side::Black,
            opponent: self.opponent.name.clone(),
            played,
            wins: count(1),
            draws: count(0),
        }
    }
}
