//! One thread's part of a batch: its trajectories are traced, and only what the optimisers need is kept.
//! Whole traces of a batch would push the common embeddings out of the cache.

use std::cell::Cell;

use fearless_simd::Simd;

use super::float::FloatNetwork;
use super::loss::Targets;
use super::matrix::Matrix;
use super::trace::{Trace, Transposed};
use crate::base::random::Stream;
use crate::base::simd::{self, with_lanes};
use crate::play::eval::network::context::{ContextRows, KnownPlayers};
use crate::play::eval::network::layers::{Layers, context_tiles};
use crate::play::eval::network::tile::{Tile, with_floats};
use crate::play::eval::patterns::{ACTIVE, PatternInputs};
use crate::rules::game::Game;
use crate::rules::othello::Board;

/// The share of rows whose players are hidden, so that the network learns to do without them.
const HIDDEN_SHARE: f64 = 0.25;

/// What all the positions of a trajectory share.
#[derive(Clone, Copy)]
pub struct TrajectoryFacts {
    /// Black's score.
    pub label: i8,
    pub players: Option<KnownPlayers>,
}

/// The traces of some trajectories.
#[derive(Default)]
pub struct Tracer {
    /// The positions of the current trajectory.
    pub boards: Vec<Board>,
    traces: Vec<Trace>,
    used: usize,
}

impl Tracer {
    /// Lends this thread's tracer, with no traces. Its memory is still in the cache.
    pub fn with(work: impl FnOnce(&mut Self)) {
        thread_local!(static KEPT: Cell<Tracer> = Cell::default());
        let mut tracer = KEPT.take();
        tracer.used = 0;
        work(&mut tracer);
        KEPT.set(tracer);
    }

    pub fn traces(&self) -> &[Trace] {
        &self.traces[..self.used]
    }

    /// Traces [`boards`](Self::boards). `stream` chooses the rows whose players are hidden.
    pub fn add_trajectory(
        &mut self,
        simd: simd::Simd,
        network: &FloatNetwork,
        transposed: &Transposed,
        facts: TrajectoryFacts,
        mut stream: Stream,
    ) {
        let start = self.used;
        self.used += self.boards.len();
        if self.traces.len() < self.used {
            self.traces.resize(self.used, Trace::default());
        }
        let traces = &mut self.traces[start..self.used];
        let boards = &self.boards;
        with_lanes!(simd, |lanes| PatternInputs::for_each(
            lanes,
            boards,
            #[inline(always)]
            |index, inputs| {
                let players = if stream.happens(HIDDEN_SHARE) { None } else { facts.players };
                traces[index].read_board(network, &boards[index], &inputs, players);
                traces[index].is_informed = players == facts.players;
            }
        ));
        with_floats!(simd, |cpu| pass_both_ways(cpu, traces, boards, network, transposed, facts.label));
    }
}

#[inline(always)]
fn pass_both_ways(
    cpu: impl Simd,
    traces: &mut [Trace],
    boards: &[Board],
    network: &FloatNetwork,
    transposed: &Transposed,
    label: i8,
) {
    // In a loop of their own, the look-ups wait for memory together and not in turn.
    for trace in &mut *traces {
        trace.embed(cpu, network);
    }
    for trace in &mut *traces {
        trace.forward(cpu, &network.layers);
    }

    let mut targets = Targets::of_label(label);
    for (trace, board) in traces.iter_mut().zip(boards).rev() {
        let sign = board.to_move().sign() as f32;
        let black_score = sign * trace.output;
        trace.backward(cpu, transposed, sign * targets.slope(cpu, black_score));
        if trace.is_informed {
            targets.add_prediction(cpu, board.turn(), black_score);
        }
    }
}

/// The gradients of some traces. Those of the dense matrices are summed, and the rest are kept by row.
#[derive(Default)]
pub struct Gradients {
    /// In the order of [`Matrix::DENSE`].
    pub dense: [Vec<Tile>; Matrix::DENSE.len()],
    pub slots: Vec<[u32; ACTIVE]>,
    pub context_rows: Vec<ContextRows>,
    /// The used tiles of each [`Trace::deltas`], one row after another.
    pub deltas: Vec<Tile>,
    pub squared_deltas: Vec<f32>,
}

impl Gradients {
    /// Becomes those of `traces`.
    #[inline(always)]
    pub fn set(&mut self, cpu: impl Simd, layers: &Layers, traces: &[Trace]) {
        for ((matrix, sums), weights) in Matrix::DENSE.into_iter().zip(&mut self.dense).zip(layers.matrices())
        {
            sums.resize(weights.len(), Tile::default());
            matrix.sum_products(cpu, traces, sums);
        }
        self.slots.clear();
        self.context_rows.clear();
        self.deltas.clear();
        self.squared_deltas.clear();
        for trace in traces {
            self.slots.push(trace.slots);
            self.context_rows.push(trace.context_rows);
            self.deltas.extend_from_slice(&trace.deltas[..context_tiles(layers.tiles)]);
            self.squared_deltas.push(trace.squared_delta);
        }
    }
}
