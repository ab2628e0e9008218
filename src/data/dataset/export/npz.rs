//! The table as NumPy arrays in a `.npz` archive. Each array is one pass over the dataset, so
//! that none is held in memory.

use super::columns::Cells;
use super::zip::{Deflated, ZipWriter};
use super::{BLOCK_ROWS, Export, disc_cells};
use crate::base::error::{IoContext, Result};
use crate::base::files::OutputFile;
use crate::data::record::Sample;

/// The rows that are laid out at once, while they fit in the cache.
const PIECE_ROWS: usize = 2048;

/// Appends the bytes of a sample's row.
type PutRow<'a> = Box<dyn Fn(&Sample, &mut Vec<u8>) + Sync + 'a>;

struct NpyArray<'a> {
    name: &'a str,
    dtype: String,
    /// The shape of a row; empty for one value.
    row_shape: &'a str,
    put_row: PutRow<'a>,
}

impl<'a> NpyArray<'a> {
    fn new(name: &'a str, dtype: &str, put_row: impl Fn(&Sample, &mut Vec<u8>) + Sync + 'a) -> Self {
        Self { name, dtype: dtype.into(), row_shape: "", put_row: Box::new(put_row) }
    }

    fn of_extra(name: &'a str, cells: &'a Cells) -> Self {
        match cells {
            Cells::GameNumber => Self::new(name, "<i8", |sample, out| out.extend(sample.game.to_le_bytes())),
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

    /// Version 1.0 of the `.npy` format, padded so that the data starts at a multiple of 64 bytes.
    fn header(&self, rows: u64) -> Vec<u8> {
        const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
        const TEXT_LENGTH: u16 = 128 - MAGIC.len() as u16 - 2;
        let Self { dtype, row_shape, .. } = self;
        let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({rows},{row_shape}), }}");
        let text = format!("{text:width$}\n", width = usize::from(TEXT_LENGTH) - 1);
        [MAGIC, &TEXT_LENGTH.to_le_bytes(), text.as_bytes()].concat()
    }

    fn deflate(&self, samples: &[Sample]) -> Deflated {
        let lay_out = |samples: &[Sample]| {
            let mut bytes = Vec::new();
            for sample in samples {
                (self.put_row)(sample, &mut bytes);
            }
            bytes
        };
        Deflated::new(samples.chunks(PIECE_ROWS).map(lay_out))
    }
}

pub fn write(export: &Export, file: &mut OutputFile) -> Result<()> {
    let discs = NpyArray::new("discs", "|i1", |sample, out| out.extend(disc_cells(sample)));
    let mut arrays = vec![
        NpyArray::new("turn", "<i4", |sample, out| out.extend(i32::from(sample.turn).to_le_bytes())),
        NpyArray { row_shape: "128", ..discs },
        NpyArray::new("last_score", "<i4", |sample, out| {
            out.extend(i32::from(sample.last_score).to_le_bytes())
        }),
    ];
    arrays.extend(export.extras.iter().map(|extra| NpyArray::of_extra(extra.name, &extra.cells)));

    let rows = export.dataset.sample_count();
    export.control.start("Exporting", rows.saturating_mul(arrays.len() as u64));
    let mut zip = ZipWriter::new(file);
    for array in arrays {
        let mut entry = zip.start_entry(format!("{}.npy", array.name)).writing(export.out)?;
        entry.append(&Deflated::new([array.header(rows)])).writing(export.out)?;
        export.for_each_block(
            BLOCK_ROWS,
            |samples, block| *block = array.deflate(samples),
            |block| entry.append(block),
        )?;
        entry.finish().writing(export.out)?;
    }
    zip.finish().writing(export.out)
}
