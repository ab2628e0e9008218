//! What an environment is told when it is made.

use std::str::FromStr;

use crate::base::error::{Error, Result, find_named};
use crate::play::player::Player;
use crate::rules::game::Side;

/// The settings of an [`Environment`](super::Environment).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The player who answers every action, so that only the learner's turns are shown. By default
    /// there is none, and the caller plays both sides.
    pub opponent: Option<Player>,
    /// The learner's colour against the opponent.
    pub colour: LearnerColour,
    /// What the end of a game pays.
    pub reward: Reward,
    /// Whether a new game from the standard start takes a finished game's place at once. It is true
    /// by default.
    pub auto_reset: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { opponent: None, colour: LearnerColour::Mover, reward: Reward::Win, auto_reset: true }
    }
}

/// What the end of a game pays each side. No other step pays anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reward {
    /// 1 for a win, 0 for a draw and -1 for a loss.
    Win,
    /// The side's discs minus the other's. Empty squares count for no one.
    Discs,
}

impl Reward {
    /// `win` or `discs`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Win => "win",
            Self::Discs => "discs",
        }
    }

    pub(super) fn of(self, lead: i32) -> i8 {
        match self {
            Self::Win => lead.signum() as i8,
            Self::Discs => lead as i8,
        }
    }
}

/// Reads what [`name`](Self::name) gives.
impl FromStr for Reward {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("reward", name, [Self::Win, Self::Discs].map(|reward| (reward.name(), reward)))
    }
}

/// Which side the learner takes. A slot keeps it from one game to the next, until a reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LearnerColour {
    /// The side to move at the reset, which is Black at the standard start.
    Mover,
    /// Black in every slot.
    Black,
    /// White in every slot.
    White,
    /// Black in the even slots, and White in the odd ones.
    Both,
}

impl LearnerColour {
    /// `mover`, `black`, `white` or `both`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Mover => "mover",
            Self::Black => "black",
            Self::White => "white",
            Self::Both => "both",
        }
    }

    pub(super) fn side(self, game: usize, mover: Side) -> Side {
        match self {
            Self::Mover => mover,
            Self::Black => Side::Black,
            Self::Both if game.is_multiple_of(2) => Side::Black,
            Self::White | Self::Both => Side::White,
        }
    }
}

/// Reads what [`name`](Self::name) gives.
impl FromStr for LearnerColour {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = [Self::Mover, Self::Black, Self::White, Self::Both];
        find_named("colour", name, known.map(|colour| (colour.name(), colour)))
    }
}
