//! Tells moves, even damaged ones, from the titles and names that people write around them.

pub use super::moves::FEWEST_IN_A_GAME;
use super::moves::{is_pass, letter_digit_pairs, tokens};
use crate::rules::game::Square;

/// A word of a text, and the byte at which it starts.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub at: usize,
    pub text: &'a str,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.at + self.text.len()
    }
}

/// The words between the characters that `divides` accepts.
pub fn split(text: &str, divides: fn(char) -> bool) -> impl Iterator<Item = Word<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let at = end + text[end..].find(|c| !divides(c))?;
        end = text[at..].find(divides).map_or(text.len(), |length| at + length);
        Some(Word { at, text: &text[at..end] })
    })
}

/// The runs of letters and digits.
pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    split(text, |c| !c.is_alphanumeric())
}

/// Spreadsheets quote their cells, and pad rows with empty ones.
pub fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | ',' | ';')
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

/// Whether a word is meant as moves: `f5d6`, `i6`, `c3cx` and `cc4` are, and `Game1` is not.
pub fn is_like_moves(word: &str) -> bool {
    let pairs = letter_digit_pairs(word).count();
    let starts_with_square = word.get(..2).and_then(Square::named).is_some();
    starts_with_square || pairs >= 4 || pairs > 0 && letters(word) <= 2 * pairs
}

/// The number of squares that a text names, in those words that are meant as moves.
pub fn squares_in(text: &str) -> usize {
    let is_square = |pair: &&[u8]| matches!(pair, [b'a'..=b'h' | b'A'..=b'H', b'1'..=b'8']);
    let moves = words(text).filter(|word| is_like_moves(word.text));
    moves.flat_map(|word| letter_digit_pairs(word.text)).filter(is_square).count()
}

/// Whether a text has nothing but squares, passes, separators and move numbers.
pub fn is_all_moves(text: &str) -> bool {
    tokens(text).all(|token| Square::named(token).is_some() || is_pass(token))
}

/// Whether more than half of a text's letters are those of moves.
pub fn is_mostly_moves(text: &str) -> bool {
    2 * letter_digit_pairs(text).count() > letters(text) || is_all_moves(text) && squares_in(text) > 0
}

/// Whether a text that is not mostly moves is still meant as them: it starts with two, or it has
/// two and no prose.
pub fn is_damaged_moves(text: &str) -> bool {
    let starts_with_moves = tokens(text).take(2).all(|token| Square::named(token).is_some());
    squares_in(text) > 1 && (starts_with_moves || !has_prose(text))
}

/// Whether a text has a word that no slip of a finger makes of a move, such as `Tiger` or `Bo`.
pub fn has_prose(text: &str) -> bool {
    words(text).any(|Word { text: word, .. }| {
        let is_capitalised = matches!(word.as_bytes(), [b'A'..=b'Z', b'a'..=b'z']);
        let is_other_script = word.starts_with(|c: char| !c.is_ascii());
        let is_word =
            letters(word) >= 3 || is_capitalised || is_other_script || word.eq_ignore_ascii_case("vs");
        is_word && !is_like_moves(word) && !is_pass(word)
    })
}

/// Whether `text`, which comes after `moves`, is a name for them and not more of them, damaged.
pub fn is_name(text: &str, moves: &str) -> bool {
    let name = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '?');
    let Some(first) = words(name).next() else { return false };
    if !name.starts_with(char::is_alphabetic) || is_like_moves(first.text) {
        return false;
    }
    match squares_in(name) {
        0 => has_prose(name) || !could_be_mistyped(first.text, moves),
        // A name may mention a square, as "Tiger with d3" does.
        1 => has_prose(first.text) && words(name).take(2).all(|word| squares_in(word.text) == 0),
        _ => false,
    }
}

/// Whether a word of one or two letters, such as `fx`, is in the case of the moves before it.
fn could_be_mistyped(word: &str, moves: &str) -> bool {
    match word.as_bytes() {
        [letter] => (b'a'..=b'h').contains(letter),
        _ if word.starts_with(char::is_uppercase) => moves.contains(char::is_uppercase),
        _ => moves.contains(char::is_lowercase),
    }
}

/// Whether a cell is what spreadsheets, pandas, R or people write for a value that they lack.
pub fn is_missing(cell: &str) -> bool {
    const MISSING: [&str; 9] = ["na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "??"];
    MISSING.iter().any(|missing| cell.eq_ignore_ascii_case(missing))
}
