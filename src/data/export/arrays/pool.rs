//! Games that have been read from several parts, and wait to be drawn at random.

use std::collections::VecDeque;

use crate::base::error::Result;
use crate::base::random::Stream;
use crate::data::export::rows::chunks::{GameChunk, GameReader, OpenPart};
use crate::data::store::Part;

const MOST_OPEN_PARTS: usize = 4;
/// The pool is topped up to this many games, or this many move values if that comes first.
const POOL_GAMES: u64 = 1 << 17;
const POOL_VALUES: usize = 1 << 24;

pub struct ChunkPool {
    reader: GameReader,
    unopened: Vec<Part>,
    /// In the order in which they are next read.
    open: VecDeque<OpenPart>,
    chunks: Vec<GameChunk>,
    /// How many games the chunks span.
    games: u64,
    /// How many move values they hold.
    values: usize,
}

impl ChunkPool {
    /// This opens no file.
    pub fn new(reader: GameReader, parts: &[Part]) -> Self {
        let games = &reader.games;
        let is_wanted = |part: &&Part| part.range().start < games.end && games.start < part.range().end;
        let unopened = parts.iter().filter(is_wanted).cloned().collect();
        Self { reader, unopened, open: VecDeque::new(), chunks: Vec::new(), games: 0, values: 0 }
    }

    pub fn draw(&mut self, stream: &mut Stream) -> Result<Option<GameChunk>> {
        self.top_up(stream)?;
        let Some(chunk) = take_any(&mut self.chunks, stream) else { return Ok(None) };
        self.games -= chunk.span;
        self.values -= chunk.values.len() + chunk.policies.len();
        Ok(Some(chunk))
    }

    /// Reads a row group from each open part in turn.
    fn top_up(&mut self, stream: &mut Stream) -> Result<()> {
        while self.games < POOL_GAMES && self.values < POOL_VALUES {
            if self.open.len() < MOST_OPEN_PARTS
                && let Some(part) = take_any(&mut self.unopened, stream)
            {
                self.open.push_front(self.reader.open(&part)?);
            }
            let Some(mut part) = self.open.pop_front() else { break };
            let Some(chunks) = self.reader.read_group(&mut part)? else { continue };
            self.open.push_back(part);
            for chunk in chunks {
                self.games += chunk.span;
                self.values += chunk.values.len() + chunk.policies.len();
                self.chunks.push(chunk);
            }
        }
        Ok(())
    }
}

fn take_any<T>(items: &mut Vec<T>, stream: &mut Stream) -> Option<T> {
    if items.is_empty() {
        return None;
    }
    Some(items.swap_remove(stream.below(items.len() as u64) as usize))
}
