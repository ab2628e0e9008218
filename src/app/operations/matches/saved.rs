//! The file of a match's games.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::output::{MaybeObserver, Observer, Output};
use super::{MatchPlayed, MatchRequest};
use crate::base::error::{Error, IoContext, Result, shown};
use crate::base::files::{self, OutputFile};
use crate::data::export::written::{RecordFormat, WrittenGame};
use crate::play::arena::{GameResult, Match};
use crate::play::player::Player;
use crate::rules::game::Side;
use crate::rules::small::rulebook::AnyGame;

pub const OUTPUT: Output = Output { check, open };

struct SavedGames {
    path: PathBuf,
    file: OutputFile,
    format: RecordFormat,
    count: u64,
}

fn check(request: &MatchRequest) -> Result<()> {
    let Some(path) = &request.save else { return Ok(()) };
    format_of(path, request.game()?).map(drop)
}

fn open(request: &MatchRequest, _: &Match) -> Result<MaybeObserver> {
    let Some(path) = &request.save else { return Ok(None) };
    files::check_not_an_input(path, request.openings.as_deref().into_iter())?;
    // Games that cannot be played again must not be lost for want of a place.
    if path.exists() && !request.force && !request.players.iter().all(Player::is_predictable) {
        return Err(files::occupied(path, "already exists"));
    }
    let format = format_of(path, request.game()?)?;
    let file = OutputFile::create(path, request.force)?;
    Ok(Some(Box::new(SavedGames { path: path.clone(), file, format, count: 0 })))
}

impl Observer for SavedGames {
    fn add(&mut self, players: [&Player; 2], game: &GameResult) -> Result<()> {
        let [first, second] = players.map(Player::to_string);
        let winner = if game.score > 0 { game.colour } else { game.colour.opponent() };
        let names = if game.colour == Side::Black { [&first, &second] } else { [&second, &first] };
        let written = WrittenGame {
            number: self.count,
            entry: names.map(String::as_str).into(),
            moves: game.moves.iter().copied(),
            winner_by_forfeit: game.forfeit.is_some().then_some(winner),
        };
        self.count += 1;
        let mut text = Vec::new();
        written.put(self.format, &mut text).and_then(|()| self.file.write_all(&text)).writing(&self.path)
    }

    fn finish(self: Box<Self>, played: Result<MatchPlayed>) -> Result<MatchPlayed> {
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
