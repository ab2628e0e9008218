//! Othello on 4x4 and 6x6 boards, and what all the sizes share.

use super::Board;
use crate::base::error::{Error, Result};
use crate::rules::game::{Game, Next, Rules, Side, Square, Squares};

/// The 8x8 board, with only the moves in its top left corner allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SmallBoard {
    board: Board,
    size: u32,
}

impl SmallBoard {
    /// `size` is 4 or 6.
    pub fn start(size: u32) -> Self {
        let shift = 9 * (8 - size) / 2;
        Self {
            board: Board::from_discs(Board::START.mover >> shift, Board::START.waiter >> shift, Side::Black),
            size,
        }
    }
}

impl Game for SmallBoard {
    fn to_move(&self) -> Side {
        self.board.to_move()
    }

    fn next(&self) -> Next {
        let moves_within = |board: Board| board.moves() & Squares(self.area());
        match moves_within(self.board) {
            Squares::EMPTY if !moves_within(self.board.pass()).is_empty() => Next::Pass,
            Squares::EMPTY => Next::Over { black_score: self.board.black_lead() },
            moves => Next::Moves(moves),
        }
    }

    fn place(&self, square: Square) -> Self {
        Self { board: self.board.place(square), ..*self }
    }

    fn pass(&self) -> Self {
        Self { board: self.board.pass(), ..*self }
    }
}

impl Rules for SmallBoard {
    const CHEAP_TO_SOLVE: usize = Board::CHEAP_TO_SOLVE;
    const SOLVABLE: usize = Board::SOLVABLE;
    const HAS_MARGIN: bool = true;

    fn name(&self) -> String {
        format!("othello{}", self.size)
    }

    fn size(&self) -> u32 {
        self.size
    }

    fn marks(&self, side: Side) -> u64 {
        self.board.discs(side).0
    }

    fn with_marks(&self, black: u64, white: u64, to_move: Side) -> Result<Self> {
        let start = Self::start(self.size).board;
        check_centre(start.mover | start.waiter, black | white)?;
        Ok(Self { board: Board::from_discs(black, white, to_move), ..*self })
    }

    fn turn(&self) -> u8 {
        self.board.turn()
    }

    fn branching(&self) -> f64 {
        self.size.into()
    }

    fn exact_score(&self, black_score: i32) -> i32 {
        with_empties(self, black_score)
    }

    fn evaluate(&self, depth_left: u8) -> Option<i32> {
        (depth_left == 0).then(|| mobility_and_corners(self))
    }
}

pub(super) fn check_centre(centre: u64, occupied: u64) -> Result<()> {
    match Squares(centre & !occupied).next() {
        Some(square) => Err(Error::invalid(format!("the centre square {square} cannot be empty"))),
        None => Ok(()),
    }
}

/// The tournament rule: the empty squares go to the winner.
pub(super) fn with_empties(position: &impl Rules, black_score: i32) -> i32 {
    black_score + black_score.signum() * position.empties().len() as i32
}

/// The mover's lead in legal moves, and ten for each corner of lead.
pub(super) fn mobility_and_corners<G: Rules>(position: &G) -> i32 {
    let last = position.size() - 1;
    let corners: u64 = 1 | 1 << last | 1 << (8 * last) | 1 << (9 * last);
    let worth = |position: &G| {
        let own_corners = position.marks(position.to_move()) & corners;
        position.legal_moves().len() as i32 + 10 * own_corners.count_ones() as i32
    };
    worth(position) - worth(&position.pass())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::perft;

    #[test]
    fn perft_matches_independent_counts() {
        let counts = (1..=9).map(|depth| perft(SmallBoard::start(6), depth));
        assert!(counts.eq([4, 12, 56, 244, 1364, 7604, 47_740, 308_716, 2_114_912]));
        assert_eq!(perft(SmallBoard::start(4), 64), 60_060);
    }
}
