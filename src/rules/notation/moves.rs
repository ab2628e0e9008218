//! The two spellings of moves: names such as `f5d6`, and square numbers such as `37 43`.

use crate::rules::game::Square;

const SEPARATORS: &str = ",;.:|/+-–—\"'`()[]";
/// The moves of the shortest game of Othello. No title or name has this many.
pub const FEWEST_IN_A_GAME: usize = 9;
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

/// Each letter that has a digit after it, as the name of a square has.
pub fn letter_digit_pairs(text: &str) -> impl Iterator<Item = &[u8]> {
    text.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit())
}

/// The words of a list of numbers, as Python, NumPy or a spreadsheet writes it.
pub fn number_words(text: &str) -> impl Iterator<Item = &str> {
    const TYPES: [&str; 5] = ["np.", "numpy.", "dtype=", "array", "tensor"];
    let is_separator = |c: char| c.is_whitespace() || ",;|\"'()[]".contains(c);
    text.split(is_separator)
        .filter(|word| !word.is_empty() && !TYPES.iter().any(|name| word.starts_with(name)))
}

/// Reads `26`, pandas' `26.0`, or NumPy's `2.6e+01` and `np.int64(26)`.
pub(super) fn whole_number(text: &str) -> Option<i64> {
    let word = if text.ends_with(')') { number_words(text).next()? } else { text };
    // `1.` numbers a move, and `1e6` may be the move e6.
    let is_decimal = word.contains('.') && !word.ends_with('.');
    let decimal =
        || word.parse().ok().filter(|number: &f64| number.fract() == 0.0).map(|number| number as i64);
    if is_decimal { decimal() } else { word.parse().ok() }
}

/// Whether a transcript is meant as square numbers, even if a few of them are damaged.
pub fn are_square_numbers(transcript: &str) -> bool {
    // The `t` is that of `int64` or `float32`.
    let pairs = letter_digit_pairs(transcript).filter(|pair| pair[0] != b't').take(2).count();
    if pairs > 1 {
        return false;
    }
    let words = number_words(transcript).filter(|&word| word != "nan").count();
    let numbers = number_words(transcript).filter_map(whole_number).count();
    let fewest = if pairs == 0 { 1 } else { FEWEST_IN_A_GAME };
    numbers >= fewest && 4 * numbers >= 3 * words
}

/// How squares are numbered. Each counts row by row from a1.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbering {
    /// Ours, in which the number after the last square is a pass.
    FromZero,
    /// From 1 to 60, without the four squares in the centre.
    OthelloGpt,
    FromOne,
    /// 10 x row + column, each from 1, as in WTHOR.
    RowAndColumn,
}

impl Numbering {
    /// The number in our own numbering, or else -1.
    pub(super) fn ours(self, number: i64) -> i64 {
        match (self, number) {
            (Self::FromZero, _) => number,
            (Self::OthelloGpt, 1..=27) | (Self::FromOne, 1..=65) => number - 1,
            (Self::OthelloGpt, 28..=33) => number + 1,
            (Self::OthelloGpt, 34..=60) => number + 3,
            (Self::RowAndColumn, 11..=88) if (1..=8).contains(&(number % 10)) => {
                number / 10 * 8 + number % 10 - 9
            }
            _ => -1,
        }
    }
}

/// Moves as we write them, such as `f5d6c3`.
pub fn transcript(moves: &[Square]) -> String {
    moves.iter().map(Square::to_string).collect()
}
