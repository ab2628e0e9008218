//! Stands in for `saved.rs` without the feature `dataset`.

use std::path::Path;

use super::MatchRequest;
use crate::base::error::{Error, Result};
use crate::play::arena::GameResult;
use crate::play::player::Player;
use crate::rules::small::rulebook::AnyGame;

pub enum SavedGames {}

fn refusal() -> Error {
    Error::Invalid("saving a match's games needs the feature dataset".into())
}

impl SavedGames {
    pub fn check_name(_: &Path, _: AnyGame) -> Result<()> {
        Err(refusal())
    }

    pub fn open(_: &Path, _: &MatchRequest) -> Result<Self> {
        Err(refusal())
    }

    pub fn add(&mut self, _: [&Player; 2], _: &GameResult) -> Result<()> {
        match *self {}
    }

    pub fn finish<T>(self, _: Result<T>) -> Result<T> {
        match self {}
    }
}
