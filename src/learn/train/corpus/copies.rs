//! Copies of a game on both sides of the split.
//!
//! A generated game that repeats another is a fair draw from its players. An imported one is more
//! likely one game that was recorded twice, and a model that has seen it is not tested by it.

use rustc_hash::FxHashMap;

use super::{Corpus, TrainTest};
use crate::base::error::Result;
use crate::base::random::mix;
use crate::data::record::Sample;
use crate::data::store::{Dataset, Sampling, Source};
use crate::learn::spec::options::SplitBy;
use crate::learn::stats::observation::Observation;
use crate::rules::othello::MAX_TURNS;

impl Corpus<'_> {
    /// The test games that have a copy among the training games, in any rotation or reflection, where
    /// one of the copies was imported.
    pub fn copied_test_games(&self) -> Result<u64> {
        let datasets = self.members.iter().map(|member| member.dataset);
        let (imported, generated): (Vec<&Dataset>, _) =
            datasets.partition(|dataset| matches!(dataset.run().source, Source::Imported(_)));
        if imported.is_empty() || self.options.split != SplitBy::Game {
            return Ok(0);
        }
        self.control.start("Looking for copies", self.games);
        let mut copies: FxHashMap<u64, TrainTest<u32>> = FxHashMap::default();
        for dataset in imported {
            self.visit_game_keys(dataset, |key, is_test| *copies.entry(key).or_default().side(is_test) += 1)?;
        }
        for dataset in generated {
            self.visit_game_keys(dataset, |key, is_test| {
                copies.entry(key).and_modify(|count| *count.side(is_test) += 1);
            })?;
        }
        Ok(copies.values().filter(|count| count.train > 0).map(|count| u64::from(count.test)).sum())
    }

    /// Visits a hash of each game's positions and result, and whether it is a test game.
    fn visit_game_keys(&self, dataset: &Dataset, mut visit: impl FnMut(u64, bool)) -> Result<()> {
        // A table of samples has no moves, so then games are known by the turns that all datasets have.
        let suits_all =
            |every: &u8| self.runs.iter().all(|run| run.has_moves() || every.is_multiple_of(run.every()));
        let every = (1..=MAX_TURNS as u8).find(suits_all).unwrap_or(self.stride);
        for part in dataset.parts() {
            dataset.visit_samples(part, Sampling { every, exact: false }, self.control, |samples| {
                for game in samples.chunk_by(|a, b| a.game == b.game) {
                    if let Some(key) = game_key(game, every) {
                        visit(key, self.is_held_out(dataset.run(), game[0].game));
                    }
                }
            })?;
            self.control.advance(part.games.rows);
        }
        Ok(())
    }
}

/// `None` if the game has no sample at any multiple of `every`.
fn game_key(samples: &[Sample], every: u8) -> Option<u64> {
    let wanted = samples.iter().filter(|sample| sample.turn.is_multiple_of(every));
    let keys = wanted.map(|sample| Observation::of_sample(sample).position_key());
    let of_positions = keys.reduce(|earlier, key| mix(earlier) ^ key)?;
    Some(mix(of_positions) ^ u64::from(samples[0].last_score.cast_unsigned()))
}
