//! A model, made ready for the selective search.

use std::sync::Arc;

use crate::base::simd::{Lanes, Simd, with_lanes};
use crate::play::eval::position::Discs;
use crate::play::eval::probcut::ProbCut;
use crate::play::eval::views::ExpertWeights;
use crate::play::eval::{Accumulator, Evaluator};

/// Values positions, and knows how far its shallow searches can be trusted.
pub struct LeafEvaluator {
    weights: Arc<ExpertWeights>,
    /// A model of another kind, which values positions in place of the weights' network. It has no
    /// ProbCut parameters of its own, so it borrows the built-in ones.
    other: Option<Evaluator>,
}

impl LeafEvaluator {
    pub fn of(weights: Arc<ExpertWeights>) -> Self {
        Self { weights, other: None }
    }

    /// The same ProbCut parameters, for the values of another kind of model.
    pub fn valuing_by(&self, other: Evaluator) -> Self {
        Self { weights: self.weights.clone(), other: Some(other) }
    }

    #[inline(always)]
    pub fn probcut(&self) -> &ProbCut {
        &self.weights.probcut
    }

    /// The mover's expected final lead, in 256ths of a disc.
    #[inline(always)]
    pub fn value(&self, lanes: impl Lanes, simd: Simd, discs: Discs) -> i32 {
        match &self.other {
            None => self.weights.network.value(lanes, discs),
            Some(evaluator) => value_by_other(evaluator, simd, discs),
        }
    }
}

#[inline(never)]
fn value_by_other(evaluator: &Evaluator, simd: Simd, discs: Discs) -> i32 {
    with_lanes!(simd, |_| evaluator.value(&Accumulator::new(discs.board()), simd))
}
