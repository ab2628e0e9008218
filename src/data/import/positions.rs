//! The positions that a command is given.

use std::path::Path;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::rules::game::{Rules, notation};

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
pub fn read_positions<G: Rules>(start: G, source: PositionSource, _control: &Control) -> Result<Vec<G>> {
    let Some(file) = source.file else {
        let mut line = notation::given_line(start, source.board, source.moves)?;
        return Ok(line.split_off(line.len() - 1));
    };
    if source.board.is_some() || source.moves.is_some() {
        return Err(Error::Invalid("give a file of positions, or a board and moves, but not both".into()));
    }
    notation::read_positions(start, file)
}
