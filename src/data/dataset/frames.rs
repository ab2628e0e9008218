//! The two tables of a dataset, to and from dataframes.

use polars::prelude::*;
use polars_arrow::array::{BinaryViewArray, UInt32Array};
use polars_arrow::bitmap::Bitmap;

use super::Run;
use super::parquet::Kind;
use crate::data::record::{GameRecord, Games, Roster, Sample};
use crate::rules::game::Side;

pub fn side_names() -> Vec<String> {
    [Side::Black, Side::White].map(|side| side.name().to_owned()).into()
}

pub fn games_columns(run: &Run, roster: &Roster) -> Vec<(&'static str, Kind)> {
    let [black, white] =
        [0, 1].map(|side| run.settings().map_or(Kind::Text, |_| Kind::Label(roster.names[side].clone())));
    let of_moves = |kind: &'static Kind| if run.has_moves() { kind.clone() } else { Kind::Optional(kind) };
    vec![
        ("game", Kind::Counter),
        ("black", black),
        ("white", white),
        ("moves", of_moves(&Kind::Bytes)),
        ("black_discs", of_moves(&Kind::Small)),
        ("white_discs", of_moves(&Kind::Small)),
        ("last_score", Kind::Small),
    ]
}

pub fn samples_columns(run: &Run) -> Vec<(&'static str, Kind)> {
    let mut columns = vec![
        ("game", Kind::Counter),
        ("turn", Kind::Small),
        ("to_move", Kind::Label(side_names())),
        ("black_board", Kind::Bitboard),
        ("white_board", Kind::Bitboard),
        ("last_score", Kind::Small),
    ];
    columns.extend(run.exact_empties().map(|_| ("exact_score", Kind::Optional(&Kind::Small))));
    columns
}

pub fn column<T: PolarsNumericType>(name: &str, values: impl Iterator<Item = T::Native>) -> Column
where
    ChunkedArray<T>: IntoColumn,
{
    ChunkedArray::<T>::from_vec(name.into(), values.collect()).into_column()
}

fn to_move_column(samples: &[Sample]) -> Column {
    let sides: Vec<u32> =
        samples.iter().map(|sample| u32::from(sample.to_move == Some(Side::White))).collect();
    let valid = Bitmap::from_trusted_len_iter(samples.iter().map(|sample| sample.to_move.is_some()));
    UInt32Chunked::with_chunk("to_move".into(), UInt32Array::from_vec(sides).with_validity(Some(valid)))
        .into_column()
}

pub fn exact_score_column(samples: &[Sample]) -> Column {
    let scores = samples.iter().map(|sample| sample.exact_score.map(i32::from));
    Int32Chunked::from_iter_options("exact_score".into(), scores).into_column()
}

/// A run with no moves has no records, and takes each game's score from its samples.
pub fn games_frame(run: &Run, roster: &Roster, games: &Games) -> PolarsResult<DataFrame> {
    let records = || games.records.iter();
    let scores: Vec<i32> = match run.has_moves() {
        true => records().map(|record| record.last_score().into()).collect(),
        false => {
            games.samples.chunk_by(|a, b| a.game == b.game).map(|game| game[0].last_score.into()).collect()
        }
    };
    let (first, count) = (games.first_game, scores.len());
    let players = |side: Side| {
        let seats = roster.seats_from(first).take(count).map(|seats| seats[side as usize]);
        if run.settings().is_some() {
            return column::<UInt32Type>(side.name(), seats);
        }
        let names = seats
            .map(|seat| Some(&roster.names[side as usize][seat as usize]).filter(|name| !name.is_empty()));
        StringChunked::from_iter_options(side.name().into(), names).into_column()
    };
    let mut columns = vec![
        column::<Int64Type>("game", (first..first + count as u64).map(u64::cast_signed)),
        players(Side::Black),
        players(Side::White),
        column::<Int32Type>("last_score", scores.into_iter()),
    ];
    columns.extend(if run.has_moves() {
        [
            BinaryChunked::with_chunk(
                "moves".into(),
                BinaryViewArray::arr_from_iter(records().map(GameRecord::indexes)),
            )
            .into_column(),
            column::<Int32Type>("black_discs", records().map(|record| record.discs(Side::Black).into())),
            column::<Int32Type>("white_discs", records().map(|record| record.discs(Side::White).into())),
        ]
    } else {
        [("moves", DataType::Binary), ("black_discs", DataType::Int32), ("white_discs", DataType::Int32)]
            .map(|(name, kind)| Series::full_null(name.into(), count, &kind).into_column())
    });
    DataFrame::new(count, columns)
}

pub fn samples_frame(run: &Run, samples: &[Sample]) -> PolarsResult<DataFrame> {
    let mut columns = vec![
        column::<Int64Type>("game", samples.iter().map(|sample| sample.game.cast_signed())),
        column::<Int32Type>("turn", samples.iter().map(|sample| sample.turn.into())),
        to_move_column(samples),
        column::<UInt64Type>("black_board", samples.iter().map(|sample| sample.black_board)),
        column::<UInt64Type>("white_board", samples.iter().map(|sample| sample.white_board)),
        column::<Int32Type>("last_score", samples.iter().map(|sample| sample.last_score.into())),
    ];
    columns.extend(run.exact_empties().map(|_| exact_score_column(samples)));
    DataFrame::new(samples.len(), columns)
}

pub fn records_of(frame: &DataFrame) -> PolarsResult<Vec<GameRecord>> {
    let discs = |name| frame.column(name)?.i32()?.cont_slice();
    let discs = discs("black_discs")?.iter().zip(discs("white_discs")?);
    let moves = frame.column("moves")?.binary()?.downcast_iter().flat_map(BinaryViewArray::values_iter);
    let record = |(moves, (&black, &white)): (&[u8], (&i32, &i32))| {
        GameRecord::new(moves, black.try_into().ok()?, white.try_into().ok()?)
    };
    let records: Option<Vec<_>> = moves.zip(discs).map(record).collect();
    records.ok_or_else(|| polars_err!(ComputeError: "a game's moves do not fit its discs"))
}

pub fn samples_of(frame: &DataFrame) -> PolarsResult<Vec<Sample>> {
    let (small, boards) =
        (|name| frame.column(name)?.i32()?.cont_slice(), |name| frame.column(name)?.u64()?.cont_slice());
    let games = frame.column("game")?.i64()?.cont_slice()?;
    let (turns, scores) = (small("turn")?, small("last_score")?);
    let (black, white) = (boards("black_board")?, boards("white_board")?);
    let sides = frame.column("to_move")?.str()?.downcast_iter().flat_map(|names| names.iter());
    let mut sound = true;
    let sample = |(row, side): (usize, Option<&str>)| {
        let to_move = side.map(|side| if side == "white" { Side::White } else { Side::Black });
        let discs = (black[row] | white[row]).count_ones() as i32;
        sound &= (side == to_move.map(Side::name)) & (black[row] & white[row] == 0);
        sound &= (turns[row] == discs - 4) & (discs > 4) & (-64..=64).contains(&scores[row]);
        let (turn, last_score) = (turns[row] as u8, scores[row] as i8);
        Sample {
            game: games[row].cast_unsigned(),
            turn,
            to_move,
            black_board: black[row],
            white_board: white[row],
            last_score,
            exact_score: None,
        }
    };
    let mut samples = Vec::with_capacity(games.len());
    samples.extend(sides.enumerate().map(sample));
    if let Ok(exact) = frame.column("exact_score") {
        let scores = exact.i32()?.downcast_iter().flat_map(|scores| scores.iter());
        for (sample, score) in samples.iter_mut().zip(scores) {
            sound &= score.is_none_or(|score| (-64..=64).contains(score));
            sample.exact_score = score.map(|&score| score as i8);
        }
    }
    polars_ensure!(sound, ComputeError: "it holds an impossible sample");
    Ok(samples)
}

/// Each game's two players. An unknown one is empty.
pub fn players_of(frame: &DataFrame) -> PolarsResult<impl Iterator<Item = [&str; 2]>> {
    let names = |column| {
        frame.column(column)?.str().map(|names| names.downcast_iter().flat_map(|names| names.iter()))
    };
    Ok(names("black")?
        .zip(names("white")?)
        .map(|(black, white)| [black, white].map(Option::unwrap_or_default)))
}

pub fn scores_of(frame: &DataFrame) -> PolarsResult<Vec<i32>> {
    Ok(frame.column("last_score")?.i32()?.cont_slice()?.to_vec())
}
