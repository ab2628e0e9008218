//! Playing by a model: its best prediction, alpha-beta over its predictions, or the solver.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::base::simd::Simd;
use crate::play::any_game::highest;
use crate::play::endgame::{self, NEVER, Solver, Stop};
use crate::play::eval::{DISC, Evaluator, Model};
use crate::play::midgame::Midgame;
use crate::rules::game::{Game, Rules, Square, Squares};
use crate::rules::othello::Board;

/// Beyond these, one move takes hours.
pub const DEEPEST: u8 = 16;
pub const MOST_EMPTIES: u8 = 30;

#[derive(Clone)]
pub struct Searcher {
    /// `None` for the built-in model, which is unpacked only when it is used.
    evaluator: Option<Arc<Evaluator>>,
    pub depth: u8,
    /// Positions with up to this many empty squares are solved.
    pub exact: u8,
}

impl fmt::Debug for Searcher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Searcher").field("depth", &self.depth).field("exact", &self.exact).finish()
    }
}

/// What a move is worth to the side that makes it, in discs.
#[derive(Clone, Copy)]
pub struct Worth {
    pub square: Square,
    pub discs: f64,
    pub exact: bool,
}

impl Searcher {
    /// With no model, it takes the built-in one.
    pub fn new(model: Option<Model>, depth: u8, exact: u8) -> Self {
        Self { evaluator: model.map(|model| Arc::new(Evaluator::new(Cow::Owned(model)))), depth, exact }
    }

    /// The same model, searching to another depth.
    pub fn reaching(&self, depth: u8, exact: u8) -> Self {
        Self { evaluator: self.evaluator.clone(), depth, exact }
    }

    fn evaluator(&self) -> &Evaluator {
        self.evaluator.as_deref().unwrap_or_else(|| Evaluator::built_in())
    }

    pub fn solves(&self, board: &Board) -> bool {
        board.empties().len() <= self.exact.into()
    }

    /// Every best move, and the mover's expected final lead. There must be a move.
    pub fn search(&self, board: &Board, simd: Simd) -> (Squares, f64) {
        self.search_until(board, simd, NEVER).expect("there is a move, and nothing stops the search")
    }

    /// As [`search`](Self::search), or `None` if it was stopped.
    pub fn search_until(&self, board: &Board, simd: Simd, stop: Stop) -> Option<(Squares, f64)> {
        if self.solves(board) {
            let (moves, score) = Solver::local(|solver| solver.best_moves(board, simd, stop))?;
            Some((moves, score.into()))
        } else if self.depth == 1 {
            let moves = highest(board.moves(), |square| self.predicted(board, square));
            Some((moves, self.predicted(board, moves.min()?)))
        } else {
            let (moves, value) = Midgame::new(self.evaluator(), simd, stop).best_moves(board, self.depth)?;
            Some((moves, discs(value)))
        }
    }

    /// Each move's worth, best first, or `None` if the search was stopped.
    pub fn rate_moves(&self, board: &Board, simd: Simd, stop: Stop) -> Option<Vec<Worth>> {
        let mut rated: Vec<Worth> = if self.solves(board) {
            let moves = Solver::local(|solver| solver.analyse(board, true, simd, stop)).moves;
            let worth = |(square, score): (Square, endgame::Score)| {
                score.is_exact().then_some(Worth { square, discs: score.low.into(), exact: true })
            };
            moves.into_iter().map(worth).collect::<Option<_>>()?
        } else {
            let values = Midgame::new(self.evaluator(), simd, stop).move_values(board, self.depth)?;
            values
                .into_iter()
                .map(|(square, value)| Worth { square, discs: discs(value), exact: false })
                .collect()
        };
        rated.sort_by(|a, b| b.discs.total_cmp(&a.discs));
        Some(rated)
    }

    /// The very figure that `selfplay predict` shows, where the search would round it.
    fn predicted(&self, board: &Board, square: Square) -> f64 {
        let black_score = self.evaluator().model().predict(&board.place(square)).black_score;
        // `max` puts the lowest number in the place of a damaged model's NaN.
        (f64::from(board.to_move().sign()) * black_score).max(f64::MIN)
    }

    /// Roughly how long one side thinks in a game.
    pub fn seconds_per_game(&self) -> f64 {
        3e-5 * 3.2f64.powi(self.depth.into()) + 2.0 * endgame::seconds_to_solve(self.exact.into())
    }
}

fn discs(value: i32) -> f64 {
    f64::from(value) / f64::from(DISC)
}
