//! An output folder that one process at a time may write.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::lock::{self, LockFile};
use super::staged::{self, StagedFile};
use super::stand_in::{self, Replacement, StandIn};
use crate::base::error::{Error, IoContext, Result};

/// A locked folder.
pub struct Folder {
    path: PathBuf,
    /// Dropped before `created`, so that its file does not keep an empty folder.
    lock: LockFile,
    created: CreatedFolders,
}

/// The folders that had to be made, innermost first. Those left empty are removed again.
struct CreatedFolders(Vec<PathBuf>);

impl Folder {
    /// Creates the folder if need be, and locks it.
    pub fn claim(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            let cause = "is a file, and the output must be a folder";
            return Err(Error::io(path, ErrorKind::NotADirectory, cause));
        }
        let absent = path.ancestors().take_while(|folder| !folder.exists());
        let created = CreatedFolders(absent.map(Path::to_owned).collect());
        fs::create_dir_all(path).writing(path)?;
        let lock = LockFile::acquire(path.join(lock::SUFFIX), path)?;
        stand_in::remove_leftover(path);
        Ok(Self { path: path.to_owned(), lock, created })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if another writer has taken the folder since it was claimed. Call it between staging a
    /// file and committing it.
    pub fn check_held(&self) -> Result<()> {
        self.lock.check_held()
    }

    /// Replaces a file of the folder in one step, unless the lock is lost.
    pub fn save(&self, file: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        self.lock.save(&self.path.join(file), bytes)
    }

    /// Creates a subfolder if need be, and removes the staged files that a killed process left.
    pub fn prepare(&mut self, subfolder: &str) -> Result<()> {
        let path = self.path.join(subfolder);
        if !path.exists() {
            self.created.0.insert(0, path.clone());
        }
        fs::create_dir_all(&path).writing(&path)?;
        for name in list(&path)? {
            let Some(destination) = staged::destination(&name) else { continue };
            // A file with a lock of its own, such as an export, is another writer's to clear.
            if !path.join(format!(".{destination}{}", lock::SUFFIX)).exists() {
                self.remove(&Path::new(subfolder).join(&name))?;
            }
        }
        Ok(())
    }

    /// Removes a file if it is there, unless the lock is lost.
    pub fn remove(&self, file: &Path) -> Result<()> {
        self.check_held()?;
        remove_if_there(&self.path.join(file))
    }

    /// Removes the `old` files, and writes the `new` ones in their order. Nothing changes until all are
    /// staged. Where a [`StandIn`] can serve, even a kill leaves all the old or all the new.
    pub fn replace(&self, old: &[&str], new: &[(&str, &[u8])]) -> Result<()> {
        let mut staged = Vec::new();
        let mut replacements = Vec::new();
        for &(name, bytes) in new {
            let file = StagedFile::holding(&self.path.join(name), bytes)?;
            let hidden = Path::new(name).with_file_name(file.hidden().file_name().unwrap_or_default());
            replacements.push(Replacement { hidden, name: name.into() });
            staged.push(file);
        }
        // The first can vouch for the others after a power cut.
        if let Some(first) = staged.first_mut() {
            first.sync().writing(&self.path)?;
        }
        self.check_held()?;
        let _no_interrupt = staged::in_progress();
        let stand_in = StandIn::swap_in(&self.path, old, &replacements).ok();
        let folder = stand_in.as_ref().map_or(self.path(), StandIn::aside);
        for name in old {
            remove_if_there(&folder.join(name))?;
        }
        for Replacement { hidden, name } in &replacements {
            fs::rename(folder.join(hidden), folder.join(name)).writing(&self.path.join(name))?;
        }
        stand_in.map_or(Ok(()), StandIn::swap_back).writing(&self.path)
    }

    /// Removes the folder, unless something other than its lock is left in it.
    pub fn remove_if_empty(self) -> Result<()> {
        // Only on Unix does a lock remove its own file.
        self.remove(Path::new(lock::SUFFIX))?;
        let path = self.path.clone();
        drop(self);
        let _ = fs::remove_dir(path);
        Ok(())
    }
}

fn remove_if_there(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error).writing(path),
        _ => Ok(()),
    }
}

impl Drop for CreatedFolders {
    fn drop(&mut self) {
        for folder in &self.0 {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// The sorted names in a folder; none if there is no such folder.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).reading(folder)? {
        names.push(entry.reading(folder)?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    Ok(names)
}
