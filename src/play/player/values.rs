//! The players that can say what each move is worth.

use super::{Player, RatedMove, Searcher, Strategy};
use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::play::search::endgame::seconds_to_solve;
use crate::play::search::expert::{Expert, GameTable, Listener, MoveValue, Query, SearchResult};
use crate::rules::game::{Rules, Stop};
use crate::rules::othello::{Board, MAX_TURNS};

/// A player's search.
#[derive(Clone)]
pub enum MoveValuer {
    Model(Searcher),
    Expert(Expert),
}

impl MoveValuer {
    /// Each move's worth, best first, or `None` if the search was stopped. There must be a move.
    pub fn rate_moves(&self, board: &Board, simd: Simd, stop: Stop) -> Option<Vec<RatedMove>> {
        let result = self.search(Query::all_moves(board), &mut GameTable::default(), simd, stop, None)?;
        let worth =
            |found: &MoveValue| RatedMove { square: found.square, discs: found.discs, exact: found.exact };
        (!stop()).then(|| result.moves.iter().map(worth).collect())
    }

    /// If it is stopped, `expert` gives the best that it knows, and a model gives `None`.
    pub fn search(
        &self,
        query: Query,
        memory: &mut GameTable,
        simd: Simd,
        stop: Stop,
        listener: Option<Listener>,
    ) -> Option<SearchResult> {
        match self {
            Self::Expert(expert) => Some(expert.search_reporting(query, memory, simd, stop, listener)),
            Self::Model(searcher) => {
                if let Some(listen) = listener {
                    // Each is a tenth of the work of the next, so together they add little.
                    for depth in (1..searcher.depth).rev().skip(1).step_by(2).rev() {
                        let result = model_result(&searcher.reaching(depth, 0), query, simd, stop)?;
                        listen(&mut || result.clone());
                    }
                }
                model_result(searcher, query, simd, stop)
            }
        }
    }

    /// Roughly how long it takes to find the best move, with this many empty squares.
    pub fn seconds(&self, empties: usize) -> f64 {
        match self {
            Self::Expert(expert) => expert.limit.seconds(empties),
            Self::Model(searcher) if empties <= searcher.exact.into() => seconds_to_solve(empties),
            Self::Model(searcher) => {
                searcher.reaching(searcher.depth, 0).seconds_per_game() / (MAX_TURNS / 2) as f64
            }
        }
    }
}

fn model_result(searcher: &Searcher, query: Query, simd: Simd, stop: Stop) -> Option<SearchResult> {
    let board = &query.board;
    let exact = searcher.solves(board);
    let worths = if query.lines == 1 && query.also.is_none() && board.moves().len() > 1 {
        let best = searcher.best_moves_until(board, simd, stop)?;
        best.moves.map(|square| RatedMove { square, discs: best.discs, exact }).collect()
    } else {
        searcher.rate_moves(board, simd, stop)?
    };
    let depth = if exact { board.empties().len() as u8 } else { searcher.depth };
    let mut moves = Vec::new();
    for (rank, RatedMove { square, discs, .. }) in worths.into_iter().enumerate() {
        if rank < query.lines || query.also == Some(square) {
            moves.push(MoveValue { square, discs, depth, exact, line: vec![square] });
        }
    }
    Some(SearchResult { moves, nodes: 0 })
}

impl Player {
    /// What values this player's moves in discs. Its `epsilon` plays no part in that.
    pub(crate) fn valuer(&self) -> Result<MoveValuer> {
        let reason = match &self.strategy {
            Strategy::Model(searcher) => return Ok(MoveValuer::Model(searcher.clone())),
            Strategy::Expert(expert) => return Ok(MoveValuer::Expert(expert.clone())),
            Strategy::Perfect => "would never solve an opening",
            Strategy::Absent => "cannot be restored from a dataset alone",
            _ => "has no values in discs for its moves",
        };
        Err(Error::invalid(format!("{self} {reason}; use expert, or a model such as model:depth=4:exact=12")))
    }
}
