//! The columns of a table. Each is described once, for every format.

use std::sync::Arc;

use crate::data::export::rows::chunks::Joined;
use crate::data::export::rows::image::Image;

/// A column's values in some rows, as one of the sorts that the formats can write.
pub enum Cells {
    /// They never fall.
    GameNumbers(Vec<u64>),
    Small(Vec<i8>),
    Flags(Vec<bool>),
    Bitboards(Vec<u64>),
    Squares(Vec<Option<i8>>),
    Scores(Vec<Option<i8>>),
    Reals(Vec<Option<f32>>),
    /// Each row's text is one of a few, unless it has none.
    Labels {
        labels: Arc<[String]>,
        indexes: Vec<Option<u32>>,
    },
    /// Black's and White's bitboard, which become a column for each square and colour.
    Discs(Vec<[u64; 2]>),
    /// They become a column for each square, which is null where the move has no value.
    MoveValues {
        /// It starts their names.
        letter: char,
        /// For each row, the squares that have a value.
        valued: Vec<u64>,
        by_square: Vec<Vec<f32>>,
    },
}

/// Makes cells from rows, and from the move values that they refer to.
type CellsOf<'a, R> = Box<dyn Fn(&[Image<R>], &[f32]) -> Cells + Sync + 'a>;

pub struct Column<'a, R> {
    pub name: &'static str,
    pub joined: Joined,
    pub cells: CellsOf<'a, R>,
}

impl<'a, R> Column<'a, R> {
    pub fn new(name: &'static str, cells: impl Fn(&[Image<R>]) -> Cells + Sync + 'a) -> Self {
        Self { name, joined: Joined::Nothing, cells: Box::new(move |images, _| cells(images)) }
    }

    /// The cells of no rows, which show its sort.
    pub fn empty(&self) -> Cells {
        (self.cells)(&[], &[])
    }

    /// Its names in a file of flat columns.
    pub fn flat_names(&self) -> Vec<String> {
        match self.empty() {
            Cells::Discs(_) => {
                (0..64).flat_map(|square| [format!("b{square}"), format!("w{square}")]).collect()
            }
            Cells::MoveValues { letter, .. } => (0..64).map(|square| format!("{letter}{square}")).collect(),
            _ => vec![self.name.into()],
        }
    }
}

/// The cells of a board, in the order `b0, w0, b1, w1, ...`.
pub fn disc_cells([black, white]: [u64; 2]) -> [u8; 128] {
    /// Each bit of a byte, as the low byte of a pair.
    static SPREAD: [u128; 256] = {
        let mut table = [0; 256];
        let mut byte = 1;
        while byte < 256 {
            table[byte] = table[byte >> 1] << 16 | (byte & 1) as u128;
            byte += 1;
        }
        table
    };
    let black_rows = black.to_le_bytes();
    let white_rows = white.to_le_bytes();
    let mut cells = [0; 128];
    for (row, cells) in cells.as_chunks_mut().0.iter_mut().enumerate() {
        let pairs = SPREAD[usize::from(black_rows[row])] | SPREAD[usize::from(white_rows[row])] << 8;
        *cells = pairs.to_le_bytes();
    }
    cells
}
