//! Boards as text: a character for each square, and then the side to move.

use super::moves::{is_pass, whole_number};
use super::words::{self, Word, is_padding};
use crate::base::error::{Error, Result, quoted};
use crate::rules::game::{Rules, Side, Square, Squares};

/// The squares row by row, then the side to move.
pub fn board_text<G: Rules>(position: &G) -> String {
    let letter = |square| position.owner(square).map_or('-', G::letter);
    let squares: String = Squares(position.area()).map(letter).collect();
    format!("{squares} {}", G::letter(position.to_move()))
}

/// A board as rows of text. Cells are `width` wide. `label` may put text on a square with no mark.
pub fn diagram<G: Rules>(position: &G, width: usize, label: impl Fn(Square) -> Option<String>) -> String {
    let cell = |square| match position.owner(square) {
        Some(side) => G::letter(side).into(),
        None => label(square).unwrap_or(".".into()),
    };
    let line = |heading: &str, cells: Vec<String>| {
        let cells: String = cells.iter().map(|cell| format!(" {cell:^width$}")).collect();
        format!("{heading}{}\n", cells.trim_end())
    };
    let letters = ('a'..='h').take(position.size() as usize).map(String::from).collect();
    let mut text = line(" ", letters);
    for row in 0..position.size() {
        let squares = Squares(position.area() & 0xff << (8 * row));
        text += &line(&(row + 1).to_string(), squares.map(cell).collect());
    }
    text
}

/// Reads a board, which only scores may follow.
pub fn parse_board<G: Rules>(game: &G, text: &str) -> Result<G> {
    let (board, rest) = split_board(game, text)?;
    let rest = without_scores(rest);
    if rest.is_empty() {
        Ok(board)
    } else {
        Err(Error::invalid(format!("a board ends with the side to move, and this goes on: {}", quoted(rest))))
    }
}

fn is_empty_square(c: char) -> bool {
    matches!(c, '-' | '.' | '_')
}

/// The side that a letter stands for. `X` is Black, except in a game where `O` moves first.
fn owner<G: Rules>(c: char) -> Option<Side> {
    let side_of_x = if G::letter(Side::Black) == 'X' { Side::Black } else { Side::White };
    match c.to_ascii_uppercase() {
        'X' | '*' => Some(side_of_x),
        'O' => Some(side_of_x.opponent()),
        'B' => Some(Side::Black),
        'W' => Some(Side::White),
        _ => None,
    }
}

fn is_square<G: Rules>(c: char) -> bool {
    is_empty_square(c) || owner::<G>(c).is_some()
}

fn divides_board(c: char) -> bool {
    is_padding(c) || matches!(c, '[' | ']' | '/' | '|' | '\'')
}

/// The side that a whole word names.
fn side_named<G: Rules>(word: &str) -> Option<Side> {
    let word = word.trim_end_matches([':', '.']);
    match word.as_bytes() {
        [letter] => owner::<G>(char::from(*letter)),
        _ => [Side::Black, Side::White].into_iter().find(|side| word.eq_ignore_ascii_case(side.name())),
    }
}

/// The Generic Game Server writes the board's size first, as in `BO[8 ...]`.
fn without_size<'a, G: Rules>(game: &G, text: &'a str) -> &'a str {
    let text = text.trim_start_matches(divides_board);
    let text = text.strip_prefix("BO[").unwrap_or(text);
    let after_size = text.strip_prefix(|c: char| c.to_digit(10) == Some(game.size()));
    after_size.filter(|rest| rest.starts_with(' ')).unwrap_or(text)
}

/// Whether a text starts with what is meant as a board, even a damaged one, and not as a ruler.
pub(super) fn starts_like_board<G: Rules>(game: &G, text: &str) -> bool {
    /// Fewer than the smallest board has, and more than any word starts with.
    const FEWEST: usize = 4;
    let wanted = Squares(game.area()).len() + 1;
    let start = without_size(game, text).chars().filter(|&c| !divides_board(c)).take(wanted);
    let count = |is_kind: fn(char) -> bool| start.clone().filter(|&c| is_kind(c)).count();
    // Editors turn two hyphens into a dash, and three points into an ellipsis.
    let squares = count(|c| is_square::<G>(c) || "–—−…".contains(c));
    let foreign = count(|_| true) - squares;
    let letters = count(|c| c.is_alphabetic() && is_square::<G>(c));
    let is_long = 2 * squares > wanted;
    let is_wiped_out = squares == wanted && count(|c| c == '*') > 0 && count(is_empty_square) > 0;
    let has_discs = letters > foreign || is_long && letters > 1 && letters + 2 > foreign || is_wiped_out;
    has_discs && squares >= FEWEST.max(3 * foreign)
}

/// The board at the start of a text, and the text after it.
pub(super) fn split_board<'a, G: Rules>(game: &G, text: &'a str) -> Result<(G, &'a str)> {
    let text = without_size(game, text);
    let area = Squares(game.area());
    let mut words = words::split(text, divides_board).peekable();
    let mut rows: Vec<Word> = Vec::new();
    let mut found = 0;
    while let Some(word) = words.next_if(|word| found < area.len() && word.text.chars().all(is_square::<G>)) {
        found += word.text.len();
        rows.push(word);
    }
    let wrong_count = |found: usize| {
        let squares = area.len();
        let wanted = squares + 1;
        Error::invalid(format!(
            "a board is {squares} squares and then the side to move: {wanted} characters, not {found}"
        ))
    };
    if found < area.len() {
        let foreign = words.next().and_then(|word| word.text.chars().find(|&c| !is_square::<G>(c)));
        return Err(match foreign {
            Some(c) => Error::invalid(format!("a board holds X, O and -, not {}", quoted(&c.to_string()))),
            None => wrong_count(found),
        });
    }

    let last_row = rows[rows.len() - 1];
    let next = words.peek().copied();
    // A letter that stands alone is the side to move, so the squares before it are one short.
    let is_one_short = last_row.text.len() == 1 && rows[0].text.len() > 1;
    let side = if found == area.len() + 1 {
        Word { at: last_row.end() - 1, text: &last_row.text[last_row.text.len() - 1..] }
    } else if found > area.len() {
        return Err(wrong_count(found + usize::from(next.is_some_and(|word| word.text.len() == 1))));
    } else if next.is_some_and(|word| whole_number(word.text).is_some()) && !is_one_short {
        // Egaroucid's training data has a score and no side: X is the mover. No score is 1 or -1.
        let names_side = |word: Word| side_named::<G>(word.text).is_some();
        if matches!(next.and_then(|word| whole_number(word.text)), Some(1 | -1)) || words.any(names_side) {
            return Err(Error::invalid(
                "a board ends with the side to move, X or O, or is in a table with a header",
            ));
        }
        Word { at: last_row.end() - 1, text: "X" }
    } else {
        words.next().filter(|_| !is_one_short).ok_or_else(|| wrong_count(found))?
    };
    if words.next().is_some_and(|word| side_named::<G>(word.text).is_some()) && found > area.len() {
        return Err(wrong_count(found + 1));
    }
    let to_move = side_named::<G>(side.text)
        .ok_or_else(|| Error::Invalid("a board ends with the side to move, X or O".into()))?;

    let marks = |side: Side| -> u64 {
        let squares = area.zip(rows.iter().flat_map(|row| row.text.chars()));
        squares.filter(|&(_, c)| owner::<G>(c) == Some(side)).map(|(square, _)| square.bit()).sum()
    };
    let board = game.with_marks(marks(Side::Black), marks(Side::White), to_move)?;
    let rest = text[side.end()..].trim_start_matches(divides_board);
    Ok((board, rest.strip_prefix("to move").unwrap_or(rest)))
}

/// The squares of a line that is one row of a drawn board, with or without the row's number.
pub(super) fn drawn_row<G: Rules>(game: &G, line: &str) -> Option<String> {
    let row = line.trim_matches(|c: char| c.is_ascii_digit() || divides_board(c));
    let squares = || row.chars().filter(|&c| !divides_board(c));
    (squares().all(is_square::<G>) && squares().count() == game.size() as usize).then(|| squares().collect())
}

/// The length of the scored move at the start of a text, such as OBF's `G8:+18`.
pub(super) fn scored_move_length(text: &str) -> Option<usize> {
    let name_length = text.bytes().take("pass:".len()).position(|byte| b":=( \t".contains(&byte))?;
    let (name, rest) = text.split_at(name_length);
    if Square::named(name).is_none() && !is_pass(name) {
        return None;
    }
    let score = rest.trim_start_matches([':', '=', '(', ' ', '\t']);
    let is_marked = rest.trim_start().starts_with(':') || score.starts_with(['+', '-']);
    let digits = score.trim_start_matches(['+', '-']);
    let after = digits.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    (is_marked && after.len() < digits.len()).then_some(text.len() - after.len())
}

/// What is left of a text without the scores at its start.
pub(super) fn without_scores(text: &str) -> &str {
    let mut rest = text.trim_start_matches(divides_board);
    while let Some(length) = scored_move_length(rest) {
        rest = rest[length..].trim_start_matches(divides_board);
    }
    let is_score = |word: Word| word.text.parse::<f64>().is_ok();
    if words::split(rest, divides_board).all(is_score) { "" } else { rest }
}
