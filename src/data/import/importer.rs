//! Reads many files together, and accounts for each of their records.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};

use super::format::ImportFormat;
use super::imported::ImportedData;
use super::input::{Input, Listing};
use super::parsed::{LeftOut, ParsedGame, game_fault};
use super::reader::{FileOutcome, Found, Reader};
use super::wthor;
use crate::base::control::Control;
use crate::base::error::{Error, Result, message, shown};
use crate::base::files::table::{Columns, Table};
use crate::rules::notation::tables::{Query, Wanted};

const FILE_LIMIT: u64 = 1 << 30;

#[derive(Default)]
pub struct ImportOptions {
    /// Otherwise each file's content decides.
    pub format: Option<ImportFormat>,
    pub columns: Columns,
    pub skip_bad: bool,
    pub keep_duplicates: bool,
}

pub struct Importer<'a> {
    reader: Reader<'a>,
    skip_bad: bool,
    /// The WTHOR lists of each folder.
    names: HashMap<PathBuf, wthor::NameLists>,
    data: ImportedData,
}

impl<'a> Importer<'a> {
    pub fn new(options: &'a ImportOptions, control: &'a Control) -> Self {
        let query = Query { wanted: Wanted::Games, columns: &options.columns };
        Self {
            reader: Reader { format: options.format, query, limit: FILE_LIMIT, control },
            skip_bad: options.skip_bad,
            names: HashMap::new(),
            data: ImportedData::new(options.keep_duplicates),
        }
    }

    /// Reads files, folders and `-` for standard input. A folder may hold other files, and `out`.
    pub fn read_all(&mut self, inputs: &[PathBuf], out: &Path) -> Result<()> {
        let control = self.reader.control;
        let listing = Listing::new(inputs, out)?;
        if let [first, others @ ..] = &listing.left_out[..] {
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            control.note(&format!("Passing over hidden files and links: {}{more}", shown(first)));
        }
        control.start("Reading", listing.files.len() as u64);
        for file in &listing.files {
            control.stop_if_cancelled()?;
            let input = Input::read(&file.path, FILE_LIMIT)?;
            match self.read(&input, &file.path)? {
                FileOutcome::Read => {}
                FileOutcome::NoGames(reason) if file.was_named => return Err(reason),
                FileOutcome::NoGames(reason) => control.note(&format!("Passing over {reason}")),
            }
            control.advance(1);
        }
        Ok(())
    }

    /// All that was read, with a table's samples in order of game and turn.
    pub fn finish(mut self) -> ImportedData {
        self.data.samples.sort_by_key(|sample| (sample.game, sample.turn));
        self.data
    }

    /// Reads the content of `file`.
    pub fn read(&mut self, input: &Input, file: &Path) -> Result<FileOutcome> {
        let folder = file.parent().filter(|_| file.as_os_str() != "-").unwrap_or(file);
        let mut names = || match self.names.entry(folder.to_owned()) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(unknown) => Ok(unknown.insert(wthor::names_beside(file)?).clone()),
        };
        let mut take = |path: &Path, found: Found| add(&mut self.data, self.skip_bad, path, found);
        self.reader.read(&input.bytes, &input.path, &mut names, &mut take)
    }

    /// Reads a table that is held in memory.
    pub fn read_table(&mut self, table: Table) -> Result<()> {
        let mut take = |path: &Path, found: Found| add(&mut self.data, self.skip_bad, path, found);
        self.reader.read_table(table, &mut take)?.required()
    }
}

/// Keeps or counts one thing that a file holds.
fn add(data: &mut ImportedData, skip_bad: bool, path: &Path, found: Found) -> Result<()> {
    let mixed = |cause| Error::file(path, cause);
    let mut fault = None;
    match found {
        Found::Columns(columns) => {
            if !data.columns.contains(&columns) {
                data.columns.push(columns);
            }
            return Ok(());
        }
        Found::SampleTable(table) => return data.start_table(table).map_err(mixed),
        Found::Sample(line, row) => {
            fault = row.and_then(|row| data.add_row(row)).err().map(|cause| Error::line(path, line, cause));
        }
        Found::Damage(cause) => fault = Some(cause),
        Found::Game(number, game) => match game {
            ParsedGame::Finished { record, header, disagrees, mirrored } => {
                data.add_game(record, &header, disagrees, mirrored).map_err(mixed)?;
            }
            ParsedGame::LeftOut { reason, .. } => data.counts.leave_out(reason),
            ParsedGame::BadFromOtherStart { .. } => data.counts.leave_out(LeftOut::OtherStart),
            ParsedGame::Bad { line, cause } => fault = Some(game_fault(path, line, number, &cause)),
        },
    }
    data.counts.read += 1;
    match fault {
        Some(fault) if skip_bad => data.counts.add_bad(&fault),
        Some(fault) => {
            return Err(fault.saying(message!(". Nothing was written; {} keeps the rest", "skip_bad")));
        }
        None => {}
    }
    Ok(())
}
