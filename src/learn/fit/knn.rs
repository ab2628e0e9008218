//! `knn`: k-nearest neighbours, whose fit is only to keep the rows.

use super::{Fit, Hyperparameters};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::learn::observation::Observation;
use crate::play::eval::neighbours::Neighbours;
use crate::play::eval::predictor::Predictor;

pub fn fit(rows: &[Observation], _: &Hyperparameters, _: &Control) -> Result<Fit> {
    let neighbours = Neighbours::new(rows.iter().map(|row| (row.discs, row.label)));
    Ok(Predictor::Neighbours(neighbours).into())
}
