//! `export`.

use std::path::PathBuf;

use serde::Serialize;

use super::paths::path_as_text;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::dataset::export::ExportPlan;
use crate::data::dataset::{DEFAULT_TEST_FRACTION, Dataset, ExportColumn};

/// What [`export`] writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportRequest {
    /// The dataset's folder.
    pub data: PathBuf,
    /// The file to write: `.csv`, `.parquet`, `.npz`, or `.txt` for transcripts.
    pub out: PathBuf,
    /// More columns, after the turn, the board and the final score.
    pub with: Vec<ExportColumn>,
    /// The share of the games that [`ExportColumn::Split`] marks as test, above 0 and below 1.
    pub test_fraction: f64,
    /// Replaces a file that holds something else.
    pub force: bool,
}

impl ExportRequest {
    /// Writes the dataset in `data` to the file `out`, with no added columns.
    pub fn new(data: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        let test_fraction = DEFAULT_TEST_FRACTION;
        Self { data: data.into(), out: out.into(), with: Vec::new(), test_fraction, force: false }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.plan().map(drop)
    }

    fn plan(&self) -> Result<ExportPlan<'_>> {
        ExportPlan::new(&self.out, &self.with, self.test_fraction)
    }
}

/// What [`export`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The number of samples, or of games in a file of transcripts.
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
/// [`Invalid`](crate::Error::Invalid) for an unknown extension, or columns that it cannot take.
/// [`File`](crate::Error::File) if the dataset is damaged or lacks a column, or the file holds something
/// else, has another writer or cannot be written. After any error, the file is as it was.
pub fn export(request: &ExportRequest, control: &Control) -> Result<Exported> {
    let plan = request.plan()?;
    control.stop_if_cancelled()?;
    let rows = plan.write(&Dataset::open(&request.data)?, request.force, control)?;
    Ok(Exported { rows, file: request.out.clone() })
}
