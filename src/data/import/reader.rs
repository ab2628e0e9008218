//! Reads one file in any format, for `import` and for every command that takes games or positions.

use std::path::Path;

use super::arrays::{NPY_MAGIC, npy_table, parquet_table};
use super::format::ImportFormat;
use super::input::Input;
use super::parsed::ParsedGame;
use super::sample_table::{SampleRow, SampleTable};
use super::{archive, entries, ggf, json, pgn, properties, wthor};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{self, table::Columns, table::Table};
use crate::data::store::PARQUET_MAGIC;
use crate::rules::notation::tables::roles::MOVES;
use crate::rules::notation::tables::{Query, Schema, Wanted, find_schema, find_table, read_rows};
use crate::rules::notation::transcripts::{LineList, Wrapping};
use crate::rules::notation::{PassedOver, find_board};
use crate::rules::othello::Board;

const POSITIONS: &str = "holds positions and not games; solve and predict read those";

/// What a file holds, in its order.
pub enum Found<'a> {
    /// With its number in the file, from 1.
    Game(usize, ParsedGame),
    /// The columns from which the games that follow are read.
    Columns(Columns),
    /// Its rows follow.
    SampleTable(&'a SampleTable<'a>),
    /// With its line.
    Sample(usize, Result<SampleRow<'a>, String>),
    /// A fault of the file as a whole, past which its games can still be read.
    Damage(Error),
}

/// Takes each thing in turn, with the file that it is in. It fails where that ends the reading.
pub type Take<'a> = &'a mut dyn FnMut(&Path, Found) -> Result<()>;

/// The names that a WTHOR file gives by number.
pub type WthorNames<'a> = &'a mut dyn FnMut() -> Result<wthor::NameLists>;

/// What became of a file.
#[derive(Debug)]
pub enum FileOutcome {
    Read,
    /// It is in none of the formats, for this reason.
    NoGames(Error),
}

impl FileOutcome {
    fn no_games(path: &Path, reason: &str) -> Result<Self> {
        Ok(Self::NoGames(Error::file(path, reason)))
    }

    /// For a file that must hold games.
    pub fn required(self) -> Result<()> {
        if let Self::NoGames(reason) = self { Err(reason) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// Otherwise each file's content decides.
    pub format: Option<ImportFormat>,
    pub query: Query<'a>,
    /// On the bytes that one file unpacks to.
    pub limit: u64,
    pub control: &'a Control,
}

impl Reader<'_> {
    /// Reads a file, or else the files that it packs.
    pub fn read(&self, bytes: &[u8], path: &Path, names: WthorNames, take: Take) -> Result<FileOutcome> {
        let array = self.query.columns.get(MOVES.name);
        let is_wanted = |name: &str| match name.strip_suffix(".npy") {
            Some(name) => array.map_or(["tokens", "moves", "arr_0"].contains(&name), |chosen| chosen == name),
            None => !name.rsplit('/').next().is_some_and(|name| name.starts_with('.')),
        };
        let Some(members) = archive::unpack(bytes, path, self.limit, &is_wanted)? else {
            return self.read_unpacked(bytes, path, names, take);
        };
        if members.iter().any(|member| member.path.ends_with("[Content_Types].xml")) {
            return FileOutcome::no_games(path, "is a workbook or a document; save it as CSV");
        } else if let [Input { path, bytes }] = &members[..] {
            return self.read_unpacked(bytes, path, names, take);
        }
        let mut names = || {
            let mut lists = names()?;
            for Input { path, bytes } in &members {
                let all =
                    [(wthor::PLAYERS, &mut lists.players), (wthor::TOURNAMENTS, &mut lists.tournaments)];
                for (kind, list) in all.into_iter().filter(|(kind, _)| kind.is_named(&path.to_string_lossy()))
                {
                    *list = kind.parse(bytes, path)?;
                }
            }
            Ok(lists)
        };
        let mut outcome = FileOutcome::no_games(path, "holds no file of games, and no array of tokens");
        for Input { path, bytes } in &members {
            match self.read_unpacked(bytes, path, &mut names, take)? {
                FileOutcome::Read => outcome = Ok(FileOutcome::Read),
                FileOutcome::NoGames(reason) => self.control.note(&format!("Passing over {reason}")),
            }
        }
        outcome
    }

    fn read_unpacked(&self, bytes: &[u8], path: &Path, names: WthorNames, take: Take) -> Result<FileOutcome> {
        if wthor::is_name_file(bytes) {
            return Ok(FileOutcome::Read);
        } else if self.format.map_or(wthor::detect(bytes), |format| format == ImportFormat::Wthor) {
            if let Some(fault) = wthor::fault(bytes) {
                take(path, Found::Damage(Error::file(path, fault)))?;
            }
            wthor::read(bytes, &names()?, &mut self.numbered(path, take))?;
            return Ok(FileOutcome::Read);
        } else if bytes.starts_with(PARQUET_MAGIC) {
            return self.read_table(parquet_table(bytes, path, self.control)?, take);
        } else if bytes.starts_with(NPY_MAGIC) {
            let other =
                || FileOutcome::no_games(path, "is not a whole array of numbers with a game in each row");
            // A chosen name is that of the array.
            let reader = Reader { query: Query { columns: &Columns::default(), ..self.query }, ..*self };
            return npy_table(bytes, path).map_or_else(other, |table| reader.read_table(table, take));
        } else if bytes.get(257..262) == Some(b"ustar") {
            return FileOutcome::no_games(path, "is a tar archive; unpack it first");
        }
        let text = match files::decode(bytes, path) {
            Ok(text) => text,
            Err(not_text) => return Ok(FileOutcome::NoGames(not_text)),
        };
        self.noting(path, &mut |passed_over| self.read_text(&text, path, passed_over, take))
    }

    /// Reads a table that is not text, and so has no lines.
    pub fn read_table(&self, table: Table, take: Take) -> Result<FileOutcome> {
        let mut take = |path: &Path, found: Found| match found {
            Found::Game(number, ParsedGame::Bad { cause, .. }) => {
                take(path, Found::Game(number, ParsedGame::Bad { line: None, cause }))
            }
            found => take(path, found),
        };
        self.noting(table.path, &mut |passed_over| {
            if let Some(samples) = SampleTable::of(&table) {
                return self.read_samples(&samples, passed_over, &mut take);
            }
            let schema = find_schema(&table, self.query, &Board::START)?;
            self.read_rows(&table, schema.as_ref(), Vec::new(), passed_over, &mut take)
        })
    }

    /// Reports what `read` passes over, if it finds games.
    fn noting(
        &self,
        path: &Path,
        read: &mut dyn FnMut(&mut PassedOver) -> Result<FileOutcome>,
    ) -> Result<FileOutcome> {
        let mut passed_over = PassedOver::default();
        let outcome = read(&mut passed_over)?;
        if let FileOutcome::Read = outcome {
            passed_over.report(path, self.control);
        }
        Ok(outcome)
    }

    fn read_text(
        &self,
        text: &str,
        path: &Path,
        passed_over: &mut PassedOver,
        take: Take,
    ) -> Result<FileOutcome> {
        use ImportFormat::{Ggf, Json, Pgn, Sgf, Table, Transcripts, Wrapped};
        let may_be = |formats: &[ImportFormat]| self.format.is_none_or(|format| formats.contains(&format));
        let start = Board::START;
        if self
            .format
            .map_or_else(|| json::detect(text), |format| format == Json && text.contains(['{', '[']))
        {
            let (table, faults) = json::read(text, path, self.query.columns, passed_over);
            let schema = find_schema(&table, self.query, &start)?;
            let faults = if schema.is_some() || json::mentions_games(text) { faults } else { Vec::new() };
            return self.read_rows(&table, schema.as_ref(), faults, passed_over, take);
        } else if may_be(&[Ggf, Sgf]) && properties::detect(text) {
            ggf::read(text, passed_over, &mut self.numbered(path, take))?;
            return Ok(FileOutcome::Read);
        }
        // The formats above may have all of their games on one line.
        files::check_lines(text, path)?;
        if self.format.map_or_else(|| pgn::detect(text), |format| format == Pgn) {
            pgn::read(text, passed_over, &mut self.numbered(path, take))?;
            return Ok(FileOutcome::Read);
        } else if may_be(&[Table, Transcripts])
            && let Some(table) = SampleTable::find(text, path)
            && let Some(samples) = SampleTable::of(&table)
        {
            return self.read_samples(&samples, passed_over, take);
        } else if may_be(&[Transcripts])
            && let Some((table, schema)) = find_table(text, path, self.query, &start)?
        {
            return self.read_rows(&table, Some(&schema), Vec::new(), passed_over, take);
        }
        let wrapping = if self.format == Some(Wrapped) { Wrapping::Always } else { Wrapping::WhereCertain };
        let lines = LineList::of(start, text, wrapping);
        if may_be(&[Transcripts, Wrapped])
            && (self.query.wanted == Wanted::Positions || lines.has_moves(start, text))
        {
            let mut sink = self.numbered(path, take);
            lines.read(start, text, passed_over, &mut |entry| sink(entries::parse(entry)))?;
            return Ok(FileOutcome::Read);
        } else if text.lines().take(100).any(|line| find_board(&start, line).is_some()) {
            return FileOutcome::no_games(path, POSITIONS);
        }
        const ANY: &str = "WTHOR, PGN, GGF, SGF, JSON, transcripts or a table";
        FileOutcome::no_games(
            path,
            &format!("holds no games as {}", self.format.map_or(ANY, ImportFormat::name)),
        )
    }

    /// `faults` are the records that made no row, each with the number of rows before it.
    fn read_rows(
        &self,
        table: &Table,
        schema: Option<&Schema>,
        faults: Vec<(usize, ParsedGame)>,
        passed_over: &mut PassedOver,
        take: Take,
    ) -> Result<FileOutcome> {
        match schema {
            None if faults.is_empty() => {
                return FileOutcome::no_games(table.path, "holds no games: no column has moves");
            }
            Some(schema) if !schema.has_moves() && self.query.wanted == Wanted::Games => {
                return FileOutcome::no_games(table.path, POSITIONS);
            }
            Some(schema) if table.names().len() > 1 => {
                take(table.path, Found::Columns(schema.columns(table)))?
            }
            _ => {}
        }
        let mut sink = self.numbered(table.path, take);
        let mut faults = faults.into_iter().peekable();
        if let Some(schema) = schema {
            let mut games = 0;
            read_rows(Board::START, table, schema, passed_over, &mut |entry| {
                while let Some((_, fault)) = faults.next_if(|&(rows_before, _)| rows_before <= games) {
                    sink(fault)?;
                }
                games += 1;
                sink(entries::parse(entry))
            })?;
        }
        faults.try_for_each(|(_, fault)| sink(fault)).map(|()| FileOutcome::Read)
    }

    fn read_samples(
        &self,
        samples: &SampleTable,
        passed_over: &mut PassedOver,
        take: Take,
    ) -> Result<FileOutcome> {
        take(samples.path(), Found::SampleTable(samples))?;
        samples.read(passed_over, &mut |line, row| {
            self.control.stop_if_cancelled()?;
            take(samples.path(), Found::Sample(line, row))
        })?;
        Ok(FileOutcome::Read)
    }

    /// Takes the games of one file, and numbers them.
    fn numbered(&self, path: &Path, take: Take) -> impl FnMut(ParsedGame) -> Result<()> {
        let mut number = 0;
        move |game| {
            self.control.stop_if_cancelled()?;
            number += 1;
            take(path, Found::Game(number, game))
        }
    }
}
