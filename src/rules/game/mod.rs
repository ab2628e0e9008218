//! Squares, sides, and the small trait that every game implements.

mod line_count;
mod lines;
mod rules;
mod square;
mod stop;
pub(crate) mod symmetry;

use std::str::FromStr;

pub(crate) use line_count::count_lines;
pub(crate) use lines::estimate_lines;
pub use lines::perft;
pub(crate) use rules::moves_along;
pub(crate) use rules::{Key, OwnSolver, Rules, Solution};
pub use square::{Square, Squares};
pub(crate) use stop::{NEVER, Stop, until_cancelled};

use crate::base::error::{Error, Result, find_named};

/// A player's colour. Black moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The side that moves first.
    Black,
    /// The side that moves second.
    White,
}

impl Side {
    /// The other side.
    #[must_use]
    pub const fn opponent(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }

    /// 1 for Black and -1 for White, which turns a score from Black's side to this one's, and back.
    pub(crate) const fn sign(self) -> i32 {
        1 - 2 * self as i32
    }

    /// `black` or `white`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Black => "black",
            Self::White => "white",
        }
    }
}

/// Reads `black` or `white`.
impl FromStr for Side {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("colour", name, [Self::Black, Self::White].map(|side| (side.name(), side)))
    }
}

/// What happens next in a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// The side to move plays one of these squares. There is at least one.
    Moves(Squares),
    /// The side to move has no move, and the game goes on.
    Pass,
    /// The game has ended.
    Over {
        /// The final score from Black's side: positive when Black has won.
        black_score: i32,
    },
}

/// A position in a two-player game whose moves are squares.
pub trait Game: Copy + Send + Sync {
    /// Whose turn it is, even if that side must pass.
    fn to_move(&self) -> Side;

    /// The legal moves, a forced pass, or the result.
    fn next(&self) -> Next;

    /// The position after a move, which must be one of those that [`next`](Self::next) gives.
    #[must_use]
    fn place(&self, square: Square) -> Self;

    /// The same position with the other side to move.
    #[must_use]
    fn pass(&self) -> Self;
}
