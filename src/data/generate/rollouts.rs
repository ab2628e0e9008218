//! Plays positions out to their end.

use rayon::prelude::*;

use super::Worker;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::Stream;
use crate::play::player::Pairing;
use crate::rules::othello::Board;

/// A game to be played on from a position.
#[derive(Clone, Copy)]
pub struct Rollout {
    pub start: Board,
    /// An index into the list of pairings.
    pub pairing: usize,
    pub stream: Stream,
}

/// Black's final lead in each game, in order. They are played on rayon's threads.
pub fn rollouts(pairings: &[Pairing], games: &[Rollout], control: &Control) -> Result<Vec<i32>> {
    let play = |game: &Rollout| {
        control.stop_if_cancelled()?;
        Worker::with(control.simd(), |worker| {
            let batch = worker.play(pairings[game.pairing], (game.start, &[]), [game.stream].into_iter())?;
            Ok(batch.last_board(0).black_lead())
        })
    };
    games.par_iter().map(play).collect()
}
