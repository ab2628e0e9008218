//! The table with a row for each legal move of a labelled position.

use polars_arrow::array::BooleanArray;

use super::column::{Nulls, StoredColumn};
use super::row_group::{RowGroup, numbers};
use crate::base::error::Result;
use crate::data::store::labelling::ValueRow;
use crate::data::store::parquet::{ValueType, downcast};
use crate::rules::othello::MAX_TURNS;

pub const COLUMNS: [&StoredColumn; 5] = [&GAME, &TURN, &SQUARE, &VALUE, &EXACT];

const GAME: StoredColumn = StoredColumn {
    name: "game",
    value_type: ValueType::Int64,
    nulls: Nulls::Never,
    write: |block, group| {
        let first = block.columns.first_game;
        let offsets: Vec<u32> = block.values.iter().map(|row| (row.game - first) as u32).collect();
        group.rising(first, &offsets);
    },
};

const TURN: StoredColumn = StoredColumn {
    name: "turn",
    value_type: ValueType::Int32,
    nulls: Nulls::Never,
    write: |block, group| group.small(block.values.iter().map(|row| row.turn.cast_signed())),
};

const SQUARE: StoredColumn = StoredColumn {
    name: "square",
    value_type: ValueType::Int32,
    nulls: Nulls::Never,
    write: |block, group| group.small(block.values.iter().map(|row| row.square.cast_signed())),
};

const VALUE: StoredColumn = StoredColumn {
    name: "value",
    value_type: ValueType::Float32,
    nulls: Nulls::Never,
    write: |block, group| group.floats(block.values.iter().map(|row| row.value)),
};

const EXACT: StoredColumn = StoredColumn {
    name: "exact",
    value_type: ValueType::Boolean,
    nulls: Nulls::Never,
    write: |block, group| group.booleans(block.values.iter().map(|row| row.exact)),
};

/// The rows of a group, if they are possible and in order. Only a replay shows that they are legal.
pub fn read_values(group: &RowGroup) -> Result<Vec<ValueRow>> {
    let blank = |&game: &i64| ValueRow { game: game as u64, turn: 0, square: 0, value: 0.0, exact: false };
    let mut rows: Vec<ValueRow> = numbers(&*group.column(&GAME)?).iter().map(blank).collect();
    let narrow = |number: i32| u8::try_from(number).unwrap_or(u8::MAX);

    for (row, &turn) in rows.iter_mut().zip(numbers(&*group.column(&TURN)?)) {
        row.turn = narrow(turn);
    }
    for (row, &square) in rows.iter_mut().zip(numbers(&*group.column(&SQUARE)?)) {
        row.square = narrow(square);
    }
    for (row, &value) in rows.iter_mut().zip(numbers(&*group.column(&VALUE)?)) {
        row.value = value;
    }
    for (row, exact) in rows.iter_mut().zip(downcast::<BooleanArray>(&*group.column(&EXACT)?).values()) {
        row.exact = exact;
    }

    let games = group.run().game_range();
    let is_possible = |row: &ValueRow| {
        games.contains(&row.game)
            && usize::from(row.turn) < MAX_TURNS
            && row.square < 64
            && row.value.is_finite()
    };
    if rows.iter().all(is_possible) && rows.is_sorted_by(ValueRow::precedes) {
        return Ok(rows);
    }
    Err(group.damaged("it holds an impossible value, or its rows are out of order"))
}
