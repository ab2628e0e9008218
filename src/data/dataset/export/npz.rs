//! The table as NumPy arrays in a `.npz` archive. Each array is one pass over the dataset, so
//! that none is held in memory.

use std::io::{self, Write};

use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::{Export, Extra, disc_cells};
use crate::base::error::{IoContext, Result};
use crate::base::files::OutputFile;
use crate::data::record::Sample;

struct Archive<'a> {
    export: &'a Export<'a>,
    zip: ZipWriter<StreamWriter<&'a mut OutputFile>>,
}

pub fn write(export: &Export, file: &mut OutputFile) -> Result<()> {
    export.control.start("Exporting", export.dataset.sample_count() * (3 + export.extras.len() as u64));
    let mut archive = Archive { export, zip: ZipWriter::new_stream(file) };
    archive.add("turn", "<i4", "", |sample, out| out.extend(i32::from(sample.turn).to_le_bytes()))?;
    archive.add("discs", "|i1", "128", |sample, out| out.extend(disc_cells(sample)))?;
    archive
        .add("last_score", "<i4", "", |sample, out| out.extend(i32::from(sample.last_score).to_le_bytes()))?;
    for &extra in export.extras {
        if extra == Extra::Game {
            archive.add("game", "<i8", "", |sample, out| out.extend(sample.game.to_le_bytes()))?;
            continue;
        } else if extra == Extra::ExactScore {
            let score = |sample: &Sample| sample.exact_score.map_or(f32::NAN, f32::from);
            archive.add(extra.name(), "<f4", "", |sample, out| out.extend(score(sample).to_le_bytes()))?;
            continue;
        }
        // Fixed-width UTF-32 is the one kind of text that NumPy loads without unpickling.
        let labels = export.labels(extra);
        let width = labels.iter().map(|label| label.chars().count()).fold(1, usize::max);
        archive.add(extra.name(), &format!("<U{width}"), "", |sample, out| {
            let text = export.label(extra, sample).map_or("", |label| &labels[label as usize]);
            let padded = text.chars().chain(std::iter::repeat('\0')).take(width);
            out.extend(padded.flat_map(|c| u32::from(c).to_le_bytes()));
        })?;
    }
    archive.zip.finish().map(drop).map_err(io::Error::from).writing(export.out)
}

impl Archive<'_> {
    fn add(
        &mut self,
        name: &str,
        dtype: &str,
        columns: &str,
        row: impl Fn(&Sample, &mut Vec<u8>),
    ) -> Result<()> {
        let Self { export, zip } = self;
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(1))
            .large_file(true);
        zip.start_file(format!("{name}.npy"), options).map_err(io::Error::from).writing(export.out)?;
        zip.write_all(&npy_header(dtype, export.dataset.sample_count(), columns)).writing(export.out)?;
        let mut bytes = Vec::new();
        export.for_each_block(|samples| {
            bytes.clear();
            samples.iter().for_each(|sample| row(sample, &mut bytes));
            zip.write_all(&bytes).writing(export.out)
        })
    }
}

/// Version 1.0 of the `.npy` format, padded so that the data starts at a multiple of 64 bytes.
fn npy_header(dtype: &str, rows: u64, columns: &str) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    const TEXT_LENGTH: u16 = 128 - MAGIC.len() as u16 - 2;
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({rows},{columns}), }}");
    let text = format!("{text:width$}\n", width = usize::from(TEXT_LENGTH) - 1);
    [MAGIC, &TEXT_LENGTH.to_le_bytes(), text.as_bytes()].concat()
}
