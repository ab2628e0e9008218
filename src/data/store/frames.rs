//! The tables of a dataset as polars dataframes. The only file that uses polars.

use std::io;

use polars::prelude::*;

use super::parquet::{ColumnValues, NULL, ValueType};
use super::reading::RowGroup;
use super::tables::StoredColumn;
use super::{Dataset, DatasetTable};
use crate::base::control::Control;
use crate::base::error::{Error, Result};

impl Dataset {
    /// A whole table in memory, with the columns and types of its Parquet files.
    ///
    /// [`DataFrame`] is polars' type, so this method follows polars' versions: a release of ours
    /// may move to a newer one. Name its types through [`dataset::polars`](super::polars).
    ///
    /// ```
    /// use selfplay::dataset::{Dataset, DatasetTable};
    ///
    /// let dataset = Dataset::open("data/example")?;
    /// let games = dataset.frame(DatasetTable::Games)?;
    /// assert_eq!(games.height() as u64, dataset.game_count());
    /// assert_eq!(games.column("black")?.str()?.get(0), Some("random"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the values are asked of a dataset that is not labelled.
    pub fn frame(&self, table: DatasetTable) -> Result<DataFrame> {
        let columns = table.columns(self.run());
        let empty = columns.iter().map(|column| to_column(column, &ColumnValues::default()));
        let empty = empty.collect::<io::Result<_>>().expect("there is no text to be wrong");
        let mut whole = DataFrame::new(0, empty).map_err(failed)?;
        for piece in self.frames(table) {
            whole.vstack_mut_owned(piece?).map_err(failed)?;
        }
        whole.rechunk_mut();
        Ok(whole)
    }

    /// A table in order, in pieces of a few megabytes, each read when it is asked for. A piece holds
    /// whole games. A missing or damaged file gives an error in place of its pieces.
    ///
    /// ```
    /// use selfplay::dataset::{Dataset, DatasetTable};
    ///
    /// let dataset = Dataset::open("data/example")?;
    /// let mut rows = 0;
    /// for piece in dataset.frames(DatasetTable::Samples) {
    ///     rows += piece?.height() as u64;
    /// }
    /// assert_eq!(rows, dataset.sample_count());
    /// # Ok::<(), selfplay::Error>(())
    /// ```
    pub fn frames(&self, table: DatasetTable) -> impl Iterator<Item = Result<DataFrame>> + Send + '_ {
        self.row_groups(table, &Control::default()).map(move |group| to_frame(table, &group?))
    }
}

fn failed(cause: PolarsError) -> Error {
    Error::failed(format!("cannot make a dataframe: {cause}"))
}

fn to_frame(table: DatasetTable, group: &RowGroup) -> Result<DataFrame> {
    let mut values = ColumnValues::default();
    let mut columns = Vec::new();
    for column in table.columns(group.run()) {
        group.read_column(column, &mut values)?;
        columns.push(to_column(column, &values).map_err(|cause| group.damaged(cause))?);
    }
    DataFrame::new(group.rows, columns).map_err(failed)
}

fn to_column(column: &StoredColumn, values: &ColumnValues) -> io::Result<Column> {
    let name = column.name.into();
    let integers = values.integers().iter().copied();
    Ok(match column.value_type {
        ValueType::Int8 | ValueType::Int32 => {
            let numbers = integers.map(|value| (value != NULL).then_some(value as i32));
            Int32Chunked::from_iter_options(name, numbers).into_column()
        }
        ValueType::Int64 => Int64Chunked::from_vec(name, integers.collect()).into_column(),
        ValueType::UInt64 => {
            UInt64Chunked::from_vec(name, integers.map(i64::cast_unsigned).collect()).into_column()
        }
        ValueType::Float32 => Float32Chunked::from_vec(name, values.floats().collect()).into_column(),
        ValueType::Boolean => {
            BooleanChunked::from_iter_values(name, integers.map(|bit| bit == 1)).into_column()
        }
        ValueType::Binary => BinaryChunked::from_iter_options(name, values.byte_strings()).into_column(),
        ValueType::Text => StringChunked::from_iter_options(name, values.texts()?.into_iter()).into_column(),
    })
}
