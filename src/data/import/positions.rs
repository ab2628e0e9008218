//! The positions that a command is given.

use std::path::Path;

use super::format::TextFormat;
use super::input::Input;
use super::verdict::Verdict;
use super::wthor;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::rules::game::{Game, Rules, Side};
use crate::rules::notation;
use crate::rules::notation::transcripts::{self, PassedOver};
use crate::rules::othello::{Board, as_othello};

/// Where a command's positions come from. With nothing set, that is the start of the game.
#[derive(Clone, Copy, Debug, Default)]
pub struct PositionSource<'a> {
    /// A file of positions or of games, or `-` for standard input.
    pub file: Option<&'a Path>,
    pub board: Option<&'a str>,
    /// Played from `board`, or else from the start.
    pub moves: Option<&'a str>,
}

/// The positions of a source, of which there is at least one. A game gives its last position.
pub fn read_positions<G: Rules>(start: G, source: PositionSource, control: &Control) -> Result<Vec<G>> {
    let Some(file) = source.file else {
        let mut line = notation::given_line(start, source.board, source.moves)?;
        return Ok(line.split_off(line.len() - 1));
    };
    if source.board.is_some() || source.moves.is_some() {
        return Err(Error::Invalid("give a file of positions, or a board and moves, but not both".into()));
    }
    let input = Input::read(file, transcripts::FILE_LIMIT)?;
    parse_positions(start, &input.bytes, input.path, control)
}

pub fn parse_positions<G: Rules>(start: G, bytes: &[u8], path: &Path, control: &Control) -> Result<Vec<G>> {
    // The formats of game records are those of Othello alone.
    let is_othello = as_othello(&start).is_some();
    let mut boards = LastBoards { path, control, found: Vec::new() };
    if is_othello && wthor::detect(bytes) {
        if let Some(fault) = wthor::fault(bytes) {
            return Err(Error::file(path, fault));
        }
        wthor::read(bytes, &[], &mut |verdict| boards.add(verdict))?;
    } else {
        let text = files::decode(bytes, path)?;
        let mut passed_over = PassedOver::default();
        match TextFormat::of(&text, path).filter(|_| is_othello) {
            Some(TextFormat::Games(read)) => {
                read(&text, &mut passed_over, &mut |verdict| boards.add(verdict))?
            }
            Some(TextFormat::Samples(table)) => table.read(&text, path, &mut passed_over, |line, row| {
                boards.found.push(row.map_err(|cause| Error::line(path, line, cause))?.sample.board());
                control.stop_if_cancelled()
            })?,
            None => return transcripts::parse_positions(start, &text, path, control),
        }
        passed_over.report(path, control);
    }
    if boards.found.is_empty() {
        return Err(Error::file(path, "holds no games or positions"));
    }
    let convert =
        |board: &Board| start.with_marks(board.marks(Side::Black), board.marks(Side::White), board.to_move());
    boards.found.iter().map(convert).collect()
}

/// The last board of each game of a file.
struct LastBoards<'a> {
    path: &'a Path,
    control: &'a Control,
    found: Vec<Board>,
}

impl LastBoards<'_> {
    fn add(&mut self, verdict: Verdict) -> Result<()> {
        self.control.stop_if_cancelled()?;
        let game = verdict.into_game(self.path, self.found.len() + 1)?;
        self.found.push(game.replay.last());
        Ok(())
    }
}
