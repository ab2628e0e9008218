//! The values of a user's table, whatever types its writer chose.

use std::borrow::Cow;
use std::{fmt, io};

use polars_arrow::array::{
    Array, BinaryViewArray, BooleanArray, ListArray, PrimitiveArray, Utf8ViewArray, get_value_display,
};
use polars_arrow::datatypes::ArrowDataType;
use polars_arrow::types::NativeType;
use polars_utils::float16::pf16;

use super::format::invalid;
use super::read::{catching_panics, downcast};

/// One value. It is displayed as a CSV file would hold it, with a list as `[37, 43]`.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Missing,
    /// Of any width. A boolean is 0 or 1.
    Integer(i128),
    /// Of any width, or a decimal.
    Float(f64),
    /// Also any type that has no other form here, such as a date.
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
    List(Vec<Cell<'a>>),
}

impl Cell<'_> {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Integer(number) => number.fmt(f),
            Self::Float(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Bytes(bytes) => write!(f, "{bytes:?}"),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// Gives a column's cell in any row.
pub type CellReader<'a> = Box<dyn Fn(usize) -> io::Result<Cell<'a>> + 'a>;

pub fn cell_reader(array: &dyn Array) -> CellReader<'_> {
    let value = value_reader(array);
    let Some(validity) = array.validity() else { return value };
    Box::new(move |row| if validity.get_bit(row) { value(row) } else { Ok(Cell::Missing) })
}

/// For the rows that are not null.
fn value_reader(array: &dyn Array) -> CellReader<'_> {
    match *array.dtype() {
        ArrowDataType::Int8 => integers::<i8>(array),
        ArrowDataType::Int16 => integers::<i16>(array),
        ArrowDataType::Int32 => integers::<i32>(array),
        ArrowDataType::Int64 => integers::<i64>(array),
        ArrowDataType::UInt8 => integers::<u8>(array),
        ArrowDataType::UInt16 => integers::<u16>(array),
        ArrowDataType::UInt32 => integers::<u32>(array),
        ArrowDataType::UInt64 => integers::<u64>(array),
        ArrowDataType::Float16 => floats::<pf16>(array),
        ArrowDataType::Float32 => floats::<f32>(array),
        ArrowDataType::Float64 => floats::<f64>(array),
        ArrowDataType::Decimal(_, scale) => {
            let units = downcast::<PrimitiveArray<i128>>(array);
            let divisor = 10_f64.powi(scale as i32);
            Box::new(move |row| Ok(Cell::Float(units.value(row) as f64 / divisor)))
        }
        ArrowDataType::Boolean => {
            let flags = downcast::<BooleanArray>(array);
            Box::new(|row| Ok(Cell::Integer(flags.value(row).into())))
        }
        ArrowDataType::Utf8View => {
            let texts = downcast::<Utf8ViewArray>(array);
            Box::new(|row| Ok(Cell::Text(texts.value(row).into())))
        }
        ArrowDataType::BinaryView => {
            let bytes = downcast::<BinaryViewArray>(array);
            Box::new(|row| Ok(Cell::Bytes(bytes.value(row))))
        }
        ArrowDataType::LargeList(_) => {
            let lists = downcast::<ListArray<i64>>(array);
            let item = cell_reader(lists.values().as_ref());
            Box::new(move |row| {
                let (start, end) = lists.offsets().start_end(row);
                Ok(Cell::List((start..end).map(&item).collect::<io::Result<_>>()?))
            })
        }
        _ => Box::new(|row| {
            let mut text = String::new();
            catching_panics(|| get_value_display(array, "")(&mut text, row).map_err(invalid))?;
            Ok(Cell::Text(text.into()))
        }),
    }
}

fn integers<T: NativeType + Into<i128>>(array: &dyn Array) -> CellReader<'_> {
    let values: &[T] = downcast::<PrimitiveArray<T>>(array).values();
    Box::new(|row| Ok(Cell::Integer(values[row].into())))
}

fn floats<T: NativeType + Into<f64>>(array: &dyn Array) -> CellReader<'_> {
    let values: &[T] = downcast::<PrimitiveArray<T>>(array).values();
    Box::new(|row| Ok(Cell::Float(values[row].into())))
}
