//! One part of a dataset: its two files.

use std::fmt::Display;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use polars::prelude::*;
use polars_parquet::write::CompressionOptions;

use super::Run;
use super::frames::{
    games_columns, games_frame, records_of, samples_columns, samples_frame, samples_of, scores_of,
};
use super::manifest::{Part, PartFile};
use super::parquet::{Kind, TableWriter, read_row_groups};
use crate::base::error::{Error, Result};
use crate::base::files::{Checksummed, StagedFile};
use crate::data::generate::Summary;
use crate::data::record::{GameRecord, Games, Roster, Sample};

pub const TABLES: [&str; 2] = ["games", "samples"];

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
    (run, roster): (&Run, &Roster),
    range: Range<u64>,
    mut play: impl FnMut(Range<u64>) -> Result<Games>,
) -> Result<Part> {
    let mut games = Output::create(folder, run.file_name("games", &range), &games_columns(run, roster))?;
    let mut samples = Output::create(folder, run.file_name("samples", &range), &samples_columns(run))?;
    // A few megabytes at any interval, and whole batches for each of the default pairings.
    let group = 1600 * u64::from(run.every().div_ceil(3).min(4));
    for first in range.clone().step_by(group as usize) {
        let played = play(first..range.end.min(first + group))?;
        games.write(games_frame(run, roster, &played))?;
        samples.write(samples_frame(run, &played.samples))?;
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
pub fn summarise(folder: &Path, part: &Part, run: &Run) -> Result<Summary> {
    copy_checked(folder, &part.samples, std::io::sink())?;
    let mut summary = run.empty_summary();
    for scores in row_groups(folder, &part.games, Some(&["last_score"]), scores_of)? {
        summary.add_all(part.first_game + summary.games(), scores?.into_iter());
    }
    Ok(summary)
}
