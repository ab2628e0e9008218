//! The table with a row for each legal move of a searched position.

use super::column::{Nulls, StoredColumn};
use super::row_group::{RowGroup, numbers};
use crate::base::error::Result;
use crate::data::store::parquet::ValueType;
use crate::play::player::PolicyRow;
use crate::rules::othello::MAX_TURNS;

pub const COLUMNS: [&StoredColumn; 5] = [&GAME, &TURN, &SQUARE, &POLICY, &SEARCH_VALUE];

const GAME: StoredColumn = StoredColumn {
    name: "game",
    value_type: ValueType::Int64,
    nulls: Nulls::Never,
    write: |block, group| {
        let first = block.columns.first_game;
        group.rising(
            first,
            &Vec::from_iter(block.columns.policies.iter().map(|row| (row.game - first) as u32)),
        );
    },
};

const TURN: StoredColumn = StoredColumn {
    name: "turn",
    value_type: ValueType::Int32,
    nulls: Nulls::Never,
    write: |block, group| group.small(block.columns.policies.iter().map(|row| row.turn.cast_signed())),
};

const SQUARE: StoredColumn = StoredColumn {
    name: "square",
    value_type: ValueType::Int32,
    nulls: Nulls::Never,
    write: |block, group| group.small(block.columns.policies.iter().map(|row| row.square.cast_signed())),
};

const POLICY: StoredColumn = StoredColumn {
    name: "policy",
    value_type: ValueType::Float32,
    nulls: Nulls::Never,
    write: |block, group| group.floats(block.columns.policies.iter().map(|row| row.policy)),
};

const SEARCH_VALUE: StoredColumn = StoredColumn {
    name: "search_value",
    value_type: ValueType::Float32,
    nulls: Nulls::Never,
    write: |block, group| group.floats(block.columns.policies.iter().map(|row| row.search_value)),
};

/// The rows of a group, if they are possible and in order. Only a replay shows that they are legal.
pub fn read_policies(group: &RowGroup) -> Result<Vec<PolicyRow>> {
    let [games, turns, squares, shares, values] = COLUMNS.map(|column| group.column(column));
    let (games, turns, squares, shares, values) = (games?, turns?, squares?, shares?, values?);
    let narrow = |number: i32| u8::try_from(number).unwrap_or(u8::MAX);
    let (games, turns, squares) = (numbers::<i64>(&*games), numbers(&*turns), numbers(&*squares));
    let (shares, values) = (numbers(&*shares), numbers(&*values));
    let row = |at: usize| PolicyRow {
        game: games[at].cast_unsigned(),
        turn: narrow(turns[at]),
        square: narrow(squares[at]),
        policy: shares[at],
        search_value: values[at],
    };
    let rows: Vec<PolicyRow> = (0..group.rows).map(row).collect();

    let held = group.run().game_range();
    let is_possible =
        |row: &PolicyRow| held.contains(&row.game) && usize::from(row.turn) < MAX_TURNS && row.square < 64;
    if rows.iter().all(is_possible) && rows.is_sorted_by(PolicyRow::precedes) {
        return Ok(rows);
    }
    Err(group.damaged("it holds an impossible value, or its rows are out of order"))
}
