//! The unit of training: some positions of one game.

use crate::data::record::GameRecord;
use crate::learn::stats::observation::Observation;
use crate::play::eval::flips::flips;
use crate::play::eval::position::Discs;
use crate::rules::game::{Game, Rules};
use crate::rules::othello::Board;

/// Positions of one game that each have a move, and the score to predict for them all.
pub trait Trajectory: Copy + Send + Sync {
    fn row_count(&self) -> usize;

    /// Replaces `boards` with its positions, in the order of play.
    fn write_boards(&self, boards: &mut Vec<Board>);

    /// Black's score.
    fn label(&self) -> i8;

    /// An index among the pairings of its corpus.
    fn pairing(&self) -> u16;
}

/// A whole game, to be learned from `first_turn` on.
#[derive(Clone, Copy)]
pub struct TrainingGame {
    pub record: GameRecord,
    pub first_turn: u8,
    /// An index among the pairings of its corpus.
    pub pairing: u16,
}

impl Trajectory for TrainingGame {
    fn row_count(&self) -> usize {
        self.record.indexes().len().saturating_sub(self.first_turn.into())
    }

    fn write_boards(&self, boards: &mut Vec<Board>) {
        boards.clear();
        let mut board = Board::START;
        for (turn, square) in (0..).zip(self.record.moves()) {
            // Only a forged file has an illegal move, and `verify` names it.
            if !board.empties().contains(square) {
                return;
            }
            let mut flipped = flips(board.mover, board.waiter, square.index().into());
            if flipped == 0 {
                board = board.pass();
                flipped = flips(board.mover, board.waiter, square.index().into());
            }
            if flipped == 0 {
                return;
            }
            if turn >= self.first_turn {
                boards.push(board);
            }
            let Discs { mover, waiter } = Discs::of(&board).after(square.bit(), flipped);
            board = Board::from_mover(mover, waiter, board.to_move().opponent());
        }
    }

    fn label(&self) -> i8 {
        self.record.last_score()
    }

    fn pairing(&self) -> u16 {
        self.pairing
    }
}

/// A row alone. One whose game is over has nothing to teach.
impl Trajectory for Observation {
    fn row_count(&self) -> usize {
        usize::from(!self.board().moves().is_empty() && self.to_move.is_some())
    }

    fn write_boards(&self, boards: &mut Vec<Board>) {
        boards.clear();
        boards.push(self.board());
    }

    fn label(&self) -> i8 {
        self.label
    }

    fn pairing(&self) -> u16 {
        self.pairing
    }
}
