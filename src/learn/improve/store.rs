//! What a loop keeps on disk, so that it can be stopped at any moment and taken up again.
//!
//! A round counts once the state lists it. The model's own file is only a copy of the state's.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::games::PlayedGame;
use super::{History, Settings};
use crate::base::error::{IoContext, Result};
use crate::base::files::{self, Folder, Format, Stored};
use crate::play::eval::Model;

const STATE: Format = Format { name: "selfplay rounds", version: 1 };
const GAMES: Format = Format { name: "selfplay searched games", version: 1 };

#[derive(Serialize, Deserialize)]
struct State {
    history: History,
    /// The file of the best model so far.
    best: Vec<u8>,
    /// The checksum of the best before it, which a killed run may have left as the output.
    previous: String,
}

pub struct Store {
    out: PathBuf,
    folder: Folder,
    state: State,
}

impl Store {
    /// Takes up the loop that writes `out`, or starts one from `first`.
    pub fn open(out: &Path, settings: &Settings, first: &Model, force: bool) -> Result<Self> {
        if out.exists() && !files::mentions(out, Model::FORMAT.name) {
            return Err(files::not_ours(out));
        }
        let mut folder = Folder::claim(&files::beside(out, ".rounds"))?;
        folder.prepare("")?;
        let path = folder.path().join("state");
        let earlier = files::resume(&path, &STATE, force, |state: &State| {
            let differences = files::differences(&state.history.settings.flags(), &settings.flags())?;
            Some(format!("holds another run, with {differences}"))
        })?;
        let fresh = || State {
            history: History { settings: settings.clone(), rounds: Vec::new() },
            best: first.to_bytes(),
            previous: String::new(),
        };
        if out.exists() && !force {
            let found = files::checksum(&std::fs::read(out).reading(out)?);
            if !earlier
                .as_ref()
                .is_some_and(|state| found == state.previous || found == files::checksum(&state.best))
            {
                return Err(files::occupied(out, "holds a model from another run"));
            }
        }
        Ok(Self { out: out.to_owned(), folder, state: earlier.unwrap_or_else(fresh) })
    }

    pub fn history(&self) -> &History {
        &self.state.history
    }

    pub fn best(&self) -> Result<Model> {
        Model::from_bytes(&self.state.best, &self.folder.path().join("state"))
    }

    fn games_file(round: usize) -> String {
        format!("games-{round:05}")
    }

    pub fn games(&self, round: usize) -> Result<Vec<PlayedGame>> {
        GAMES.load(&self.folder.path().join(Self::games_file(round))).map(|(games, _)| games)
    }

    /// Ends a round, and drops the games that no later one will train on.
    pub fn add_round(
        &mut self,
        round: super::Round,
        games: &[PlayedGame],
        kept: Option<&Model>,
    ) -> Result<()> {
        let (state, number) = (&mut self.state, round.round);
        files::write_whole(&self.folder.path().join(Self::games_file(number)), &GAMES.encode(&games))?;
        state.history.rounds.push(round);
        if let Some(model) = kept {
            state.previous = files::checksum(&std::mem::replace(&mut state.best, model.to_bytes()));
        }
        files::write_whole(&self.folder.path().join("state"), &STATE.encode(state))?;
        let stale = (number + 1).saturating_sub(state.history.settings.window.into());
        self.folder.remove(Path::new(&Self::games_file(stale)))?;
        self.write_model()
    }

    pub fn write_model(&self) -> Result<()> {
        files::write_whole(&self.out, &self.state.best)
    }
}
