//! `svm:task=regress`: the least C times the absolute errors plus half the squared weights, as in
//! scikit-learn's `LinearSVR`. It is fitted by coordinate descent on the dual, as in liblinear.

use super::WEIGHTS;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::learn::fit::Fit;
use crate::learn::stats::observation::Observation;
use crate::play::eval::discs::{COLUMNS, DiscWeights};
use crate::play::model::predictor::Predictor;

const MAX_ROUNDS: usize = 300;
/// A round is one pass over every row, and then this many over those that it moved.
const SHRUNK_PASSES: usize = 10;
/// The fit has converged when at most this many discs a row are left to gain.
const TOLERANCE: f64 = 1e-3;

pub fn fit(rows: &[Observation], c: f64, control: &Control) -> Result<Fit> {
    let mut dual = Dual { rows, c, multipliers: vec![0.0; rows.len()], weights: [0.0; WEIGHTS] };
    let mut stream = Stream::new(Purpose::Subsample, 0, 0);
    let mut converged = false;
    for _ in 0..MAX_ROUNDS {
        let mut active: Vec<usize> = (0..rows.len()).collect();
        for _ in 0..=SHRUNK_PASSES {
            control.stop_if_cancelled()?;
            for index in 1..active.len() {
                active.swap(index, stream.below(index as u64 + 1) as usize);
            }
            active.retain(|&index| dual.step(index));
        }
        converged = dual.gap() <= TOLERANCE * c * rows.len() as f64;
        if converged {
            break;
        }
    }
    Ok(Fit { converged, ..Predictor::Discs(DiscWeights::new(dual.weights)).into() })
}

struct Dual<'a> {
    rows: &'a [Observation],
    c: f64,
    /// One for each row, from -C to C.
    multipliers: Vec<f64>,
    /// The sum of each row's columns times its multiplier.
    weights: [f64; WEIGHTS],
}

impl Dual<'_> {
    fn residual(&self, row: &Observation) -> f64 {
        f64::from(row.label) - ones(row).map(|column| self.weights[column]).sum::<f64>()
    }

    /// Gives one multiplier its best value, and says whether that moved it.
    fn step(&mut self, index: usize) -> bool {
        let row = &self.rows[index];
        let squared_length = f64::from((row.discs.black | row.discs.white).count_ones() + 1);
        let old = self.multipliers[index];
        let new = (old + self.residual(row) / squared_length).clamp(-self.c, self.c);
        if new == old {
            return false;
        }
        self.multipliers[index] = new;
        ones(row).for_each(|column| self.weights[column] += new - old);
        true
    }

    /// The duality gap: the objective is at most this far above its least.
    fn gap(&self) -> f64 {
        let of_row = |(row, multiplier): (&Observation, &f64)| {
            let residual = self.residual(row);
            self.c * residual.abs() - multiplier * residual
        };
        self.rows.iter().zip(&self.multipliers).map(of_row).sum()
    }
}

/// The columns in which a row has a 1, the intercept's among them.
fn ones(row: &Observation) -> impl Iterator<Item = usize> {
    row.discs.black_ones().chain(row.discs.white_ones()).chain([COLUMNS])
}
