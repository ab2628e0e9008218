//! One player's choices on many Othello boards, which come with no history.

use rayon::prelude::*;

use super::{Player, Strategy, chooser};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::workload::Workload;
use crate::play::endgame;
use crate::rules::game::{Rules, Squares};
use crate::rules::othello::{Board, MAX_TURNS};

/// Work that is shorter than this is not worth another thread.
const QUICK_SECONDS: f64 = 0.005;
/// The boards that one thread's lookahead takes at a time.
const LOOKAHEAD_CHUNK: usize = 256;
const MOVES_PER_GAME: f64 = (MAX_TURNS / 2) as f64;

/// A board to choose a move on.
#[derive(Clone, Copy)]
pub struct Question {
    /// Names the board in an error.
    pub game: usize,
    pub board: Board,
}

impl Player {
    /// The moves that this player rates highest on each board. A policy, or a player that
    /// [is quick](Self::is_quick), works on this thread, and any other on rayon's.
    pub(crate) fn candidates_of_all(
        &self,
        questions: &[Question],
        control: &Control,
    ) -> Result<Vec<Squares>> {
        control.stop_if_cancelled()?;
        let boards = questions.iter().map(|question| question.board);
        let Some(emptiest) = boards.min_by_key(Board::turn) else { return Ok(Vec::new()) };
        self.check_alone(&emptiest)?;
        if let Strategy::Policy(policy) = &self.strategy {
            return policy.ask(&self.name, questions);
        }
        if self.is_quick(questions.len()) {
            return self.candidates_in_turn(questions, control);
        }

        let workload = Workload {
            subject: "these moves",
            cpu_seconds: questions.iter().map(|question| self.seconds_on(&question.board)).sum(),
            advice: "choose a quicker player, or fewer games",
        };
        workload.refuse_years()?;
        workload.announce_hours(control);
        let chunk = match self.strategy {
            Strategy::Average(_) => {
                LOOKAHEAD_CHUNK.min(questions.len().div_ceil(rayon::current_num_threads()))
            }
            _ => 1,
        };
        let chunks = questions.par_chunks(chunk).map(|some| self.candidates_in_turn(some, control));
        Ok(chunks.collect::<Result<Vec<_>>>()?.concat())
    }

    fn candidates_in_turn(&self, questions: &[Question], control: &Control) -> Result<Vec<Squares>> {
        let boards = questions.iter().map(|question| question.board);
        let Strategy::Average(search) = &self.strategy else {
            return boards.map(|board| self.candidates(&board, &[], control)).collect();
        };
        let mut candidates: Vec<Squares> = boards.clone().map(|board| board.moves()).collect();
        let has_choice = |moves: &Squares| moves.len() > 1;
        let roots = boards.zip(&candidates).filter(|(_, moves)| has_choice(moves));
        let roots: Vec<Board> = roots.map(|(board, _)| board).collect();
        if !roots.is_empty() {
            let best = chooser::best_moves_of_all(search, &roots, control)?;
            for (moves, best) in candidates.iter_mut().filter(|moves| has_choice(moves)).zip(best) {
                *moves = best;
            }
        }
        Ok(candidates)
    }

    /// Whether it chooses on this many boards in a few milliseconds, whatever they are.
    pub(crate) fn is_quick(&self, boards: usize) -> bool {
        match self.strategy {
            Strategy::Perfect | Strategy::Book(_) | Strategy::Custom(_) | Strategy::Policy(_) => false,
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
            _ => self.seconds_per_move(),
        }
    }
}
