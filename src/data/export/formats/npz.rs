//! NumPy arrays in a `.npz` archive. Each array is one pass over the dataset, so that none is held in
//! memory.

use rawzip::ZipArchiveWriter;

use super::zip::{Deflated, ZipEntry, finish_archive};
use crate::base::error::{IoContext, Result};
use crate::base::files::OutputFile;
use crate::data::export::layouts::array::ArrayOf;
use crate::data::export::layouts::column::{Cells, Column, disc_cells};
use crate::data::export::rows::chunks::Joined;
use crate::data::export::rows::image::{Image, Row, Rows};
use crate::data::export::rows::stream::{Blocking, RowStream};

/// The action of a sample whose game is over.
const NO_SQUARE: i8 = -1;

/// Lays out rows, which may refer to the move values.
type BytesOf<'a, R> = Box<dyn Fn(&[Image<R>], &[f32]) -> Vec<u8> + Sync + 'a>;

pub struct NpyArray<'a, R> {
    name: &'static str,
    row: RowType,
    joined: Joined,
    bytes: BytesOf<'a, R>,
}

struct RowType {
    dtype: String,
    /// Empty if a row is one number.
    shape: &'static [usize],
    bytes: usize,
}

impl<'a, R> NpyArray<'a, R> {
    pub fn of_array(array: &'a ArrayOf<R>) -> Self {
        let row = RowType { dtype: array.dtype().into(), shape: array.row_shape, bytes: array.row_bytes() };
        let bytes: BytesOf<R> = Box::new(|images, values| array.of(images, values).elements.to_le_bytes());
        Self { name: array.name, row, joined: array.joined, bytes }
    }

    pub fn of_column(column: &'a Column<R>) -> Self {
        let row = RowType::of(&column.empty());
        let row_bytes = row.bytes;
        let bytes: BytesOf<R> =
            Box::new(move |images, values| lay_out((column.cells)(images, values), row_bytes));
        Self { name: column.name, row, joined: column.joined, bytes }
    }
}

pub fn write<R: Row>(stream: &RowStream<R>, arrays: &[NpyArray<R>], file: &mut OutputFile) -> Result<u64> {
    let out = &file.path().to_owned();
    let count = stream.count()?;
    stream.start("Exporting", arrays.len());
    let mut archive = ZipArchiveWriter::new(file);
    for NpyArray { name, row, joined, bytes } in arrays {
        let mut entry = ZipEntry::start(&mut archive, &format!("{name}.npy")).writing(out)?;
        entry.append(&Deflated::new([row.header(count)])).writing(out)?;
        let deflate = |rows: &Rows<R>, deflated: &mut Deflated| {
            *deflated = Deflated::new(rows.pieces(row.bytes).map(|piece| bytes(piece, &rows.values)));
            Ok(())
        };
        let blocking = Blocking::of_row_bytes(row.bytes, *joined);
        stream.for_each_block(blocking, &deflate, &mut |deflated| entry.append(deflated).writing(out))?;
        entry.finish().writing(out)?;
    }
    finish_archive(archive).writing(out)?;
    Ok(count)
}

impl RowType {
    fn of(cells: &Cells) -> Self {
        let number = |dtype: &str, bytes| Self { dtype: dtype.into(), shape: &[], bytes };
        match cells {
            Cells::GameNumbers(_) | Cells::Squares(_) => number("<i8", 8),
            Cells::Small(_) => number("<i4", 4),
            Cells::Flags(_) => number("|b1", 1),
            Cells::Scores(_) => number("<f4", 4),
            Cells::Discs(_) => Self { dtype: "|i1".into(), shape: &[128], bytes: 128 },
            // Fixed-width UTF-32 is the one kind of text that NumPy loads without unpickling.
            Cells::Labels { labels, .. } => {
                let width = labels.iter().map(|label| label.chars().count()).fold(1, usize::max);
                Self { dtype: format!("<U{width}"), shape: &[], bytes: 4 * width }
            }
            Cells::Bitboards(_) | Cells::Reals(_) | Cells::MoveValues { .. } => {
                unreachable!("the planes have arrays of their own")
            }
        }
    }

    /// Version 1.0 of the `.npy` format, padded so that the data starts at a multiple of 64 bytes.
    fn header(&self, rows: u64) -> Vec<u8> {
        const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
        const TEXT_LENGTH: u16 = 128 - MAGIC.len() as u16 - 2;
        let Self { dtype, shape, .. } = self;
        let shape = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({rows},{shape}), }}");
        let text = format!("{text:width$}\n", width = usize::from(TEXT_LENGTH) - 1);
        [MAGIC, &TEXT_LENGTH.to_le_bytes(), text.as_bytes()].concat()
    }
}

/// Cells in their [`RowType`].
fn lay_out(cells: Cells, row_bytes: usize) -> Vec<u8> {
    match cells {
        Cells::GameNumbers(games) => concatenated(games, u64::to_le_bytes),
        Cells::Squares(squares) => {
            concatenated(squares, |square| i64::from(square.unwrap_or(NO_SQUARE)).to_le_bytes())
        }
        Cells::Small(numbers) => concatenated(numbers, |number| i32::from(number).to_le_bytes()),
        Cells::Flags(flags) => concatenated(flags, |flag| [flag.into()]),
        Cells::Scores(scores) => {
            concatenated(scores, |score| score.map_or(f32::NAN, f32::from).to_le_bytes())
        }
        Cells::Discs(boards) => concatenated(boards, disc_cells),
        Cells::Labels { labels, indexes } => {
            let mut bytes = vec![0; indexes.len() * row_bytes];
            for (row, index) in bytes.chunks_mut(row_bytes).zip(indexes) {
                let text = index.map_or("", |index| &labels[index as usize]);
                for (slot, character) in row.as_chunks_mut().0.iter_mut().zip(text.chars()) {
                    *slot = u32::from(character).to_le_bytes();
                }
            }
            bytes
        }
        Cells::Bitboards(_) | Cells::Reals(_) | Cells::MoveValues { .. } => {
            unreachable!("the planes have arrays of their own")
        }
    }
}

fn concatenated<T, const N: usize>(cells: Vec<T>, bytes_of: impl Fn(T) -> [u8; N]) -> Vec<u8> {
    cells.into_iter().map(bytes_of).collect::<Vec<_>>().into_flattened()
}
