//! Reads many files into one haul, and accounts for each of their records.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::format::{ImportFormat, TextFormat, why_no_games};
use super::haul::Haul;
use super::input::{Input, Listing, STANDARD_INPUT};
use super::sample_table::SampleTable;
use super::verdict::{LeftOut, Verdict};
use super::{game_fault, json, lists, wthor};
use crate::base::control::Control;
use crate::base::error::{Error, Result, message, shown};
use crate::base::files;
use crate::rules::notation::transcripts::{PassedOver, Transcripts};
use crate::rules::othello::Board;

const FILE_LIMIT: u64 = 1 << 30;
/// How zip, gzip, bzip2 and Parquet files start.
const PACKED: [&[u8]; 4] = [b"PK\x03\x04", b"\x1f\x8b", b"BZh9", b"PAR1"];

#[derive(Clone, Copy, Default)]
pub struct ImportOptions {
    /// Otherwise each file's content decides.
    pub format: Option<ImportFormat>,
    pub skip_bad: bool,
    pub keep_duplicates: bool,
}

/// What became of a file.
#[derive(Debug)]
pub enum FileOutcome {
    Read,
    /// It is in none of the formats, for this reason.
    NoGames(Error),
}

pub struct Importer<'a> {
    options: ImportOptions,
    control: &'a Control,
    /// The WTHOR players of each folder.
    names: HashMap<PathBuf, Vec<String>>,
    haul: Haul,
}

impl<'a> Importer<'a> {
    pub fn new(options: ImportOptions, control: &'a Control) -> Self {
        Self { options, control, names: HashMap::new(), haul: Haul::new(options.keep_duplicates) }
    }

    /// Reads files, folders and `-` for standard input. A folder may hold other files, and `out`.
    pub fn read_all(&mut self, inputs: &[PathBuf], out: &Path) -> Result<()> {
        let listing = Listing::new(inputs, out)?;
        if let [first, others @ ..] = &listing.left_out[..] {
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            self.control.note(&format!("Passing over hidden files and links: {}{more}", shown(first)));
        }
        self.control.start("Reading", listing.files.len() as u64);
        for file in &listing.files {
            self.control.stop_if_cancelled()?;
            let input = Input::read(&file.path, FILE_LIMIT)?;
            match self.read(&input.bytes, input.path)? {
                FileOutcome::Read => {}
                FileOutcome::NoGames(reason) if file.was_named => return Err(reason),
                FileOutcome::NoGames(reason) => self.control.note(&format!("Passing over {reason}")),
            }
            self.control.advance(1);
        }
        Ok(())
    }

    /// All that was read, with a table's samples in order of game and turn.
    pub fn finish(mut self) -> Haul {
        self.haul.samples.sort_by_key(|sample| (sample.game, sample.turn));
        self.haul
    }

    /// Reads one file's bytes.
    pub fn read(&mut self, bytes: &[u8], path: &Path) -> Result<FileOutcome> {
        let is_wthor =
            self.options.format.map_or(wthor::detect(bytes), |format| format == ImportFormat::Wthor);
        if wthor::is_name_file(bytes) {
            return Ok(FileOutcome::Read);
        } else if is_wthor {
            self.read_wthor(bytes, path)?;
            return Ok(FileOutcome::Read);
        } else if PACKED.iter().any(|magic| bytes.starts_with(magic)) {
            let cause = "is an archive, a workbook or Parquet; unpack it, or save it as CSV";
            return Ok(FileOutcome::NoGames(Error::file(path, cause)));
        }
        match files::decode(bytes, path) {
            Ok(text) => self.read_text(&text, path),
            Err(not_text @ Error::File { line: None, .. }) => Ok(FileOutcome::NoGames(not_text)),
            Err(cause) => Err(cause),
        }
    }

    fn read_text(&mut self, text: &str, path: &Path) -> Result<FileOutcome> {
        let mut passed_over = PassedOver::default();
        let format = match self.options.format {
            Some(named) => TextFormat::named(named, text, path),
            None => TextFormat::of(text, path),
        };
        match format {
            Some(TextFormat::Samples(table)) => self.read_table(&table, text, path, &mut passed_over)?,
            Some(TextFormat::Games(read)) => read(text, &mut passed_over, &mut self.sink(path))?,
            None => match self.transcripts(text, path) {
                Some(transcripts) => lists::read(&transcripts, &mut passed_over, &mut self.sink(path))?,
                None => {
                    let cause = why_no_games(text, self.options.format);
                    return Ok(FileOutcome::NoGames(Error::file(path, cause)));
                }
            },
        }
        passed_over.report(path, self.control);
        Ok(FileOutcome::Read)
    }

    fn transcripts<'t>(&self, text: &'t str, path: &'t Path) -> Option<Transcripts<'t, Board>> {
        let transcripts = match self.options.format {
            None if json::is_object(text) => return None,
            None | Some(ImportFormat::Transcripts) => Transcripts::new(Board::START, text, path),
            Some(ImportFormat::Wrapped) => Transcripts::wrapped(Board::START, text, path),
            Some(_) => return None,
        };
        transcripts.has_moves().then_some(transcripts)
    }

    fn read_wthor(&mut self, bytes: &[u8], path: &Path) -> Result<()> {
        if let Some(fault) = wthor::fault(bytes) {
            self.haul.counts.read += 1;
            self.add_bad(Error::file(path, fault))?;
        }
        if path == Path::new(STANDARD_INPUT) {
            return wthor::read(bytes, &[], &mut self.sink(path));
        }
        let folder = path.parent().unwrap_or(path).to_owned();
        let names = match self.names.remove(&folder) {
            Some(names) => names,
            None => wthor::names_beside(path)?,
        };
        wthor::read(bytes, &names, &mut self.sink(path))?;
        self.names.insert(folder, names);
        Ok(())
    }

    fn read_table(
        &mut self,
        table: &SampleTable,
        text: &str,
        path: &Path,
        passed_over: &mut PassedOver,
    ) -> Result<()> {
        self.haul.start_table(table).map_err(|cause| Error::file(path, cause))?;
        table.read(text, path, passed_over, |line, row| {
            self.control.stop_if_cancelled()?;
            self.haul.counts.read += 1;
            match row.and_then(|row| self.haul.add_row(row)) {
                Ok(()) => Ok(()),
                Err(cause) => self.add_bad(Error::line(path, line, cause)),
            }
        })
    }

    /// Takes the games of one file, which are numbered from 1.
    fn sink(&mut self, path: &Path) -> impl FnMut(Verdict) -> Result<()> {
        let mut number = 0;
        move |verdict| {
            self.control.stop_if_cancelled()?;
            number += 1;
            self.haul.counts.read += 1;
            match verdict {
                Verdict::Finished { record, players, disagrees } => {
                    self.haul.add_game(record, &players, disagrees).map_err(|cause| Error::file(path, cause))
                }
                Verdict::LeftOut { reason, .. } => {
                    self.haul.counts.leave_out(reason);
                    Ok(())
                }
                Verdict::BadFromOtherStart { .. } => {
                    self.haul.counts.leave_out(LeftOut::OtherStart);
                    Ok(())
                }
                Verdict::Bad { line, cause } => self.add_bad(game_fault(path, line, number, cause)),
            }
        }
    }

    fn add_bad(&mut self, fault: Error) -> Result<()> {
        if self.options.skip_bad {
            self.haul.counts.add_bad(&fault);
            return Ok(());
        }
        Err(fault.saying(message!(". Nothing was written; {} keeps the rest", "skip_bad")))
    }
}
