//! The two spellings of moves: names such as `f5d6`, and square numbers such as `37 43`.

use super::words::{FEWEST_IN_A_GAME, letter_digit_pairs};
use crate::rules::game::Square;

const SEPARATORS: &str = ",;.:|/+-–—\"'`()[]";
const PASSES: [&str; 4] = ["pass", "pa", "ps", "--"];

/// Splits named moves into squares and written passes, dropping separators and move numbers.
/// Anything else comes out two characters at a time, to be reported.
pub fn tokens(transcript: &str) -> impl Iterator<Item = &str> {
    let mut rest = transcript;
    std::iter::from_fn(move || {
        while !rest.starts_with("--") {
            let Some(shorter) = rest.strip_prefix(is_filler) else { break };
            rest = shorter;
        }
        let (token, after) = rest.split_at(token_length(rest));
        rest = after;
        (!token.is_empty()).then_some(token)
    })
}

fn is_filler(c: char) -> bool {
    !c.is_ascii_alphabetic() && (c.is_whitespace() || c.is_ascii_digit() || SEPARATORS.contains(c))
}

fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'a'..=b'h' | b'A'..=b'H', b'1'..=b'8', ..] => 2,
        [a, b, c, d, ..] if [*a, *b, *c, *d].eq_ignore_ascii_case(b"pass") => 4,
        _ => text.chars().take(2).map(char::len_utf8).sum(),
    }
}

pub fn is_pass(token: &str) -> bool {
    PASSES.iter().any(|pass| token.eq_ignore_ascii_case(pass))
}

/// The words of a list of numbers, as Python, NumPy or a spreadsheet writes it.
pub fn number_words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || ",;|\"'()[]".contains(c);
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// Reads `26`, or `26.0`, which is how pandas writes a column that has gaps.
pub(super) fn whole_number(word: &str) -> Option<i64> {
    word.strip_suffix(".0").unwrap_or(word).parse().ok()
}

/// Whether a transcript is meant as square numbers, even if a few of them are damaged.
pub fn are_square_numbers(transcript: &str) -> bool {
    let pairs = letter_digit_pairs(transcript).take(2).count();
    if pairs > 1 {
        return false;
    }
    let words = number_words(transcript).count();
    let numbers = number_words(transcript).filter_map(whole_number).count();
    let fewest = if pairs == 0 { 1 } else { FEWEST_IN_A_GAME };
    numbers >= fewest && 4 * numbers >= 3 * words
}

/// Moves as we write them, such as `f5d6c3`.
pub fn transcript(moves: &[Square]) -> String {
    moves.iter().map(Square::to_string).collect()
}
