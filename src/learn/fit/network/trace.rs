//! The forward and backward passes over one position.

use fearless_simd::Simd;

use super::float::FloatNetwork;
use crate::play::eval::features;
use crate::play::eval::network::context::{ContextRows, KnownPlayers};
use crate::play::eval::network::layers::{
    Activations, Context, FIRST_BIAS, Layers, OUTPUT, SECOND_BIAS, input_bias, shortcut,
};
use crate::play::eval::network::tile::{Floats, TILE, Tile, weighted_sum};
use crate::play::eval::patterns::{ACTIVE, PatternInputs};
use crate::rules::game::Game;
use crate::rules::othello::Board;

/// One position on its way through the network and back.
#[derive(Clone)]
pub struct Trace {
    pub slots: [u32; ACTIVE],
    pub features: [f32; features::COUNT],
    pub context_rows: ContextRows,
    pub values: Activations,
    /// The mover's expected final lead.
    pub output: f32,
    /// Whether the network was told all that is known of the players.
    pub is_informed: bool,
    /// The gradient by the context. That by a bias is also the gradient by what it is added to.
    pub deltas: Context,
    /// The squared length of the gradient by each of the embeddings.
    pub squared_delta: f32,
}

impl Default for Trace {
    fn default() -> Self {
        Self {
            slots: [0; ACTIVE],
            features: [0.0; features::COUNT],
            context_rows: ContextRows::default(),
            values: Activations::default(),
            output: 0.0,
            is_informed: false,
            deltas: Context::default(),
            squared_delta: 0.0,
        }
    }
}

impl Trace {
    #[inline(always)]
    pub fn read_board(
        &mut self,
        network: &FloatNetwork,
        board: &Board,
        inputs: &PatternInputs,
        players: Option<KnownPlayers>,
    ) {
        self.slots = inputs.slots;
        self.features = network.scaled_features(&inputs.features, board.turn());
        self.context_rows = network.layout.rows(board.turn(), board.to_move(), players);
    }

    #[inline(always)]
    pub fn embed(&mut self, cpu: impl Simd, network: &FloatNetwork) {
        let tiles = network.layers.tiles;
        for (tile, input) in self.values.input[..tiles].iter_mut().enumerate() {
            let mut sum = Floats::splat(cpu, 0.0);
            for &slot in &self.slots {
                sum = sum + network.embeddings[slot as usize * tiles + tile].load(cpu);
            }
            input.store(sum);
        }
    }

    #[inline(always)]
    pub fn forward(&mut self, cpu: impl Simd, layers: &Layers) {
        self.output = layers.forward(cpu, &self.features, &self.context_rows, &mut self.values);
    }

    /// `slope` is the derivative of the loss by the output, before that is scaled to discs.
    #[inline(always)]
    pub fn backward(&mut self, cpu: impl Simd, transposed: &Transposed, slope: f32) {
        let values = &self.values;
        let deltas = &mut self.deltas;
        let second = values.second.load(cpu);
        deltas[OUTPUT].store(second * slope);
        deltas[SECOND_BIAS].store((values.context[OUTPUT].load(cpu) * slope).where_positive(second));
        let of_first = weighted_sum(cpu, &deltas[SECOND_BIAS].0, &transposed.second);
        deltas[FIRST_BIAS].store(of_first.where_positive(values.first.load(cpu)));

        let mut squares = Floats::splat(cpu, 0.0);
        for (tile, matrix) in transposed.first.chunks_exact(TILE).enumerate() {
            let input = values.input[tile].load(cpu);
            let through_layers = weighted_sum(cpu, &deltas[FIRST_BIAS].0, matrix).where_positive(input);
            let of_input = through_layers + values.context[shortcut(tile)].load(cpu) * slope;
            deltas[input_bias(tile)].store(of_input);
            deltas[shortcut(tile)].store(input * slope);
            squares = squares + of_input * of_input;
        }
        self.squared_delta = squares.total();
    }
}

/// The hidden layers' weights, with each block of 32 by 32 transposed.
pub struct Transposed {
    first: Vec<Tile>,
    second: Vec<Tile>,
}

impl Transposed {
    pub fn new(layers: &Layers) -> Self {
        let transpose = |matrix: &[Tile]| {
            let column = |index: usize| {
                let block = &matrix[index / TILE * TILE..][..TILE];
                Tile(std::array::from_fn(|row| block[row].0[index % TILE]))
            };
            (0..matrix.len()).map(column).collect()
        };
        Self { first: transpose(&layers.first), second: transpose(&layers.second) }
    }
}
