//! The players, and how each chooses a move.

mod average;
mod chooser;
mod gtp;
mod lookahead;
mod model;
#[cfg(test)]
pub(crate) mod naive;
mod process;
mod spec;
mod table;

use std::fmt;
use std::sync::Arc;

pub(crate) use chooser::{Chooser, Pairing};
use lookahead::Search;
pub(crate) use model::{BestMoves, DEEPEST, MOST_EMPTIES, Searcher, Worth};
pub(crate) use process::end_all as end_outside_engines;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::Stream;
use crate::base::simd::Simd;
use crate::play::any_game::tabular;
use crate::play::any_game::{self, Book};
use crate::rules::game::{Rules, Square, Squares};
use crate::rules::othello::{Board, MAX_TURNS, as_othello};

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
    Model(Searcher),
    Gtp(Arc<gtp::Engine>),
    Custom(Rating),
    Human,
    /// Named in a manifest, which holds no large file and never starts a program.
    Absent,
}

type Rate = dyn Fn(&Board, Square) -> f64 + Send + Sync;

#[derive(Clone)]
struct Rating(Arc<Rate>);

impl fmt::Debug for Rating {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Rating")
    }
}

impl PartialEq for Player {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.content_hash) == (&other.name, &other.content_hash)
    }
}

impl Player {
    /// A player of your own. `rate` is given a board and each of its legal moves, and the player
    /// takes the move that it rates highest.
    ///
    /// ```
    /// use selfplay::{game::Game, othello::Board, player::Player};
    ///
    /// let tight = Player::from_fn("tight", |board, square| -(board.place(square).moves().len() as f64));
    /// assert_eq!(tight.best_moves(&Board::START).len(), 4);
    /// ```
    pub fn from_fn(name: &str, rate: impl Fn(&Board, Square) -> f64 + Send + Sync + 'static) -> Self {
        Self::with_strategy(name, Strategy::Custom(Rating(Arc::new(rate))))
    }

    pub(crate) fn from_searcher(searcher: Searcher) -> Self {
        Self::with_strategy("model", Strategy::Model(searcher))
    }

    fn with_strategy(name: &str, strategy: Strategy) -> Self {
        Self { name: name.to_owned(), content_hash: None, strategy, epsilon: 0.0 }
    }

    /// The strongest player of a game that answers at once.
    pub(crate) fn usual_opponent<G: Rules>(position: &G) -> &'static str {
        match as_othello(position) {
            Some(_) => "model:depth=4:exact=12",
            None if any_game::check_solvable(position).is_ok() => "perfect",
            None => "search",
        }
    }

    /// The moves that this player rates highest. In a game it picks one of them at random, or with
    /// the chance `epsilon` any legal move. One that cannot judge a lone Othello board, such as an
    /// outside engine, rates all moves alike.
    pub fn best_moves(&self, board: &Board) -> Squares {
        if self.check_alone(board).is_err() {
            return board.moves();
        }
        self.candidates(board, &[], &Control::default()).expect("only an engine fails, and nothing cancels")
    }

    /// As [`best_moves`](Self::best_moves) in any game that [`check`](Self::check) allows.
    /// `history` has the moves from the start, which only an outside engine needs.
    pub(crate) fn candidates<G: Rules>(
        &self,
        position: &G,
        history: &[Square],
        control: &Control,
    ) -> Result<Squares> {
        control.stop_if_cancelled()?;
        let moves = position.legal_moves();
        Ok(match (&self.strategy, as_othello(position)) {
            _ if moves.is_empty() => moves,
            (Strategy::Gtp(engine), Some(board)) => engine
                .choose(board, history)
                .map_err(|fault| Error::Failed(format!("{} {fault}", self.name)))?
                .into(),
            _ if moves.len() == 1 => moves,
            (Strategy::Average(search), Some(board)) => chooser::best_on_lanes(search, board, control.simd()),
            (Strategy::Average(search), None) => average::best_moves(search, position),
            (Strategy::AlphaBeta { depth }, _) => any_game::best_move(position, *depth).into_iter().collect(),
            (Strategy::Perfect, Some(board)) => {
                Searcher::new(None, 1, u8::MAX).best_moves(board, control)?.moves
            }
            (Strategy::Perfect, None) => any_game::perfect_moves(position),
            (Strategy::Book(book), _) => {
                book.replies(position).unwrap_or_else(|| any_game::perfect_moves(position))
            }
            (Strategy::Study(table), _) => table.best_moves(position),
            (Strategy::Model(searcher), Some(board)) => searcher.best_moves(board, control)?.moves,
            (Strategy::Custom(Rating(rate)), Some(board)) => {
                any_game::highest(moves, |square| rate(board, square))
            }
            _ => moves,
        })
    }

    /// As [`candidates`](Self::candidates), where nothing can cancel it.
    fn choices_after<G: Rules>(&self, position: &G, history: &[Square], simd: Simd) -> Result<Squares> {
        self.candidates(position, history, &Control::default().with_simd(simd))
    }

    /// This player's move, if there is one. It must pass [`check_alone`](Self::check_alone).
    pub(crate) fn choose<G: Rules>(&self, position: &G, stream: &mut Stream) -> Option<Square> {
        self.choose_after(position, &[], stream, &Control::default()).ok().flatten()
    }

    /// This player's move, if there is one, in the game that `history` played from the start.
    pub(crate) fn choose_after<G: Rules>(
        &self,
        position: &G,
        history: &[Square],
        stream: &mut Stream,
        control: &Control,
    ) -> Result<Option<Square>> {
        let moves = if self.explores(stream) {
            position.legal_moves()
        } else {
            self.candidates(position, history, control)?
        };
        Ok(stream.pick(moves))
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
                for_other_rules(book.rules()).or_else(|| any_game::check_solvable(position).err())
            }
            Strategy::Study(table) => for_other_rules(table.rules()),
            Strategy::Perfect => any_game::check_solvable(position)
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
            Strategy::Model(_) | Strategy::Gtp(_) | Strategy::Custom(_) if as_othello(position).is_none() => {
                Some(Error::Invalid(format!("{name} plays only othello, not {rules}")))
            }
            Strategy::Human => Some(Error::Invalid("human can play only in selfplay play".into())),
            Strategy::Absent => {
                Some(Error::Failed(format!("{name} cannot be replayed from a dataset alone")))
            }
            _ => None,
        };
        problem.map_or(Ok(()), Err)
    }

    /// As [`check`](Self::check), where positions come with no history.
    pub(crate) fn check_alone<G: Rules>(&self, position: &G) -> Result<()> {
        if self.needs_history() {
            return Err(Error::Invalid(format!("{} plays only whole games, as in match or play", self.name)));
        }
        self.check(position)
    }

    fn needs_history(&self) -> bool {
        matches!(self.strategy, Strategy::Gtp(_))
    }

    /// How it searches, if it is the `model` player and never moves at random.
    pub(crate) fn searcher(&self) -> Option<&Searcher> {
        match &self.strategy {
            Strategy::Model(searcher) if self.epsilon == 0.0 => Some(searcher),
            _ => None,
        }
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
            Strategy::Model(searcher) => return searcher.seconds_per_game() * POSITIONS_PER_SECOND,
            Strategy::Gtp(_) => 1e5,
            _ => 1.0,
        };
        (MAX_TURNS / 2) as f64 * per_move
    }
}

/// The most lines, as a power of ten, that a move may look through: with pruning, and without.
const SEARCH_LIMIT: u8 = 11;
const AVERAGE_LIMIT: u8 = 8;

/// A round figure for one core, which turns the players' positions into time.
pub(crate) const POSITIONS_PER_SECOND: f64 = 2e8;
