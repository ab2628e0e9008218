//! The table with a row for each game.

use polars_arrow::array::{Array, BinaryViewArray, PrimitiveArray, Utf8ViewArray};

use super::column::{GameBlock, Nulls, StoredColumn};
use super::row_group::{RowGroup, numbers};
use crate::base::error::Result;
use crate::data::record::{Columns, GameRecord, Origin, RosterEntry};
use crate::data::store::parquet::{RowGroupEncoder, ValueType, downcast};
use crate::data::store::run::Run;
use crate::rules::game::Side;

pub fn columns(run: &Run) -> Vec<&'static StoredColumn> {
    let mut columns = vec![&GAME, &BLACK, &WHITE, &MOVES, &BLACK_DISCS, &WHITE_DISCS, &LAST_SCORE];
    if run.has_occasions() {
        columns.extend([&YEAR, &EVENT]);
    }
    if run.is_subset() {
        columns.extend([&SOURCE_GAME, &SPLIT_KEY]);
    }
    columns
}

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

const YEAR: StoredColumn = StoredColumn {
    name: "year",
    value_type: ValueType::Int32,
    nulls: Nulls::Possible,
    write: |block, group| group.optional_integers(block.roster_rows().map(|row| row.year.map(i32::from))),
};

const EVENT: StoredColumn = StoredColumn {
    name: "event",
    value_type: ValueType::Text,
    nulls: Nulls::Possible,
    write: |block, group| {
        let events = &block.roster.events;
        group.labels(&events.all, block.roster_rows().map(|row| events.known(row.event)));
    },
};

const SOURCE_GAME: StoredColumn = StoredColumn {
    name: "source_game",
    value_type: ValueType::Int64,
    nulls: Nulls::Never,
    write: |block, group| group.words(&Vec::from_iter(block.roster_rows().map(|row| row.origin.game))),
};

const SPLIT_KEY: StoredColumn = StoredColumn {
    name: "split_key",
    value_type: ValueType::UInt64,
    nulls: Nulls::Never,
    write: |block, group| group.words(&Vec::from_iter(block.roster_rows().map(|row| row.origin.split_key))),
};

fn write_players(side: Side, block: &GameBlock, group: &mut RowGroupEncoder) {
    let names = &block.roster.names[side as usize];
    group.labels(&names.all, block.roster_rows().map(|row| names.known(row.seats[side as usize])));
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

/// Visits each game's players, and whatever else its run has.
pub fn read_entries(group: &RowGroup, visit: &mut dyn FnMut(RosterEntry) -> Result<()>) -> Result<()> {
    let black = group.column(&BLACK)?;
    let white = group.column(&WHITE)?;
    let mut entries = Vec::with_capacity(group.rows);
    entries
        .extend(texts(&*black).zip(texts(&*white)).map(|(black, white)| RosterEntry::from([black, white])));

    let events = group.run().has_occasions().then(|| group.column(&EVENT)).transpose()?;
    if let Some(events) = &events {
        let years = group.column(&YEAR)?;
        let years = downcast::<PrimitiveArray<i32>>(&*years).iter();
        for ((entry, event), year) in entries.iter_mut().zip(texts(&**events)).zip(years) {
            entry.event = event;
            entry.year = year.and_then(|&year| year.try_into().ok());
        }
    }
    if group.run().is_subset() {
        let games = group.column(&SOURCE_GAME)?;
        let keys = group.column(&SPLIT_KEY)?;
        for ((entry, game), &split_key) in
            entries.iter_mut().zip(numbers::<i64>(&*games)).zip(numbers(&*keys))
        {
            entry.origin = Origin { game: game.cast_unsigned(), split_key };
        }
    }
    entries.into_iter().try_for_each(visit)
}

/// A null is empty.
fn texts(column: &dyn Array) -> impl Iterator<Item = &str> {
    downcast::<Utf8ViewArray>(column).iter().map(Option::unwrap_or_default)
}
