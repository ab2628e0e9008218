//! What the layouts have in common: compact rows, and the arrays that they expand into.

use super::{Array, Elements, GameChunk, Joined, KeptGame, RowOptions};
use crate::base::error::Result;
use crate::data::export::ExportColumn;
use crate::data::store::Dataset;
use crate::rules::game::symmetry::images;

/// How much of an array is expanded at once, while it fits in the cache.
const PIECE_BYTES: usize = 1 << 17;

/// A row of a layout before it is expanded: a few words, in place of hundreds of bytes.
pub trait CompactRow: Copy + Send + Sync + 'static {
    /// The arrays of a dataset, in order.
    fn arrays(dataset: &Dataset, options: RowOptions, with: &[ExportColumn]) -> Vec<ArrayOf<Self>>;

    /// The number of rows that [`read`](Self::read) gives of a game.
    fn count(game: &KeptGame) -> usize;

    /// The most rows that any game gives.
    fn most_in_a_game(options: RowOptions) -> usize;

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

impl<R: CompactRow> Rows<R> {
    pub fn clear(&mut self) {
        self.images.clear();
        self.values.clear();
    }

    /// Becomes the rows of some games in order, with the images of each side by side.
    pub fn fill(&mut self, chunk: &GameChunk, symmetries: u8) -> Result<()> {
        self.clear();
        R::read(chunk, &mut self.values, |row| {
            self.images.extend((0..symmetries).map(|symmetry| Image { row, symmetry }));
        })
    }
}

/// Makes the elements of an array from rows, and from the move values that they refer to.
type Expand<R> = fn(&[Image<R>], &[f32]) -> Elements;

/// One of the arrays of a layout.
pub struct ArrayOf<R> {
    pub name: &'static str,
    /// Empty if a row is one number.
    pub row_shape: &'static [usize],
    pub joined: Joined,
    expand: Expand<R>,
}

impl<R> ArrayOf<R> {
    pub fn new(name: &'static str, row_shape: &'static [usize], expand: Expand<R>) -> Self {
        Self { name, row_shape, joined: Joined::Nothing, expand }
    }

    pub fn joining(self, joined: Joined) -> Self {
        Self { joined, ..self }
    }

    pub fn symmetry() -> Self {
        Self::new("symmetry", &[], |images, _| Elements::I32(each(images, |image| image.symmetry.into())))
    }

    pub fn dtype(&self) -> &'static str {
        (self.expand)(&[], &[]).dtype()
    }

    pub fn row_bytes(&self) -> usize {
        (self.expand)(&[], &[]).width() * self.row_shape.iter().product::<usize>()
    }

    pub fn of(&self, images: &[Image<R>], values: &[f32]) -> Array {
        let shape = [&[images.len()], self.row_shape].concat();
        Array { name: self.name, shape, elements: (self.expand)(images, values) }
    }

    /// The array of some rows, a little at a time.
    pub fn pieces(&self, rows: &Rows<R>) -> impl Iterator<Item = Array> {
        rows.images.chunks(PIECE_BYTES / self.row_bytes()).map(|images| self.of(images, &rows.values))
    }
}

/// Something of each row, in one allocation.
#[inline]
pub fn each<R, T>(images: &[Image<R>], of: impl Fn(&Image<R>) -> T) -> Vec<T> {
    images.iter().map(of).collect()
}
