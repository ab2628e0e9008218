//! A report's folder. Its index file says what run it holds, and which files we wrote.

use std::path::{Component, Path};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Files;
use crate::base::error::{Error, Result};
use crate::base::files::{self, Folder, StagedFile};

const INDEX: &str = "report.json";
const FORMAT: &str = "selfplay report";
const VERSION: u64 = 1;
const SUBFOLDERS: [&str; 2] = ["charts", "models"];

#[derive(Serialize, Deserialize)]
struct Index<T> {
    format: String,
    version: u64,
    files: Vec<String>,
    content: T,
}

/// A locked folder that is free to take a report.
pub struct Output {
    folder: Folder,
    /// The files of the report that is there now. `None` if its index cannot be read.
    ours: Option<Vec<String>>,
}

impl Output {
    /// `differences` says how the report that is there is of another run, if it is.
    pub fn claim<T: DeserializeOwned>(
        path: &Path,
        force: bool,
        differences: impl FnOnce(T) -> Option<String>,
    ) -> Result<Self> {
        let mut output = Self { folder: Folder::claim(path)?, ours: Some(Vec::new()) };
        let index = path.join(INDEX);
        if index.exists() {
            let conflict =
                match files::read_versioned_json::<Index<serde_json::Value>>(&index, FORMAT, VERSION) {
                    Ok(Index { files, content, .. }) => {
                        output.ours = Some(files);
                        let differences = T::deserialize(content).map(differences);
                        differences.map_or(Some("holds another kind of report".into()), |found| {
                            found.map(|found| format!("holds another run, with {found}"))
                        })
                    }
                    Err(cause) if files::mentions(&index, FORMAT) => {
                        output.ours = None;
                        Some(format!("holds a report that cannot be opened ({cause})"))
                    }
                    Err(_) => return Err(files::not_ours(&index)),
                };
            if let Some(conflict) = conflict.filter(|_| !force) {
                return Err(files::occupied(path, &conflict));
            }
        }
        // Trouble that can be seen now should not wait until the work is done.
        ["index.html", "report.md"].into_iter().try_for_each(|file| output.check_free(file))?;
        output.folder.prepare("")?;
        StagedFile::holding(&index, b"\n")?;
        Ok(output)
    }

    fn check_free(&self, file: &str) -> Result<()> {
        let path = self.folder.path().join(file);
        let is_ours = self.ours.as_ref().is_none_or(|ours| ours.iter().any(|ours| ours == file));
        if path.is_dir() || (path.exists() && !is_ours) { Err(files::not_ours(&path)) } else { Ok(()) }
    }

    /// Replaces the report. Nothing is renamed into place until all of it is on the disk.
    pub fn publish(mut self, content: &impl Serialize, files: &Files) -> Result<()> {
        let names: Vec<String> = files.iter().map(|(name, _)| name.clone()).collect();
        names.iter().try_for_each(|name| self.check_free(name))?;
        let mut used =
            SUBFOLDERS.into_iter().filter(|subfolder| names.iter().any(|name| name.starts_with(subfolder)));
        used.try_for_each(|subfolder| self.folder.prepare(subfolder))?;

        let index =
            files::to_json(&Index { format: FORMAT.into(), version: VERSION, files: names.clone(), content });
        let stage = |name: &str, bytes: &[u8]| StagedFile::holding(&self.folder.path().join(name), bytes);
        let staged: Vec<_> = files.iter().map(|(name, bytes)| stage(name, bytes)).collect::<Result<_>>()?;
        let index = stage(INDEX, &index)?;
        // The old files go first and the index next, so it never vouches for another run's file.
        let inside =
            |file: &&String| Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        self.ours.iter().flatten().filter(inside).try_for_each(|file| self.folder.remove(Path::new(file)))?;
        index.commit_durably()?;
        staged.into_iter().try_for_each(StagedFile::commit)
    }
}

/// The content of a report's index, and the files that it lists.
pub fn read<T: DeserializeOwned>(folder: &Path) -> Result<(T, Vec<String>)> {
    let path = folder.join(INDEX);
    if !path.exists() {
        let cause = if folder.exists() {
            format!("is not a report: it has no {INDEX}")
        } else {
            "does not exist".into()
        };
        return Err(Error::file(folder, cause));
    }
    let index: Index<serde_json::Value> = files::read_versioned_json(&path, FORMAT, VERSION)?;
    let content = T::deserialize(index.content)
        .map_err(|_| Error::file(folder, "is not a report of selfplay train"))?;
    Ok((content, index.files))
}
