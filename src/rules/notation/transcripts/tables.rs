//! Records in a table: a game in a cell, a move in each column, or a move in each row.

use std::path::Path;

use super::layout::{numbered_headings, sample};
use super::move_rows::MoveRows;
use super::{Aside, Entry, PassedOver, Visit, looks_like_moves, looks_like_numbers};
use crate::base::error::Result;
use crate::base::files::table::{self, CsvRow};
use crate::rules::game::{Rules, Square};
use crate::rules::notation::words::{FEWEST_IN_A_GAME, is_missing, squares_in};
use crate::rules::notation::{Line, Replay, is_pass};

/// Headings that show a row to be the header, as [`CsvRow::headings`] gives them.
const USUAL_HEADINGS: [&str; 9] =
    ["black", "white", "id", "game", "name", "result", "winner", "event", "date"];
/// The heading of the moves usually has one of these in it.
const HEADINGS_OF_MOVES: [&str; 5] = ["move", "transcript", "opening", "kifu", "action"];

/// Where a table has its moves.
pub enum MoveCells {
    GameInCell(usize),
    /// The columns, in the order of play.
    MoveInColumn(Vec<usize>),
    MoveInRow(usize),
}

pub struct MoveTable {
    delimiter: u8,
    cells: MoveCells,
    /// Empty if there is no header.
    pub headings: Vec<String>,
    header_line: Option<usize>,
    /// The rows from this line on are records.
    first_line: usize,
    /// The other columns that hold whole games.
    more_games: Vec<usize>,
}

pub fn is_one_move(cell: &str) -> bool {
    Square::named(cell).is_some() || is_pass(cell) || cell.parse::<u8>().is_ok()
}

/// The moves of a row that has one in each of `columns`. A short game leaves gaps.
pub fn join_cells(row: &CsvRow, columns: &[usize]) -> String {
    let cells = columns.iter().map(|&column| row.cell(column));
    cells.filter(|cell| !is_missing(cell)).flat_map(|cell| [cell, " "]).collect()
}

fn has_moves(cell: &str) -> bool {
    looks_like_moves(cell) || looks_like_numbers(cell)
}

fn is_whole_game<G: Rules>(start: G, cell: &str) -> bool {
    cell.len() >= 2 * FEWEST_IN_A_GAME && Replay::legal_part(start, cell).is_over()
}

impl MoveTable {
    /// Finds the header and the first record. `None` if no row has moves where `cells` says.
    pub fn new<G: Rules>(start: G, text: &str, path: &Path, delimiter: u8, cells: MoveCells) -> Option<Self> {
        let mut table = Self {
            delimiter,
            cells,
            headings: Vec::new(),
            header_line: None,
            first_line: 0,
            more_games: Vec::new(),
        };
        table.find_header(table::rows(text, Some(delimiter), path).flatten())?;
        if let MoveCells::GameInCell(main) = table.cells {
            for row in table::rows(sample(text), Some(delimiter), path).flatten() {
                let others = row.cells().enumerate().filter(|&(column, _)| column != main);
                let games = others.filter(|(_, cell)| is_whole_game(start, cell));
                table.more_games.extend(games.map(|(column, _)| column));
            }
            table.more_games.sort_unstable();
            table.more_games.dedup();
        }
        Some(table)
    }

    /// The column in which the moves are, or start.
    fn column(&self) -> usize {
        match &self.cells {
            MoveCells::GameInCell(column) | MoveCells::MoveInRow(column) => *column,
            MoveCells::MoveInColumn(columns) => columns[0],
        }
    }

    /// Of the rows above the first moves, the header is the one that is most like a header. So a
    /// bad first record under it is an error, and does not pass for the header itself.
    fn find_header<'a>(&mut self, rows: impl Iterator<Item = CsvRow<'a>>) -> Option<()> {
        let column = self.column();
        let mut best_likeness = 0;
        let mut first_bad_line = None;
        for row in rows {
            let cell = row.cell(column);
            let has_moves = match &self.cells {
                MoveCells::GameInCell(_) => has_moves(cell),
                MoveCells::MoveInRow(_) => is_one_move(cell),
                MoveCells::MoveInColumn(columns) if numbered_headings(&row).as_ref() == Some(columns) => {
                    self.set_header(&row);
                    return Some(());
                }
                MoveCells::MoveInColumn(_) => continue,
            };
            if has_moves {
                self.first_line = first_bad_line.unwrap_or(row.line);
                return Some(());
            }
            let width = row.cells().len();
            let could_be_header =
                cell.contains(char::is_alphabetic) && !is_missing(cell) && !(row.is_marked() && width == 1);
            let likeness = likeness_to_header(&row.headings(), column);
            // With no usual heading to go by, a narrow row above another is a title.
            let is_title_above = best_likeness == 0 && self.headings.len() < width.max(3);
            if could_be_header && (likeness > best_likeness || is_title_above) {
                best_likeness = likeness;
                first_bad_line = None;
                self.set_header(&row);
            } else if is_missing(cell) || self.header_line.is_some() && width > 1 {
                first_bad_line.get_or_insert(row.line);
            }
        }
        None
    }

    fn set_header(&mut self, row: &CsvRow) {
        self.headings = row.headings();
        self.header_line = Some(row.line);
        self.first_line = row.line + 1;
    }

    /// A row that starts with `#` or `%` is a record if it has moves, or has the shape of one.
    fn is_comment(&self, row: &CsvRow) -> bool {
        let has_the_shape = self.column() > 0 && row.cells().len() == self.headings.len();
        row.is_marked() && !has_the_shape && !looks_like_moves(row.cell(self.column()))
    }

    /// Whether the header may be a record, or may have one joined to it by a lost line break.
    fn is_doubtful_header(&self, header: &CsvRow) -> bool {
        let MoveCells::MoveInColumn(columns) = &self.cells else {
            let holds_game = |cell: &str| looks_like_numbers(cell) || squares_in(cell) > 1;
            return likeness_to_header(&self.headings, self.column()) == 0 || header.cells().any(holds_game);
        };
        let moves = header.cells().filter(|cell| is_one_move(cell)).count();
        let named_by_number = columns.iter().filter(|&&column| is_one_move(header.cell(column))).count();
        moves > named_by_number
    }

    /// Whether a row is a record. Any other is added to `passed_over`, unless it is the header.
    fn admit(&self, row: &CsvRow, passed_over: &mut PassedOver) -> bool {
        let cell = row.cell(self.column());
        let could_be_header = row.cells().len() == self.headings.len() && cell.len() < 2 * FEWEST_IN_A_GAME
            || !looks_like_moves(cell);
        if self.header_line == Some(row.line) {
            if self.is_doubtful_header(row) {
                passed_over.add(Aside::Title, row.line, row.source);
            }
        } else if self.is_comment(row) {
            passed_over.add(Aside::Comment, row.line, row.source);
        } else if row.line < self.first_line
            || !row.source.contains(|c: char| c.is_alphanumeric() || c == '?')
            || could_be_header && row.has_headings(&self.headings)
        {
            passed_over.add(Aside::Title, row.line, row.source);
        } else {
            return true;
        }
        false
    }

    pub fn read<G: Rules>(
        &self,
        start: G,
        text: &str,
        path: &Path,
        passed_over: &mut PassedOver,
        visit: Visit<G>,
    ) -> Result<()> {
        let mut by_rows = MoveRows::new(start, self.column(), &self.headings);
        for row in table::rows(text, Some(self.delimiter), path) {
            let row = row?;
            let is_record =
                |line: &str| line.split(char::from(self.delimiter)).nth(self.column()).is_some_and(has_moves);
            row.check_quotes(path, is_record)?;
            if !self.admit(&row, passed_over) {
                continue;
            }
            match &self.cells {
                MoveCells::GameInCell(column) => self.read_cells(start, &row, *column, passed_over, visit)?,
                MoveCells::MoveInColumn(columns) => {
                    let mut game = Replay::new(start);
                    let game = game.extend(&join_cells(&row, columns)).map(|()| game);
                    visit(Entry { line: row.line, game, result: "", row: Some(&row) })?;
                }
                MoveCells::MoveInRow(_) => by_rows.add(row, visit)?,
            }
        }
        by_rows.finish(visit)
    }

    /// Reads the game in the `main` column, and any whole games beside it.
    fn read_cells<G: Rules>(
        &self,
        start: G,
        row: &CsvRow,
        main: usize,
        passed_over: &mut PassedOver,
        visit: Visit<G>,
    ) -> Result<()> {
        // A row with no delimiter in it can only be a transcript.
        let main = if row.cells().len() == 1 && looks_like_moves(row.cell(0)) { 0 } else { main };
        for column in 0..row.cells().len().max(main + 1) {
            let cell = row.cell(column);
            let is_listed = !cell.is_empty() && self.more_games.binary_search(&column).is_ok();
            if column != main && !is_listed && !is_whole_game(start, cell) {
                if cell.len() >= 2 * FEWEST_IN_A_GAME && squares_in(cell) >= FEWEST_IN_A_GAME {
                    passed_over.add(Aside::Moves, row.line, cell);
                } else if self.headings.is_empty() || column >= self.headings.len() {
                    passed_over.add(Aside::Name, row.line, cell);
                }
                continue;
            }
            let mut result = "";
            let game = Line::parse(start, cell).and_then(|line| {
                passed_over.add_around(row.line, &line);
                result = line.result();
                line.replay(start)
            });
            // The row's names and result are those of its main game.
            visit(Entry { line: row.line, game, result, row: (column == main).then_some(row) })?;
        }
        Ok(())
    }
}

fn likeness_to_header(headings: &[String], column: usize) -> usize {
    let names_moves = |heading: &String| HEADINGS_OF_MOVES.iter().any(|word| heading.contains(word));
    let usual = headings.iter().filter(|heading| USUAL_HEADINGS.contains(&heading.as_str())).count();
    usual + 2 * usize::from(headings.get(column).is_some_and(names_moves))
}
