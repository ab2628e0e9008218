//! The 130-column table as Parquet. A column of cells is stored as one bit a row, which is a
//! transposition of the bitboards.

use super::columns::{Cells, Extra, disc_names};
use super::samples::{SampleBlock, SampleExport};
use crate::base::error::{IoContext, Result};
use crate::base::files::OutputFile;
use crate::data::record::Sample;
use crate::data::store::parquet::{Field, ParquetWriter, RowGroupEncoder, ValueType};
use crate::rules::othello::sliced::transpose;

/// The footer is held in memory and grows with every row group, so groups are large.
const GROUP_ROWS: usize = 200_000;

#[derive(Default)]
struct Encoder {
    group: RowGroupEncoder,
    black: Planes,
    white: Planes,
}

pub fn write(table: &SampleExport, file: &mut OutputFile) -> Result<u64> {
    table.start("Exporting", 1);
    let mut writer = ParquetWriter::new(file, fields(&table.extras)).writing(table.export.out)?;
    let rows = table.for_each_block(
        GROUP_ROWS,
        |block, encoder: &mut Encoder| encoder.encode(block, &table.extras),
        |encoder| writer.write(&encoder.group),
    )?;
    writer.finish().writing(table.export.out)?;
    Ok(rows)
}

fn fields(extras: &[Extra]) -> Vec<Field> {
    let required = |name: &str, value_type| Field { name: name.into(), value_type, nullable: false };
    let nullable = |name: &str, value_type| Field { name: name.into(), value_type, nullable: true };
    let mut fields = vec![required("turn", ValueType::Int32)];
    fields.extend(disc_names().map(|name| required(&name, ValueType::Int8)));
    fields.push(required("last_score", ValueType::Int32));
    fields.extend(extras.iter().map(|Extra { name, cells }| match cells {
        Cells::GameNumber => required(name, ValueType::Int64),
        Cells::Action | Cells::OptionalScore(_) => nullable(name, ValueType::Int32),
        Cells::Text { .. } => nullable(name, ValueType::Text),
    }));
    fields
}

impl Encoder {
    fn encode(&mut self, block: SampleBlock, extras: &[Extra]) {
        let SampleBlock { samples, actions } = block;
        let Self { group, black, white } = self;
        black.fill(samples, |sample| sample.black_board);
        white.fill(samples, |sample| sample.white_board);
        group.start(samples.len());
        group.small(samples.iter().map(|sample| sample.turn.cast_signed()));
        for square in 0..64 {
            group.flags(black.of(square));
            group.flags(white.of(square));
        }
        group.small(samples.iter().map(|sample| sample.last_score));
        for extra in extras {
            match &extra.cells {
                Cells::GameNumber => {
                    let first = samples[0].game;
                    let offsets: Vec<u32> =
                        samples.iter().map(|sample| (sample.game - first) as u32).collect();
                    group.rising(first, &offsets);
                }
                Cells::Action => group.optional_small(actions.iter().copied()),
                Cells::OptionalScore(score_of) => group.optional_small(samples.iter().map(score_of)),
                Cells::Text { labels, label_of } => group.labels(labels, samples.iter().map(label_of)),
            }
        }
    }
}

/// For each square, a bit for each sample.
#[derive(Default)]
struct Planes {
    words: Vec<u64>,
    words_per_square: usize,
}

impl Planes {
    fn fill(&mut self, samples: &[Sample], board_of: impl Fn(&Sample) -> u64) {
        self.words_per_square = samples.len().div_ceil(64);
        self.words.resize(64 * self.words_per_square, 0);
        for (index, samples) in samples.chunks(64).enumerate() {
            let mut matrix = [0; 64];
            for (row, sample) in matrix.iter_mut().zip(samples) {
                *row = board_of(sample);
            }
            let matrix = transpose(&matrix);
            for (square, word) in matrix.into_iter().enumerate() {
                self.words[square * self.words_per_square + index] = word;
            }
        }
    }

    fn of(&self, square: usize) -> &[u64] {
        &self.words[square * self.words_per_square..][..self.words_per_square]
    }
}
