//! The players, and how each chooses a move.

mod average;
mod batch;
mod chooser;
mod kinds;
mod lineup;
mod model;
#[cfg(test)]
pub(crate) mod naive;
mod outside;
mod policy;
pub(crate) mod review;
mod spec;
mod stored;
mod strategy;
mod together;
mod values;

use std::sync::Arc;

pub(crate) use batch::Decision;
pub(crate) use chooser::Chooser;
pub(crate) use lineup::{GameEntry, Lineup, Pairing};
pub(crate) use model::DEEPEST;
pub(crate) use model::MOST_EMPTIES;
pub(crate) use model::{RatedMove, Searcher};
pub(crate) use outside::end_all as end_outside_engines;
use strategy::{MoveRater, Strategy};
pub(crate) use together::{PolicyRow, Turn};
pub(crate) use values::MoveValuer;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::Stream;
use crate::play::search::any_game;
use crate::play::search::expert::Expert;
use crate::play::search::expert::GameTable;
use crate::rules::game::{Rules, Square, Squares};
use crate::rules::othello::Board;
use crate::rules::othello::as_othello;

/// A round figure for one core, which turns the players' positions into time.
pub(crate) const POSITIONS_PER_SECOND: f64 = 2e8;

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
#[serde(into = "stored::PlayerV1", try_from = "stored::PlayerV1")]
pub struct Player {
    /// What results call it: its `name=`, or else its text.
    name: String,
    /// The one spelling of this player.
    text: String,
    /// Of what its file held, if it has one.
    content_hash: Option<String>,
    strategy: Strategy,
    /// The chance of a random move.
    epsilon: f64,
    /// Whether it is a user's function, of which a manifest can hold only the name.
    is_own: bool,
    /// Whether it is a tree search, even if it is absent.
    searches: bool,
}

/// Why a player gave no move.
#[derive(Debug)]
pub(crate) enum MoveError {
    /// An outside engine resigned or went wrong, as the text says. In a match it loses the game.
    Forfeit(String),
    Fatal(Error),
}

impl From<Error> for MoveError {
    fn from(cause: Error) -> Self {
        Self::Fatal(cause)
    }
}

impl MoveError {
    /// For where a game cannot be given up.
    fn into_error(self) -> Error {
        match self {
            Self::Forfeit(reason) => Error::failed(reason),
            Self::Fatal(cause) => cause,
        }
    }
}

impl PartialEq for Player {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.content_hash == other.content_hash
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
        Self::own(name, Strategy::Custom(MoveRater(Arc::new(rate))))
    }

    pub(crate) fn from_searcher(searcher: Searcher) -> Self {
        Self::with_strategy("model", Strategy::Model(searcher))
    }

    pub(crate) fn from_expert(expert: Expert) -> Self {
        Self::with_strategy("expert", Strategy::Expert(expert))
    }

    /// For a manifest: the player of this name with a model that has no file. It cannot play.
    pub(crate) fn known_by_checksum(name: &str, checksum: String) -> Result<Self> {
        Ok(Self { strategy: Strategy::Absent, content_hash: Some(checksum), ..name.parse()? })
    }

    fn with_strategy(name: &str, strategy: Strategy) -> Self {
        let (name, text) = (name.to_owned(), name.to_owned());
        Self { name, text, content_hash: None, strategy, epsilon: 0.0, is_own: false, searches: false }
    }

    fn own(name: &str, strategy: Strategy) -> Self {
        Self { is_own: true, ..Self::with_strategy(name, strategy) }
    }

    /// Text that reads back as the same player, with default settings left out.
    pub(crate) fn text(&self) -> &str {
        &self.text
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
    /// outside engine or a policy that fails, rates all moves alike.
    pub fn best_moves(&self, board: &Board) -> Squares {
        if self.check_alone(board).is_err() {
            return board.moves();
        }
        self.candidates(board, &[], &Control::default()).unwrap_or_else(|_| board.moves())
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
        let memory = &mut GameTable::default();
        self.strategy
            .candidates(&self.name, position, history, memory, control)
            .map_err(MoveError::into_error)
    }

    /// This player's move in the game that `history` played from the start. There must be a move.
    pub(crate) fn choose<G: Rules>(
        &self,
        position: &G,
        history: &[Square],
        stream: &mut Stream,
        control: &Control,
    ) -> Result<Square> {
        Ok(self.choose_or_pass(position, history, stream, control)?.expect("there is a move"))
    }

    /// As [`choose`](Self::choose), with `None` if there is no move.
    pub(crate) fn choose_or_pass<G: Rules>(
        &self,
        position: &G,
        history: &[Square],
        stream: &mut Stream,
        control: &Control,
    ) -> Result<Option<Square>> {
        let memory = &mut GameTable::default();
        self.choose_or_forfeit(position, history, memory, stream, control).map_err(MoveError::into_error)
    }

    /// As [`choose_or_pass`](Self::choose_or_pass), telling a forfeit from other errors.
    pub(crate) fn choose_or_forfeit<G: Rules>(
        &self,
        position: &G,
        history: &[Square],
        memory: &mut GameTable,
        stream: &mut Stream,
        control: &Control,
    ) -> Result<Option<Square>, MoveError> {
        control.stop_if_cancelled()?;
        let moves = if self.explores(stream) {
            position.legal_moves()
        } else {
            self.strategy.candidates(&self.name, position, history, memory, control)?
        };
        Ok(stream.pick(moves))
    }

    /// Whether it moves at random this time. Only a player with an `epsilon` draws a number.
    pub(crate) fn explores(&self, stream: &mut Stream) -> bool {
        self.epsilon > 0.0 && stream.happens(self.epsilon)
    }

    /// Whether any of its moves may be a random one, so that each of its games is a fair draw.
    pub(crate) fn has_random_moves(&self) -> bool {
        self.is_random() || self.epsilon > 0.0
    }

    /// Whether its games are known to differ by themselves: it has random moves, or draws among equal
    /// moves that are common. A search's values are seldom equal.
    pub(crate) fn varies(&self) -> bool {
        let ties_often = match &self.strategy {
            Strategy::Average(search) => search.is_basic() && self.content_hash.is_none(),
            Strategy::Perfect | Strategy::Book(_) | Strategy::Study(_) => true,
            _ => false,
        };
        ties_often || self.has_random_moves()
    }

    /// Whether it plays one game, or a handful, against another such player. Averaging players draw
    /// among equal moves too often for that, and a tree search explores.
    pub(crate) fn repeats_itself(&self) -> bool {
        !self.varies() && !self.searches && !matches!(self.strategy, Strategy::Average(_))
    }

    /// Whether this player can play on by itself from a position.
    pub(crate) fn check<G: Rules>(&self, position: &G) -> Result<()> {
        self.strategy.check(&self.name, position)
    }

    /// As [`check`](Self::check), where positions come with no history.
    pub(crate) fn check_alone<G: Rules>(&self, position: &G) -> Result<()> {
        if self.needs_history() {
            return Err(Error::invalid(format!("{} plays only whole games, as in match or play", self.name)));
        }
        self.check(position)
    }

    /// Whether its moves can go into a dataset, whose seed must name them.
    pub(crate) fn check_repeatable(&self) -> Result<()> {
        match &self.strategy {
            Strategy::Expert(expert) if !expert.is_deterministic() => Err(Error::invalid(format!(
                "{self} would not give the same data twice, as its moves depend on a clock or on threads; \
                 give it depth or nodes, and one thread"
            ))),
            _ => Ok(()),
        }
    }

    /// Whether we know that it always plays the same, and about how long it takes.
    pub(crate) fn is_predictable(&self) -> bool {
        !self.is_own && !self.needs_history() && self.check_repeatable().is_ok()
    }

    fn needs_history(&self) -> bool {
        matches!(self.strategy, Strategy::Outside(_))
    }

    /// The CPU seconds that its programs have used so far, if it is an outside engine.
    pub(crate) fn outside_cpu_seconds(&self) -> Option<f64> {
        match &self.strategy {
            Strategy::Outside(engine) => Some(engine.cpu_seconds()),
            _ => None,
        }
    }

    /// The threads that it keeps busy while it chooses a move.
    pub(crate) fn threads(&self) -> usize {
        match &self.strategy {
            Strategy::Expert(expert) => expert.threads,
            _ => 1,
        }
    }

    pub(crate) fn is_human(&self) -> bool {
        matches!(self.strategy, Strategy::Human)
    }

    /// Whether it is one of the five whose games never change.
    pub(crate) fn is_basic(&self) -> bool {
        matches!(self.strategy, Strategy::Random | Strategy::Average(_))
    }

    pub(crate) fn is_random(&self) -> bool {
        matches!(self.strategy, Strategy::Random)
    }

    /// Roughly how many positions this player looks at in a game of Othello.
    pub(crate) fn positions_per_game(&self) -> f64 {
        self.strategy.positions_per_game()
    }

    /// Roughly how long this player takes over a game that is played by itself.
    pub(crate) fn seconds_per_game<G: Rules>(&self, start: &G) -> f64 {
        self.strategy.seconds_per_game(start)
    }

    /// The text, and with it the content hash of any file. Players are the same when this is.
    pub(crate) fn identity(&self) -> String {
        match &self.content_hash {
            Some(hash) => format!("{} (content {hash})", self.text),
            None => self.text.clone(),
        }
    }
}
