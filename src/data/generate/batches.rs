//! Divides a run's games into batches, and plays them.

use std::ops::Range;

use rayon::prelude::*;

use super::Settings;
use super::worker::Worker;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::base::simd::with_lanes;
use crate::play::player::{GameEntry, Lineup, PolicyRow};
use crate::rules::othello::Board;
use crate::rules::othello::lockstep::{Lockstep, WIDEST_BLOCK};

/// The work in a batch, at most: a few hundredths of a second, so that threads finish together.
const MOST_POSITIONS: f64 = 4e6;

/// The blocks in a batch, at most, which keeps it in the second-level cache.
const MOST_BLOCKS: usize = 5;

/// The games in a batch, at most, of players who choose for all of them in one call.
pub const GAMES_TOGETHER: usize = 1024;

/// Fewer quick games than this are not worth another thread.
const FEWEST_SHARED: usize = 128;

/// The number of games in each batch of a run of `games`. It changes no game.
pub fn batch_len(lineup: &Lineup, positions_per_game: f64, games: usize) -> usize {
    if let Some(most) = lineup.games_at_once() {
        return most.min(GAMES_TOGETHER);
    }
    // Each search should get a block's worth of games at every step, and the random player has a
    // share too.
    let widest = WIDEST_BLOCK * (lineup.search_count() + 1).min(MOST_BLOCKS);
    let mut len = ((MOST_POSITIONS / positions_per_game) as usize).clamp(1, widest);
    if len > WIDEST_BLOCK {
        len -= len % WIDEST_BLOCK;
    }
    if games < 2 * len {
        len = len.min(games.div_ceil(rayon::current_num_threads()).max(FEWEST_SHARED));
    }
    len
}

/// Some games of a run, ready to be played batch by batch.
pub struct Batches<'a> {
    settings: &'a Settings,
    lineup: Lineup<'a>,
    games: Range<u64>,
    /// The games in every batch but the last.
    pub batch_len: usize,
    /// Whether no move needs choosing.
    pub is_all_random: bool,
    control: &'a Control,
}

impl<'a> Batches<'a> {
    /// `positions_per_game` measures all the work that a game will bring.
    pub fn new(
        settings: &'a Settings,
        games: Range<u64>,
        positions_per_game: f64,
        control: &'a Control,
    ) -> Result<Self> {
        settings.check(games.end)?;
        settings.check_players()?;
        let games = games.start.min(games.end)..games.end;
        let lineup = Lineup::new(settings.pairings());
        let count = usize::try_from(games.end - games.start).unwrap_or(usize::MAX);
        Ok(Self {
            batch_len: batch_len(&lineup, positions_per_game, count),
            is_all_random: lineup.is_all_random() && settings.openings.is_none(),
            settings,
            lineup,
            games,
            control,
        })
    }

    pub fn count(&self) -> usize {
        (self.games.end - self.games.start).div_ceil(self.batch_len as u64) as usize
    }

    /// The numbers of one batch's games.
    pub fn games_of(&self, batch: usize) -> Range<u64> {
        let first = self.games.start + batch as u64 * self.batch_len as u64;
        first..self.games.end.min(first + self.batch_len as u64)
    }

    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = Range<u64>> {
        (0..self.count()).into_par_iter().map(|batch| self.games_of(batch))
    }

    /// Plays one batch on this thread, and shows it to `read`. It gives the policies of any searches.
    pub fn play(
        &self,
        games: Range<u64>,
        sample_every: Option<u8>,
        read: impl FnOnce(&Lockstep),
    ) -> Result<Vec<PolicyRow>> {
        self.control.stop_if_cancelled()?;
        let simd = self.control.simd();
        let seed = self.settings.seed;
        let len = (games.end - games.start) as usize;
        let start = |index| (Board::START, Stream::new(Purpose::Game, seed, games.start + index as u64));
        Worker::with(|worker| {
            with_lanes!(simd, |_| worker.batch.set_up(len, start));
            let mut policies = Vec::new();
            if self.is_all_random {
                worker.batch.play(simd, sample_every, None)?;
            } else {
                policies =
                    worker.play(&self.lineup, &self.entries(games.clone()), sample_every, self.control)?;
                policies.iter_mut().for_each(|row| row.game += games.start);
            }
            read(&worker.batch);
            Ok(policies)
        })
    }

    fn entries(&self, games: Range<u64>) -> Vec<GameEntry<'a>> {
        let entry = |game| GameEntry {
            pairing: self.settings.pairing_index(game),
            opening: self.settings.opening(game).unwrap_or_default(),
        };
        games.map(entry).collect()
    }
}
