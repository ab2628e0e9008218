//! The files of sums and of errors. The `V1` and `V2` types are their layout, and must never change.

mod errors;
mod experiment;
mod sums;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::experiment::AlphaV1;
use super::shards::Pass;
use crate::learn::stats::sums::Sums;

#[derive(Serialize, Deserialize)]
struct PassV1<T> {
    /// JSON.
    experiment: String,
    first_game: u64,
    end_game: u64,
    pairings: Vec<PairingV1>,
    turns: Vec<T>,
}

impl<T> PassV1<T> {
    fn new<W>(pass: &Pass<W>, turn: impl Fn(&W) -> T) -> Self {
        Self {
            experiment: experiment::encode(&pass.experiment),
            first_game: pass.games.start,
            end_game: pass.games.end,
            pairings: by_field_names(&pass.pairings).expect("a summary has the stored fields"),
            turns: pass.turns.iter().map(turn).collect(),
        }
    }

    fn decode<W>(body: &[u8], turn: impl FnMut(T) -> Option<W>) -> Option<Pass<W>>
    where
        T: DeserializeOwned,
    {
        let stored: Self = postcard::from_bytes(body).ok()?;
        Some(Pass {
            experiment: experiment::decode(&stored.experiment)?,
            games: stored.first_game..stored.end_game,
            pairings: by_field_names(&stored.pairings)?,
            turns: stored.turns.into_iter().map(turn).collect::<Option<_>>()?,
        })
    }
}

/// Its fields have the names that a pairing's summary has in a report's index.
#[derive(Serialize, Deserialize)]
struct PairingV1 {
    black: String,
    white: String,
    games: u64,
    black_wins: u64,
    draws: u64,
    score_sum: i64,
}

fn by_field_names<T: DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    serde_json::to_value(value).and_then(serde_json::from_value).ok()
}

#[derive(Serialize, Deserialize)]
struct SumsV1 {
    count: u64,
    sum: i128,
    squares: i128,
}

impl SumsV1 {
    fn new(sums: &Sums) -> Self {
        Self { count: sums.count, sum: sums.sum, squares: sums.squares }
    }

    fn read(&self) -> Sums {
        Sums { count: self.count, sum: self.sum, squares: self.squares }
    }
}
