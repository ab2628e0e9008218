//! The positions that a command is given.

use std::path::Path;

use super::archive;
use super::input::Input;
use super::parsed::ParsedGame;
use super::reader::{Found, Reader};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{self, table::Columns};
use crate::rules::game::{Game, Rules, Side};
use crate::rules::notation;
use crate::rules::notation::tables::{Query, Wanted, roles};
use crate::rules::notation::transcripts::{FILE_LIMIT, note_columns, parse_records};
use crate::rules::othello::{Board, as_othello};

/// Where a command's positions come from. With nothing set, that is the start of the game.
#[derive(Clone, Copy, Debug, Default)]
pub struct PositionSource<'a> {
    /// A file of positions or of games, or `-` for standard input.
    pub file: Option<&'a Path>,
    pub board: Option<&'a str>,
    /// Played from `board`, or else from the start.
    pub moves: Option<&'a str>,
    /// The columns to read, where `file` is a table.
    pub columns: Option<&'a Columns>,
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
    let columns = source.columns.cloned().unwrap_or_default();
    columns.check(&roles::ALL)?;
    let input = Input::read(file, FILE_LIMIT)?;
    parse_positions(start, &input.bytes, &input.path, &columns, control)
}

pub fn parse_positions<G: Rules>(
    start: G,
    bytes: &[u8],
    path: &Path,
    columns: &Columns,
    control: &Control,
) -> Result<Vec<G>> {
    // The formats of game records are those of Othello alone.
    if as_othello(&start).is_some() {
        let convert = |board: &Board| {
            start.with_marks(board.marks(Side::Black), board.marks(Side::White), board.to_move())
        };
        return othello_boards(bytes, path, columns, control)?.iter().map(convert).collect();
    }
    let unpacked = archive::unpack(bytes, path, FILE_LIMIT, &|_| true)?;
    let text = files::decode(if let Some([only]) = unpacked.as_deref() { &only.bytes } else { bytes }, path)?;
    files::check_lines(&text, path)?;
    parse_records(start, &text, path, columns, control, |game| Ok(game.last()))
}

fn othello_boards(bytes: &[u8], path: &Path, columns: &Columns, control: &Control) -> Result<Vec<Board>> {
    let mut boards = Vec::new();
    let mut take = |path: &Path, found: Found| {
        match found {
            // A line need not be a game.
            Found::Game(_, ParsedGame::Bad { line: Some(line), cause }) => {
                return Err(Error::line(path, line, "").saying(cause.message()));
            }
            Found::Game(number, game) => boards.push(game.into_game(path, number)?.replay.last()),
            Found::Columns(columns) => note_columns(path, &columns, control),
            Found::SampleTable(_) => {}
            Found::Sample(line, row) => {
                boards.push(row.map_err(|cause| Error::line(path, line, cause))?.sample.board())
            }
            Found::Damage(fault) => return Err(fault),
        }
        Ok(())
    };
    let query = Query { wanted: Wanted::Positions, columns };
    let reader = Reader { format: None, query, limit: FILE_LIMIT, control };
    reader.read(bytes, path, &mut || Ok(Default::default()), &mut take)?.required()?;
    if boards.is_empty() {
        Err(Error::file(path, "holds no moves, such as f5d6c3, and no boards"))
    } else {
        Ok(boards)
    }
}
