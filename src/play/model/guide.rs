//! A stored model as the evaluator of a tree search.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Model, SearchModel};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::{Simd, with_lanes};
use crate::play::eval::{Accumulator, DISC};
use crate::play::search::mcts::{ACTIONS, Evaluations, Evaluator};
use crate::rules::game::Game;
use crate::rules::othello::Board;

/// A move that leads by this many discs more is e times as promising.
const DISCS_PER_LOGIT: f32 = 3.0;

/// A lead of this many discs is worth tanh(1).
const DISCS_PER_VALUE: f32 = 12.0;

const BOARDS_PER_TASK: usize = 16;

/// A move's logit is the lead that the model expects after it, and a position's value is its best move's.
pub struct Guide(Option<SearchModel>);

impl Guide {
    /// With no model, it takes the built-in one.
    pub fn new(model: Option<Model>) -> Self {
        Self(model.map(|model| SearchModel::new(Arc::new(model))))
    }

    #[inline(always)]
    fn evaluate_one(&self, board: &Board, simd: Simd) -> ([f32; ACTIONS], f32) {
        let evaluator = &self.0.as_ref().unwrap_or_else(|| SearchModel::built_in()).evaluator;
        let position = Accumulator::new(*board);
        let moves = board.moves();
        let mut logits = [0.0; ACTIONS];
        let mut best = if moves.is_empty() { evaluator.value(&position, simd) } else { i32::MIN };
        for square in moves {
            let after = position.after(square.bit(), board.waiter ^ board.place(square).mover);
            let lead = -evaluator.value(&after, simd);
            logits[usize::from(square.index())] = lead as f32 / DISC as f32 / DISCS_PER_LOGIT;
            best = best.max(lead);
        }
        (logits, (best as f32 / DISC as f32 / DISCS_PER_VALUE).tanh())
    }
}

impl Evaluator for Guide {
    fn evaluate(&self, boards: &[Board], control: &Control) -> Result<Evaluations> {
        let simd = control.simd();
        let boards = boards.par_iter().with_min_len(BOARDS_PER_TASK);
        let (logits, values) =
            boards.map(|board| with_lanes!(simd, |_| self.evaluate_one(board, simd))).unzip();
        Ok(Evaluations { logits, values })
    }

    fn smallest_batch(&self) -> usize {
        1
    }
}
