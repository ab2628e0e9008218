//! Each format writes a stream of rows to a file, and gives their number.

pub mod csv;
pub mod npz;
pub mod parquet;
pub mod records;
mod zip;
