//! An output folder that one process at a time may write.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::staged::SUFFIX;
use crate::base::error::{Error, IoContext, Result};

/// A locked folder. The system releases the lock when the process ends, however it ends.
pub struct Folder {
    path: PathBuf,
    _lock: File,
    /// The folders that had to be made, innermost first. Those left empty are removed again.
    created: Vec<PathBuf>,
}

impl Folder {
    /// Creates the folder if need be, and locks it.
    pub fn claim(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(Error::file(path, "is a file, and the output must be a folder"));
        }
        let created = path.ancestors().take_while(|folder| !folder.exists()).map(Path::to_owned).collect();
        fs::create_dir_all(path).writing(path)?;
        let lock = open_lock(path).writing(path)?;
        // Some network file systems have no locks. Checksums still reveal a clash there.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::file(path, "is being written by another selfplay process"));
        }
        Ok(Self { path: path.to_owned(), _lock: lock, created })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Creates a subfolder if need be, and removes the staged files that a killed process left.
    pub fn prepare(&mut self, subfolder: &str) -> Result<()> {
        let path = self.path.join(subfolder);
        if !path.exists() {
            self.created.insert(0, path.clone());
        }
        fs::create_dir_all(&path).writing(&path)?;
        let names = list(&path)?;
        let mut stale = names.iter().filter(|name| name.starts_with('.') && name.ends_with(SUFFIX));
        stale.try_for_each(|name| self.remove(&Path::new(subfolder).join(name)))
    }

    /// Removes a file, if it is there.
    pub fn remove(&self, file: &Path) -> Result<()> {
        let path = self.path.join(file);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error).writing(&path),
            _ => Ok(()),
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        for folder in &self.created {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// The sorted names in a folder; none if there is no such folder.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names: Vec<String> =
        fs::read_dir(folder).and_then(|entries| entries.map(name).collect()).reading(folder)?;
    names.sort();
    Ok(names)
}

/// Unix can lock the folder itself, which leaves no file behind.
fn open_lock(folder: &Path) -> io::Result<File> {
    if cfg!(unix) {
        File::open(folder)
    } else {
        File::options().create(true).append(true).read(true).open(folder.join(".lock"))
    }
}
