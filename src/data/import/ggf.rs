//! GGF, the format of the Generic Game Server and of NBoard.

use super::names;
pub use super::properties::Record;
pub use super::properties::Records;
use super::recorded::Recorded;
use super::verdict::{LeftOut, PlayerNames, Verdict};
use crate::base::error::{Error, Result};
use crate::base::files::table::parse_number;
use crate::rules::game::{Game, Side};
use crate::rules::notation::{Replay, is_pass};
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

    /// Plays the `B` and `W` properties, which `token` turns into squares and passes.
    pub(super) fn replay_with<'a, T: AsRef<str>>(
        &'a self,
        start: Board,
        token: impl Fn(&'a str) -> T,
    ) -> Result<Replay<Board>, (usize, Error)> {
        let mut replay = Replay::new(start);
        for property in &self.properties {
            let side = match property.key.as_str() {
                "B" => Side::Black,
                "W" => Side::White,
                _ => continue,
            };
            let token = token(property.value);
            let is_out_of_turn = replay.position().to_move() != side && !replay.is_over();
            if is_out_of_turn && !is_pass(token.as_ref()) {
                return Err((property.line, replay.fault(format_args!("it is not {}'s turn", side.name()))));
            }
            replay.push(token.as_ref()).map_err(|cause| (property.line, cause))?;
        }
        Ok(replay)
    }

    pub(super) fn number(&self, key: &str) -> Option<f64> {
        parse_number(self.value(key)?, true).ok()
    }
}

fn first_number(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())
}

pub(super) fn verdict(record: &Record) -> Verdict {
    let start = match record.start() {
        Err(cause) => return Verdict::bad(record.line, cause),
        Ok(None) => return Verdict::left_out(LeftOut::OtherSize),
        Ok(_) if record.is_anti() => return Verdict::left_out(LeftOut::Anti),
        Ok(Some(start)) => start,
    };
    let name = |key| names::decode(record.value(key).unwrap_or(""), record.value("NE"));
    // A resignation, a time-out or an agreement says nothing of the board, and is not a number.
    let komi = record.number("KM").unwrap_or(0.0);
    let recorded = record.number("RE").map_or(Recorded::Nothing, |margin| Recorded::Margin(margin + komi));
    match record.replay(start) {
        Ok(replay) => Verdict::of(&replay, PlayerNames::new(&name("PB"), &name("PW")), recorded),
        Err((line, cause)) => Verdict::illegal(start, line, cause),
    }
}
