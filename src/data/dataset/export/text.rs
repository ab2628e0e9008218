//! The table as CSV, and the games as transcripts.

use std::io::Write;

use super::columns::{Cells, Extra};
use super::{BLOCK_ROWS, Export, disc_cells, disc_names, ordered};
use crate::base::error::Result;
use crate::base::files::{OutputFile, csv_cell};
use crate::data::dataset::DatasetTable;
use crate::data::dataset::tables::games::read_records;
use crate::data::record::Sample;

pub fn write_transcripts(export: &Export, file: &mut OutputFile) -> Result<()> {
    let Export { dataset, control, .. } = export;
    control.start("Exporting", dataset.game_count());
    ordered::run(
        dataset.row_groups(DatasetTable::Games, control),
        |group, text: &mut Vec<u8>| {
            control.stop_if_cancelled()?;
            text.clear();
            for record in read_records(&group)? {
                text.extend(record.moves().flat_map(|square| square.name()));
                text.push(b'\n');
            }
            control.advance(group.rows as u64);
            Ok(())
        },
        |text| export.put(text, file),
    )
}

/// An added column, with its labels already quoted.
struct CsvColumn<'a> {
    cells: &'a Cells<'a>,
    quoted: Vec<String>,
}

impl<'a> CsvColumn<'a> {
    fn new(Extra { cells, .. }: &'a Extra) -> Self {
        let quoted = match cells {
            Cells::Text { labels, .. } => labels.iter().map(|label| csv_cell(label)).collect(),
            Cells::GameNumber | Cells::OptionalScore(_) => Vec::new(),
        };
        Self { cells, quoted }
    }

    fn put_cell(&self, sample: &Sample, text: &mut Vec<u8>) {
        match self.cells {
            Cells::GameNumber => put_digits(sample.game, text),
            Cells::OptionalScore(score_of) => {
                if let Some(score) = score_of(sample) {
                    put_score(score, text);
                }
            }
            Cells::Text { label_of, .. } => {
                if let Some(label) = label_of(sample) {
                    text.extend(self.quoted[label as usize].as_bytes());
                }
            }
        }
    }
}

pub fn write_csv(export: &Export, file: &mut OutputFile) -> Result<()> {
    export.control.start("Exporting", export.dataset.sample_count());
    let mut names = vec!["turn".to_owned()];
    names.extend(disc_names());
    names.push("last_score".into());
    names.extend(export.extras.iter().map(|extra| extra.name.into()));
    export.put((names.join(",") + "\n").as_bytes(), file)?;

    let extras: Vec<CsvColumn> = export.extras.iter().map(CsvColumn::new).collect();
    let encode = |samples: &[Sample], text: &mut Vec<u8>| {
        text.clear();
        for sample in samples {
            put_row(sample, &extras, text);
        }
    };
    export.for_each_block(BLOCK_ROWS, encode, |text| file.write_all(text))
}

/// Rows are built by hand: 128 one-digit cells through a CSV writer take ten times as long.
fn put_row(sample: &Sample, extras: &[CsvColumn], text: &mut Vec<u8>) {
    put_digits(sample.turn.into(), text);
    text.extend(disc_cells(sample).iter().flat_map(|cell| [b',', b'0' + cell]));
    text.push(b',');
    put_score(sample.last_score, text);
    for extra in extras {
        text.push(b',');
        extra.put_cell(sample, text);
    }
    text.push(b'\n');
}

fn put_score(score: i8, text: &mut Vec<u8>) {
    if score < 0 {
        text.push(b'-');
    }
    put_digits(score.unsigned_abs().into(), text);
}

fn put_digits(number: u64, text: &mut Vec<u8>) {
    if number >= 10 {
        put_digits(number / 10, text);
    }
    text.push(b'0' + (number % 10) as u8);
}
