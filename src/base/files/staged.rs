//! Files that are written under a hidden name, and renamed into place when whole.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::error::{Error, IoContext, Result};

pub(super) const SUFFIX: &str = ".selfplay-tmp";

/// The hidden names in use, so that an interrupt can remove them.
fn in_progress() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file. No more can be started, so the process must exit next.
pub fn abandon_staged_files() {
    let paths = in_progress();
    for path in paths.iter() {
        let _ = fs::remove_file(path);
    }
    std::mem::forget(paths);
}

/// A hidden file beside its destination. Dropped without [`commit`](Self::commit), it is removed.
pub struct StagedFile {
    path: PathBuf,
    hidden: PathBuf,
    file: Option<BufWriter<File>>,
}

impl StagedFile {
    pub fn create(path: &Path) -> Result<Self> {
        let mut name = OsString::from(".");
        name.push(path.file_name().ok_or_else(|| Error::file(path, "is not the name of a file"))?);
        name.push(format!(".{}{SUFFIX}", std::process::id()));
        let hidden = path.with_file_name(name);
        let mut paths = in_progress();
        let file = File::create(&hidden).writing(path)?;
        paths.push(hidden.clone());
        Ok(Self { path: path.to_owned(), hidden, file: Some(BufWriter::with_capacity(1 << 16, file)) })
    }

    /// A staged file that holds `bytes`, closed, so that any number can wait to be committed.
    pub fn holding(path: &Path, bytes: &[u8]) -> Result<Self> {
        let mut staged = Self::create(path)?;
        staged.write_all(bytes).and_then(|()| staged.flush()).writing(path)?;
        staged.file = None;
        Ok(staged)
    }

    /// Renames the file into place.
    pub fn commit(mut self) -> Result<()> {
        if let Some(mut file) = self.file.take() {
            file.flush().writing(&self.path)?;
        }
        let _no_interrupt = in_progress();
        fs::rename(&self.hidden, &self.path).writing(&self.path)
    }

    /// Waits for the disk before the rename, so that even a power cut leaves a whole file.
    pub fn commit_durably(mut self) -> Result<()> {
        let synced = self.open().and_then(|file| file.flush().and_then(|()| file.get_ref().sync_data()));
        synced.writing(&self.path)?;
        self.commit()
    }

    fn open(&mut self) -> io::Result<&mut BufWriter<File>> {
        if self.file.is_none() {
            self.file = Some(BufWriter::new(File::options().append(true).open(&self.hidden)?));
        }
        Ok(self.file.as_mut().expect("opened above"))
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.open()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.open()?.flush()
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        self.file = None;
        // After a commit there is nothing left to remove.
        let _ = fs::remove_file(&self.hidden);
        in_progress().retain(|path| *path != self.hidden);
    }
}

/// Replaces a file in one step. If that fails, the old file is left as it was.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    StagedFile::holding(path, bytes)?.commit_durably()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_commit_changes_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        write_whole(&path, b"old").unwrap();
        drop(StagedFile::holding(&path, b"abandoned").unwrap());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        StagedFile::holding(&path, b"new").unwrap().commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
