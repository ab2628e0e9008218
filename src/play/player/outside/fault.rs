//! How an outside engine fails.

use crate::base::error::Error;
use crate::play::player::MoveError;

/// Why an engine gave no move. The text follows its name, as in "resigned at the start".
pub enum EngineFault {
    /// It resigned, crashed or ran out of time, and so loses the game.
    Forfeit(String),
    /// Its board is not ours. That says nothing of its strength, so it must not count as a loss.
    OutOfStep(String),
    /// It could not be brought to play.
    Unusable(String),
    Cancelled,
}

impl EngineFault {
    pub fn blame(self, player: &str) -> MoveError {
        match self {
            Self::Forfeit(what) => MoveError::Forfeit(format!("{player} {what}")),
            Self::OutOfStep(what) => Error::failed(format!("{player} is out of step: it {what}")).into(),
            Self::Unusable(what) => Error::failed(format!("{player} {what}")).into(),
            Self::Cancelled => Error::Cancelled.into(),
        }
    }
}
