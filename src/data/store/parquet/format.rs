//! What the writer and the reader agree on.

use std::error::Error;
use std::io;

use polars_arrow::datatypes::ArrowDataType;

/// The first and the last bytes of a Parquet file.
pub const MAGIC: &[u8; 4] = b"PAR1";

/// A key in every file's footer, by which we know our own files.
pub const MARKER: &str = "selfplay.version";

/// What a column holds, as other programs see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueType {
    Int8,
    /// Used for all small numbers: a narrower type takes as much room, and overflows in users' sums.
    Int32,
    Int64,
    UInt64,
    Float32,
    Boolean,
    Binary,
    Text,
}

impl ValueType {
    /// The type in which polars reads it.
    pub fn in_arrow(self) -> ArrowDataType {
        match self {
            Self::Int8 => ArrowDataType::Int8,
            Self::Int32 => ArrowDataType::Int32,
            Self::Int64 => ArrowDataType::Int64,
            Self::UInt64 => ArrowDataType::UInt64,
            Self::Float32 => ArrowDataType::Float32,
            Self::Boolean => ArrowDataType::Boolean,
            Self::Binary => ArrowDataType::BinaryView,
            Self::Text => ArrowDataType::Utf8View,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub value_type: ValueType,
    pub nullable: bool,
}

/// The error for content that is wrong.
pub fn invalid(cause: impl Into<Box<dyn Error + Send + Sync>>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
