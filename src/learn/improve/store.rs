//! What a loop keeps on disk, so that it can be stopped at any moment and taken up again.
//!
//! A round counts once the state lists it. The model's own file is only a copy of the state's.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use super::games::RoundGames;
use super::history::{History, LoopSettings, Round};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{self, FileFormat, Folder, OutputLock, Stored};
use crate::play::eval::Model;

const STATE_FILE: &str = "state";
const GAMES_PREFIX: &str = "games-";

pub struct LoopState {
    pub history: History,
    /// The file of the best model so far.
    pub best: Vec<u8>,
    /// The checksum of the best before it, which a killed run may have left as the output.
    pub previous: String,
}

impl LoopState {
    /// Whether a file is a copy of one of this loop's models, whole or cut short.
    fn wrote(&self, model_file: &[u8]) -> bool {
        self.best.starts_with(model_file) || files::checksum(model_file) == self.previous
    }
}

/// The loop's model and its folder, both locked.
pub struct LoopStore {
    model_file: OutputLock,
    folder: Folder,
    state: LoopState,
}

impl LoopStore {
    /// Takes up the loop that writes `out`, or starts one from `first`.
    pub fn open(out: &Path, settings: &LoopSettings, first: &Model, force: bool) -> Result<Self> {
        let mut folder = Folder::claim(&files::beside(out, ".rounds"))?;
        let model_file = OutputLock::claim(out)?;
        folder.prepare("")?;
        let earlier = LoopState::resume(&folder.path().join(STATE_FILE), force, |state| {
            let differences = state.history.settings.differences(settings)?;
            Some(format!("holds another run, with {differences}"))
        })?;
        check_replaceable(out, earlier.as_ref(), force)?;

        let Some(state) = earlier else {
            let history = History { settings: settings.clone(), rounds: Vec::new() };
            let state = LoopState { history, best: first.to_file_bytes(), previous: String::new() };
            return Ok(Self { model_file, folder, state });
        };
        let store = Self { model_file, folder, state };
        store.match_files_to_state()?;
        Ok(store)
    }

    pub fn history(&self) -> &History {
        &self.state.history
    }

    pub fn best(&self) -> Result<Model> {
        Model::from_file_bytes(&self.state.best, &self.folder.path().join(STATE_FILE))
    }

    /// The games of the earlier rounds that the next one trains on, the newest first.
    ///
    /// A damaged round is left out. It cannot be played again, as the model that played it is gone.
    pub fn games_in_window(&self, control: &Control) -> Result<Vec<RoundGames>> {
        let mut rounds = Vec::new();
        for round in self.rounds_in_window().rev() {
            control.stop_if_cancelled()?;
            match RoundGames::read(&self.folder.path().join(games_file(round))) {
                Ok(games) => rounds.push(games),
                Err(cause @ Error::File { kind: ErrorKind::InvalidData | ErrorKind::NotFound, .. }) => {
                    control.note(&format!(
                        "warning: the games of round {round} are left out of the fit ({cause})"
                    ));
                }
                Err(cause) => return Err(cause),
            }
        }
        Ok(rounds)
    }

    fn rounds_in_window(&self) -> Range<usize> {
        let next = self.history().rounds.len() + 1;
        self.history().settings.window_start(next)..next
    }

    /// Ends a round. `model` is its new one.
    pub fn add_round(&mut self, round: Round, games: &RoundGames, model: &Model) -> Result<()> {
        self.folder.save(games_file(round.number), &games.to_file_bytes())?;
        if round.kept {
            self.state.previous = files::checksum(&self.state.best);
            self.state.best = model.to_file_bytes();
        }
        self.state.history.rounds.push(round);
        self.folder.save(STATE_FILE, &self.state.to_file_bytes())?;
        self.match_files_to_state()
    }

    /// Writes the best model, and removes the games that no later round will train on.
    fn match_files_to_state(&self) -> Result<()> {
        for name in files::list(self.folder.path())? {
            if round_of(&name).is_some_and(|round| !self.rounds_in_window().contains(&round)) {
                self.folder.remove(Path::new(&name))?;
            }
        }
        self.model_file.save(&self.state.best)
    }
}

fn games_file(round: usize) -> String {
    format!("{GAMES_PREFIX}{round:05}")
}

/// The round whose games a file of this name holds.
fn round_of(name: &str) -> Option<usize> {
    let round = name.strip_prefix(GAMES_PREFIX)?.parse().ok()?;
    (games_file(round) == name).then_some(round)
}

/// The loop replaces its own models, and with `force` any other model, but no other file.
fn check_replaceable(out: &Path, state: Option<&LoopState>, force: bool) -> Result<()> {
    if !out.exists() {
        return Ok(());
    }
    if let Some(state) = state
        && state.wrote(&FileFormat::read_bytes(out)?)
    {
        return Ok(());
    }
    if !files::mentions(out, Model::FORMAT.name) {
        return Err(files::not_ours(out));
    }
    if force { Ok(()) } else { Err(files::occupied(out, "holds a model from another run")) }
}
