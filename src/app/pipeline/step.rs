//! One run of one stage.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Setting};
use crate::base::shell;

pub struct Step {
    /// The command's name, and its arguments.
    pub words: Vec<String>,
    /// The line on which its stage starts.
    pub(super) line: usize,
    pub(super) keys: Vec<Key>,
    pub(super) inputs: Vec<StepInput>,
    pub(super) outputs: Vec<PathBuf>,
}

/// Where one of a step's options was set.
pub(super) struct Key {
    pub setting: Setting,
    pub line: usize,
}

/// A file or folder that a step reads.
pub(super) struct StepInput {
    pub path: PathBuf,
    pub line: usize,
}

impl Step {
    /// As a person would type it.
    pub fn command_line(&self) -> String {
        format!("selfplay {}", shell::command_line(&self.words))
    }

    /// Whether it reads what `earlier` writes.
    pub fn follows(&self, earlier: &Self) -> bool {
        self.inputs.iter().any(|input| earlier.writes(&input.path))
    }

    pub(super) fn writes(&self, path: &Path) -> bool {
        self.outputs.iter().any(|output| without_dot(path).starts_with(without_dot(output)))
    }

    /// The line of the first key that an error names, or else of the stage.
    pub(super) fn line_of(&self, error: &Error) -> usize {
        let key =
            error.settings().iter().find_map(|setting| self.keys.iter().find(|key| key.setting == *setting));
        key.map_or(self.line, |key| key.line)
    }
}

fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
