//! Every game by name, and the way from a name to code that is generic over games.

use std::str::FromStr;

use crate::base::error::{Error, Result, find_named};
use crate::rules::game::Rules;
use crate::rules::knights::Knights;
use crate::rules::othello::{Board, SmallBoard};
use crate::rules::tictactoe::TicTacToe;

#[derive(Clone, Copy, PartialEq)]
pub enum AnyGame {
    Othello,
    SmallOthello(u32),
    TicTacToe,
    Knights(u32),
}

/// Work that can be done given any game's start.
pub trait Visit {
    type Output;

    fn visit<G: Rules>(self, start: G) -> Self::Output;
}

impl AnyGame {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Othello, Self::SmallOthello(6), Self::SmallOthello(4), Self::TicTacToe]
            .into_iter()
            .chain((3..=8).map(Self::Knights))
    }

    pub fn with<V: Visit>(self, work: V) -> V::Output {
        match self {
            Self::Othello => work.visit(Board::START),
            Self::SmallOthello(size) => work.visit(SmallBoard::start(size)),
            Self::TicTacToe => work.visit(TicTacToe::START),
            Self::Knights(size) => work.visit(Knights::start(size)),
        }
    }

    pub fn name(self) -> String {
        struct Name;
        impl Visit for Name {
            type Output = String;

            fn visit<G: Rules>(self, start: G) -> String {
                start.name()
            }
        }
        self.with(Name)
    }
}

impl FromStr for AnyGame {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("game", name, Self::all().map(|game| (game.name(), game)))
    }
}
