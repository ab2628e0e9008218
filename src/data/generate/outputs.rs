//! The forms in which games are given: as columns, as a summary, and as a hash of each.

use std::cell::Cell;
use std::ops::Range;

use rayon::prelude::*;

use super::batches::Batches;
use super::{Settings, Summary};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::with_lanes;
use crate::data::generate::label;
use crate::data::record::{Columns, GameRecord};

impl Settings {
    /// Plays the games with these numbers into `columns`, whose memory is used again. Each game is
    /// a step of progress.
    pub(crate) fn play_columns(
        &self,
        games: Range<u64>,
        control: &Control,
        columns: &mut Columns,
    ) -> Result<()> {
        thread_local!(static KEPT_PIECES: Cell<Vec<Columns>> = const { Cell::new(Vec::new()) });
        let batches = Batches::new(self, games.clone(), self.positions_per_game(), control)?;
        columns.clear(games.start);

        // Random games take little longer to play than to copy from another thread.
        let is_quick = batches.is_all_random && self.exact_empties.is_none();
        if is_quick || self.plays_together() || rayon::current_num_threads() == 1 {
            for batch in 0..batches.count() {
                self.append_columns(&batches, batches.games_of(batch), columns, control)?;
            }
            return Ok(());
        }

        let mut pieces = KEPT_PIECES.take();
        pieces.resize_with(batches.count(), Columns::default);
        batches.par_iter().zip(&mut pieces).with_max_len(1).try_for_each(|(games, piece)| {
            piece.clear(games.start);
            self.append_columns(&batches, games, piece, control)
        })?;
        for piece in &pieces {
            columns.append(piece);
        }
        KEPT_PIECES.set(pieces);
        Ok(())
    }

    fn append_columns(
        &self,
        batches: &Batches,
        games: Range<u64>,
        columns: &mut Columns,
        control: &Control,
    ) -> Result<()> {
        let count = games.end - games.start;
        let policies = batches.play(games, Some(self.every), |batch| {
            with_lanes!(control.simd(), |_| columns.append_batch(batch, self.every));
        })?;
        columns.policies.extend(policies);
        if let Some(empties) = self.exact_empties {
            label::solve_new_samples(&mut columns.samples, empties, control)?;
        }
        control.advance(count);
        Ok(())
    }

    /// Plays the games with these numbers, and visits what `key` makes of each number and record. Each
    /// game is a step of progress.
    pub(crate) fn visit_played(
        &self,
        games: Range<u64>,
        control: &Control,
        key: &(dyn Fn(u64, &GameRecord) -> Option<u64> + Sync),
        visit: &mut dyn FnMut(u64),
    ) -> Result<()> {
        const GAMES_AT_ONCE: u64 = 1 << 20;
        for first in games.clone().step_by(GAMES_AT_ONCE as usize) {
            let wave = first..games.end.min(first + GAMES_AT_ONCE);
            let batches = Batches::new(self, wave, self.positions_per_play(), control)?;
            let keys_of = |games: Range<u64>| {
                let mut keys = Vec::new();
                batches.play(games.clone(), Some(self.every), |batch| {
                    let numbered = games.clone().enumerate();
                    keys.extend(
                        numbered.filter_map(|(lane, game)| key(game, &GameRecord::of_batch(batch, lane))),
                    );
                })?;
                control.advance(games.end - games.start);
                Ok(keys)
            };
            let keys: Vec<Vec<u64>> = batches.par_iter().map(keys_of).collect::<Result<_>>()?;
            keys.into_iter().flatten().for_each(&mut *visit);
        }
        Ok(())
    }

    /// Plays the games with these numbers, and keeps only each pairing's results. Each game is a step of
    /// progress.
    pub(crate) fn summarise_under(&self, games: Range<u64>, control: &Control) -> Result<Summary> {
        let batches = Batches::new(self, games, self.positions_per_play(), control)?;
        let add_batch = |mut summary: Summary, games: Range<u64>| {
            batches.play(games.clone(), None, |batch| {
                let mut last_scores = vec![0; batch.len()];
                with_lanes!(control.simd(), |_| batch.black_leads(&mut last_scores));
                summary.add_all(games.start, last_scores);
            })?;
            control.advance(games.end - games.start);
            Ok(summary)
        };
        if self.plays_together() {
            return (0..batches.count())
                .map(|batch| batches.games_of(batch))
                .try_fold(Summary::new(self), add_batch);
        }
        batches
            .par_iter()
            .try_fold(|| Summary::new(self), add_batch)
            .try_reduce(|| Summary::new(self), |all, more| Ok(all.merged(more)))
    }
}
