//! The steps that follow a batch: Adam for the layers, and Adagrad for the embeddings.

use std::ops::Range;

use fearless_simd::Simd;

use super::matrix::Matrix;
use super::tracer::Gradients;
use crate::play::eval::network::layers::{context_tiles, input_bias};
use crate::play::eval::network::tile::Tile;
use crate::play::eval::patterns;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-3;

/// Keeps the running means of an unused weight from decaying into subnormal numbers, which are slow.
const TINY: f32 = 1e-20;

/// Adam, for one matrix.
pub struct Adam {
    matrix: Matrix,
    gradient: Vec<Tile>,
    means: Vec<Tile>,
    squares: Vec<Tile>,
    /// The share of `squares` that is still their starting zeros.
    unfilled: f32,
}

impl Adam {
    pub fn new(matrix: Matrix, weights: &[Tile]) -> Self {
        let zeros = vec![Tile::default(); weights.len()];
        Self { matrix, gradient: zeros.clone(), means: zeros.clone(), squares: zeros, unfilled: 1.0 }
    }

    #[inline(always)]
    pub fn step(
        &mut self,
        cpu: impl Simd,
        tiles: usize,
        batch: &[Gradients],
        rate: f32,
        weights: &mut [Tile],
    ) {
        self.gradient.fill(Tile::default());
        for part in batch {
            self.matrix.add_gradient(cpu, tiles, part, &mut self.gradient);
        }
        self.unfilled = self.unfilled * SQUARE_DECAY + TINY;
        let correction = 1.0 / (1.0 - self.unfilled);
        for (index, weights) in weights.iter_mut().enumerate() {
            let gradient = self.gradient[index].load(cpu);
            let mean = self.means[index].load(cpu) * MEAN_DECAY + gradient * (1.0 - MEAN_DECAY) + TINY;
            let new_square = gradient * gradient * (1.0 - SQUARE_DECAY);
            let square = self.squares[index].load(cpu) * SQUARE_DECAY + new_square + TINY;
            self.means[index].store(mean);
            self.squares[index].store(square);
            weights.increase(mean / ((square * correction).sqrt() + EPSILON) * -rate);
        }
    }
}

/// Adagrad, for the embeddings of one shape. Each embedding has one step size for all its numbers.
pub struct Adagrad {
    /// Among a position's slots, those of this shape.
    placements: Range<usize>,
    first_slot: usize,
    /// For each embedding, the sum of its squared gradients, in units of a typical one.
    squares: Vec<f32>,
    /// For each use of an embedding in one part of a batch.
    steps: Vec<f32>,
}

/// What sets the size of Adagrad's steps in one batch.
#[derive(Clone, Copy)]
pub struct AdagradRate {
    pub rate: f32,
    /// The batch's mean of [`Trace::squared_delta`](super::trace::Trace::squared_delta).
    pub typical_square: f32,
}

impl Adagrad {
    /// One for each shape, in the order of their slots.
    pub fn for_each_shape(prior_sightings: f32) -> Vec<Self> {
        let mut shapes: Vec<Self> = Vec::new();
        for alike in patterns::slot_ranges().chunk_by(|a, b| a == b) {
            let start = shapes.last().map_or(0, |shape| shape.placements.end);
            let squares = vec![prior_sightings; alike[0].len()];
            shapes.push(Self {
                placements: start..start + alike.len(),
                first_slot: alike[0].start,
                squares,
                steps: Vec::new(),
            });
        }
        shapes
    }

    pub fn slot_count(&self) -> usize {
        self.squares.len()
    }

    /// Takes a step for each use of an embedding, in order. `embeddings` are this shape's.
    #[inline(always)]
    pub fn step(
        &mut self,
        cpu: impl Simd,
        tiles: usize,
        batch: &[Gradients],
        size: AdagradRate,
        embeddings: &mut [Tile],
    ) {
        let rate = size.rate / size.typical_square.sqrt();
        let per_typical = 1.0 / size.typical_square;
        let Self { placements, first_slot, squares, steps } = self;
        let (first_slot, squares) = (*first_slot, &mut squares[..]);
        for part in batch {
            // Each loop does one thing, so that the roots are vectorised and the look-ups overlap.
            steps.resize(part.slots.len() * placements.len(), 0.0);
            let rows = part.slots.iter().zip(&part.squared_deltas);
            for ((slots, square), steps) in rows.zip(steps.chunks_exact_mut(placements.len())) {
                let square = square * per_typical;
                for (&slot, step) in slots[placements.clone()].iter().zip(steps) {
                    let sum = &mut squares[slot as usize - first_slot];
                    *sum += square;
                    *step = *sum;
                }
            }
            for step in steps.iter_mut() {
                *step = -rate / step.sqrt();
            }
            for tile in 0..tiles {
                let rows = part.slots.iter().zip(part.deltas.chunks_exact(context_tiles(tiles)));
                for ((slots, deltas), steps) in rows.zip(steps.chunks_exact(placements.len())) {
                    let delta = deltas[input_bias(tile)].load(cpu);
                    for (&slot, &step) in slots[placements.clone()].iter().zip(steps) {
                        embeddings[(slot as usize - first_slot) * tiles + tile].increase(delta * step);
                    }
                }
            }
        }
    }
}
