//! Gathers the games of many files in any format, and counts what is left out.

pub mod ggf;
mod haul;
mod lists;
mod pgn;
mod positions;
mod reading;
mod sample_table;
#[cfg(test)]
pub mod tests;
pub mod wthor;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use self::haul::{Counts, Haul};
pub use self::positions::{PositionSource, read_positions};
use self::reading::Verdict;
use self::sample_table::SampleTable;
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result, find_named};
use crate::base::files::{self, is_overlong_line};
use crate::rules::game::transcripts::Transcripts;
use crate::rules::othello::Board;

const FILE_LIMIT: u64 = 1 << 30;
const STANDARD_INPUT: &str = "standard input";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Wthor,
    Pgn,
    Ggf,
    /// A list of transcripts, or a table with a column of them.
    Transcripts,
    /// The 130-column table.
    Table,
}

impl Format {
    const NAMES: [(&str, Self); 8] = [
        ("wthor", Self::Wthor),
        ("pgn", Self::Pgn),
        ("ggf", Self::Ggf),
        ("transcripts", Self::Transcripts),
        ("table", Self::Table),
        ("csv", Self::Transcripts),
        ("tsv", Self::Transcripts),
        ("txt", Self::Transcripts),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("format", &name.to_lowercase(), Self::NAMES)
    }
}

pub struct Importer<'a> {
    /// Otherwise each file's content decides.
    format: Option<Format>,
    skip_bad: bool,
    control: &'a Control,
    /// The WTHOR players of each folder.
    names: HashMap<PathBuf, Vec<String>>,
    pub haul: Haul,
}

impl<'a> Importer<'a> {
    pub fn new(format: Option<Format>, skip_bad: bool, keep_duplicates: bool, control: &'a Control) -> Self {
        Self { format, skip_bad, control, names: HashMap::new(), haul: Haul::new(keep_duplicates) }
    }

    /// Reads files, folders and `-` for standard input. A folder may hold other files, and `out`.
    pub fn read_all(&mut self, inputs: &[PathBuf], out: &Path) -> Result<()> {
        let mut found = Vec::new();
        for input in inputs {
            match input.is_dir() {
                true => list_files(input, out.canonicalize().ok().as_deref(), &mut found)?,
                false => found.push((input.clone(), true)),
            }
        }
        self.control.start("Reading", found.len() as u64);
        for (file, was_named) in &found {
            let (path, bytes) = match file.as_os_str() == "-" {
                true => (
                    Path::new(STANDARD_INPUT),
                    files::read_limited(
                        std::io::stdin(),
                        STANDARD_INPUT.as_ref(),
                        0,
                        FILE_LIMIT,
                        is_overlong_line,
                    )?,
                ),
                false => (file.as_path(), files::read_file(file, FILE_LIMIT, is_overlong_line)?),
            };
            match self.read(&bytes, path)? {
                Some(unknown) if *was_named => return Err(unknown),
                Some(unknown) => self.control.note(&format!("Passing over {unknown}")),
                None => {}
            }
            self.control.advance(1);
        }
        Ok(())
    }

    /// Reads one file's bytes, or else gives the reason why they are in none of the formats.
    pub fn read(&mut self, bytes: &[u8], path: &Path) -> Result<Option<Error>> {
        let allows = |format| self.format.is_none_or(|wanted| wanted == format);
        if wthor::is_name_file(bytes) {
            return Ok(None);
        } else if self.format == Some(Format::Wthor) || self.format.is_none() && wthor::detect(bytes) {
            return self.read_wthor(bytes, path).map(|()| None);
        } else if [&b"PK\x03\x04"[..], b"\x1f\x8b", b"BZh9", b"PAR1"]
            .iter()
            .any(|magic| bytes.starts_with(magic))
        {
            return Ok(Some(Error::file(
                path,
                "is an archive, a workbook or Parquet; unpack it, or save it as CSV",
            )));
        }
        let text = match files::decode(bytes, path) {
            Ok(text) => text,
            Err(cause @ Error::File { line: None, .. }) => return Ok(Some(cause)),
            Err(cause) => return Err(cause),
        };
        // `csv` names both kinds of table.
        let table =
            (allows(Format::Table) || allows(Format::Transcripts)).then(|| SampleTable::find(&text, path));
        let (as_pgn, as_ggf, as_list) =
            (allows(Format::Pgn), allows(Format::Ggf), allows(Format::Transcripts));
        if let Some(table) = table.flatten() {
            self.read_table(&table, &text, path)?;
        } else if as_ggf && ggf::detect(&text) {
            ggf::read(&text, &mut self.sink(path))?;
        } else if as_pgn && (self.format.is_some() || pgn::detect(&text)) {
            pgn::read(&text, &mut self.sink(path))?;
        } else if text.lines().take(100).any(|line| line.split(';').next().is_some_and(is_board)) {
            return Ok(Some(Error::file(
                path,
                "holds positions and not games; solve and predict read those",
            )));
        } else if let Some(transcripts) =
            as_list.then(|| Transcripts::find(Board::START, &text, path)).flatten()
        {
            lists::read(&transcripts, &mut self.sink(path))?;
        } else {
            let wanted =
                self.format.map_or("WTHOR, PGN, GGF, transcripts or the 130-column table", Format::name);
            return Ok(Some(Error::file(path, format_args!("holds no games as {wanted}"))));
        }
        Ok(None)
    }

    fn read_wthor(&mut self, bytes: &[u8], path: &Path) -> Result<()> {
        if let Some(fault) = wthor::fault(bytes) {
            self.haul.counts.read += 1;
            self.add_bad(Error::file(path, fault))?;
        }
        let folder = path.parent().unwrap_or(path).to_owned();
        let names = match self.names.remove(&folder) {
            _ if path == Path::new(STANDARD_INPUT) => Vec::new(),
            Some(names) => names,
            None => wthor::names_beside(path)?,
        };
        wthor::read(bytes, &names, &mut self.sink(path))?;
        self.names.extend((!names.is_empty()).then_some((folder, names)));
        Ok(())
    }

    fn read_table(&mut self, table: &SampleTable, text: &str, path: &Path) -> Result<()> {
        self.haul
            .start_table(table.has("game"), table.has("to_move"))
            .map_err(|cause| Error::file(path, cause))?;
        table.read(text, path, |line, row| {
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
            (number, self.haul.counts.read) = (number + 1, self.haul.counts.read + 1);
            match verdict {
                Verdict::Finished { record, players, disagrees } => {
                    self.haul.add_game(record, players, disagrees).map_err(|cause| Error::file(path, cause))
                }
                Verdict::LeftOut(reason) => {
                    self.haul.counts.leave_out(reason);
                    Ok(())
                }
                Verdict::Bad { line, cause } => self.add_bad(Error::File {
                    kind: std::io::ErrorKind::InvalidData,
                    path: path.to_owned(),
                    line,
                    cause: format!("game {number}: {cause}"),
                }),
            }
        }
    }

    fn add_bad(&mut self, fault: Error) -> Result<()> {
        if !self.skip_bad {
            return Err(Error::Failed(format!("{fault}. Nothing was written; --skip-bad keeps the rest")));
        }
        self.haul.counts.add_bad(&fault);
        Ok(())
    }
}

fn is_board(text: &str) -> bool {
    text.parse::<Board>().is_ok()
}

/// Adds the files under `folder` in order of name. Hidden ones and links to folders are left out.
fn list_files(folder: &Path, out: Option<&Path>, found: &mut Vec<(PathBuf, bool)>) -> Result<()> {
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.reading(folder)?;
    paths.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    for path in paths {
        if path.is_file() {
            found.push((path, false));
        } else if path.is_dir() && !path.is_symlink() && path.canonicalize().ok().as_deref() != out {
            list_files(&path, out, found)?;
        }
    }
    Ok(())
}
