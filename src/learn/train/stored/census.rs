//! A report's file of training games, and the census in a file of sums.

use serde::{Deserialize, Serialize};

use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::data::record::TurnSet;
use crate::data::split::Identity;
use crate::learn::stats::distinct::DistinctHashes;
use crate::learn::train::census::{Census, GameList, TrainingGames};

impl Stored for TrainingGames {
    const FORMAT: FileFormat = FileFormat { name: "selfplay training games", version: 1 };

    fn encode(&self) -> Vec<u8> {
        to_postcard(&GameListV1::all_of(self))
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        postcard::from_bytes(body).ok().map(GameListV1::read_all)
    }
}

/// Little-endian. As a variable-length integer, a hash would take ten bytes.
type HashV1 = [u8; 8];

fn stored_hashes(hashes: &[u64]) -> Vec<HashV1> {
    hashes.iter().map(|hash| hash.to_le_bytes()).collect()
}

fn read_hashes(stored: Vec<HashV1>) -> Vec<u64> {
    stored.into_iter().map(u64::from_le_bytes).collect()
}

#[derive(Serialize, Deserialize)]
struct GameListV1 {
    dataset: usize,
    /// A bit for each turn by which the games are known, unless they are known by their moves.
    turns: Option<u64>,
    keys: Vec<HashV1>,
}

impl GameListV1 {
    fn all_of(games: &TrainingGames) -> Vec<Self> {
        let stored = |list: &GameList| Self {
            dataset: list.dataset,
            turns: if let Identity::Samples(turns) = list.identity { Some(turns.0) } else { None },
            keys: stored_hashes(&list.keys),
        };
        games.0.iter().map(stored).collect()
    }

    fn read_all(lists: Vec<Self>) -> TrainingGames {
        let read = |stored: Self| GameList {
            dataset: stored.dataset,
            identity: stored.turns.map_or(Identity::Moves, |turns| Identity::Samples(TurnSet(turns))),
            keys: read_hashes(stored.keys),
        };
        TrainingGames(lists.into_iter().map(read).collect())
    }
}

#[derive(Serialize, Deserialize)]
pub struct CensusV3 {
    distinct: Option<DistinctV3>,
    training: Vec<GameListV1>,
}

#[derive(Serialize, Deserialize)]
struct DistinctV3 {
    level: u8,
    held: Vec<HashV1>,
}

impl CensusV3 {
    pub fn new(census: &Census) -> Self {
        let stored = |distinct: &DistinctHashes| DistinctV3 {
            level: distinct.level,
            held: stored_hashes(&distinct.held),
        };
        Self {
            distinct: census.distinct.as_ref().map(stored),
            training: GameListV1::all_of(&census.training),
        }
    }

    pub fn read(self) -> Census {
        let read = |DistinctV3 { level, held }| DistinctHashes { level, held: read_hashes(held) };
        Census { distinct: self.distinct.map(read), training: GameListV1::read_all(self.training) }
    }
}
