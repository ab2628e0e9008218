//! A table as CSV.

use crate::base::error::Result;
use crate::base::files::{OutputFile, csv_cell};
use crate::data::export::layouts::column::{Cells, Column, disc_cells};
use crate::data::export::rows::chunks::Joined;
use crate::data::export::rows::image::{Row, Rows};
use crate::data::export::rows::stream::{Blocking, RowStream};

/// About the length of a line of the 130 columns.
const LINE_BYTES: usize = 256;

pub fn write<R: Row>(stream: &RowStream<R>, columns: &[Column<R>], file: &mut OutputFile) -> Result<u64> {
    stream.start("Exporting", 1);
    let names: Vec<String> = columns.iter().flat_map(Column::flat_names).collect();
    file.put((names.join(",") + "\n").as_bytes())?;

    let quoted: Vec<Vec<String>> = columns.iter().map(|column| quoted_labels(&column.empty())).collect();
    let encode = |rows: &Rows<R>, text: &mut Vec<u8>| {
        text.clear();
        for piece in rows.pieces(LINE_BYTES) {
            let cells: Vec<Cells> =
                columns.iter().map(|column| (column.cells)(piece, &rows.values)).collect();
            put_rows(piece.len(), &cells, &quoted, text);
        }
        Ok(())
    };
    let blocking = Blocking::of_row_bytes(LINE_BYTES, Joined::of(columns.iter().map(|column| column.joined)));
    stream.for_each_block(blocking, &encode, &mut |text| file.put(text))
}

fn quoted_labels(cells: &Cells) -> Vec<String> {
    let Cells::Labels { labels, .. } = cells else { return Vec::new() };
    labels.iter().map(|label| csv_cell(label)).collect()
}

/// Rows are built by hand: 128 one-digit cells through a CSV writer take ten times as long.
fn put_rows(rows: usize, columns: &[Cells], quoted: &[Vec<String>], text: &mut Vec<u8>) {
    for row in 0..rows {
        for (cells, quoted) in columns.iter().zip(quoted) {
            put_cell(cells, row, quoted, text);
            text.push(b',');
        }
        text.pop();
        text.push(b'\n');
    }
}

fn put_cell(cells: &Cells, row: usize, quoted: &[String], text: &mut Vec<u8>) {
    match cells {
        Cells::GameNumbers(numbers) | Cells::Bitboards(numbers) => put_digits(numbers[row], text),
        Cells::Small(numbers) => put_signed(numbers[row], text),
        Cells::Flags(flags) => text.extend(if flags[row] { "true" } else { "false" }.as_bytes()),
        Cells::Squares(numbers) | Cells::Scores(numbers) => put_optional(numbers[row], text),
        Cells::Labels { indexes, .. } => {
            text.extend(indexes[row].map_or("", |index| &quoted[index as usize]).as_bytes());
        }
        Cells::Discs(boards) => {
            text.extend(disc_cells(boards[row]).iter().flat_map(|cell| [b'0' + cell, b',']));
            text.pop();
        }
        Cells::Reals(_) | Cells::MoveValues { .. } => unreachable!("the planes are not written as CSV"),
    }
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
