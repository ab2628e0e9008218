//! What a loop keeps on disk, so that it can be stopped at any moment and taken up again.
//!
//! A round counts once the state lists it. The model's own file is only a copy of the state's.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::games::RoundGames;
use super::history::{History, LoopSettings, Round};
use super::state::LoopState;
use super::stored::RoundGamesV1;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{self, FileFormat, Folder, OutputLock, Stored};
use crate::data::store::remove_dataset;
use crate::play::model::Model;

const STATE_FILE: &str = "state";
const DATASET_PREFIX: &str = "round-";
/// Earlier releases kept some rounds as one file, which is still read.
const FILE_PREFIX: &str = "games-";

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
            Some(files::another_run(differences))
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

    pub fn best_checksum(&self) -> String {
        files::checksum(&self.state.best)
    }

    /// The folder of a round's games.
    pub fn dataset_of(&self, round: usize) -> PathBuf {
        self.folder.path().join(numbered(DATASET_PREFIX, round))
    }

    pub fn games_of(&self, round: usize, control: &Control) -> Result<RoundGames> {
        let dataset = self.dataset_of(round);
        let file = self.folder.path().join(numbered(FILE_PREFIX, round));
        if file.exists() && !dataset.exists() {
            return RoundGamesV1::read(&file).map(RoundGamesV1::restore);
        }
        RoundGames::from_dataset(&dataset, self.history().is_trained_in(round), control)
    }

    /// The games of the earlier rounds that the next one trains on, the newest first.
    ///
    /// A damaged round is left out. It cannot be played again, as the model that played it is gone.
    pub fn games_in_window(&self, control: &Control) -> Result<Vec<RoundGames>> {
        let mut rounds = Vec::new();
        for round in self.rounds_in_window().rev() {
            control.stop_if_cancelled()?;
            match self.games_of(round, control) {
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

    /// Ends a round, whose dataset is written. `model` is its new one.
    pub fn add_round(&mut self, round: Round, model: &Model) -> Result<()> {
        // Another run may have left a file of this round.
        self.folder.remove(Path::new(&numbered(FILE_PREFIX, round.number)))?;
        if round.kept {
            self.state.previous = self.best_checksum();
            self.state.best = model.to_file_bytes();
        }
        self.state.history.rounds.push(round);
        self.folder.save(STATE_FILE, &self.state.to_file_bytes())?;
        self.match_files_to_state()
    }

    /// Writes the best model, and removes the games of older rounds. The datasets that stay are those
    /// of the last fit, and what there is of the next round's.
    fn match_files_to_state(&self) -> Result<()> {
        let last = self.history().rounds.len();
        let kept_datasets = self.history().settings.window_start(last)..=last + 1;
        for name in files::list(self.folder.path())? {
            if round_of(DATASET_PREFIX, &name).is_some_and(|round| !kept_datasets.contains(&round)) {
                self.folder.check_held()?;
                remove_dataset(&self.folder.path().join(&name))?;
            } else if round_of(FILE_PREFIX, &name)
                .is_some_and(|round| !self.rounds_in_window().contains(&round))
            {
                self.folder.remove(Path::new(&name))?;
            }
        }
        self.model_file.save(&self.state.best)
    }
}

fn numbered(prefix: &str, round: usize) -> String {
    format!("{prefix}{round:05}")
}

/// The inverse of [`numbered`].
fn round_of(prefix: &str, name: &str) -> Option<usize> {
    let round = name.strip_prefix(prefix)?.parse().ok()?;
    (numbered(prefix, round) == name).then_some(round)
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
