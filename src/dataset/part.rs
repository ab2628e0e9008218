//! One part of a dataset: its two tables as dataframes, and its two files.

use std::fmt::Display;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use polars::prelude::*;
use polars_arrow::array::{BinaryViewArray, UInt32Array};
use polars_arrow::bitmap::Bitmap;
use polars_parquet::write::CompressionOptions;

use super::manifest::{Part, PartFile, Run};
use super::parquet::{Kind, TableWriter, read_row_groups};
use crate::error::{Error, Result};
use crate::files::{Checksummed, StagedFile};
use crate::game::Side;
use crate::generate::{Settings, Summary};
use crate::player::Player;
use crate::record::{GameRecord, Games, Sample};

pub const TABLES: [&str; 2] = ["games", "samples"];

pub fn names(players: &[Player]) -> Vec<String> {
    players.iter().map(Player::to_string).collect()
}

pub fn side_names() -> Vec<String> {
    [Side::Black, Side::White].map(|side| side.name().to_owned()).into()
}

/// A game's two players, as indexes into the settings' lists.
pub fn player_indexes(settings: &Settings, game: u64) -> (u32, u32) {
    let (pairing, whites) = (settings.pairing_index(game) as u32, settings.white.len() as u32);
    (pairing / whites, pairing % whites)
}

fn games_columns(settings: &Settings) -> [(&'static str, Kind); 7] {
    [
        ("game", Kind::Counter),
        ("black", Kind::Label(names(&settings.black))),
        ("white", Kind::Label(names(&settings.white))),
        ("moves", Kind::Bytes),
        ("black_discs", Kind::Small),
        ("white_discs", Kind::Small),
        ("last_score", Kind::Small),
    ]
}

fn samples_columns() -> [(&'static str, Kind); 6] {
    [
        ("game", Kind::Counter),
        ("turn", Kind::Small),
        ("to_move", Kind::Label(side_names())),
        ("black_board", Kind::Bitboard),
        ("white_board", Kind::Bitboard),
        ("last_score", Kind::Small),
    ]
}

pub fn column<T: PolarsNumericType>(name: &str, values: impl Iterator<Item = T::Native>) -> Column
where
    ChunkedArray<T>: IntoColumn,
{
    ChunkedArray::<T>::from_vec(name.into(), values.collect()).into_column()
}

pub fn to_move_column(samples: &[Sample]) -> Column {
    let sides: Vec<u32> =
        samples.iter().map(|sample| u32::from(sample.to_move == Some(Side::White))).collect();
    let valid = Bitmap::from_trusted_len_iter(samples.iter().map(|sample| sample.to_move.is_some()));
    UInt32Chunked::with_chunk("to_move".into(), UInt32Array::from_vec(sides).with_validity(Some(valid)))
        .into_column()
}

fn games_frame(settings: &Settings, games: &Games) -> PolarsResult<DataFrame> {
    let records = || games.records.iter();
    let numbers = games.first_game..games.first_game + games.records.len() as u64;
    let one_round: Vec<_> =
        numbers.clone().take(settings.pairing_count()).map(|game| player_indexes(settings, game)).collect();
    let players = || one_round.iter().cycle().take(games.records.len());
    let moves = BinaryViewArray::arr_from_iter(records().map(GameRecord::indexes));
    let columns = vec![
        column::<Int64Type>("game", numbers.map(u64::cast_signed)),
        column::<UInt32Type>("black", players().map(|players| players.0)),
        column::<UInt32Type>("white", players().map(|players| players.1)),
        BinaryChunked::with_chunk("moves".into(), moves).into_column(),
        column::<Int32Type>("black_discs", records().map(|record| record.discs(Side::Black).into())),
        column::<Int32Type>("white_discs", records().map(|record| record.discs(Side::White).into())),
        column::<Int32Type>("last_score", records().map(|record| record.last_score().into())),
    ];
    DataFrame::new(games.records.len(), columns)
}

fn samples_frame(samples: &[Sample]) -> PolarsResult<DataFrame> {
    let columns = vec![
        column::<Int64Type>("game", samples.iter().map(|sample| sample.game.cast_signed())),
        column::<Int32Type>("turn", samples.iter().map(|sample| sample.turn.into())),
        to_move_column(samples),
        column::<UInt64Type>("black_board", samples.iter().map(|sample| sample.black_board)),
        column::<UInt64Type>("white_board", samples.iter().map(|sample| sample.white_board)),
        column::<Int32Type>("last_score", samples.iter().map(|sample| sample.last_score.into())),
    ];
    DataFrame::new(samples.len(), columns)
}

/// A table's file while it is written.
struct Output<'a> {
    folder: &'a Path,
    file: String,
    rows: u64,
    writer: TableWriter<Checksummed<StagedFile>>,
}

impl<'a> Output<'a> {
    fn create(folder: &'a Path, file: String, columns: &[(&str, Kind)]) -> Result<Self> {
        let path = folder.join(&file);
        let columns = columns.iter().map(|(name, kind)| ((*name).to_owned(), kind.clone())).collect();
        let writer = TableWriter::new(
            Checksummed::new(StagedFile::create(&path)?),
            columns,
            CompressionOptions::Uncompressed,
        );
        Ok(Self { folder, file, rows: 0, writer: writer.map_err(|cause| unwritable(&path, &cause))? })
    }

    fn write(&mut self, frame: PolarsResult<DataFrame>) -> Result<()> {
        let written = frame.and_then(|frame| self.writer.write(&frame).map(|()| frame.height() as u64));
        self.rows += written.map_err(|cause| unwritable(&self.folder.join(&self.file), &cause))?;
        Ok(())
    }

    fn finish(self) -> Result<(StagedFile, PartFile)> {
        let sink = self.writer.finish().map_err(|cause| unwritable(&self.folder.join(&self.file), &cause))?;
        let (staged, bytes, checksum) = sink.finish();
        Ok((staged, PartFile { file: self.file, rows: self.rows, bytes, checksum }))
    }
}

pub fn unwritable(path: &Path, cause: &PolarsError) -> Error {
    // polars words a full disk as a broken file, and puts the system's message last.
    let message = cause.to_string();
    Error::file(path, format_args!("cannot write: {}", message.rsplit(": ").next().unwrap_or(&message)))
}

/// Writes a part, asking `play` for one row group of games at a time.
///
/// It does not wait for the disk: after a power cut, the checksums show what to play again.
pub fn write(
    folder: &Path,
    run: &Run,
    range: Range<u64>,
    mut play: impl FnMut(Range<u64>) -> Result<Games>,
) -> Result<Part> {
    let mut games = Output::create(folder, run.file_name("games", &range), &games_columns(&run.settings))?;
    let mut samples = Output::create(folder, run.file_name("samples", &range), &samples_columns())?;
    // A few megabytes at any interval, and whole batches for each of the default pairings.
    let group = 1600 * u64::from(run.settings.every.div_ceil(3).min(4));
    for first in range.clone().step_by(group as usize) {
        let played = play(first..range.end.min(first + group))?;
        games.write(games_frame(&run.settings, &played))?;
        samples.write(samples_frame(&played.samples))?;
    }
    let ((staged_games, games), (staged_samples, samples)) = (games.finish()?, samples.finish()?);
    staged_samples.commit()?;
    staged_games.commit()?;
    Ok(Part { first_game: range.start, games, samples })
}

pub fn damaged(folder: &Path, file: &PartFile, cause: impl Display) -> Error {
    Error::file(&folder.join(&file.file), format_args!("is damaged: {cause}"))
}

/// Copies a file to `sink`, and checks it against the manifest.
pub fn copy_checked(folder: &Path, file: &PartFile, sink: impl std::io::Write) -> Result<File> {
    const ADVICE: &str = "run the command that made the dataset again to rebuild this part";
    let path = folder.join(&file.file);
    let mut source = File::open(&path)
        .map_err(|cause| Error::file(&path, format_args!("cannot read: {cause}; {ADVICE}")))?;
    let mut sink = Checksummed::new(sink);
    let copied = std::io::copy(&mut std::io::BufReader::with_capacity(1 << 18, &mut source), &mut sink);
    copied.map_err(|cause| Error::file(&path, format_args!("cannot read or copy: {cause}")))?;
    match sink.finish() {
        (_, bytes, _) if bytes != file.bytes => {
            Err(damaged(folder, file, format_args!("it has {bytes} bytes, not {}; {ADVICE}", file.bytes)))
        }
        (_, _, checksum) if checksum != file.checksum => {
            Err(damaged(folder, file, format_args!("its checksum is wrong; {ADVICE}")))
        }
        _ => Ok(source),
    }
}

/// Checks a file, and then gives each row group as `convert` makes it.
pub fn row_groups<'a, T>(
    folder: &'a Path,
    file: &'a PartFile,
    columns: Option<&[&str]>,
    convert: fn(&DataFrame) -> PolarsResult<T>,
) -> Result<impl Iterator<Item = Result<T>> + use<'a, T>> {
    let checked = copy_checked(folder, file, std::io::sink())?;
    let frames =
        read_row_groups(checked, file.rows, columns).map_err(|cause| damaged(folder, file, cause))?;
    Ok(frames.map(move |frame| {
        frame.and_then(|frame| convert(&frame)).map_err(|cause| damaged(folder, file, cause))
    }))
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

fn samples_of(frame: &DataFrame) -> PolarsResult<Vec<Sample>> {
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
    polars_ensure!(sound, ComputeError: "it holds an impossible sample");
    Ok(samples)
}

/// Visits each row group's games, with the number of its first.
pub fn read_games(
    folder: &Path,
    part: &Part,
    mut visit: impl FnMut(u64, Vec<GameRecord>) -> Result<()>,
) -> Result<()> {
    let mut next = part.first_game;
    for records in
        row_groups(folder, &part.games, Some(&["moves", "black_discs", "white_discs"]), records_of)?
    {
        let (first, records) = (next, records?);
        next += records.len() as u64;
        visit(first, records)?;
    }
    Ok(())
}

pub fn sample_groups<'a>(
    folder: &'a Path,
    part: &'a Part,
) -> Result<impl Iterator<Item = Result<Vec<Sample>>>> {
    row_groups(folder, &part.samples, None, samples_of)
}

/// The part's results. It fails unless both files are intact.
pub fn summarise(folder: &Path, part: &Part, settings: &Settings) -> Result<Summary> {
    copy_checked(folder, &part.samples, std::io::sink())?;
    let mut summary = Summary::new(settings);
    let scores = |frame: &DataFrame| Ok(frame.column("last_score")?.i32()?.cont_slice()?.to_vec());
    for scores in row_groups(folder, &part.games, Some(&["last_score"]), scores)? {
        summary.add_all(part.first_game + summary.games(), scores?.into_iter());
    }
    Ok(summary)
}
