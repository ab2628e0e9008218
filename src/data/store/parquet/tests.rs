//! Every encoding against polars' reader, and the reading of damaged files and of other programs'.

use std::path::Path;

use super::*;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, hash};

/// A file of random columns, and each cell as text.
struct Example {
    bytes: Vec<u8>,
    cells: Vec<Vec<String>>,
}

fn texts<T: ToString>(values: impl Iterator<Item = Option<T>>) -> Vec<String> {
    values.map(|value| value.map_or(String::new(), |value| value.to_string())).collect()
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

    group.words(&random);
    expect(ValueType::UInt64, false, texts(random.iter().map(Some)));

    let floats = random.iter().map(|value| (value % spread) as f32 / 256.0 - 0.125);
    group.floats(floats.clone());
    expect(ValueType::Float32, false, texts(floats.map(|value| Some(f64::from(value)))));

    let booleans = random.iter().map(|value| value % spread == 0);
    group.booleans(booleans.clone());
    expect(ValueType::Boolean, false, texts(booleans.map(|flag| Some(u8::from(flag)))));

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

    let mut writer = ParquetWriter::new(Vec::new(), fields).unwrap();
    writer.write(&group).unwrap();
    Example { bytes: writer.finish().unwrap(), cells }
}

/// Each column's cells as text.
fn read_back(bytes: Vec<u8>) -> Result<Vec<Vec<String>>> {
    let table = ParquetTable::from_bytes(Path::new("example"), bytes)?;
    let places = Vec::from_iter(0..table.names().len());
    let mut columns = vec![Vec::new(); places.len()];
    table.for_each_row(&places, &Control::default(), &mut |cells| {
        for (column, cell) in columns.iter_mut().zip(cells) {
            column.push(cell.to_string());
        }
        Ok(())
    })?;
    Ok(columns)
}

#[test]
fn polars_reads_what_was_written() {
    for rows in [1, 2, 8, 9, 64, 256, 257, 258, 700] {
        for spread in [1, 2, 3, 7, 16, 30, 50, 129, 256, 257, 70_000] {
            let Example { bytes, cells } = example(rows, spread);
            assert_eq!(read_back(bytes).unwrap(), cells, "{rows} rows, spread {spread}");
        }
    }
}

#[test]
fn a_damaged_file_gives_an_error_or_the_stated_rows() {
    let bytes = example(40, 7).bytes;
    let mut refusals = 0;
    for place in 0..bytes.len() {
        for flip in [0x01, 0x10, 0x80, 0xff] {
            let mut damaged = bytes.clone();
            damaged[place] ^= flip;
            match read_back(damaged) {
                Ok(cells) => assert!(cells.iter().all(|column| column.len() == cells[0].len())),
                Err(_) => refusals += 1,
            }
        }
    }
    assert!(refusals > bytes.len());
}

/// pyarrow wrote it, in row groups of two, with a column of each type that the names give.
#[test]
fn every_type_of_another_writer_is_read() {
    let bytes = include_bytes!("../../../../tests/cases/every-type.parquet");
    let table = ParquetTable::from_bytes(Path::new("example"), bytes.into()).unwrap();
    let expected = [
        ("int8", ["-128", "", "7"]),
        ("uint8", ["255", "", "7"]),
        ("int16", ["-300", "", "7"]),
        ("uint16", ["65535", "", "7"]),
        ("uint32", ["4294967295", "", "7"]),
        ("uint64", ["18446744073709551615", "", "7"]),
        ("bool", ["1", "", "0"]),
        ("float16", ["-1.25", "", "7"]),
        ("decimal", ["-1.25", "", "7"]),
        ("categorical text", ["Ada", "", "Bo"]),
        ("categorical number", ["10", "", "20"]),
        ("binary", ["[37, 43]", "", "[]"]),
        ("list", ["[37, 43]", "", "[]"]),
        ("fixed list", ["[37, 43]", "[1, ]", "[19, 18]"]),
        ("list of text", ["[f5, d6]", "", "[]"]),
        ("date", ["1977-10-29", "", "2005-01-02"]),
        ("struct", ["{x: 1, y: 3}", "", "{x: 2, y: 4}"]),
        ("null", ["", "", ""]),
    ];
    assert_eq!(table.names(), expected.map(|(name, _)| name));
    assert_eq!(read_back(bytes.into()).unwrap(), expected.map(|(_, cells)| cells));
}
