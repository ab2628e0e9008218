//! GGF, the format of the Generic Game Server and of NBoard.

use super::header::{GameHeader, year_of};
use super::parsed::{LeftOut, ParsedGame, Sink};
pub use super::properties::Record;
pub use super::properties::Records;
use super::recorded::Recorded;
use super::{names, sgf};
use crate::base::error::{Error, Result};
use crate::rules::notation::{PassedOver, Replay};
use crate::rules::othello::Board;

impl Record<'_> {
    /// The position that the game starts from. `None` on a board of another size.
    pub fn start(&self) -> Result<Option<Board>> {
        let is_othello = |game: &str| ["othello", "reversi"].contains(&game.to_lowercase().as_str());
        if let Some(fault) = self.fault {
            return Err(Error::Failed(fault.into()));
        } else if !self.value("GM").is_none_or(is_othello) {
            return Err(Error::Failed("is not a game of Othello".into()));
        }
        // Some programs write the type as 0, so the board's own size comes first.
        let size = ["BO", "TY"].iter().find_map(|key| first_number(self.value(key)?));
        if size.is_some_and(|size| size != "8" && size != "0") {
            return Ok(None);
        }
        match self.value("BO") {
            Some(board) => board.trim_start_matches('8').parse().map(Some),
            None => Ok(Some(Board::START)),
        }
    }

    /// Whether the game is played to lose.
    pub fn is_anti(&self) -> bool {
        self.value("TY").is_some_and(|flags| flags.contains(['a', 'A']))
    }

    /// Plays the moves from `start`. A fault comes with its line.
    pub fn replay(&self, start: Board) -> Result<Replay<Board>, (usize, Error)> {
        // A move may carry its evaluation and time, as in `d3/-1.5/0.01`.
        self.replay_with(start, |value| value.split('/').next().unwrap_or(value).trim())
    }
}

fn first_number(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())
}

fn parse(record: &Record) -> ParsedGame {
    let start = match record.start() {
        Err(cause) => return ParsedGame::bad(record.line, cause),
        Ok(None) => return ParsedGame::left_out(LeftOut::OtherSize),
        Ok(_) if record.is_anti() => return ParsedGame::left_out(LeftOut::Anti),
        Ok(Some(start)) => start,
    };
    let name = |key| names::decode(record.value(key).unwrap_or(""), record.value("NE"));
    // A resignation, a time-out or an agreement says nothing of the board, and is not a number.
    let komi = record.number("KM").unwrap_or(0.0);
    let recorded = record.number("RE").map_or(Recorded::Nothing, |margin| Recorded::Margin(margin + komi));
    let year = record.value("DT").and_then(year_of);
    let header = GameHeader::new(&name("PB"), &name("PW")).played_at(year, &name("EV"));
    match record.replay(start) {
        Ok(replay) => ParsedGame::of(&replay, header, recorded),
        Err((line, cause)) => ParsedGame::illegal(start, line, cause),
    }
}

/// Reads a text of GGF, of SGF or of both, which only their properties tell apart.
pub(super) fn read(text: &str, passed_over: &mut PassedOver, sink: Sink) -> Result<()> {
    let mut records = Records::new(text);
    let mut follows_fault = false;
    loop {
        let record = records.next();
        // What is left of a damaged game is not another bad game.
        if let Some(line) = records.stray_line.take().filter(|_| !follows_fault) {
            sink(ParsedGame::bad(line, "has moves outside of a game: its opening (; is missing"))?;
        }
        let Some(record) = record else { break };
        follows_fault = record.fault.is_some();
        sink(match record.fault {
            Some(fault) => ParsedGame::bad(record.line, fault),
            None if record.is_sgf => sgf::parse(&record),
            None => parse(&record),
        })?;
    }
    *passed_over = records.passed_over;
    Ok(())
}
