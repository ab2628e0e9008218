//! Pasted text: one game on any number of lines, unless it plainly holds more. It is never cut.

use std::path::Path;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::import::{RecordedGame, parse_games};
use crate::rules::game::Rules;
use crate::rules::notation::{Line, Replay};
use crate::rules::othello::Board;

const PASTED: &str = "the pasted text";

/// Whether it is in a format of Othello's that starts with a mark, such as PGN, GGF or JSON.
pub fn is_marked(text: &str) -> bool {
    text.trim_start().starts_with(['(', '[', '{'])
}

/// Reads all the lines as if they were one, so a fault gets the same message wherever the lines break.
pub fn one_game<G: Rules>(start: G, text: &str) -> Result<Replay<G>> {
    let comment_length = |line| Line::parse(start, line).map_or(0, |parsed| parsed.comment.len());
    let lines: Vec<&str> = text.lines().map(|line| &line[..line.len() - comment_length(line)]).collect();
    Line::parse(start, lines.join(" ").trim())?.replay(start)
}

/// Each game of Othello in the text, or else its fault.
pub fn games(text: &str, control: &Control) -> Result<Vec<Result<RecordedGame>>> {
    let as_file = parse_games(text.as_bytes(), Path::new(PASTED), &[], control);
    if is_marked(text) {
        return as_file;
    }
    let listed = as_file.unwrap_or_default();
    match one_game(Board::START, text) {
        // Read as a file, the same game may have its players' names.
        Ok(replay) if matches!(&listed[..], [Ok(only)] if only.replay.moves == replay.moves) => Ok(listed),
        Ok(replay) => Ok(vec![Ok(RecordedGame { replay, header: Default::default() })]),
        Err(_) if text.trim().contains('\n') && is_list(&listed) => Ok(listed),
        Err(fault) => Err(fault),
    }
}

/// Whether lines that make no one game are a list of games. The first line of a wrapped game with a
/// typo also reads as a game, but it has no end and no names, and the lines after it are faulty.
fn is_list(games: &[Result<RecordedGame>]) -> bool {
    let is_whole = |game: &RecordedGame| game.replay.is_over() || !game.header.black.is_empty();
    let sound = games.iter().flatten().count();
    games.iter().flatten().any(is_whole) || sound > 1 && 2 * sound > games.len()
}
