//! What the layouts have in common: compact rows, and their images under the symmetries.

use super::chunks::{GameChunk, KeptGame};
use crate::base::error::Result;
use crate::rules::game::symmetry::images;

/// A row of a layout before it is expanded: a few words, in place of hundreds of bytes.
pub trait Row: Copy + Send + Sync + 'static {
    /// The number of rows that [`read`](Self::read) gives of a game.
    fn count(game: &KeptGame) -> usize;

    /// Visits the rows of some games in order. Their move values, if any, are added to `values`.
    fn read(chunk: &GameChunk, values: &mut Vec<f32>, visit: impl FnMut(Self)) -> Result<()>;
}

/// A row under one of the eight symmetries, which are numbered as [`images`] lists them.
#[derive(Clone, Copy)]
pub struct Image<R> {
    pub row: R,
    pub symmetry: u8,
}

impl<R> Image<R> {
    #[inline]
    pub fn bitboard(&self, original: u64) -> u64 {
        images(original)[usize::from(self.symmetry % 8)]
    }

    #[inline]
    pub fn square(&self, original: u8) -> u8 {
        SQUARE_IMAGES[usize::from(original % 64)][usize::from(self.symmetry % 8)]
    }
}

/// Where each symmetry takes each square.
static SQUARE_IMAGES: [[u8; 8]; 64] = {
    let mut table = [[0; 8]; 64];
    let mut entry = 0;
    while entry < 64 * 8 {
        table[entry / 8][entry % 8] = images(1 << (entry / 8))[entry % 8].trailing_zeros() as u8;
        entry += 1;
    }
    table
};

/// Rows that are ready to be expanded.
pub struct Rows<R> {
    pub images: Vec<Image<R>>,
    /// The move values that the rows refer to.
    pub values: Vec<f32>,
}

impl<R> Default for Rows<R> {
    fn default() -> Self {
        Self { images: Vec::new(), values: Vec::new() }
    }
}

impl<R: Row> Rows<R> {
    /// A few rows at a time, so that what they expand into fits in the cache.
    pub fn pieces(&self, row_bytes: usize) -> impl Iterator<Item = &[Image<R>]> {
        const PIECE_BYTES: usize = 1 << 17;
        self.images.chunks((PIECE_BYTES / row_bytes).max(1))
    }

    pub fn clear(&mut self) {
        self.images.clear();
        self.values.clear();
    }

    /// Adds the rows of some games in order, with the images of each side by side.
    pub fn add(&mut self, chunk: &GameChunk, symmetries: u8) -> Result<()> {
        R::read(chunk, &mut self.values, |row| {
            self.images.extend((0..symmetries).map(|symmetry| Image { row, symmetry }));
        })
    }
}

/// Something of each row, in one allocation.
#[inline]
pub fn each<R, T>(images: &[Image<R>], of: impl Fn(&Image<R>) -> T) -> Vec<T> {
    images.iter().map(of).collect()
}
