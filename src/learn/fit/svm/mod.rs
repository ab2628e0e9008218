//! `svm`: each class against the rest, with squared hinge loss. As in liblinear, the
//! intercept is penalised like a weight. `linfa-svm` would build a kernel of rows x rows.
//!
//! On the rows inside the margin the loss is plain least squares. So a Newton step is one ridge
//! solve, and the fit is exact once those rows stop changing.

mod newton;
mod regression;

use rayon::prelude::*;

use self::newton::NewtonSystem;
use super::cholesky::dot;
use super::moments::Moments;
use super::{Fit, Hyperparameters, Task, classes};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::{Simd, with_lanes};
use crate::learn::stats::observation::Observation;
use crate::play::eval::classes::ClassWeights;
use crate::play::eval::discs::{COLUMNS, DiscColumns, DiscWeights};
use crate::play::model::predictor::Predictor;

const WEIGHTS: usize = COLUMNS + 1;
const MAX_STEPS: usize = 200;
/// A step that moves no row's margin by this much ends the fit.
const TOLERANCE: f64 = 1e-4;
const MAX_SEARCH_ROUNDS: usize = 30;
/// A line search ends when its next round would change the step by less than this share.
const SEARCH_TOLERANCE: f64 = 1e-3;
/// Rows are summed this many at a time, in an order that is the same on every CPU.
const LANES: usize = 16;

pub fn fit(rows: &[Observation], settings: &Hyperparameters, control: &Control) -> Result<Fit> {
    if settings.task == Task::Regress {
        return regression::fit(rows, settings.c, control);
    }
    let penalty = 0.5 / settings.c;
    let scores = classes(rows);
    let mut all_negative = Moments::default();
    all_negative.add(rows.iter().map(|row| (row.discs, -1)), control.simd());
    let fit_class = |&score: &i8| {
        OneAgainstRest::new(rows, score, penalty, all_negative.clone(), control.simd()).fit(control)
    };
    let fits: Vec<ClassFit> = scores.par_iter().map(fit_class).collect::<Result<_>>()?;
    let weights = ClassWeights::new(scores, |column, class| fits[class].weights[column] as f32);
    let converged = fits.iter().all(|fit| fit.converged);
    Ok(Fit { converged, ..Predictor::Classes(weights).into() })
}

struct ClassFit {
    weights: [f64; WEIGHTS],
    converged: bool,
}

/// The fit of one class.
struct OneAgainstRest<'a> {
    rows: &'a [Observation],
    score: i8,
    /// The objective is the squared losses plus this times the squared weights.
    penalty: f64,
    simd: Simd,
    weights: [f64; WEIGHTS],
    /// The sums over the rows that are inside the margin.
    inside: Moments,
    /// How far each row is inside the margin. This and `gains` are padded with zeros.
    shortfalls: Vec<[f64; LANES]>,
    /// How much a whole step would take from each shortfall.
    gains: Vec<[f64; LANES]>,
}

impl<'a> OneAgainstRest<'a> {
    /// `all_negative` are the sums over all the rows, each labelled -1.
    fn new(rows: &'a [Observation], score: i8, penalty: f64, all_negative: Moments, simd: Simd) -> Self {
        let members: Vec<DiscColumns> =
            rows.iter().filter(|row| row.label == score).map(|row| row.discs).collect();
        let mut inside = all_negative;
        inside.remove(members.iter().map(|&discs| (discs, -1)), simd);
        inside.add(members.iter().map(|&discs| (discs, 1)), simd);

        let gains = vec![[0.0; LANES]; rows.len().div_ceil(LANES)];
        let mut shortfalls = gains.clone();
        shortfalls.as_flattened_mut()[..rows.len()].fill(1.0);
        Self { rows, score, penalty, simd, weights: [0.0; WEIGHTS], inside, shortfalls, gains }
    }

    fn fit(mut self, control: &Control) -> Result<ClassFit> {
        let mut system = NewtonSystem::new(self.penalty);
        for _ in 0..MAX_STEPS {
            control.stop_if_cancelled()?;
            let optimum = with_lanes!(self.simd, |_| system.solve(&self.inside));
            let direction = std::array::from_fn(|column| optimum[column] - self.weights[column]);
            self.measure_gains(&DiscWeights::new(direction));

            let step = with_lanes!(self.simd, |_| self.best_step(&direction));
            for (weight, change) in self.weights.iter_mut().zip(direction) {
                *weight += step * change;
            }
            let crossing = with_lanes!(self.simd, |_| self.move_margins(step));
            if crossing.is_empty() || self.gains.as_flattened().iter().all(|gain| gain.abs() < TOLERANCE) {
                return Ok(ClassFit { weights: self.weights, converged: true });
            }
            self.recount(&crossing);
        }
        Ok(ClassFit { weights: self.weights, converged: false })
    }

    fn measure_gains(&mut self, direction: &DiscWeights) {
        for (gain, row) in self.gains.as_flattened_mut().iter_mut().zip(self.rows) {
            *gain = f64::from(sign(row, self.score)) * direction.predict(row.discs);
        }
    }

    /// The step along `direction` that minimises the objective. Its slope is piecewise linear and
    /// rising, so Newton's method, kept within a bracket, finds the zero in a few rounds.
    #[inline(always)]
    fn best_step(&self, direction: &[f64]) -> f64 {
        let penalty_slope = self.penalty * dot(&self.weights, direction);
        let penalty_curvature = self.penalty * dot(direction, direction);
        let mut step = 1.0;
        let mut bracket = 0.0..f64::INFINITY;
        for _ in 0..MAX_SEARCH_ROUNDS {
            let mut slopes = [0.0; LANES];
            let mut curvatures = [0.0; LANES];
            for (shortfalls, gains) in self.shortfalls.iter().zip(&self.gains) {
                for lane in 0..LANES {
                    let left = shortfalls[lane] - step * gains[lane];
                    let counted = if left > 0.0 { gains[lane] } else { 0.0 };
                    slopes[lane] -= counted * left;
                    curvatures[lane] += counted * counted;
                }
            }
            let slope = penalty_slope + step * penalty_curvature + slopes.iter().sum::<f64>();
            let curvature = penalty_curvature + curvatures.iter().sum::<f64>();
            if slope.abs() <= SEARCH_TOLERANCE * step * curvature {
                break;
            }
            if slope > 0.0 {
                bracket.end = step;
            } else {
                bracket.start = step;
            }
            let newton = step - slope / curvature;
            let is_within = bracket.start < newton && newton < bracket.end;
            step = if is_within { newton } else { (bracket.start + bracket.end) / 2.0 };
        }
        step
    }

    /// Takes the step, and gives the indexes of the rows that cross the margin.
    #[inline(always)]
    fn move_margins(&mut self, step: f64) -> Vec<usize> {
        let mut crossing = Vec::new();
        for (index, (shortfalls, gains)) in self.shortfalls.iter_mut().zip(&self.gains).enumerate() {
            let before = *shortfalls;
            let after: [f64; LANES] = std::array::from_fn(|lane| before[lane] - step * gains[lane]);
            *shortfalls = after;
            let mut crossed = 0u32;
            for lane in 0..LANES {
                crossed |= u32::from((before[lane] > 0.0) != (after[lane] > 0.0)) << lane;
            }
            while crossed != 0 {
                crossing.push(index * LANES + crossed.trailing_zeros() as usize);
                crossed &= crossed - 1;
            }
        }
        crossing
    }

    /// Brings `inside` up to date with the rows that have crossed the margin.
    fn recount(&mut self, crossing: &[usize]) {
        let is_inside = |index: &&usize| self.shortfalls.as_flattened()[**index] > 0.0;
        let labelled = |&index: &usize| (self.rows[index].discs, sign(&self.rows[index], self.score));
        self.inside.add(crossing.iter().filter(is_inside).map(labelled), self.simd);
        self.inside.remove(crossing.iter().filter(|index| !is_inside(index)).map(labelled), self.simd);
    }
}

/// A row's label in the fit of the class `score`.
#[inline(always)]
fn sign(row: &Observation, score: i8) -> i8 {
    if row.label == score { 1 } else { -1 }
}
