//! The file of a match's games. `not_saved.rs` stands in for it in a build that writes no games.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::MatchRequest;
use crate::base::error::{Error, IoContext, Result, shown};
use crate::base::files::{self, OutputFile};
use crate::data::export::written::{RecordFormat, WrittenGame};
use crate::play::arena::GameResult;
use crate::play::player::Player;
use crate::rules::game::Side;
use crate::rules::small::rulebook::AnyGame;

pub struct SavedGames {
    path: PathBuf,
    file: OutputFile,
    format: RecordFormat,
    count: u64,
}

impl SavedGames {
    pub fn check_name(path: &Path, game: AnyGame) -> Result<()> {
        format_of(path, game).map(drop)
    }

    /// Claims the file before any game is played.
    pub fn open(path: &Path, request: &MatchRequest) -> Result<Self> {
        files::check_not_an_input(path, request.openings.as_deref().into_iter())?;
        // Games that cannot be played again must not be lost for want of a place.
        if path.exists() && !request.force && !request.players.iter().all(Player::is_predictable) {
            return Err(files::occupied(path, "already exists"));
        }
        let format = format_of(path, request.rules.parse()?)?;
        Ok(Self { path: path.to_owned(), file: OutputFile::create(path, request.force)?, format, count: 0 })
    }

    pub fn add(&mut self, players: [&Player; 2], game: &GameResult) -> Result<()> {
        let [first, second] = players.map(Player::to_string);
        let winner = if game.score > 0 { game.colour } else { game.colour.opponent() };
        let written = WrittenGame {
            number: self.count,
            players: if game.colour == Side::Black { [&first, &second] } else { [&second, &first] },
            moves: game.moves.iter().copied(),
            winner_by_forfeit: game.forfeit.is_some().then_some(winner),
        };
        self.count += 1;
        let mut text = Vec::new();
        written.put(self.format, &mut text).and_then(|()| self.file.write_all(&text)).writing(&self.path)
    }

    /// Puts the file in place, if the match came to its end.
    pub fn finish<T>(self, played: Result<T>) -> Result<T> {
        let mut kept = None;
        self.file.finish(played.map(|played| kept = Some(played)))?;
        Ok(kept.expect("an error would have been passed on"))
    }
}

fn format_of(path: &Path, game: AnyGame) -> Result<RecordFormat> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match (extension.to_str(), game) {
        (Some("txt"), _) => Ok(RecordFormat::Transcripts),
        (Some("pgn"), AnyGame::Othello) => Ok(RecordFormat::Pgn),
        (Some("ggf"), AnyGame::Othello) => Ok(RecordFormat::Ggf),
        _ => Err(Error::invalid(format!("{} must end in .txt, or in othello .pgn or .ggf", shown(path)))),
    }
}
