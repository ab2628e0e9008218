//! The rows that are kept of a dataset, in blocks that are encoded on all threads and written in order.

use std::sync::Arc;

use super::chunks::{GameChunk, GameReader, Joined};
use super::image::{Row, Rows};
use super::options::RowOptions;
use super::ordered;
use super::sides::Sides;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::store::tables::row_group::RowGroup;
use crate::data::store::{Dataset, DatasetTable, MOST_WORKERS};

/// The most games in a block, however few of them are kept.
const MOST_BLOCK_GAMES: u64 = 1 << 20;

/// Each row group of a block may keep a file open.
const MOST_BLOCK_GROUPS: usize = 8;

pub struct RowStream<'a, R> {
    pub dataset: &'a Dataset,
    pub options: RowOptions,
    pub sides: Arc<Sides>,
    pub control: &'a Control,
    /// Without this, the rows are made by replaying the games.
    pub stored: Option<StoredRows<R>>,
}

/// Rows that one of the dataset's tables already holds.
pub struct StoredRows<R> {
    pub table: DatasetTable,
    /// Whether the options keep every one.
    pub are_all_kept: bool,
    /// Adds those that are kept.
    pub read: fn(&RowStream<R>, &StoredBlock, &mut Rows<R>) -> Result<()>,
}

/// Consecutive row groups of a table.
pub struct StoredBlock {
    /// How many rows of the table come before.
    pub first_row: u64,
    pub groups: Vec<RowGroup>,
}

/// How the rows are cut into blocks, and what is read with them.
#[derive(Clone, Copy)]
pub struct Blocking {
    /// A block has at least this many, unless it is the last or most of its rows are left out.
    pub rows: usize,
    pub joined: Joined,
    /// Each holds a block, so this bounds memory.
    pub most_threads: usize,
}

impl Blocking {
    /// Blocks that stay within a few megabytes, compact or expanded.
    pub fn of_row_bytes(row_bytes: usize, joined: Joined) -> Self {
        Self { rows: ((4 << 20) / row_bytes).clamp(1, 1 << 16), joined, most_threads: MOST_WORKERS }
    }
}

/// What a block's rows are made from.
enum Block<'a, R> {
    Games(GameChunk),
    Stored(&'a StoredRows<R>, StoredBlock),
}

type Blocks<'a, R> = Box<dyn Iterator<Item = Result<Block<'a, R>>> + Send + 'a>;

impl<'a, R: Row> RowStream<'a, R> {
    pub fn replayed(
        dataset: &'a Dataset,
        options: RowOptions,
        sides: Arc<Sides>,
        control: &'a Control,
    ) -> Self {
        Self { dataset, options, sides, control, stored: None }
    }

    /// Announces this many passes over the rows.
    pub fn start(&self, stage: &str, passes: usize) {
        self.control.start(stage, self.steps().saturating_mul(passes as u64));
    }

    /// A step of progress is a row of the table that is read.
    fn steps(&self) -> u64 {
        self.dataset.row_count(self.stored.as_ref().map_or(DatasetTable::Games, |stored| stored.table))
    }

    pub fn count(&self) -> Result<u64> {
        if self.stored.as_ref().is_some_and(|stored| stored.are_all_kept) {
            return Ok(self.steps());
        }
        self.start("Counting", 1);
        if self.stored.is_some() {
            let blocking = Blocking::of_row_bytes(size_of::<R>(), Joined::Nothing);
            return self.for_each_block(blocking, &|_, ()| Ok(()), &mut |()| Ok(()));
        }
        let mut rows = 0;
        for chunk in self.chunks(Joined::Nothing) {
            let chunk = chunk?;
            rows += self.rows_of(&chunk) as u64;
            self.control.advance(chunk.span);
        }
        Ok(rows)
    }

    /// Encodes each block that has a row into a thread's own buffer, and writes the buffers in order.
    /// Where a block ends depends on the dataset alone, so the threads do not change the bytes. Gives
    /// the number of rows.
    pub fn for_each_block<T: Default>(
        &self,
        blocking: Blocking,
        encode: &(dyn Fn(&Rows<R>, &mut T) -> Result<()> + Sync),
        write: &mut (dyn FnMut(&mut T) -> Result<()> + Send),
    ) -> Result<u64> {
        let mut count = 0;
        ordered::run(
            blocking.most_threads,
            self.blocks(blocking),
            |block, (rows, encoded): &mut (Rows<R>, T)| {
                self.read(block, rows)?;
                if rows.images.is_empty() { Ok(()) } else { encode(rows, encoded) }
            },
            |(rows, encoded)| {
                count += rows.images.len() as u64;
                if rows.images.is_empty() { Ok(()) } else { write(encoded) }
            },
        )?;
        Ok(count)
    }

    fn read(&self, block: Block<R>, rows: &mut Rows<R>) -> Result<()> {
        self.control.stop_if_cancelled()?;
        rows.clear();
        match block {
            Block::Games(chunk) => {
                rows.add(&chunk, self.options.symmetries())?;
                self.control.advance(chunk.span);
            }
            Block::Stored(stored, block) => {
                (stored.read)(self, &block, rows)?;
                self.control.advance(block.groups.iter().map(|group| group.rows as u64).sum());
            }
        }
        Ok(())
    }

    fn blocks(&self, blocking: Blocking) -> Blocks<'_, R> {
        let Some(stored) = &self.stored else {
            let mut chunks = self.chunks(blocking.joined);
            let blocks = std::iter::from_fn(move || self.next_games(&mut chunks, blocking.rows).transpose());
            return Box::new(blocks.map(|games| games.map(Block::Games)));
        };
        let mut groups = self.dataset.row_groups(stored.table, self.control);
        let mut next_row = 0;
        let blocks =
            std::iter::from_fn(move || next_groups(&mut groups, &mut next_row, blocking.rows).transpose());
        Box::new(blocks.map(move |block| Ok(Block::Stored(stored, block?))))
    }

    fn chunks(&self, joined: Joined) -> impl Iterator<Item = Result<GameChunk>> {
        GameReader::new(self.dataset, self.options, &self.sides, joined, self.control)
            .chunks(self.dataset.parts())
    }

    fn rows_of(&self, chunk: &GameChunk) -> usize {
        chunk.games.iter().map(R::count).sum::<usize>() * usize::from(self.options.symmetries())
    }

    /// The next games that have at least `wanted` rows, or else all that are left.
    fn next_games(
        &self,
        chunks: &mut dyn Iterator<Item = Result<GameChunk>>,
        wanted: usize,
    ) -> Result<Option<GameChunk>> {
        let Some(mut block) = chunks.next().transpose()? else { return Ok(None) };
        let mut rows = self.rows_of(&block);
        while rows < wanted && block.span < MOST_BLOCK_GAMES {
            let Some(chunk) = chunks.next().transpose()? else { break };
            rows += self.rows_of(&chunk);
            block.append(chunk);
        }
        Ok(Some(block))
    }
}

/// The next groups that have at least `wanted` rows, or else all that are left.
fn next_groups(
    groups: &mut dyn Iterator<Item = Result<RowGroup>>,
    next_row: &mut u64,
    wanted: usize,
) -> Result<Option<StoredBlock>> {
    let mut block = StoredBlock { first_row: *next_row, groups: Vec::new() };
    while *next_row - block.first_row < wanted as u64 && block.groups.len() < MOST_BLOCK_GROUPS {
        let Some(group) = groups.next().transpose()? else { break };
        *next_row += group.rows as u64;
        block.groups.push(group);
    }
    Ok((!block.groups.is_empty()).then_some(block))
}
