//! GGF, the format of the Generic Game Server and of NBoard: `(;`, `KEY[value]` pairs, and `;)`.

use super::reading::{LeftOut, Recorded, Sink, Verdict};
use crate::base::error::{Error, Result};
use crate::base::files::LINE_LIMIT;
use crate::base::files::table::{is_comment, parse_number, without_comments};
use crate::rules::game::notation::{Replay, is_pass};
use crate::rules::game::{Game, Side};
use crate::rules::othello::Board;

pub fn detect(text: &str) -> bool {
    let starts_game =
        |line: &str| line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '(').starts_with("(;");
    text.lines().any(|line| starts_game(line) && !is_comment(line))
}

struct Property<'a> {
    key: String,
    value: &'a str,
    line: usize,
}

/// One game, as it is written.
pub struct Record<'a> {
    line: usize,
    properties: Vec<Property<'a>>,
    fault: Option<&'static str>,
}

/// The games of a text. Whatever lies between them is passed over.
pub struct Records<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        taken
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Record<'a>;

    fn next(&mut self) -> Option<Record<'a>> {
        self.advance(self.rest.find("(;")? + 2);
        let (mut record, start) =
            (Record { line: self.line, properties: Vec::new(), fault: None }, self.rest.len());
        record.fault = loop {
            let Some(end) = self.rest.find(['[', '(', ')']) else {
                break Some("is cut short: it has no closing ;)");
            };
            let key = self.advance(end).replace(|c: char| !c.is_ascii_alphabetic(), "").to_ascii_uppercase();
            match self.rest.as_bytes()[0] {
                _ if start - self.rest.len() > LINE_LIMIT => break Some("is longer than the limit of 1 MiB"),
                b')' => break None,
                b'(' => break Some("is cut short: it has no closing ;)"),
                _ => self.advance(1),
            };
            // A game that was cut within a value must not take the next one's start with it.
            let ends_value = |&(at, mark): &(usize, &str)| {
                mark == "]"
                    || self.rest.get(at..at + 5).is_some_and(|start| start.eq_ignore_ascii_case("(;GM["))
            };
            let length =
                self.rest.match_indices([']', '(']).find(ends_value).map_or(self.rest.len(), |(at, _)| at);
            record.properties.push(Property { key, line: self.line, value: self.advance(length).trim() });
        };
        Some(record)
    }
}

impl Record<'_> {
    fn value(&self, key: &str) -> Option<&str> {
        self.properties.iter().find(|property| property.key == key).map(|property| property.value)
    }

    /// The position that the game starts from. `None` on a board of another size.
    pub fn start(&self) -> Result<Option<Board>> {
        if let Some(fault) = self.fault {
            return Err(Error::Failed(fault.into()));
        } else if self
            .value("GM")
            .is_some_and(|game| !["othello", "reversi"].contains(&game.to_lowercase().as_str()))
        {
            return Err(Error::Failed("is not a game of Othello".into()));
        }
        let is_other_size = |text: &str| {
            let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
            numbers.next().is_some_and(|size| size != "8")
        };
        if ["TY", "BO"].iter().any(|key| self.value(key).is_some_and(is_other_size)) {
            return Ok(None);
        }
        self.value("BO").map_or(Ok(Board::START), |board| board.trim_start_matches('8').parse()).map(Some)
    }

    /// Plays the moves from `start`. A fault comes with its line.
    pub fn replay(&self, start: Board) -> Result<Replay<Board>, (usize, Error)> {
        let mut replay = Replay::new(start);
        for Property { key, value, line } in &self.properties {
            let side = match key.as_str() {
                "B" => Side::Black,
                "W" => Side::White,
                _ => continue,
            };
            let (token, position) = (value.split('/').next().unwrap_or(value).trim(), replay.position());
            if !is_pass(token) && position.to_move() != side && position.moves().0 != 0 {
                return Err((*line, replay.fault(format_args!("it is not {}'s turn", side.name()))));
            }
            replay.push(token).map_err(|cause| (*line, cause))?;
        }
        Ok(replay)
    }

    /// A resignation, a time-out or an agreement says nothing of the board, and is not a number.
    fn recorded(&self) -> Recorded {
        let number = |key| self.value(key).and_then(|text| parse_number(text, true).ok());
        number("RE")
            .map_or(Recorded::Nothing, |margin| Recorded::Margin(margin + number("KM").unwrap_or(0.0)))
    }

    fn verdict(&self) -> Verdict {
        let flags = self.value("TY").unwrap_or("").to_lowercase();
        match self.start() {
            Err(cause) => Verdict::bad(self.line, cause),
            Ok(None) => Verdict::LeftOut(LeftOut::OtherSize),
            Ok(_) if flags.contains('a') => Verdict::LeftOut(LeftOut::Anti),
            Ok(Some(start)) if start != Board::START => Verdict::LeftOut(LeftOut::OtherStart),
            Ok(Some(start)) => match self.replay(start) {
                Ok(replay) => Verdict::of(
                    &replay,
                    ["PB", "PW"].map(|key| self.value(key).unwrap_or("")),
                    self.recorded(),
                ),
                Err((line, cause)) => Verdict::bad(line, cause),
            },
        }
    }
}

pub fn read(text: &str, sink: Sink) -> Result<()> {
    Records::new(&without_comments(text)).try_for_each(|record| sink(record.verdict()))
}
