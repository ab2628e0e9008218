//! `export`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::paths::path_as_text;
use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::export::{ArrayLayout, ExportColumn, ExportPlan, Selection};
use crate::data::split::{DEFAULT_TEST_FRACTION, Split, SplitBy};
use crate::data::store::Dataset;

/// What [`export`] writes.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct ExportRequest {
    /// The dataset's folder.
    pub data: PathBuf,
    /// The file to write: `.csv`, `.parquet`, `.npz`, or for whole games `.txt`, `.pgn` or `.ggf`.
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Write arrays for a network, in place of the table: `planes` (a row a position) or `tokens` (a row a game).
    #[arg(long)]
    pub layout: Option<ArrayLayout>,
    /// More columns, from game, split, fold, unseen, to_move, black, white, exact_score and action; for
    /// planes, from fold and unseen; or for tokens, from those two, boards, legal, action and to_move.
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub with: Vec<ExportColumn>,
    /// Keep the turns that are multiples of this, from 1 to 60. By default the planes have every turn,
    /// or those that are labelled, and the table has the dataset's own.
    #[arg(long, value_name = "N")]
    pub every: Option<u8>,
    /// Keep only the `train` or the `test` games, as training divides them. `validation` is a tenth of
    /// the training games, and `fit` is the rest of them.
    #[arg(long, value_name = "PART")]
    pub split: Option<Split>,
    /// The share of the games that the split holds out for testing, above 0 and below 1.
    #[arg(long, default_value_t = DEFAULT_TEST_FRACTION, value_name = "SHARE")]
    pub test_fraction: f64,
    /// Split into this many folds, from 2 to 20, as training does. The test games are those of fold 0.
    #[arg(long, value_name = "K", conflicts_with = "test_fraction")]
    pub folds: Option<u8>,
    /// What stays whole on one side of the split: `game` or `position`.
    #[arg(long, value_name = "UNIT", default_value = "game")]
    pub split_by: SplitBy,
    /// The seed of the split, in place of the dataset's own.
    #[arg(long, value_name = "N")]
    pub split_seed: Option<u64>,
    /// Write each row in all eight symmetries.
    #[arg(long)]
    pub augment: bool,
    /// Leave out the turns that were played at random or from a list.
    #[arg(long)]
    pub skip_opening: bool,
    /// Replace a file that holds something else.
    #[arg(long)]
    pub force: bool,
}

impl ExportRequest {
    /// Writes the dataset in `data` to the file `out`, with no added columns.
    pub fn new(data: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self { data: data.into(), out: out.into(), ..with_defaults(&["data", "--out=out"]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.plan().map(drop)
    }

    /// Its rows, as [`Dataset::arrays`] takes them. With no `layout` they are planes.
    pub fn selection(&self) -> Selection {
        let Self { every, split, test_fraction, folds, split_by, split_seed, augment, skip_opening, .. } =
            *self;
        let layout = self.layout.unwrap_or(ArrayLayout::Planes);
        let with = self.with.clone();
        Selection {
            layout,
            every,
            split,
            test_fraction,
            folds,
            split_by,
            split_seed,
            augment,
            skip_opening,
            with,
        }
    }

    fn plan(&self) -> Result<ExportPlan<'_>> {
        ExportPlan::new(&self.out, self.layout, self.selection().options(), &self.with)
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
