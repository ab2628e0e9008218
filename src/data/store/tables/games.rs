//! The table with a row for each game.

use polars_arrow::array::{BinaryViewArray, Utf8ViewArray};

use super::column::{GameBlock, Nulls, StoredColumn};
use super::row_group::{RowGroup, numbers};
use crate::base::error::Result;
use crate::data::record::{Columns, GameRecord};
use crate::data::store::parquet::{RowGroupEncoder, ValueType, downcast};
use crate::rules::game::Side;

pub const COLUMNS: [&StoredColumn; 7] =
    [&GAME, &BLACK, &WHITE, &MOVES, &BLACK_DISCS, &WHITE_DISCS, &LAST_SCORE];

const GAME: StoredColumn = StoredColumn {
    name: "game",
    value_type: ValueType::Int64,
    nulls: Nulls::Never,
    write: |block, group| group.rising(block.columns.first_game, &Vec::from_iter(0..block.game_count as u32)),
};

const BLACK: StoredColumn = StoredColumn {
    name: "black",
    value_type: ValueType::Text,
    nulls: Nulls::Possible,
    write: |block, group| write_players(Side::Black, block, group),
};

const WHITE: StoredColumn = StoredColumn {
    name: "white",
    value_type: ValueType::Text,
    nulls: Nulls::Possible,
    write: |block, group| write_players(Side::White, block, group),
};

const MOVES: StoredColumn = StoredColumn {
    name: "moves",
    value_type: ValueType::Binary,
    nulls: Nulls::WithoutMoves,
    write: |block, group| group.byte_strings(&block.columns.games.moves),
};

const BLACK_DISCS: StoredColumn = StoredColumn {
    name: "black_discs",
    value_type: ValueType::Int32,
    nulls: Nulls::WithoutMoves,
    write: |block, group| {
        group.small(block.columns.games.black_discs.iter().map(|discs| discs.cast_signed()))
    },
};

const WHITE_DISCS: StoredColumn = StoredColumn {
    name: "white_discs",
    value_type: ValueType::Int32,
    nulls: Nulls::WithoutMoves,
    write: |block, group| {
        group.small(block.columns.games.white_discs.iter().map(|discs| discs.cast_signed()))
    },
};

const LAST_SCORE: StoredColumn = StoredColumn {
    name: "last_score",
    value_type: ValueType::Int32,
    nulls: Nulls::Never,
    write: write_last_scores,
};

fn write_players(side: Side, block: &GameBlock, group: &mut RowGroupEncoder) {
    let names = &block.roster.names[side as usize];
    let seats = block.roster.seats_from(block.columns.first_game).take(block.game_count);
    let known = |seat: u32| (!names[seat as usize].is_empty()).then_some(seat);
    group.labels(names, seats.map(|seats| known(seats[side as usize])));
}

/// Games with no moves take their scores from their samples.
fn write_last_scores(block: &GameBlock, group: &mut RowGroupEncoder) {
    if block.run.has_moves() {
        return group.small(last_scores(block.columns));
    }
    let samples = &block.columns.samples;
    let mut scores = vec![0; block.game_count];
    for (&game, &score) in samples.game.iter().zip(&samples.last_score).rev() {
        scores[game as usize] = score;
    }
    group.small(scores.into_iter());
}

pub fn last_scores(columns: &Columns) -> impl Iterator<Item = i8> {
    let discs = columns.games.black_discs.iter().zip(&columns.games.white_discs);
    discs.map(|(&black, &white)| black.wrapping_sub(white).cast_signed())
}

pub fn read_records(group: &RowGroup) -> Result<Vec<GameRecord>> {
    let moves = group.column(&MOVES)?;
    let black_discs = group.column(&BLACK_DISCS)?;
    let white_discs = group.column(&WHITE_DISCS)?;
    let discs = numbers::<i32>(&*black_discs).iter().zip(numbers::<i32>(&*white_discs));
    let record = |moves, black: i32, white: i32| {
        GameRecord::new(moves, black.try_into().ok()?, white.try_into().ok()?)
    };
    let misfit = || group.damaged("a game's moves do not fit its discs");
    let mut records = Vec::with_capacity(group.rows);
    for (moves, (&black, &white)) in downcast::<BinaryViewArray>(&*moves).values_iter().zip(discs) {
        records.push(record(moves, black, white).ok_or_else(misfit)?);
    }
    Ok(records)
}

pub fn read_numbers(group: &RowGroup) -> Result<Vec<u64>> {
    Ok(numbers::<i64>(&*group.column(&GAME)?).iter().map(|game| game.cast_unsigned()).collect())
}

pub fn read_scores(group: &RowGroup) -> Result<Vec<i32>> {
    Ok(numbers(&*group.column(&LAST_SCORE)?).to_vec())
}

/// Visits the names of Black's and White's player in each game. An unknown one is empty.
pub fn read_players(group: &RowGroup, mut visit: impl FnMut([&str; 2]) -> Result<()>) -> Result<()> {
    let black = group.column(&BLACK)?;
    let white = group.column(&WHITE)?;
    for (black, white) in downcast::<Utf8ViewArray>(&*black).iter().zip(downcast::<Utf8ViewArray>(&*white)) {
        visit([black.unwrap_or_default(), white.unwrap_or_default()])?;
    }
    Ok(())
}
