//! What the reader of any format finds: one verdict for each game.

use std::{fmt::Display, path::Path};

use super::recorded::Recorded;
use crate::base::error::{Error, Result};
use crate::data::record::GameRecord;
use crate::rules::game::Side;
use crate::rules::notation::Replay;
use crate::rules::othello::Board;

/// A longer name is cut, as every row of an export would repeat it.
const NAME_LIMIT: usize = 200;

/// Who played a game. An unknown name is empty.
#[derive(Default)]
pub struct PlayerNames {
    pub black: String,
    pub white: String,
}

impl PlayerNames {
    pub fn new(black: &str, white: &str) -> Self {
        Self { black: stored_name(black), white: stored_name(white) }
    }
}

fn stored_name(text: &str) -> String {
    let text = text.trim();
    // Our own CSV files, like a spreadsheet's, guard a name that would read as a formula.
    let text = text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text);
    if text.chars().all(|c| c == '?') { String::new() } else { text.chars().take(NAME_LIMIT).collect() }
}

/// Why a sound game has no place in a dataset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeftOut {
    Unfinished,
    OtherSize,
    Anti,
    OtherStart,
}

/// Legal moves on an 8x8 board, from any start and to any point.
pub struct RecordedGame {
    pub replay: Replay<Board>,
    pub players: PlayerNames,
}

pub enum Verdict {
    Finished {
        record: GameRecord,
        players: PlayerNames,
        disagrees: bool,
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

/// Takes each game's verdict in turn. It fails where that ends the reading.
pub type Sink<'a> = &'a mut dyn FnMut(Verdict) -> Result<()>;

impl Verdict {
    /// The board decides whether a game is finished, and how it ended.
    pub fn of(replay: &Replay<Board>, players: PlayerNames, recorded: Recorded) -> Self {
        let last = replay.last();
        let left_out = |reason, players| Self::LeftOut {
            reason,
            game: Some(Box::new(RecordedGame { replay: replay.clone(), players })),
        };
        if replay.start() != Board::START {
            return left_out(LeftOut::OtherStart, players);
        }
        let indexes: Vec<u8> = replay.moves.iter().map(|square| square.index()).collect();
        let discs = |side| last.discs(side).len() as u8;
        match GameRecord::new(&indexes, discs(Side::Black), discs(Side::White)) {
            Some(record) if replay.is_over() => {
                Self::Finished { record, players, disagrees: recorded.disagrees_with(&last) }
            }
            _ => left_out(LeftOut::Unfinished, players),
        }
    }

    /// A game whose moves we cannot follow.
    pub fn left_out(reason: LeftOut) -> Self {
        Self::LeftOut { reason, game: None }
    }

    pub fn bad(line: usize, cause: impl ToString) -> Self {
        Self::Bad { line: Some(line), cause: Error::failed(cause.to_string()) }
    }

    /// A game with an illegal move.
    pub fn illegal(start: Board, line: usize, cause: Error) -> Self {
        if start == Board::START { Self::bad(line, cause) } else { Self::BadFromOtherStart { line, cause } }
    }

    /// The game, for a command that takes any whose moves can be followed. It is the `number`-th of `path`.
    pub fn into_game(self, path: &Path, number: usize) -> Result<RecordedGame> {
        let fault = |line, cause: &dyn Display| Err(super::game_fault(path, line, number, cause));
        match self {
            Self::Finished { record, players, .. } => {
                let mut replay = Replay::new(Board::START);
                record.moves().try_for_each(|square| replay.place(square))?;
                Ok(RecordedGame { replay, players })
            }
            Self::LeftOut { game: Some(game), .. } => Ok(*game),
            Self::LeftOut { reason: LeftOut::OtherSize, .. } => fault(None, &"is not on an 8x8 board"),
            Self::LeftOut { reason: LeftOut::Anti, .. } => fault(None, &"is anti-Othello, played to lose"),
            Self::LeftOut { .. } => fault(None, &"has a start that cannot be read"),
            Self::BadFromOtherStart { line, cause } => fault(Some(line), &cause),
            Self::Bad { line, cause } => fault(line, &cause),
        }
    }
}
