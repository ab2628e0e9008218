//! The gradients of the layers' matrices.

use fearless_simd::Simd;

use super::trace::Trace;
use super::tracer::Gradients;
use crate::play::eval::features;
use crate::play::eval::network::layers::{FIRST_BIAS, Layers, SECOND_BIAS, context_tiles, input_bias};
use crate::play::eval::network::tile::{Floats, TILE, Tile};

/// One of the matrices of [`Layers`].
#[derive(Clone, Copy, Debug)]
pub enum Matrix {
    Features,
    First,
    Second,
    Contexts,
}

impl Matrix {
    pub const ALL: [Self; 4] = [Self::Features, Self::First, Self::Second, Self::Contexts];
    /// The first of those, which every position uses whole.
    pub const DENSE: [Self; 3] = [Self::Features, Self::First, Self::Second];

    /// In the order of [`ALL`](Self::ALL).
    pub fn all_of(layers: &mut Layers) -> [&mut [Tile]; 4] {
        [&mut layers.features, &mut layers.first, &mut layers.second, &mut layers.contexts]
    }

    /// Sets the gradient of one of the [`DENSE`](Self::DENSE) matrices, summed over `traces` in order.
    #[inline(always)]
    pub fn sum_products(self, cpu: impl Simd, traces: &[Trace], gradient: &mut [Tile]) {
        match self {
            Self::Features => {
                for (tile, block) in gradient.chunks_exact_mut(features::COUNT).enumerate() {
                    sum_outer_products(cpu, traces, |trace| &trace.features, input_bias(tile), block);
                }
            }
            Self::First => {
                for (tile, block) in gradient.chunks_exact_mut(TILE).enumerate() {
                    sum_outer_products(
                        cpu,
                        traces,
                        |trace| &trace.values.rectified[tile].0,
                        FIRST_BIAS,
                        block,
                    );
                }
            }
            Self::Second => {
                sum_outer_products(cpu, traces, |trace| &trace.values.first.0, SECOND_BIAS, gradient)
            }
            Self::Contexts => unreachable!("a position uses few of its rows"),
        }
    }

    /// Adds this matrix's share of `part`.
    #[inline(always)]
    pub fn add_gradient(self, cpu: impl Simd, tiles: usize, part: &Gradients, gradient: &mut [Tile]) {
        if let Some(sums) = part.dense.get(self as usize) {
            for (total, sum) in gradient.iter_mut().zip(sums) {
                total.increase(sum.load(cpu));
            }
            return;
        }
        let length = context_tiles(tiles);
        for (rows, deltas) in part.context_rows.iter().zip(part.deltas.chunks_exact(length)) {
            for row in rows {
                for (total, delta) in gradient[row * length..][..length].iter_mut().zip(deltas) {
                    total.increase(delta.load(cpu));
                }
            }
        }
    }
}

/// Sums each trace's inputs times one tile of its deltas.
#[inline(always)]
fn sum_outer_products(
    cpu: impl Simd,
    traces: &[Trace],
    inputs: impl Fn(&Trace) -> &[f32],
    delta_index: usize,
    gradient: &mut [Tile],
) {
    /// The tiles that stay in registers together.
    const GROUP: usize = 4;
    debug_assert!(gradient.len().is_multiple_of(GROUP));
    for (group, tiles) in gradient.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
        let mut sums = [Floats::splat(cpu, 0.0); GROUP];
        for trace in traces {
            let delta = trace.deltas[delta_index].load(cpu);
            for (sum, &input) in sums.iter_mut().zip(&inputs(trace)[group * GROUP..][..GROUP]) {
                *sum = *sum + delta * input;
            }
        }
        for (sum, tile) in sums.into_iter().zip(tiles) {
            tile.store(sum);
        }
    }
}
