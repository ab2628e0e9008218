//! A model, made ready for the selective search.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use crate::base::simd::{Lanes, Simd, with_lanes};
use crate::play::eval::position::Discs;
use crate::play::eval::probcut::ProbCut;
use crate::play::eval::{Accumulator, Evaluator};
use crate::play::model::Model;
use crate::play::model::predictor::ExpertWeights;

/// Values positions, and knows how far its shallow searches can be trusted.
pub struct Judge {
    weights: Arc<ExpertWeights>,
    /// A model of another kind, which values positions in place of the weights' network. It has no
    /// ProbCut parameters of its own, so it borrows the built-in ones.
    other: Option<Evaluator>,
}

impl Judge {
    pub fn new(model: Model) -> Self {
        match model.expert_weights() {
            Some(weights) => Self::of(weights.clone()),
            None => Self {
                weights: Self::built_in().weights.clone(),
                other: Some(Evaluator::new(Cow::Owned(model))),
            },
        }
    }

    pub fn of(weights: Arc<ExpertWeights>) -> Self {
        Self { weights, other: None }
    }

    pub fn built_in() -> &'static Self {
        static JUDGE: LazyLock<Judge> =
            LazyLock::new(|| Judge::of(Model::expert().expert_weights().expect("its own model").clone()));
        &JUDGE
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
