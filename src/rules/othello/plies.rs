//! A game with its passes written in, as PGN, GGF and engines have it.

use super::Board;
use crate::rules::game::{Game, Rules, Square};

/// The standard start, as GGF's `BO` property has it.
pub const GGF_START: &str = "8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *";

pub struct Plies {
    /// `None` is a pass, so the sides alternate.
    pub squares: Vec<Option<Square>>,
    /// Where they lead. A pass that is forced there has been made, and is among them.
    pub last: Board,
}

impl Plies {
    /// `None` if a move is illegal.
    pub fn of(start: Board, moves: impl IntoIterator<Item = Square>) -> Option<Self> {
        let mut plies = Self { squares: Vec::with_capacity(64), last: start };
        plies.go_to(start);
        for square in moves {
            if !plies.last.moves().contains(square) {
                return None;
            }
            plies.squares.push(Some(square));
            plies.go_to(plies.last.place(square));
        }
        Some(plies)
    }

    fn go_to(&mut self, board: Board) {
        self.last = board.after_forced_pass();
        if self.last != board {
            self.squares.push(None);
        }
    }
}

/// A move as NBoard's protocol has it, such as `F5`, or `PA` for a pass.
pub fn nboard_name(square: Option<Square>) -> String {
    square.map_or("PA".into(), |square| square.to_string().to_uppercase())
}
