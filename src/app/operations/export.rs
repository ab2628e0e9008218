//! `export`.

use std::path::PathBuf;

use serde::Serialize;

use super::paths::path_as_text;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::export::ExportColumn;
use crate::data::export::ExportPlan;
use crate::data::export::arrays::{ArrayLayout, RowOptions, Split};
use crate::data::store::{DEFAULT_TEST_FRACTION, Dataset};

/// What [`export`] writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportRequest {
    /// The dataset's folder.
    pub data: PathBuf,
    /// The file to write: `.csv`, `.parquet`, `.npz`, or for whole games `.txt`, `.pgn` or `.ggf`.
    pub out: PathBuf,
    /// Arrays for a network, in place of the 130-column table: in `.npz`, or planes in `.parquet`.
    pub layout: Option<ArrayLayout>,
    /// More columns, after the turn, the board and the final score; or more arrays.
    pub with: Vec<ExportColumn>,
    /// Keeps the turns that are multiples of this, from 1 to 60. By default the planes have every
    /// turn, and the table has the dataset's own.
    pub every: Option<u8>,
    /// Keeps the games of one side of the split.
    pub split: Option<Split>,
    /// The share of the games that the split holds out for testing, above 0 and below 1.
    pub test_fraction: f64,
    /// The seed of the split, in place of the dataset's own.
    pub split_seed: Option<u64>,
    /// Writes each row in all eight symmetries.
    pub augment: bool,
    /// Leaves out the turns that were played at random or from a list.
    pub skip_opening: bool,
    /// Replaces a file that holds something else.
    pub force: bool,
}

impl ExportRequest {
    /// Writes the dataset in `data` to the file `out`, with no added columns.
    pub fn new(data: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            out: out.into(),
            layout: None,
            with: Vec::new(),
            every: None,
            split: None,
            test_fraction: DEFAULT_TEST_FRACTION,
            split_seed: None,
            augment: false,
            skip_opening: false,
            force: false,
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn check(&self) -> Result<()> {
        self.plan().map(drop)
    }

    fn plan(&self) -> Result<ExportPlan<'_>> {
        let Self { every, split, test_fraction, split_seed, augment, skip_opening, .. } = *self;
        let options = RowOptions { every, split, test_fraction, split_seed, augment, skip_opening };
        ExportPlan::new(&self.out, self.layout, options, &self.with)
    }
}

/// What [`export`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The rows of the table or of each array, or the games in a file of whole games.
    pub rows: u64,
    /// The file.
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
}

/// Writes a dataset as one file that other tools read, on all threads and in bounded memory.
///
/// ```
/// use selfplay::operations::{ExportRequest, export};
/// use selfplay::{Control, dataset::ExportColumn};
///
/// let folder = tempfile::tempdir().unwrap();
/// let mut request = ExportRequest::new("data/example", folder.path().join("table.csv"));
/// request.with = vec![ExportColumn::Game, ExportColumn::Split];
/// let exported = export(&request, &Control::default())?;
/// assert!(exported.rows > 0 && exported.file.exists());
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Invalid`](crate::Error::Invalid) for an unknown extension, or options that it cannot take.
/// [`File`](crate::Error::File) if the dataset is damaged or lacks a column, or the file holds something
/// else, has another writer or cannot be written. After any error, the file is as it was.
pub fn export(request: &ExportRequest, control: &Control) -> Result<Exported> {
    let plan = request.plan()?;
    control.stop_if_cancelled()?;
    let rows = plan.write(&Dataset::open(&request.data)?, request.force, control)?;
    Ok(Exported { rows, file: request.out.clone() })
}
