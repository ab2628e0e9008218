//! One shuffled pass over a selection, in bounded memory.
//!
//! Games are read from several parts into a pool. Chunks that are drawn from the pool fill a buffer
//! of compact rows, which is shuffled and handed out. With all symmetries the buffer is gone through
//! eight times, each in a new order and with another image of every row.

use std::fmt;
use std::ops::Range;

use super::pool::ChunkPool;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, Stream};
use crate::data::export::layouts::array::{Array, ArrayOf, ArrayRow};
use crate::data::export::layouts::extra::ExportColumn;
use crate::data::export::rows::chunks::{GameReader, Joined};
use crate::data::export::rows::image::{Image, Rows};
use crate::data::export::rows::options::RowOptions;
use crate::data::export::rows::sides::Sides;
use crate::data::store::{Dataset, Shard};

const MOST_BATCH_ROWS: usize = 1 << 20;
const MOST_BATCH_BYTES: usize = 1 << 30;
/// A million rows of `planes`.
const BUFFER_BYTES: usize = 48 << 20;

/// How [`Dataset::batches`] cuts and orders its rows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Batching {
    /// The rows in each batch but the last, from 1 to 1,048,576. A batch may take at most 1 GiB.
    pub rows: usize,
    /// It decides the order. Each epoch should have its own.
    pub seed: u64,
    /// One of several consecutive shares of the games, for one of several workers.
    pub shard: Option<Shard>,
}

impl Batching {
    /// Batches of this many rows, of all the games, with seed 0.
    pub fn new(rows: usize) -> Self {
        Self { rows, seed: 0, shard: None }
    }

    fn check(&self, row_bytes: usize) -> Result<()> {
        let most = MOST_BATCH_ROWS.min(MOST_BATCH_BYTES / row_bytes);
        if (1..=most).contains(&self.rows) {
            return Ok(());
        }
        Err(Error::invalid(format!("a batch of these arrays holds from 1 to {most} rows, not {}", self.rows)))
    }
}

/// The batches of [`Dataset::batches`]. It ends after an error.
pub struct ShuffledBatches(Option<Box<dyn Iterator<Item = Result<Vec<Array>>> + Send + Sync>>);

impl ShuffledBatches {
    pub(super) fn new<R: ArrayRow>(
        dataset: &Dataset,
        options: RowOptions,
        with: &[ExportColumn],
        batching: &Batching,
    ) -> Result<Self> {
        let sides = Sides::new(dataset, options, ExportColumn::asked_of_split(with), &Control::default())?;
        let arrays = R::arrays(dataset, options, &sides, with);
        batching.check(arrays.iter().map(ArrayOf::row_bytes).sum())?;
        let joined = Joined::of(arrays.iter().map(|array| array.joined));
        let mut reader = GameReader::new(dataset, options, &sides, joined, &Control::default());
        let shard = batching.shard.unwrap_or(Shard { index: 1, count: 1 });
        reader.games = share_of(reader.games, shard);
        let shuffler = Shuffler {
            arrays,
            batch_rows: batching.rows,
            symmetries: options.symmetries(),
            buffer_games: (BUFFER_BYTES / size_of::<Image<R>>() / R::most_in_a_game(options)) as u64,
            games_left: reader.games.end - reader.games.start,
            stream: Stream::new(Purpose::Batches, batching.seed, shard.index.into()),
            pool: ChunkPool::new(reader, dataset.parts()),
            buffer: Rows::default(),
            handed_out: 0,
            sweeps_left: 0,
        };
        Ok(Self(Some(Box::new(shuffler))))
    }
}

impl Iterator for ShuffledBatches {
    type Item = Result<Vec<Array>>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.0.as_mut()?.next();
        if !matches!(batch, Some(Ok(_))) {
            self.0 = None;
        }
        batch
    }
}

impl fmt::Debug for ShuffledBatches {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ShuffledBatches").finish_non_exhaustive()
    }
}

fn share_of(games: Range<u64>, shard: Shard) -> Range<u64> {
    let count = u128::from(games.end - games.start);
    let boundary = |shards: u32| games.start + (count * u128::from(shards) / u128::from(shard.count)) as u64;
    boundary(shard.index - 1)..boundary(shard.index)
}

struct Shuffler<R> {
    arrays: Vec<ArrayOf<R>>,
    batch_rows: usize,
    symmetries: u8,
    /// How many games are sure to fit the buffer.
    buffer_games: u64,
    /// How many have not yet been in the buffer.
    games_left: u64,
    stream: Stream,
    pool: ChunkPool,
    buffer: Rows<R>,
    /// The rows at the start of the buffer that this sweep is done with.
    handed_out: usize,
    /// After this one, before the buffer is filled again.
    sweeps_left: u8,
}

impl<R: ArrayRow> Shuffler<R> {
    fn next_batch(&mut self) -> Result<Option<Vec<Array>>> {
        let mut batch: Option<Vec<Array>> = None;
        let mut wanted = self.batch_rows;
        while wanted > 0 && self.has_rows()? {
            let count = wanted.min(self.buffer.images.len() - self.handed_out);
            let piece = self.hand_out(count);
            wanted -= count;
            match &mut batch {
                None => batch = Some(piece),
                Some(arrays) => {
                    for (array, more) in arrays.iter_mut().zip(piece) {
                        array.append(more);
                    }
                }
            }
        }
        Ok(batch)
    }

    /// Starts another sweep if this one is over. False at the end of the pass.
    fn has_rows(&mut self) -> Result<bool> {
        while self.handed_out == self.buffer.images.len() {
            if self.sweeps_left > 0 {
                self.sweeps_left -= 1;
            } else if self.games_left > 0 {
                self.refill()?;
            } else {
                return Ok(false);
            }
            self.handed_out = 0;
        }
        Ok(true)
    }

    fn refill(&mut self) -> Result<()> {
        // Equal shares, as a small last buffer would be poorly mixed.
        let share = self.games_left.div_ceil(self.games_left.div_ceil(self.buffer_games));
        let left_after = self.games_left - share;
        self.buffer.clear();
        while self.games_left > left_after {
            let Some(chunk) = self.pool.draw(&mut self.stream)? else {
                self.games_left = 0;
                break;
            };
            self.games_left -= chunk.span;
            R::read(&chunk, &mut self.buffer.values, |row| {
                let symmetry = self.stream.below(self.symmetries.into()) as u8;
                self.buffer.images.push(Image { row, symmetry });
            })?;
        }
        self.sweeps_left = self.symmetries - 1;
        Ok(())
    }

    /// Takes the next steps of a Fisher-Yates shuffle, and expands the rows that they chose.
    fn hand_out(&mut self, count: usize) -> Vec<Array> {
        let Rows { images, values } = &mut self.buffer;
        let unused = &mut images[self.handed_out..];
        for place in 0..count {
            let chosen = place + self.stream.below((unused.len() - place) as u64) as usize;
            unused.swap(place, chosen);
        }
        self.handed_out += count;
        let chosen = &mut unused[..count];
        let arrays = self.arrays.iter().map(|array| array.of(chosen, values)).collect();
        // Ready for the next sweep.
        for image in chosen {
            image.symmetry = (image.symmetry + 1) % 8;
        }
        arrays
    }
}

impl<R: ArrayRow> Iterator for Shuffler<R> {
    type Item = Result<Vec<Array>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}
