//! `knn`: k-nearest neighbours, whose fit is only to keep the rows.

use super::{Fit, Hyperparameters, Task};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::learn::stats::observation::Observation;
use crate::play::eval::neighbours::{Neighbours, Poll};
use crate::play::model::predictor::Predictor;

pub fn fit(rows: &[Observation], settings: &Hyperparameters, _: &Control) -> Result<Fit> {
    let neighbours = Neighbours::new(rows.iter().map(|row| (row.discs, row.label)));
    let poll = Poll { voters: settings.neighbours, averages: settings.task == Task::Regress };
    Ok(Predictor::Neighbours(neighbours.with_poll(poll)).into())
}
