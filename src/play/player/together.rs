//! The players who choose for many games at once, on the caller's thread: policies and tree searches.

use std::sync::Arc;

use super::{Decision, Player, Strategy};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::Stream;
use crate::play::search::mcts::{Found, Mcts, Tree};
use crate::rules::game::{Square, Squares};

/// A legal move's share of a search's policy. Rows are in order of game, turn and square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PolicyRow {
    pub game: u64,
    /// The number of moves that were played before this one.
    pub turn: u8,
    pub square: u8,
    pub policy: f32,
    /// The position's, for its mover, from -1 to 1. NaN if a game was stored without it.
    pub search_value: f32,
}

impl PolicyRow {
    /// `policy` has a share for each action.
    pub fn of_position(decision: Decision, policy: &[f32], search_value: f32) -> impl Iterator<Item = Self> {
        let (game, turn) = (decision.game as u64, decision.board.turn());
        let row =
            move |square: u8| Self { game, turn, square, policy: policy[usize::from(square)], search_value };
        decision.moves.map(Square::index).map(row)
    }

    pub fn precedes(&self, next: &Self) -> bool {
        (self.game, self.turn, self.square) < (next.game, next.turn, next.square)
    }
}

/// A decision in a game that goes on.
pub struct Turn<'a> {
    pub decision: Decision,
    /// What the player keeps of this game.
    pub tree: &'a mut Tree,
    /// With this, a search explores.
    pub noise: Option<Stream>,
}

impl Player {
    /// A tree search as a player. It explores in [`generate`](crate::operations::generate()), which also stores
    /// its policies, and elsewhere plays its best move.
    ///
    /// An evaluator cannot be compared with another, so a dataset knows this player by `name` and by the
    /// search's settings alone.
    pub fn from_mcts(name: &str, mcts: Mcts) -> Self {
        // No kind has this name, so a report's commands cannot pass it off as the built-in search.
        let text =
            format!("own-mcts:simulations={}:method={}:name={name}", mcts.plan.simulations, mcts.plan.method);
        Self { text, searches: true, ..Self::own(name, Strategy::Mcts(mcts)) }
    }

    /// The most games that it should be asked about at once, if it is one of these players.
    pub(crate) fn games_at_once(&self) -> Option<usize> {
        match &self.strategy {
            Strategy::Policy(_) => Some(usize::MAX),
            Strategy::Mcts(mcts) => Some(mcts.games_at_once()),
            _ => None,
        }
    }

    pub(crate) fn chooses_together(&self) -> bool {
        self.games_at_once().is_some()
    }

    /// Whether a dataset of its games has policies.
    pub(crate) fn searches(&self) -> bool {
        self.searches
    }

    /// Its move in each game. A search adds its policies to `rows`.
    pub(crate) fn choose_together(
        &self,
        mut turns: Vec<Turn>,
        rows: &mut Vec<PolicyRow>,
        control: &Control,
    ) -> Result<Vec<Squares>> {
        let decisions: Vec<Decision> = turns.iter().map(|turn| turn.decision).collect();
        let Strategy::Mcts(mcts) = &self.strategy else { return self.candidates_of_all(&decisions, control) };
        for turn in &mut turns {
            turn.tree.begin(turn.decision.board, turn.noise, mcts.plan);
        }
        let found = mcts.grow(&mut Vec::from_iter(turns.into_iter().map(|turn| turn.tree)), control)?;
        for (decision, found) in decisions.into_iter().zip(&found) {
            rows.extend(PolicyRow::of_position(decision, &found.policy, found.value));
        }
        Ok(found.iter().map(move_of).collect())
    }

    /// Whether another player has its name, and would be taken for it in a dataset.
    pub(crate) fn is_namesake_of(&self, other: &Self) -> bool {
        let is_same_function = match (&self.strategy, &other.strategy) {
            (Strategy::Policy(ours), Strategy::Policy(theirs)) => Arc::ptr_eq(&ours.0, &theirs.0),
            (Strategy::Custom(ours), Strategy::Custom(theirs)) => Arc::ptr_eq(&ours.0, &theirs.0),
            (Strategy::Mcts(ours), Strategy::Mcts(theirs)) if self.is_own => {
                Arc::ptr_eq(&ours.evaluator, &theirs.evaluator)
            }
            _ => true,
        };
        self.name == other.name && !(self == other && is_same_function)
    }
}

/// None for a pass.
pub(super) fn move_of(found: &Found) -> Squares {
    Square::new(found.action).into_iter().collect()
}
