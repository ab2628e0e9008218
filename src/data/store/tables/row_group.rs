//! The rows of a table's file that are decoded together.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::types::NativeType;

use super::column::StoredColumn;
use crate::base::error::{Error, Result, printable};
use crate::data::store::parquet::{ParquetFile, downcast};
use crate::data::store::run::Run;

/// Some rows of a checked file, not yet read.
pub struct RowGroup {
    file: Arc<OpenFile>,
    index: usize,
    pub rows: usize,
}

struct OpenFile {
    path: PathBuf,
    run: Run,
    parquet: ParquetFile,
}

pub fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::file(path, format_args!("is damaged: {cause}"))
}

impl RowGroup {
    /// The groups of a file whose checksum was right, and which should have `rows` rows.
    pub fn all_of(file: File, path: PathBuf, rows: u64, run: &Run) -> Result<Vec<Self>> {
        let parquet = ParquetFile::open(Box::new(file)).map_err(|cause| damaged(&path, cause))?;
        if parquet.rows() != rows {
            return Err(damaged(&path, format_args!("it has {} rows, not {rows}", parquet.rows())));
        }
        let file = Arc::new(OpenFile { path, run: run.clone(), parquet });
        let sizes = file.parquet.group_sizes().enumerate();
        Ok(sizes.map(|(index, rows)| Self { file: file.clone(), index, rows }).collect())
    }

    pub fn run(&self) -> &Run {
        &self.file.run
    }

    pub fn damaged(&self, cause: impl Display) -> Error {
        damaged(&self.file.path, cause)
    }

    /// A column, once it is found to have its type, and no null unless it may.
    pub fn column(&self, column: &StoredColumn) -> Result<Box<dyn Array>> {
        let StoredColumn { name, value_type, .. } = *column;
        let absent = || self.damaged(format_args!("it has no column {name} as selfplay writes it"));
        let mut fields = self.file.parquet.fields().iter();
        let field = fields.find(|field| field.name == name && field.dtype == value_type.in_arrow());
        let read = self.file.parquet.read(self.index, field.ok_or_else(absent)?);
        let array = read.map_err(|cause| self.damaged(printable(&cause.to_string())))?;
        if array.has_nulls() && !column.is_nullable(self.run()) {
            return Err(absent());
        }
        Ok(array)
    }
}

/// The values of a column of numbers. Those of null rows mean nothing.
///
/// Loops run over these slices, since polars' own code is not optimised in our builds.
pub fn numbers<T: NativeType>(column: &dyn Array) -> &[T] {
    downcast::<PrimitiveArray<T>>(column).values()
}
