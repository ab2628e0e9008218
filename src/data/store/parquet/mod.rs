//! The part of the Parquet format that our tables need: flat columns, in uncompressed pages of
//! version 1.
//!
//! A general writer converts every column to Arrow and hashes it for a dictionary, which costs
//! several times as much as playing the games. Here each column states its encoding. The headers and
//! the footer are left to `polars-parquet-format`.

mod bits;
mod decode;
mod encode;
mod file;
mod footer;
pub mod foreign;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::io;

pub use decode::{ColumnValues, NULL};
pub use encode::RowGroupEncoder;
pub use file::{MAGIC, MARKER, ParquetFile, ParquetWriter};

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

fn cut_short() -> io::Error {
    invalid("a page is cut short")
}
