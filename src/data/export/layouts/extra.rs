//! The columns and arrays that an export may add.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, find_named, message};
use crate::data::export::rows::sides::Asked;
use crate::data::split::SplitRule;

/// A column that may follow the 130 of an export, or an array that a layout may add. It is parsed and
/// displayed as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportColumn {
    /// `game`: the game's number.
    Game,
    /// `split`: `train` or `test`.
    Split,
    /// `fold`: the fold that tests the row, from 0.
    Fold,
    /// `unseen`: whether it is a test row whose position no training row has, under any symmetry. In the
    /// tokens layout, that for the position after each move.
    Unseen,
    /// `to_move`: `black` or `white`, unless the game is over. In the tokens layout, 0 for Black or 1 for
    /// White after each move, and -1 once the game is over.
    ToMove,
    /// `black`: the name of Black's player.
    Black,
    /// `white`: the name of White's player.
    White,
    /// `exact_score`: Black's lead under perfect play, where it is known.
    ExactScore,
    /// `action`: the square on which the next move was played, unless the game is over.
    Action,
    /// `boards`, in the tokens layout: the board after each move, from the side to move.
    Boards,
    /// `legal`, in the tokens layout: the legal moves after each move.
    Legal,
}

impl ExportColumn {
    pub(super) const OF_TABLE: [Self; 9] = [
        Self::Game,
        Self::Split,
        Self::Fold,
        Self::Unseen,
        Self::ToMove,
        Self::Black,
        Self::White,
        Self::ExactScore,
        Self::Action,
    ];
    const OF_TOKENS_ALONE: [Self; 2] = [Self::Boards, Self::Legal];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Game => "game",
            Self::Split => "split",
            Self::Fold => "fold",
            Self::Unseen => "unseen",
            Self::ToMove => "to_move",
            Self::Black => "black",
            Self::White => "white",
            Self::ExactScore => "exact_score",
            Self::Action => "action",
            Self::Boards => "boards",
            Self::Legal => "legal",
        }
    }

    pub(crate) fn asked_of_split(with: &[Self]) -> Asked {
        Asked {
            places: with.contains(&Self::Split) || with.contains(&Self::Fold),
            unseen: with.contains(&Self::Unseen),
        }
    }

    /// Refuses a list with a repeat, or with a column that `subject` cannot have.
    pub(crate) fn check_list(with: &[Self], possible: &[Self], rule: SplitRule, subject: &str) -> Result<()> {
        if with.contains(&Self::Fold) && rule.folds.is_none() {
            return Err(Error::Invalid(message!("{} fold needs {}", "with", "folds")));
        }
        for (place, column) in with.iter().enumerate() {
            if with[..place].contains(column) {
                return Err(Error::Invalid(message!("{} names {column} twice", "with")));
            }
            if Self::OF_TOKENS_ALONE.contains(column) && !possible.contains(column) {
                return Err(Error::Invalid(message!("{} {column} needs {} tokens", "with", "layout")));
            }
            if !possible.contains(column) {
                let names = possible.iter().map(|column| column.name()).collect::<Vec<_>>().join(", ");
                return Err(Error::Invalid(message!("{subject} has no {column}; {} takes {names}", "with")));
            }
        }
        Ok(())
    }
}

impl FromStr for ExportColumn {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = Self::OF_TABLE.into_iter().chain(Self::OF_TOKENS_ALONE);
        find_named("column", name.trim(), all.map(|column| (column.name(), column)))
    }
}

impl fmt::Display for ExportColumn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
