//! One fit of one model to some rows.

mod calibration;
mod cholesky;
pub(crate) mod every_turn;
pub(crate) mod expert;
pub mod features;
mod hyperparameters;
pub mod knn;
pub mod least_squares;
pub mod logistic;
pub mod lookahead;
mod moments;
pub(crate) mod network;
pub mod patterns;
pub(crate) mod phases;
pub mod playout;
pub mod svm;
pub mod tree;

pub use calibration::calibrate;
pub use hyperparameters::{Hyperparameters, Task};
pub use least_squares::TrainingMoments;
pub use moments::Moments;

use crate::base::error::Error;
use crate::learn::stats::observation::Observation;
use crate::play::model::predictor::Predictor;

/// A predictor, and what its user should know about it.
#[derive(Clone, Debug)]
pub struct Fit {
    pub predictor: Predictor,
    /// As it is without the rows that calibrate it, once that is known.
    pub held_out: Option<Predictor>,
    /// The penalty on the weights, for the models that choose or are given one.
    pub penalty: Option<f64>,
    pub converged: bool,
    /// What `playout` learned of them.
    pub players: Vec<playout::LearnedPlayer>,
}

impl From<Predictor> for Fit {
    fn from(predictor: Predictor) -> Self {
        Self { predictor, held_out: None, penalty: None, converged: true, players: Vec::new() }
    }
}

pub fn no_rows() -> Error {
    Error::Failed("there are no training rows".into())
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
