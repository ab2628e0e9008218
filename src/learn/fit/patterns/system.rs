//! The normal equations of a pattern fit, solved by preconditioned conjugate gradients.

use std::iter;

use ndarray::{Array1, Array2};
use rayon::prelude::*;

use super::rows::{Design, EncodedRow};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::{Simd, with_lanes};
use crate::learn::fit::cholesky::Cholesky;
use crate::learn::fit::features;
use crate::play::eval::features::{COUNT, SIDE};
use crate::play::eval::network::tile::with_floats;

const MAX_STEPS: usize = 300;
/// The rows are cut into tasks without regard to the threads, so these do not change the rounding.
const MOST_TASKS: usize = 16;
const FEWEST_TASK_ROWS: usize = 4096;
/// The weights whose sums one thread gathers from the tasks at a time.
const GATHERED_WEIGHTS: usize = 4096;
/// The preconditioner need not be exact, so it takes a sample of a turn that has many times these rows.
const GRAM_ROWS: usize = 20_000;
/// So many rows stay in the first-level cache while each group of their slots is read.
const BLOCK_ROWS: usize = 128;
/// Black's edge is the intercept, and is all but free.
const INTERCEPT_PENALTY: f32 = 1.0;

/// The summed error on the validation rows.
pub fn absolute_error(design: &Design, weights: &[f32], simd: Simd) -> f64 {
    let weights = &padded(design, weights);
    let task = |rows: &[EncodedRow]| {
        let mut error = 0.0;
        let mut predictions = [0.0; BLOCK_ROWS];
        for block in rows.chunks(BLOCK_ROWS) {
            with_floats!(simd, |cpu| design.predict(cpu, block, weights, &mut predictions));
            for (row, prediction) in block.iter().zip(predictions) {
                error += f64::from((prediction - row.target).abs());
            }
        }
        error
    };
    design.rows[design.fitting..].par_chunks(FEWEST_TASK_ROWS).map(task).collect::<Vec<_>>().iter().sum()
}

fn padded(design: &Design, vector: &[f32]) -> Vec<f32> {
    let mut padded = Vec::with_capacity(design.padded_count());
    padded.extend(vector);
    padded.resize(design.padded_count(), 0.0);
    padded
}

/// What one pass over the rows finds, for some residuals r.
struct Sweep {
    /// Xᵀr.
    sums: Vec<f32>,
    /// rᵀr.
    squares: f64,
}

impl Sweep {
    /// The residuals are X·`vector` - `target_share`·y. `vector` is [`padded`].
    fn of(design: &Design, rows: &[EncodedRow], vector: &[f32], target_share: f32, simd: Simd) -> Self {
        let mut sums = vec![0.0; vector.len()];
        let mut squares = 0.0;
        let mut factors = [0.0; BLOCK_ROWS];
        let mut blocks = rows.chunks(BLOCK_ROWS).peekable();
        while let Some(block) = blocks.next() {
            with_floats!(simd, |cpu| design.predict(cpu, block, vector, &mut factors));
            for (factor, row) in factors.iter_mut().zip(block) {
                let residual = *factor - target_share * row.target;
                *factor = row.copies * residual;
                squares += f64::from(*factor * residual);
            }
            let next = blocks.peek().copied().unwrap_or_default();
            with_lanes!(simd, |_| design.add_to(block, &factors, &mut sums, next));
        }
        Self { sums, squares }
    }
}

/// The normal equations of some rows, with what is needed to precondition them.
pub struct NormalEquations<'a> {
    design: &'a Design,
    rows: &'a [EncodedRow],
    /// XᵀX of each turn's features. They are strongly correlated, so these are inverted whole.
    grams: Vec<Array2<f64>>,
    /// How often each sparse weight is used.
    uses: Vec<f32>,
    control: &'a Control,
}

impl<'a> NormalEquations<'a> {
    /// Those of no rows.
    pub fn new(design: &'a Design, control: &'a Control) -> Self {
        let grams = vec![Array2::zeros((COUNT, COUNT)); design.turns.len()];
        Self { design, rows: &[], grams, uses: vec![0.0; design.weight_count()], control }
    }

    /// The number of observations that its rows stand for.
    fn observations(&self) -> usize {
        self.rows.len() + self.design.merged
    }

    /// Takes in the design's rows up to `end`.
    pub fn extend_to(&mut self, end: usize) -> Result<()> {
        let Self { design, control, .. } = *self;
        let stride = (design.rows.len() / design.turns.len() / GRAM_ROWS).max(1);
        let task = |rows: &[EncodedRow]| {
            control.stop_if_cancelled()?;
            let gram = |turn: usize| {
                let of_turn = rows.iter().filter(|row| usize::from(row.turn_index) == turn);
                let all = of_turn.flat_map(|row| iter::repeat_n(&row.features, row.copies as usize));
                with_lanes!(control.simd(), |_| features::gram(all.step_by(stride))) * stride as f64
            };
            let mut uses = vec![0.0; design.padded_count()];
            for block in rows.chunks(BLOCK_ROWS) {
                design.add_to(block, &Vec::from_iter(block.iter().map(|row| row.copies)), &mut uses, &[]);
            }
            Ok((Vec::from_iter((0..design.turns.len()).map(gram)), uses))
        };
        for (grams, uses) in
            tasks(&design.rows[self.rows.len()..end]).map(task).collect::<Result<Vec<_>>>()?
        {
            self.grams.iter_mut().zip(&grams).for_each(|(total, gram)| *total += gram);
            add_scaled(&mut self.uses, 1.0, &uses);
        }
        self.rows = &design.rows[..end];
        Ok(())
    }

    /// Moves `weights` to the ridge solution, and says whether they got there: to a step that lowers
    /// the squared error by a smaller share than `tolerance`.
    pub fn solve(&self, penalty: f32, tolerance: f64, weights: &mut [f32]) -> Result<bool> {
        let mut penalties = vec![penalty; weights.len()];
        for turn in 0..self.grams.len() {
            penalties[turn * COUNT + SIDE] = INTERCEPT_PENALTY;
        }
        let of_features: Array1<f64> = penalties[..COUNT].iter().copied().map(f64::from).collect();
        let diagonal = Array2::from_diag(&of_features);
        let factors: Vec<Cholesky> =
            self.grams.iter().map(|gram| Cholesky::new(&(gram + &diagonal))).collect();

        let Sweep { sums: mut gradient, squares } = self.sweep(weights, 1.0, &penalties)?;
        let mut squared_error = squares + self.design.squares_within_rows;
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
            if step * size < tolerance * squared_error.max(self.observations() as f64) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The [`Sweep`] of all the rows, with the penalties' gradient added to its sums.
    fn sweep(&self, vector: &[f32], target_share: f32, penalties: &[f32]) -> Result<Sweep> {
        let padded = padded(self.design, vector);
        let task = |rows| {
            self.control.stop_if_cancelled()?;
            Ok(Sweep::of(self.design, rows, &padded, target_share, self.control.simd()))
        };
        let parts: Vec<Sweep> = tasks(self.rows).map(task).collect::<Result<_>>()?;
        let mut sums: Vec<f32> =
            vector.iter().zip(penalties).map(|(value, penalty)| value * penalty).collect();
        sums.par_chunks_mut(GATHERED_WEIGHTS).enumerate().for_each(|(chunk, sums)| {
            for part in &parts {
                add_scaled(sums, 1.0, &part.sums[chunk * GATHERED_WEIGHTS..]);
            }
        });
        Ok(Sweep { sums, squares: parts.iter().map(|part| part.squares).sum() })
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

fn tasks(rows: &[EncodedRow]) -> impl IndexedParallelIterator<Item = &[EncodedRow]> {
    // A power of two shares out evenly on most machines.
    let count = 1 << (rows.len() / FEWEST_TASK_ROWS).clamp(1, MOST_TASKS).ilog2();
    rows.par_chunks(rows.len().div_ceil(count).max(1))
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    // Several partial sums, so that each addition need not wait for the one before.
    let mut sums = [0.0; 8];
    for (a, b) in a.chunks(8).zip(b.chunks(8)) {
        for ((sum, &a), &b) in sums.iter_mut().zip(a).zip(b) {
            *sum += f64::from(a) * f64::from(b);
        }
    }
    sums.iter().sum()
}

fn add_scaled(values: &mut [f32], factor: f32, other: &[f32]) {
    for (value, other) in values.iter_mut().zip(other) {
        *value += factor * other;
    }
}
