//! The whole games in a file of sums.

use serde::{Deserialize, Serialize};

use crate::data::record::GameRecord;
use crate::learn::fit::network::TrainingGame;
use crate::learn::train::corpus::WholeGames;
use crate::rules::game::Side;

#[derive(Serialize, Deserialize)]
pub struct WholeGamesV4 {
    training: Vec<GameV4>,
    held_out: Vec<GameV4>,
}

#[derive(Serialize, Deserialize)]
struct GameV4 {
    moves: Vec<u8>,
    black_discs: u8,
    white_discs: u8,
    first_turn: u8,
    pairing: u16,
}

impl WholeGamesV4 {
    pub fn new(games: &WholeGames) -> Self {
        let stored = |&TrainingGame { record, first_turn, pairing }: &TrainingGame| GameV4 {
            moves: record.indexes().to_vec(),
            black_discs: record.discs(Side::Black),
            white_discs: record.discs(Side::White),
            first_turn,
            pairing,
        };
        Self {
            training: games.training.iter().map(stored).collect(),
            held_out: games.held_out.iter().map(stored).collect(),
        }
    }

    /// `None` unless each is a game of one of this many pairings.
    pub fn read(self, pairings: usize) -> Option<WholeGames> {
        let read = |GameV4 { moves, black_discs, white_discs, first_turn, pairing }| {
            let record = GameRecord::new(&moves, black_discs, white_discs)?;
            (usize::from(pairing) < pairings).then_some(TrainingGame { record, first_turn, pairing })
        };
        Some(WholeGames {
            training: self.training.into_iter().map(read).collect::<Option<_>>()?,
            held_out: self.held_out.into_iter().map(read).collect::<Option<_>>()?,
        })
    }
}
