//! Fits a rule to some choices: Newton's method for the weights, and expectation-maximisation for the share
//! of random moves.

use std::ops::Range;

use ndarray::Array2;

use super::design::Design;
use crate::learn::fit::cholesky::Cholesky;
use crate::play::model::playout::features::Term;
use crate::play::model::playout::policy::Rule;

/// Just enough to stop the weights of a player that never errs.
const PENALTY: f64 = 1e-3;

/// No move is impossible, or one surprise would rule a player out.
const LEAST_RANDOM_SHARE: f64 = 1e-4;
const FIRST_RANDOM_SHARE: f64 = 0.02;

const MOST_STEPS: usize = 60;
const MOST_HALVINGS: usize = 12;

/// A step that gains less than this for each choice is the last.
const TOLERANCE: f64 = 3e-5;

/// A move that is less likely than this adds nothing to the curvature.
const NEGLIGIBLE: f64 = 1e-7;

#[derive(Clone)]
pub struct Softmax {
    pub weights: Vec<f64>,
    /// Zero stays zero, which makes the loss convex.
    random_share: f64,
}

/// Where Newton's method would go next.
struct Step {
    change: Vec<f64>,
    /// How far the loss should fall.
    gain: f64,
    random_share: f64,
}

impl Softmax {
    /// One that makes no random moves. The weights that are not given are zero.
    pub fn pure(weights: &[f64], design: &Design) -> Self {
        let mut weights = weights.to_vec();
        weights.resize(design.width, 0.0);
        Self { weights, random_share: 0.0 }
    }

    pub fn mixed(design: &Design) -> Self {
        Self { weights: vec![0.0; design.width], random_share: FIRST_RANDOM_SHARE }
    }

    /// The best that it leads to, and its loss.
    pub fn fitted(mut self, design: &Design) -> (Self, f64) {
        let mut loss = self.loss(design);
        for _ in 0..MOST_STEPS {
            let step = self.step(design);
            let tries = (0..MOST_HALVINGS).map(|halvings| {
                let moved = |(weight, change): (&f64, &f64)| weight + change / f64::from(1 << halvings);
                let weights = self.weights.iter().zip(&step.change).map(moved).collect();
                let next = Self { weights, random_share: step.random_share };
                (next.loss(design), next)
            });
            let Some((lower, next)) = tries.into_iter().find(|(lower, _)| *lower <= loss) else { break };
            let is_last = loss - lower < TOLERANCE * design.choices.len() as f64;
            (self, loss) = (next, lower);
            if is_last {
                break;
            }
        }
        (self, loss)
    }

    /// How far one step should lower the loss.
    pub fn promise(&self, design: &Design) -> f64 {
        self.step(design).gain
    }

    pub fn rule(&self, design: &Design) -> Rule {
        let weights =
            |feature| self.weights[design.columns(feature)].iter().map(|&weight| weight as f32).collect();
        let terms =
            design.features.iter().map(|&feature| Term { feature, weights: weights(feature) }).collect();
        Rule { terms, random_share: self.random_share as f32 }
    }

    /// Minus the log of the chance of all the choices, plus the penalty.
    pub fn loss(&self, design: &Design) -> f64 {
        let mut chances = Vec::new();
        let mut loss = PENALTY / 2.0 * dot(&self.weights, &self.weights);
        for rows in &design.choices {
            let taken = self.chances(design, rows.clone(), &mut chances);
            loss -= self.with_random_moves(taken, rows.len()).ln();
        }
        loss
    }

    /// Gives each move its chance under the softmax alone, and returns that of the move that was made.
    fn chances(&self, design: &Design, rows: Range<usize>, chances: &mut Vec<f64>) -> f64 {
        chances.clear();
        chances.extend(rows.map(|row| dot(design.row(row), &self.weights)));
        let top = chances.iter().copied().fold(0.0, f64::max);
        chances.iter_mut().for_each(|score| *score = (*score - top).exp());
        let total: f64 = chances.iter().sum();
        chances.iter_mut().for_each(|weight| *weight /= total);
        (-top).exp() / total
    }

    fn with_random_moves(&self, chance: f64, moves: usize) -> f64 {
        (chance * (1.0 - self.random_share) + self.random_share / moves as f64).max(f64::MIN_POSITIVE)
    }

    fn step(&self, design: &Design) -> Step {
        let width = design.width;
        let mut descent: Vec<f64> = self.weights.iter().map(|weight| -PENALTY * weight).collect();
        // Its lower triangle.
        let mut curvature = vec![0.0; width * width];
        let mut add_square = |row: &[f64], times: f64| {
            for (at, &value) in row.iter().enumerate().filter(|(_, value)| **value != 0.0) {
                add_multiple(&mut curvature[at * width..][..=at], times * value, row);
            }
        };
        let mut all_meant = 0.0;
        let mut chances = Vec::new();
        let mut mean = vec![0.0; width];
        for rows in &design.choices {
            let taken = self.chances(design, rows.clone(), &mut chances);
            // The chance that the move came from the softmax, and was not a random one.
            let meant = taken * (1.0 - self.random_share) / self.with_random_moves(taken, rows.len());
            all_meant += meant;
            mean.fill(0.0);
            for (row, &chance) in rows.clone().zip(&chances).filter(|(_, chance)| **chance > NEGLIGIBLE) {
                add_multiple(&mut mean, chance, design.row(row));
                add_square(design.row(row), meant * chance);
            }
            add_square(&mean, -meant);
            add_multiple(&mut descent, -meant, &mean);
        }
        let entry =
            |(a, b): (usize, usize)| curvature[a.max(b) * width + a.min(b)] + PENALTY * f64::from(a == b);
        let change = Cholesky::new(&Array2::from_shape_fn((width, width), entry)).solve(&descent);
        let random_share = (1.0 - all_meant / design.choices.len() as f64).max(LEAST_RANDOM_SHARE);
        Step {
            gain: dot(&change, &descent) / 2.0,
            change,
            random_share: if self.random_share == 0.0 { 0.0 } else { random_share },
        }
    }
}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline]
fn add_multiple(sums: &mut [f64], times: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += times * value;
    }
}
