//! Models, made ready for the searches.

use std::sync::{Arc, LazyLock};

use super::{BUILT_IN_MODEL, Model};
use crate::base::simd::Simd;
use crate::play::eval::patterns::PatternWeights;
use crate::play::eval::{Evaluator, Predictors};
use crate::play::search::expert::{Expert, Limit};
use crate::play::search::selective::LeafEvaluator;
use crate::rules::othello::Board;

/// A model, and its evaluator for the midgame search.
pub struct SearchModel {
    pub model: Arc<Model>,
    pub evaluator: Evaluator,
}

impl SearchModel {
    pub fn new(model: Arc<Model>) -> Self {
        Self { evaluator: Evaluator::new(model.clone()), model }
    }

    pub fn built_in() -> &'static Self {
        static READY: LazyLock<SearchModel> = LazyLock::new(|| SearchModel::new(BUILT_IN_MODEL.clone()));
        &READY
    }
}

/// `expert` on one thread. With no model, it takes the built-in one.
pub fn expert(model: Option<Model>, limit: Limit) -> Expert {
    let Some(model) = model else {
        return Expert::new(Model::expert_evaluator().clone(), limit);
    };
    let evaluator = match model.expert_weights() {
        Some(weights) => LeafEvaluator::of(weights.clone()),
        None => Model::expert_evaluator().valuing_by(Evaluator::new(Arc::new(model))),
    };
    Expert::new(Arc::new(evaluator), limit)
}

impl Model {
    /// The built-in model of `expert`, for the selective search.
    pub(crate) fn expert_evaluator() -> &'static Arc<LeafEvaluator> {
        static EVALUATOR: LazyLock<Arc<LeafEvaluator>> = LazyLock::new(|| {
            let weights = Model::expert().expert_weights().expect("its own model");
            Arc::new(LeafEvaluator::of(weights.clone()))
        });
        &EVALUATOR
    }
}

impl Predictors for Model {
    fn count(&self) -> usize {
        self.predictors.len()
    }

    fn index_at(&self, turn: u8) -> usize {
        self.nearest(turn).predictor_index
    }

    fn patterns(&self, index: usize) -> Option<&PatternWeights> {
        self.predictors[index].patterns()
    }

    fn black_score(&self, index: usize, board: &Board, simd: Simd) -> f64 {
        self.predictors[index].predict(board, simd)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;
    use crate::play::eval::{Accumulator, DISC};
    use crate::rules::game::{Game, Next};

    #[test]
    fn values_that_follow_a_game_agree_with_predictions_made_afresh() {
        let evaluator = &SearchModel::built_in().evaluator;
        for game in 0..40 {
            let mut stream = Stream::for_test(game);
            let mut position = Accumulator::new(Board::START);
            while let Some(square) = stream.pick(position.board.moves()) {
                let flips = position.board.waiter ^ position.board.place(square).mover;
                position = position.after(square.bit(), flips);
                let board = position.board;
                let value = f64::from(board.to_move().sign() * evaluator.value(&position, Simd::default()));
                let predicted = Model::built_in().predict(&board).black_score;
                let ended_early = board.moves().0 | board.pass().moves().0 == 0 && board.turn() < 60;
                assert!(ended_early || (value / f64::from(DISC) - predicted).abs() < 0.05, "{board}");
                if board.next() == Next::Pass {
                    position = position.pass();
                }
            }
        }
    }
}
