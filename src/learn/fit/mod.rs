//! One fit of one model to some rows.

mod calibration;
mod cholesky;
pub(crate) mod every_turn;
pub(crate) mod expert;
pub mod features;
pub mod knn;
pub mod least_squares;
pub mod logistic;
pub mod lookahead;
mod moments;
pub(crate) mod network;
pub mod patterns;
pub(crate) mod phases;
pub mod svm;
pub mod tree;

pub use calibration::calibrate;
pub use least_squares::TrainingMoments;
pub use moments::Moments;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::learn::spec::keys::{Hyperparameters, Task};
use crate::learn::spec::kinds::{FitMethod, ModelKind};
use crate::learn::stats::observation::Observation;
use crate::play::model::predictor::Predictor;

/// A predictor, and what its user should know about it.
#[derive(Clone, Debug)]
pub struct Fit {
    pub predictor: Predictor,
    /// The penalty on the weights, for the models that choose or are given one.
    pub penalty: Option<f64>,
    pub converged: bool,
}

impl From<Predictor> for Fit {
    fn from(predictor: Predictor) -> Self {
        Self { predictor, penalty: None, converged: true }
    }
}

/// A predicted score for Black, beside the true one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forecast {
    pub predicted: f64,
    pub actual: i8,
}

impl Forecast {
    #[inline]
    pub fn of(predictor: &Predictor, row: &Observation, simd: Simd) -> Self {
        Self { predicted: predictor.predict(&row.board(), simd), actual: row.label }
    }

    #[inline]
    pub fn error(&self) -> f64 {
        self.predicted - f64::from(self.actual)
    }

    #[inline]
    pub fn black_won(&self) -> bool {
        self.actual > 0
    }
}

pub fn fit(
    kind: ModelKind,
    rows: &[Observation],
    hyperparameters: &Hyperparameters,
    control: &Control,
) -> Result<Fit> {
    if rows.is_empty() {
        return Err(no_rows());
    }
    control.stop_if_cancelled()?;
    match kind.method() {
        FitMethod::Baseline => {
            let total: f64 = rows.iter().map(|row| f64::from(row.label)).sum();
            Ok(Predictor::Constant(total / rows.len() as f64).into())
        }
        FitMethod::Streamed(fit) => {
            Ok(fit(&TrainingMoments::of(rows, control.simd()), rows, hyperparameters))
        }
        FitMethod::ByTurn(fit) | FitMethod::ByPhase(fit) => fit(rows, hyperparameters, control),
        FitMethod::Network => network::fit_rows(rows, &[], &hyperparameters.network, control),
        FitMethod::Brought | FitMethod::Rollouts => Err(not_fitted()),
    }
}

pub fn no_rows() -> Error {
    Error::Failed("there are no training rows".into())
}

pub fn not_fitted() -> Error {
    Error::Invalid("the noise floor is measured, not fitted".into())
}

/// The labels that occur, in order.
fn classes(rows: &[Observation]) -> Vec<i8> {
    let mut occurs = [false; 256];
    for row in rows {
        occurs[usize::from(row.label.cast_unsigned())] = true;
    }
    (i8::MIN..=i8::MAX).filter(|label| occurs[usize::from(label.cast_unsigned())]).collect()
}

#[cfg(test)]
mod tests;
