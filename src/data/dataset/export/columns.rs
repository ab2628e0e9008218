//! The columns that an export may add. Each is described here once, for every format.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, find_named};
use crate::data::dataset::is_test_game;
use crate::data::dataset::tables::samples::SIDE_NAMES;
use crate::data::record::{Roster, Sample};
use crate::rules::game::Side;

/// A column that may follow the 130 of an export. It is parsed and displayed as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportColumn {
    /// `game`: the game's number.
    Game,
    /// `split`: `train` or `test`.
    Split,
    /// `to_move`: `black` or `white`, unless the game is over.
    ToMove,
    /// `black`: the name of Black's player.
    Black,
    /// `white`: the name of White's player.
    White,
    /// `exact_score`: Black's lead under perfect play, where it is known.
    ExactScore,
}

/// An added column of one dataset.
pub struct Extra<'a> {
    pub name: &'static str,
    pub cells: Cells<'a>,
}

/// The index of a sample's text among the labels, unless it has none.
pub type LabelOf<'a> = Box<dyn Fn(&Sample) -> Option<u32> + Sync + 'a>;

/// The sorts of column that each format can write.
pub enum Cells<'a> {
    GameNumber,
    OptionalScore(fn(&Sample) -> Option<i8>),
    Text { labels: Vec<&'a str>, label_of: LabelOf<'a> },
}

impl ExportColumn {
    const ALL: [Self; 6] =
        [Self::Game, Self::Split, Self::ToMove, Self::Black, Self::White, Self::ExactScore];

    fn name(self) -> &'static str {
        match self {
            Self::Game => "game",
            Self::Split => "split",
            Self::ToMove => "to_move",
            Self::Black => "black",
            Self::White => "white",
            Self::ExactScore => "exact_score",
        }
    }

    pub(super) fn describe(self, seed: u64, test_fraction: f64, roster: &Roster) -> Extra<'_> {
        let cells = match self {
            Self::Game => Cells::GameNumber,
            Self::Split => Cells::Text {
                labels: vec!["train", "test"],
                label_of: Box::new(move |sample| Some(is_test_game(seed, sample.game, test_fraction).into())),
            },
            Self::ToMove => Cells::Text {
                labels: SIDE_NAMES.into(),
                label_of: Box::new(|sample| sample.to_move.map(|side| side as u32)),
            },
            Self::Black => players(Side::Black, roster),
            Self::White => players(Side::White, roster),
            Self::ExactScore => Cells::OptionalScore(|sample| sample.exact_score),
        };
        Extra { name: self.name(), cells }
    }
}

fn players(side: Side, roster: &Roster) -> Cells<'_> {
    let names = &roster.names[side as usize];
    let label_of = move |sample: &Sample| {
        let seat = roster.seats(sample.game)[side as usize];
        (!names[seat as usize].is_empty()).then_some(seat)
    };
    Cells::Text { labels: names.iter().map(String::as_str).collect(), label_of: Box::new(label_of) }
}

impl FromStr for ExportColumn {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("column", name.trim(), Self::ALL.map(|column| (column.name(), column)))
    }
}

impl fmt::Display for ExportColumn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
