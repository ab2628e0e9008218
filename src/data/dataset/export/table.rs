//! The 130-column table, as CSV and as Parquet.

use std::io::Write;

use polars::prelude::*;
use polars_parquet::write::CompressionOptions;

use super::{Export, Extra, disc_cells};
use crate::base::error::{IoContext, Result};
use crate::base::files::{OutputFile, csv_cell};
use crate::data::dataset::frames::{column, exact_score_column};
use crate::data::dataset::parquet::{Kind, TableWriter};
use crate::data::dataset::part;
use crate::data::record::Sample;

fn columns(export: &Export) -> Vec<(String, Kind)> {
    let discs = (0..64)
        .flat_map(|square| [format!("b{square}"), format!("w{square}")])
        .map(|name| (name, Kind::Flag));
    let kind = |extra| match extra {
        Extra::Game => Kind::Counter,
        Extra::ExactScore => Kind::Optional(&Kind::Small),
        _ => Kind::Label(export.labels(extra)),
    };
    let extras = export.extras.iter().map(|&extra| (extra.name().to_owned(), kind(extra)));
    let [turn, last_score] = ["turn", "last_score"].map(|name| [(name.to_owned(), Kind::Small)]);
    turn.into_iter().chain(discs).chain(last_score).chain(extras).collect()
}

pub fn write_csv(export: &Export, file: &mut OutputFile) -> Result<()> {
    let names: Vec<String> = columns(export).into_iter().map(|(name, _)| name).collect();
    writeln!(file, "{}", names.join(",")).writing(export.out)?;
    let cells = |extra| export.labels(extra).iter().map(|label| csv_cell(label)).collect();
    let extras: Vec<(Extra, Vec<String>)> =
        export.extras.iter().map(|&extra| (extra, cells(extra))).collect();
    // Rows are built by hand: 128 one-digit cells through a CSV writer take ten times as long.
    let write_row = |text: &mut Vec<u8>, sample: &Sample| {
        write!(text, "{}", sample.turn)?;
        text.extend_from_slice(disc_cells(sample).map(|cell| [b',', b'0' + cell]).as_flattened());
        write!(text, ",{}", sample.last_score)?;
        for (extra, cells) in &extras {
            match (extra, export.label(*extra, sample), sample.exact_score) {
                (_, Some(label), _) => write!(text, ",{}", cells[label as usize])?,
                (Extra::Game, ..) => write!(text, ",{}", sample.game)?,
                (Extra::ExactScore, _, Some(score)) => write!(text, ",{score}")?,
                _ => text.push(b','),
            }
        }
        writeln!(text)
    };
    let mut text = Vec::new();
    export.for_each_block(|samples| {
        text.clear();
        let rows = samples.iter().try_for_each(|sample| write_row(&mut text, sample));
        rows.and_then(|()| file.write_all(&text)).writing(export.out)
    })
}

pub fn write_parquet(export: &Export, file: &mut OutputFile) -> Result<()> {
    /// The footer is held in memory and grows with every row group, so groups are large.
    const GROUP_ROWS: usize = 250_000;
    let unwritable = |cause| part::unwritable(export.out, &cause);
    let mut writer =
        TableWriter::new(file, columns(export), CompressionOptions::Snappy).map_err(unwritable)?;
    let mut write =
        |group: &[Sample]| frame(export, group).and_then(|frame| writer.write(&frame)).map_err(unwritable);
    let mut group = Vec::new();
    export.for_each_block(|samples| {
        group.extend_from_slice(samples);
        if group.len() >= GROUP_ROWS {
            write(&group)?;
            group.clear();
        }
        Ok(())
    })?;
    write(&group)?;
    writer.finish().map(drop).map_err(unwritable)
}

fn frame(export: &Export, samples: &[Sample]) -> PolarsResult<DataFrame> {
    let mut columns = vec![
        column::<Int32Type>("turn", samples.iter().map(|sample| sample.turn.into())),
        column::<Int32Type>("last_score", samples.iter().map(|sample| sample.last_score.into())),
    ];
    let (black, white): (Vec<u64>, Vec<u64>) =
        samples.iter().map(|sample| (sample.black_board, sample.white_board)).unzip();
    for (colour, boards) in [('b', black), ('w', white)] {
        let cells = |square: u32| boards.iter().map(move |board| (board >> square & 1) as i8);
        columns.extend((0..64).map(|square| column::<Int8Type>(&format!("{colour}{square}"), cells(square))));
    }
    columns.extend(export.extras.iter().map(|&extra| {
        match extra {
            Extra::Game => {
                column::<Int64Type>("game", samples.iter().map(|sample| sample.game.cast_signed()))
            }
            Extra::ExactScore => exact_score_column(samples),
            _ => UInt32Chunked::from_iter_options(
                extra.name().into(),
                samples.iter().map(|sample| export.label(extra, sample)),
            )
            .into_column(),
        }
    }));
    DataFrame::new(samples.len(), columns)
}
