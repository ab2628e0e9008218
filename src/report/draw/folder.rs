//! A report's folder. It is replaced as a whole, and never at the cost of a user's files or edits.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::index::{self, Index, IndexContent, Inventory};
use crate::base::error::{IoContext, Message, Result};
use crate::base::files::{self, Folder, StagedFile};

pub const PAGE: &str = "index.html";
pub const MARKDOWN: &str = "report.md";
const SUBFOLDERS: [&str; 2] = ["charts", "models"];

/// Our files of one name all start with the same this many bytes, whatever the run.
const SIGNATURE_BYTES: usize = 12;

/// One file of a report.
pub struct ReportFile {
    /// Its path within the folder.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl ReportFile {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

/// A locked folder that is free to take a report.
pub struct ReportFolder {
    folder: Folder,
    /// Of the report that is there now. `None` if its index cannot be read.
    inventory: Option<Inventory>,
    force: bool,
}

impl ReportFolder {
    /// `differences` says how the report that is there is of another run, if it is.
    pub(crate) fn claim<T: IndexContent>(
        path: &Path,
        force: bool,
        differences: impl FnOnce(T) -> Option<Message>,
    ) -> Result<Self> {
        let mut claimed = Self { folder: Folder::claim(path)?, inventory: Some(Inventory::new()), force };
        let index = path.join(index::FILE);
        if index.exists() {
            let conflict = claimed.read_index(differences)?;
            if !force && let Some(conflict) = conflict {
                return Err(files::occupied(path, conflict));
            }
        }

        // Trouble that can be seen now should not wait until the work is done.
        if claimed.inventory.is_some() {
            for name in claimed.listed_files().chain([PAGE, MARKDOWN]) {
                claimed.check_replaceable(name, None)?;
            }
        }
        claimed.folder.prepare("")?;
        StagedFile::holding(&index, b"\n")?;
        Ok(claimed)
    }

    /// Takes the inventory of the report that is there, and says why it should stay, if it should.
    fn read_index<T: IndexContent>(
        &mut self,
        differences: impl FnOnce(T) -> Option<Message>,
    ) -> Result<Option<Message>> {
        let path = self.path_of(index::FILE);
        match Index::<T>::read(self.folder.path()) {
            Ok(index) => {
                self.inventory = Some(index.inventory);
                Ok(match index.content {
                    Some(content) => differences(content).map(files::another_run),
                    None => Some("holds another kind of report".into()),
                })
            }
            Err(cause) if index::is_ours(&path) => {
                self.inventory = None;
                Ok(Some(format!("holds a report that cannot be opened ({cause})").into()))
            }
            Err(_) => Err(files::not_ours(&path)),
        }
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The files that the index lists, except any that would lie outside the folder.
    fn listed_files(&self) -> impl Iterator<Item = &str> {
        let is_inside =
            |name: &&str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        self.inventory.iter().flat_map(Inventory::keys).map(String::as_str).filter(is_inside)
    }

    /// Refuses to lose the file of this name, if it may be a user's work. `new` would take its place.
    fn check_replaceable(&self, name: &str, new: Option<&[u8]>) -> Result<()> {
        let path = self.path_of(name);
        if !path.exists() {
            return Ok(());
        }
        let is_foreign = self.inventory.as_ref().is_some_and(|inventory| !inventory.contains_key(name));
        if is_foreign && new.is_none() || !path.is_file() {
            return Err(files::not_ours(&path));
        }
        let old = fs::read(&path).reading(&path)?;
        if old.is_empty() || new == Some(&old) {
            return Ok(());
        }

        // Only `force` gets past an index that cannot be read.
        let Some(inventory) = &self.inventory else {
            let looks_like_ours = new.is_some_and(|new| signature(new).starts_with(signature(&old)));
            return if looks_like_ours { Ok(()) } else { Err(files::not_ours(&path)) };
        };
        match inventory.get(name) {
            None => Err(files::not_ours(&path)),
            Some(_) if self.force => Ok(()),
            Some(Some(checksum)) if *checksum == files::checksum(&old) => Ok(()),
            Some(Some(_)) => Err(files::occupied(&path, "was changed after selfplay wrote it")),
            Some(None) => Err(files::occupied(&path, "has no checksum to show whether it was changed")),
        }
    }

    /// Replaces the report, in one step where the system can.
    pub(crate) fn publish(&mut self, content: &impl IndexContent, files: &[ReportFile]) -> Result<()> {
        self.replace(&index::encode(content, files), files)?;
        self.inventory = Some(index::inventory_of(files));
        // `force` was for the report that was found. It does not cover later edits of this one.
        self.force = false;
        Ok(())
    }

    fn replace(&mut self, index: &[u8], files: &[ReportFile]) -> Result<()> {
        for file in files {
            self.check_replaceable(&file.name, Some(&file.bytes))?;
        }
        let names: BTreeSet<&str> = files.iter().map(|file| file.name.as_str()).collect();
        for name in self.listed_files().filter(|name| !names.contains(name)) {
            self.check_replaceable(name, None)?;
        }
        for subfolder in SUBFOLDERS {
            if names.iter().any(|name| name.starts_with(subfolder)) {
                self.folder.prepare(subfolder)?;
            }
        }

        // Where it takes several steps, a page is there only with all that it shows, and the index
        // never vouches for another run's file.
        let is_page = |name: &str| [PAGE, MARKDOWN].contains(&name);
        let mut old: Vec<&str> = self.listed_files().chain(names).collect();
        old.sort_by_key(|name| !is_page(name));
        let mut new = vec![(index::FILE, index)];
        new.extend(files.iter().map(|file| (file.name.as_str(), file.bytes.as_slice())));
        new.sort_by_key(|(name, _)| is_page(name));
        self.folder.replace(&old, &new)
    }
}

fn signature(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SIGNATURE_BYTES)]
}
