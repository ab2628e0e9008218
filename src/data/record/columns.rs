//! Games and their samples as columns, the form in which a dataset stores them.

use super::Games;
use crate::rules::game::Side;

/// Consecutive games and their samples. Filling it again reuses its memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    pub first_game: u64,
    pub games: GameColumns,
    pub samples: SampleColumns,
}

/// One entry for each game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameColumns {
    /// For each game, the number of its moves as four little-endian bytes, and then their square
    /// indexes. This is Parquet's plain encoding, so it is written as it is.
    pub moves: Vec<u8>,
    pub black_discs: Vec<u8>,
    pub white_discs: Vec<u8>,
}

/// One entry for each sample, in order of game and turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SampleColumns {
    /// Counted from the first game of the [`Columns`].
    pub game: Vec<u32>,
    pub turn: Vec<u8>,
    pub to_move: Vec<Option<Side>>,
    pub black_board: Vec<u64>,
    pub white_board: Vec<u64>,
    pub last_score: Vec<i8>,
    /// It may be left empty if no sample has one.
    pub exact_score: Vec<Option<i8>>,
}

impl Columns {
    pub fn fill_from(&mut self, games: &Games) {
        *self = Self { first_game: games.first_game, ..Self::default() };
        for record in &games.records {
            let moves = record.indexes();
            self.games.moves.extend((moves.len() as u32).to_le_bytes());
            self.games.moves.extend(moves);
            self.games.black_discs.push(record.discs(Side::Black));
            self.games.white_discs.push(record.discs(Side::White));
        }
        for sample in &games.samples {
            self.samples.game.push((sample.game - games.first_game) as u32);
            self.samples.turn.push(sample.turn);
            self.samples.to_move.push(sample.to_move);
            self.samples.black_board.push(sample.black_board);
            self.samples.white_board.push(sample.white_board);
            self.samples.last_score.push(sample.last_score);
            self.samples.exact_score.push(sample.exact_score);
        }
    }
}
