//! The games of a study: those that it learns from, and the trials that measure it.

use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream, mix};
use crate::play::model::tabular::{Checkpoint, MAX_MOVES, StudyTable};
use crate::play::small::study::Study;
use crate::rules::game::{Rules, Side, Square, Squares};

/// The chance of trying the least-played move, at the start and at the end of a run.
const FIRST_EXPLORATION: f64 = 0.6;
const LAST_EXPLORATION: f64 = 0.2;

/// A move that the learner chose.
struct Decision<G> {
    position: G,
    square: Square,
}

fn pick(stream: &mut Stream, moves: Squares) -> Square {
    stream.pick(moves).expect("a game asks only where there is a move")
}

impl<G: Rules> Study<'_, G> {
    /// Plays the run's game of this number. If that fails, the table is as it was.
    pub(super) fn learn_from_game(&self, table: &mut StudyTable, game: u64, control: &Control) -> Result<()> {
        control.stop_if_cancelled()?;
        let faded = game as f64 / self.games as f64;
        let exploration = FIRST_EXPLORATION + faded * (LAST_EXPLORATION - FIRST_EXPLORATION);
        let learner = self.sides[(table.games % self.sides.len() as u64) as usize];
        let mut stream = Stream::new(Purpose::Study, self.seed, table.games);
        let mut decisions = Vec::new();
        let ending = self.start.play_out(|&position| {
            if !self.against_itself && position.to_move() != learner {
                return self.opponent.choose(&position, &[], &mut stream, control);
            } else if !table.covers(&position) {
                return Ok(pick(&mut stream, position.legal_moves()));
            }
            let explores = stream.happens(exploration);
            let moves =
                if explores { table.least_played_moves(&position) } else { table.best_moves(&position) };
            let square = pick(&mut stream, moves);
            decisions.push(Decision { position, square });
            Ok(square)
        })?;
        table.learn(&decisions, ending.black_score);
        Ok(())
    }

    /// Plays `played` games without exploring or learning.
    pub(super) fn trial(
        &self,
        table: &StudyTable,
        side: Side,
        played: u64,
        control: &Control,
    ) -> Result<Checkpoint> {
        let final_score = |game| {
            let mut stream = Stream::new(Purpose::Match, mix(self.seed) ^ table.games, game);
            let ending = self.start.play_out(|position| {
                if position.to_move() == side {
                    Ok(pick(&mut stream, table.best_moves(position)))
                } else {
                    self.opponent.choose(position, &[], &mut stream, control)
                }
            })?;
            Ok(side.sign() * ending.black_score)
        };
        let scores: Vec<i32> = (0..played).into_par_iter().map(final_score).collect::<Result<_>>()?;
        Ok(Checkpoint {
            games: table.games,
            side,
            opponent: self.opponent.to_string(),
            played,
            wins: scores.iter().filter(|&&score| score > 0).count() as u64,
            draws: scores.iter().filter(|&&score| score == 0).count() as u64,
        })
    }
}

impl StudyTable {
    /// From the last move back, each is drawn towards the worth of the next decision's best move.
    fn learn<G: Rules>(&mut self, decisions: &[Decision<G>], black_score: i32) {
        self.games += 1;
        let mut target = (black_score.signum() + 1) as f32 / 2.0;
        let mut target_is_for = Side::Black;
        for Decision { position, square } in decisions.iter().rev() {
            if position.to_move() != target_is_for {
                target = 1.0 - target;
                target_is_for = position.to_move();
            }
            let key = position.place(*square).key();
            if self.moves.len() >= MAX_MOVES && !self.moves.contains_key(&key) {
                continue;
            }
            let record = self.moves.entry(key).or_default();
            record.games = record.games.saturating_add(1);
            // A step of n to the power -3/4 forgets early, ill-informed results; a plain mean would not.
            let games = record.games as f32;
            record.worth += (target - record.worth) * games.sqrt().sqrt() / games;
            let known = position.legal_moves().filter_map(|square| self.record(position, square));
            target = known.map(|record| record.worth).fold(0.0, f32::max);
        }
    }
}
