//! What the reader of any format finds: each game, or why it is left out.

use std::fmt::Display;
use std::path::Path;

use super::header::GameHeader;
use super::recorded::Recorded;
use crate::base::error::{Error, Result};
use crate::data::record::GameRecord;
use crate::rules::game::{Side, Square};
use crate::rules::notation::Replay;
use crate::rules::othello::Board;

/// The start with Black on the a1 diagonal, from which some programs play.
const MIRRORED: Board = Board::from_discs(1 << 27 | 1 << 36, 1 << 28 | 1 << 35, Side::Black);
/// Flips a square's row, which turns a game from the mirrored start into one from ours.
const FLIP_ROWS: u8 = 0b111_000;

/// The start of a game that gives none, by its first move.
pub fn start_before(first_move: &str) -> Board {
    let is_mirrored = Square::named(first_move).is_some_and(|square| MIRRORED.moves().contains(square));
    if is_mirrored { MIRRORED } else { Board::START }
}

/// The error for a file's `number`-th game. A binary file has no lines.
pub fn game_fault(path: &Path, line: Option<usize>, number: usize, cause: &Error) -> Error {
    let game = format!("game {number}: ");
    line.map_or_else(|| Error::file(path, &game), |line| Error::line(path, line, &game))
        .saying(cause.message())
}

/// Why a sound game has no place in a dataset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeftOut {
    Unfinished,
    OtherSize,
    Anti,
    OtherStart,
}

impl LeftOut {
    /// What the name of a game's variant and the size of its board say, either of which may be empty.
    pub fn of_variant(variant: &str, size: &str) -> Option<Self> {
        let variant = variant.to_lowercase();
        let size = size.split(|c: char| !c.is_ascii_digit()).next().unwrap_or("");
        let is_anti = |word: &str| {
            // The Generic Game Server flags a type, as in `8a` or `s8ra`.
            let is_flagged = word.contains('8')
                && word.contains('a')
                && word.chars().all(|c| "0123456789sbwkra".contains(c));
            word.starts_with("anti")
                || word.ends_with("anti")
                || ["misere", "misère"].contains(&word)
                || is_flagged
        };
        if !["", "8"].contains(&size) || ["4x4", "6x6", "10x10"].iter().any(|size| variant.contains(size)) {
            Some(Self::OtherSize)
        } else {
            variant.split(|c: char| !c.is_alphanumeric()).any(is_anti).then_some(Self::Anti)
        }
    }
}

/// Legal moves on an 8x8 board, from any start and to any point.
pub struct RecordedGame {
    pub replay: Replay<Board>,
    pub header: GameHeader,
}

pub enum ParsedGame {
    Finished {
        record: GameRecord,
        header: GameHeader,
        disagrees: bool,
        /// Whether the record is the reflection of a game from the mirrored start.
        mirrored: bool,
    },
    LeftOut {
        reason: LeftOut,
        /// Unless its moves cannot be followed.
        game: Option<Box<RecordedGame>>,
    },
    /// An illegal move from another start. It must not stop an import, which has no use for the game.
    BadFromOtherStart {
        line: usize,
        cause: Error,
    },
    Bad {
        line: Option<usize>,
        cause: Error,
    },
}

/// Takes each game in turn. It fails where that ends the reading.
pub type Sink<'a> = &'a mut dyn FnMut(ParsedGame) -> Result<()>;

impl ParsedGame {
    /// The board decides whether a game is finished, and how it ended.
    pub fn of(replay: &Replay<Board>, header: GameHeader, recorded: Recorded) -> Self {
        let last = replay.last();
        let left_out = |reason, header| Self::LeftOut {
            reason,
            game: Some(Box::new(RecordedGame { replay: replay.clone(), header })),
        };
        let mirrored = replay.start() == MIRRORED;
        if replay.start() != Board::START && !mirrored {
            return left_out(LeftOut::OtherStart, header);
        }
        let flip = if mirrored { FLIP_ROWS } else { 0 };
        let indexes: Vec<u8> = replay.moves.iter().map(|square| square.index() ^ flip).collect();
        let discs = |side| last.discs(side).len() as u8;
        match GameRecord::new(&indexes, discs(Side::Black), discs(Side::White)) {
            Some(record) if replay.is_over() => {
                Self::Finished { record, header, disagrees: recorded.disagrees_with(&last), mirrored }
            }
            _ => left_out(LeftOut::Unfinished, header),
        }
    }

    /// A game whose moves we cannot follow.
    pub fn left_out(reason: LeftOut) -> Self {
        Self::LeftOut { reason, game: None }
    }

    pub fn bad(line: usize, cause: impl Display) -> Self {
        Self::Bad { line: Some(line), cause: Error::failed(cause.to_string()) }
    }

    /// A game with an illegal move.
    pub fn illegal(start: Board, line: usize, cause: Error) -> Self {
        if [Board::START, MIRRORED].contains(&start) {
            Self::Bad { line: Some(line), cause }
        } else {
            Self::BadFromOtherStart { line, cause }
        }
    }

    /// The game, for a command that takes any whose moves can be followed. It is the `number`-th of `path`.
    pub fn into_game(self, path: &Path, number: usize) -> Result<RecordedGame> {
        let fault = |line, cause: &Error| Err(game_fault(path, line, number, cause));
        let unplayable = |reason: &str| fault(None, &Error::failed(reason));
        match self {
            Self::Finished { record, header, mirrored, .. } => {
                let (start, flip) = if mirrored { (MIRRORED, FLIP_ROWS) } else { (Board::START, 0) };
                let mut replay = Replay::new(start);
                let mut moves = record.indexes().iter().filter_map(|index| Square::new(index ^ flip));
                moves.try_for_each(|square| replay.place(square))?;
                Ok(RecordedGame { replay, header })
            }
            Self::LeftOut { game: Some(game), .. } => Ok(*game),
            Self::LeftOut { reason: LeftOut::OtherSize, .. } => unplayable("is not on an 8x8 board"),
            Self::LeftOut { reason: LeftOut::Anti, .. } => unplayable("is anti-Othello, played to lose"),
            Self::LeftOut { .. } => unplayable("has a start that cannot be read"),
            Self::BadFromOtherStart { line, cause } => fault(Some(line), &cause),
            Self::Bad { line, cause } => fault(line, &cause),
        }
    }
}
