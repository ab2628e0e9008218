//! The three forms in which games are given: as rows, as columns, and as a summary.

use std::cell::Cell;
use std::ops::Range;

use rayon::prelude::*;

use super::batches::Batches;
use super::{Settings, Summary};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::simd::{Simd, with_lanes};
use crate::data::generate::label;
use crate::data::record::Columns;
use crate::data::record::{GameRecord, Games, Sample};
use crate::rules::othello::MAX_TURNS;

impl Settings {
    /// Plays the games with these numbers on rayon's threads, and keeps them in memory: about 250
    /// bytes a game at the default interval.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a player cannot play or fails, or the games do not fit in memory.
    pub fn play(&self, games: Range<u64>, simd: Simd) -> Result<Games> {
        self.play_under(games, &Control::default().with_simd(simd))
    }

    /// As [`play`](Self::play). Each game is a step of progress.
    pub(crate) fn play_under(&self, games: Range<u64>, control: &Control) -> Result<Games> {
        let batches = Batches::new(self, games.clone(), self.positions_per_game(), control)?;
        let count = games.end.saturating_sub(games.start) as usize;
        let slots = MAX_TURNS / usize::from(self.every);
        let mut records = Vec::new();
        let mut samples = Vec::new();
        if records.try_reserve(count).is_err() || samples.try_reserve(count * slots).is_err() {
            return Err(Error::failed(format!("{count} games do not fit in memory")));
        }
        records.resize(count, GameRecord::EMPTY);
        samples.resize(count * slots, Sample::default());

        let record_shares = records.par_chunks_mut(batches.batch_len);
        let sample_shares = samples.par_chunks_mut(batches.batch_len * slots);
        batches.par_iter().zip(record_shares.zip(sample_shares)).try_for_each(
            |(games, (records, samples))| self.fill_rows(&batches, games, records, samples, control),
        )?;
        // A game that ends early leaves its later slots unused.
        samples.retain(|sample| sample.turn != 0);
        Ok(Games { first_game: games.start, records, samples })
    }

    /// Plays one batch. Each game has an equal share of `samples`.
    fn fill_rows(
        &self,
        batches: &Batches,
        games: Range<u64>,
        records: &mut [GameRecord],
        samples: &mut [Sample],
        control: &Control,
    ) -> Result<()> {
        let first = games.start;
        let shares = samples.chunks_mut(MAX_TURNS / usize::from(self.every));
        batches.play(games, Some(self.every), |batch| {
            let rows = records.iter_mut().zip(shares).enumerate();
            with_lanes!(control.simd(), |_| for (game, (record, slots)) in rows {
                *record = GameRecord::of_batch(batch, game);
                for (slot, sample) in slots.iter_mut().zip(Sample::of_batch(batch, first, game, self.every)) {
                    *slot = sample;
                }
            });
        })?;
        if let Some(empties) = self.exact_empties {
            label::solve_rows(samples, empties, control)?;
        }
        control.advance(records.len() as u64);
        Ok(())
    }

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
        if is_quick || rayon::current_num_threads() == 1 {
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
        batches.play(games, Some(self.every), |batch| {
            with_lanes!(control.simd(), |_| columns.append_batch(batch, self.every));
        })?;
        if let Some(empties) = self.exact_empties {
            label::solve_new_samples(&mut columns.samples, empties, control)?;
        }
        control.advance(count);
        Ok(())
    }

    /// Plays the games with these numbers, and keeps only each pairing's results.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or a player cannot play or fails.
    pub fn summarise(&self, games: Range<u64>, simd: Simd) -> Result<Summary> {
        self.summarise_under(games, &Control::default().with_simd(simd))
    }

    /// As [`summarise`](Self::summarise). Each game is a step of progress.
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
        batches
            .par_iter()
            .try_fold(|| Summary::new(self), add_batch)
            .try_reduce(|| Summary::new(self), |all, more| Ok(all.merged(more)))
    }
}
