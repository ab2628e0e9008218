//! A buffer that vectors can be loaded from at full speed.

use std::ops::{Deref, DerefMut};

use super::WIDEST;

/// A resizable array of words that starts on a cache line, so that no vector straddles two.
#[derive(Default)]
pub(crate) struct Words {
    storage: Vec<u64>,
    start: usize,
    len: usize,
}

impl Words {
    /// Makes the length `len`. The contents are then arbitrary.
    #[inline]
    pub fn reset(&mut self, len: usize) {
        if self.storage.len() < len + WIDEST {
            self.storage = vec![0; len + len / 4 + WIDEST];
            let word = self.storage.as_ptr().addr() / size_of::<u64>();
            self.start = word.next_multiple_of(WIDEST) - word;
        }
        self.len = len;
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.storage[self.start..][..self.len]
    }
}

impl DerefMut for Words {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.storage[self.start..][..self.len]
    }
}
