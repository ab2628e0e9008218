//! The games of one file, whole, for those who would go through them move by move.

use std::path::Path;

use super::input::Input;
use super::parsed::RecordedGame;
use super::reader::{Found, Reader, WthorNames};
use super::wthor;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::table::Columns;
use crate::rules::notation::tables::{Query, Wanted};
use crate::rules::notation::transcripts::{FILE_LIMIT, note_columns};

/// Each game of a file or of `-`, or else its fault. There is at least one.
pub fn read_games(file: &Path, control: &Control) -> Result<Vec<Result<RecordedGame>>> {
    let Input { path, bytes } = Input::read(file, FILE_LIMIT)?;
    games_of(&bytes, &path, &mut || wthor::names_beside(file), control)
}

/// As [`read_games`]. `wthor_names` are the players that a WTHOR file gives by number.
pub fn parse_games(
    bytes: &[u8],
    path: &Path,
    wthor_names: &[String],
    control: &Control,
) -> Result<Vec<Result<RecordedGame>>> {
    let mut names = || Ok(wthor::NameLists { players: wthor_names.to_vec(), tournaments: Vec::new() });
    games_of(bytes, path, &mut names, control)
}

fn games_of(
    bytes: &[u8],
    path: &Path,
    names: WthorNames,
    control: &Control,
) -> Result<Vec<Result<RecordedGame>>> {
    let query = Query { wanted: Wanted::Games, columns: &Columns::default() };
    let mut games = Vec::new();
    let mut take = |path: &Path, found: Found| {
        match found {
            Found::Game(number, game) => games.push(game.into_game(path, number)),
            Found::Columns(columns) => note_columns(path, &columns, control),
            Found::SampleTable(_) | Found::Sample(..) => {
                return Err(Error::file(path, "holds sampled boards, and not the moves of games"));
            }
            Found::Damage(fault) => return Err(fault),
        }
        Ok(())
    };
    Reader { format: None, query, limit: FILE_LIMIT, control }
        .read(bytes, path, names, &mut take)?
        .required()?;
    if games.is_empty() { Err(Error::file(path, "holds no games")) } else { Ok(games) }
}
