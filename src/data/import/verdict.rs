//! What the reader of any format finds: one verdict for each game.

use super::recorded::Recorded;
use crate::base::error::{Error, Result};
use crate::data::record::GameRecord;
use crate::rules::game::Side;
use crate::rules::game::notation::Replay;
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

pub enum Verdict {
    Finished {
        record: GameRecord,
        #[cfg_attr(not(feature = "cli"), expect(dead_code))]
        last: Board,
        players: PlayerNames,
        disagrees: bool,
    },
    LeftOut {
        reason: LeftOut,
        /// Where the moves lead, if they are legal Othello on 8x8.
        #[cfg_attr(not(feature = "cli"), expect(dead_code))]
        last: Option<Board>,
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
        if replay.start() != Board::START {
            return Self::LeftOut { reason: LeftOut::OtherStart, last: Some(last) };
        }
        let indexes: Vec<u8> = replay.moves.iter().map(|square| square.index()).collect();
        let discs = |side| last.discs(side).len() as u8;
        match GameRecord::new(&indexes, discs(Side::Black), discs(Side::White)) {
            Some(record) if replay.is_over() => {
                Self::Finished { record, last, players, disagrees: recorded.disagrees_with(&last) }
            }
            _ => Self::LeftOut { reason: LeftOut::Unfinished, last: Some(last) },
        }
    }

    /// A game whose moves we cannot follow.
    pub fn left_out(reason: LeftOut) -> Self {
        Self::LeftOut { reason, last: None }
    }

    pub fn bad(line: usize, cause: impl ToString) -> Self {
        Self::Bad { line: Some(line), cause: Error::Failed(cause.to_string()) }
    }

    /// A game with an illegal move. From another start it is left out like any such game, so that
    /// it does not stop an import that had no use for it.
    pub fn illegal(start: Board, line: usize, cause: Error) -> Self {
        if start == Board::START { Self::bad(line, cause) } else { Self::left_out(LeftOut::OtherStart) }
    }
}
