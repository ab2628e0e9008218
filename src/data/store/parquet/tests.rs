//! Every encoding against polars' reader and our own, and our reader against damage.

use std::fs::File;
use std::io::{Cursor, Seek, Write};

use polars::prelude::{AnyValue, ParquetReader, SerReader};

use super::*;
use crate::base::random::{Purpose, hash};

/// A file of random columns, and each cell as text.
struct Example {
    fields: Vec<Field>,
    bytes: Vec<u8>,
    cells: Vec<Vec<String>>,
}

fn texts<T: ToString>(values: impl Iterator<Item = Option<T>>) -> Vec<String> {
    values.map(|value| value.map_or("null".into(), |value| value.to_string())).collect()
}

/// `spread` sets how far apart the values are, and so their widths.
fn example(rows: usize, spread: u64) -> Example {
    let random: Vec<u64> = (0..rows as u64).map(|row| hash(Purpose::Split, spread, row)).collect();
    let mut group = RowGroupEncoder::default();
    let mut fields = Vec::new();
    let mut cells = Vec::new();
    let mut expect = |value_type, nullable, column| {
        fields.push(Field { name: format!("c{}", cells.len()), value_type, nullable });
        cells.push(column);
    };
    group.start(rows);

    let mut offsets = vec![5];
    for row in 1..rows {
        offsets.push(offsets[row - 1] + (random[row] % spread) as u32);
    }
    group.rising(1 << 36, &offsets);
    expect(ValueType::Int64, false, texts(offsets.iter().map(|&offset| Some((1 << 36) + u64::from(offset)))));

    group.bitboards(&random);
    expect(ValueType::UInt64, false, texts(random.iter().map(Some)));

    let floats = random.iter().map(|value| (value % spread) as f32 / 256.0 - 0.125);
    group.floats(floats.clone());
    expect(ValueType::Float32, false, texts(floats.map(|value| Some(value.to_bits()))));

    let booleans = random.iter().map(|value| value % spread == 0);
    group.booleans(booleans.clone());
    expect(ValueType::Boolean, false, texts(booleans.map(Some)));

    let small = random.iter().map(|value| ((value % spread) as i8).wrapping_sub(64));
    group.small(small.clone());
    expect(ValueType::Int32, false, texts(small.clone().map(Some)));

    let optional = small.map(|value| (value % 3 != 0).then_some(value));
    group.optional_small(optional.clone());
    expect(ValueType::Int32, true, texts(optional));

    group.flags(&random[..rows.div_ceil(64)]);
    expect(ValueType::Int8, false, texts((0..rows).map(|row| Some(random[row / 64] >> (row % 64) & 1))));

    let labels: Vec<String> = (0..spread.min(300)).map(|index| format!("é{index}")).collect();
    let indexes =
        random.iter().map(|value| (value >> 61 > 0).then_some((value % labels.len() as u64) as u32));
    group.labels(&labels, indexes.clone());
    expect(ValueType::Text, true, texts(indexes.map(|index| Some(&labels[index? as usize]))));

    group.nulls();
    expect(ValueType::Binary, true, texts((0..rows).map(|_| None::<u8>)));

    let mut writer = ParquetWriter::new(Vec::new(), fields.clone()).unwrap();
    writer.write(&group).unwrap();
    Example { fields, bytes: writer.finish().unwrap(), cells }
}

fn read_back(file: &mut File, bytes: &[u8], fields: &[Field], rows: usize) -> io::Result<Vec<Vec<String>>> {
    file.rewind()?;
    file.write_all(bytes)?;
    let file = ParquetFile::open(file.try_clone()?, rows as u64)?;
    let mut values = ColumnValues::default();
    let mut cells = Vec::new();
    for field in fields {
        file.read(0, &field.name, field.value_type, &mut values)?;
        let integers = values.integers().iter();
        cells.push(match field.value_type {
            ValueType::Text | ValueType::Binary => texts(values.texts()?.into_iter()),
            ValueType::UInt64 => texts(integers.map(|value| Some(value.cast_unsigned()))),
            ValueType::Float32 => texts(values.floats().map(|value| Some(value.to_bits()))),
            ValueType::Boolean => texts(integers.map(|&bit| Some(bit == 1))),
            _ => texts(integers.map(|&value| (value != NULL).then_some(value))),
        });
    }
    Ok(cells)
}

#[test]
fn polars_and_we_read_what_was_written() {
    for rows in [1, 2, 8, 9, 64, 256, 257, 258, 700] {
        for spread in [1, 2, 3, 7, 16, 30, 50, 129, 256, 257, 70_000] {
            let Example { fields, bytes, cells } = example(rows, spread);
            assert_eq!(read_back(&mut tempfile::tempfile().unwrap(), &bytes, &fields, rows).unwrap(), cells);
            let frame = ParquetReader::new(Cursor::new(bytes)).finish().unwrap();
            assert_eq!(frame.shape(), (rows, fields.len()));
            for (column, expected) in frame.columns().iter().zip(&cells) {
                let found = (0..rows).map(|row| match column.get(row).unwrap() {
                    AnyValue::Float32(value) => Some(value.to_bits().to_string()),
                    other => Some(other.str_value().into_owned()),
                });
                assert_eq!(&texts(found), expected, "{} of {rows} rows, spread {spread}", column.name());
            }
        }
    }
}

#[test]
fn a_damaged_file_gives_an_error_or_the_stated_rows() {
    let Example { fields, bytes, .. } = example(40, 7);
    let mut file = tempfile::tempfile().unwrap();
    let mut refusals = 0;
    for place in 0..bytes.len() {
        for flip in [0x01, 0x10, 0x80, 0xff] {
            let mut damaged = bytes.clone();
            damaged[place] ^= flip;
            match read_back(&mut file, &damaged, &fields, 40) {
                Ok(cells) => assert!(cells.iter().all(|column| column.len() == 40)),
                Err(_) => refusals += 1,
            }
        }
    }
    assert!(refusals > bytes.len());
}
