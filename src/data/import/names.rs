//! The names of players and events in PGN and GGF. Neither format can hold every text, so a game with such
//! a name has all of its names percent-encoded, and says so.

use std::borrow::Cow;

use percent_encoding::{percent_decode_str, percent_encode_byte};

use crate::data::record::RosterEntry;

/// The value of the tag or property that marks such a game.
pub const PERCENT: &str = "percent";

const UNKNOWN: &str = "?";

/// The names of a game as they stand in a file.
pub struct WrittenNames {
    pub black: String,
    pub white: String,
    pub event: String,
    pub are_encoded: bool,
}

impl WrittenNames {
    pub fn for_pgn(entry: RosterEntry) -> Self {
        // Some programs close a tag with a curly quotation mark, and so it is read as one.
        let Self { black, white, event, are_encoded } = Self::new(entry, &['”']);
        let escaped = |name: String| name.replace('\\', "\\\\").replace('"', "\\\"");
        Self { black: escaped(black), white: escaped(white), event: escaped(event), are_encoded }
    }

    pub fn for_ggf(entry: RosterEntry) -> Self {
        Self::new(entry, &['[', ']', ';'])
    }

    fn new(entry: RosterEntry, reserved: &[char]) -> Self {
        let is_unsafe = |character: char| {
            character.is_control() || character == '\u{feff}' || reserved.contains(&character)
        };
        let names = [entry.players[0], entry.players[1], entry.event];
        let are_encoded = names.iter().any(|name| name.contains(is_unsafe));
        let [black, white, event] = names.map(|name| match name {
            "" => UNKNOWN.to_owned(),
            name if are_encoded => encode(name, is_unsafe),
            name => name.to_owned(),
        });
        Self { black, white, event, are_encoded }
    }
}

fn encode(name: &str, is_unsafe: impl Fn(char) -> bool) -> String {
    let mut encoded = String::new();
    for character in name.chars() {
        if character == '%' || is_unsafe(character) {
            encoded.extend(character.to_string().bytes().map(percent_encode_byte));
        } else {
            encoded.push(character);
        }
    }
    encoded
}

/// A name as it was before it was written, in a game that is marked with this `encoding`.
pub fn decode<'a>(name: &'a str, encoding: Option<&str>) -> Cow<'a, str> {
    if encoding != Some(PERCENT) {
        return name.into();
    }
    percent_decode_str(name).decode_utf8_lossy()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_marked_game_is_decoded_and_a_stray_percent_sign_stays() {
        assert_eq!(decode("a%5Db", None), "a%5Db");
        assert_eq!(decode("a%5db%E2%80%9D 100% %4", Some(PERCENT)), "a]b” 100% %4");
    }
}
