//! The positions that a game went through.

use crate::data::record::GameRecord;
use crate::rules::game::{Game, Square, Squares};
use crate::rules::othello::Board;

#[derive(Clone, Copy)]
pub struct GamePosition {
    pub turn: u8,
    /// After any forced pass. At the end, the last mover's opponent stands as the side to move.
    pub board: Board,
    pub legal_moves: Squares,
    /// `None` at the end.
    pub played: Option<Square>,
}

/// From the start to the end of a game that is known to be legal.
#[inline]
pub fn positions(record: &GameRecord) -> impl Iterator<Item = GamePosition> {
    let mut board = Board::START;
    let moves = record.indexes();
    (0..=moves.len()).map(move |turn| {
        let played = moves.get(turn).copied().and_then(Square::new);
        let mut legal_moves = board.moves();
        if played.is_some() && legal_moves.is_empty() {
            board = board.pass();
            legal_moves = board.moves();
        }
        let position = GamePosition { turn: turn as u8, board, legal_moves, played };
        if let Some(square) = played {
            board = board.place(square);
        }
        position
    })
}
