//! The files of sums and of errors. The types that end in a version are their layout, and must never change.

mod census;
mod errors;
mod experiment;
mod games;
mod sums;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::experiment::AlphaV1;
use super::census::Census;
use super::corpus::WholeGames;
use super::shards::Pass;
use crate::data::generate::PairingSummary;
use crate::learn::stats::sums::Sums;

#[derive(Serialize, Deserialize)]
struct PassV1<T> {
    /// JSON.
    experiment: String,
    first_game: u64,
    end_game: u64,
    /// Each in its own frozen form.
    pairings: Vec<PairingSummary>,
    turns: Vec<T>,
}

impl<T> PassV1<T> {
    fn new<W>(pass: &Pass<W>, turn: impl Fn(&W) -> T) -> Self {
        Self {
            experiment: experiment::encode(&pass.experiment),
            first_game: pass.games.start,
            end_game: pass.games.end,
            pairings: pass.pairings.clone(),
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
            pairings: stored.pairings,
            census: Census::default(),
            whole_games: WholeGames::default(),
            turns: stored.turns.into_iter().map(turn).collect::<Option<_>>()?,
        })
    }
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
