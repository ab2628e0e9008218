//! Reads a dataset's games with all their columns, and copies some of them into a new one.

use std::path::Path;

use super::build::{Build, MadePart};
use super::cursor::{GameCursor, StoredPart};
use super::dataset::Dataset;
use super::labelling::ValueRow;
use super::run::Run;
use super::table::DatasetTable;
use super::tables::columns;
use super::tables::games::{read_entries, read_records, read_scores};
use super::writing::GroupRows;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files::check_not_an_input;
use crate::data::record::{GameRecord, Games, Roster, RosterEntry, Sample};
use crate::play::player::PolicyRow;

/// The most games of the source that are in memory at once, on each thread.
const WINDOW_GAMES: u64 = 4096;

/// A row of the `games` table.
pub struct StoredGame<'a> {
    pub number: u64,
    pub entry: RosterEntry<'a>,
    /// `None` in a dataset that has no moves.
    pub record: Option<&'a GameRecord>,
    pub last_score: i32,
}

impl Dataset {
    /// Whether its games have values in a column.
    pub(crate) fn has_games_column(&self, name: &str) -> bool {
        let mut columns = columns(DatasetTable::Games, self.run()).into_iter();
        columns.any(|column| column.name == name && !column.is_all_null(self.run()))
    }

    pub(crate) fn visit_stored_games(
        &self,
        stage: &str,
        control: &Control,
        visit: &mut dyn FnMut(&StoredGame),
    ) -> Result<()> {
        control.start(stage, self.game_count());
        let mut first = self.run().game_range().start;
        for group in self.row_groups(DatasetTable::Games, control) {
            control.stop_if_cancelled()?;
            let group = group?;
            let records = if self.run().has_moves() { read_records(&group)? } else { Vec::new() };
            let scores = read_scores(&group)?;
            let mut row = 0;
            read_entries(&group, &mut |entry| {
                let number = first + row as u64;
                visit(&StoredGame { number, entry, record: records.get(row), last_score: scores[row] });
                row += 1;
                Ok(())
            })?;
            first += group.rows as u64;
            control.advance(group.rows as u64);
        }
        Ok(())
    }

    /// Visits the number of each game, and then its number in the run that first held it.
    pub(crate) fn visit_origins(&self, control: &Control, visit: &mut dyn FnMut(u64, u64)) -> Result<()> {
        if self.run().is_subset() {
            let mut visit = |game: &StoredGame| visit(game.number, game.entry.origin.game);
            return self.visit_stored_games("Identifying games", control, &mut visit);
        }
        self.run().game_range().for_each(|game| visit(game, game));
        Ok(())
    }

    /// Writes the games with these numbers, which are in order, as the games of `run`.
    pub(crate) fn copy_games(
        &self,
        numbers: &[u64],
        run: &Run,
        roster: &Roster,
        out: &Path,
        force: bool,
        control: &Control,
    ) -> Result<()> {
        check_not_an_input(out, [self.path()].into_iter())?;
        let parts: Vec<StoredPart> = self.stored_parts().collect();
        // A damaged part is found before the output is touched.
        for stored in &parts {
            stored.reader.summarise_intact(stored.part, control)?;
        }
        let labelling = self.manifest.labelling.as_ref();
        let build = Build { run, labelling, roster, out, force, stage: "Writing", control };
        build.fill_with(
            || GameCursor::new(&parts, control),
            |cursor, games, writer| {
                let part = writer.write(games, |games, rows| {
                    let wanted = &numbers[games.start as usize..games.end as usize];
                    self.gather(cursor, wanted, games.start, rows)?;
                    control.advance(wanted.len() as u64);
                    Ok(())
                })?;
                Ok(MadePart { part, summary: run.empty_summary() })
            },
        )?;
        Ok(())
    }

    /// Fills `rows` with the `wanted` games, numbered anew from `first_game`.
    fn gather(
        &self,
        cursor: &mut GameCursor,
        wanted: &[u64],
        first_game: u64,
        rows: &mut GroupRows,
    ) -> Result<()> {
        let renumbered = |game: u64| wanted.binary_search(&game).ok().map(|index| first_game + index as u64);
        let mut gathered = Games { first_game, ..Games::default() };
        rows.values.clear();
        for near in wanted.chunk_by(|a, b| a / WINDOW_GAMES == b / WINDOW_GAMES) {
            let window = near[0]..near[near.len() - 1] + 1;
            if self.run().has_moves() {
                let records = cursor.legal_records(window.clone())?;
                gathered.records.extend(near.iter().map(|game| records[(game - window.start) as usize]));
            }
            let sample = |row: Sample| Some(Sample { game: renumbered(row.game)?, ..row });
            gathered.samples.extend(cursor.samples(window.clone())?.into_iter().filter_map(sample));
            let policy = |row: PolicyRow| Some(PolicyRow { game: renumbered(row.game)?, ..row });
            gathered.policies.extend(cursor.policies(window.clone())?.into_iter().filter_map(policy));
            if self.has_values() {
                let value = |row: ValueRow| Some(ValueRow { game: renumbered(row.game)?, ..row });
                rows.values.extend(cursor.values(window)?.into_iter().filter_map(value));
            }
        }
        rows.columns.fill_from(&gathered);
        Ok(())
    }
}
