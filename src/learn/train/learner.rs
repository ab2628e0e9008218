//! The models behind linfa's traits.

use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, ArrayBase, ArrayView1, Data, Ix2};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::data::split::{SplitRule, Unit};
use crate::learn::fit;
use crate::learn::fit::Hyperparameters;
use crate::learn::spec::kinds::{ModelKind, not_fitted};
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::forecast::forecasts;
use crate::learn::stats::measure::ModelScoring;
use crate::learn::stats::observation::Observation;
use crate::play::eval::discs::{COLUMNS, DiscColumns};
use crate::play::model::Calibration;
use crate::rules::game::{Game, Next, Rules, Side};
use crate::rules::othello::Board;

/// Any of the models, ready to be fitted through linfa's [`Fit`].
///
/// The records are the 128 disc columns of an export, `b0, w0, b1, w1, ...`. A 129th, if there is
/// one, is 1 where White is to move; without it the side is guessed from the number of discs. The
/// targets are final scores. All the rows given are used, as one turn's are in `selfplay train`.
///
/// ```
/// use linfa::prelude::*;
/// use ndarray::{Array1, Array2};
/// use selfplay::operations::{GenerateRequest, generate};
/// use selfplay::{Control, learn::Learner};
///
/// # let folder = tempfile::tempdir().unwrap();
/// generate(&GenerateRequest::new(2000, folder.path()), &Control::default())?;
/// let mut samples = Vec::new();
/// selfplay::dataset::Dataset::open(folder.path())?.for_each_sample(|sample| samples.push(*sample))?;
/// samples.retain(|sample| sample.turn == 50);
/// let discs = Array2::from_shape_fn((samples.len(), 128), |(row, column)| {
///     let board = [samples[row].black_board, samples[row].white_board][column % 2];
///     (board >> (column / 2) & 1) as f64
/// });
/// let scores: Array1<f64> = samples.iter().map(|sample| sample.last_score.into()).collect();
/// let (train, test) = Dataset::new(discs, scores).split_with_ratio(0.7);
///
/// let fitted = Learner::new("features")?.fit(&train)?;
/// assert!(fitted.predict(&test).mean_absolute_error(&test)? < 12.0);
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Learner {
    kind: ModelKind,
    hyperparameters: Hyperparameters,
}

impl Learner {
    /// The model with this name and any keys, such as `ridge` or `knn:k=25:task=regress`.
    pub fn new(name: &str) -> Result<Self> {
        let ModelSpec { kind, hyperparameters, .. } = name.parse()?;
        if !kind.is_fitted() {
            return Err(not_fitted());
        }
        if kind == ModelKind::Playout {
            return Err(Error::invalid("playout learns from the moves of games, which rows lack; use train"));
        }
        Ok(Self { kind, hyperparameters })
    }
}

/// A fitted [`Learner`]. It predicts final scores, or for `win` the chance that Black wins. A row
/// that is not a board gives NaN.
#[derive(Clone, Debug)]
pub struct Fitted {
    fit: fit::Fit,
    /// Only `win` has one.
    calibration: Option<Calibration>,
}

impl Fitted {
    /// Whether the solver reached its tolerance.
    pub fn converged(&self) -> bool {
        self.fit.converged
    }
}

impl From<linfa::Error> for Error {
    fn from(cause: linfa::Error) -> Self {
        Self::failed(cause.to_string())
    }
}

fn board_of(cells: ArrayView1<f64>) -> Result<Board> {
    let is_whole = cells.len() == COLUMNS || cells.len() == COLUMNS + 1;
    if !is_whole || cells.iter().any(|&cell| cell != 0.0 && cell != 1.0) {
        return Err(Error::Invalid("a record is 128 or 129 cells that are 0 or 1".into()));
    }
    let discs =
        |first: usize| (0..64).map(|square| (cells[first + 2 * square] as u64) << square).sum::<u64>();
    let black = discs(0);
    let white = discs(1);
    let white_to_move = match cells.get(COLUMNS) {
        Some(&cell) => cell == 1.0,
        None => (black | white).count_ones() % 2 == 1,
    };
    let to_move = if white_to_move { Side::White } else { Side::Black };
    Ok(Board::new(black, white, to_move)?.after_forced_pass())
}

fn observation(index: usize, cells: ArrayView1<f64>, score: f64) -> Result<Observation> {
    let board = board_of(cells).map_err(|cause| Error::invalid(format!("row {index}: {cause}")))?;
    if score.fract() != 0.0 || score.abs() > 64.0 {
        let cause = format!("row {index}: a final score is a whole number from -64 to 64, not {score}");
        return Err(Error::invalid(cause));
    }
    Ok(Observation {
        discs: DiscColumns::from(&board),
        to_move: matches!(board.next(), Next::Moves(_)).then(|| board.to_move()),
        label: score as i8,
        validation: SplitRule::default().place(Unit { seed: 0, key: index as u64 }).chooses_penalty(),
        ..Observation::default()
    })
}

impl<D: Data<Elem = f64>, T: AsSingleTargets<Elem = f64>> Fit<ArrayBase<D, Ix2>, T, Error> for Learner {
    type Object = Fitted;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Fitted> {
        let records = dataset.records();
        let targets = dataset.targets().as_single_targets();
        if records.nrows() != targets.len() {
            return Err(linfa::Error::MismatchedShapes(records.nrows(), targets.len()).into());
        }
        let row = |index| observation(index, records.row(index), targets[index]);
        let rows: Vec<Observation> = (0..targets.len()).map(row).collect::<Result<_>>()?;

        let control = Control::default();
        let mut fit = self.kind.fit(&rows, &self.hyperparameters, &control)?;
        if self.kind.scoring() != ModelScoring::WinChance {
            return Ok(Fitted { fit, calibration: None });
        }
        let calibrated = fit::calibrate(&forecasts(&fit.predictor, &rows, &control)?);
        fit.converged &= calibrated.converged;
        Ok(Fitted { fit, calibration: Some(calibrated.curve) })
    }
}

impl<D: Data<Elem = f64>> PredictInplace<ArrayBase<D, Ix2>, Array1<f64>> for Fitted {
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, targets: &mut Array1<f64>) {
        for (cells, target) in records.rows().into_iter().zip(targets) {
            let score =
                board_of(cells).map_or(f64::NAN, |board| self.fit.predictor.predict(&board, Simd::default()));
            *target = self.calibration.map_or(score, |calibration| calibration.black_win(score));
        }
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<f64> {
        Array1::zeros(records.nrows())
    }
}
