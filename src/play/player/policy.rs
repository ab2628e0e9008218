//! A user's function from a batch of boards to their actions, as a player.

use std::fmt;
use std::sync::Arc;

use super::{Decision, Player, Strategy};
use crate::base::error::{Error, Result};
use crate::rules::game::{Square, Squares};
use crate::rules::othello::Board;
use crate::rules::othello::actions::{is_legal, refusal};

type ChooseActions = dyn Fn(&[Board]) -> Result<Vec<u8>> + Send + Sync;

#[derive(Clone)]
pub struct BatchPolicy(pub Arc<ChooseActions>);

impl fmt::Debug for BatchPolicy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("BatchPolicy")
    }
}

impl BatchPolicy {
    /// The one move that the player called `name` makes on each board, or none for a pass.
    pub fn ask(&self, name: &str, decisions: &[Decision]) -> Result<Vec<Squares>> {
        let boards: Vec<Board> = decisions.iter().map(|decision| decision.board).collect();
        let actions = self.0(&boards)?;
        if actions.len() != boards.len() {
            let wanted = boards.len();
            let given = actions.len();
            let cause = format!("{name} must give an action for each of {wanted} boards, and gave {given}");
            return Err(Error::invalid(cause));
        }
        let checked = |(Decision { game, board, moves }, action): (&Decision, u8)| {
            if !is_legal(moves.0, action) {
                return Err(Error::invalid(format!("{name}, in game {game}: {}", refusal(board, action))));
            }
            Ok(Square::new(action).into_iter().collect())
        };
        decisions.iter().zip(actions).map(checked).collect()
    }
}

impl Player {
    /// A player of your own that chooses for many boards at once, as a neural network does. `policy`
    /// gives an action for each board: a square's index, or [`PASS`](crate::environment::PASS) where
    /// there is no move.
    ///
    /// A match, `generate` or an [`Environment`](crate::environment::Environment) calls it with whole batches,
    /// on the caller's thread. Its error ends the work and comes through unchanged, and an illegal
    /// action is an [`Error::Invalid`] that names the game.
    ///
    /// ```
    /// use selfplay::{arena::Match, environment::PASS, othello::Board, player::Player};
    ///
    /// let first_move = |board: &Board| board.moves().next().map_or(PASS, |square| square.index());
    /// let player = Player::from_policy("first", move |boards| Ok(boards.iter().map(first_move).collect()));
    /// let outcome = Match::new(200).play(&player, &"table".parse()?)?;
    /// assert!(outcome.score() < 0.5);
    /// # Ok::<(), selfplay::Error>(())
    /// ```
    pub fn from_policy(
        name: &str,
        policy: impl Fn(&[Board]) -> Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        Self::own(name, Strategy::Policy(BatchPolicy(Arc::new(policy))))
    }
}
