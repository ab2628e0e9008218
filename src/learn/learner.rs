//! The models behind linfa's traits.

use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, ArrayBase, ArrayView1, Data, Ix2};

use super::fit;
use super::options::{Alpha, Kind};
use super::row::Row;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, hash, within};
use crate::base::simd::Simd;
use crate::play::eval::Calibration;
use crate::play::eval::discs::{COLUMNS, Discs};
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
/// use selfplay::{Simd, generate::Settings, learn::Learner};
///
/// let mut samples = Settings::default().play(0..2000, Simd::default())?.samples;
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
    kind: Kind,
    alpha: Alpha,
}

impl Learner {
    /// The model with this name, such as `ridge`.
    pub fn new(name: &str) -> Result<Self> {
        match name.parse()? {
            Kind::Floor => Err(Error::Invalid("the noise floor is measured, not fitted".into())),
            kind => Ok(Self { kind, alpha: Alpha::Fixed(1.0) }),
        }
    }

    /// Sets the penalty of `ridge`, which is 1 otherwise.
    pub fn with_alpha(self, alpha: f64) -> Result<Self> {
        Ok(Self { alpha: Alpha::fixed(alpha)?, ..self })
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
        Self::Failed(cause.to_string())
    }
}

fn board_of(cells: ArrayView1<f64>) -> Result<Board> {
    if !matches!(cells.len().checked_sub(COLUMNS), Some(0 | 1))
        || cells.iter().any(|&cell| cell != 0.0 && cell != 1.0)
    {
        return Err(Error::Invalid("a record is 128 or 129 cells that are 0 or 1".into()));
    }
    let discs =
        |colour: usize| (0..64).map(|square| (cells[2 * square + colour] as u64) << square).sum::<u64>();
    let white_to_move =
        cells.get(COLUMNS).map_or((discs(0) | discs(1)).count_ones() % 2 == 1, |&cell| cell == 1.0);
    Ok(Board::new(discs(0), discs(1), if white_to_move { Side::White } else { Side::Black })?
        .after_forced_pass())
}

impl<D: Data<Elem = f64>, T: AsSingleTargets<Elem = f64>> Fit<ArrayBase<D, Ix2>, T, Error> for Learner {
    type Object = Fitted;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Fitted> {
        let (records, targets) = (dataset.records(), dataset.targets().as_single_targets());
        if records.nrows() != targets.len() {
            return Err(linfa::Error::MismatchedShapes(records.nrows(), targets.len()).into());
        }
        let row = |(index, (cells, &score)): (usize, (ArrayView1<f64>, &f64))| {
            let board = board_of(cells).map_err(|cause| Error::Invalid(format!("row {index}: {cause}")))?;
            if score.fract() != 0.0 || score.abs() > 64.0 {
                return Err(Error::Invalid(format!(
                    "row {index}: a final score is a whole number from -64 to 64, not {score}"
                )));
            }
            let to_move = matches!(board.next(), Next::Moves(_)).then(|| board.to_move());
            let validation =
                within(hash(Purpose::Validation, 0, index as u64), super::corpus::VALIDATION_SHARE);
            Ok(Row {
                discs: Discs::from(&board),
                to_move,
                last_score: score as i8,
                validation,
                ..Row::default()
            })
        };
        let rows: Vec<Row> =
            records.rows().into_iter().zip(targets).enumerate().map(row).collect::<Result<_>>()?;

        let mut fitted =
            Fitted { fit: fit::fit(self.kind, self.alpha, &rows, Simd::default())?, calibration: None };
        if self.kind == Kind::Win {
            let outcome =
                |row: &Row| (fitted.fit.predictor.predict(&row.board(), Simd::default()), row.last_score > 0);
            let (calibration, converged) = fit::calibrate(&rows.iter().map(outcome).collect::<Vec<_>>());
            (fitted.calibration, fitted.fit.converged) = (Some(calibration), converged);
        }
        Ok(fitted)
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
