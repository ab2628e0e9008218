//! Plays positions out to their end.

use rayon::prelude::*;

use super::batches::batch_len;
use super::worker::Worker;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::Stream;
use crate::play::player::{GameEntry, Lineup, Pairing};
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
    let lineup = Lineup::new(pairings.iter().copied());
    let positions: f64 = games.iter().map(|game| pairings[game.pairing].positions_per_game()).sum();
    let len = batch_len(&lineup, positions / games.len().max(1) as f64, games.len());
    let mut leads = vec![0; games.len()];
    games.par_chunks(len).zip(leads.par_chunks_mut(len)).try_for_each(|(games, leads)| {
        let entries: Vec<GameEntry> =
            games.iter().map(|game| GameEntry { pairing: game.pairing, opening: &[] }).collect();
        Worker::with(|worker| {
            worker.batch.set_up(games.len(), |game| (games[game].start, games[game].stream));
            worker.play(&lineup, &entries, None, control)?;
            worker.batch.black_leads(leads);
            Ok::<_, Error>(())
        })
    })?;
    Ok(leads)
}
