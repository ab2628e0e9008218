//! What `expert` makes of a position that there may be no time to solve.

use std::time::Duration;

use super::root::Analysis;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::play::model;
use crate::play::search::endgame::seconds_to_solve;
use crate::play::search::expert::{GameTable, Limit, Query, SearchResult};
use crate::rules::game::Rules;
use crate::rules::othello::Board;

/// A position is hopeless if solving it should take this many times the limit.
const HOPELESS: f64 = 10.0;
/// The estimate's share of the limit: if solving is hopeless, and otherwise.
const SHARE_IF_HOPELESS: f64 = 0.9;
const USUAL_SHARE: f64 = 0.3;
/// Nor does it take more than this share of the time that solving should.
const SHARE_OF_SOLVING: f64 = 0.05;

pub struct Estimate {
    /// For the side that moves first, after any pass.
    result: SearchResult,
    must_pass: bool,
}

impl Estimate {
    /// Takes a part of `seconds`, on all of rayon's threads. `None` if the game is over.
    pub fn new(board: &Board, all_moves: bool, seconds: f64, control: &Control) -> Result<Option<Self>> {
        let to_move = board.after_forced_pass();
        if to_move.moves().is_empty() {
            return Ok(None);
        }
        let threads = rayon::current_num_threads();
        let solving = seconds_to_solve(board.empties().len()) / threads as f64;
        let share = if solving > HOPELESS * seconds { SHARE_IF_HOPELESS } else { USUAL_SHARE };
        let mut time = share * seconds;
        if solving < seconds {
            time = time.min(SHARE_OF_SOLVING * solving);
        }
        let expert = model::expert(None, Limit::time(Duration::from_secs_f64(time))).on_threads(threads);
        let query = if all_moves { Query::all_moves(&to_move) } else { Query::best_move(&to_move) };
        let result = expert.answer(query, &mut GameTable::default(), control)?;
        Ok(Some(Self { result, must_pass: to_move != *board }))
    }

    /// Takes the place of whatever the solver has only guessed.
    pub fn complete(&self, analysis: &mut Analysis) {
        for found in &self.result.moves {
            if let Some(root_move) =
                analysis.moves.iter_mut().find(|root_move| root_move.square == found.square)
            {
                root_move.value.take_estimate(found.discs, found.exact);
            }
        }
        let best = self.result.best();
        if !analysis.score.is_exact() {
            let sign = if self.must_pass { -1.0 } else { 1.0 };
            // A move that is proved to score more than the estimate stays the best.
            if !self.must_pass && f64::from(analysis.score.low) <= best.discs {
                analysis.best = Some(best.square);
            }
            analysis.score.take_estimate(sign * best.discs, best.exact);
            analysis.nodes += self.result.nodes;
        }
        analysis.estimate_depth = Some(best.depth);
    }
}
