//! `lookahead`: a blend of what patterns predict and what `expert` finds by search.

use crate::base::simd::{Simd, with_lanes};
use crate::play::eval::patterns::PatternWeights;
use crate::play::model;
use crate::play::search::expert::{GameTable, Limit, Query};
use crate::rules::game::{Game, NEVER, Next, Rules};
use crate::rules::othello::Board;

/// A stored model's weights were fitted to this search, so it never changes.
const SEARCH: Limit = Limit::depth(8, 12);

#[derive(Clone, Debug, PartialEq)]
pub struct Lookahead {
    pub patterns: PatternWeights,
    /// The nearest to a position's turn serves it.
    pub blends: Vec<Blend>,
}

/// The weights of the two scores, about one turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    pub turn: u8,
    pub patterns: f64,
    pub search: f64,
}

impl Blend {
    pub const fn patterns_alone(turn: u8) -> Self {
        Self { turn, patterns: 1.0, search: 0.0 }
    }

    pub fn of(self, by_patterns: f64, by_search: f64) -> f64 {
        self.patterns * by_patterns + self.search * by_search
    }
}

impl Lookahead {
    pub fn predict(&self, board: &Board, simd: Simd) -> f64 {
        let turn = board.turn();
        let nearest = self.blends.iter().min_by_key(|blend| blend.turn.abs_diff(turn));
        let blend = nearest.copied().unwrap_or(Blend::patterns_alone(turn));
        let by_patterns = with_lanes!(simd, |_| self.patterns.predict(board));
        let by_search = if blend.search == 0.0 { 0.0 } else { searched_score(board, simd) };
        blend.of(by_patterns, by_search)
    }
}

/// Black's final lead, as `expert` sees it.
pub fn searched_score(board: &Board, simd: Simd) -> f64 {
    let board = board.after_forced_pass();
    if let Next::Over { black_score } = board.next() {
        return black_score.into();
    }
    let query = Query::best_move(&board);
    let result = model::expert(None, SEARCH).search(query, &mut GameTable::default(), simd, NEVER);
    f64::from(board.to_move().sign()) * result.best().discs
}
