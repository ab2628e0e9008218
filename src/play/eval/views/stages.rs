//! A network for each stage of the game. A search meets one or two, so it runs as fast as with a single
//! network, and has four times the weights.

use std::ops::Range;
use std::sync::Arc;

use super::ViewNetwork;
use crate::base::simd::{Lanes, Simd, with_lanes};
use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::rules::game::Game;
use crate::rules::othello::{Board, MAX_TURNS};

/// The turns of each stage. Stored models depend on them.
pub const STAGES: [Range<u8>; 4] = [0..21, 21..34, 34..46, 46..MAX_TURNS as u8];

#[inline(always)]
pub fn stage_of(turn: usize) -> usize {
    STAGES[1..].iter().filter(|stage| usize::from(stage.start) <= turn).count()
}

#[derive(Clone, Debug, PartialEq)]
pub struct StagedNetwork(pub [Arc<ViewNetwork>; STAGES.len()]);

impl StagedNetwork {
    /// One network for every stage.
    pub fn uniform(network: ViewNetwork) -> Self {
        let network = Arc::new(network);
        Self(STAGES.map(|_| network.clone()))
    }

    pub fn is_uniform(&self) -> bool {
        self.0.iter().all(|network| *network == self.0[0])
    }

    /// Black's final score, with the empty squares given to the winner.
    pub fn predict(&self, board: &Board, simd: Simd) -> f64 {
        let value = with_lanes!(simd, |lanes| self.value(lanes, Discs::of(board)));
        f64::from(board.to_move().sign() * value) / f64::from(DISC)
    }

    /// The mover's expected final lead, in 256ths of a disc.
    #[inline(always)]
    pub(crate) fn value(&self, lanes: impl Lanes, discs: Discs) -> i32 {
        self.0[stage_of(discs.turn())].value(lanes, discs)
    }
}
