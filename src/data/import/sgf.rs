//! SGF with `GM[2]`. Edax names a square `c4`, and the SGF standard names it `cd`.
//! MiniZero gives its number, from the mirrored start.

use std::borrow::Cow;

use super::header::{GameHeader, year_of};
use super::parsed::{LeftOut, ParsedGame, start_before};
use super::properties::Record;
use super::recorded::Recorded;
use crate::base::error::Result;
use crate::base::files::table::parse_number;
use crate::rules::game::{Rules, Side, Square, Squares};
use crate::rules::othello::Board;

pub fn parse(record: &Record) -> ParsedGame {
    let is_othello =
        |game: &str| ["2", "othello", "othello_8x8", "reversi"].contains(&game.to_lowercase().as_str());
    if !record.value("GM").is_none_or(is_othello) {
        return ParsedGame::bad(record.line, "is not a game of Othello, which is GM[2]");
    } else if !matches!(record.value("SZ"), None | Some("8" | "8:8")) {
        return ParsedGame::left_out(LeftOut::OtherSize);
    }
    let start = match start(record) {
        Ok(start) => start,
        Err(cause) => return ParsedGame::bad(record.line, cause),
    };
    let name = |key| unescaped(record.value(key).unwrap_or(""));
    let year = record.value("DT").and_then(year_of);
    let header = GameHeader::new(&name("PB"), &name("PW")).played_at(year, &name("EV"));
    match record.replay_with(start, token) {
        Ok(replay) => ParsedGame::of(&replay, header, recorded(record)),
        Err((line, cause)) => ParsedGame::illegal(start, line, cause),
    }
}

/// A point as our grammar of moves writes it.
fn token(value: &str) -> Cow<'_, str> {
    match value.as_bytes() {
        b"" | b"tt" | b"64" => "pass".into(),
        &[column @ b'a'..=b'h', row @ b'a'..=b'h'] => {
            format!("{}{}", char::from(column), row - b'a' + 1).into()
        }
        _ => {
            value.parse().ok().and_then(Square::new).map_or(value.into(), |square| square.to_string().into())
        }
    }
}

/// One point, or a rectangle of them such as `aa:bb`.
fn points(value: &str) -> Result<u64> {
    let (first, last) = value.split_once(':').unwrap_or((value, value));
    let first = token(first).parse::<Square>()?.index();
    let last = token(last).parse::<Square>()?.index();
    let rows = first / 8..=last / 8;
    let columns = first % 8..=last % 8;
    let is_inside =
        |square: &Square| rows.contains(&(square.index() / 8)) && columns.contains(&(square.index() % 8));
    Ok(Squares(u64::MAX).filter(is_inside).map(Square::bit).sum())
}

/// The discs that `AB` and `AW` set up, or else the start that the first move shows.
fn start(record: &Record) -> Result<Board> {
    let mut black = 0;
    let mut white = 0;
    let mut key = "";
    for property in &record.properties {
        if !property.key.is_empty() {
            key = &property.key;
        }
        match key {
            "AB" => black |= points(property.value)?,
            "AW" => white |= points(property.value)?,
            _ => {}
        }
    }
    if black | white == 0 {
        return Ok(start_before(&token(record.value("B").unwrap_or(""))));
    }
    let first_mover =
        record.properties.iter().map(|property| property.key.as_str()).find(|key| ["B", "W"].contains(key));
    let to_move = match record.value("PL").or(first_mover) {
        Some("W" | "w" | "2") => Side::White,
        _ => Side::Black,
    };
    Board::START.with_marks(black, white, to_move)
}

/// Reads `B+8`, `W+2`, `0` or `Draw`. A resignation, `B+R`, says nothing of the board.
fn recorded(record: &Record) -> Recorded {
    let komi = record.number("KM").unwrap_or(0.0);
    let result = record.value("RE").unwrap_or("");
    let margin = match result.split_once('+') {
        Some(("B", lead)) => parse_number(lead, true).ok(),
        Some(("W", lead)) => parse_number(lead, true).ok().map(|lead| -lead),
        _ if result.eq_ignore_ascii_case("draw") => Some(0.0),
        // MiniZero's 1 and -1 name the winner.
        _ if record.number("RE").is_some_and(|result| result.abs() == 1.0) => {
            return Recorded::from_winner(result);
        }
        _ => record.number("RE"),
    };
    margin.map_or(Recorded::Nothing, |margin| Recorded::Margin(margin + komi))
}

/// A backslash makes the next character plain text.
fn unescaped(value: &str) -> String {
    let mut chars = value.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}
