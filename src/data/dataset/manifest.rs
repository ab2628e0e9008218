//! `manifest.json`: what run a dataset is, and which of its parts are finished.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Run;
use crate::base::error::{Error, Result};
use crate::base::files;

pub const FILE: &str = "manifest.json";
pub const FORMAT: &str = "selfplay dataset";
const VERSION: u64 = 1;

/// One Parquet file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartFile {
    pub file: String,
    pub rows: u64,
    pub bytes: u64,
    pub checksum: String,
}

/// Consecutive games, in one file of each table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub first_game: u64,
    pub games: PartFile,
    pub samples: PartFile,
}

impl Part {
    pub fn range(&self) -> Range<u64> {
        self.first_game..self.first_game.saturating_add(self.games.rows)
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    format: String,
    version: u64,
    #[serde(flatten)]
    pub run: Run,
    /// The finished parts, in game order.
    pub parts: Vec<Part>,
}

impl Manifest {
    pub fn new(run: Run, parts: Vec<Part>) -> Self {
        Self { format: FORMAT.into(), version: VERSION, run, parts }
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            let cause = if folder.exists() {
                format!("is not a dataset: it has no {FILE}")
            } else {
                "does not exist".into()
            };
            return Err(Error::file(folder, cause));
        }
        let manifest: Self = files::read_versioned_json(&path, FORMAT, VERSION)?;
        manifest.run.check().map_err(|cause| Error::file(&path, format_args!("is damaged: {cause}")))?;
        let in_order = manifest.parts.is_sorted_by(|a, b| a.first_game < b.first_game);
        if !in_order || !manifest.parts.iter().all(|part| manifest.run.includes(part)) {
            return Err(Error::file(&path, "is damaged: its parts do not fit its settings"));
        }
        Ok(manifest)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        files::write_whole(&folder.join(FILE), &files::to_json(self))
    }

    pub fn files(&self) -> HashSet<&str> {
        self.parts.iter().flat_map(|part| [part.games.file.as_str(), &part.samples.file]).collect()
    }

    pub fn stored_games(&self) -> u64 {
        self.parts.iter().map(|part| part.games.rows).sum()
    }
}
