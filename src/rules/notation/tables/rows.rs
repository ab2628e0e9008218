//! Reads a table's rows as records, once its columns have their roles.

use super::cells::{SideCode, flag, is_one_move, is_usual_start};
use super::move_rows::MoveRows;
use super::roles::{BLACK_TO_MOVE, BOARD, START, TO_MOVE};
use super::schema::{Layout, Recogniser, Schema, Wanted, joined_moves};
use crate::base::error::{Error, Result, message, quoted};
use crate::base::files::table::{Row, Table, heading};
use crate::rules::game::{Rules, Side, Square};
use crate::rules::notation::board::parse_board;
use crate::rules::notation::entry::{Entry, Visit};
use crate::rules::notation::line::{Line, looks_like_moves};
use crate::rules::notation::moves::number_words;
use crate::rules::notation::passed_over::{Aside, PassedOver};
use crate::rules::notation::replay::Replay;
use crate::rules::notation::spelling;
use crate::rules::notation::words::{FEWEST_IN_A_GAME, squares_in};

/// What spreadsheets call a row that sums up the others, as [`heading`] gives it.
const TOTALS: &str = "total totals grandtotal subtotal sum summe gesamt average mean count all 合計";

/// Visits every record, and adds all else to `passed_over`.
pub fn read_rows<G: Rules>(
    start: G,
    table: &Table,
    schema: &Schema,
    passed_over: &mut PassedOver,
    visit: Visit<G>,
) -> Result<()> {
    let reader = RowReader { schema, start, side_number: side_number(table, schema)? };
    let mut move_rows = MoveRows::default();
    table.for_each(&mut |row| {
        if !admit(table, schema, row, passed_over)? {
            return Ok(());
        } else if schema.layout.has_a_move_a_row() {
            move_rows.add(schema, row);
            return Ok(());
        }
        note_unread_cells(table, schema, row, passed_over);
        let mut result = "";
        let game = reader.game(row, &mut result, passed_over);
        visit(Entry { line: row.line, game, result, field: &|role| schema.cell(row, role) })
    })?;
    let begin = |row: &Row, moves: &str, passed_over: &mut PassedOver| reader.begin(row, moves, passed_over);
    move_rows.read(schema, &begin, start.size(), passed_over, visit)
}

/// The number that stands beside 1 in the column of sides, which may first come in its last row.
fn side_number(table: &Table, schema: &Schema) -> Result<Option<i64>> {
    let Some(column) = schema.column(TO_MOVE) else { return Ok(None) };
    let mut number = None;
    table.for_each(&mut |row| {
        number = number.or_else(|| SideCode::parse(row.cell(column))?.telling_number());
        Ok(())
    })?;
    Ok(number)
}

/// Whether a row is a record. Any other is added to `passed_over`, unless it is the header.
fn admit(table: &Table, schema: &Schema, row: &Row, passed_over: &mut PassedOver) -> Result<bool> {
    let column = schema.layout.column();
    let cell = row.cell(column);
    let is_record = |line: &str| {
        let cell = table.header.delimiter.and_then(|byte| line.split(char::from(byte)).nth(column));
        cell.is_some_and(|cell| {
            looks_like_moves(cell) || number_words(cell).filter(|word| is_one_move(word)).count() > 1
        })
    };
    row.check_quotes(table.path, is_record)?;
    let has_the_shape = column > 0 && row.width() == table.names().len();
    let aside = if table.is_header(row) {
        // A lost line break joins a record to it.
        if !row.cells().enumerate().any(|(place, cell)| is_one_move(cell) && !schema.reads(place)) {
            return Ok(false);
        }
        Aside::Title
    } else if row.is_marked() && !has_the_shape && !looks_like_moves(cell) {
        Aside::Comment
    } else if row.line <= table.header.line || is_ruler(row) {
        Aside::Title
    } else if is_total(row, cell) {
        Aside::Total
    } else {
        return Ok(true);
    };
    passed_over.add(aside, row.line, &row.text());
    Ok(false)
}

/// Notes the cells that have no heading, and those that could be other games.
fn note_unread_cells(table: &Table, schema: &Schema, row: &Row, passed_over: &mut PassedOver) {
    let main = row.cell(schema.layout.column());
    for (column, cell) in row.cells().enumerate().filter(|&(column, _)| !schema.reads(column)) {
        let is_unnamed = !table.has_header() || column >= table.names().len();
        let is_another_game =
            schema.has_moves() && cell.len() >= 2 * FEWEST_IN_A_GAME && !main.starts_with(cell);
        if is_unnamed || is_another_game && squares_in(cell) >= FEWEST_IN_A_GAME {
            passed_over.add(Aside::Name, row.line, cell);
        }
    }
}

/// As under the header of a table in Markdown.
fn is_ruler(row: &Row) -> bool {
    !row.source.is_empty() && !row.source.contains(|c: char| c.is_alphanumeric() || c == '?')
}

/// Whether a row is labelled as totals, or is nothing but numbers, and has no moves in its `main` cell.
fn is_total(row: &Row, main: &str) -> bool {
    if main.len() > "grand total:".len() || Square::named(main).is_some() || squares_in(main) > 0 {
        return false;
    }
    let mut filled = row.cells().filter(|cell| !cell.is_empty());
    let is_label = |cell: &str| TOTALS.split(' ').any(|label| label == heading(cell));
    let is_unlabelled = main.is_empty() && row.cell(0).is_empty() && row.cells().len() > 1;
    is_unlabelled && filled.clone().all(|cell| cell.parse::<f64>().is_ok())
        || filled.next().is_some_and(is_label)
}

struct RowReader<'a, G> {
    schema: &'a Schema,
    start: G,
    side_number: Option<i64>,
}

impl<G: Rules> RowReader<'_, G> {
    /// The game or position of a row. `result` gets what follows its last move.
    fn game<'r>(
        &self,
        row: &'r Row,
        result: &mut &'r str,
        passed_over: &mut PassedOver,
    ) -> Result<Replay<G>> {
        let column = match &self.schema.layout {
            Layout::Board(column) => return self.position(row, row.cell(*column), passed_over),
            Layout::MoveInColumn(columns) => {
                return self.played(row, &joined_moves(row, columns), passed_over);
            }
            layout => layout.column(),
        };
        // A row with no delimiter in it can only be a transcript.
        let is_bare = row.cells().len() == 1 && looks_like_moves(row.cell(0));
        let line = Line::parse(self.start, row.cell(if is_bare { 0 } else { column }))?;
        passed_over.add_around(row.line, &line);
        *result = line.result();
        if line.board.is_some() { line.replay(self.start) } else { self.played(row, line.moves, passed_over) }
    }

    fn played(&self, row: &Row, moves: &str, passed_over: &mut PassedOver) -> Result<Replay<G>> {
        let mut game = self.begin(row, moves, passed_over)?;
        let board = self.schema.cell(row, BOARD);
        if self.schema.wanted == Wanted::Positions && moves.trim().is_empty() && board.is_empty() {
            return Err(Error::invalid("has no moves"));
        }
        let played = game.extend(moves);
        if board.is_empty() {
            return played.map(|()| game);
        }
        // A board beside the moves adds nothing if it is where they start or end.
        let marks = |position: G| [Side::Black, Side::White].map(|side| position.marks(side));
        let drawn = [format!("{board} X"), format!("{board} O"), board.to_owned()];
        let drawn = drawn.iter().find_map(|text| parse_board(&self.start, text).ok()).map(marks);
        if drawn == Some(marks(game.start())) || played.is_ok() && drawn == Some(marks(game.last())) {
            return played.map(|()| game);
        }
        Err(Error::Invalid(message!(
            "its moves do not lead to its board; {} board=NAME takes the board alone, and start=NAME plays them from it",
            "columns"
        )))
    }

    /// The game before `moves`: at the row's start, if it gives one.
    fn begin(&self, row: &Row, moves: &str, passed_over: &mut PassedOver) -> Result<Replay<G>> {
        let start = self.schema.cell(row, START);
        if is_usual_start(start) || moves.starts_with(start) {
            Ok(spelling::begin(self.start, moves, passed_over))
        } else {
            self.position(row, start, passed_over)
        }
    }

    /// The position in a cell, with the row's side to move if it has none of its own.
    fn position(&self, row: &Row, cell: &str, passed_over: &mut PassedOver) -> Result<Replay<G>> {
        if cell.is_empty() {
            return Err(Error::invalid("has no board"));
        } else if self.start.lacks_side(cell) {
            return parse_board(&self.start, &format!("{cell} {}", self.side(row)?.name())).map(Replay::new);
        }
        let line = Line::parse(self.start, cell)?;
        passed_over.add_around(row.line, &line);
        line.replay(self.start)
    }

    fn side(&self, row: &Row) -> Result<Side> {
        let (cell, code) = if let Some(column) = self.schema.column(BLACK_TO_MOVE) {
            (row.cell(column), flag(row.cell(column)).map(SideCode::of_is_black))
        } else {
            let cell = self.schema.column(TO_MOVE).map_or("X", |column| row.cell(column));
            (cell, SideCode::parse(cell))
        };
        let cause =
            || format!("to_move is {}, which does not tell the side; write black or white", quoted(cell));
        code.and_then(|code| code.side::<G>(self.side_number)).ok_or_else(|| Error::invalid(cause()))
    }
}
