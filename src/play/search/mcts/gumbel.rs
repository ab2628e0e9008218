//! The search of Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel" (2022).

use super::tree::{Conclusion, Edge};
use super::{highest, uniform};
use crate::base::random::Stream;

/// The root actions that sequential halving starts with.
const MOST_CONSIDERED: u32 = 16;

/// Values are scaled to at most (this + the most visits) times `VALUE_SCALE`, and added to the logits.
const VISIT_OFFSET: f32 = 50.0;
const VALUE_SCALE: f32 = 0.1;

/// Values that differ by less than this are not stretched to the full scale.
const LEAST_RANGE: f32 = 1e-8;

pub fn noise(stream: &mut Stream) -> f32 {
    -(-uniform(stream).ln()).ln() as f32
}

/// The values of a node's actions, with one estimate for all those that have no visit.
struct Completed {
    unvisited: f32,
    lowest: f32,
    scale: f32,
    visits: u32,
    most_visits: u32,
}

impl Completed {
    /// `value` is the evaluator's, of the node.
    #[inline]
    fn new(edges: &[Edge], value: f32) -> Self {
        let (mut visits, mut most_visits) = (0, 0);
        let (mut priors, mut weighted) = (0.0, 0.0);
        let (mut lowest, mut top) = (f32::MAX, f32::MIN);
        for edge in edges {
            let Some(mean) = edge.mean() else { continue };
            visits += edge.visits;
            most_visits = most_visits.max(edge.visits);
            priors += edge.prior;
            weighted += edge.prior * mean;
            lowest = if mean < lowest { mean } else { lowest };
            top = if mean > top { mean } else { top };
        }
        let found = if visits == 0 { 0.0 } else { visits as f32 * (weighted / priors) };
        let unvisited = (value + found) / (visits + 1) as f32;
        let lowest = lowest.min(unvisited);
        let range = (top.max(unvisited) - lowest).max(LEAST_RANGE);
        let scale = (VISIT_OFFSET + most_visits as f32) * VALUE_SCALE / range;
        Self { unvisited, lowest, scale, visits, most_visits }
    }

    #[inline]
    fn value(&self, edge: &Edge) -> f32 {
        edge.mean().unwrap_or(self.unvisited)
    }

    /// The logit of the improved policy.
    #[inline]
    fn logit(&self, edge: &Edge) -> f32 {
        edge.logit + self.scale * (self.value(edge) - self.lowest)
    }

    /// Fills the start of `policy`.
    #[inline]
    fn improve<'a>(&self, edges: &[Edge], policy: &'a mut [f32]) -> &'a [f32] {
        let policy = &mut policy[..edges.len()];
        let mut top = f32::MIN;
        for (logit, edge) in policy.iter_mut().zip(edges) {
            *logit = self.logit(edge);
            top = if *logit > top { *logit } else { top };
        }
        policy.iter_mut().for_each(|share| *share = (*share - top).exp());
        let total: f32 = policy.iter().sum();
        policy.iter_mut().for_each(|share| *share /= total);
        policy
    }

    /// The best by the noise and the improved policy, of those that have this many visits.
    #[inline]
    fn best_with(&self, visits: u32, edges: &[Edge], noise: &[f32]) -> usize {
        let score = |(edge, noise): (&Edge, &f32)| {
            if edge.visits == visits { noise + self.logit(edge) } else { f32::NEG_INFINITY }
        };
        highest(edges.iter().zip(noise).map(score))
    }
}

/// The action whose share of the visits lags furthest behind the improved policy.
#[inline]
pub fn choose(edges: &[Edge], value: f32) -> usize {
    if edges.iter().all(|edge| edge.visits == 0) {
        return highest(edges.iter().map(|edge| edge.logit));
    }
    let completed = Completed::new(edges, value);
    let mut policy = [0.0; 64];
    let lag = |(share, edge): (&f32, &Edge)| share - edge.visits as f32 / (completed.visits + 1) as f32;
    highest(completed.improve(edges, &mut policy).iter().zip(edges).map(lag))
}

#[inline]
pub fn choose_at_root(edges: &[Edge], value: f32, noise: &[f32], simulation: u32, simulations: u32) -> usize {
    let round = round_of(simulation, simulations, MOST_CONSIDERED.min(edges.len() as u32));
    Completed::new(edges, value).best_with(round, edges, noise)
}

/// Each round visits every action that is still considered once. After each phase, the worse half is dropped.
#[inline]
fn round_of(mut simulation: u32, simulations: u32, mut considered: u32) -> u32 {
    let phases = considered.next_power_of_two().ilog2();
    let mut round = 0;
    while considered > 2 {
        let rounds = (simulations / (phases * considered)).max(1);
        if simulation < rounds * considered {
            break;
        }
        simulation -= rounds * considered;
        round += rounds;
        considered = (considered / 2).max(2);
    }
    round + simulation / considered
}

pub fn conclude(edges: &[Edge], value: f32, noise: &[f32]) -> Conclusion {
    let completed = Completed::new(edges, value);
    let mut policy = vec![0.0; edges.len()];
    completed.improve(edges, &mut policy);
    Conclusion {
        chosen: completed.best_with(completed.most_visits, edges, noise),
        value: edges.iter().zip(&policy).map(|(edge, share)| share * completed.value(edge)).sum(),
        policy,
    }
}
