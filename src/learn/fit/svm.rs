//! `svm`: each class against the rest, with squared hinge loss and C = 1. As in liblinear, the
//! intercept is penalised like a weight. `linfa-svm` would build a kernel of rows x rows.
//!
//! On the rows inside the margin the loss is plain least squares. So a Newton step is one ridge
//! solve, and the fit is exact once those rows stop changing.

use ndarray::Array2;
use rayon::prelude::*;

use super::cholesky::{Cholesky, dot};
use super::moments::Moments;
use super::{Fit, classes};
use crate::base::simd::{Simd, with_lanes};
use crate::learn::row::Row;
use crate::play::eval::classes::ClassWeights;
use crate::play::eval::discs::{COLUMNS, DiscWeights};
use crate::play::eval::predictor::Predictor;

const WEIGHTS: usize = COLUMNS + 1;
/// The objective is the squared losses plus this times the squared weights.
const PENALTY: f64 = 0.5;
const MAX_STEPS: usize = 200;
/// A step that moves no row's margin by this much ends the fit.
const TOLERANCE: f64 = 1e-4;

pub fn fit(rows: &[Row], simd: Simd) -> Fit {
    let scores = classes(rows);
    let mut all_negative = Moments::default();
    all_negative.add(rows.iter().map(|row| (row.discs, -1)), 1, simd);
    let fits: Vec<_> =
        scores.par_iter().map(|&score| fit_class(rows, score, all_negative.clone(), simd)).collect();
    let weights = ClassWeights::new(scores, |column, class| fits[class].0[column]);
    let converged = fits.iter().all(|(_, converged)| *converged);
    Fit { predictor: Predictor::Classes(weights), penalty: None, converged }
}

/// `inside` starts as the sums over all rows, labelled -1.
fn fit_class(rows: &[Row], score: i8, mut inside: Moments, simd: Simd) -> ([f64; WEIGHTS], bool) {
    let labelled = |row: &Row| (row.discs, if row.last_score == score { 1 } else { -1 });
    let members = || rows.iter().filter(|row| row.last_score == score);
    inside.add(members().map(|row| (row.discs, -1)), -1, simd);
    inside.add(members().map(labelled), 1, simd);

    let mut weights = [0.0; WEIGHTS];
    // How far each row is inside the margin.
    let mut shortfalls = vec![1.0; rows.len()];
    for _ in 0..MAX_STEPS {
        let entry = |(a, b)| inside.product(a, b) as f64 + if a == b { PENALTY } else { 0.0 };
        let matrix = Array2::from_shape_fn((WEIGHTS, WEIGHTS), entry);
        let target: Vec<f64> = (0..WEIGHTS).map(|column| inside.label_product(column) as f64).collect();
        let optimum = with_lanes!(simd, |_| Cholesky::new(&matrix)).solve(&target);
        let direction = DiscWeights::new(std::array::from_fn(|column| optimum[column] - weights[column]));
        let gains: Vec<f64> = rows
            .iter()
            .map(labelled)
            .map(|(discs, label)| f64::from(label) * direction.predict(discs))
            .collect();

        let step = best_step(&weights, direction.weights(), &shortfalls, &gains);
        weights.iter_mut().zip(direction.weights()).for_each(|(weight, change)| *weight += step * change);
        let (mut entering, mut leaving) = (Vec::new(), Vec::new());
        for ((row, shortfall), gain) in rows.iter().zip(&mut shortfalls).zip(&gains) {
            let was_inside = *shortfall > 0.0;
            *shortfall -= step * gain;
            if was_inside != (*shortfall > 0.0) {
                (if was_inside { &mut leaving } else { &mut entering }).push(labelled(row));
            }
        }
        if (entering.is_empty() && leaving.is_empty()) || gains.iter().all(|gain| gain.abs() < TOLERANCE) {
            return (weights, true);
        }
        inside.add(entering.into_iter(), 1, simd);
        inside.add(leaving.into_iter(), -1, simd);
    }
    (weights, false)
}

/// The step along `direction` that minimises the objective. Its slope is piecewise linear and
/// rising, so Newton's method, kept within a bracket, finds the zero in a few rounds.
fn best_step(weights: &[f64], direction: &[f64], shortfalls: &[f64], gains: &[f64]) -> f64 {
    let (mut step, mut low, mut high) = (1.0, 0.0, f64::INFINITY);
    for _ in 0..30 {
        let mut curvature = PENALTY * dot(direction, direction);
        let mut slope = PENALTY * dot(weights, direction) + step * curvature;
        for (shortfall, gain) in shortfalls.iter().zip(gains) {
            let left = shortfall - step * gain;
            let counted = gain * f64::from(left > 0.0);
            slope -= counted * left;
            curvature += counted * gain;
        }
        if slope.abs() <= 1e-3 * step * curvature {
            break;
        }
        *(if slope > 0.0 { &mut high } else { &mut low }) = step;
        let newton = step - slope / curvature;
        step = if newton > low && newton < high { newton } else { (low + high) / 2.0 };
    }
    step
}
