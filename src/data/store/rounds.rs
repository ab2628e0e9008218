//! The labelled datasets that `improve` writes while it plays, reads back, and removes.

use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::build::{Build, MadePart};
use super::cursor::StoredPart;
use super::dataset::Dataset;
use super::labelling::{Labelling, ValueRow};
use super::run::Run;
use super::table::DatasetTable;
use super::tables::row_group::damaged;
use super::{existing, stored};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::record::{self, GameRecord, Roster};

/// A game, and the values of its legal moves.
pub struct ValuedGame {
    pub record: GameRecord,
    pub values: Vec<ValueRow>,
}

/// A round's dataset, and the folder that is to hold it.
pub struct RoundOutput<'a> {
    pub run: &'a Run,
    pub labelling: &'a Labelling,
    /// The name of the player of both colours.
    pub player: &'a str,
    pub out: &'a Path,
    /// The name of the work, for its progress.
    pub stage: &'a str,
}

impl RoundOutput<'_> {
    /// Calls `play` with the number of each game that the folder lacks, on several threads. Another
    /// run in the folder is replaced.
    pub fn play(&self, control: &Control, play: impl Fn(u64) -> Result<ValuedGame> + Sync) -> Result<()> {
        let Self { run, labelling, player, out, stage } = *self;
        if stored::read(out).is_err() {
            existing::remove_dataset(out)?;
        }
        let mut roster = Roster::default();
        roster.push([player; 2]);
        let play_all = |games: &Range<u64>| {
            let play_one = |index: usize| play(games.start + index as u64).inspect(|_| control.advance(1));
            let indexes = (0..(games.end - games.start) as usize).into_par_iter();
            indexes.with_max_len(16).map(play_one).collect::<Result<Vec<ValuedGame>>>()
        };
        let build =
            Build { run, labelling: Some(labelling), roster: &roster, out, force: true, stage, control };
        build.fill(|games, writer| {
            let part = writer.write(games, |games, rows| {
                let played = play_all(&games)?;
                let records = played.iter().map(|game| game.record).collect();
                rows.columns.fill_from(&record::replay(games.start, records, run.every(), control.simd())?);
                rows.values.clear();
                rows.values.extend(played.iter().flat_map(|game| &game.values));
                Ok(())
            })?;
            Ok(MadePart { part, summary: run.empty_summary() })
        })?;
        Ok(())
    }
}

impl Dataset {
    /// Something of each game and its values, in order. `convert` gives `None` if they do not fit.
    pub(crate) fn map_valued_games<T: Send>(
        &self,
        control: &Control,
        convert: impl Fn(&GameRecord, &[ValueRow]) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let of_part = |part| {
            let reader = self.reader();
            let path = reader.path_of(reader.file_of(part, DatasetTable::Values)?);
            let mut converted = Vec::new();
            StoredPart { reader, part }.for_each_game_with::<ValueRow>(control, |game, record, values| {
                let misfit =
                    || damaged(&path, format_args!("the values of game {game} do not fit its moves"));
                converted.push(convert(record, values).ok_or_else(misfit)?);
                Ok(())
            })?;
            Ok(converted)
        };
        let of_parts: Vec<Vec<T>> = self.parts().par_iter().map(of_part).collect::<Result<_>>()?;
        Ok(of_parts.into_iter().flatten().collect())
    }
}
