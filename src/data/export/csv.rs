//! The table as CSV.

use std::io::Write;

use super::columns::{Cells, Extra, disc_cells, disc_names};
use super::samples::{BLOCK_ROWS, SampleBlock, SampleExport};
use crate::base::error::Result;
use crate::base::files::{OutputFile, csv_cell};

/// An added column, with its labels already quoted.
struct CsvColumn<'a> {
    cells: &'a Cells<'a>,
    quoted: Vec<String>,
}

impl<'a> CsvColumn<'a> {
    fn new(Extra { cells, .. }: &'a Extra) -> Self {
        let quoted = match cells {
            Cells::Text { labels, .. } => labels.iter().map(|label| csv_cell(label)).collect(),
            Cells::GameNumber | Cells::Action | Cells::OptionalScore(_) => Vec::new(),
        };
        Self { cells, quoted }
    }

    fn put_cell(&self, block: SampleBlock, row: usize, text: &mut Vec<u8>) {
        let sample = &block.samples[row];
        match self.cells {
            Cells::GameNumber => put_digits(sample.game, text),
            Cells::Action => put_optional(block.actions[row], text),
            Cells::OptionalScore(score_of) => put_optional(score_of(sample), text),
            Cells::Text { label_of, .. } => {
                if let Some(label) = label_of(sample) {
                    text.extend(self.quoted[label as usize].as_bytes());
                }
            }
        }
    }
}

pub fn write(table: &SampleExport, file: &mut OutputFile) -> Result<u64> {
    table.start("Exporting", 1);
    let mut names = vec!["turn".to_owned()];
    names.extend(disc_names());
    names.push("last_score".into());
    names.extend(table.extras.iter().map(|extra| extra.name.into()));
    table.export.put((names.join(",") + "\n").as_bytes(), file)?;

    let extras: Vec<CsvColumn> = table.extras.iter().map(CsvColumn::new).collect();
    let encode = |block: SampleBlock, text: &mut Vec<u8>| {
        text.clear();
        for row in 0..block.samples.len() {
            put_row(block, row, &extras, text);
        }
    };
    table.for_each_block(BLOCK_ROWS, encode, |text| file.write_all(text))
}

/// Rows are built by hand: 128 one-digit cells through a CSV writer take ten times as long.
fn put_row(block: SampleBlock, row: usize, extras: &[CsvColumn], text: &mut Vec<u8>) {
    let sample = &block.samples[row];
    put_digits(sample.turn.into(), text);
    text.extend(disc_cells(sample).iter().flat_map(|cell| [b',', b'0' + cell]));
    text.push(b',');
    put_signed(sample.last_score, text);
    for extra in extras {
        text.push(b',');
        extra.put_cell(block, row, text);
    }
    text.push(b'\n');
}

fn put_optional(number: Option<i8>, text: &mut Vec<u8>) {
    if let Some(number) = number {
        put_signed(number, text);
    }
}

fn put_signed(number: i8, text: &mut Vec<u8>) {
    if number < 0 {
        text.push(b'-');
    }
    put_digits(number.unsigned_abs().into(), text);
}

fn put_digits(number: u64, text: &mut Vec<u8>) {
    if number >= 10 {
        put_digits(number / 10, text);
    }
    text.push(b'0' + (number % 10) as u8);
}
