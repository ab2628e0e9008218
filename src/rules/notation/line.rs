//! One written record: a label, a board, moves, a name and a comment, any of which may be absent.

use super::board::{scored_move_length, split_board, starts_like_board, without_scores};
use super::moves::{are_square_numbers, number_words};
use super::replay::Replay;
use super::words::{
    self, FEWEST_IN_A_GAME, has_prose, is_all_moves, is_damaged_moves, is_like_moves, is_mostly_moves,
    is_name, is_padding, squares_in,
};
use crate::base::error::{Error, Result, quoted};
use crate::rules::game::{Rules, Squares};

/// The parts of a line. Text that could be damaged moves stays in `moves`, to be reported.
pub struct Line<'a, G> {
    /// A name before the moves, as in `Tiger = f5d6c3`.
    pub label: &'a str,
    pub board: Option<G>,
    pub moves: &'a str,
    /// A name after the moves.
    pub name: &'a str,
    pub comment: &'a str,
}

impl<'a, G: Rules> Line<'a, G> {
    /// Splits a line of the game that begins at `start`. Only a damaged board is an error here.
    pub fn parse(start: G, text: &'a str) -> Result<Self> {
        let mut line = Self { label: "", board: None, moves: text, name: "", comment: "" };
        if is_bare_transcript(text) {
            return Ok(line);
        }
        let record;
        (record, line.comment) = text.split_at(comment_start(text));
        let Some(at) = find_board(&start, record) else {
            let rest;
            (line.label, rest) = record.split_at(label_length(record));
            (line.moves, line.name) = rest.split_at(moves_length(rest));
            return Ok(line);
        };
        let (board, rest) = split_board(&start, &record[at..])?;
        line.label = &record[..at];
        line.board = Some(board);
        (line.moves, line.name) = split_after_board(rest);
        // Two lines that were joined must not pass for one.
        let has_board = words::split(line.name, is_padding).any(|word| is_whole_board(&start, word.text));
        let scored =
            words::words(line.name).filter(|word| scored_move_length(&line.name[word.at..]).is_some());
        if has_board || squares_in(line.name) >= scored.count() + FEWEST_IN_A_GAME {
            return Err(Error::invalid(format!("another record follows the board: {}", quoted(line.name))));
        }
        Ok(line)
    }

    /// Plays the moves from the board, or else from `start`.
    pub fn replay(&self, start: G) -> Result<Replay<G>> {
        let mut replay = Replay::new(self.board.unwrap_or(start));
        replay.extend(self.moves)?;
        Ok(replay)
    }

    /// What stands between the last move and the name, such as the result `34-30`.
    pub fn result(&self) -> &'a str {
        let Some(last_letter) = self.moves.rfind(|c: char| c.is_ascii_alphabetic()) else { return "" };
        let after_letter = &self.moves[last_letter + 1..];
        after_letter.strip_prefix(|c: char| c.is_ascii_digit()).unwrap_or(after_letter)
    }
}

/// The moves of a line, without a label, a name or a comment.
pub fn without_name(line: &str) -> &str {
    if is_bare_transcript(line) {
        return line;
    }
    let record = &line[..comment_start(line)];
    let rest = &record[label_length(record)..];
    &rest[..moves_length(rest)]
}

/// Whether a text is meant as a transcript, even a faulty one, and not as a title. Moves after a
/// label count only if they are many, as a title may mention a few.
pub fn looks_like_moves(text: &str) -> bool {
    let moves = without_name(text);
    let is_labelled = !text.starts_with(moves);
    if is_labelled {
        is_mostly_moves(text) || squares_in(moves) >= FEWEST_IN_A_GAME
    } else {
        is_mostly_moves(moves) || is_damaged_moves(moves)
    }
}

/// Most lines of a large file are like `f5d6c3`, and need no splitting.
fn is_bare_transcript(text: &str) -> bool {
    matches!(text.as_bytes(), [b'a'..=b'h' | b'A'..=b'H', b'1'..=b'8', ..])
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Where the line's board starts, if it has one.
pub fn find_board<G: Rules>(game: &G, line: &str) -> Option<usize> {
    if is_bare_transcript(line) {
        return None;
    }
    let mut words = words::split(line, |c| is_padding(c) || matches!(c, ':' | '=' | '|'));
    let after_label = words.find(|word| is_whole_board(game, word.text)).map(|word| word.at);
    match after_label {
        Some(at) if squares_in(&line[..at]) <= 1 && !starts_like_board(game, &line[..at]) => Some(at),
        _ => starts_like_board(game, line).then_some(0),
    }
}

fn is_whole_board<G: Rules>(game: &G, word: &str) -> bool {
    word.len() >= Squares(game.area()).len() && starts_like_board(game, word)
}

/// Where the comment starts, or else the line's length. A mark in the midst of moves is damage.
fn comment_start(line: &str) -> usize {
    let starts_comment = |&(at, mark): &(usize, &str)| mark != "/" || line[at..].starts_with("//");
    let Some((at, _)) = line.match_indices(['#', '%', '/']).find(starts_comment) else { return line.len() };
    let (before, after) = line.split_at(at);
    let joined = after.split(char::is_whitespace).next().unwrap_or(after);
    let is_amid_moves = before.ends_with(char::is_alphanumeric) && squares_in(joined) > 0;
    if is_amid_moves { line.len() } else { at }
}

/// The length of the label before the moves, or 0.
fn label_length(text: &str) -> usize {
    /// Enough for "Black: Ada, White: Ben, time: 12:30, moves:".
    const MOST_MARKS: usize = 8;
    let moves_start =
        |text: &str| words::words(text).find(|word| squares_in(word.text) > 0).map(|word| word.at);
    let first_move = moves_start(text);
    let starts_with_prose = has_prose(&text[..first_move.unwrap_or(text.len())]);

    for (at, mark) in text.match_indices([':', '=']).take(MOST_MARKS) {
        let (label, rest) = text.split_at(at + 1);
        let is_label = (starts_with_prose || mark == "=") && squares_in(label) <= 1;
        let moves_follow = match moves_start(rest) {
            Some(start) => !has_prose(&rest[..start]),
            None => are_square_numbers(rest) && number_words(rest).count() > 2,
        };
        if is_label && moves_follow {
            return label.len();
        }
    }
    first_move.filter(|_| starts_with_prose).unwrap_or(0)
}

/// The length of the moves before a name, or of the whole text if it does not end in a name.
fn moves_length(text: &str) -> usize {
    let pieces = text.split_inclusive(|c: char| c.is_whitespace() || ",;:|(=".contains(c));
    let pieces = pieces.take_while(|piece| is_all_moves(piece.trim_end_matches('=')));
    let (moves, rest) = text.split_at(pieces.map(str::len).sum());
    let moves = &moves[..moves.find('=').unwrap_or(moves.len())];
    let name = &text[moves.len()..];
    let is_named = !rest.is_empty() && squares_in(moves) > 0 && is_name(name.trim_start_matches('='), moves);
    if is_named { moves.len() } else { text.len() }
}

/// The moves and the name that follow a board. Scores, as an OBF file has them, are neither.
fn split_after_board(text: &str) -> (&str, &str) {
    let is_scored = |word: &words::Word| scored_move_length(&text[word.at..]).is_some();
    let scores_start = words::split(text, is_padding).find(is_scored).map_or(text.len(), |word| word.at);
    let (before_scores, scores) = text.split_at(scores_start);
    let first_word = words::words(before_scores).find(|word| word.text.contains(char::is_alphabetic));
    let has_moves = first_word.is_some_and(|word| is_like_moves(word.text))
        || squares_in(before_scores) > 1
        || is_all_moves(before_scores) && squares_in(before_scores) > 0
        || are_square_numbers(before_scores) && number_words(before_scores).count() > 4;
    if !has_moves {
        return ("", without_scores(text));
    }
    match before_scores.split_at(moves_length(before_scores)) {
        (moves, "") => (moves, without_scores(scores)),
        (moves, _) => (moves, &text[moves.len()..]),
    }
}
