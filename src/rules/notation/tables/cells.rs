//! What one cell may hold: a move, a side or a flag.

use crate::rules::game::{Rules, Side, Square};
use crate::rules::notation::moves::{is_pass, whole_number};
use crate::rules::notation::words::is_missing;

pub fn is_one_move(cell: &str) -> bool {
    Square::named(cell).is_some() || is_pass(cell) || whole_number(cell).is_some_and(|number| number < 100)
}

pub fn flag(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "1" | "1.0" | "true" | "t" | "yes" | "y" => Some(true),
        "0" | "0.0" | "false" | "f" | "no" | "n" => Some(false),
        _ => None,
    }
}

pub fn is_usual_start(cell: &str) -> bool {
    let names = ["", "standard", "default", "normal", "start", "startpos"];
    is_missing(cell) || names.iter().any(|name| cell.eq_ignore_ascii_case(name))
}

/// A side as a word, a letter or a number.
#[derive(Clone, Copy, PartialEq)]
pub enum SideCode {
    Colour(Side),
    X,
    O,
    /// -1, 0, 1 or 2.
    Number(i64),
}

impl SideCode {
    pub fn parse(cell: &str) -> Option<Self> {
        let cell = cell.trim();
        match cell.to_lowercase().as_str() {
            "black" | "b" | "dark" | "noir" | "schwarz" | "黒" | "●" => Some(Self::Colour(Side::Black)),
            "white" | "w" | "light" | "blanc" | "weiss" | "白" | "○" => Some(Self::Colour(Side::White)),
            "x" | "*" => Some(Self::X),
            "o" => Some(Self::O),
            _ => whole_number(cell).filter(|number| (-1..=2).contains(number)).map(Self::Number),
        }
    }

    pub fn of_is_black(is_black: bool) -> Self {
        Self::Colour(if is_black { Side::Black } else { Side::White })
    }

    /// Black is 1 against -1 or 2, and 0 against 1. So a 1 means nothing without `other`, the
    /// number that stands for the other side.
    pub fn side<G: Rules>(self, other: Option<i64>) -> Option<Side> {
        let side_of_x = if G::letter(Side::Black) == 'X' { Side::Black } else { Side::White };
        match (self, other) {
            (Self::Colour(side), _) => Some(side),
            (Self::X, _) => Some(side_of_x),
            (Self::O, _) => Some(side_of_x.opponent()),
            (Self::Number(1), Some(0)) | (Self::Number(-1 | 2), Some(-1 | 2)) => Some(Side::White),
            (Self::Number(1), Some(_)) | (Self::Number(0), Some(0)) => Some(Side::Black),
            (Self::Number(_), _) => None,
        }
    }

    /// The number, unless it is the 1 that every coding has.
    pub fn telling_number(self) -> Option<i64> {
        if let Self::Number(number @ (-1 | 0 | 2)) = self { Some(number) } else { None }
    }
}

/// Names each move of a game that is given as a row and a column. These count from 0 or from 1, as
/// the game itself shows. What is off the board is a pass, and is left empty.
pub fn named_squares(moves: &[[&str; 2]], size: u32) -> Vec<String> {
    let numbers = |&[row, column]: &[&str; 2]| Some([whole_number(row)?, whole_number(column)?]);
    let points: Vec<[i64; 2]> = moves.iter().filter_map(numbers).collect();
    let size = i64::from(size);
    let has_edge_at = |edge: i64| points.iter().any(|&[row, column]| (row == edge) != (column == edge));
    let opens_from_one = matches!(points.first(), Some([3, 4] | [4, 3] | [5, 6] | [6, 5]));
    let first = i64::from(!has_edge_at(0) && (has_edge_at(size) || opens_from_one));

    let name = |cells: &[&str; 2]| match numbers(cells).map(|point| point.map(|number| number - first)) {
        Some(point @ [row, column]) if point.iter().all(|number| (0..size).contains(number)) => {
            format!("{}{}", char::from(b'a' + column as u8), row + 1)
        }
        Some(_) => String::new(),
        // The column is a letter or is absent, or the cells are damaged and stay to be reported.
        None => format!("{}{}", cells[1], cells[0]),
    };
    moves.iter().map(name).collect()
}
