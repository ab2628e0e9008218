//! One batch of training, on every thread.
//!
//! First the threads share out the trajectories, and only read the weights. Then they share out the
//! weights, and each goes through all the batch's parts in order. The parts are cut without regard to
//! the threads, so the result does not depend on them.

use rayon::prelude::*;

use super::float::FloatNetwork;
use super::matrix::Matrix;
use super::optimiser::{Adagrad, AdagradRate, Adam};
use super::options::Pace;
use super::trace::Transposed;
use super::tracer::{Gradients, Tracer, TrajectoryFacts};
use super::trajectory::Trajectory;
use super::vocabulary::PlayerVocabulary;
use crate::base::random::{Purpose, Stream};
use crate::base::simd::Simd;
use crate::play::eval::network::Network;
use crate::play::eval::network::tile::{Tile, with_floats};

/// A batch's trajectories are traced in at most this many parts.
const MOST_PARTS: usize = 16;

/// Stands in for the typical squared gradient of a batch that has none.
const LEAST_SQUARE: f32 = 1e-6;

pub struct Trainer<'a> {
    network: FloatNetwork,
    vocabulary: &'a PlayerVocabulary,
    /// The trajectories trained on so far, counting each epoch's again.
    trajectories_done: u64,
    /// Its rates fall in a straight line to zero.
    pace: Pace,
    seed: u64,
    simd: Simd,
    /// Of each part of the latest batch.
    parts: Vec<Gradients>,
    /// A bit for each turn that it has ever traced.
    turns: u64,
    /// In the order of [`Matrix::ALL`].
    matrices: Vec<Adam>,
    shapes: Vec<Adagrad>,
}

/// Some weights, and their optimiser.
enum Update<'a> {
    Matrix(&'a mut Adam, &'a mut [Tile]),
    Shape(&'a mut Adagrad, &'a mut [Tile]),
}

impl<'a> Trainer<'a> {
    pub fn new(
        mut network: FloatNetwork,
        vocabulary: &'a PlayerVocabulary,
        pace: Pace,
        seed: u64,
        simd: Simd,
    ) -> Self {
        let weights = Matrix::ALL.into_iter().zip(Matrix::all_of(&mut network.layers));
        let matrices = weights.map(|(matrix, weights)| Adam::new(matrix, weights)).collect();
        let shapes = Adagrad::for_each_shape(pace.prior_sightings);
        Self {
            network,
            vocabulary,
            trajectories_done: 0,
            pace,
            seed,
            simd,
            parts: Vec::new(),
            turns: 0,
            matrices,
            shapes,
        }
    }

    /// `total` is the number of trajectories in the whole training, counting each epoch's again.
    pub fn train_batch(&mut self, trajectories: &[impl Trajectory], total: u64) {
        self.trace(trajectories);
        self.update(total.saturating_sub(self.trajectories_done) as f32 / total as f32);
        self.trajectories_done += trajectories.len() as u64;
    }

    /// `None` if the weights have diverged.
    pub fn finish(self) -> Option<Network> {
        self.network.quantised(self.turns, self.vocabulary.names.clone())
    }

    fn trace(&mut self, trajectories: &[impl Trajectory]) {
        let transposed = Transposed::new(&self.network.layers);
        let part_length = trajectories.len().div_ceil(MOST_PARTS);
        self.parts.resize_with(trajectories.len().div_ceil(part_length), Gradients::default);
        let parts = self.parts.par_iter_mut().zip(trajectories.par_chunks(part_length));
        let turns = parts.enumerate().with_max_len(1).map(|(part, (gradients, trajectories))| {
            let first = self.trajectories_done + (part * part_length) as u64;
            let mut turns = 0;
            Tracer::with(|tracer| {
                for (index, trajectory) in (first..).zip(trajectories) {
                    let facts = TrajectoryFacts {
                        label: trajectory.label(),
                        players: self.vocabulary.players(trajectory.pairing()),
                    };
                    let stream = Stream::new(Purpose::Network, self.seed, index);
                    trajectory.write_boards(&mut tracer.boards);
                    tracer.boards.retain(|board| self.pace.takes(index, board.turn()));
                    tracer.boards.iter().for_each(|board| turns |= 1 << board.turn());
                    tracer.add_trajectory(self.simd, &self.network, &transposed, facts, stream);
                }
                with_floats!(self.simd, |cpu| gradients.set(cpu, &self.network.layers, tracer.traces()));
            });
            turns
        });
        self.turns |= turns.reduce(|| 0, |some, others| some | others);
    }

    /// `share_left` is the share of the whole training that is still to come.
    fn update(&mut self, share_left: f32) {
        let batch = &self.parts;
        let squares = batch.iter().flat_map(|part| &part.squared_deltas);
        let typical_square = (squares.clone().sum::<f32>() / squares.count().max(1) as f32).max(LEAST_SQUARE);
        let embedding_rate = AdagradRate { rate: self.pace.embedding_rate * share_left, typical_square };
        let layer_rate = self.pace.layer_rate * share_left;

        let tiles = self.network.layers.tiles;
        let mut updates = Vec::new();
        for (adam, weights) in self.matrices.iter_mut().zip(Matrix::all_of(&mut self.network.layers)) {
            updates.push(Update::Matrix(adam, weights));
        }
        let mut embeddings = &mut self.network.embeddings[..];
        for shape in &mut self.shapes {
            let (own, later) = embeddings.split_at_mut(shape.slot_count() * tiles);
            updates.push(Update::Shape(shape, own));
            embeddings = later;
        }

        updates.into_par_iter().with_max_len(1).for_each(|update| match update {
            Update::Matrix(adam, weights) => {
                with_floats!(self.simd, |cpu| adam.step(cpu, tiles, batch, layer_rate, weights));
            }
            Update::Shape(shape, weights) => {
                with_floats!(self.simd, |cpu| shape.step(cpu, tiles, batch, embedding_rate, weights));
            }
        });
    }
}
