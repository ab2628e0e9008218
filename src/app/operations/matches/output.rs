//! The files that a match can write. Each comes with a feature, and watches the match from outside.

use super::{MatchPlayed, MatchRequest};
use crate::base::error::Result;
use crate::play::arena::{GameResult, Match};
use crate::play::player::Player;

/// One kind of file.
pub struct Output {
    /// Finds a request's mistakes, and touches no file.
    pub check: fn(&MatchRequest) -> Result<()>,
    /// Claims the file before any game is played, if the request has one.
    pub open: fn(&MatchRequest, &Match) -> Result<MaybeObserver>,
}

pub type MaybeObserver = Option<Box<dyn Observer>>;

/// The writer of an open [`Output`].
pub trait Observer {
    /// It is given each game that counts, in order.
    fn add(&mut self, _players: [&Player; 2], _game: &GameResult) -> Result<()> {
        Ok(())
    }

    /// Puts the file in place, if the match came to its end.
    fn finish(self: Box<Self>, played: Result<MatchPlayed>) -> Result<MatchPlayed>;
}
