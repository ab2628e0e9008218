//! The arrays of a layout in a `.npz` archive, and the planes as bitboards in Parquet.

use super::npz::{NpyHeader, start_array};
use super::zip::{Deflated, ZipWriter};
use super::{Blocking, Export};
use crate::base::error::{IoContext, Result};
use crate::base::files::OutputFile;
use crate::data::export::arrays::{CompactRow, GameChunk, Image, Joined, PlayedPosition, Rows, each};
use crate::data::store::MOST_WORKERS;
use crate::data::store::parquet::{Field, ParquetWriter, RowGroupEncoder, ValueType};

/// A thread's block stays within a few megabytes, compact or expanded.
const BLOCK_ROWS: usize = 1 << 16;
const BLOCK_BYTES: usize = 4 << 20;
/// A row group with values takes 20 MB to encode, and this many threads outrun a disk.
const MOST_PARQUET_THREADS: usize = 8;

/// What each thread keeps from one block to the next.
struct Workspace<R, T> {
    rows: Rows<R>,
    encoded: T,
}

impl<R, T: Default> Default for Workspace<R, T> {
    fn default() -> Self {
        Self { rows: Rows::default(), encoded: T::default() }
    }
}

/// Each array is one replay of the dataset, so that none is held in memory.
pub fn write_npz<R: CompactRow>(export: &Export, file: &mut OutputFile) -> Result<u64> {
    let Export { dataset, out, options, with, control } = *export;
    let arrays = R::arrays(dataset, options, with);
    let rows = dataset.count_rows::<R>(options, control)?;
    control.start("Exporting", dataset.game_count() * arrays.len() as u64);
    let mut zip = ZipWriter::new(file);
    for array in arrays {
        let header = NpyHeader { dtype: array.dtype(), rows, row_shape: array.row_shape };
        let mut entry = start_array(&mut zip, array.name, &header).writing(out)?;
        let blocking = Blocking {
            rows: BLOCK_ROWS.min(BLOCK_BYTES / array.row_bytes()),
            rows_of_game: R::count,
            joined: array.joined,
            most_threads: MOST_WORKERS,
        };
        let deflate = |games: &GameChunk, workspace: &mut Workspace<R, Deflated>| {
            workspace.rows.fill(games, options.symmetries())?;
            let pieces = array.pieces(&workspace.rows);
            workspace.encoded = Deflated::new(pieces.map(|piece| piece.elements.to_le_bytes()));
            Ok(())
        };
        export.for_each_game_block(&blocking, deflate, |workspace| entry.append(&workspace.encoded))?;
        entry.finish().writing(out)?;
    }
    zip.finish().writing(out)?;
    Ok(rows)
}

/// How a column is made from a row.
#[derive(Clone, Copy)]
enum PlaneCells {
    Bitboard(fn(&PlayedPosition) -> u64),
    Small(fn(&Image<PlayedPosition>) -> i8),
    GameNumber,
}

fn plane_columns(export: &Export) -> Vec<(&'static str, PlaneCells)> {
    let mut columns = vec![
        ("mover_board", PlaneCells::Bitboard(|row| row.mover)),
        ("opponent_board", PlaneCells::Bitboard(|row| row.waiter)),
        ("legal_moves", PlaneCells::Bitboard(|row| row.legal_moves)),
        ("action", PlaneCells::Small(|image| image.square(image.row.action).cast_signed())),
        ("outcome", PlaneCells::Small(|image| image.row.outcome)),
        ("game", PlaneCells::GameNumber),
        ("turn", PlaneCells::Small(|image| image.row.turn.cast_signed())),
        ("current_player", PlaneCells::Small(|image| image.row.to_move as i8)),
    ];
    if export.options.augment {
        columns.push(("symmetry", PlaneCells::Small(|image| image.symmetry.cast_signed())));
    }
    columns
}

impl PlaneCells {
    fn field(self, name: &str) -> Field {
        let value_type = match self {
            Self::Bitboard(_) => ValueType::UInt64,
            Self::Small(_) => ValueType::Int32,
            Self::GameNumber => ValueType::Int64,
        };
        Field { name: name.into(), value_type, nullable: false }
    }

    fn encode(self, images: &[Image<PlayedPosition>], group: &mut RowGroupEncoder) {
        match self {
            Self::Bitboard(bits_of) => {
                group.bitboards(&each(images, |image| image.bitboard(bits_of(&image.row))))
            }
            Self::Small(cell_of) => group.small(images.iter().map(cell_of)),
            Self::GameNumber => {
                let first = images[0].row.game;
                group.rising(first, &each(images, |image| (image.row.game - first) as u32));
            }
        }
    }
}

/// A column for each square, which is null where the move is illegal or has no value.
fn encode_values(rows: &Rows<PlayedPosition>, group: &mut RowGroupEncoder) {
    let mut columns = [const { Vec::new() }; 64];
    let mut valued_squares = vec![0_u64; rows.images.len()];
    for (squares, image) in valued_squares.iter_mut().zip(&rows.images) {
        for (square, value) in image.move_values(&rows.values) {
            columns[square].push(value);
            *squares |= 1 << square;
        }
    }
    for (square, values) in columns.iter().enumerate() {
        group.optional_floats(valued_squares.iter().map(|squares| squares >> square & 1 == 1), values);
    }
}

pub fn write_parquet(export: &Export, file: &mut OutputFile) -> Result<u64> {
    let Export { dataset, out, options, control, .. } = *export;
    control.start("Exporting", dataset.game_count());
    let columns = plane_columns(export);
    let mut fields: Vec<Field> = columns.iter().map(|(name, cells)| cells.field(name)).collect();
    if dataset.has_values() {
        let of_square =
            |square| Field { name: format!("v{square}"), value_type: ValueType::Float32, nullable: true };
        fields.extend((0..64).map(of_square));
    }
    let mut writer = ParquetWriter::new(file, fields).writing(out)?;
    let blocking = Blocking {
        rows: BLOCK_ROWS,
        rows_of_game: PlayedPosition::count,
        joined: Joined::MoveValues,
        most_threads: MOST_PARQUET_THREADS,
    };
    let encode = |games: &GameChunk, workspace: &mut Workspace<PlayedPosition, RowGroupEncoder>| {
        let Workspace { rows, encoded: group } = workspace;
        rows.fill(games, options.symmetries())?;
        if !rows.images.is_empty() {
            group.start(rows.images.len());
            for (_, cells) in &columns {
                cells.encode(&rows.images, group);
            }
            if dataset.has_values() {
                encode_values(rows, group);
            }
        }
        Ok(())
    };
    export.for_each_game_block(&blocking, encode, |workspace| {
        if workspace.rows.images.is_empty() { Ok(()) } else { writer.write(&workspace.encoded) }
    })?;
    let rows = writer.rows();
    writer.finish().writing(out)?;
    Ok(rows)
}
