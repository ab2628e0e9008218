//! Playing by a model: its best prediction, alpha-beta over its predictions, or the solver.

use std::fmt;
use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::Simd;
use crate::play::eval::DISC;
use crate::play::model::{Model, SearchModel};
use crate::play::search::any_game::highest;
use crate::play::search::endgame;
use crate::play::search::midgame::MidgameSearch;
use crate::play::search::midgame::Valued;
use crate::play::solve::EndgameSolver;
use crate::rules::game::{Game, Rules, Square, Squares, Stop, until_cancelled};
use crate::rules::othello::Board;

/// Beyond these, one move takes hours.
pub const DEEPEST: u8 = 16;
pub const MOST_EMPTIES: u8 = 30;

/// A model, and how far to search with it.
#[derive(Clone)]
pub struct Searcher {
    /// `None` for the built-in model, which is unpacked only when it is used.
    model: Option<Arc<SearchModel>>,
    pub depth: u8,
    /// Positions with up to this many empty squares are solved.
    pub exact: u8,
}

impl fmt::Debug for Searcher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Searcher").field("depth", &self.depth).field("exact", &self.exact).finish()
    }
}

/// The moves that a search rates highest.
#[derive(Clone, Copy)]
pub struct BestMoves {
    pub moves: Squares,
    /// The final lead that the mover expects.
    pub discs: f64,
}

/// What a move is worth to the side that makes it, in discs.
#[derive(Clone, Copy)]
pub struct RatedMove {
    pub square: Square,
    pub discs: f64,
    pub exact: bool,
}

impl Searcher {
    /// With no model, it takes the built-in one.
    pub fn new(model: Option<Model>, depth: u8, exact: u8) -> Self {
        let model = model.map(|model| Arc::new(SearchModel::new(Arc::new(model))));
        Self { model, depth, exact }
    }

    /// The same model, searching to another depth.
    pub fn reaching(&self, depth: u8, exact: u8) -> Self {
        Self { model: self.model.clone(), depth, exact }
    }

    fn model(&self) -> &SearchModel {
        self.model.as_deref().unwrap_or_else(|| SearchModel::built_in())
    }

    pub fn solves(&self, board: &Board) -> bool {
        board.empties().len() <= self.exact.into()
    }

    /// The side to move must have a move. It fails only if it is cancelled.
    pub fn best_moves(&self, board: &Board, control: &Control) -> Result<BestMoves> {
        until_cancelled(control, |stop| self.best_moves_until(board, control.simd(), stop))
    }

    /// As [`best_moves`](Self::best_moves), or `None` if it was stopped.
    pub fn best_moves_until(&self, board: &Board, simd: Simd, stop: Stop) -> Option<BestMoves> {
        debug_assert!(!board.moves().is_empty());
        if self.solves(board) {
            let top = EndgameSolver::local(|solver| solver.best_moves(board, simd, stop))?;
            Some(BestMoves { moves: top.moves, discs: top.value.into() })
        } else if self.depth == 1 {
            let moves = highest(board.moves(), |square| self.predicted(board, square));
            Some(BestMoves { moves, discs: self.predicted(board, moves.min()?) })
        } else {
            let top =
                MidgameSearch::new(&self.model().evaluator, simd, stop).best_moves(board, self.depth)?;
            Some(BestMoves { moves: top.moves, discs: discs(top.value) })
        }
    }

    /// Each move's worth, best first, or `None` if the search was stopped.
    pub fn rate_moves(&self, board: &Board, simd: Simd, stop: Stop) -> Option<Vec<RatedMove>> {
        let mut rated = Vec::new();
        if self.solves(board) {
            let analysis = EndgameSolver::local(|solver| solver.analyse(board, true, simd, stop));
            for Valued { square, value: score } in analysis.moves {
                rated.push(RatedMove { square, discs: score.proven()?.into(), exact: true });
            }
        } else if self.depth == 1 {
            for square in board.moves() {
                rated.push(RatedMove { square, discs: self.predicted(board, square), exact: false });
            }
        } else {
            let mut midgame = MidgameSearch::new(&self.model().evaluator, simd, stop);
            for Valued { square, value } in midgame.move_values(board, self.depth)? {
                rated.push(RatedMove { square, discs: discs(value), exact: false });
            }
        }
        rated.sort_by(|a, b| b.discs.total_cmp(&a.discs));
        Some(rated)
    }

    /// The very figure that `selfplay predict` shows, where the search would round it.
    fn predicted(&self, board: &Board, square: Square) -> f64 {
        let black_score = self.model().model.predict(&board.place(square)).black_score;
        f64::from(board.to_move().sign()) * black_score
    }

    /// Roughly how long one side thinks in a game.
    pub fn seconds_per_game(&self) -> f64 {
        3e-5 * 3.2f64.powi(self.depth.into()) + 2.0 * endgame::seconds_to_solve(self.exact.into())
    }
}

fn discs(value: i32) -> f64 {
    f64::from(value) / f64::from(DISC)
}
