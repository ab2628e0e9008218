//! The roles of a table's columns.

use super::roles::MOVES;
use crate::base::files::table::{Columns, Role, Row, Table};
use crate::rules::game::Rules;
use crate::rules::notation::board::{parse_board, starts_like_board};
use crate::rules::notation::spelling;
use crate::rules::notation::words::is_missing;

/// What a table is read for. One with a board and a move in each row holds both.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Games,
    Positions,
}

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub wanted: Wanted,
    /// The user's own choices.
    pub columns: &'a Columns,
}

/// What the search for a table's columns asks of a game's start.
pub trait Recogniser {
    /// How many of a transcript's moves are legal, in any spelling.
    fn legal_moves_in(&self, transcript: &str) -> usize;
    /// Whether a text is meant as a board, even a damaged one.
    fn is_board(&self, text: &str) -> bool;
    /// Whether a text is a board's squares and no more.
    fn lacks_side(&self, text: &str) -> bool;
}

impl<G: Rules> Recogniser for G {
    fn legal_moves_in(&self, transcript: &str) -> usize {
        spelling::legal_moves_in(*self, transcript)
    }

    fn is_board(&self, text: &str) -> bool {
        starts_like_board(self, text)
    }

    fn lacks_side(&self, text: &str) -> bool {
        ["X", "O"].iter().any(|side| parse_board(self, &format!("{text} {side}")).is_ok())
    }
}

/// Where a table has its moves or boards.
pub(super) enum Layout {
    GameInCell(usize),
    Board(usize),
    /// The columns, in the order of play.
    MoveInColumn(Vec<usize>),
    MoveInRow(usize),
    Coordinates {
        row: usize,
        column: usize,
    },
}

impl Layout {
    /// The first column in which a record must have something.
    pub(super) fn column(&self) -> usize {
        match self {
            Self::GameInCell(column) | Self::Board(column) | Self::MoveInRow(column) => *column,
            Self::Coordinates { row, .. } => *row,
            Self::MoveInColumn(columns) => columns[0],
        }
    }

    pub(super) fn has_a_move_a_row(&self) -> bool {
        matches!(self, Self::MoveInRow(_) | Self::Coordinates { .. })
    }
}

/// The roles of one table's columns.
pub struct Schema {
    pub(super) layout: Layout,
    pub(super) used: Vec<(Role, usize)>,
    pub(super) wanted: Wanted,
}

impl Schema {
    /// False for a table of boards.
    pub fn has_moves(&self) -> bool {
        !matches!(self.layout, Layout::Board(_))
    }

    /// The columns that are read.
    pub fn columns(&self, table: &Table) -> Columns {
        let name = |column: usize| table.names()[column].clone();
        let series = match &self.layout {
            Layout::MoveInColumn(order) => {
                Some(format!("{}..{}", name(order[0]), name(order[order.len() - 1])))
            }
            _ => None,
        };
        let used = self.used.iter().map(|&(role, column)| (role.name, name(column)));
        series.map(|names| (MOVES.name, names)).into_iter().chain(used).collect()
    }

    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.used.iter().find(|(used, _)| *used == role).map(|&(_, column)| column)
    }

    pub(super) fn reads(&self, column: usize) -> bool {
        self.used.iter().any(|&(_, used)| used == column)
            || matches!(&self.layout, Layout::MoveInColumn(order) if order.contains(&column))
    }

    /// Empty if no column has the role.
    pub(super) fn cell<'a>(&self, row: &'a Row, role: Role) -> &'a str {
        self.column(role).map_or("", |column| row.cell(column))
    }
}

/// The moves of a row that has one in each of `columns`. A short game leaves gaps.
pub(super) fn joined_moves(row: &Row, columns: &[usize]) -> String {
    let cells = columns.iter().map(|&column| row.cell(column));
    cells.filter(|cell| !is_missing(cell)).flat_map(|cell| [cell, " "]).collect()
}
