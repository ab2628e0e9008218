//! One Othello position.

use super::bits;
use super::small;
use crate::base::error::{Error, Result};
use crate::rules::game::{Game, Next, Rules, Side, Square, Squares};

/// The discs on an 8x8 board, and the side to move.
///
/// ```
/// use selfplay::game::{Game, Side};
/// use selfplay::othello::Board;
///
/// let board = Board::START.play("f5".parse()?)?;
/// assert_eq!(board.to_move(), Side::White);
/// let replies: Vec<String> = board.moves().map(|square| square.to_string()).collect();
/// assert_eq!(replies, ["f4", "d6", "f6"]);
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    pub(crate) mover: u64,
    pub(crate) waiter: u64,
    to_move: Side,
}

impl Board {
    /// White on d4 and e5, Black on e4 and d5, and Black to move.
    pub const START: Self = Self::from_discs(1 << 28 | 1 << 35, 1 << 27 | 1 << 36, Side::Black);

    /// A board from two bitboards, with `a1` in bit 0. They must not overlap, and together must
    /// cover the four centre squares.
    pub fn new(black: u64, white: u64, to_move: Side) -> Result<Self> {
        if let Some(square) = Squares(black & white).next() {
            return Err(Error::invalid(format!("{square} holds both a black and a white disc")));
        }
        small::check_centre(Self::START.occupied(), black | white)?;
        Ok(Self::from_discs(black, white, to_move))
    }

    pub(crate) const fn from_discs(black: u64, white: u64, to_move: Side) -> Self {
        match to_move {
            Side::Black => Self { mover: black, waiter: white, to_move },
            Side::White => Self { mover: white, waiter: black, to_move },
        }
    }

    pub(crate) const fn from_mover(mover: u64, waiter: u64, to_move: Side) -> Self {
        Self { mover, waiter, to_move }
    }

    /// One side's discs.
    #[inline]
    pub fn discs(&self, side: Side) -> Squares {
        Squares(if side == self.to_move { self.mover } else { self.waiter })
    }

    /// The number of discs placed so far. Passes do not count.
    pub fn turn(&self) -> u8 {
        self.occupied().count_ones() as u8 - 4
    }

    /// Black's discs minus White's. Empty squares count for no one.
    pub fn black_lead(&self) -> i32 {
        self.discs(Side::Black).len() as i32 - self.discs(Side::White).len() as i32
    }

    /// The legal moves of the side to move.
    #[inline]
    pub fn moves(&self) -> Squares {
        Squares(bits::moves(self.mover, self.waiter))
    }

    /// Makes a move if it is legal, and then the opponent's pass if that is forced.
    pub fn play(&self, square: Square) -> Result<Self> {
        Rules::play(self, square)
    }

    fn occupied(&self) -> u64 {
        self.mover | self.waiter
    }
}

impl Game for Board {
    fn to_move(&self) -> Side {
        self.to_move
    }

    #[inline]
    fn next(&self) -> Next {
        match self.moves() {
            Squares::EMPTY if !self.pass().moves().is_empty() => Next::Pass,
            Squares::EMPTY => Next::Over { black_score: self.black_lead() },
            moves => Next::Moves(moves),
        }
    }

    #[inline]
    fn place(&self, square: Square) -> Self {
        let (moves, runs) = bits::moves_and_runs(self.mover, self.waiter);
        debug_assert!(Squares(moves).contains(square), "{square} is not legal");
        let flips = runs.flips(square.index().into(), square.bit());
        Self {
            mover: self.waiter ^ flips,
            waiter: self.mover | flips | square.bit(),
            to_move: self.to_move.opponent(),
        }
    }

    #[inline]
    fn pass(&self) -> Self {
        Self { mover: self.waiter, waiter: self.mover, to_move: self.to_move.opponent() }
    }
}

impl Rules for Board {
    const CHEAP_TO_SOLVE: usize = 12;
    const SOLVABLE: usize = 24;
    const HAS_MARGIN: bool = true;

    fn name(&self) -> String {
        "othello".into()
    }

    fn size(&self) -> u32 {
        8
    }

    fn marks(&self, side: Side) -> u64 {
        self.discs(side).0
    }

    fn with_marks(&self, black: u64, white: u64, to_move: Side) -> Result<Self> {
        Self::new(black, white, to_move)
    }

    fn turn(&self) -> u8 {
        Board::turn(self)
    }

    fn exact_score(&self, black_score: i32) -> i32 {
        small::with_empties(self, black_score)
    }

    fn evaluate(&self, depth_left: u8) -> Option<i32> {
        (depth_left == 0).then(|| small::mobility_and_corners(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::perft;
    use crate::rules::othello::naive::{NaiveBoard, scattered_boards};

    /// Aart Bik's table.
    const PERFT: [u64; 12] =
        [1, 4, 12, 56, 244, 1396, 8200, 55_092, 390_216, 3_005_288, 24_571_284, 212_258_800];

    #[test]
    fn perft_matches_the_published_counts() {
        for (depth, leaves) in (0..).zip(PERFT) {
            assert_eq!(perft(Board::START, depth), leaves, "depth {depth}");
        }
    }

    #[test]
    fn the_naive_board_matches_them_too() {
        assert_eq!(perft(NaiveBoard::from(Board::START), 7), PERFT[7]);
    }

    #[test]
    fn moves_and_flips_match_the_naive_board_on_any_discs() {
        for board in scattered_boards(5000) {
            let naive = NaiveBoard::from(board);
            assert_eq!(board.next(), naive.next(), "{board}");
            for square in board.moves() {
                assert_eq!(NaiveBoard::from(board.place(square)), naive.place(square), "{board} {square}");
            }
        }
    }

    #[test]
    fn impossible_discs_are_refused() {
        let message = |black, white| Board::new(black, white, Side::Black).unwrap_err().to_string();
        assert!(message(u64::MAX, 2).contains("b1 holds both"));
        assert!(message(1, 2).contains("d4 cannot be empty"));
    }
}
