//! The Parquet files of other programs, such as pandas, polars and DuckDB, as named columns of cells.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use super::cell::{Cell, cell_reader};
use super::format::MAGIC;
use super::read::{Input, ParquetFile};
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result, printable};

pub struct ParquetTable {
    path: PathBuf,
    file: ParquetFile,
}

impl ParquetTable {
    /// `None` if it does not start as a Parquet file does.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        // A pipe can be read only once, and Parquet must be read from its end.
        if !path.is_file() {
            return Ok(None);
        }
        let mut file = File::open(path).reading(path)?;
        let mut start = [0; MAGIC.len()];
        if file.read_exact(&mut start).is_err() || start != *MAGIC {
            return Ok(None);
        }
        Self::new(path, Box::new(file)).map(Some)
    }

    /// `path` names it in errors.
    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        Self::new(path, Box::new(Cursor::new(bytes)))
    }

    fn new(path: &Path, input: Box<dyn Input>) -> Result<Self> {
        let file = ParquetFile::open(input).map_err(|cause| unreadable(path, cause))?;
        Ok(Self { path: path.to_owned(), file })
    }

    pub fn names(&self) -> Vec<&str> {
        self.file.fields().iter().map(|field| field.name.as_str()).collect()
    }

    pub fn rows(&self) -> u64 {
        self.file.rows()
    }

    /// Visits each row's cells of some columns, given by their places among the [`names`](Self::names).
    /// Only those are decoded, a row group at a time.
    pub fn for_each_row(
        &self,
        columns: &[usize],
        control: &Control,
        visit: &mut dyn FnMut(&[Cell]) -> Result<()>,
    ) -> Result<()> {
        let unreadable = |cause| unreadable(&self.path, cause);
        for (group, rows) in self.file.group_sizes().enumerate().filter(|&(_, rows)| rows > 0) {
            let read = |&column: &usize| self.file.read(group, &self.file.fields()[column]);
            let arrays = columns.iter().map(read).collect::<io::Result<Vec<_>>>().map_err(unreadable)?;
            let readers: Vec<_> = arrays.iter().map(|array| cell_reader(array.as_ref())).collect();
            let mut cells = Vec::new();
            for row in 0..rows {
                control.stop_if_cancelled()?;
                cells.clear();
                for reader in &readers {
                    cells.push(reader(row).map_err(unreadable)?);
                }
                visit(&cells)?;
            }
        }
        Ok(())
    }
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::file(path, format_args!("cannot be read as Parquet: {}", printable(&cause.to_string())))
}
