//! Trajectories, shuffled in bounded memory.

use super::trajectory::Trajectory;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream, hash};

/// Visits the same trajectories, in the same order, each time that it is called.
pub type Trajectories<'a, T> = &'a dyn Fn(&mut dyn FnMut(T)) -> Result<()>;

#[derive(Clone, Copy, Default)]
pub struct DataSize {
    pub trajectories: u64,
    pub rows: u64,
}

/// The trajectories of a source that have a row. If they do not fit in memory together, each epoch cuts
/// them at random into chunks that do, and reads the source once for each chunk.
pub struct ShuffleBuffer<'a, T> {
    source: Trajectories<'a, T>,
    seed: u64,
    pub size: DataSize,
    pub chunks: u64,
    chunk: Vec<T>,
}

impl<'a, T: Trajectory> ShuffleBuffer<'a, T> {
    /// A chunk has about `capacity` trajectories at most.
    pub fn read(source: Trajectories<'a, T>, seed: u64, capacity: usize) -> Result<Self> {
        let mut size = DataSize::default();
        let mut chunk = Vec::new();
        source(&mut |trajectory| {
            let rows = trajectory.row_count();
            if rows > 0 {
                size.trajectories += 1;
                size.rows += rows as u64;
                if chunk.len() < capacity {
                    chunk.push(trajectory);
                }
            }
        })?;
        Ok(Self { source, seed, size, chunks: size.trajectories.div_ceil(capacity as u64), chunk })
    }

    /// One chunk of an epoch, shuffled.
    pub fn shuffled(&mut self, epoch: u32, chunk: u64) -> Result<&[T]> {
        let seed = hash(Purpose::Network, self.seed, epoch.into());
        if self.chunks > 1 {
            self.chunk.clear();
            let mut index = 0;
            (self.source)(&mut |trajectory| {
                index += 1;
                if hash(Purpose::Network, seed, index) % self.chunks == chunk && trajectory.row_count() > 0 {
                    self.chunk.push(trajectory);
                }
            })?;
        }
        Stream::new(Purpose::Subsample, seed, chunk).shuffle(&mut self.chunk);
        Ok(&self.chunk)
    }
}
