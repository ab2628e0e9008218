//! All of the network but its embeddings. Training and prediction share this forward pass.

use fearless_simd::Simd;

use super::context::ContextRows;
use super::tile::{Floats, TILE, Tile, weighted_sum};
use crate::play::eval::features;

/// The most tiles in an embedding.
pub const MOST_TILES: usize = 4;

/// The discs in one unit of the output, which keeps the weights near 1.
pub const OUTPUT_DISCS: f32 = 16.0;

// The tiles of a context: the biases of the two hidden layers, the output's weights on the second,
// and then two for each tile of the embedding.
pub const FIRST_BIAS: usize = 0;
pub const SECOND_BIAS: usize = 1;
pub const OUTPUT: usize = 2;

pub const fn input_bias(tile: usize) -> usize {
    OUTPUT + 1 + 2 * tile
}

/// The output's weights on the input itself, which go round the hidden layers.
pub const fn shortcut(tile: usize) -> usize {
    input_bias(tile) + 1
}

pub const fn context_tiles(tiles: usize) -> usize {
    input_bias(tiles)
}

/// A network that is narrower than the widest uses only the start of one of these.
pub type Context = [Tile; context_tiles(MOST_TILES)];

/// Each matrix is a run of tiles: the weights of one of its inputs on 32 outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Layers {
    /// The width of an embedding, in tiles.
    pub tiles: usize,
    /// For each tile of the input, a matrix from the features.
    pub features: Vec<Tile>,
    /// From the input to the first hidden layer.
    pub first: Vec<Tile>,
    /// From the first hidden layer to the second.
    pub second: Vec<Tile>,
    /// The rows of the table of contexts, one after another.
    pub contexts: Vec<Tile>,
}

/// What a forward pass works out for one position.
#[derive(Clone, Default)]
pub struct Activations {
    /// The sum of the embeddings, to which the pass adds the features and the bias.
    pub input: [Tile; MOST_TILES],
    /// The input after the ReLU.
    pub rectified: [Tile; MOST_TILES],
    pub first: Tile,
    pub second: Tile,
    pub context: Context,
}

impl Layers {
    pub fn zeros(tiles: usize, context_rows: usize) -> Self {
        let zeros = |count| vec![Tile::default(); count];
        Self {
            tiles,
            features: zeros(tiles * features::COUNT),
            first: zeros(tiles * TILE),
            second: zeros(TILE),
            contexts: zeros(context_rows * context_tiles(tiles)),
        }
    }

    pub fn matrices(&self) -> [&Vec<Tile>; 4] {
        [&self.features, &self.first, &self.second, &self.contexts]
    }

    #[inline(always)]
    pub fn feature_matrix(&self, tile: usize) -> &[Tile] {
        &self.features[tile * features::COUNT..][..features::COUNT]
    }

    pub fn context_row_mut(&mut self, row: usize) -> &mut [Tile] {
        let length = context_tiles(self.tiles);
        &mut self.contexts[row * length..][..length]
    }

    /// The mover's expected final lead. `values.input` must hold the sum of the embeddings.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        cpu: S,
        features: &[f32; features::COUNT],
        context_rows: &ContextRows,
        values: &mut Activations,
    ) -> f32 {
        let zero = Floats::splat(cpu, 0.0);
        let length = context_tiles(self.tiles);
        for (part, total) in values.context[..length].iter_mut().enumerate() {
            let mut sum = zero;
            for row in context_rows {
                sum = sum + self.contexts[row * length + part].load(cpu);
            }
            total.store(sum);
        }
        let context = &values.context;

        let mut output = zero;
        let mut first = context[FIRST_BIAS].load(cpu);
        for tile in 0..self.tiles {
            let of_features = weighted_sum(cpu, features, self.feature_matrix(tile));
            let input = values.input[tile].load(cpu) + of_features + context[input_bias(tile)].load(cpu);
            values.input[tile].store(input);
            values.rectified[tile].store(input.relu());
            first = first + weighted_sum(cpu, &values.rectified[tile].0, &self.first[tile * TILE..][..TILE]);
            output = output + input * context[shortcut(tile)].load(cpu);
        }
        values.first.store(first.relu());

        let second = context[SECOND_BIAS].load(cpu) + weighted_sum(cpu, &values.first.0, &self.second);
        values.second.store(second.relu());
        output = output + second.relu() * context[OUTPUT].load(cpu);
        OUTPUT_DISCS * output.total()
    }
}
