//! A trained network over pattern embeddings.
//!
//! Each pattern of [`PatternInputs`] has a vector, its embedding, where the `patterns` model has one
//! weight. A position's embeddings are whole numbers, so their sum is the same in any order, and all
//! eight images of a board have exactly one value.

pub mod context;
pub mod layers;
pub mod stored;
pub mod tile;

use std::sync::Arc;

use self::context::{ContextLayout, KnownPlayers, MOST_PLAYERS};
use self::layers::{Activations, Layers, MOST_TILES};
use self::tile::{TILE, Tile, with_floats};
use super::Players;
use super::patterns::{self, PatternInputs};
use crate::base::simd::Simd;
use crate::rules::game::{Game, Next};
use crate::rules::othello::{Board, MAX_TURNS};

/// Embeddings are whole numbers of these steps. Most then take one byte in a file.
pub const STEPS_PER_UNIT: f32 = 512.0;

/// Far above any trained weight, and so low that no sum can overflow.
const LARGEST_WEIGHT: f32 = 1e4;

pub type QuantisedTile = [i16; TILE];

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// The tiles of each pattern, one pattern after another.
    embeddings: Arc<[QuantisedTile]>,
    layers: Layers,
    /// A bit for each turn that it was trained on.
    turns: u64,
    /// The names of the players that it knows.
    players: Vec<String>,
}

impl Network {
    /// `None` unless the parts fit together, so that every prediction is a number.
    pub fn new(
        embeddings: Vec<QuantisedTile>,
        layers: Layers,
        turns: u64,
        players: Vec<String>,
    ) -> Option<Self> {
        if !(1..=MOST_TILES).contains(&layers.tiles) || players.len() > MOST_PLAYERS {
            return None;
        }
        let expected = Layers::zeros(layers.tiles, ContextLayout { players: players.len() }.row_count());
        let has_sizes = layers.matrices().map(Vec::len) == expected.matrices().map(Vec::len)
            && embeddings.len() == patterns::weight_count() * layers.tiles;
        let is_small = |tile: &Tile| tile.0.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT);
        let is_bounded = layers.matrices().into_iter().flatten().all(is_small);
        let has_turns = (1..1 << MAX_TURNS).contains(&turns);
        let network = Self { embeddings: embeddings.into(), layers, turns, players };
        (has_sizes && is_bounded && has_turns).then_some(network)
    }

    /// A network that expects a draw until the game is over.
    pub fn blank() -> Self {
        Self {
            embeddings: vec![[0; TILE]; patterns::weight_count()].into(),
            layers: Layers::zeros(1, ContextLayout { players: 0 }.row_count()),
            turns: 1 << (MAX_TURNS - 1),
            players: Vec::new(),
        }
    }

    /// The same network, with all that it knows of players left out.
    pub fn board_alone(&self) -> Self {
        let mut network = Self { players: Vec::new(), ..self.clone() };
        let rows = network.layout().row_count();
        network.layers.contexts.truncate(rows * layers::context_tiles(self.layers.tiles));
        network
    }

    fn layout(&self) -> ContextLayout {
        ContextLayout { players: self.players.len() }
    }

    pub fn players(&self) -> &[String] {
        &self.players
    }

    /// The nearest turn that it was trained on, and the earlier of two.
    pub fn nearest_turn(&self, turn: u8) -> u8 {
        if self.turns >> turn & 1 == 1 {
            return turn;
        }
        let trained = (0..MAX_TURNS as u8).filter(|trained| self.turns >> trained & 1 == 1);
        trained.min_by_key(|trained| trained.abs_diff(turn)).expect("a network has a turn")
    }

    /// Black's final score. The players count only if it knows them both. A finished game needs no
    /// weights: its board is the answer.
    pub fn predict(&self, board: &Board, players: Option<Players>, simd: Simd) -> f64 {
        if let Next::Over { black_score } = board.next() {
            return black_score.into();
        }
        let players = players.and_then(|players| KnownPlayers::find(&self.players, players));
        let lead = with_floats!(simd, |cpu| self.movers_lead(cpu, board, players));
        f64::from(lead.clamp(-64.0, 64.0)) * f64::from(board.to_move().sign())
    }

    #[inline(always)]
    fn movers_lead(
        &self,
        cpu: impl fearless_simd::Simd,
        board: &Board,
        players: Option<KnownPlayers>,
    ) -> f32 {
        let inputs = PatternInputs::new(board);
        let tiles = self.layers.tiles;
        let mut values = Activations::default();
        for (tile, input) in values.input[..tiles].iter_mut().enumerate() {
            let mut sums = [0; TILE];
            for &slot in &inputs.slots {
                for (sum, &steps) in sums.iter_mut().zip(&self.embeddings[slot as usize * tiles + tile]) {
                    *sum += i32::from(steps);
                }
            }
            for (value, sum) in input.0.iter_mut().zip(sums) {
                *value = sum as f32 / STEPS_PER_UNIT;
            }
        }
        let context_rows = self.layout().rows(self.nearest_turn(board.turn()), board.to_move(), players);
        self.layers.forward(cpu, &inputs.features.map(f32::from), &context_rows, &mut values)
    }
}
