//! The table with a row for each legal move of a labelled position.

use super::{Nulls, StoredColumn};
use crate::base::error::Result;
use crate::data::store::parquet::ValueType;
use crate::data::store::reading::RowGroup;
use crate::play::player::Worth;
use crate::rules::othello::MAX_TURNS;

/// What one legal move is worth. Rows are in order of game, turn and square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRow {
    pub game: u64,
    /// The number of moves that were played before this one.
    pub turn: u8,
    pub square: u8,
    /// The final lead in discs that the mover expects after this move.
    pub value: f32,
    /// Whether the value is the score of perfect play.
    pub exact: bool,
}

impl ValueRow {
    /// Adds the rows of one position.
    pub fn push_position(game: u64, turn: u8, moves: &[Worth], rows: &mut Vec<Self>) {
        let start = rows.len();
        rows.extend(moves.iter().map(|worth| Self {
            game,
            turn,
            square: worth.square.index(),
            // Adding zero turns a minus zero into zero.
            value: worth.discs as f32 + 0.0,
            exact: worth.exact,
        }));
        rows[start..].sort_unstable_by_key(|row| row.square);
    }

    fn precedes(&self, next: &Self) -> bool {
        (self.game, self.turn, self.square) < (next.game, next.turn, next.square)
    }
}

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
    let mut column = group.column(&GAME)?;
    let blank = |&game: &i64| ValueRow { game: game as u64, turn: 0, square: 0, value: 0.0, exact: false };
    let mut rows: Vec<ValueRow> = column.integers().iter().map(blank).collect();
    let narrow = |number: i64| u8::try_from(number).unwrap_or(u8::MAX);

    group.read_column(&TURN, &mut column)?;
    for (row, &turn) in rows.iter_mut().zip(column.integers()) {
        row.turn = narrow(turn);
    }
    group.read_column(&SQUARE, &mut column)?;
    for (row, &square) in rows.iter_mut().zip(column.integers()) {
        row.square = narrow(square);
    }
    group.read_column(&VALUE, &mut column)?;
    for (row, value) in rows.iter_mut().zip(column.floats()) {
        row.value = value;
    }
    group.read_column(&EXACT, &mut column)?;
    for (row, &exact) in rows.iter_mut().zip(column.integers()) {
        row.exact = exact == 1;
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
