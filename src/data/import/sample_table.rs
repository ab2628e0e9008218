//! Our own 130-column table, which holds samples and no games.

use std::path::Path;

use super::header::GameHeader;
use crate::base::error::{Error, Result, quoted};
use crate::base::files::table::{self, Header, Row, Table, heading};
use crate::data::record::Sample;
use crate::rules::game::{Game, Rules, Side};
use crate::rules::notation::{Aside, PassedOver};
use crate::rules::othello::Board;

/// It is given a row's line, and its sample or what is wrong with it.
type VisitSample<'a> = &'a mut dyn FnMut(usize, Result<SampleRow, String>) -> Result<()>;

/// The header comes within this many lines.
const TITLE_LINES: usize = 100;
const DISC_COLUMNS: usize = 128;

/// One row, and what its extra columns say.
pub struct SampleRow<'a> {
    pub sample: Sample,
    pub game: Option<&'a str>,
    pub players: GameHeader,
}

pub struct SampleTable<'a> {
    table: &'a Table<'a>,
    headings: Vec<String>,
}

fn has_discs(names: &[String]) -> bool {
    ["b0", "w0", "b1"].iter().all(|disc| names.iter().any(|name| heading(name) == *disc))
}

impl<'a> SampleTable<'a> {
    /// The table of a text that has such a header.
    pub fn find<'t>(text: &'t str, path: &'t Path) -> Option<Table<'t>> {
        let mut first_lines = text.lines().take(TITLE_LINES);
        let line = first_lines.position(|line| line.contains("w0") || line.contains("W0"))?;
        let head: usize = text.split_inclusive('\n').take(line + 1).map(str::len).sum();
        let header = Header::find(&text[..head], &|names| usize::from(has_discs(names)))?;
        Some(Table::of_text(text, path, header))
    }

    pub fn of(table: &'a Table<'a>) -> Option<Self> {
        let headings = || table.names().iter().map(|name| heading(name)).collect();
        has_discs(table.names()).then(|| Self { table, headings: headings() })
    }

    pub fn path(&self) -> &Path {
        self.table.path
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.headings.iter().position(|heading| *heading == name.replace('_', ""))
    }

    pub fn has(&self, name: &str) -> bool {
        self.column(name).is_some()
    }

    /// Gives each row's line, and the row or what is wrong with it.
    pub fn read(&self, passed_over: &mut PassedOver, visit: VisitSample) -> Result<()> {
        let Table { path, ref header, .. } = *self.table;
        let columns = self.columns()?;
        let delimiter = char::from(header.delimiter.unwrap_or(b' '));
        let is_record = |line: &str| line.split(delimiter).count() > DISC_COLUMNS;
        self.table.for_each(&mut |row| {
            row.check_quotes(path, is_record)?;
            let is_header = row.cell(columns.black_discs[0].index).eq_ignore_ascii_case("b0");
            // A row may start with a name such as `#1 fan`.
            let is_comment =
                row.is_marked() && (row.cells().len() <= DISC_COLUMNS || header.delimiter.is_none());
            if is_header || row.line == header.line {
                // A lost line break joins a row to the header.
                if row.cells().len() > 2 * DISC_COLUMNS {
                    passed_over.add(Aside::Title, row.line, row.source);
                }
            } else if is_comment {
                passed_over.add(Aside::Comment, row.line, row.source);
            } else if row.line < header.line {
                passed_over.add(Aside::Title, row.line, row.source);
            } else {
                visit(row.line, columns.parse(row))?;
            }
            Ok(())
        })
    }

    fn columns(&self) -> Result<SampleLayout> {
        let needed = |name: String| match self.column(&name) {
            Some(index) => Ok(NamedColumn { index, name }),
            None => Err(Error::file(self.path(), format_args!("the table has no column {name}"))),
        };
        let discs =
            |letter: char| (0..64).map(|square| needed(format!("{letter}{square}"))).collect::<Result<_>>();
        Ok(SampleLayout {
            black_discs: discs('b')?,
            white_discs: discs('w')?,
            last_score: needed("last_score".into())?,
            turn: needed("turn".into()).ok(),
            game: self.column("game"),
            to_move: self.column("to_move"),
            black: self.column("black"),
            white: self.column("white"),
            count: self.headings.len(),
        })
    }
}

struct NamedColumn {
    index: usize,
    name: String,
}

impl NamedColumn {
    fn whole_number(&self, row: &Row, low: i8, high: i8) -> Result<i8, String> {
        let cell = row.cell(self.index);
        let number = match cell {
            "0" => Some(0.0),
            "1" => Some(1.0),
            _ if high == 1 && cell.eq_ignore_ascii_case("true") => Some(1.0),
            _ if high == 1 && cell.eq_ignore_ascii_case("false") => Some(0.0),
            _ => table::parse_number(cell, true).ok(),
        };
        match number {
            Some(number) if number.fract() == 0.0 && (low.into()..=high.into()).contains(&number) => {
                Ok(number as i8)
            }
            _ => Err(format!(
                "{} must be a whole number from {low} to {high}, not {}",
                self.name,
                quoted(cell)
            )),
        }
    }
}

struct SampleLayout {
    black_discs: Vec<NamedColumn>,
    white_discs: Vec<NamedColumn>,
    last_score: NamedColumn,
    turn: Option<NamedColumn>,
    game: Option<usize>,
    to_move: Option<usize>,
    black: Option<usize>,
    white: Option<usize>,
    count: usize,
}

fn bitboard(row: &Row, squares: &[NamedColumn]) -> Result<u64, String> {
    let mut bits = 0;
    for (square, column) in squares.iter().enumerate() {
        bits |= (column.whole_number(row, 0, 1)? as u64) << square;
    }
    Ok(bits)
}

impl SampleLayout {
    fn parse<'a>(&self, row: &'a Row<'_>) -> Result<SampleRow<'a>, String> {
        if row.cells().len() > self.count {
            return Err(format!("has {} cells, and the header has {}", row.cells().len(), self.count));
        }
        let cell = |column: Option<usize>| column.map_or("", |column| row.cell(column));
        let black_board = bitboard(row, &self.black_discs)?;
        let white_board = bitboard(row, &self.white_discs)?;
        let is_even = (black_board | white_board).count_ones().is_multiple_of(2);
        let side = match cell(self.to_move).to_lowercase().as_str() {
            "black" => Side::Black,
            "white" => Side::White,
            "" | "na" | "nan" | "null" | "none" if is_even => Side::Black,
            "" | "na" | "nan" | "null" | "none" => Side::White,
            other => return Err(format!("to_move must be black or white, not {}", quoted(other))),
        };
        let board = Board::new(black_board, white_board, side).map_err(|cause| cause.to_string())?;
        let board = board.after_forced_pass();
        let turn = match &self.turn {
            Some(column) => column.whole_number(row, 1, 60)? as u8,
            None => board.turn(),
        };
        if turn == 0 || turn != board.turn() {
            return Err(format!("turn {turn} does not fit a board of {} discs", board.turn() + 4));
        }
        let sample = Sample {
            turn,
            to_move: (board.moves().0 != 0).then(|| board.to_move()),
            black_board,
            white_board,
            last_score: self.last_score.whole_number(row, -64, 64)?,
            ..Sample::default()
        };
        let players = GameHeader::new(cell(self.black), cell(self.white));
        Ok(SampleRow { sample, game: self.game.map(|column| row.cell(column)), players })
    }
}
