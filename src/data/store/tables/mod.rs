//! The tables of a dataset. Each column is described once, in the file of its table, and writing,
//! reading and dataframes all follow from that.

pub mod column;
pub mod games;
pub mod policies;
pub mod row_group;
pub mod samples;
pub mod values;

use self::column::{GameBlock, StoredColumn};
use super::run::Run;
use super::table::DatasetTable;

/// The columns that a run's table has, in order.
pub fn columns(table: DatasetTable, run: &Run) -> Vec<&'static StoredColumn> {
    match table {
        DatasetTable::Games => games::columns(run),
        DatasetTable::Samples => samples::columns(run).map(|column| &column.stored).collect(),
        DatasetTable::Values => values::COLUMNS.into(),
        DatasetTable::Policies => policies::COLUMNS.into(),
    }
}

pub fn row_count(table: DatasetTable, block: &GameBlock) -> usize {
    match table {
        DatasetTable::Games => block.game_count,
        DatasetTable::Samples => block.columns.samples.turn.len(),
        DatasetTable::Values => block.values.len(),
        DatasetTable::Policies => block.columns.policies.len(),
    }
}
