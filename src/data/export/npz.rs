//! The table as NumPy arrays in a `.npz` archive. Each array is one pass over the dataset, so
//! that none is held in memory.

use std::io::{self, Write};

use super::columns::{Cells, disc_cells};
use super::samples::{BLOCK_ROWS, SampleBlock, SampleExport};
use super::zip::{Deflated, ZipEntry, ZipWriter};
use crate::base::error::{IoContext, Result};
use crate::base::files::OutputFile;
use crate::data::record::Sample;

/// The rows that are laid out at once, while they fit in the cache.
const PIECE_ROWS: usize = 2048;

/// The action of a sample whose game is over.
const NO_ACTION: i8 = -1;

pub struct NpyHeader<'a> {
    pub dtype: &'a str,
    pub rows: u64,
    /// Empty if a row is one number.
    pub row_shape: &'a [usize],
}

impl NpyHeader<'_> {
    /// Version 1.0 of the `.npy` format, padded so that the data starts at a multiple of 64 bytes.
    fn to_bytes(&self) -> Vec<u8> {
        const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
        const TEXT_LENGTH: u16 = 128 - MAGIC.len() as u16 - 2;
        let Self { dtype, rows, row_shape } = self;
        let row_shape = row_shape.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({rows},{row_shape}), }}");
        let text = format!("{text:width$}\n", width = usize::from(TEXT_LENGTH) - 1);
        [MAGIC, &TEXT_LENGTH.to_le_bytes(), text.as_bytes()].concat()
    }
}

/// An array's entry, ready for its elements.
pub fn start_array<'a, W: Write>(
    zip: &'a mut ZipWriter<W>,
    name: &str,
    header: &NpyHeader,
) -> io::Result<ZipEntry<'a, W>> {
    let mut entry = zip.start_entry(format!("{name}.npy"))?;
    entry.append(&Deflated::new([header.to_bytes()]))?;
    Ok(entry)
}

/// Appends the bytes of one row of a block.
type PutRow<'a> = Box<dyn Fn(SampleBlock, usize, &mut Vec<u8>) + Sync + 'a>;

struct NpyArray<'a> {
    name: &'a str,
    dtype: String,
    row_shape: &'a [usize],
    put_row: PutRow<'a>,
}

impl<'a> NpyArray<'a> {
    fn new(name: &'a str, dtype: &str, put: impl Fn(&Sample, &mut Vec<u8>) + Sync + 'a) -> Self {
        let put_row: PutRow = Box::new(move |block, row, out| put(&block.samples[row], out));
        Self { name, dtype: dtype.into(), row_shape: &[], put_row }
    }

    fn of_extra(name: &'a str, cells: &'a Cells) -> Self {
        match cells {
            Cells::GameNumber => Self::new(name, "<i8", |sample, out| out.extend(sample.game.to_le_bytes())),
            Cells::Action => {
                let put_row: PutRow = Box::new(|block, row, out| {
                    out.extend(i64::from(block.actions[row].unwrap_or(NO_ACTION)).to_le_bytes());
                });
                Self { name, dtype: "<i8".into(), row_shape: &[], put_row }
            }
            Cells::OptionalScore(score_of) => Self::new(name, "<f4", move |sample, out| {
                out.extend(score_of(sample).map_or(f32::NAN, f32::from).to_le_bytes());
            }),
            // Fixed-width UTF-32 is the one kind of text that NumPy loads without unpickling.
            Cells::Text { labels, label_of } => {
                let width = labels.iter().map(|label| label.chars().count()).fold(1, usize::max);
                Self::new(name, &format!("<U{width}"), move |sample, out| {
                    let end = out.len() + 4 * width;
                    for character in label_of(sample).map_or("", |label| labels[label as usize]).chars() {
                        out.extend(u32::from(character).to_le_bytes());
                    }
                    out.resize(end, 0);
                })
            }
        }
    }

    fn deflate(&self, block: SampleBlock) -> Deflated {
        let rows = block.samples.len();
        let lay_out = |first: usize| {
            let mut bytes = Vec::new();
            for row in first..rows.min(first + PIECE_ROWS) {
                (self.put_row)(block, row, &mut bytes);
            }
            bytes
        };
        Deflated::new((0..rows).step_by(PIECE_ROWS).map(lay_out))
    }
}

pub fn write(table: &SampleExport, file: &mut OutputFile) -> Result<u64> {
    let discs = NpyArray::new("discs", "|i1", |sample, out| out.extend(disc_cells(sample)));
    let mut arrays = vec![
        NpyArray::new("turn", "<i4", |sample, out| out.extend(i32::from(sample.turn).to_le_bytes())),
        NpyArray { row_shape: &[128], ..discs },
        NpyArray::new("last_score", "<i4", |sample, out| {
            out.extend(i32::from(sample.last_score).to_le_bytes())
        }),
    ];
    arrays.extend(table.extras.iter().map(|extra| NpyArray::of_extra(extra.name, &extra.cells)));

    let out = table.export.out;
    let rows = table.count_rows()?;
    table.start("Exporting", arrays.len());
    let mut zip = ZipWriter::new(file);
    for array in arrays {
        let header = NpyHeader { dtype: &array.dtype, rows, row_shape: array.row_shape };
        let mut entry = start_array(&mut zip, array.name, &header).writing(out)?;
        table.for_each_block(
            BLOCK_ROWS,
            |block, deflated| *deflated = array.deflate(block),
            |deflated| entry.append(deflated),
        )?;
        entry.finish().writing(out)?;
    }
    zip.finish().writing(out)?;
    Ok(rows)
}
