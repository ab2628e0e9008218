//! Records on plain lines, with titles and comments among them. A game may span lines.

use crate::base::error::{Error, Result, message};
use crate::base::files::table::is_comment;
use crate::rules::game::Rules;
use crate::rules::notation::board::drawn_row;
use crate::rules::notation::entry::{Entry, Visit};
use crate::rules::notation::line::{Line, find_board, looks_like_moves, without_name};
use crate::rules::notation::moves::{are_square_numbers, number_words};
use crate::rules::notation::passed_over::{Aside, PassedOver};
use crate::rules::notation::replay::Replay;
use crate::rules::notation::spelling;
use crate::rules::notation::words::{self, has_prose, is_missing, is_padding, squares_in};

/// Whether numbers are squares is judged on this many lines.
const SAMPLE_LINES: usize = 200;
/// A game has no more lines than this, even with one move or pass on each.
const MOST_LINES: usize = 128;

/// When a line is taken to continue the game above it.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    /// If its move numbers run on, or if the lines together are a legal and finished game.
    WhereCertain,
    /// Until the game ends, or a blank line comes.
    Always,
}

pub struct LineList {
    /// Whether lines of numbers are games. Otherwise they are counts, dates or rulers.
    has_square_numbers: bool,
    wrapping: Wrapping,
}

#[derive(Clone, Copy)]
struct TextLine<'a> {
    number: usize,
    text: &'a str,
}

/// The lines that are not blank. A clone looks ahead.
trait TextLines<'a>: Iterator<Item = TextLine<'a>> + Clone {}
impl<'a, T: Iterator<Item = TextLine<'a>> + Clone> TextLines<'a> for T {}

fn text_lines(text: &str) -> impl TextLines<'_> {
    let lines = (1..).zip(text.lines());
    let trimmed = lines.map(|(number, text)| TextLine { number, text: text.trim_matches(is_padding) });
    trimmed.filter(|line| !line.text.is_empty())
}

impl LineList {
    pub fn of<G: Rules>(start: G, text: &str, wrapping: Wrapping) -> Self {
        let is_numbered_game = |line: &str| {
            let moves = without_name(line);
            let enough = number_words(moves).take(4).count();
            looks_like_numbers(moves) && spelling::legal_moves_in(start, moves) >= enough
        };
        let mut sample = text_lines(text).filter(|line| !is_comment(line.text)).take(SAMPLE_LINES);
        Self { has_square_numbers: sample.any(|line| is_numbered_game(line.text)), wrapping }
    }

    /// Whether the text has moves, beyond the few that any prose may mention.
    pub fn has_moves<G: Rules>(&self, start: G, text: &str) -> bool {
        let has_moves = |line: &str| match Line::parse(start, line) {
            Ok(Line { board: Some(_), moves, .. }) => !moves.is_empty(),
            _ => looks_like_moves(line),
        };
        self.has_square_numbers || text_lines(text).any(|line| !is_comment(line.text) && has_moves(line.text))
    }

    pub fn read<G: Rules>(
        &self,
        start: G,
        text: &str,
        passed_over: &mut PassedOver,
        visit: Visit<G>,
    ) -> Result<()> {
        let mut lines = text_lines(text);
        let mut last_title = "";
        let mut has_records = false;
        let mut position_above = None;
        while let Some(line) = lines.next() {
            if is_comment(line.text) {
                passed_over.add(Aside::Comment, line.number, line.text);
                continue;
            }
            if let Some(game) = drawn_board(start, line, &mut lines) {
                has_records = true;
                visit(Entry { line: line.number, game, result: "", field: &|_| "" })?;
                continue;
            }
            // Files that were joined repeat their header.
            let is_record = line.text != last_title && self.is_record(start, line.text, has_records, &lines);
            if !is_record {
                passed_over.add(Aside::Title, line.number, line.text);
                last_title = if has_records { last_title } else { line.text };
                continue;
            }
            has_records = true;
            let mut entry = self.read_record(start, line, &mut lines, passed_over);
            if let Err(cause) = &entry.game
                && position_above.is_some_and(|position| is_legal_from(position, line.text))
            {
                let advice =
                    message!("; if the line continues the game above, import it with {} wrapped", "format");
                entry.game = Err(cause.clone().saying(advice));
            }
            position_above = entry.game.as_ref().ok().map(Replay::pending);
            visit(entry)?;
        }
        Ok(())
    }

    /// Whether a line is meant as a record, even a damaged one, and not as a title.
    fn is_record<'a, G: Rules>(
        &self,
        start: G,
        text: &str,
        has_records: bool,
        below: &impl TextLines<'a>,
    ) -> bool {
        if looks_like_moves(text) || is_missing(text) || find_board(&start, text).is_some() {
            return true;
        }
        let moves = without_name(text);
        if names_columns(text) {
            return false;
        } else if are_square_numbers(moves) {
            return self.has_square_numbers
                && (has_records || looks_like_numbers(moves))
                && !counts_up(moves);
        } else if squares_in(text) >= words::FEWEST_IN_A_GAME {
            return true;
        }
        if has_records {
            let is_ruler = !text.contains(char::is_alphabetic) && !text.contains('?');
            let is_phrase = words::words(text).nth(1).is_some() || text.ends_with(':') || !text.is_ascii();
            let is_prose = is_phrase && has_prose(text) && squares_in(text) <= 1 && label_of(text).is_none();
            return !is_ruler && !is_prose && !words::is_all_moves(text);
        }
        // "Tiger f5d6c3" is a record among others like it, and "Openings after f5d6" is a title.
        let Some(label) = label_of(text) else { return false };
        let next = below.clone().find(|line| !is_comment(line.text));
        label.ends_with([':', '=']) && is_legal_from(start, text)
            || next.is_none_or(|line| !line.text.starts_with(without_name(line.text)))
    }

    /// Reads the record that starts on `first`, and takes the lines that continue it from `below`.
    fn read_record<'a, G: Rules>(
        &self,
        start: G,
        first: TextLine<'a>,
        below: &mut impl TextLines<'a>,
        passed_over: &mut PassedOver,
    ) -> Entry<'a, G> {
        let mut entry =
            Entry { line: first.number, game: Ok(Replay::new(start)), result: "", field: &|_| "" };
        entry.game = Line::parse(start, first.text).and_then(|line| {
            passed_over.add_around(first.number, &line);
            entry.result = line.result();
            spelling::replay(start, &line, passed_over)
        });
        if entry.game.as_ref().is_ok_and(Replay::is_over) {
            return entry;
        }
        let more = match self.wrapping {
            Wrapping::Always => lines_in_paragraph(&entry.game, first, below.clone()),
            Wrapping::WhereCertain => lines_that_continue(start, &entry.game, first, below.clone()),
        };
        for next in below.take(more) {
            // The lines after a fault are part of the same bad game.
            let Ok(game) = &mut entry.game else { continue };
            let played = Line::parse(start, next.text).and_then(|line| {
                passed_over.add_around(next.number, &line);
                entry.result = line.result();
                if line.board.is_some() {
                    return Err(game.fault("a board comes among the moves"));
                }
                game.extend(line.moves)
            });
            if let Err(cause) = played {
                entry.line = next.number;
                entry.game = Err(cause);
            }
        }
        entry
    }
}

/// Whether a text is a list of square numbers. One number alone is more likely a count or an id.
fn looks_like_numbers(text: &str) -> bool {
    are_square_numbers(text) && number_words(text).nth(1).is_some()
}

/// Whether a line is the letters above or below a drawn board.
fn names_columns(text: &str) -> bool {
    text.bytes().filter(|byte| *byte != b' ').map(|byte| byte.to_ascii_lowercase()).eq(*b"abcdefgh")
}

/// The board that is drawn a row a line from `first`, if one is. Its side to move ends its last row,
/// or is on the next line.
fn drawn_board<'a, G: Rules>(
    start: G,
    first: TextLine,
    below: &mut impl TextLines<'a>,
) -> Option<Result<Replay<G>>> {
    let mut text = drawn_row(&start, first.text)?;
    let mut ahead = below.clone();
    for _ in 2..start.size() {
        text += &drawn_row(&start, ahead.next()?.text)?;
    }
    let last = ahead.next()?.text;
    *below = ahead;
    match drawn_row(&start, last) {
        Some(row) => {
            text += &format!(
                "{row} {}",
                below.find(|line| !names_columns(line.text)).map_or("", |line| line.text)
            )
        }
        None => text += last.trim_start_matches(|c: char| c.is_ascii_digit()),
    }
    if text.contains('*') && text.contains(['X', 'x']) {
        return Some(Err(Error::invalid(
            "a drawn board has both X and *, which could be a disc or a legal move",
        )));
    }
    Some(Line::parse(start, &text).and_then(|line| line.replay(start)))
}

/// The label of a line that has a label and moves, and nothing after them.
fn label_of(text: &str) -> Option<&str> {
    text.strip_suffix(without_name(text)).filter(|label| !label.is_empty() && squares_in(text) > 0)
}

/// Whether numbers count up by one, as the header of an array does.
fn counts_up(text: &str) -> bool {
    let numbers = || number_words(text).map(|word| word.parse::<usize>().ok());
    (0..=1).any(|first| numbers().zip(first..).all(|(number, expected)| number == Some(expected)))
}

fn is_legal_from<G: Rules>(position: G, text: &str) -> bool {
    if find_board(&position, text).is_some() {
        return false;
    }
    let mut replay = Replay::new(position);
    replay.extend(without_name(text)).is_ok() && !replay.moves.is_empty()
}

/// How many of the lines below come before a blank line, or before the game's end.
fn lines_in_paragraph<'a, G: Rules>(
    game: &Result<Replay<G>>,
    first: TextLine,
    below: impl TextLines<'a>,
) -> usize {
    let mut game = game.as_ref().ok().cloned();
    let mut count = 0;
    for line in below {
        if line.number != first.number + count + 1 || game.as_ref().is_some_and(Replay::is_over) {
            break;
        }
        game = game.and_then(|mut game| game.extend(without_name(line.text)).ok().map(|()| game));
        count += 1;
    }
    count
}

/// How many of the lines below are certainly part of the game that `first` begins.
fn lines_that_continue<'a, G: Rules>(
    start: G,
    game: &Result<Replay<G>>,
    first: TextLine,
    below: impl TextLines<'a>,
) -> usize {
    let numbered = lines_numbered_on(first, below.clone());
    let finishing = game.as_ref().map_or(0, |game| lines_that_finish(game.clone(), below.clone()));
    let count = numbered.max(finishing);
    // Lines that are all legal from the start are a list of openings.
    if below.take(count).all(|line| is_legal_from(start, line.text)) { 0 } else { count }
}

/// How many of the lines below play on to the end of the game. 0 if they do not.
fn lines_that_finish<'a, G: Rules>(mut game: Replay<G>, below: impl TextLines<'a>) -> usize {
    for (count, line) in (1..).zip(below.take(MOST_LINES)) {
        if game.extend(without_name(line.text)).is_err() {
            break;
        } else if game.is_over() {
            return count;
        }
    }
    0
}

/// The move numbers of a line, as in `7. e7 e2 8. c8`.
fn move_numbers(text: &str) -> impl Iterator<Item = usize> {
    let numbers = words::words(text).filter(|word| text[word.end()..].starts_with(['.', ')']));
    numbers.filter_map(|word| word.text.parse().ok())
}

/// How many of the lines below carry on the move numbers of `first`.
fn lines_numbered_on<'a>(first: TextLine, below: impl TextLines<'a>) -> usize {
    let moves = without_name(first.text);
    if !moves.contains(['.', ')']) || move_numbers(moves).next() != Some(1) {
        return 0;
    }
    let mut last_number = move_numbers(moves).last().unwrap_or(1);
    let mut squares = squares_in(moves);
    let mut count = 0;
    for line in below.take(MOST_LINES) {
        let moves = without_name(line.text);
        let carries_on = match move_numbers(moves).next() {
            Some(number) => Some(number) == last_number.checked_add(1),
            None => (1..=2).contains(&squares_in(moves)) && squares / 2 < last_number,
        };
        // A number with more than two moves is that of a game in a list.
        if !carries_on || squares.div_ceil(2) > last_number {
            break;
        }
        last_number = move_numbers(moves).last().unwrap_or(last_number);
        squares += squares_in(moves);
        count += 1;
    }
    count
}
