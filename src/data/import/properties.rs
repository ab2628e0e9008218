//! The syntax that GGF and SGF share: `(;`, then `KEY[value]` properties, then `)`.

use crate::base::error::{Error, Result};
use crate::base::files::LINE_LIMIT;
use crate::base::files::table::{is_comment, parse_number};
use crate::rules::game::{Game, Side};
use crate::rules::notation::{Aside, PassedOver, Replay, is_pass};
use crate::rules::othello::Board;

const CUT_SHORT: &str = "is cut short: it has no closing ;)";
/// The keys with which games begin.
const FIRST_KEYS: [&str; 8] = ["GM[", "FF[", "SZ[", "CA[", "AP[", "PC[", "PB[", "DT["];

/// What follows the `(;` at the start of a text. SGF allows a line break between the two.
fn after_opening(text: &str) -> Option<&str> {
    text.strip_prefix('(')?.trim_start_matches('\n').strip_prefix(';')
}

/// Whether a text starts with a new game, and not with a variation or a bracket in a comment.
fn starts_new_game(text: &str) -> bool {
    let first_key = after_opening(text).and_then(|rest| rest.trim_start().get(..3));
    first_key.is_some_and(|key| FIRST_KEYS.iter().any(|first| key.eq_ignore_ascii_case(first)))
}

pub fn detect(text: &str) -> bool {
    let mut offset = 0;
    text.split_inclusive('\n').any(|line| {
        // A line may start with a count of its games.
        let game = line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '(');
        offset += line.len();
        after_opening(&text[offset - game.len()..]).is_some() && !is_comment(line)
    })
}

pub struct Property<'a> {
    /// In upper case. It is empty for the later values of an SGF list, as in `AB[e4][d5]`.
    pub key: String,
    pub value: &'a str,
    pub line: usize,
}

/// One game, as it is written. Of an SGF tree, this is the main line.
pub struct Record<'a> {
    pub(super) line: usize,
    pub(super) properties: Vec<Property<'a>>,
    pub(super) fault: Option<&'static str>,
    pub(super) is_sgf: bool,
}

impl Record<'_> {
    pub fn value(&self, key: &str) -> Option<&str> {
        self.properties.iter().find(|property| property.key == key).map(|property| property.value)
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.properties.iter().filter(move |property| property.key == key).map(|property| property.value)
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

/// The games of a text.
pub struct Records<'a> {
    rest: &'a str,
    line: usize,
    pub(super) passed_over: PassedOver,
    /// The first line before the latest game that has moves outside of any game.
    pub(super) stray_line: Option<usize>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, passed_over: PassedOver::default(), stray_line: None }
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        taken
    }

    fn skip_spaces_and_comments(&mut self) {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            if !is_comment(self.rest) {
                return;
            }
            let comment = self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
            self.passed_over.add(Aside::Comment, self.line, comment);
        }
    }

    /// Moves past the next game's `(;`. `None` if there is none.
    fn open_game(&mut self) -> Option<()> {
        loop {
            self.skip_spaces_and_comments();
            if let Some(inside) = after_opening(self.rest) {
                self.advance(self.rest.len() - inside.len());
                return Some(());
            } else if self.rest.is_empty() {
                return None;
            }
            let ends_text =
                |&(at, mark): &(usize, &str)| mark == "\n" || after_opening(&self.rest[at..]).is_some();
            let end = self.rest.match_indices(['\n', '(']).find(ends_text);
            let text = self.advance(end.map_or(self.rest.len(), |(at, _)| at));
            if ["B[", "W[", "GM["].iter().any(|key| text.contains(key)) {
                self.stray_line.get_or_insert(self.line);
            } else if text.trim().parse::<u64>().is_err() {
                self.passed_over.add(Aside::Title, self.line, text);
            }
        }
    }

    /// Moves to the next bracket, and gives the letters on the way. `None` at the end of the text.
    fn read_key(&mut self) -> Option<String> {
        let mut key = String::new();
        loop {
            let Some(end) = self.rest.find(['[', '(', ')', '\n']) else {
                self.advance(self.rest.len());
                return None;
            };
            let letters = self.advance(end).chars().filter(char::is_ascii_alphabetic);
            key.extend(letters.map(|letter| letter.to_ascii_uppercase()));
            if !self.rest.starts_with('\n') {
                return Some(key);
            }
            self.skip_spaces_and_comments();
        }
    }

    /// Reads from a `[` to its `]`. A game that was cut within a value must not take the next
    /// one's start with it.
    fn read_value(&mut self, has_escapes: bool) -> &'a str {
        self.advance(1);
        let bytes = self.rest.as_bytes();
        let mut end = 0;
        while end < bytes.len() && bytes[end] != b']' {
            match bytes[end] {
                b'(' if starts_new_game(&self.rest[end..]) => break,
                b'\\' if has_escapes => end += 2,
                _ => end += 1,
            }
        }
        self.advance(end.min(bytes.len())).trim()
    }

    /// Reads up to the game's closing bracket, or else gives its fault.
    fn read_properties(&mut self, record: &mut Record<'a>) -> Result<(), &'static str> {
        let length_at_start = self.rest.len();
        let mut depth = 0_usize;
        // The first branch at each fork is the game, so it ends where the first branch does.
        let mut is_main_line = true;
        loop {
            let key = self.read_key().ok_or(CUT_SHORT)?;
            if length_at_start - self.rest.len() > LINE_LIMIT {
                return Err("is longer than the limit of 1 MiB");
            }
            match self.rest.as_bytes()[0] {
                b'(' if !record.is_sgf || starts_new_game(self.rest) => return Err(CUT_SHORT),
                b'(' => {
                    if !is_main_line {
                        let start = &self.rest[..self.rest.floor_char_boundary(20)];
                        self.passed_over.add(Aside::Variation, self.line, start);
                    }
                    depth += 1;
                    self.advance(1);
                }
                b')' => {
                    self.advance(1);
                    let Some(outer) = depth.checked_sub(1) else { return Ok(()) };
                    depth = outer;
                    is_main_line = false;
                }
                _ => {
                    let line = self.line;
                    let value = self.read_value(record.is_sgf);
                    record.is_sgf |= key == "FF"
                        || key == "SZ"
                        || key == "GM" && (value.parse::<u8>().is_ok() || value.starts_with("othello_"));
                    if key == "C" {
                        self.passed_over.add(Aside::Comment, line, value);
                    } else if is_main_line {
                        record.properties.push(Property { key, value, line });
                    }
                }
            }
        }
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Record<'a>;

    fn next(&mut self) -> Option<Record<'a>> {
        self.open_game()?;
        let mut record = Record { line: self.line, properties: Vec::new(), fault: None, is_sgf: false };
        record.fault = self.read_properties(&mut record).err();
        Some(record)
    }
}
