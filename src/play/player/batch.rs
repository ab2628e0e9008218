//! One player's choices on many Othello boards, which come with no history.

use rayon::prelude::*;

use super::chooser::{best_moves_of_all, has_several};
use super::together::move_of;
use super::{Player, Strategy};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::workload::Workload;
use crate::play::search::endgame;
use crate::play::search::lookahead::Root;
use crate::rules::game::{Rules, Squares};
use crate::rules::othello::{Board, MAX_TURNS};

/// Work that is shorter than this is not worth another thread.
const QUICK_SECONDS: f64 = 0.005;
/// The boards that one thread's lookahead takes at a time.
const LOOKAHEAD_CHUNK: usize = 256;
const MOVES_PER_GAME: f64 = (MAX_TURNS / 2) as f64;

/// A board to choose a move on.
#[derive(Clone, Copy)]
pub struct Decision {
    /// Names the board in an error.
    pub game: usize,
    pub board: Board,
    /// Its legal moves, which an environment has found already.
    pub moves: Squares,
}

impl Decision {
    pub fn new(game: usize, board: Board) -> Self {
        Self { game, board, moves: board.moves() }
    }
}

impl Player {
    /// The moves that this player rates highest on each board. A policy, a tree search, or a player that
    /// [is quick](Self::is_quick), works on this thread, and any other on rayon's.
    pub(crate) fn candidates_of_all(
        &self,
        decisions: &[Decision],
        control: &Control,
    ) -> Result<Vec<Squares>> {
        control.stop_if_cancelled()?;
        if decisions.is_empty() {
            return Ok(Vec::new());
        }
        if let Strategy::Policy(policy) = &self.strategy {
            return policy.ask(&self.name, decisions);
        }
        if let Strategy::Mcts(mcts) = &self.strategy {
            let boards: Vec<Board> = decisions.iter().map(|decision| decision.board).collect();
            return Ok(mcts.search(&boards, None, control)?.iter().map(move_of).collect());
        }
        // A game that ended early has many empty squares, and yet costs nothing.
        let with_moves = decisions.iter().filter(|decision| !decision.moves.is_empty());
        let boards = with_moves.map(|decision| &decision.board);
        if let Some(emptiest) = boards.clone().min_by_key(|board| board.turn()) {
            self.check_alone(emptiest)?;
        }
        if self.is_quick(decisions.len()) {
            return self.candidates_in_turn(decisions, control);
        }

        let workload = Workload {
            subject: "these moves",
            cpu_seconds: boards.map(|board| self.seconds_on(board)).sum(),
            advice: "choose a quicker player, or fewer games".into(),
        };
        workload.refuse_years()?;
        workload.announce_hours(control);
        let chunk = match self.strategy {
            Strategy::Average(_) => {
                LOOKAHEAD_CHUNK.min(decisions.len().div_ceil(rayon::current_num_threads()))
            }
            _ => 1,
        };
        let chunks = decisions.par_chunks(chunk).map(|some| self.candidates_in_turn(some, control));
        Ok(chunks.collect::<Result<Vec<_>>>()?.concat())
    }

    fn candidates_in_turn(&self, decisions: &[Decision], control: &Control) -> Result<Vec<Squares>> {
        let Strategy::Average(search) = &self.strategy else {
            return decisions.iter().map(|decision| self.candidates(&decision.board, &[], control)).collect();
        };
        let mut candidates: Vec<Squares> = decisions.iter().map(|decision| decision.moves).collect();
        let mut with_choice = Vec::with_capacity(decisions.len());
        with_choice.extend((0..decisions.len()).filter(|&at| has_several(candidates[at].0)));
        if with_choice.is_empty() {
            return Ok(candidates);
        }
        let root = |&at: &usize| {
            let Decision { board, moves, .. } = decisions[at];
            Root { mover: board.mover, waiter: board.waiter, moves: moves.0 }
        };
        for (&at, best) in
            with_choice.iter().zip(best_moves_of_all(search, with_choice.iter().map(root), control)?)
        {
            candidates[at] = best;
        }
        Ok(candidates)
    }

    /// Whether it chooses on this many boards in a few milliseconds, whatever they are.
    pub(crate) fn is_quick(&self, boards: usize) -> bool {
        match self.strategy {
            Strategy::Perfect
            | Strategy::Book(_)
            | Strategy::Custom(_)
            | Strategy::Policy(_)
            | Strategy::Mcts(_) => false,
            _ => boards as f64 * self.seconds_per_move() < QUICK_SECONDS,
        }
    }

    fn seconds_per_move(&self) -> f64 {
        self.positions_per_game() / super::POSITIONS_PER_SECOND / MOVES_PER_GAME
    }

    /// Roughly how long it takes over this board.
    fn seconds_on(&self, board: &Board) -> f64 {
        let solving = || endgame::seconds_to_solve(board.empties().len());
        match &self.strategy {
            Strategy::Perfect | Strategy::Book(_) => solving(),
            Strategy::Model(searcher) if searcher.solves(board) => solving(),
            Strategy::Model(searcher) => {
                searcher.reaching(searcher.depth, 0).seconds_per_game() / MOVES_PER_GAME
            }
            Strategy::Expert(expert) => expert.limit.seconds(board.empties().len()),
            _ => self.seconds_per_move(),
        }
    }
}
