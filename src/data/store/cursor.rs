//! Reads stored games by their numbers, wherever the parts and row groups happen to end.

use std::ops::Range;
use std::vec;

use super::dataset::Dataset;
use super::labelling::{LABELLED_PART_GAMES, ValueRow};
use super::manifest::Part;
use super::reading::PartReader;
use super::table::DatasetTable;
use super::tables::games::{read_numbers, read_records};
use super::tables::policies::read_policies;
use super::tables::row_group::{RowGroup, damaged};
use super::tables::samples::SampleReader;
use super::tables::values::read_values;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::record::{self, GameRecord, Games, Sample};
use crate::play::player::PolicyRow;
use crate::rules::othello::MAX_TURNS;

/// A part, and the dataset that holds it.
#[derive(Clone, Copy)]
pub struct StoredPart<'a> {
    pub reader: PartReader<'a>,
    pub part: &'a Part,
}

impl StoredPart<'_> {
    /// Visits each game with its number and its rows of one table, once it is found legal.
    pub fn for_each_game_with<Row: GameRow>(
        self,
        control: &Control,
        mut visit: impl FnMut(u64, &GameRecord, &[Row]) -> Result<()>,
    ) -> Result<()> {
        let parts = [self];
        let mut cursor = GameCursor::new(&parts, control);
        let mut table = TableCursor::<Row>::new(&parts, control);
        let all = self.part.range();
        for first in all.clone().step_by(LABELLED_PART_GAMES as usize) {
            let games = first..all.end.min(first + LABELLED_PART_GAMES);
            let records = cursor.legal_records(games.clone())?;
            let rows = table.take(&games)?;
            let mut later = rows.as_slice();
            for (game, record) in games.zip(&records) {
                let own;
                (own, later) = later.split_at(later.partition_point(|row| row.game() == game));
                visit(game, record, own)?;
            }
        }
        Ok(())
    }
}

impl Dataset {
    pub(super) fn stored_parts(&self) -> impl Iterator<Item = StoredPart<'_>> {
        self.parts().iter().map(|part| StoredPart { reader: self.reader(), part })
    }
}

/// Moves forward through consecutive parts. Each call must ask for games that they hold, and that
/// come after those of the last call.
pub struct GameCursor<'a> {
    parts: &'a [StoredPart<'a>],
    control: &'a Control,
    records: TableCursor<'a, NumberedRecord>,
    samples: TableCursor<'a, Sample>,
    values: TableCursor<'a, ValueRow>,
    policies: TableCursor<'a, PolicyRow>,
}

impl<'a> GameCursor<'a> {
    pub fn new(parts: &'a [StoredPart<'a>], control: &'a Control) -> Self {
        Self {
            parts,
            control,
            records: TableCursor::new(parts, control),
            samples: TableCursor::new(parts, control),
            values: TableCursor::new(parts, control),
            policies: TableCursor::new(parts, control),
        }
    }

    /// The games, once a replay has shown them to be legal, and their stored samples and policies.
    pub fn games(&mut self, games: Range<u64>) -> Result<Games> {
        let records = self.legal_records(games.clone())?;
        Ok(Games {
            first_game: games.start,
            records,
            samples: self.samples.take(&games)?,
            policies: self.policies(games)?,
        })
    }

    pub fn legal_records(&mut self, games: Range<u64>) -> Result<Vec<GameRecord>> {
        let numbered = self.records.take(&games)?;
        let first = self.parts.partition_point(|stored| stored.part.range().end <= games.start);
        // The games may lie in several files.
        let folder = self.parts[first].reader.folder;
        if !numbered.iter().map(|row| row.game).eq(games.clone()) {
            return Err(damaged(folder, "its games have the wrong numbers"));
        }
        let records = numbered.into_iter().map(|row| row.record).collect();
        let replayed = record::replay(games.start, records, MAX_TURNS as u8, self.control.simd());
        Ok(replayed.map_err(|cause| damaged(folder, cause))?.records)
    }

    pub fn samples(&mut self, games: Range<u64>) -> Result<Vec<Sample>> {
        self.samples.take(&games)
    }

    pub fn values(&mut self, games: Range<u64>) -> Result<Vec<ValueRow>> {
        self.values.take(&games)
    }

    /// None, in a dataset that has no such table.
    pub fn policies(&mut self, games: Range<u64>) -> Result<Vec<PolicyRow>> {
        let has_table = self.parts.iter().take(1).any(|stored| stored.part.policies.is_some());
        if has_table { self.policies.take(&games) } else { Ok(Vec::new()) }
    }
}

/// A row of a table that is in order of game.
pub trait GameRow: Copy {
    const TABLE: DatasetTable;

    fn read(group: &RowGroup) -> Result<Vec<Self>>;

    fn game(&self) -> u64;
}

#[derive(Clone, Copy)]
struct NumberedRecord {
    game: u64,
    record: GameRecord,
}

impl GameRow for NumberedRecord {
    const TABLE: DatasetTable = DatasetTable::Games;

    fn read(group: &RowGroup) -> Result<Vec<Self>> {
        let rows = read_numbers(group)?.into_iter().zip(read_records(group)?);
        Ok(rows.map(|(game, record)| Self { game, record }).collect())
    }

    fn game(&self) -> u64 {
        self.game
    }
}

impl GameRow for Sample {
    const TABLE: DatasetTable = DatasetTable::Samples;

    fn read(group: &RowGroup) -> Result<Vec<Self>> {
        Ok(SampleReader::default().read(std::slice::from_ref(group))?.to_vec())
    }

    fn game(&self) -> u64 {
        self.game
    }
}

impl GameRow for ValueRow {
    const TABLE: DatasetTable = DatasetTable::Values;

    fn read(group: &RowGroup) -> Result<Vec<Self>> {
        read_values(group)
    }

    fn game(&self) -> u64 {
        self.game
    }
}

impl GameRow for PolicyRow {
    const TABLE: DatasetTable = DatasetTable::Policies;

    fn read(group: &RowGroup) -> Result<Vec<Self>> {
        read_policies(group)
    }

    fn game(&self) -> u64 {
        self.game
    }
}

struct TableCursor<'a, Row> {
    control: &'a Control,
    unopened: &'a [StoredPart<'a>],
    /// The groups that are left of the open part.
    groups: vec::IntoIter<RowGroup>,
    /// The games that their rows may belong to.
    games_left: Range<u64>,
    /// The rows of the last group read, of which those before `next` are spent.
    rows: Vec<Row>,
    next: usize,
}

impl<'a, Row: GameRow> TableCursor<'a, Row> {
    fn new(parts: &'a [StoredPart<'a>], control: &'a Control) -> Self {
        Self {
            control,
            unopened: parts,
            groups: vec::IntoIter::default(),
            games_left: 0..0,
            rows: Vec::new(),
            next: 0,
        }
    }

    fn take(&mut self, games: &Range<u64>) -> Result<Vec<Row>> {
        let mut taken = Vec::new();
        loop {
            let waiting = &self.rows[self.next..];
            let start = waiting.partition_point(|row| row.game() < games.start);
            let end = waiting.partition_point(|row| row.game() < games.end);
            taken.extend_from_slice(&waiting[start..end]);
            self.next += end;
            if end < waiting.len() {
                return Ok(taken);
            }
            let Some(group) = self.next_group(games)? else { return Ok(taken) };
            self.read(&group)?;
        }
    }

    /// A part that holds none of `games` is not opened.
    fn next_group(&mut self, games: &Range<u64>) -> Result<Option<RowGroup>> {
        loop {
            self.control.stop_if_cancelled()?;
            if games.start < self.games_left.end
                && let Some(group) = self.groups.next()
            {
                return Ok(Some(group));
            }
            let passed = self.unopened.partition_point(|stored| stored.part.range().end <= games.start);
            match &self.unopened[passed..] {
                [StoredPart { reader, part }, later @ ..] if part.first_game < games.end => {
                    self.groups = reader.part_groups(part, Row::TABLE, self.control)?.into_iter();
                    self.games_left = part.range();
                    self.unopened = later;
                }
                _ => return Ok(None),
            }
        }
    }

    fn read(&mut self, group: &RowGroup) -> Result<()> {
        let rows = Row::read(group)?;
        for row in &rows {
            if !self.games_left.contains(&row.game()) {
                return Err(group.damaged("its rows are out of order"));
            }
            self.games_left.start = row.game();
        }
        self.rows = rows;
        self.next = 0;
        Ok(())
    }
}
