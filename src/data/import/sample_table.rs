//! Our own 130-column table, which holds samples and no games.

use std::path::Path;

use super::reading::name;
use crate::base::error::{Error, Result, quoted};
use crate::base::files::table::{self, Row};
use crate::data::record::Sample;
use crate::rules::game::{Game, Rules, Side};
use crate::rules::othello::Board;

/// The header comes within this many lines.
const TITLE_LINES: usize = 100;

/// One row, and what its extra columns say.
pub struct TableRow<'a> {
    pub sample: Sample,
    pub game: Option<&'a str>,
    pub players: [String; 2],
}

pub struct SampleTable {
    delimiter: Option<u8>,
    header_line: usize,
    headings: Vec<String>,
}

impl SampleTable {
    /// Finds the header, which NumPy writes as a comment.
    pub fn find(text: &str, path: &Path) -> Option<Self> {
        let first_lines = (1..).zip(text.lines()).take(TITLE_LINES);
        first_lines.filter(|(_, line)| line.contains("w0") || line.contains("W0")).find_map(
            |(header_line, line)| {
                table::DELIMITERS.map(Some).into_iter().chain([None]).find_map(|delimiter| {
                    let headings = table::rows(line.trim_start_matches(['#', ' ']), delimiter, path)
                        .next()?
                        .ok()?
                        .headings();
                    let is_header =
                        ["b0", "w0", "b1"].iter().all(|name| headings.iter().any(|heading| heading == name));
                    is_header.then_some(Self { delimiter, header_line, headings })
                })
            },
        )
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
        mut visit: impl FnMut(usize, Result<TableRow, String>) -> Result<()>,
    ) -> Result<()> {
        let needed = |name: String| match self.column(&name) {
            Some(column) => Ok((column, name)),
            None => Err(Error::line(path, self.header_line, format_args!("the table has no column {name}"))),
        };
        let discs = (0..64).flat_map(|square| [format!("b{square}"), format!("w{square}")]);
        let columns = Columns {
            discs: discs.map(needed).collect::<Result<_>>()?,
            last_score: needed("last_score".into())?,
            turn: needed("turn".into()).ok(),
            game: self.column("game"),
            to_move: self.column("to_move"),
            players: ["black", "white"].map(|side| self.column(side)),
            count: self.headings.len(),
        };
        let text = table::without_comments(text);
        table::rows(&text, self.delimiter, path).try_for_each(|row| {
            let row = row?;
            let is_header =
                row.line <= self.header_line || row.cell(columns.discs[0].0).eq_ignore_ascii_case("b0");
            if is_header { Ok(()) } else { visit(row.line, columns.parse(&row)) }
        })
    }
}

/// A column's index, and its name.
type Column = (usize, String);

struct Columns {
    discs: Vec<Column>,
    last_score: Column,
    turn: Option<Column>,
    game: Option<usize>,
    to_move: Option<usize>,
    players: [Option<usize>; 2],
    count: usize,
}

fn whole_number(row: &Row, (column, name): &Column, low: i8, high: i8) -> Result<i8, String> {
    let number = match row.cell(*column) {
        "0" => Some(0.0),
        "1" => Some(1.0),
        cell if high == 1 && cell.eq_ignore_ascii_case("true") => Some(1.0),
        cell if high == 1 && cell.eq_ignore_ascii_case("false") => Some(0.0),
        cell => table::parse_number(cell, true).ok(),
    };
    match number.filter(|number| number.fract() == 0.0 && (low.into()..=high.into()).contains(number)) {
        Some(number) => Ok(number as i8),
        None => Err(format!(
            "{name} must be a whole number from {low} to {high}, not {}",
            quoted(row.cell(*column))
        )),
    }
}

impl Columns {
    fn parse<'a>(&self, row: &'a Row) -> Result<TableRow<'a>, String> {
        if row.cells().len() > self.count {
            return Err(format!("has {} cells, and the header has {}", row.cells().len(), self.count));
        }
        let mut boards = [0; 2];
        for (at, column) in self.discs.iter().enumerate() {
            boards[at % 2] |= (whole_number(row, column, 0, 1)? as u64) << (at / 2);
        }
        let by_parity = if (boards[0] | boards[1]).count_ones() % 2 == 0 { Side::Black } else { Side::White };
        let side = match self.to_move.map(|column| row.cell(column).to_lowercase()).as_deref() {
            Some("black") => Side::Black,
            Some("white") => Side::White,
            None | Some("" | "na" | "nan" | "null" | "none") => by_parity,
            Some(other) => return Err(format!("to_move must be black or white, not {}", quoted(other))),
        };
        let board =
            Board::new(boards[0], boards[1], side).map_err(|cause| cause.to_string())?.after_forced_pass();
        let turn =
            self.turn.as_ref().map_or(Ok(board.turn() as i8), |column| whole_number(row, column, 1, 60))?;
        if board.turn() == 0 || turn as u8 != board.turn() {
            return Err(format!("turn {turn} does not fit a board of {} discs", board.turn() + 4));
        }
        let sample = Sample {
            turn: board.turn(),
            to_move: (board.moves().0 != 0).then(|| board.to_move()),
            black_board: boards[0],
            white_board: boards[1],
            last_score: whole_number(row, &self.last_score, -64, 64)?,
            ..Sample::default()
        };
        let players =
            self.players.map(|column| column.map(|column| name(row.cell(column))).unwrap_or_default());
        Ok(TableRow { sample, game: self.game.map(|column| row.cell(column)), players })
    }
}
