//! The games in a file or in pasted text, as the page lists them.

use std::path::Path;

use serde::Serialize;

use super::menus::Menus;
use super::paste;
use super::request::Query;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::data::import::{RecordedGame, parse_games, wthor};
use crate::rules::game::Rules;
use crate::rules::notation::{self, Replay};
use crate::rules::othello::Board;
use crate::rules::small::rulebook::{AnyGame, with_start};

#[derive(Serialize)]
#[serde(untagged)]
pub enum OpenedGame {
    Read {
        /// Empty for the usual start.
        board: String,
        moves: String,
        black: String,
        white: String,
        /// Black's final lead, with the empty squares given to the winner, unless it is unfinished.
        exact_score: Option<i32>,
    },
    Faulty {
        error: String,
    },
}

#[derive(Serialize)]
pub struct Opened {
    rules: String,
    /// In which all the games were played, if the file says.
    year: Option<u16>,
    /// Whether the file gives its players by number, and came without their list.
    lacks_names: bool,
    games: Vec<OpenedGame>,
}

/// Plain pasted text is of the page's rules. Anything else is in one of Othello's formats.
pub fn open(menus: &Menus, query: &Query, body: &[u8], control: &Control) -> Result<Opened> {
    if let Some(file) = query.get("file") {
        // A browser shows us no folder, so the page sends a WTHOR list of players ahead of the games.
        let (names, games) = body.split_at(query.number_up_to("names", body.len())?.unwrap_or(0));
        return open_file(Path::new(file), games, names, control);
    }
    let text = String::from_utf8_lossy(body);
    let rules = menus.game(query.get("rules"))?;
    if matches!(rules, AnyGame::Othello) || paste::is_marked(&text) {
        return Ok(Opened::of_othello(paste::games(&text, control)?));
    }
    with_start!(rules, |start| {
        let game = OpenedGame::new(&start, &paste::one_game(start, &text)?, String::new(), String::new());
        Ok(Opened { rules: start.name(), year: None, lacks_names: false, games: vec![game] })
    })
}

fn open_file(file: &Path, bytes: &[u8], names: &[u8], control: &Control) -> Result<Opened> {
    if wthor::is_name_file(bytes) {
        return Err(Error::file(file, "is a WTHOR list of names; the games are in the .wtb files"));
    }
    let is_wthor = wthor::detect(bytes);
    let has_names = is_wthor && !names.is_empty();
    let names = if has_names { wthor::PLAYERS.parse(names, Path::new("the .JOU file"))? } else { Vec::new() };
    let opened = Opened::of_othello(parse_games(bytes, file, &names, control)?);
    Ok(Opened { year: wthor::year(bytes), lacks_names: is_wthor && !has_names, ..opened })
}

impl Opened {
    fn of_othello(games: Vec<Result<RecordedGame>>) -> Self {
        let start = Board::START;
        let opened = |game: Result<RecordedGame>| match game {
            Ok(game) => OpenedGame::new(&start, &game.replay, game.header.black, game.header.white),
            Err(fault) => OpenedGame::Faulty { error: fault.to_string() },
        };
        Self {
            rules: start.name(),
            year: None,
            lacks_names: false,
            games: games.into_iter().map(opened).collect(),
        }
    }
}

impl OpenedGame {
    fn new<G: Rules>(usual_start: &G, replay: &Replay<G>, black: String, white: String) -> Self {
        let is_set_up = replay.start() != *usual_start;
        let board = if is_set_up { notation::board_text(&replay.start()) } else { String::new() };
        let end = replay.position();
        let exact_score = end.final_score().map(|score| end.exact_score(score));
        Self::Read { board, moves: notation::transcript(&replay.moves), black, white, exact_score }
    }
}
