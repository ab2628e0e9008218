//! Our own 130-column table, which holds samples and no games.

use std::path::Path;

use super::verdict::PlayerNames;
use crate::base::error::{Error, Result, quoted};
use crate::base::files::table::{self, CsvRow};
use crate::data::record::Sample;
use crate::rules::game::{Game, Rules, Side};
use crate::rules::notation::transcripts::{Aside, PassedOver};
use crate::rules::othello::Board;

/// The header comes within this many lines.
const TITLE_LINES: usize = 100;
const DISC_COLUMNS: usize = 128;

/// One row, and what its extra columns say.
pub struct SampleRow<'a> {
    pub sample: Sample,
    pub game: Option<&'a str>,
    pub players: PlayerNames,
}

pub struct SampleTable {
    delimiter: Option<u8>,
    header_line: usize,
    headings: Vec<String>,
}

impl SampleTable {
    /// Finds the header, which NumPy writes as a comment.
    pub fn find(text: &str, path: &Path) -> Option<Self> {
        let mut first_lines = (1..).zip(text.lines()).take(TITLE_LINES);
        first_lines.find_map(|(number, line)| Self::with_header(line, number, path))
    }

    fn with_header(line: &str, header_line: usize, path: &Path) -> Option<Self> {
        // A player's name in PGN or GGF may be any text.
        let is_record = line.starts_with("(;") || super::pgn::detect(line);
        if is_record || !line.contains("w0") && !line.contains("W0") {
            return None;
        }
        let header = line.trim_start_matches(['#', ' ']);
        table::DELIMITERS.map(Some).into_iter().chain([None]).find_map(|delimiter| {
            let headings = table::rows(header, delimiter, path).next()?.ok()?.headings();
            let has = |name: &&str| headings.iter().any(|heading| heading == name);
            ["b0", "w0", "b1"].iter().all(has).then_some(Self { delimiter, header_line, headings })
        })
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.headings.iter().position(|heading| *heading == name.replace('_', ""))
    }

    pub fn has(&self, name: &str) -> bool {
        self.column(name).is_some()
    }

    /// Gives each row's line, and the row or what is wrong with it.
    pub fn read(
        &self,
        text: &str,
        path: &Path,
        passed_over: &mut PassedOver,
        mut visit: impl FnMut(usize, Result<SampleRow, String>) -> Result<()>,
    ) -> Result<()> {
        let columns = self.columns(path)?;
        let delimiter = char::from(self.delimiter.unwrap_or(b' '));
        let is_record = |line: &str| line.split(delimiter).count() > DISC_COLUMNS;
        for row in table::rows(text, self.delimiter, path) {
            let row = row?;
            row.check_quotes(path, is_record)?;
            let is_header = row.cell(columns.black_discs[0].index).eq_ignore_ascii_case("b0");
            // A row may start with a name such as `#1 fan`.
            let is_comment =
                row.is_marked() && (row.cells().len() <= DISC_COLUMNS || self.delimiter.is_none());
            if is_header || row.line == self.header_line {
                // A lost line break joins a row to the header.
                if row.cells().len() > 2 * DISC_COLUMNS {
                    passed_over.add(Aside::Title, row.line, row.source);
                }
            } else if is_comment {
                passed_over.add(Aside::Comment, row.line, row.source);
            } else if row.line < self.header_line {
                passed_over.add(Aside::Title, row.line, row.source);
            } else {
                visit(row.line, columns.parse(&row))?;
            }
        }
        Ok(())
    }

    fn columns(&self, path: &Path) -> Result<SampleLayout> {
        let needed = |name: String| match self.column(&name) {
            Some(index) => Ok(NamedColumn { index, name }),
            None => Err(Error::line(path, self.header_line, format_args!("the table has no column {name}"))),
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
    fn whole_number(&self, row: &CsvRow, low: i8, high: i8) -> Result<i8, String> {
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

fn bitboard(row: &CsvRow, squares: &[NamedColumn]) -> Result<u64, String> {
    let mut bits = 0;
    for (square, column) in squares.iter().enumerate() {
        bits |= (column.whole_number(row, 0, 1)? as u64) << square;
    }
    Ok(bits)
}

impl SampleLayout {
    fn parse<'a>(&self, row: &'a CsvRow) -> Result<SampleRow<'a>, String> {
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
        let players = PlayerNames::new(cell(self.black), cell(self.white));
        Ok(SampleRow { sample, game: self.game.map(|column| row.cell(column)), players })
    }
}
