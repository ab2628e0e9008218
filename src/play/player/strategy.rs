//! The ways of choosing a move: what each plays, where it can play, and what that costs.

use std::fmt;
use std::sync::Arc;

use super::model::Searcher;
use super::outside::OutsideEngine;
use super::policy::BatchPolicy;
use super::together::move_of;
use super::{Decision, MoveError, POSITIONS_PER_SECOND, average, chooser};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::play::model::tabular::StudyTable;
use crate::play::search::any_game::{self, Book};
use crate::play::search::expert::{self, Expert, GameTable};
use crate::play::search::lookahead::Search;
use crate::play::search::mcts::Mcts;
use crate::rules::game::{Rules, Square, Squares, estimate_lines, until_cancelled};
use crate::rules::othello::{Board, MAX_TURNS, as_othello};

/// The most lines, as a power of ten, that a move may look through: with pruning, and without.
const SEARCH_LIMIT: u8 = 11;
pub const AVERAGE_LIMIT: u8 = 8;

#[derive(Clone, Debug)]
pub enum Strategy {
    Random,
    Average(Search),
    AlphaBeta {
        depth: u8,
    },
    Perfect,
    Book(Arc<Book>),
    Study(Arc<StudyTable>),
    Model(Searcher),
    Expert(Expert),
    Outside(Arc<OutsideEngine>),
    Custom(MoveRater),
    Policy(BatchPolicy),
    Mcts(Mcts),
    Human,
    /// Named in a manifest, which holds no large file and never starts a program.
    Absent,
}

type RateMove = dyn Fn(&Board, Square) -> f64 + Send + Sync;

/// A user's own function.
#[derive(Clone)]
pub struct MoveRater(pub Arc<RateMove>);

impl fmt::Debug for MoveRater {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("MoveRater")
    }
}

impl Strategy {
    /// The moves that it rates highest. The position must pass [`check`](Self::check).
    pub fn candidates<G: Rules>(
        &self,
        name: &str,
        position: &G,
        history: &[Square],
        memory: &mut GameTable,
        control: &Control,
    ) -> Result<Squares, MoveError> {
        let moves = position.legal_moves();
        Ok(match (self, as_othello(position)) {
            _ if moves.is_empty() => moves,
            // An engine is asked even for its only move, so that it follows the game.
            (Self::Outside(engine), Some(board)) => {
                engine.choose(board, history, control).map_err(|fault| fault.blame(name))?.into()
            }
            _ if moves.len() == 1 => moves,
            (Self::Average(search), Some(board)) => {
                chooser::best_moves_of_all(search, [board.into()].into_iter(), control)?[0]
            }
            (Self::Average(search), None) => average::candidates(search, position, control)?,
            (Self::AlphaBeta { depth }, _) => {
                until_cancelled(control, |stop| any_game::best_move(position, *depth, stop))?.into()
            }
            (Self::Perfect, _) => perfect_moves(position, control)?,
            (Self::Book(book), _) => match book.replies(position) {
                Some(replies) => replies,
                None => perfect_moves(position, control)?,
            },
            (Self::Study(table), _) => table.best_moves(position),
            (Self::Model(searcher), Some(board)) => searcher.best_moves(board, control)?.moves,
            (Self::Expert(expert), Some(board)) => {
                expert.answer(expert::Query::best_move(board), memory, control)?.best().square.into()
            }
            (Self::Custom(MoveRater(rate)), Some(board)) => {
                any_game::highest(moves, |square| rate(board, square))
            }
            (Self::Policy(policy), Some(&board)) => policy.ask(name, &[Decision::new(0, board)])?[0],
            (Self::Mcts(mcts), Some(&board)) => move_of(&mcts.search(&[board], None, control)?[0]),
            (Self::Random | Self::Human | Self::Absent, _) | (_, None) => moves,
        })
    }

    /// Whether the player called `name` can play on by itself from a position.
    pub fn check<G: Rules>(&self, name: &str, position: &G) -> Result<()> {
        let rules = position.name();
        let refuse = |reason: String| Err(Error::invalid(format!("{name} {reason}")));
        let check_file = |its_rules: &str| {
            if its_rules == rules {
                return Ok(());
            }
            Err(Error::failed(format!("{name}: that file is for {its_rules}, not {rules}")))
        };
        match self {
            Self::Book(book) => check_file(book.rules()).and_then(|()| any_game::check_solvable(position)),
            Self::Study(table) => check_file(table.rules()),
            Self::Perfect => {
                any_game::check_solvable(position).or_else(|cause| refuse(format!("cannot play: {cause}")))
            }
            Self::AlphaBeta { depth } if *depth > position.deepest(SEARCH_LIMIT) => {
                let deepest = position.deepest(SEARCH_LIMIT);
                refuse(format!("would never finish: in {rules} its depth is at most {deepest}"))
            }
            Self::Average(search) if search.plies > position.deepest(AVERAGE_LIMIT) => {
                refuse(format!("would never finish in {rules}; lower its depth"))
            }
            Self::Model(_)
            | Self::Expert(_)
            | Self::Outside(_)
            | Self::Custom(_)
            | Self::Policy(_)
            | Self::Mcts(_)
                if as_othello(position).is_none() =>
            {
                refuse(format!("plays only othello, not {rules}"))
            }
            Self::Human => Err(Error::Invalid("human can play only in selfplay play".into())),
            Self::Absent => Err(Error::failed(format!("{name} cannot be replayed from a dataset alone"))),
            _ => Ok(()),
        }
    }

    /// Roughly how many positions it looks at in a game of Othello.
    pub fn positions_per_game(&self) -> f64 {
        let per_move = match self {
            Self::Average(search) => 9f64.powi(search.plies.into()),
            // Pruning leaves fewer positions, but off the lanes each costs ten times as much.
            Self::AlphaBeta { depth } => 20.0 * 5f64.powi((*depth).into()),
            Self::Model(searcher) => return searcher.seconds_per_game() * POSITIONS_PER_SECOND,
            Self::Expert(expert) => return expert.seconds_per_game() * POSITIONS_PER_SECOND,
            Self::Outside(_) => 1e5,
            Self::Mcts(mcts) => 500.0 * f64::from(mcts.plan.simulations),
            _ => 1.0,
        };
        (MAX_TURNS / 2) as f64 * per_move
    }

    /// Roughly how long one side takes over a game that is played by itself, off the lanes.
    pub fn seconds_per_game<G: Rules>(&self, start: &G) -> f64 {
        const SECONDS_PER_POSITION: f64 = 1e-7;
        /// Alpha-beta visits about this power of the lines.
        const PRUNED: f64 = 0.7;
        /// A game costs about this many times its first move: later ones have fewer lines.
        const FIRST_MOVES: f64 = 2.0;
        /// The first solution is the dearest by far, and a thread remembers it.
        const GAMES_PER_SOLUTION: f64 = 10.0;

        let searching = |positions: f64| FIRST_MOVES * positions * SECONDS_PER_POSITION;
        let thinking = match self {
            _ if as_othello(start).is_some() => self.positions_per_game() / POSITIONS_PER_SECOND,
            Self::Average(search) => searching(estimate_lines(start, search.plies)),
            Self::AlphaBeta { depth } => searching(estimate_lines(start, *depth).powf(PRUNED)),
            Self::Perfect | Self::Book(_) => start.seconds_to_solve() / GAMES_PER_SOLUTION,
            _ => 0.0,
        };
        let moving = start.open().len() as f64 / 2.0 * SECONDS_PER_POSITION;
        thinking + moving
    }
}

fn perfect_moves<G: Rules>(position: &G, control: &Control) -> Result<Squares> {
    match as_othello(position) {
        Some(board) => Ok(Searcher::new(None, 1, u8::MAX).best_moves(board, control)?.moves),
        None => until_cancelled(control, |stop| any_game::perfect_moves(position, stop)),
    }
}
