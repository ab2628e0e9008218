//! One fit of one model to some rows.

mod calibration;
mod cholesky;
mod features;
mod least_squares;
mod logistic;
mod moments;
mod patterns;
mod svm;
mod tree;

pub use calibration::calibrate;
pub use least_squares::TrainingMoments;

use super::options::{Alpha, Kind};
use super::row::Row;
use crate::base::error::{Error, Result};
use crate::base::simd::{Simd, WIDEST};
use crate::play::eval::predictor::{Neighbours, Predictor};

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

pub fn fit(kind: Kind, alpha: Alpha, rows: &[Row], simd: Simd) -> Result<Fit> {
    if rows.is_empty() {
        return Err(Error::Failed("there are no training rows".into()));
    }
    Ok(match kind {
        Kind::Mean | Kind::Linear | Kind::Ridge => TrainingMoments::of(rows, simd).fit(kind, alpha, rows),
        Kind::Logistic => logistic::fit(rows, simd)?,
        Kind::Tree => tree::fit(rows, simd).into(),
        Kind::Knn => remember(rows).into(),
        Kind::Svm => svm::fit(rows, simd),
        Kind::Features | Kind::Win => features::fit(rows)?.into(),
        Kind::Patterns => patterns::fit(rows, simd),
        Kind::Floor => return Err(Error::Invalid("the noise floor is measured, not fitted".into())),
    })
}

fn remember(rows: &[Row]) -> Predictor {
    let (mut black, mut white): (Vec<_>, Vec<_>) =
        rows.iter().map(|row| (row.discs.black, row.discs.white)).unzip();
    black.resize(rows.len().next_multiple_of(WIDEST), 0);
    white.resize(black.len(), 0);
    Predictor::Neighbours(Neighbours {
        black,
        white,
        scores: rows.iter().map(|row| row.last_score).collect(),
    })
}

/// The final scores that occur, in order.
fn classes(rows: &[Row]) -> Vec<i8> {
    let scores: std::collections::BTreeSet<i8> = rows.iter().map(|row| row.last_score).collect();
    scores.into_iter().collect()
}

#[cfg(test)]
mod tests;
