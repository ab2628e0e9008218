//! A table as Parquet.

use crate::base::error::{IoContext, Result};
use crate::base::files::OutputFile;
use crate::data::export::layouts::column::{Cells, Column};
use crate::data::export::rows::chunks::Joined;
use crate::data::export::rows::image::{Row, Rows};
use crate::data::export::rows::stream::{Blocking, RowStream};
use crate::data::store::parquet::{Field, ParquetWriter, RowGroupEncoder, ValueType};
use crate::rules::othello::sliced::transpose;

/// The size of a file's row groups, and how many may be encoded at once.
pub struct RowGroups {
    pub rows: usize,
    pub most_threads: usize,
}

pub fn write<R: Row>(
    stream: &RowStream<R>,
    columns: &[Column<R>],
    RowGroups { rows, most_threads }: RowGroups,
    file: &mut OutputFile,
) -> Result<u64> {
    stream.start("Exporting", 1);
    let out = &file.path().to_owned();
    let fields = columns.iter().flat_map(|column| fields(column.flat_names(), &column.empty())).collect();
    let mut writer = ParquetWriter::new(file, fields).writing(out)?;
    let encode = |rows: &Rows<R>, group: &mut RowGroupEncoder| {
        group.start(rows.images.len());
        for column in columns {
            encode((column.cells)(&rows.images, &rows.values), group);
        }
        Ok(())
    };
    let blocking =
        Blocking { rows, joined: Joined::of(columns.iter().map(|column| column.joined)), most_threads };
    let count = stream.for_each_block(blocking, &encode, &mut |group| writer.write(group).writing(out))?;
    writer.finish().writing(out)?;
    Ok(count)
}

fn fields(names: Vec<String>, cells: &Cells) -> Vec<Field> {
    let (value_type, nullable) = match cells {
        Cells::GameNumbers(_) => (ValueType::Int64, false),
        Cells::Small(_) => (ValueType::Int32, false),
        Cells::Flags(_) => (ValueType::Boolean, false),
        Cells::Bitboards(_) => (ValueType::UInt64, false),
        Cells::Squares(_) | Cells::Scores(_) => (ValueType::Int32, true),
        Cells::Labels { .. } => (ValueType::Text, true),
        Cells::Discs(_) => (ValueType::Int8, false),
        Cells::Reals(_) | Cells::MoveValues { .. } => (ValueType::Float32, true),
    };
    names.into_iter().map(|name| Field { name, value_type, nullable }).collect()
}

fn encode(cells: Cells, group: &mut RowGroupEncoder) {
    match cells {
        Cells::GameNumbers(games) => {
            let offsets: Vec<u32> = games.iter().map(|game| (game - games[0]) as u32).collect();
            group.rising(games[0], &offsets);
        }
        Cells::Small(numbers) => group.small(numbers.into_iter()),
        Cells::Flags(flags) => group.booleans(flags.into_iter()),
        Cells::Bitboards(boards) => group.words(&boards),
        Cells::Squares(numbers) | Cells::Scores(numbers) => group.optional_small(numbers.into_iter()),
        Cells::Labels { labels, indexes } => group.labels(&labels, indexes.iter().copied()),
        Cells::Discs(boards) => {
            let [black, white] = [0, 1].map(|side| planes(&boards, side));
            let words = boards.len().div_ceil(64);
            for (black, white) in black.chunks(words).zip(white.chunks(words)) {
                group.flags(black);
                group.flags(white);
            }
        }
        Cells::Reals(reals) => group.optional_floats(
            reals.iter().map(Option::is_some),
            &Vec::from_iter(reals.iter().flatten().copied()),
        ),
        Cells::MoveValues { valued, by_square, .. } => {
            for (square, values) in by_square.iter().enumerate() {
                group.optional_floats(valued.iter().map(|squares| squares >> square & 1 == 1), values);
            }
        }
    }
}

/// For each square in turn, a bit for each of one side's boards. That is how a column of discs is stored.
fn planes(boards: &[[u64; 2]], side: usize) -> Vec<u64> {
    let words_per_square = boards.len().div_ceil(64);
    let mut words = vec![0; 64 * words_per_square];
    for (index, boards) in boards.chunks(64).enumerate() {
        let mut matrix = [0; 64];
        for (row, board) in matrix.iter_mut().zip(boards) {
            *row = board[side];
        }
        for (square, word) in transpose(&matrix).into_iter().enumerate() {
            words[square * words_per_square + index] = word;
        }
    }
    words
}
