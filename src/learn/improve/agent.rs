//! What the loop asks of the player that it trains. All else is the same for every player.

use super::games::RoundGames;
use super::history::LoopSettings;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::play::model::Model;
use crate::play::player::{Player, RatedMove};
use crate::play::search::expert::GameTable;
use crate::rules::game::{Side, Square, Squares};
use crate::rules::othello::Board;

/// What a round starts from.
#[derive(Clone, Copy)]
pub struct RoundStart<'a> {
    pub settings: &'a LoopSettings,
    pub seed: u64,
    /// The best model so far.
    pub best: &'a Model,
    /// Whether that has learnt anything.
    pub is_trained: bool,
    pub control: &'a Control,
}

/// How a game strays from the best moves. A search meets blunders at most of its leaves, so the
/// model must know them too.
#[derive(Clone, Copy)]
pub enum Exploration {
    /// The chance of a random move.
    Epsilon(f64),
    /// This side takes the most discs, and the other looks one move ahead. A model that has never
    /// met greed keeps so few discs that it is wiped out.
    Greedy(Side),
}

/// How far a player looks before it moves.
#[derive(Clone, Copy)]
pub enum Lookahead {
    Full,
    OnePly,
}

/// The move to be played.
pub enum Choice {
    Move(Square),
    /// One of these, drawn from the game's random stream.
    AnyOf(Squares),
}

/// One kind of player, with the best model of a [`RoundStart`].
pub trait Agent: Sync {
    /// A training game draws one of these.
    fn explorations(&self) -> &'static [Exploration];

    /// Whether it values the best move alone, and not every legal move.
    fn values_best_only(&self) -> bool;

    /// The moves that it values, best first. `table` lasts for a game.
    fn value_moves(&self, board: &Board, table: &mut GameTable) -> Result<Vec<RatedMove>>;

    /// `values` are those of [`value_moves`](Self::value_moves).
    fn choose(
        &self,
        board: &Board,
        lookahead: Lookahead,
        values: &[RatedMove],
        table: &mut GameTable,
    ) -> Result<Choice>;

    /// A new model. `earlier` has the newest round first.
    fn fit(&self, latest: &RoundGames, earlier: &[RoundGames]) -> Result<Model>;

    /// This kind of player with any model, for a match.
    fn player(&self, model: Model) -> Player;
}
