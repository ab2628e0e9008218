//! What the reader of any format finds: one verdict for each game.

use crate::base::error::{Error, Result};
use crate::data::record::GameRecord;
use crate::rules::game::notation::Replay;
use crate::rules::game::{Game, Next, Rules, Side};
use crate::rules::othello::Board;

/// A longer name is cut, as every row of an export would repeat it.
const NAME_LIMIT: usize = 200;

/// The result that a file gives for a game.
#[derive(Clone, Copy)]
pub enum Recorded {
    Nothing,
    /// 1 if Black won, 0 or -1.
    Winner(i32),
    /// Black's lead, with or without the empty squares.
    Margin(f64),
    /// Black's and White's discs, with or without the empty squares.
    Discs(u8, u8),
    /// Black's discs, with the empty squares given to the winner.
    BlackDiscs(u8),
}

impl Recorded {
    /// Reads `34-30`, `1-0`, `0-1` or `1/2-1/2`, with Black's figure first.
    pub fn from_pair(text: &str) -> Self {
        match text.split_once(['-', '–', ':']).map(|(black, white)| (black.trim(), white.trim())) {
            Some(("1", "0")) => Self::Winner(1),
            Some(("0", "1")) => Self::Winner(-1),
            Some(("1/2" | "½" | "0.5", _)) => Self::Winner(0),
            Some((black, white)) => black
                .parse()
                .ok()
                .zip(white.parse().ok())
                .map_or(Self::Nothing, |(black, white)| Self::Discs(black, white)),
            None => Self::Nothing,
        }
    }

    fn disagrees_with(self, last: &Board) -> bool {
        let (lead, with_empties) = (last.black_lead(), last.exact_score(last.black_lead()));
        let counted = [Side::Black, Side::White].map(|side| last.discs(side).len() as i32);
        let awarded = [32 + with_empties / 2, 32 - with_empties / 2];
        match self {
            Self::Nothing => false,
            Self::Winner(sign) => sign != lead.signum(),
            Self::Margin(margin) => {
                [lead, with_empties].iter().all(|&score| (margin - f64::from(score)).abs() > 0.01)
            }
            Self::Discs(black, white) => ![counted, awarded].contains(&[black.into(), white.into()]),
            Self::BlackDiscs(black) => i32::from(black) != awarded[0],
        }
    }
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
    Finished { record: GameRecord, players: [String; 2], disagrees: bool },
    LeftOut(LeftOut),
    Bad { line: Option<usize>, cause: Error },
}

/// Takes each game's verdict in turn. It fails where that ends the import.
pub type Sink<'a> = &'a mut dyn FnMut(Verdict) -> Result<()>;

impl Verdict {
    /// The board decides whether a game is finished, and how it ended.
    pub fn of(replay: &Replay<Board>, players: [&str; 2], recorded: Recorded) -> Self {
        let last = replay.position();
        let indexes: Vec<u8> = replay.moves.iter().map(|square| square.index()).collect();
        let [black, white] = [Side::Black, Side::White].map(|side| last.discs(side).len() as u8);
        match GameRecord::new(&indexes, black, white).filter(|_| matches!(last.next(), Next::Over { .. })) {
            Some(record) => Self::Finished {
                record,
                players: players.map(name),
                disagrees: recorded.disagrees_with(&last),
            },
            None => Self::LeftOut(LeftOut::Unfinished),
        }
    }

    pub fn bad(line: usize, cause: impl ToString) -> Self {
        Self::Bad { line: Some(line), cause: Error::Failed(cause.to_string()) }
    }
}

/// A player's name as it is stored. An unknown one is empty.
pub fn name(text: &str) -> String {
    let text = text.trim();
    // Our own CSV files, like a spreadsheet's, guard a name that would read as a formula.
    let text = text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text);
    if text.chars().all(|c| c == '?') { String::new() } else { text.chars().take(NAME_LIMIT).collect() }
}
