//! The network as it is trained, with floats for its embeddings.

use rayon::prelude::*;

use super::trajectory::Trajectory;
use crate::base::random::Stream;
use crate::play::eval::features::{self, Features};
use crate::play::eval::network::context::{ContextLayout, SHARED_ROW, turn_row};
use crate::play::eval::network::layers::{Layers, OUTPUT, input_bias, shortcut};
use crate::play::eval::network::tile::{TILE, Tile};
use crate::play::eval::network::{Network, STEPS_PER_UNIT};
use crate::play::eval::patterns;
use crate::rules::othello::MAX_TURNS;

/// The features are counts. Less their means and times this, they spread by about 1.
const FEATURE_SCALE: f32 = 0.25;

/// The features' means are taken from about this many rows.
const ROWS_FOR_MEANS: usize = 30_000;

/// The largest first weight, where a layer's size does not set it.
const FIRST_WEIGHT: f32 = 0.2;

pub struct FloatNetwork {
    /// The tiles of each pattern, one pattern after another.
    pub embeddings: Vec<Tile>,
    pub layers: Layers,
    pub layout: ContextLayout,
    /// For each turn.
    feature_means: Vec<[f32; features::COUNT]>,
}

impl FloatNetwork {
    /// An untrained network, scaled to suit these trajectories.
    pub fn new(
        tiles: usize,
        layout: ContextLayout,
        trajectories: &[impl Trajectory],
        stream: &mut Stream,
    ) -> Self {
        let mut layers = Layers::zeros(tiles, layout.row_count());
        // A variance of 1 over the number of inputs.
        let of_layer = |inputs: usize| (3.0 / inputs as f32).sqrt();
        randomise(&mut layers.features, FIRST_WEIGHT, stream);
        randomise(&mut layers.first, of_layer(tiles * TILE), stream);
        randomise(&mut layers.second, of_layer(TILE), stream);
        for part in (0..tiles).map(shortcut).chain([OUTPUT]) {
            randomise(&mut layers.context_row_mut(SHARED_ROW)[part..=part], FIRST_WEIGHT, stream);
        }
        let embeddings = vec![Tile::default(); patterns::weight_count() * tiles];
        Self { embeddings, layers, layout, feature_means: feature_means(trajectories) }
    }

    #[inline(always)]
    pub fn scaled_features(&self, counts: &Features, turn: u8) -> [f32; features::COUNT] {
        let mut scaled = self.feature_means[usize::from(turn)];
        for (value, &count) in scaled.iter_mut().zip(counts) {
            *value = (f32::from(count) - *value) * FEATURE_SCALE;
        }
        scaled
    }

    /// `turns` has a bit for each turn that it was trained on. `None` if its weights have diverged.
    pub fn quantised(&self, turns: u64, players: Vec<String>) -> Option<Network> {
        // A stored network takes plain counts, so the scale goes into the features' weights, and
        // each turn's means into its bias.
        let mut layers = self.layers.clone();
        for weight in layers.features.iter_mut().flat_map(|tile| &mut tile.0) {
            *weight *= FEATURE_SCALE;
        }
        for tile in 0..layers.tiles {
            let matrix = layers.feature_matrix(tile).to_vec();
            for (turn, means) in self.feature_means.iter().enumerate() {
                let biases = &mut layers.context_row_mut(turn_row(turn))[input_bias(tile)];
                for (mean, weights) in means.iter().zip(&matrix) {
                    for (bias, weight) in biases.0.iter_mut().zip(weights.0) {
                        *bias -= mean * weight;
                    }
                }
            }
        }
        let quantise = |tile: &Tile| tile.0.map(|weight| (weight * STEPS_PER_UNIT).round() as i16);
        Network::new(self.embeddings.par_iter().map(quantise).collect(), layers, turns, players)
    }
}

/// Draws each weight evenly from `-largest` to `largest`.
pub fn randomise(tiles: &mut [Tile], largest: f32, stream: &mut Stream) {
    for weight in tiles.iter_mut().flat_map(|tile| &mut tile.0) {
        *weight = (stream.draw() as f32 / (1u32 << 31) as f32 - 1.0) * largest;
    }
}

/// The constant and the side to move keep their values.
fn feature_means(trajectories: &[impl Trajectory]) -> Vec<[f32; features::COUNT]> {
    let mut means = vec![[0.0; features::COUNT]; MAX_TURNS];
    let mut seen = [0.0; MAX_TURNS];
    let mut boards = Vec::new();
    let mut rows = 0;
    for trajectory in trajectories {
        if rows >= ROWS_FOR_MEANS {
            break;
        }
        trajectory.write_boards(&mut boards);
        rows += boards.len();
        for board in &boards {
            let turn = usize::from(board.turn());
            seen[turn] += 1.0;
            let counts = features::features(board.mover, board.waiter, 0);
            for (mean, count) in means[turn][..features::CONSTANT].iter_mut().zip(counts) {
                *mean += (f32::from(count) - *mean) / seen[turn];
            }
        }
    }
    means
}
