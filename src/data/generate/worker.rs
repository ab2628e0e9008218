//! One thread's share of the games.

use std::cell::RefCell;
use std::ops::Range;

use super::{Settings, Summary};
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::base::simd::{Simd, with_lanes};
use crate::data::record::{GameRecord, Sample};
use crate::play::player::{Chooser, Pairing};
use crate::rules::game::Square;
use crate::rules::othello::Board;
use crate::rules::othello::lockstep::{BATCH, Lockstep};

/// The working memory for playing batches.
pub struct Worker {
    simd: Simd,
    batch: Box<Lockstep>,
    chooser: Chooser,
}

impl Worker {
    /// Lends this thread's worker. Making one costs as much as playing a batch, so it is kept.
    pub fn with<T>(simd: Simd, work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static KEPT: RefCell<Option<Worker>> = const { RefCell::new(None) });
        let kept = KEPT.take().filter(|worker| worker.simd == simd);
        let mut worker =
            kept.unwrap_or_else(|| Self { simd, batch: Lockstep::new(simd), chooser: Chooser::new(simd) });
        let result = work(&mut worker);
        KEPT.set(Some(worker));
        result
    }

    /// Plays up to [`BATCH`] games from `start`, one for each stream. `openings` is empty, or has
    /// the first moves of each.
    pub fn play(
        &mut self,
        pairing: Pairing,
        (start, openings): (Board, &[&[Square]]),
        streams: impl Iterator<Item = Stream>,
    ) -> Result<&Lockstep> {
        self.batch.play(start, streams, |choice| self.chooser.choose(pairing, openings, choice));
        self.chooser.finish().map(|()| &*self.batch)
    }

    /// Fills `records` with the games from `first` on. Each game has an equal share of `samples`,
    /// and leaves untouched those that it does not reach.
    pub fn record(
        &mut self,
        settings: &Settings,
        first: u64,
        records: &mut [GameRecord],
        samples: &mut [Sample],
    ) -> Result<()> {
        let (simd, slots) = (self.simd, samples.len() / records.len());
        self.play_each(settings, first..first + records.len() as u64, |batch, games| {
            with_lanes!(simd, |_| for (lane, &game) in games.iter().enumerate() {
                let index = (game - first) as usize;
                let mut slot = index * slots;
                records[index].read_from(batch, lane, game, settings.every, |sample| {
                    samples[slot] = sample;
                    slot += 1;
                });
            });
        })
    }

    pub fn tally(&mut self, settings: &Settings, games: Range<u64>, summary: &mut Summary) -> Result<()> {
        let simd = self.simd;
        self.play_each(settings, games, |batch, games| {
            let pairing = &mut summary.pairings[settings.pairing_index(games[0])];
            with_lanes!(simd, |_| for lane in 0..games.len() {
                pairing.add(batch.last_board(lane).black_lead());
            });
        })
    }

    /// Plays `games` in batches of one pairing, and shows each to `read` with its games' numbers.
    fn play_each(
        &mut self,
        settings: &Settings,
        games: Range<u64>,
        mut read: impl FnMut(&Lockstep, &[u64]),
    ) -> Result<()> {
        let pairings = settings.pairing_count();
        for first in games.clone().take(pairings) {
            let numbers: Vec<u64> = (first..games.end).step_by(pairings).collect();
            for numbers in numbers.chunks(BATCH) {
                let streams = numbers.iter().map(|&game| Stream::new(Purpose::Game, settings.seed, game));
                let openings: Vec<_> = numbers.iter().map_while(|&game| settings.opening(game)).collect();
                read(self.play(settings.pairing(first), (Board::START, &openings), streams)?, numbers);
            }
        }
        Ok(())
    }
}
