//! A slow board that shares no code with the bitboards: the oracle for their tests.

use super::Board;
use crate::base::random::Stream;
use crate::rules::game::{Game, Next, Rules, Side, Square, Squares};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NaiveBoard {
    pub cells: [Option<Side>; 64],
    to_move: Side,
}

impl NaiveBoard {
    pub fn discs(&self, side: Side) -> u64 {
        (0..64).filter(|&index| self.cells[index] == Some(side)).map(|index| 1 << index).sum()
    }

    pub fn moves(&self) -> Vec<Square> {
        let is_legal = |square: &Square| {
            self.cells[usize::from(square.index())].is_none() && self.captured(*square).next().is_some()
        };
        Squares(u64::MAX).filter(is_legal).collect()
    }

    fn captured(&self, square: Square) -> impl Iterator<Item = usize> {
        let (row, column) = (i32::from(square.index() / 8), i32::from(square.index() % 8));
        let directions = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];
        directions.into_iter().flat_map(move |(down, right)| {
            let line = (1..)
                .map(move |steps| (row + steps * down, column + steps * right))
                .take_while(|(row, column)| (0..8).contains(row) && (0..8).contains(column))
                .map(|(row, column)| (8 * row + column) as usize);
            let theirs = line.clone().take_while(|&i| self.cells[i] == Some(self.to_move.opponent())).count();
            let closed = line.clone().nth(theirs).is_some_and(|i| self.cells[i] == Some(self.to_move));
            line.take(if closed { theirs } else { 0 })
        })
    }
}

impl From<Board> for NaiveBoard {
    fn from(board: Board) -> Self {
        let owner =
            |i: usize| [Side::Black, Side::White].into_iter().find(|&side| board.discs(side).0 >> i & 1 == 1);
        Self { cells: std::array::from_fn(owner), to_move: board.to_move() }
    }
}

impl Game for NaiveBoard {
    fn to_move(&self) -> Side {
        self.to_move
    }

    fn next(&self) -> Next {
        let moves = self.moves();
        let count = |side| self.discs(side).count_ones() as i32;
        if !moves.is_empty() {
            Next::Moves(Squares(moves.iter().map(|square| square.bit()).sum()))
        } else if self.pass().moves().is_empty() {
            Next::Over { black_score: count(Side::Black) - count(Side::White) }
        } else {
            Next::Pass
        }
    }

    fn place(&self, square: Square) -> Self {
        let mut after = self.pass();
        for index in self.captured(square).chain([usize::from(square.index())]) {
            after.cells[index] = Some(self.to_move);
        }
        after
    }

    fn pass(&self) -> Self {
        Self { cells: self.cells, to_move: self.to_move.opponent() }
    }
}

/// Boards of scattered discs, sparse to full and even to lopsided. They have longer runs, more
/// moves and more passes than games do.
pub fn scattered_boards(count: u64) -> Vec<Board> {
    let board = |index| {
        let mut stream = Stream::for_test(index);
        let mut scatter = || (0..stream.below(4)).fold(stream.bits(), |bits, _| bits | stream.bits());
        let occupied = scatter() | Board::START.mover | Board::START.waiter;
        let black = occupied & scatter();
        Board::from_discs(black, occupied ^ black, if index % 2 == 0 { Side::Black } else { Side::White })
    };
    (0..count).map(board).collect()
}

/// A position from a random game, with this many empty squares unless the game ended sooner.
pub fn ending(index: u64, empties: usize) -> Board {
    let mut stream = Stream::for_test(index);
    let mut board = Board::START;
    while board.empties().len() > empties {
        let Some(square) = stream.pick(board.after_forced_pass().moves()) else { break };
        board = board.after_forced_pass().place(square);
    }
    board
}
