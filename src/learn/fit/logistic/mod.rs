//! `logistic`: multinomial regression with each final score a class, an L2 penalty, by L-BFGS.
//!
//! `linfa-logistic` takes up to a minute on these rows. Two things make this fit quick: the
//! gradient comes from table look-ups, and the solver works in coordinates where the objective is
//! nearly round, so that it needs tens of steps and not hundreds.

mod cross_entropy;

use std::cell::RefCell;

use argmin::core::{CostFunction, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use linfa_linalg::eigh::Eigh;
use ndarray::{Array1, Array2, Axis, s};

use self::cross_entropy::CrossEntropy;
use super::moments::Moments;
use super::{Fit, Hyperparameters, classes};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::learn::stats::observation::Observation;
use crate::play::eval::classes::ClassWeights;
use crate::play::eval::discs::COLUMNS;
use crate::play::model::predictor::Predictor;

const MAX_STEPS: u64 = 300;
/// The steps that L-BFGS remembers.
const MEMORY: usize = 10;
/// The fit has converged when about this much loss a row is left to gain.
const TOLERANCE: f64 = 1e-5;

pub fn fit(rows: &[Observation], settings: &Hyperparameters, control: &Control) -> Result<Fit> {
    let scores = classes(rows);
    let penalty = settings.c.recip();
    let objective = Objective {
        penalty,
        coordinates: Coordinates::new(rows, &scores, penalty, control)?,
        cross_entropy: CrossEntropy::new(rows, &scores).into(),
        control,
        latest: None.into(),
        best: None.into(),
    };
    let small_gradient = (2.0 * TOLERANCE * rows.len() as f64).sqrt() as f32;
    // Whatever stops the solver, its best point is kept, and judged by its own gradient.
    let _ = minimise(&objective, small_gradient);
    control.stop_if_cancelled()?;

    let best = objective.best.take();
    let best = best.ok_or_else(|| Error::Failed("logistic regression found no finite loss".into()))?;
    let weights = objective.coordinates.weights(&best.point);
    let predictor = Predictor::Classes(ClassWeights::new(scores, |column, class| weights[[column, class]]));
    Ok(Fit { converged: best.gradient.dot(&best.gradient).sqrt() <= small_gradient, ..predictor.into() })
}

fn minimise(objective: &Objective, small_gradient: f32) -> Result<(), argmin::core::Error> {
    let start = Array1::zeros(objective.coordinates.scales.len());
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY).with_tolerance_grad(small_gradient)?;
    Executor::new(objective, solver).configure(|state| state.param(start).max_iters(MAX_STEPS)).run()?;
    Ok(())
}

/// The weights are `basis` times (`scales` times the solver's point), plus each class's prior.
struct Coordinates {
    /// The principal axes of the centred columns, and then the intercept.
    basis: Array2<f32>,
    /// One over the root of each axis's curvature for each class, at the start.
    scales: Array2<f32>,
    log_priors: Array1<f32>,
}

impl Coordinates {
    fn new(rows: &[Observation], scores: &[i8], penalty: f64, control: &Control) -> Result<Self> {
        let count = rows.len() as f64;
        let mut priors = Array1::<f64>::zeros(scores.len());
        for row in rows {
            priors[scores.partition_point(|&score| score < row.label)] += count.recip();
        }
        let mut moments = Moments::default();
        moments.add(rows.iter().map(|row| (row.discs, 0)), control.simd());
        let decomposed = (moments.centred_gram() + Array2::<f64>::eye(COLUMNS)).eigh();
        let (spreads, axes) =
            decomposed.map_err(|cause| Error::failed(format!("logistic regression failed: {cause}")))?;

        let mut basis = Array2::eye(COLUMNS + 1);
        basis.slice_mut(s![..COLUMNS, ..COLUMNS]).assign(&axes);
        let means: Array1<f64> = (0..COLUMNS).map(|column| moments.mean(column)).collect();
        basis.slice_mut(s![COLUMNS, ..COLUMNS]).assign(&-means.dot(&axes));
        let scale = |(axis, class): (usize, usize)| {
            let prior = priors[class];
            let curvature = if axis < COLUMNS { prior * spreads[axis] + penalty } else { prior * count };
            curvature.sqrt().recip() as f32
        };
        Ok(Self {
            basis: basis.mapv(|entry| entry as f32),
            scales: Array2::from_shape_fn((COLUMNS + 1, scores.len()), scale),
            log_priors: priors.mapv(|prior| prior.ln() as f32),
        })
    }

    /// One row for each column and one for the intercept, with a weight for each class.
    fn weights(&self, point: &Array1<f32>) -> Array2<f32> {
        let point = point.view().into_shape_with_order(self.scales.dim()).expect("one value a scale");
        let mut weights = self.basis.dot(&(&point * &self.scales));
        weights.index_axis_mut(Axis(0), COLUMNS).scaled_add(1.0, &self.log_priors);
        weights
    }

    /// The gradient by the solver's point, from that by the weights.
    fn gradient(&self, by_weights: &Array2<f32>) -> Array1<f32> {
        (self.basis.t().dot(by_weights) * &self.scales).into_flat()
    }
}

#[derive(Clone)]
struct Evaluation {
    point: Array1<f32>,
    loss: f64,
    gradient: Array1<f32>,
}

struct Objective<'a> {
    /// This times half the squared weights is added to the loss.
    penalty: f64,
    coordinates: Coordinates,
    cross_entropy: RefCell<CrossEntropy>,
    control: &'a Control,
    /// The solver asks for the loss and the gradient apart, and they are computed together.
    latest: RefCell<Option<Evaluation>>,
    best: RefCell<Option<Evaluation>>,
}

impl Objective<'_> {
    fn evaluate(&self, point: &Array1<f32>) -> Result<Evaluation> {
        if let Some(latest) = self.latest.borrow().as_ref()
            && latest.point == point
        {
            return Ok(latest.clone());
        }
        self.control.stop_if_cancelled()?;
        let weights = self.coordinates.weights(point);
        // The penalty spares the intercepts.
        let mut gradient = weights.clone();
        gradient.row_mut(COLUMNS).fill(0.0);
        let penalty = self.penalty * gradient.mapv(|weight| f64::from(weight * weight)).sum() / 2.0;
        gradient *= self.penalty as f32;
        let cross_entropy =
            self.cross_entropy.borrow_mut().add_gradient(&weights, &mut gradient, self.control.simd());

        let loss = penalty + cross_entropy;
        let evaluation =
            Evaluation { point: point.clone(), loss, gradient: self.coordinates.gradient(&gradient) };
        if loss < self.best.borrow().as_ref().map_or(f64::INFINITY, |best| best.loss) {
            self.best.replace(Some(evaluation.clone()));
        }
        self.latest.replace(Some(evaluation.clone()));
        Ok(evaluation)
    }
}

impl CostFunction for &Objective<'_> {
    type Param = Array1<f32>;
    type Output = f32;

    fn cost(&self, point: &Array1<f32>) -> Result<f32, argmin::core::Error> {
        Ok(self.evaluate(point)?.loss as f32)
    }
}

impl Gradient for &Objective<'_> {
    type Param = Array1<f32>;
    type Gradient = Array1<f32>;

    fn gradient(&self, point: &Array1<f32>) -> Result<Array1<f32>, argmin::core::Error> {
        Ok(self.evaluate(point)?.gradient)
    }
}
