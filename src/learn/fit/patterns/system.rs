//! The normal equations of a pattern fit, solved by preconditioned conjugate gradients.

use ndarray::{Array1, Array2};
use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::{Simd, with_lanes};
use crate::learn::fit::cholesky::Cholesky;
use crate::learn::fit::features;
use crate::play::eval::features::{COUNT, SIDE};
use crate::play::eval::patterns::{ACTIVE, PatternInputs};

const MAX_STEPS: usize = 300;
/// A step that lowers the squared error by less than this share ends a fit.
const TOLERANCE: f64 = 1e-4;
/// The rows of one task. It does not depend on the threads, so neither does the rounding.
pub const TASK_ROWS: usize = 1 << 15;
const BLOCK_ROWS: usize = 256;
/// Black's edge is the intercept, and is all but free.
const INTERCEPT_PENALTY: f32 = 1.0;

const _: () = assert!(COUNT.is_multiple_of(8) && ACTIVE.is_multiple_of(4), "`predict` reads whole chunks");

pub struct EncodedRow {
    /// Its slots are indexes into the solver's vector.
    pub inputs: PatternInputs,
    /// Where its turn's feature weights start in that vector.
    pub dense_start: u32,
    /// The final score, from the side to move.
    pub target: i8,
}

impl EncodedRow {
    #[inline(always)]
    fn predict(&self, weights: &[f32]) -> f32 {
        // Several partial sums, so that each addition need not wait for the one before.
        let mut sums = [0.0; 8];
        let dense = weights[self.dense_start as usize..][..COUNT].as_chunks::<8>().0;
        for (features, weights) in self.inputs.features.as_chunks::<8>().0.iter().zip(dense) {
            for lane in 0..8 {
                sums[lane] += f32::from(features[lane]) * weights[lane];
            }
        }
        let mut sparse = 0.0;
        for slots in self.inputs.slots.as_chunks::<4>().0 {
            let [a, b, c, d] = slots.map(|slot| weights[slot as usize]);
            sparse += (a + b) + (c + d);
        }
        sparse + sums.iter().sum::<f32>()
    }

    #[inline(always)]
    fn add_to(&self, sums: &mut [f32], factor: f32) {
        for &slot in &self.inputs.slots {
            sums[slot as usize] += factor;
        }
        let dense = &mut sums[self.dense_start as usize..][..COUNT];
        for (sum, &feature) in dense.iter_mut().zip(&self.inputs.features) {
            *sum += factor * f32::from(feature);
        }
    }
}

pub fn absolute_error(rows: &[EncodedRow], weights: &[f32], simd: Simd) -> f64 {
    let task = |rows: &[EncodedRow]| {
        let mut error = 0.0;
        with_lanes!(simd, |_| for row in rows {
            error += f64::from((row.predict(weights) - f32::from(row.target)).abs());
        });
        error
    };
    rows.par_chunks(TASK_ROWS).map(task).collect::<Vec<_>>().iter().sum()
}

/// What one pass over the rows finds, for some residuals r.
struct Sweep {
    /// Xᵀr.
    sums: Vec<f32>,
    /// rᵀr.
    squares: f64,
}

impl Sweep {
    fn zero(length: usize) -> Self {
        Self { sums: vec![0.0; length], squares: 0.0 }
    }

    /// The residuals are X·`vector` - `target_share`·y.
    fn of(rows: &[EncodedRow], vector: &[f32], target_share: f32, simd: Simd) -> Self {
        let Self { mut sums, mut squares } = Self::zero(vector.len());
        // Reading and writing take turns by block, so that each has the cache to itself.
        for block in rows.chunks(BLOCK_ROWS) {
            let mut residuals = [0.0; BLOCK_ROWS];
            with_lanes!(simd, |_| for (residual, row) in residuals.iter_mut().zip(block) {
                *residual = row.predict(vector) - target_share * f32::from(row.target);
            });
            with_lanes!(simd, |_| for (&residual, row) in residuals.iter().zip(block) {
                row.add_to(&mut sums, residual);
                squares += f64::from(residual * residual);
            });
        }
        Self { sums, squares }
    }
}

/// The normal equations of some rows, with what is needed to precondition them.
pub struct NormalEquations<'a> {
    rows: &'a [EncodedRow],
    /// XᵀX of each turn's features. They are strongly correlated, so these are inverted whole.
    grams: Vec<Array2<f64>>,
    /// How often each sparse weight is used.
    uses: Vec<f32>,
    control: &'a Control,
}

impl<'a> NormalEquations<'a> {
    /// Those of no rows.
    pub fn new(turns: usize, weights: usize, control: &'a Control) -> Self {
        Self {
            rows: &[],
            grams: vec![Array2::zeros((COUNT, COUNT)); turns],
            uses: vec![0.0; weights],
            control,
        }
    }

    /// `rows` must start with those that the equations have.
    pub fn extend_to(&mut self, rows: &'a [EncodedRow]) -> Result<()> {
        let simd = self.control.simd();
        for added in rows[self.rows.len()..].chunks(TASK_ROWS) {
            self.control.stop_if_cancelled()?;
            let add_gram = |(turn, gram): (usize, &mut Array2<f64>)| {
                let of_turn = added.iter().filter(|row| row.dense_start as usize == turn * COUNT);
                *gram += &with_lanes!(simd, |_| features::gram(of_turn.map(|row| &row.inputs.features)));
            };
            let add_uses = || {
                for &slot in added.iter().flat_map(|row| &row.inputs.slots) {
                    self.uses[slot as usize] += 1.0;
                }
            };
            rayon::join(|| self.grams.par_iter_mut().enumerate().for_each(add_gram), add_uses);
        }
        self.rows = rows;
        Ok(())
    }

    /// Moves `weights` to the ridge solution, and says whether they got there.
    pub fn solve(&self, penalty: f32, weights: &mut [f32]) -> Result<bool> {
        let mut penalties = vec![penalty; weights.len()];
        for turn in 0..self.grams.len() {
            penalties[turn * COUNT + SIDE] = INTERCEPT_PENALTY;
        }
        let of_features: Array1<f64> = penalties[..COUNT].iter().copied().map(f64::from).collect();
        let diagonal = Array2::from_diag(&of_features);
        let factors: Vec<Cholesky> =
            self.grams.iter().map(|gram| Cholesky::new(&(gram + &diagonal))).collect();

        let Sweep { sums: mut gradient, squares: mut squared_error } =
            self.sweep(weights, 1.0, &penalties)?;
        let mut direction = vec![0.0; weights.len()];
        let mut last_size = f64::INFINITY;
        for _ in 0..MAX_STEPS {
            let mut next_direction = self.precondition(&gradient, &factors, penalty);
            let size = dot(&gradient, &next_direction);
            if size <= f64::EPSILON {
                return Ok(true);
            }
            add_scaled(&mut next_direction, (size / last_size) as f32, &direction);
            direction = next_direction;
            last_size = size;

            let curved = self.sweep(&direction, 0.0, &penalties)?.sums;
            let step = size / dot(&direction, &curved);
            add_scaled(weights, -step as f32, &direction);
            add_scaled(&mut gradient, -step as f32, &curved);
            squared_error -= step * size;
            // A floor of one disc a row stops a perfect fit from chasing rounding errors.
            if step * size < TOLERANCE * squared_error.max(self.rows.len() as f64) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The [`Sweep`] of all the rows, with the penalties' gradient added to its sums.
    fn sweep(&self, vector: &[f32], target_share: f32, penalties: &[f32]) -> Result<Sweep> {
        let task = |rows| {
            self.control.stop_if_cancelled()?;
            Ok(Sweep::of(rows, vector, target_share, self.control.simd()))
        };
        let parts: Vec<Sweep> = self.rows.par_chunks(TASK_ROWS).map(task).collect::<Result<_>>()?;
        let mut total = Sweep::zero(vector.len());
        for part in parts {
            add_scaled(&mut total.sums, 1.0, &part.sums);
            total.squares += part.squares;
        }
        for ((sum, value), penalty) in total.sums.iter_mut().zip(vector).zip(penalties) {
            *sum += value * penalty;
        }
        Ok(total)
    }

    /// Solves each turn's features exactly, and divides each sparse weight by its diagonal entry.
    fn precondition(&self, gradient: &[f32], factors: &[Cholesky], penalty: f32) -> Vec<f32> {
        let mut solved = Vec::with_capacity(gradient.len());
        for (factor, dense) in factors.iter().zip(gradient.chunks(COUNT)) {
            let dense: Vec<f64> = dense.iter().copied().map(f64::from).collect();
            solved.extend(factor.solve(&dense).into_iter().map(|value| value as f32));
        }
        let sparse = gradient.iter().zip(&self.uses).skip(solved.len());
        solved.extend(sparse.map(|(slope, uses)| slope / (uses + penalty)));
        solved
    }
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

fn add_scaled(values: &mut [f32], factor: f32, other: &[f32]) {
    for (value, other) in values.iter_mut().zip(other) {
        *value += factor * other;
    }
}
