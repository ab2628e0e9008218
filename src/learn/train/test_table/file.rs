//! The table of test rows as `predictions.parquet`.

use std::io;
use std::ops::Range;

use super::{TestBlock, TestTable};
use crate::data::store::parquet::{Field, ParquetWriter, RowGroupEncoder, ValueType};
use crate::data::store::tables::samples::SIDE_NAMES;
use crate::learn::stats::observation::Observation;
use crate::rules::game::Side;

const GROUP_ROWS: usize = 1 << 16;

/// The rows of one row group.
struct Group<'a> {
    table: &'a TestTable,
    block: &'a TestBlock,
    range: Range<usize>,
}

impl Group<'_> {
    fn rows(&self) -> std::slice::Iter<'_, Observation> {
        self.block.rows[self.range.clone()].iter()
    }

    fn write_names(&self, side: Side, encoder: &mut RowGroupEncoder) {
        let names = &self.table.names;
        let games = self.block.games[self.range.clone()].iter();
        encoder.labels(&names.all, games.map(|game| names.known(game.players[side as usize])));
    }

    fn write_predictions(&self, model: usize, encoder: &mut RowGroupEncoder) {
        let all = &self.block.predictions[model][self.range.clone()];
        let measured: Vec<f32> = all.iter().copied().filter(|value| !value.is_nan()).collect();
        encoder.optional_floats(all.iter().map(|value| !value.is_nan()), &measured);
    }
}

struct Column {
    name: &'static str,
    value_type: ValueType,
    nullable: bool,
    is_in: fn(&TestTable) -> bool,
    write: fn(&Group, &mut RowGroupEncoder),
}

const fn column(
    name: &'static str,
    value_type: ValueType,
    write: fn(&Group, &mut RowGroupEncoder),
) -> Column {
    Column { name, value_type, nullable: matches!(value_type, ValueType::Text), is_in: |_| true, write }
}

/// Those that come before the models'.
const COLUMNS: [Column; 11] = [
    Column {
        nullable: true,
        is_in: |table| table.has_several_datasets,
        ..column("dataset", ValueType::Int32, |group, encoder| {
            encoder.optional_integers(group.rows().map(|row| Some(row.dataset.into())));
        })
    },
    column("game", ValueType::Int64, |group, encoder| {
        encoder.words(&Vec::from_iter(group.rows().map(|row| row.game.into())));
    }),
    column("turn", ValueType::Int32, |group, encoder| {
        encoder.small(group.rows().map(|row| row.turn().cast_signed()));
    }),
    Column {
        is_in: |table| table.has_folds,
        ..column("fold", ValueType::Int32, |group, encoder| {
            encoder.small(group.block.folds[group.range.clone()].iter().map(|fold| fold.cast_signed()));
        })
    },
    column("unseen", ValueType::Boolean, |group, encoder| {
        encoder.booleans(group.rows().map(|row| row.unseen))
    }),
    column("black", ValueType::Text, |group, encoder| group.write_names(Side::Black, encoder)),
    column("white", ValueType::Text, |group, encoder| group.write_names(Side::White, encoder)),
    column("black_board", ValueType::UInt64, |group, encoder| {
        encoder.words(&Vec::from_iter(group.rows().map(|row| row.discs.black)));
    }),
    column("white_board", ValueType::UInt64, |group, encoder| {
        encoder.words(&Vec::from_iter(group.rows().map(|row| row.discs.white)));
    }),
    column("to_move", ValueType::Text, |group, encoder| {
        encoder.labels(&SIDE_NAMES, group.rows().map(|row| row.to_move.map(|side| side as u32)));
    }),
    column("actual", ValueType::Int32, |group, encoder| encoder.small(group.rows().map(|row| row.label))),
];

impl TestTable {
    /// The content of its Parquet file.
    pub fn to_parquet(&self) -> Vec<u8> {
        self.write().expect("it is written to memory")
    }

    fn write(&self) -> io::Result<Vec<u8>> {
        let columns: Vec<&Column> = COLUMNS.iter().filter(|column| (column.is_in)(self)).collect();
        let field = |&&Column { name, value_type, nullable, .. }: &&Column| Field {
            name: name.into(),
            value_type,
            nullable,
        };
        let mut fields: Vec<Field> = columns.iter().map(field).collect();
        for model in &self.models {
            // No model's name has a colon after a word that is not a kind.
            let is_taken = COLUMNS.iter().any(|column| column.name.eq_ignore_ascii_case(model.name()));
            let name = if is_taken { format!("model:{model}") } else { model.to_string() };
            fields.push(Field { name, value_type: ValueType::Float32, nullable: true });
        }

        let mut writer = ParquetWriter::new(Vec::new(), fields)?;
        let mut encoder = RowGroupEncoder::default();
        for block in &self.blocks {
            for first in (0..block.rows.len()).step_by(GROUP_ROWS) {
                let group =
                    Group { table: self, block, range: first..block.rows.len().min(first + GROUP_ROWS) };
                encoder.start(group.range.len());
                for column in &columns {
                    (column.write)(&group, &mut encoder);
                }
                for model in 0..self.models.len() {
                    group.write_predictions(model, &mut encoder);
                }
                writer.write(&encoder)?;
            }
        }
        writer.finish()
    }
}
