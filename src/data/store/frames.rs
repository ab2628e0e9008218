//! The tables of a dataset as polars dataframes.

use polars::prelude::{ArrayRef, DataFrame, PlSmallStr, PolarsError, Series};
use polars_arrow::array::new_empty_array;

use super::dataset::Dataset;
use super::table::DatasetTable;
use super::tables::column::StoredColumn;
use super::tables::columns;
use crate::base::control::Control;
use crate::base::error::{Error, Result};

impl Dataset {
    /// A whole table in memory, with the columns and types of its Parquet files.
    ///
    /// [`DataFrame`] is polars' type, so this method follows polars' versions: a release of ours
    /// may move to a newer one. Name its types through [`dataset::polars`](crate::dataset::polars).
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
        let empty = |column: &StoredColumn| Ok(new_empty_array(column.value_type.in_arrow()));
        let mut whole = frame_of(&columns(table, self.run()), &empty)?;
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
        self.row_groups(table, &Control::default()).map(move |group| {
            let group = group?;
            frame_of(&columns(table, self.run()), &|column| group.column(column))
        })
    }
}

fn failed(cause: PolarsError) -> Error {
    Error::failed(format!("cannot make a dataframe: {cause}"))
}

/// Calls `read` for each of a table's columns.
fn frame_of(
    columns: &[&StoredColumn],
    read: &dyn Fn(&StoredColumn) -> Result<ArrayRef>,
) -> Result<DataFrame> {
    let mut series = Vec::new();
    for column in columns {
        series.push(Series::try_from((PlSmallStr::from(column.name), read(column)?)).map_err(failed)?.into());
    }
    DataFrame::new_infer_height(series).map_err(failed)
}
