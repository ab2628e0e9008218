//! Games in JSON: Othello Quest's, or any objects, lists and strings that hold moves. A file may be
//! one value, a list of them, or JSON Lines.

mod rows;

use std::path::Path;

use serde_json::Value;

use self::rows::{JsonRows, as_move, has_records, is_record};
use super::parsed::ParsedGame;
use crate::base::files::table::{Columns, Table, is_comment};
use crate::rules::notation::{Aside, PassedOver, looks_like_moves};

/// A value is parsed whole, and takes many times its size in memory.
const VALUE_LIMIT: usize = 64 << 20;
/// The format is judged on this many bytes.
const SAMPLE_BYTES: usize = 1 << 16;

/// The byte at which the JSON starts, after any titles.
fn json_start(text: &str) -> Option<usize> {
    let mut at = 0;
    for line in text[..text.floor_char_boundary(SAMPLE_BYTES)].split_inclusive('\n') {
        if let Some(inside) = line.trim_start().strip_prefix(['{', '[']) {
            let inside = inside.trim_start();
            return (inside.is_empty() || inside.starts_with(['"', '{', '['])).then_some(at);
        } else if !is_comment(line) && (looks_like_moves(line) || line.contains('"')) {
            return None;
        }
        at += line.len();
    }
    None
}

/// Lists of numbers or of words are JSON only if they hold games, as NumPy and people write them too.
pub fn detect(text: &str) -> bool {
    let starts_object =
        |start: usize| text[start..].trim_start_matches(['[', ' ', '\t', '\n']).starts_with('{');
    json_start(text).is_some_and(|start| starts_object(start) || mentions_games(text))
}

/// Whether a text is meant to hold games, even if none can be read. A dataset's manifest is not.
pub fn mentions_games(text: &str) -> bool {
    let sample = &text[json_start(text).unwrap_or(0)..];
    let mut pieces = sample[..sample.floor_char_boundary(SAMPLE_BYTES)].split(['"', '[', ']']);
    pieces.any(|piece| piece == "moves" || is_record(piece))
}

struct TextCursor<'a> {
    rest: &'a str,
    line: usize,
}

impl TextCursor<'_> {
    fn advance(&mut self, bytes: usize) {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
    }

    fn skip_separators(&mut self) {
        let next = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        self.advance(self.rest.len() - next.len());
    }

    fn skip_line(&mut self) {
        self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
    }

    /// Whether a list of games starts here, and not the list of one game's moves.
    fn is_at_list(&self) -> bool {
        let Some(inside) = self.rest.strip_prefix('[') else { return false };
        !matches!(first_value(inside), Some((Ok(value), _)) if as_move(&value).is_some() && !value.is_object())
    }
}

/// The first value of a text, and its length.
fn first_value(text: &str) -> Option<(serde_json::Result<Value>, usize)> {
    let mut values =
        serde_json::Deserializer::from_str(&text[..text.floor_char_boundary(VALUE_LIMIT)]).into_iter();
    Some((values.next()?, values.byte_offset()))
}

/// The records as a table, and the values that made no row, each with the number of rows before it.
pub fn read<'a>(
    text: &str,
    path: &'a Path,
    chosen: &Columns,
    passed_over: &mut PassedOver,
) -> (Table<'a>, Vec<(usize, ParsedGame)>) {
    let mut rows = JsonRows::new(chosen);
    let start = json_start(text).unwrap_or(0);
    for (line, title) in (1..).zip(text[..start].lines()) {
        passed_over.add(Aside::Title, line, title);
    }
    let mut cursor = TextCursor { rest: text, line: 1 };
    cursor.advance(start);
    // The outermost list is read a value at a time, which gives each game its line.
    let mut list_line = None;
    loop {
        cursor.skip_separators();
        let line = cursor.line;
        if cursor.rest.is_empty() {
            if let Some(line) = list_line {
                rows.add_fault(ParsedGame::bad(line, "is cut short: its list has no closing ]"));
            }
            return rows.finish(path);
        } else if is_comment(cursor.rest) && !cursor.rest.starts_with('"') {
            passed_over.add(Aside::Comment, line, cursor.rest.lines().next().unwrap_or(""));
            cursor.skip_line();
        } else if list_line.is_none() && cursor.is_at_list() {
            list_line = Some(line);
            cursor.advance(1);
        } else if list_line.is_some() && cursor.rest.starts_with(']') {
            list_line = None;
            cursor.advance(1);
        } else if let Some((value, length)) = first_value(cursor.rest) {
            match value {
                Ok(value) => {
                    cursor.advance(length);
                    rows.add(line, &value);
                }
                Err(cause) => {
                    rows.add_fault(skip_damaged(&mut cursor, &cause));
                    list_line = list_line.filter(|_| !cursor.rest.is_empty());
                }
            }
        } else {
            cursor.skip_line();
        }
    }
}

/// The fault of a value that is not JSON. Reading goes on at the next line that starts a game.
fn skip_damaged(cursor: &mut TextCursor, cause: &serde_json::Error) -> ParsedGame {
    let first_line = cursor.line;
    if cause.is_eof() && cursor.rest.len() > VALUE_LIMIT {
        cursor.advance(cursor.rest.len());
        return ParsedGame::bad(
            first_line,
            "is a JSON value longer than the limit of 64 MiB; save a game a line",
        );
    }
    let fault_line = first_line + cause.line().saturating_sub(1);
    let is_at_game = |rest: &str| {
        // A damaged line of JSON Lines is a bad game of its own.
        let line = rest.lines().next().unwrap_or("");
        let is_whole_line = line.starts_with('{') && line.ends_with('}') && line.contains("\"moves\"");
        is_whole_line || matches!(first_value(line), Some((Ok(value), _)) if has_records(&value))
    };
    loop {
        cursor.skip_line();
        cursor.skip_separators();
        if cursor.rest.is_empty() || is_at_game(cursor.rest) {
            break;
        }
    }
    let message = cause.to_string();
    let problem = message.split(" at line ").next().unwrap_or(&message);
    let lost = if cursor.rest.is_empty() { ", and nothing after it can be read" } else { "" };
    // An unclosed value runs on into the next game, which is not where the fault is.
    let line = if fault_line < cursor.line { fault_line } else { first_line };
    ParsedGame::bad(line, format_args!("is not valid JSON ({problem}){lost}"))
}
