//! The games in a file or in pasted text.

use std::path::Path;

use serde::Serialize;

use super::catalogue::Catalogue;
use super::request::Query;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::import::{RecordedGame, parse_games, wthor};
use crate::rules::game::Rules;
use crate::rules::notation::{self, Line, Replay};
use crate::rules::othello::Board;
use crate::rules::small::rulebook::with_start;

#[derive(Serialize)]
#[serde(untagged)]
pub enum OpenedGame {
    Read {
        /// Empty for the usual start.
        board: String,
        moves: String,
        black: String,
        white: String,
    },
    Faulty {
        error: String,
    },
}

#[derive(Serialize)]
pub struct Opened {
    rules: String,
    year: Option<u16>,
    games: Vec<OpenedGame>,
}

/// One plain line is a game of the page's rules. Anything else is in one of Othello's formats.
pub fn open(catalogue: &Catalogue, query: &Query, bytes: &[u8], control: &Control) -> Result<Opened> {
    let file = query.get("file");
    let is_plain_line = |text: &&str| !text.contains('\n') && !text.starts_with(['(', '[', '{']);
    let line = str::from_utf8(bytes).ok().map(str::trim).filter(is_plain_line);
    if let (None, Some(line)) = (file, line) {
        return with_start!(catalogue.game(query.get("rules"))?, |start| {
            let replay = Line::parse(start, line)?.replay(start)?;
            let game = OpenedGame::new(&start, &replay, String::new(), String::new());
            Ok(Opened { rules: start.name(), year: None, games: vec![game] })
        });
    }
    let start = Board::START;
    let opened = |game: Result<RecordedGame>| match game {
        Ok(RecordedGame { replay, players }) => {
            OpenedGame::new(&start, &replay, players.black, players.white)
        }
        Err(fault) => OpenedGame::Faulty { error: fault.to_string() },
    };
    let games = parse_games(bytes, Path::new(file.unwrap_or("the pasted text")), &[], control)?;
    Ok(Opened {
        rules: start.name(),
        year: wthor::year(bytes),
        games: games.into_iter().map(opened).collect(),
    })
}

impl OpenedGame {
    fn new<G: Rules>(usual_start: &G, replay: &Replay<G>, black: String, white: String) -> Self {
        let is_set_up = replay.start() != *usual_start;
        let board = if is_set_up { notation::board_text(&replay.start()) } else { String::new() };
        Self::Read { board, moves: notation::transcript(&replay.moves), black, white }
    }
}
