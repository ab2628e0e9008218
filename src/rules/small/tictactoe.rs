//! Tic-tac-toe. O moves first, and so is Black.

use crate::base::error::{Error, Result};
use crate::rules::game::{Game, Next, Rules, Side, Square};

const LINES: [u64; 8] =
    [0x07, 0x07_00, 0x07_00_00, 0x01_01_01, 0x02_02_02, 0x04_04_04, 0x04_02_01, 0x01_02_04];
const CENTRE: u64 = 0x02_00;
const EDGES: u64 = 0x02_05_02;
const OPPOSITE_CORNERS: [u64; 2] = [0x04_00_01, 0x01_00_04];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TicTacToe {
    marks: [u64; 2],
    to_move: Side,
}

impl TicTacToe {
    pub const START: Self = Self { marks: [0; 2], to_move: Side::Black };

    /// The lines in which a side has `count` marks, and the other side none.
    fn open_lines(&self, side: Side, count: u32) -> i32 {
        let is_open = |&&line: &&u64| {
            (self.marks(side) & line).count_ones() == count && self.marks(side.opponent()) & line == 0
        };
        LINES.iter().filter(is_open).count() as i32
    }

    fn has_won(&self, side: Side) -> bool {
        LINES.iter().any(|&line| self.marks(side) & line == line)
    }
}

impl Game for TicTacToe {
    fn to_move(&self) -> Side {
        self.to_move
    }

    fn next(&self) -> Next {
        let black_score = i32::from(self.has_won(Side::Black)) - i32::from(self.has_won(Side::White));
        if black_score != 0 || self.empties().is_empty() {
            Next::Over { black_score }
        } else {
            Next::Moves(self.empties())
        }
    }

    fn place(&self, square: Square) -> Self {
        let mut after = self.pass();
        after.marks[self.to_move as usize] |= square.bit();
        after
    }

    fn pass(&self) -> Self {
        Self { to_move: self.to_move.opponent(), ..*self }
    }
}

impl Rules for TicTacToe {
    const LETTERS: [char; 2] = ['O', 'X'];
    const CHEAP_TO_SOLVE: usize = 9;

    fn name(&self) -> String {
        "tictactoe".into()
    }

    fn size(&self) -> u32 {
        3
    }

    fn marks(&self, side: Side) -> u64 {
        self.marks[side as usize]
    }

    fn with_marks(&self, black: u64, white: u64, to_move: Side) -> Result<Self> {
        let position = Self { marks: [black, white], to_move };
        if black.count_ones() != white.count_ones() + to_move as u32 {
            Err(Error::Invalid(
                "O moves first and the sides take turns, so these marks do not fit the side to move".into(),
            ))
        } else if position.has_won(to_move) {
            Err(Error::invalid(format!(
                "{} has a line, so the other side cannot have moved last",
                Self::letter(to_move)
            )))
        } else {
            Ok(position)
        }
    }

    fn evaluate(&self, depth_left: u8) -> Option<i32> {
        let worth = |side| 3 * self.open_lines(side, 2) + self.open_lines(side, 1);
        (depth_left == 0).then(|| worth(self.to_move) - worth(self.to_move.opponent()))
    }

    /// A win, then a fork, then the open lines; and last of all a move that lets the opponent win.
    fn promise(&self) -> i32 {
        let ours = self.to_move.opponent();
        let theirs = self.to_move;
        let [noughts, crosses] = self.marks;
        // The one position in which a corner loses and an edge does not.
        let parries_corners = self.turn() == 4
            && OPPOSITE_CORNERS.contains(&noughts)
            && crosses & CENTRE != 0
            && crosses & EDGES != 0;
        if self.has_won(ours) {
            600
        } else if self.open_lines(theirs, 2) > 0 {
            -200
        } else if self.open_lines(ours, 2) >= 2 {
            400
        } else if parries_corners {
            200
        } else {
            4 * self.open_lines(ours, 2) + self.open_lines(ours, 1) - 2 * self.open_lines(theirs, 1)
        }
    }
}
