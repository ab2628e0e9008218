//! The columns of the table, and those that an export may add. Each is described once, for every format.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, find_named, message};
use crate::data::export::arrays::RowOptions;
use crate::data::record::{Roster, Sample};
use crate::data::store::Run;
use crate::data::store::tables::samples::SIDE_NAMES;
use crate::rules::game::Side;

/// A column that may follow the 130 of an export, or an array that a layout may add. It is parsed and
/// displayed as its name.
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
    /// `action`: the square on which the next move was played, unless the game is over.
    Action,
    /// `boards`, in the tokens layout: the board after each move, from the side to move.
    Boards,
    /// `legal`, in the tokens layout: the legal moves after each move.
    Legal,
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
    Action,
    OptionalScore(fn(&Sample) -> Option<i8>),
    Text { labels: Vec<&'a str>, label_of: LabelOf<'a> },
}

impl ExportColumn {
    pub(super) const OF_TABLE: [Self; 7] =
        [Self::Game, Self::Split, Self::ToMove, Self::Black, Self::White, Self::ExactScore, Self::Action];
    const OF_TOKENS_ALONE: [Self; 2] = [Self::Boards, Self::Legal];

    fn name(self) -> &'static str {
        match self {
            Self::Game => "game",
            Self::Split => "split",
            Self::ToMove => "to_move",
            Self::Black => "black",
            Self::White => "white",
            Self::ExactScore => "exact_score",
            Self::Action => "action",
            Self::Boards => "boards",
            Self::Legal => "legal",
        }
    }

    /// Refuses a list with a repeat, or with a column that `subject` cannot have.
    pub(crate) fn check_list(with: &[Self], possible: &[Self], subject: &str) -> Result<()> {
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

    /// `None` if it is no column of the table.
    pub(super) fn describe<'a>(
        self,
        run: &'a Run,
        options: RowOptions,
        roster: &'a Roster,
    ) -> Option<Extra<'a>> {
        let cells = match self {
            Self::Game => Cells::GameNumber,
            Self::Split => Cells::Text {
                labels: vec!["train", "test"],
                label_of: Box::new(move |sample| Some(options.split_of(run, sample.game) as u32)),
            },
            Self::ToMove => Cells::Text {
                labels: SIDE_NAMES.into(),
                label_of: Box::new(|sample| sample.to_move.map(|side| side as u32)),
            },
            Self::Black => players(Side::Black, roster),
            Self::White => players(Side::White, roster),
            Self::ExactScore => Cells::OptionalScore(|sample| sample.exact_score),
            Self::Action => Cells::Action,
            Self::Boards | Self::Legal => return None,
        };
        Some(Extra { name: self.name(), cells })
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
        let all = Self::OF_TABLE.into_iter().chain(Self::OF_TOKENS_ALONE);
        find_named("column", name.trim(), all.map(|column| (column.name(), column)))
    }
}

impl fmt::Display for ExportColumn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The names `b0, w0, b1, w1, ...` of the cells of a board.
pub fn disc_names() -> impl Iterator<Item = String> {
    (0..64).flat_map(|square| [format!("b{square}"), format!("w{square}")])
}

/// The cells of a sample's board, in the order of [`disc_names`].
pub fn disc_cells(sample: &Sample) -> [u8; 128] {
    /// Each bit of a byte, as the low byte of a pair.
    static SPREAD: [u128; 256] = {
        let mut table = [0; 256];
        let mut byte = 1;
        while byte < 256 {
            table[byte] = table[byte >> 1] << 16 | (byte & 1) as u128;
            byte += 1;
        }
        table
    };
    let black_rows = sample.black_board.to_le_bytes();
    let white_rows = sample.white_board.to_le_bytes();
    let mut cells = [0; 128];
    for (row, cells) in cells.as_chunks_mut().0.iter_mut().enumerate() {
        let pairs = SPREAD[usize::from(black_rows[row])] | SPREAD[usize::from(white_rows[row])] << 8;
        *cells = pairs.to_le_bytes();
    }
    cells
}
