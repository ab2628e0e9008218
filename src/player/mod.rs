//! The players, and how each chooses a move.

mod average;
mod chooser;
mod lookahead;
#[cfg(test)]
pub(crate) mod naive;
mod spec;
mod table;

use std::any::Any;
use std::sync::Arc;

pub(crate) use chooser::{Chooser, Pairing};
use lookahead::Search;

use crate::error::{Error, Result};
use crate::game::{Rules, Square, Squares};
use crate::othello::{Board, MAX_TURNS};
use crate::random::Stream;
use crate::search::{self, Book};
use crate::tabular;

/// A way of choosing moves, made from text such as `nleast:depth=2:epsilon=0.1`.
///
/// ```
/// use selfplay::{othello::Board, player::Player};
///
/// let greedy: Player = "nhand".parse()?;
/// let board = Board::from_moves("f5d6c3d3c4")?;
/// let best: Vec<String> = greedy.best_moves(&board).map(|square| square.to_string()).collect();
/// assert_eq!(best, ["b3", "g5", "g6"]);
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(into = "spec::Stored", try_from = "spec::Stored")]
pub struct Player {
    /// The one spelling of this player.
    name: String,
    /// Of what its file held, if it has one.
    content_hash: Option<String>,
    strategy: Strategy,
    /// The chance of a random move.
    epsilon: f64,
}

#[derive(Clone, Debug)]
enum Strategy {
    Random,
    Average(Search),
    AlphaBeta {
        depth: u8,
    },
    Perfect,
    Book(Arc<Book>),
    Study(Arc<tabular::Table>),
    Human,
    /// Named in a manifest, with a file that is too large to be stored there.
    Absent,
}

impl PartialEq for Player {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.content_hash) == (&other.name, &other.content_hash)
    }
}

impl Player {
    /// The moves that this player rates highest. In a game it picks one of them at random, or with
    /// the chance `epsilon` any legal move. One that cannot play Othello rates all moves alike.
    pub fn best_moves(&self, board: &Board) -> Squares {
        if self.check(board).is_ok() { self.choices(board) } else { board.moves() }
    }

    /// As [`best_moves`](Self::best_moves) in any game that [`check`](Self::check) allows.
    pub(crate) fn choices<G: Rules>(&self, position: &G) -> Squares {
        let moves = position.legal_moves();
        match &self.strategy {
            _ if moves.len() < 2 => moves,
            Strategy::Average(search) => match (position as &dyn Any).downcast_ref() {
                Some(board) => chooser::best_on_lanes(search, board),
                None => average::best_moves(search, position),
            },
            Strategy::AlphaBeta { depth } => search::best_move(position, *depth).into_iter().collect(),
            Strategy::Perfect => search::perfect_moves(position),
            Strategy::Book(book) => book.replies(position).unwrap_or_else(|| search::perfect_moves(position)),
            Strategy::Study(table) => table.best_moves(position),
            Strategy::Random | Strategy::Human | Strategy::Absent => moves,
        }
    }

    /// This player's move, if there is one.
    pub(crate) fn choose<G: Rules>(&self, position: &G, stream: &mut Stream) -> Option<Square> {
        let moves = if self.explores(stream) { position.legal_moves() } else { self.choices(position) };
        stream.pick(moves)
    }

    fn explores(&self, stream: &mut Stream) -> bool {
        self.epsilon > 0.0 && stream.happens(self.epsilon)
    }

    /// Whether this player can play on by itself from a position.
    pub(crate) fn check<G: Rules>(&self, position: &G) -> Result<()> {
        let (name, rules) = (&self.name, position.name());
        let for_other_rules = |theirs: &str| {
            (theirs != rules)
                .then(|| Error::Failed(format!("{name}: that file is for {theirs}, not {rules}")))
        };
        let problem = match &self.strategy {
            Strategy::Book(book) => {
                for_other_rules(book.rules()).or_else(|| search::check_solvable(position).err())
            }
            Strategy::Study(table) => for_other_rules(table.rules()),
            Strategy::Perfect => search::check_solvable(position)
                .err()
                .map(|cause| Error::Invalid(format!("{name} cannot play: {cause}"))),
            Strategy::AlphaBeta { depth } if *depth > position.deepest(SEARCH_LIMIT) => {
                let deepest = position.deepest(SEARCH_LIMIT);
                Some(Error::Invalid(format!(
                    "{name} would never finish: in {rules} its depth is at most {deepest}"
                )))
            }
            Strategy::Average(search) if search.plies > position.deepest(AVERAGE_LIMIT) => {
                Some(Error::Invalid(format!("{name} would never finish in {rules}; lower its depth")))
            }
            Strategy::Human => Some(Error::Invalid("human can play only in selfplay play".into())),
            Strategy::Absent => Some(Error::Failed(format!("{name} cannot be replayed without its file"))),
            _ => None,
        };
        problem.map_or(Ok(()), Err)
    }

    pub(crate) fn is_human(&self) -> bool {
        matches!(self.strategy, Strategy::Human)
    }

    pub(crate) fn is_random(&self) -> bool {
        matches!(self.strategy, Strategy::Random)
    }

    /// Roughly how many positions this player looks at in a game of Othello.
    pub(crate) fn positions_per_game(&self) -> f64 {
        let per_move = match &self.strategy {
            Strategy::Average(search) => 9f64.powi(search.plies.into()),
            // Pruning leaves fewer positions, but off the lanes each costs ten times as much.
            Strategy::AlphaBeta { depth } => 20.0 * 5f64.powi((*depth).into()),
            _ => 1.0,
        };
        (MAX_TURNS / 2) as f64 * per_move
    }
}

/// The most lines, as a power of ten, that a move may look through: with pruning, and without.
const SEARCH_LIMIT: u8 = 11;
const AVERAGE_LIMIT: u8 = 8;
