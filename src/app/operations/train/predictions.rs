//! A model of the caller's own, to be measured beside the others.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::table::Columns;
use crate::data::split::Split;
use crate::learn::train::predictions::{PredictionColumns, PredictionTable, side_of};

/// What a model of your own predicts of the target, by game and turn.
///
/// It needs one finite prediction for each test row. Rows of other games and turns do no harm, and
/// if it has every training row, it is measured on those too. With folds it needs the column `fold`,
/// and with any other split but the default, the column `split`. Either is checked if it is there.
/// Nothing is read or checked until [`train`](super::train()) is called.
///
/// ```
/// use selfplay::operations::{Predictions, TrainRequest, train};
/// use selfplay::{Control, dataset::Dataset};
///
/// let (mut games, mut turns, mut leads) = (Vec::new(), Vec::new(), Vec::new());
/// Dataset::open("data/example")?.for_each_sample(|sample| {
///     games.push(sample.game as i64);
///     turns.push(sample.turn.into());
///     leads.push(sample.board().black_lead().into());
/// })?;
/// let mut request = TrainRequest::new(["data/example"]);
/// request.models = vec!["mean".into()];
/// request.predictions.push(Predictions::from_columns("lead", games, turns, leads));
///
/// let trained = train(&request, &Control::default())?;
/// let last = trained.metrics.last().unwrap();
/// assert_eq!((last.model.as_str(), last.turn, last.mae), ("lead", 60, Some(0.0)));
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Predictions {
    pub(super) name: String,
    given: Given,
    splits: Vec<Split>,
    folds: Vec<i64>,
}

#[derive(Clone, Debug)]
enum Given {
    File(PathBuf),
    Columns { games: Vec<i64>, turns: Vec<i64>, predictions: Vec<f64> },
}

impl Predictions {
    fn new(name: String, given: Given) -> Self {
        Self { name, given, splits: Vec::new(), folds: Vec::new() }
    }

    /// From a CSV or Parquet file with the columns `game`, `turn` and `prediction`.
    pub fn from_file(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self::new(name.into(), Given::File(path.into()))
    }

    /// From three columns of one length.
    pub fn from_columns(
        name: impl Into<String>,
        games: Vec<i64>,
        turns: Vec<i64>,
        predictions: Vec<f64>,
    ) -> Self {
        Self::new(name.into(), Given::Columns { games, turns, predictions })
    }

    /// Gives rows in memory the column `split` of the export that they were made from.
    pub fn with_splits(self, splits: Vec<Split>) -> Self {
        Self { splits, ..self }
    }

    /// Gives rows in memory the column `fold` of the export that they were made from.
    pub fn with_folds(self, folds: Vec<i64>) -> Self {
        Self { folds, ..self }
    }

    /// The file that they are in, if they are not in memory.
    pub fn file(&self) -> Option<&Path> {
        if let Given::File(path) = &self.given { Some(path) } else { None }
    }

    pub(super) fn load(&self, chosen: &Columns, control: &Control) -> Result<PredictionTable> {
        let as_floats = |column: &[i64]| column.iter().map(|&number| number as f64).collect();
        let columns = match &self.given {
            Given::File(path) => PredictionColumns::read(path, chosen, control)?,
            Given::Columns { games, turns, predictions } => PredictionColumns {
                games: as_floats(games),
                turns: as_floats(turns),
                predictions: predictions.clone(),
                sides: self.splits.iter().copied().map(side_of).collect(),
                folds: as_floats(&self.folds),
                ..PredictionColumns::default()
            },
        };
        PredictionTable::new(&self.name, columns)
    }
}

/// Reads `NAME=FILE`.
impl FromStr for Predictions {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('=') {
            Some((name, file)) if !file.is_empty() => Ok(Self::from_file(name, file)),
            _ => Err(Error::invalid("it must be NAME=FILE")),
        }
    }
}
