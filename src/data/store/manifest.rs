//! What run a dataset is, and which of its parts are finished.

use std::collections::HashSet;
use std::ops::Range;

use super::labelling::Labelling;
use super::run::Run;
use super::table::DatasetTable;
use crate::base::error::Message;
use crate::base::files::{self, Flags};

/// One Parquet file.
#[derive(Clone, Debug, PartialEq)]
pub struct PartFile {
    /// Its path within the dataset.
    pub file: String,
    pub rows: u64,
    pub bytes: u64,
    pub checksum: String,
}

/// Consecutive games, in one file of each table.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub first_game: u64,
    pub games: PartFile,
    pub samples: PartFile,
    /// Only in a labelled dataset.
    pub values: Option<PartFile>,
    /// Only in a dataset of a tree search.
    pub policies: Option<PartFile>,
}

impl Part {
    pub fn range(&self) -> Range<u64> {
        self.first_game..self.first_game.saturating_add(self.games.rows)
    }

    pub fn file(&self, table: DatasetTable) -> Option<&PartFile> {
        match table {
            DatasetTable::Games => Some(&self.games),
            DatasetTable::Samples => Some(&self.samples),
            DatasetTable::Values => self.values.as_ref(),
            DatasetTable::Policies => self.policies.as_ref(),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &PartFile> {
        DatasetTable::ALL.into_iter().filter_map(|table| self.file(table))
    }
}

#[derive(Debug, PartialEq)]
pub struct Manifest {
    pub run: Run,
    pub labelling: Option<Labelling>,
    /// The finished parts, in game order.
    pub parts: Vec<Part>,
}

impl Manifest {
    /// The tables that this dataset has.
    pub fn tables(&self) -> Vec<DatasetTable> {
        let is_held = |table: &DatasetTable| match table {
            DatasetTable::Games | DatasetTable::Samples => true,
            DatasetTable::Values => self.labelling.is_some(),
            DatasetTable::Policies => self.run.has_policies(),
        };
        DatasetTable::ALL.into_iter().filter(is_held).collect()
    }

    /// Whether `part` is one that this dataset has when it is finished.
    pub fn includes(&self, part: &Part) -> bool {
        let games = part.range();
        let names = self.tables().into_iter().map(|table| self.run.file_name(table, &games));
        self.run.has_part(&games) && names.eq(part.files().map(|file| file.file.as_str()))
    }

    /// The settings that differ, as in "--seed 1, not 2", unless there are none.
    pub fn differences(&self, other: &Self) -> Option<Message> {
        files::differences(&self.flags(), &other.flags())
    }

    fn flags(&self) -> Flags {
        let mut flags = self.run.flags();
        flags.extend(self.labelling.iter().flat_map(Labelling::flags));
        flags
    }

    /// The manifest of another run with the same labelling, and no parts yet.
    pub fn begun_for(&self, run: Run) -> Self {
        Self { run, labelling: self.labelling.clone(), parts: Vec::new() }
    }

    pub fn insert(&mut self, part: Part) {
        let place = self.parts.partition_point(|listed| listed.first_game < part.first_game);
        self.parts.insert(place, part);
    }

    pub fn files(&self) -> HashSet<&str> {
        self.parts.iter().flat_map(Part::files).map(|file| file.file.as_str()).collect()
    }

    pub fn stored_games(&self) -> u64 {
        self.parts.iter().map(|part| part.games.rows).sum()
    }
}
