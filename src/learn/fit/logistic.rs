//! `logistic`: multinomial regression with each final score a class, L2 with C = 1, by L-BFGS.
//!
//! `linfa-logistic` takes up to a minute on these rows. Two things make this fit quick: the
//! gradient visits only the discs, and the solver works in coordinates where the objective is
//! nearly round, so that it needs tens of steps and not hundreds.

use std::cell::RefCell;

use argmin::core::{CostFunction, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use linfa_linalg::eigh::Eigh;
use ndarray::{Array1, Array2, Axis, s};

use super::moments::Moments;
use super::{Fit, classes};
use crate::base::error::{Error, Result};
use crate::base::simd::{Simd, with_lanes};
use crate::learn::row::Row;
use crate::play::eval::classes::{ActiveColumns, ClassWeights};
use crate::play::eval::discs::COLUMNS;
use crate::play::eval::predictor::Predictor;

const MAX_STEPS: u64 = 300;
/// The fit has converged when about this much loss a row is left to gain.
const TOLERANCE: f64 = 1e-5;

pub fn fit(rows: &[Row], simd: Simd) -> Result<Fit> {
    let problem = Problem::new(rows, simd)
        .map_err(|cause| Error::Failed(format!("logistic regression failed: {cause}")))?;
    let small_gradient = (2.0 * TOLERANCE * rows.len() as f64).sqrt();
    let start = Array1::zeros(problem.scales.len());
    // Whatever stops the solver, its best point is kept, and judged by its own gradient.
    let _ =
        LBFGS::new(MoreThuenteLineSearch::new(), 10).with_tolerance_grad(small_gradient).and_then(|solver| {
            Executor::new(&problem, solver).configure(|state| state.param(start).max_iters(MAX_STEPS)).run()
        });
    let best = problem
        .best
        .take()
        .ok_or_else(|| Error::Failed("logistic regression found no finite loss".into()))?;
    let converged = best.gradient.dot(&best.gradient).sqrt() <= small_gradient;
    Ok(Fit { predictor: Predictor::Classes(problem.weights(&best.point)), penalty: None, converged })
}

#[derive(Clone)]
struct Evaluation {
    point: Array1<f64>,
    loss: f64,
    gradient: Array1<f64>,
}

/// The weights are `basis` times (`scales` times the solver's point), plus each class's prior.
struct Problem<'a> {
    rows: &'a [Row],
    scores: Vec<i8>,
    /// The principal axes of the centred columns, and then the intercept.
    basis: Array2<f64>,
    /// One over the root of each axis's curvature for each class, at the start.
    scales: Array2<f64>,
    log_priors: Array1<f64>,
    simd: Simd,
    /// The solver asks for the loss and the gradient apart, and they are computed together.
    latest: RefCell<Option<Evaluation>>,
    best: RefCell<Option<Evaluation>>,
}

impl<'a> Problem<'a> {
    fn new(rows: &'a [Row], simd: Simd) -> linfa_linalg::Result<Self> {
        let scores = classes(rows);
        let count = rows.len() as f64;
        let priors: Array1<f64> = scores
            .iter()
            .map(|&score| rows.iter().filter(|row| row.last_score == score).count() as f64 / count)
            .collect();
        let mut moments = Moments::default();
        moments.add(rows.iter().map(|row| (row.discs, 0)), 1, simd);
        let (spreads, axes) = (moments.centred_gram() + Array2::<f64>::eye(COLUMNS)).eigh()?;

        let mut basis = Array2::eye(COLUMNS + 1);
        basis.slice_mut(s![..COLUMNS, ..COLUMNS]).assign(&axes);
        let means: Array1<f64> = (0..COLUMNS).map(|column| moments.mean(column)).collect();
        basis.slice_mut(s![COLUMNS, ..COLUMNS]).assign(&-means.dot(&axes));
        let curvature =
            |axis: usize, prior: f64| spreads.get(axis).map_or(prior * count, |spread| prior * spread + 1.0);
        let scales = Array2::from_shape_fn((COLUMNS + 1, scores.len()), |(axis, class)| {
            curvature(axis, priors[class]).sqrt().recip()
        });
        Ok(Self {
            rows,
            scores,
            basis,
            scales,
            log_priors: priors.ln(),
            simd,
            latest: None.into(),
            best: None.into(),
        })
    }

    fn weights(&self, point: &Array1<f64>) -> ClassWeights {
        let point = point.view().into_shape_with_order(self.scales.dim()).expect("one value a scale");
        let mut weights = self.basis.dot(&(&point * &self.scales));
        weights.index_axis_mut(Axis(0), COLUMNS).scaled_add(1.0, &self.log_priors);
        ClassWeights::new(self.scores.clone(), |column, class| weights[[column, class]])
    }

    fn evaluate(&self, point: &Array1<f64>) -> Evaluation {
        if let Some(latest) = self.latest.borrow().as_ref().filter(|latest| latest.point == point) {
            return latest.clone();
        }
        let model = self.weights(point);
        let penalised = Array2::from_shape_fn(self.scales.dim(), |(column, class)| {
            if column < COLUMNS { model.weight(column, class) } else { 0.0 }
        });
        let mut sums = ClassWeights::new(self.scores.clone(), |_, _| 0.0);
        let loss = penalised.pow2().sum() / 2.0
            + with_lanes!(self.simd, |_| add_gradient(&model, self.rows, &mut sums));

        let gradient = penalised
            + Array2::from_shape_fn(self.scales.dim(), |(column, class)| sums.weight(column, class));
        let gradient = (self.basis.t().dot(&gradient) * &self.scales).iter().copied().collect();
        let evaluation = Evaluation { point: point.clone(), loss, gradient };
        if loss < self.best.borrow().as_ref().map_or(f64::INFINITY, |best| best.loss) {
            self.best.replace(Some(evaluation.clone()));
        }
        self.latest.replace(Some(evaluation.clone()));
        evaluation
    }
}

/// Adds the gradient of the rows' cross-entropy, and gives that cross-entropy.
#[inline(always)]
fn add_gradient(model: &ClassWeights, rows: &[Row], gradient: &mut ClassWeights) -> f64 {
    let mut loss = 0.0;
    for row in rows {
        let class = model.scores.partition_point(|&score| score < row.last_score);
        let active = ActiveColumns::new(row.discs);
        let mut blocks = model.evaluate(&active);
        let values = &mut blocks.as_flattened_mut()[..model.scores.len()];
        let highest = values.iter().copied().fold(f32::MIN, f32::max);
        loss += f64::from(highest - values[class]);
        // The limit keeps the chances out of the subnormal numbers, which are slow.
        values.iter_mut().for_each(|value| *value = (*value - highest).max(-60.0).exp());
        let total: f32 = values.iter().sum();
        loss += f64::from(total).ln();
        values.iter_mut().for_each(|value| *value /= total);
        values[class] -= 1.0;
        gradient.add(&active, &blocks);
    }
    loss
}

impl CostFunction for &Problem<'_> {
    type Param = Array1<f64>;
    type Output = f64;

    fn cost(&self, point: &Array1<f64>) -> Result<f64, argmin::core::Error> {
        Ok(self.evaluate(point).loss)
    }
}

impl Gradient for &Problem<'_> {
    type Param = Array1<f64>;
    type Gradient = Array1<f64>;

    fn gradient(&self, point: &Array1<f64>) -> Result<Array1<f64>, argmin::core::Error> {
        Ok(self.evaluate(point).gradient)
    }
}
