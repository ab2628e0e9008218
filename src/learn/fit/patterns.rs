//! `patterns`: sparse ridge regression on pattern weights and features, by conjugate gradients.

use ndarray::Array2;
use rayon::prelude::*;

use super::cholesky::Cholesky;
use super::{Fit, features};
use crate::base::simd::{Simd, with_lanes};
use crate::learn::row::Row;
use crate::play::eval::features::{COUNT, SIDE};
use crate::play::eval::patterns::{self, ACTIVE, Encoded, PatternWeights};
use crate::play::eval::predictor::Predictor;

/// Tried from the first, each fit starting from the last, until the validation error rises.
const PENALTIES: [f32; 8] = [3000.0, 1000.0, 400.0, 150.0, 60.0, 25.0, 10.0, 3.0];
/// With more rows than this, the two strongest penalties are not worth their time.
const MANY_ROWS: usize = 200_000;
const MAX_STEPS: usize = 300;
/// A step that lowers the squared error by less than this share ends a fit.
const TOLERANCE: f64 = 1e-4;
/// The rows of one task. It does not depend on the threads, so neither does the rounding.
const TASK_ROWS: usize = 1 << 15;
const BLOCK_ROWS: usize = 256;

const _: () = assert!(COUNT.is_multiple_of(8) && ACTIVE.is_multiple_of(4), "`predict` reads whole chunks");

struct Example {
    /// Its slots are indexes into the solver's vector.
    position: Encoded,
    /// Where its turn's feature weights start in that vector.
    dense: u32,
    /// The final score, from the side to move.
    target: i8,
}

impl Example {
    #[inline(always)]
    fn predict(&self, weights: &[f32]) -> f32 {
        // Several partial sums, so that each addition need not wait for the one before.
        let mut sums = [0.0; 8];
        let dense = weights[self.dense as usize..][..COUNT].as_chunks::<8>().0;
        for (features, weights) in self.position.features.as_chunks::<8>().0.iter().zip(dense) {
            (0..8).for_each(|at| sums[at] += f32::from(features[at]) * weights[at]);
        }
        let mut sparse = 0.0;
        for slots in self.position.slots.as_chunks::<4>().0 {
            let [a, b, c, d] = slots.map(|slot| weights[slot as usize]);
            sparse += (a + b) + (c + d);
        }
        sparse + sums.iter().sum::<f32>()
    }

    #[inline(always)]
    fn add_to(&self, sums: &mut [f32], factor: f32) {
        for &slot in &self.position.slots {
            sums[slot as usize] += factor;
        }
        for (sum, &feature) in sums[self.dense as usize..][..COUNT].iter_mut().zip(&self.position.features) {
            *sum += factor * f32::from(feature);
        }
    }
}

/// The rows may be from several turns, which then share their pattern weights.
pub fn fit(rows: &[Row], simd: Simd) -> Fit {
    let mut rows: Vec<&Row> = rows.iter().filter(|row| row.to_move.is_some()).collect();
    rows.sort_by_key(|row| row.validation);
    let turns: std::collections::BTreeSet<u8> = rows.iter().map(|row| row.turn()).collect();
    let turns: Vec<u8> = turns.into_iter().collect();
    if turns.is_empty() {
        return Predictor::Patterns(PatternWeights { sparse: Vec::new(), turns: Vec::new() }).into();
    }
    let (examples, slots) = encode(&rows, &turns, simd);
    let (fitting, validation) = examples.split_at(rows.partition_point(|row| !row.validation));
    let mut weights = vec![0.0; turns.len() * COUNT + slots.len()];

    let mut system = System::new(fitting, turns.len(), weights.len(), simd);
    let (mut penalty, mut least_error) = (PENALTIES[0], f64::INFINITY);
    for &candidate in &PENALTIES[if fitting.len() > MANY_ROWS { 2 } else { 0 }..] {
        let mut trial = weights.clone();
        system.solve(candidate, &mut trial);
        let error = absolute_error(validation, &trial, simd);
        if error >= least_error {
            break;
        }
        (penalty, least_error, weights) = (candidate, error, trial);
    }
    system.extend_to(&examples);
    let converged = system.solve(penalty, &mut weights);

    let (dense, used) = weights.split_at(turns.len() * COUNT);
    let mut sparse = vec![0.0; patterns::weight_count()];
    slots.iter().zip(used).for_each(|(&slot, &weight)| sparse[slot as usize] = weight);
    let turns = turns.into_iter().zip(dense.chunks(COUNT).map(<[f32]>::to_vec)).collect();
    Fit {
        predictor: Predictor::Patterns(PatternWeights { sparse, turns }),
        penalty: Some(penalty.into()),
        converged,
    }
}

/// The examples, and the slots that they use. Those are numbered as they first occur, which leaves
/// out the unused ones and puts the common ones together in the cache.
fn encode(rows: &[&Row], turns: &[u8], simd: Simd) -> (Vec<Example>, Vec<u32>) {
    let example = |row: &&Row| {
        let position = with_lanes!(simd, |_| Encoded::new(&row.board()));
        let dense = (turns.partition_point(|&turn| turn < row.turn()) * COUNT) as u32;
        Example { dense, target: row.last_score * position.features[SIDE], position }
    };
    let mut examples: Vec<Example> = rows.par_iter().map(example).collect();
    let (mut indexes, mut used) = (vec![0; patterns::weight_count()], Vec::new());
    for example in &mut examples {
        for slot in &mut example.position.slots {
            let index = &mut indexes[*slot as usize];
            if *index == 0 {
                *index = (turns.len() * COUNT + used.len()) as u32;
                used.push(*slot);
            }
            *slot = *index;
        }
    }
    (examples, used)
}

fn absolute_error(examples: &[Example], weights: &[f32], simd: Simd) -> f64 {
    let task = |examples: &[Example]| {
        let mut error = 0.0;
        with_lanes!(simd, |_| for example in examples {
            error += f64::from((example.predict(weights) - f32::from(example.target)).abs());
        });
        error
    };
    examples.par_chunks(TASK_ROWS).map(task).collect::<Vec<_>>().iter().sum()
}

/// The normal equations of some examples, with what is needed to precondition them.
struct System<'a> {
    examples: &'a [Example],
    /// XᵀX of each turn's features. They are strongly correlated, so these are inverted whole.
    grams: Vec<Array2<f64>>,
    /// How often each sparse weight is used.
    uses: Vec<f32>,
    simd: Simd,
}

impl<'a> System<'a> {
    fn new(examples: &'a [Example], turns: usize, weights: usize, simd: Simd) -> Self {
        let mut system = Self {
            examples: &[],
            grams: vec![Array2::zeros((COUNT, COUNT)); turns],
            uses: vec![0.0; weights],
            simd,
        };
        system.extend_to(examples);
        system
    }

    /// `examples` must start with those that the system has.
    fn extend_to(&mut self, examples: &'a [Example]) {
        let (added, simd) = (&examples[self.examples.len()..], self.simd);
        let add_grams = || {
            self.grams.par_iter_mut().enumerate().for_each(|(turn, gram)| {
                let of_turn = added.iter().filter(|example| example.dense as usize == turn * COUNT);
                *gram +=
                    &with_lanes!(simd, |_| features::gram(of_turn.map(|example| &example.position.features)));
            });
        };
        let add_uses = || {
            added
                .iter()
                .flat_map(|example| example.position.slots)
                .for_each(|slot| self.uses[slot as usize] += 1.0)
        };
        rayon::join(add_grams, add_uses);
        self.examples = examples;
    }

    /// Xᵀ(X·`weights` - `share`·y), and the sum of the squares of what is in the brackets.
    fn sweep(&self, weights: &[f32], share: f32) -> (Vec<f32>, f64) {
        let task = |examples: &[Example]| {
            let (mut sums, mut squares) = (vec![0.0; weights.len()], 0.0);
            // Reading and writing take turns by block, so that each has the cache to itself.
            for block in examples.chunks(BLOCK_ROWS) {
                let mut errors = [0.0; BLOCK_ROWS];
                with_lanes!(self.simd, |_| for (error, example) in errors.iter_mut().zip(block) {
                    *error = example.predict(weights) - share * f32::from(example.target);
                });
                with_lanes!(self.simd, |_| for (&error, example) in errors.iter().zip(block) {
                    example.add_to(&mut sums, error);
                    squares += f64::from(error * error);
                });
            }
            (sums, squares)
        };
        let (mut sums, mut squares) = (vec![0.0; weights.len()], 0.0);
        for (part, part_squares) in self.examples.par_chunks(TASK_ROWS).map(task).collect::<Vec<_>>() {
            add_scaled(&mut sums, 1.0, &part);
            squares += part_squares;
        }
        (sums, squares)
    }

    /// Moves `weights` to the ridge solution, and says whether they got there.
    fn solve(&self, penalty: f32, weights: &mut [f32]) -> bool {
        let dense = self.grams.len() * COUNT;
        // Black's edge is the intercept, and is all but free.
        let penalties: Vec<f32> = (0..weights.len())
            .map(|at| if at < dense && at % COUNT == SIDE { 1.0 } else { penalty })
            .collect();
        let diagonal = Array2::from_diag(
            &penalties[..COUNT].iter().map(|&penalty| f64::from(penalty)).collect::<ndarray::Array1<_>>(),
        );
        let blocks: Vec<Cholesky> =
            self.grams.iter().map(|gram| Cholesky::new(&(gram + &diagonal))).collect();
        let precondition = |gradient: &[f32]| -> Vec<f32> {
            let solve = |(block, part): (&Cholesky, &[f32])| {
                block.solve(&part.iter().map(|&value| value.into()).collect::<Vec<_>>())
            };
            let solved = blocks.iter().zip(gradient.chunks(COUNT)).flat_map(solve).map(|value| value as f32);
            solved.chain((dense..gradient.len()).map(|at| gradient[at] / (self.uses[at] + penalty))).collect()
        };
        let penalised_sweep = |vector: &[f32], share| {
            let (mut sums, squares) = self.sweep(vector, share);
            sums.iter_mut()
                .zip(vector)
                .zip(&penalties)
                .for_each(|((sum, value), penalty)| *sum += value * penalty);
            (sums, squares)
        };

        let (mut gradient, mut squared_error) = penalised_sweep(weights, 1.0);
        let (mut direction, mut last_size) = (vec![0.0; weights.len()], f64::INFINITY);
        for _ in 0..MAX_STEPS {
            let mut next = precondition(&gradient);
            let size = dot(&gradient, &next);
            if size <= f64::EPSILON {
                return true;
            }
            add_scaled(&mut next, (size / last_size) as f32, &direction);
            (direction, last_size) = (next, size);
            let (curved, _) = penalised_sweep(&direction, 0.0);
            let step = size / dot(&direction, &curved);
            add_scaled(weights, -step as f32, &direction);
            add_scaled(&mut gradient, -step as f32, &curved);
            squared_error -= step * size;
            // A floor of one disc a row stops a perfect fit from chasing rounding errors.
            if step * size < TOLERANCE * squared_error.max(self.examples.len() as f64) {
                return true;
            }
        }
        false
    }
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

fn add_scaled(values: &mut [f32], factor: f32, other: &[f32]) {
    values.iter_mut().zip(other).for_each(|(value, other)| *value += factor * other);
}
