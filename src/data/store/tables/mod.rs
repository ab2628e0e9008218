//! The tables of a dataset. Each column is described once, in the file of its table, and writing,
//! reading and dataframes all follow from that.

pub mod games;
pub mod samples;
pub mod values;

use std::fmt;
use std::str::FromStr;

use self::values::ValueRow;
use super::Run;
use super::parquet::{Field, RowGroupEncoder, ValueType};
use crate::base::error::{Error, Result, find_named};
use crate::data::record::{Columns, Roster};

/// One of the tables of a dataset. It is parsed and displayed as the name of its folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DatasetTable {
    /// A row for each game: `game`, `black`, `white`, `moves`, `black_discs`, `white_discs` and
    /// `last_score`.
    Games,
    /// A row for each sampled board: `game`, `turn`, `to_move`, `black_board`, `white_board`,
    /// `last_score`, and `exact_score` if the run asked for it.
    Samples,
    /// Only in a labelled dataset, a row for each legal move: `game`, `turn`, `square`, `value` and
    /// `exact`.
    Values,
}

impl DatasetTable {
    pub(crate) const ALL: [Self; 3] = [Self::Games, Self::Samples, Self::Values];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Games => "games",
            Self::Samples => "samples",
            Self::Values => "values",
        }
    }

    /// The columns that a run's table has, in order.
    pub(super) fn columns(self, run: &Run) -> Vec<&'static StoredColumn> {
        match self {
            Self::Games => games::COLUMNS.into(),
            Self::Samples => samples::columns(run).map(|column| &column.stored).collect(),
            Self::Values => values::COLUMNS.into(),
        }
    }

    pub(super) fn row_count(self, block: &GameBlock) -> usize {
        match self {
            Self::Games => block.game_count,
            Self::Samples => block.columns.samples.turn.len(),
            Self::Values => block.values.len(),
        }
    }
}

impl FromStr for DatasetTable {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("table", name, Self::ALL.map(|table| (table.name(), table)))
    }
}

impl fmt::Display for DatasetTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Consecutive games that become one row group of each table.
pub struct GameBlock<'a> {
    pub run: &'a Run,
    pub roster: &'a Roster,
    pub columns: &'a Columns,
    pub values: &'a [ValueRow],
    pub game_count: usize,
}

pub struct StoredColumn {
    pub name: &'static str,
    pub value_type: ValueType,
    pub nulls: Nulls,
    pub write: fn(&GameBlock, &mut RowGroupEncoder),
}

/// Whether a column may hold nulls.
#[derive(Clone, Copy)]
pub enum Nulls {
    Never,
    Possible,
    /// It is null throughout in a dataset that has no moves, and otherwise never.
    WithoutMoves,
}

impl StoredColumn {
    pub fn field(&self, run: &Run) -> Field {
        let nullable = matches!(self.nulls, Nulls::Possible) || self.is_all_null(run);
        Field { name: self.name.into(), value_type: self.value_type, nullable }
    }

    pub fn encode(&self, block: &GameBlock, group: &mut RowGroupEncoder) {
        if self.is_all_null(block.run) { group.nulls() } else { (self.write)(block, group) }
    }

    fn is_all_null(&self, run: &Run) -> bool {
        matches!(self.nulls, Nulls::WithoutMoves) && !run.has_moves()
    }
}
