//! The search of AlphaZero, with values rescaled among siblings as in MuZero.

use std::f64::consts::E;

use super::tree::{Conclusion, Edge};
use super::{highest, uniform};
use crate::base::random::Stream;

/// The weight of the prior starts at this, and grows with the log of the visits over `EXPLORATION_BASE`.
const EXPLORATION: f32 = 1.25;
const EXPLORATION_BASE: f32 = 19_652.0;

const DIRICHLET_ALPHA: f64 = 0.3;
const NOISE_WEIGHT: f32 = 0.25;

/// A search that explores draws its action by the visits before this turn, and later takes the most visited.
const SAMPLED_TURNS: u8 = 20;

const LEAST_RANGE: f32 = 1e-8;

/// A draw from the Dirichlet distribution.
pub fn noise(stream: &mut Stream, count: usize) -> impl Iterator<Item = f32> + use<> {
    let draws: Vec<f64> = (0..count).map(|_| gamma(stream)).collect();
    let total: f64 = draws.iter().sum();
    draws.into_iter().map(move |draw| (draw / total) as f32)
}

/// Ahrens and Dieter's rejection method, for a shape below one.
fn gamma(stream: &mut Stream) -> f64 {
    let mass = 1.0 + DIRICHLET_ALPHA / E;
    loop {
        let point = mass * uniform(stream);
        let is_small = point <= 1.0;
        let draw = if is_small {
            point.powf(1.0 / DIRICHLET_ALPHA)
        } else {
            -((mass - point) / DIRICHLET_ALPHA).ln()
        };
        let acceptance = if is_small { (-draw).exp() } else { draw.powf(DIRICHLET_ALPHA - 1.0) };
        if uniform(stream) <= acceptance {
            return draw;
        }
    }
}

/// `value` is the evaluator's, of the node. `noise` is empty, or has a share for each edge.
#[inline]
pub fn choose(edges: &[Edge], value: f32, noise: &[f32]) -> usize {
    let visits = (1 + edges.iter().map(|edge| edge.visits).sum::<u32>()) as f32;
    let mean = (value + edges.iter().map(|edge| edge.sum).sum::<f32>()) / visits;
    let means = edges.iter().filter_map(Edge::mean);
    let lowest = means.clone().fold(mean, f32::min);
    let range = (means.fold(mean, f32::max) - lowest).max(LEAST_RANGE);
    let curiosity = visits.sqrt() * (EXPLORATION + ((visits + 1.0) / EXPLORATION_BASE).ln_1p());
    highest(edges.iter().enumerate().map(|(index, edge)| {
        let prior =
            noise.get(index).map_or(edge.prior, |noise| edge.prior + NOISE_WEIGHT * (noise - edge.prior));
        (edge.mean().unwrap_or(lowest) - lowest) / range + curiosity * prior / (edge.visits + 1) as f32
    }))
}

pub fn conclude(edges: &[Edge], turn: u8, stream: Option<Stream>) -> Conclusion {
    let visits: u32 = edges.iter().map(|edge| edge.visits).sum();
    let policy: Vec<f32> = edges.iter().map(|edge| edge.visits as f32 / visits as f32).collect();
    let chosen = match stream.filter(|_| turn < SAMPLED_TURNS) {
        Some(mut stream) => {
            let mut owners =
                edges.iter().enumerate().flat_map(|(index, edge)| (0..edge.visits).map(move |_| index));
            owners.nth(stream.below(visits.into()) as usize).expect("it is below their number")
        }
        None => highest(policy.iter().copied()),
    };
    Conclusion { chosen, policy, value: edges.iter().map(|edge| edge.sum).sum::<f32>() / visits as f32 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gamma_draws_have_their_shape_as_mean_and_variance() {
        let mut stream = Stream::for_test(0);
        let draws: Vec<f64> = (0..200_000).map(|_| gamma(&mut stream)).collect();
        let mean = draws.iter().sum::<f64>() / 200_000.0;
        let variance = draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f64>() / 200_000.0;
        assert!((mean - DIRICHLET_ALPHA).abs() < 0.005 && (variance - DIRICHLET_ALPHA).abs() < 0.015);
    }
}
