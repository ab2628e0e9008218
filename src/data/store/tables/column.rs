//! How a table's column is described, and the games that it is written from.

use crate::data::record::{Columns, Roster, RosterRow};
use crate::data::store::labelling::ValueRow;
use crate::data::store::parquet::{Field, RowGroupEncoder, ValueType};
use crate::data::store::run::Run;

/// Consecutive games that become one row group of each table.
pub struct GameBlock<'a> {
    pub run: &'a Run,
    pub roster: &'a Roster,
    pub columns: &'a Columns,
    pub values: &'a [ValueRow],
    pub game_count: usize,
}

impl GameBlock<'_> {
    pub fn roster_rows(&self) -> impl Iterator<Item = &RosterRow> + Clone {
        self.roster.rows_from(self.columns.first_game, self.game_count)
    }
}

pub struct StoredColumn {
    pub name: &'static str,
    pub value_type: ValueType,
    pub nulls: Nulls,
    pub write: for<'a> fn(&GameBlock<'a>, &mut RowGroupEncoder<'a>),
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
        Field { name: self.name.into(), value_type: self.value_type, nullable: self.is_nullable(run) }
    }

    pub fn is_nullable(&self, run: &Run) -> bool {
        matches!(self.nulls, Nulls::Possible) || self.is_all_null(run)
    }

    pub fn encode<'a>(&self, block: &GameBlock<'a>, group: &mut RowGroupEncoder<'a>) {
        if self.is_all_null(block.run) { group.nulls() } else { (self.write)(block, group) }
    }

    pub fn is_all_null(&self, run: &Run) -> bool {
        matches!(self.nulls, Nulls::WithoutMoves) && !run.has_moves()
    }
}
