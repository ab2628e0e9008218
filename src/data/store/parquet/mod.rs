//! Parquet files. polars reads them all, and we write our own: flat columns, in uncompressed pages of
//! version 1.
//!
//! A general writer converts every column to Arrow and hashes it for a dictionary, which costs
//! several times as much as playing the games. Here each column states its encoding. The headers and
//! the footer are left to `polars-parquet-format`.

mod bits;
mod cell;
mod encode;
mod footer;
mod format;
mod read;
mod table;
#[cfg(test)]
mod tests;
mod write;

pub use cell::Cell;
pub use encode::RowGroupEncoder;
pub use format::{Field, MAGIC, MARKER, ValueType};
pub use read::{ParquetFile, downcast};
pub use table::ParquetTable;
pub use write::ParquetWriter;
