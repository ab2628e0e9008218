//! Games in the binary tables of other programs: NumPy's arrays, and Parquet.

use std::path::Path;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::table::{Row, Table, VisitRow};
use crate::data::store::ParquetTable;

type ReadNumber = fn(&[u8]) -> Option<f64>;

pub const NPY_MAGIC: &[u8] = b"\x93NUMPY";
/// A few bytes of Parquet can claim any number.
const MOST_ROWS: u64 = 100_000_000;

pub fn parquet_table<'a>(bytes: &[u8], path: &'a Path, control: &'a Control) -> Result<Table<'a>> {
    let parquet = ParquetTable::from_bytes(path, bytes.to_vec())?;
    if parquet.rows() > MOST_ROWS {
        return Err(Error::file(path, format_args!("has more rows than the limit of {MOST_ROWS}")));
    }
    let names: Vec<String> = parquet.names().into_iter().map(String::from).collect();
    let columns: Vec<usize> = (0..names.len()).collect();
    Ok(Table::new(path, names, move |visit: VisitRow| {
        let mut number = 0;
        parquet.for_each_row(&columns, control, &mut |cells| {
            number += 1;
            visit(&Row::new(number, cells.iter().map(ToString::to_string)))
        })
    }))
}

/// An array of numbers with a game in each row, as a table of one column. `None` for any other array.
pub fn npy_table<'a>(bytes: &'a [u8], path: &'a Path) -> Option<Table<'a>> {
    let (length, rest) = bytes.get(NPY_MAGIC.len() + 2..)?.split_first_chunk::<2>()?;
    let (header, data) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
    let header = str::from_utf8(header).ok()?;
    let between = |opening: &str, closing: char| header.split_once(opening)?.1.split(closing).next();
    let shape = between("'shape': (", ')')?.split(',').map(str::trim).filter(|size| !size.is_empty());
    let [games, moves] = shape.map(|size| size.parse().ok()).collect::<Option<Vec<usize>>>()?[..] else {
        return None;
    };
    let (width, number): (usize, ReadNumber) = match between("'descr': '", '\'')? {
        "|i1" => (1, |bytes| Some(bytes[0].cast_signed().into())),
        "|u1" => (1, |bytes| Some(bytes[0].into())),
        "<i2" | "<u2" => (2, |bytes| Some(i16::from_le_bytes(*bytes.first_chunk()?).into())),
        "<i4" | "<u4" => (4, |bytes| Some(i32::from_le_bytes(*bytes.first_chunk()?).into())),
        "<i8" | "<u8" => (8, |bytes| Some(i64::from_le_bytes(*bytes.first_chunk()?) as f64)),
        "<f4" => (4, |bytes| Some(f32::from_le_bytes(*bytes.first_chunk()?).into())),
        "<f8" => (8, |bytes| Some(f64::from_le_bytes(*bytes.first_chunk()?))),
        _ => return None,
    };
    if moves == 0 || games.checked_mul(moves)?.checked_mul(width)? != data.len() {
        return None;
    }
    let is_by_column = header.contains("'fortran_order': True");
    let transcript = move |game: usize| -> String {
        let places =
            (0..moves).map(|turn| if is_by_column { turn * games + game } else { game * moves + turn });
        let numbers = places.filter_map(|place| number(&data[place * width..]));
        numbers.map(|number| format!("{} ", if number.is_nan() { -1.0 } else { number })).collect()
    };
    let for_each =
        move |visit: VisitRow| (0..games).try_for_each(|game| visit(&Row::new(game + 1, [transcript(game)])));
    Some(Table::new(path, vec!["tokens".into()], for_each))
}
