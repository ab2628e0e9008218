//! Episodes, shuffled in bounded memory.

use super::episode::Episode;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream, hash};

/// Visits the same episodes, in the same order, each time that it is called.
pub type Source<'a, E> = &'a dyn Fn(&mut dyn FnMut(E)) -> Result<()>;

#[derive(Clone, Copy, Default)]
pub struct DeckSize {
    pub episodes: u64,
    pub rows: u64,
}

/// The episodes of a source that have a row. If they do not fit in memory together, each epoch deals
/// them at random into hands that do, and reads the source once for each hand.
pub struct Deck<'a, E> {
    source: Source<'a, E>,
    seed: u64,
    pub size: DeckSize,
    pub hands: u64,
    hand: Vec<E>,
}

impl<'a, E: Episode> Deck<'a, E> {
    /// A hand has about `most_in_hand` episodes at most.
    pub fn read(source: Source<'a, E>, seed: u64, most_in_hand: usize) -> Result<Self> {
        let mut size = DeckSize::default();
        let mut hand = Vec::new();
        source(&mut |episode| {
            let rows = episode.row_count();
            if rows > 0 {
                size.episodes += 1;
                size.rows += rows as u64;
                if hand.len() < most_in_hand {
                    hand.push(episode);
                }
            }
        })?;
        Ok(Self { source, seed, size, hands: size.episodes.div_ceil(most_in_hand as u64), hand })
    }

    /// One hand of an epoch, shuffled.
    pub fn deal(&mut self, epoch: u32, hand: u64) -> Result<&[E]> {
        let seed = hash(Purpose::Network, self.seed, epoch.into());
        if self.hands > 1 {
            self.hand.clear();
            let mut index = 0;
            (self.source)(&mut |episode| {
                index += 1;
                if hash(Purpose::Network, seed, index) % self.hands == hand && episode.row_count() > 0 {
                    self.hand.push(episode);
                }
            })?;
        }
        Stream::new(Purpose::Subsample, seed, hand).shuffle(&mut self.hand);
        Ok(&self.hand)
    }
}
