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
        let full_batch = BATCH_ROWS * size.trajectories / size.rows;
        let small_batch = size.trajectories * u64::from(epochs) / FEWEST_BATCHES;
        let workload = Workload {
            subject: "this network",
            cpu_seconds: SECONDS_PER_ROW * tiles as f64 * size.rows as f64 * f64::from(epochs),
            advice: "lower its epochs".into(),
        };
        Plan { tiles, epochs, batch_trajectories: full_batch.min(small_batch).max(1) as usize, workload }
    }
}
