//! What a user may choose about a network, and what follows from the size of the data.

use super::shuffle::DataSize;
use crate::base::error::{Error, Result};
use crate::base::workload::Workload;
use crate::play::eval::network::layers::MOST_TILES;
use crate::play::eval::network::tile::TILE;

const MOST_EPOCHS: u32 = 1000;

/// A batch has about this many rows, and fewer if there would be too few batches.
const BATCH_ROWS: u64 = 1024;
const FEWEST_BATCHES: u64 = 1000;

/// From this many training rows on, the default is a wider network and a single epoch.
const ROWS_FOR_WIDE: u64 = 15_000_000;

/// From this many rows of whole games on, only some turns of each are learned in an epoch.
const ROWS_FOR_THINNING: u64 = 6_000_000;

/// The learning rates at the start, and how Adagrad treats rare patterns.
#[derive(Clone, Copy)]
pub struct Pace {
    pub layer_rate: f32,
    pub embedding_rate: f32,
    /// Adagrad starts as if each pattern had been seen this often, so that a rare one moves little.
    pub prior_sightings: f32,
    pub thins_games: bool,
}

impl Pace {
    const FOR_FEW_GAMES: Self =
        Self { layer_rate: 0.003, embedding_rate: 0.03, prior_sightings: 10.0, thins_games: false };
    /// Many games bear longer steps for the common patterns, which make up for the turns that are left out.
    const FOR_MANY_GAMES: Self =
        Self { layer_rate: 0.0015, embedding_rate: 0.225, prior_sightings: 100.0, thins_games: true };

    /// Whether the game at this place in the training gives a row at a turn. Neighbouring turns are much alike, and
    /// late ones have more to teach: thinning keeps a third of the early turns, and two thirds of the late.
    pub fn takes(self, game: u64, turn: u8) -> bool {
        const FIRST_LATE_TURN: u8 = 36;
        let third = (game + u64::from(turn)) % 3;
        !self.thins_games || third == 0 || (third == 2 && turn >= FIRST_LATE_TURN)
    }
}

/// Roughly what one row costs for each tile of the width.
const SECONDS_PER_ROW: f64 = 1e-6;

/// How to train. What is `None` follows the amount of data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NetworkOptions {
    /// The length of an embedding: 32, 64, 96 or 128.
    pub width: Option<usize>,
    /// The passes over the data.
    pub epochs: Option<u32>,
    pub seed: u64,
}

/// The options, with every choice made.
pub struct Plan {
    pub tiles: usize,
    pub epochs: u32,
    pub batch_trajectories: usize,
    pub pace: Pace,
    pub workload: Workload,
}

impl NetworkOptions {
    /// Refuses a value that is out of its range.
    pub fn check(&self) -> Result<()> {
        let is_whole_tiles = |width| (1..=MOST_TILES).any(|tiles| tiles * TILE == width);
        if !self.width.is_none_or(is_whole_tiles) {
            return Err(Error::Invalid("a network's width must be 32, 64, 96 or 128".into()));
        }
        if self.epochs.is_some_and(|epochs| !(1..=MOST_EPOCHS).contains(&epochs)) {
            return Err(Error::invalid(format!("a network's epochs must be from 1 to {MOST_EPOCHS}")));
        }
        Ok(())
    }

    /// There must be a row.
    pub(super) fn plan(&self, size: DataSize) -> Plan {
        let is_large = size.rows >= ROWS_FOR_WIDE;
        let tiles = self.width.map_or(if is_large { 2 } else { 1 }, |width| width / TILE);
        let epochs = self.epochs.unwrap_or(if is_large { 1 } else { 2 });
        let has_many_games = size.rows >= ROWS_FOR_THINNING && size.rows > size.trajectories;
        let pace = if has_many_games { Pace::FOR_MANY_GAMES } else { Pace::FOR_FEW_GAMES };
        let rows = if pace.thins_games { size.rows / 2 } else { size.rows };
        let full_batch = BATCH_ROWS * size.trajectories / rows;
        let small_batch = size.trajectories * u64::from(epochs) / FEWEST_BATCHES;
        let workload = Workload {
            subject: "this network",
            cpu_seconds: SECONDS_PER_ROW * tiles as f64 * rows as f64 * f64::from(epochs),
            advice: "lower its epochs".into(),
        };
        Plan {
            tiles,
            epochs,
            batch_trajectories: full_batch.min(small_batch).max(1) as usize,
            pace,
            workload,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_many_whole_games_are_thinned_and_every_turn_is_still_learned() {
        let pace = |trajectories, rows| NetworkOptions::default().plan(DataSize { trajectories, rows }).pace;
        let taken = |pace: Pace, turn| (0..300).filter(|&game| pace.takes(game, turn)).count();
        for turn in 0..60 {
            assert_eq!(taken(pace(7000, 420_000), turn), 300);
            assert_eq!(taken(pace(9_000_000, 9_000_000), turn), 300);
            assert_eq!(taken(pace(140_000, 8_400_000), turn), if turn < 36 { 100 } else { 200 });
        }
    }
}
