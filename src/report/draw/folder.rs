//! A report's folder. It is replaced as a whole, and never at the cost of a user's files or edits.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::index::{self, Index, IndexContent, Inventory};
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Message, Result, shown};
use crate::base::files::{self, Folder, StagedFile};

pub const PAGE: &str = "index.html";
pub const MARKDOWN: &str = "report.md";
const SUBFOLDERS: [&str; 2] = ["charts", "models"];

/// Where files go that may hold a user's edits.
const SET_ASIDE: &str = "earlier";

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

/// What becomes of a file that is in the folder when a report is published.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Discarded,
    /// Nothing shows whether it was edited, so it is kept in a subfolder.
    SetAside,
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
                claimed.fate(name, None)?;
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

    /// What to do with the file of this name, or the refusal. `new` is what would take its place.
    fn fate(&self, name: &str, new: Option<&[u8]>) -> Result<Fate> {
        let path = self.path_of(name);
        if !path.exists() {
            return Ok(Fate::Discarded);
        }
        let is_foreign = self.inventory.as_ref().is_some_and(|inventory| !inventory.contains_key(name));
        if is_foreign && new.is_none() || !path.is_file() {
            return Err(files::not_ours(&path));
        }
        let old = fs::read(&path).reading(&path)?;
        if old.is_empty() || new == Some(&old) {
            return Ok(Fate::Discarded);
        }

        let Some(inventory) = &self.inventory else {
            let looks_like_ours = new.is_some_and(|new| signature(new).starts_with(signature(&old)));
            return if looks_like_ours { Ok(Fate::SetAside) } else { Err(files::not_ours(&path)) };
        };
        match inventory.get(name) {
            None => Err(files::not_ours(&path)),
            Some(_) if self.force => Ok(Fate::Discarded),
            Some(Some(checksum)) if *checksum == files::checksum(&old) => Ok(Fate::Discarded),
            Some(Some(_)) => Err(edited(&path)),
            Some(None) if new.is_some_and(|new| old.starts_with(new)) => Err(edited(&path)),
            Some(None) => Ok(Fate::SetAside),
        }
    }

    /// Replaces the report. Nothing is renamed into place until all of it is on the disk.
    pub(crate) fn publish(
        &mut self,
        content: &impl IndexContent,
        files: &[ReportFile],
        control: &Control,
    ) -> Result<()> {
        let fates = self.fates(files)?;
        for subfolder in SUBFOLDERS {
            if files.iter().any(|file| file.name.starts_with(subfolder)) {
                self.folder.prepare(subfolder)?;
            }
        }
        let mut staged = Vec::new();
        for file in files {
            staged.push(StagedFile::holding(&self.path_of(&file.name), &file.bytes)?);
        }
        let staged_index = StagedFile::holding(&self.path_of(index::FILE), &index::encode(content, files))?;

        // The old files go first and the index next, so it never vouches for another run's file.
        self.folder.check_held()?;
        self.clear(&fates, control)?;
        staged_index.commit_durably()?;
        self.inventory = Some(index::inventory_of(files));
        // `force` was for the report that was found. It does not cover later edits of this one.
        self.force = false;
        for file in staged {
            file.commit()?;
        }
        Ok(())
    }

    /// The fate of each file of the old report, and of each that is in the new one's way.
    fn fates(&self, files: &[ReportFile]) -> Result<BTreeMap<String, Fate>> {
        let mut fates = BTreeMap::new();
        for file in files {
            fates.insert(file.name.clone(), self.fate(&file.name, Some(&file.bytes))?);
        }
        for name in self.listed_files() {
            if !fates.contains_key(name) {
                fates.insert(name.to_owned(), self.fate(name, None)?);
            }
        }
        Ok(fates)
    }

    fn clear(&self, fates: &BTreeMap<String, Fate>, control: &Control) -> Result<()> {
        let aside = self.unused_path(SET_ASIDE);
        for (name, fate) in fates {
            match fate {
                Fate::Discarded => self.folder.remove(Path::new(name))?,
                Fate::SetAside => move_file(&self.path_of(name), &aside.join(name))?,
            }
        }
        if aside.exists() {
            control.note(&format!(
                "The earlier report has no checksums to show whether it was edited, so the files that \
                 differ are kept in {}",
                shown(&aside)
            ));
        }
        Ok(())
    }

    /// `name`, or else `name-2`, `name-3` and so on.
    fn unused_path(&self, name: &str) -> PathBuf {
        let mut path = self.path_of(name);
        let mut number = 1;
        while path.exists() {
            number += 1;
            path = self.path_of(&format!("{name}-{number}"));
        }
        path
    }
}

fn signature(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SIGNATURE_BYTES)]
}

fn edited(path: &Path) -> Error {
    files::occupied(path, "was changed after selfplay wrote it")
}

fn move_file(from: &Path, to: &Path) -> Result<()> {
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder).writing(folder)?;
    }
    fs::rename(from, to).writing(to)
}
