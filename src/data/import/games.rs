//! The games of one file, whole, for those who would go through them move by move.

use std::path::Path;

use super::format::{TextFormat, why_no_games};
use super::input::{Input, STANDARD_INPUT};
use super::verdict::{RecordedGame, Verdict};
use super::{json, lists, wthor};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::rules::notation::transcripts::{self, PassedOver, Transcripts};
use crate::rules::othello::Board;

/// Each game of a file or of `-`, or else its fault. There is at least one.
pub fn read_games(file: &Path, control: &Control) -> Result<Vec<Result<RecordedGame>>> {
    let Input { path, bytes } = Input::read(file, transcripts::FILE_LIMIT)?;
    let has_names_beside = wthor::detect(&bytes) && path != Path::new(STANDARD_INPUT);
    let names = if has_names_beside { wthor::names_beside(path)? } else { Vec::new() };
    parse_games(&bytes, path, &names, control)
}

/// As [`read_games`]. `wthor_names` are the players that a WTHOR file gives by number.
pub fn parse_games(
    bytes: &[u8],
    path: &Path,
    wthor_names: &[String],
    control: &Control,
) -> Result<Vec<Result<RecordedGame>>> {
    let mut games = Vec::new();
    let mut sink = |verdict: Verdict| {
        games.push(verdict.into_game(path, games.len() + 1));
        control.stop_if_cancelled()
    };
    if wthor::detect(bytes) {
        if let Some(fault) = wthor::fault(bytes) {
            return Err(Error::file(path, fault));
        }
        wthor::read(bytes, wthor_names, &mut sink)?;
    } else {
        let text = files::decode(bytes, path)?;
        let mut passed_over = PassedOver::default();
        match TextFormat::of(&text, path) {
            Some(TextFormat::Games(read)) => read(&text, &mut passed_over, &mut sink)?,
            Some(TextFormat::Samples(_)) => {
                return Err(Error::file(path, "holds sampled boards, and not the moves of games"));
            }
            None => {
                let transcripts = Transcripts::new(Board::START, &text, path);
                if json::is_object(&text) || !transcripts.has_moves() {
                    return Err(Error::file(path, why_no_games(&text, None)));
                }
                lists::read(&transcripts, &mut passed_over, &mut sink)?;
            }
        }
        passed_over.report(path, control);
    }
    if games.is_empty() { Err(Error::file(path, "holds no games")) } else { Ok(games) }
}
