//! Gives a table's columns their roles, by their names.
//!
//! A column's first cells only rule a name out, as where `moves` holds a count. They choose a column
//! just where no name will do, and only if it has no rival.

use std::collections::{BTreeMap, HashSet};

use super::cells::{SideCode, flag, is_one_move};
use super::roles::*;
use super::schema::{Layout, Query, Recogniser, Schema, Wanted, joined_moves};
use crate::base::error::Result;
use crate::base::files::table::{Role, Row, Table, doubt, heading, nearest};
use crate::rules::game::Square;
use crate::rules::notation::line::without_name;
use crate::rules::notation::moves::{are_square_numbers, number_words, whole_number};
use crate::rules::notation::words::{FEWEST_IN_A_GAME, is_missing, squares_in};

/// Fewer legal moves in a row than this may be chance.
const FEWEST_IN_A_ROW: usize = 4;

/// Whether a column's first cells could be those of a role.
type Fits<'a> = &'a dyn Fn(&[&str]) -> bool;

fn mostly(cells: &[&str], holds: &dyn Fn(&str) -> bool) -> bool {
    !cells.is_empty() && 2 * cells.iter().filter(|cell| holds(cell)).count() >= cells.len()
}

fn are_squares(cells: &[&str]) -> bool {
    mostly(cells, &|cell| Square::named(cell).is_some())
}

fn are_sides(cells: &[&str]) -> bool {
    mostly(cells, &|cell| SideCode::parse(cell).is_some())
}

fn are_numbers(cells: &[&str]) -> bool {
    mostly(cells, &|cell| whole_number(cell).is_some())
}

fn repeat(cells: &[&str]) -> bool {
    cells.iter().collect::<HashSet<_>>().len() < cells.len()
}

/// The runs of columns whose names count up from 0 or 1, as `m1,m2,m3` do, each in that order.
pub fn numbered_series(names: &[String]) -> Vec<Vec<usize>> {
    // For each name without its number, the columns that have it, by number.
    let mut series: BTreeMap<String, BTreeMap<usize, usize>> = BTreeMap::new();
    for (column, name) in names.iter().enumerate() {
        if let Ok(number) = name.trim_matches(|c: char| !c.is_ascii_digit()).parse() {
            let stem = heading(name).replace(|c: char| c.is_ascii_digit(), "");
            series.entry(stem).or_default().insert(number, column);
        }
    }
    // The squares of one game count up too, as `a1,a2,a3` or as numbers out of order.
    let counts_up = |stem: &str, columns: &BTreeMap<usize, usize>| {
        let fewest = if Square::named(&format!("{stem}1")).is_some() { 9 } else { 3 };
        let is_from = |first: usize| columns.keys().copied().eq(first..first + columns.len());
        columns.len() >= fewest && (0..=1).any(is_from) && (!stem.is_empty() || columns.values().is_sorted())
    };
    series.retain(|stem, columns| counts_up(stem, columns));
    series.into_values().map(|columns| columns.into_values().collect()).collect()
}

struct Finder<'a> {
    table: &'a Table<'a>,
    sample: Vec<Row<'static>>,
    query: Query<'a>,
    game: &'a dyn Recogniser,
    used: Vec<(Role, usize)>,
}

/// `None` if no column holds moves or boards. A column in doubt is an error.
pub fn find_schema(table: &Table, query: Query, game: &dyn Recogniser) -> Result<Option<Schema>> {
    let mut finder = Finder { table, sample: table.sample(), query, game, used: Vec::new() };
    let Some(layout) = finder.take_layout()? else { return Ok(None) };
    finder.take_start(&layout)?;
    finder.take_details(&layout)?;
    Ok(Some(Schema { layout, used: finder.used, wanted: query.wanted }))
}

impl Finder<'_> {
    fn cells(&self, column: usize) -> Vec<&str> {
        let cells = self.sample.iter().map(|row| row.cell(column));
        cells.filter(|cell| !cell.is_empty() && !is_missing(cell)).collect()
    }

    fn is_chosen(&self, role: Role) -> bool {
        self.query.columns.get(role.name).is_some_and(|name| !name.is_empty())
    }

    /// The column for a role, of those that `fit` and are not yet used.
    fn find_where(&self, role: Role, fits: &dyn Fn(usize) -> bool) -> Result<Option<usize>> {
        let is_free = |column| self.used.iter().all(|&(_, used)| used != column);
        self.query.columns.find(
            &role,
            self.table.names(),
            &|column| is_free(column) && fits(column),
            self.table.path,
        )
    }

    fn find(&self, role: Role, fits: Fits) -> Result<Option<usize>> {
        self.find_where(role, &|column| fits(&self.cells(column)))
    }

    fn take(&mut self, role: Role, fits: Fits) -> Result<()> {
        let column = self.find(role, fits)?;
        self.assign(role, column);
        Ok(())
    }

    fn assign(&mut self, role: Role, column: Option<usize>) {
        self.used.extend(column.map(|column| (role, column)));
    }

    /// As [`find`](Self::find), for a role that decides the layout. Choosing one rules out the others.
    fn find_main(&self, role: Role, fits: Fits) -> Result<Option<usize>> {
        let is_any_chosen = [MOVES, BOARD, MOVE, ROW].into_iter().any(|role| self.is_chosen(role));
        if is_any_chosen && !self.is_chosen(role) { Ok(None) } else { self.find(role, fits) }
    }

    fn are_boards(&self, cells: &[&str]) -> bool {
        mostly(cells, &|cell| self.game.is_board(cell))
    }

    /// Whether some cells are meant as transcripts, even if they are faulty.
    fn are_transcripts(&self, cells: &[&str]) -> bool {
        let is_transcript = |cell: &&str| {
            let is_long_list = are_square_numbers(cell) && number_words(cell).count() >= FEWEST_IN_A_GAME;
            squares_in(cell) > 1 || is_long_list || self.game.legal_moves_in(cell) > 1
        };
        let are_first_moves =
            are_squares(cells) && cells.iter().all(|cell| self.game.legal_moves_in(cell) == 1);
        cells.iter().any(is_transcript) || are_first_moves || self.are_boards(cells)
    }

    fn take_layout(&mut self) -> Result<Option<Layout>> {
        let moves = self.find_main(MOVES, &|cells| self.are_transcripts(cells))?;
        let board = self.find_main(BOARD, &|cells| self.are_boards(cells))?;
        if self.query.wanted == Wanted::Games || moves.or(board).is_none() {
            // Beside a move in each row, a transcript is the history and a board is its picture.
            if let Some(layout) = self.take_move_rows(moves.is_some())? {
                return Ok(Some(layout));
            }
        }
        if moves.is_some() {
            self.assign(MOVES, moves);
            self.assign(BOARD, board);
            return Ok(moves.map(Layout::GameInCell));
        }
        if board.is_none() || self.query.wanted == Wanted::Games && !self.is_chosen(BOARD) {
            if let Some(layout) = self.numbered_moves() {
                return Ok(Some(layout));
            } else if let Some(layout) = self.take_unnamed(board.is_some())? {
                return Ok(Some(layout));
            }
        }
        self.assign(BOARD, board);
        Ok(board.map(Layout::Board))
    }

    /// A move in each row. To outdo a column of transcripts, the rows must be marked as such.
    fn take_move_rows(&mut self, has_transcripts: bool) -> Result<Option<Layout>> {
        let counts_moves = |cells: &[&str]| {
            let rises = |pair: &&[&str]| {
                whole_number(pair[0]).and_then(|n| n.checked_add(1)) == whole_number(pair[1])
            };
            2 * cells.windows(2).filter(rises).count() > cells.len()
        };
        let are_moves = |cells: &[&str]| mostly(cells, &is_one_move) && !counts_moves(cells);
        let are_coordinates = |cells: &[&str]| mostly(cells, &|cell| cell.len() == 1 || cell.ends_with(".0"));
        let one_move = match self.find_main(MOVE, &are_squares)? {
            None => self.find_main(MOVE, &are_moves)?,
            named => named,
        };
        let layout = if let Some(column) = one_move {
            self.assign(MOVE, one_move);
            Layout::MoveInRow(column)
        } else if let Some(row) = self.find_main(ROW, &are_coordinates)?
            && let Some(column) = self.find(COLUMN, &are_coordinates)?
        {
            self.used.extend([(ROW, row), (COLUMN, column)]);
            Layout::Coordinates { row, column }
        } else {
            return Ok(None);
        };
        if !self.take_order()? && has_transcripts {
            self.used.clear();
            return Ok(None);
        }
        Ok(Some(layout))
    }

    /// Takes the columns that gather rows into games, and says whether they show games of several rows.
    fn take_order(&mut self) -> Result<bool> {
        // An `id` may be the row's own, and a `turn` may be a side.
        let is_of_games =
            |column: usize| heading(&self.table.names()[column]) != "id" || repeat(&self.cells(column));
        let game = self.find_where(GAME, &is_of_games)?;
        self.assign(GAME, game);
        let alternate =
            |cells: &[&str]| matches!(cells, [a, b, c, ..] if a != b && a == c) && are_sides(cells);
        let ply = self.find(PLY, &|cells| are_numbers(cells) && !alternate(cells))?;
        self.assign(PLY, ply);
        Ok(ply.is_some() || game.is_some_and(|column| repeat(&self.cells(column))))
    }

    /// A move in each column of one numbered series, or of two that alternate as `b1,w1,b2,w2` do.
    fn numbered_moves(&self) -> Option<Layout> {
        const MOST_SERIES: usize = 6;
        const ROWS_TRIED: usize = 10;
        let mut series =
            if self.table.has_header() { numbered_series(self.table.names()) } else { Vec::new() };
        series.truncate(MOST_SERIES);
        let mut orders = series.clone();
        for (first, second) in
            series.iter().flat_map(|first| series.iter().map(move |second| (first, second)))
        {
            if first[0] < second[0] {
                orders.push(first.iter().zip(second).flat_map(|(&black, &white)| [black, white]).collect());
            }
        }
        let rows = &self.sample[..self.sample.len().min(ROWS_TRIED)];
        let legal = |order: &Vec<usize>| -> usize {
            rows.iter().map(|row| self.game.legal_moves_in(&joined_moves(row, order))).sum()
        };
        orders
            .into_iter()
            .max_by_key(legal)
            .filter(|order| legal(order) > rows.len())
            .map(Layout::MoveInColumn)
    }

    /// The one column of boards, of transcripts or of squares, whatever it is called.
    fn take_unnamed(&mut self, has_named_board: bool) -> Result<Option<Layout>> {
        let names = self.table.names();
        let only = |role: Role, fits: Fits| {
            let is_open =
                |column: usize| self.query.columns.get(role.name).is_none() && fits(&self.cells(column));
            nearest(&role, names, &|column| is_open(column).then_some(0), self.table.path)
        };
        let legal = |text: &str| self.game.legal_moves_in(text);
        // Without a header, commas may as well divide the moves of one line.
        let in_lines = |row: &Row| legal(without_name(&row.cells().collect::<Vec<_>>().join(",")));
        let least: usize = if self.table.has_header() { 0 } else { self.sample.iter().map(in_lines).sum() };
        let are_games = |cells: &[&str]| {
            mostly(cells, &|cell| legal(cell) > 1)
                && cells.iter().map(|cell| legal(cell)).sum::<usize>() >= least
        };
        let has_boards = (0..names.len()).any(|column| self.are_boards(&self.cells(column)));
        if has_boards && !has_named_board {
            // Lines that have a board and no header have a grammar of their own.
            let board =
                if self.table.has_header() { only(BOARD, &|cells| self.are_boards(cells))? } else { None };
            self.assign(BOARD, board);
            return Ok(board.map(Layout::Board));
        } else if let Some(column) = only(MOVES, &are_games)? {
            let board = self.find(BOARD, &|cells| self.are_boards(cells))?;
            self.assign(MOVES, Some(column));
            self.assign(BOARD, board);
            return Ok(Some(Layout::GameInCell(column)));
        }
        let Ok(Some(column)) = only(MOVE, &are_squares) else { return Ok(None) };
        if legal(&self.cells(column).join(" ")) < FEWEST_IN_A_ROW {
            return Ok(None);
        }
        self.assign(MOVE, Some(column));
        self.take_order()?;
        Ok(Some(Layout::MoveInRow(column)))
    }

    /// Takes the start, and the side to move of a board that does not give its own.
    fn take_start(&mut self, layout: &Layout) -> Result<()> {
        // A plain `start` may be a time.
        let is_start = |column: usize| {
            let cells = self.cells(column);
            heading(&self.table.names()[column]) != "start" || self.are_transcripts(&cells)
        };
        if !matches!(layout, Layout::Board(_)) {
            let start = self.find_where(START, &is_start)?;
            self.assign(START, start);
        }
        let lacks_side = |&(role, column): &(Role, usize)| {
            [BOARD, START].contains(&role) && self.cells(column).iter().any(|cell| self.game.lacks_side(cell))
        };
        if !self.used.iter().any(lacks_side) {
            return Ok(());
        }
        let side = self.find(TO_MOVE, &are_sides)?;
        let is_black = self.find(BLACK_TO_MOVE, &|cells| mostly(cells, &|cell| flag(cell).is_some()))?;
        self.assign(TO_MOVE, side);
        self.assign(BLACK_TO_MOVE, is_black.filter(|_| side.is_none()));
        let is_needed = matches!(layout, Layout::Board(_)) && self.query.columns.get(TO_MOVE.name).is_none();
        if side.or(is_black).is_none() && is_needed {
            let cause = format_args!("has boards, and no column that gives the side to move");
            return Err(
                doubt(&TO_MOVE, self.table.path, cause).saying(", or no name if it is always X".into())
            );
        }
        Ok(())
    }

    /// Takes the players, the occasion, the result and the variant, which a table need not have.
    fn take_details(&mut self, layout: &Layout) -> Result<()> {
        for role in [VARIANT, ANTI] {
            self.take(role, &|_| true)?;
        }
        let is_size =
            |cell: &str| ["4", "6", "8", "10"].contains(&cell.split(['x', '.']).next().unwrap_or(""));
        self.take(SIZE, &|cells| mostly(cells, &is_size))?;
        if matches!(layout, Layout::Board(_)) {
            return Ok(());
        }
        // `black` and `white` head the players as often as their discs.
        let plain =
            ["black", "white"].map(|name| self.table.names().iter().position(|other| heading(other) == name));
        let is_a_score = |row: &&Row| {
            let numbers = plain.map(|column| row.cell(column?).parse::<f64>().ok());
            matches!(numbers, [Some(black), Some(white)] if black + white == 1.0 || (33.0..=64.0).contains(&(black + white)))
        };
        let are_scores = 2 * self.sample.iter().filter(is_a_score).count() >= self.sample.len();
        for (role, wants_scores) in [(BLACK, false), (WHITE, false), (BLACK_SCORE, true), (WHITE_SCORE, true)]
        {
            let column = self
                .find_where(role, &|column| !plain.contains(&Some(column)) || are_scores == wants_scores)?;
            self.assign(role, column);
        }
        for role in [RESULT, LAST_SCORE, WINNER, YEAR, EVENT] {
            self.take(role, &|_| true)?;
        }
        if layout.has_a_move_a_row() {
            self.take(PLAYER, &|cells| !are_sides(cells))?;
        }
        Ok(())
    }
}
