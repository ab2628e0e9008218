//! Files that are written under a hidden name, and renamed into place when whole.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::base::error::{Error, IoContext, Result};

const SUFFIX: &str = ".selfplay-tmp";

/// Files are written in blocks of this size, each at a multiple of it. Linux can then cache a block
/// as one large page; unaligned writes of 64 KiB took twice the system time.
const BLOCK_BYTES: usize = 1 << 18;

/// The hidden files in use, so that an interrupt can remove them.
pub(super) fn in_progress() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file and lock. No more can be started, so the process must exit next.
pub fn abandon_staged_files() {
    let paths = in_progress();
    for path in paths.iter().rev() {
        let _ = fs::remove_file(path);
    }
    std::mem::forget(paths);
}

/// `.NAME` and then `suffix`, in the folder of `path`.
pub(super) fn hidden_beside(path: &Path, suffix: &str) -> Result<PathBuf> {
    let Some(file_name) = path.file_name() else {
        return Err(Error::io(path, ErrorKind::InvalidInput, "is not the name of a file"));
    };
    let mut name = OsString::from(".");
    name.push(file_name);
    name.push(suffix);
    Ok(path.with_file_name(name))
}

/// The name that a staged file was to get, if `hidden` is the name of one.
pub(super) fn destination(hidden: &str) -> Option<&str> {
    let (name, _token) = hidden.strip_prefix('.')?.strip_suffix(SUFFIX)?.rsplit_once('.')?;
    Some(name)
}

/// Removes the staged files of one output, whose lock the caller holds. They only waste space, so
/// a failure is no error.
pub(super) fn remove_leftovers_of(path: &Path) {
    let name = path.file_name().map(OsStr::to_string_lossy);
    let Ok(entries) = fs::read_dir(path.with_file_name(".")) else { return };
    for entry in entries.flatten() {
        if destination(&entry.file_name().to_string_lossy()) == name.as_deref() {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A hidden file beside its destination. Dropped without [`commit`](Self::commit), it is removed.
pub struct StagedFile {
    path: PathBuf,
    /// Closed before it is removed.
    file: Option<BufWriter<File>>,
    written: u64,
    hidden: TempPath,
    _listed: InProgress,
}

/// Keeps a path among those [`in_progress`].
struct InProgress(PathBuf);

impl Drop for InProgress {
    fn drop(&mut self) {
        in_progress().retain(|path| *path != self.0);
    }
}

impl StagedFile {
    /// It takes the permissions of the file that it will replace.
    pub fn create(path: &Path) -> Result<Self> {
        let stem = hidden_beside(path, ".")?;
        let mut names = tempfile::Builder::new();
        names.prefix(stem.file_name().unwrap_or_default()).suffix(SUFFIX);
        let mut paths = in_progress();
        // tempfile's own files are private, and an output follows the umask.
        let made = names.make_in(path.with_file_name("."), |hidden| File::create_new(hidden));
        let (file, hidden) = made.writing(path)?.into_parts();
        paths.push(hidden.to_path_buf());
        drop(paths);
        if let Ok(old) = path.metadata() {
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(old.permissions());
        }
        let file = Some(BufWriter::with_capacity(BLOCK_BYTES, file));
        let _listed = InProgress(hidden.to_path_buf());
        Ok(Self { path: path.to_owned(), file, written: 0, hidden, _listed })
    }

    /// A staged file that holds `bytes`, closed, so that any number can wait to be committed.
    pub fn holding(path: &Path, bytes: &[u8]) -> Result<Self> {
        let mut staged = Self::create(path)?;
        staged.write_all(bytes).writing(path)?;
        staged.close()?;
        Ok(staged)
    }

    /// Has the disk make room for the next bytes at once. ext4 would otherwise account for each 4 KiB
    /// apart, which is a third of the time of a write. If it fails, the write reports any real fault.
    pub fn reserve(&self, bytes: usize) {
        #[cfg(target_os = "linux")]
        if let Some(file) = &self.file {
            let flags = rustix::fs::FallocateFlags::KEEP_SIZE;
            let _ = rustix::fs::fallocate(file.get_ref(), flags, self.written, bytes as u64);
        }
        #[cfg(not(target_os = "linux"))]
        let _ = bytes;
    }

    /// Renames the file into place.
    pub fn commit(mut self) -> Result<()> {
        self.close()?;
        let _no_interrupt = in_progress();
        self.hidden.persist(&self.path).map_err(io::Error::from).writing(&self.path)
    }

    /// Waits for the disk before the rename, so that even a power cut leaves a whole file.
    pub fn commit_durably(mut self) -> Result<()> {
        self.sync().writing(&self.path)?;
        self.commit()
    }

    /// Where it is until it is committed.
    pub(super) fn hidden(&self) -> &Path {
        &self.hidden
    }

    pub(super) fn sync(&mut self) -> io::Result<()> {
        if let Some(file) = &mut self.file {
            file.flush()?;
            return file.get_ref().sync_data();
        }
        // Only Windows needs write access for this, which a kept mode may deny.
        File::options().read(true).write(cfg!(windows)).open(&self.hidden)?.sync_data()
    }

    fn close(&mut self) -> Result<()> {
        self.flush().writing(&self.path)?;
        self.file = None;
        Ok(())
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = self.file.as_mut().ok_or_else(|| io::Error::other("the file is closed"))?;
        let room = BLOCK_BYTES - (self.written % BLOCK_BYTES as u64) as usize;
        let written = file.write(&bytes[..bytes.len().min(room)])?;
        self.written += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), Write::flush)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_commit_changes_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        fs::write(&path, b"old").unwrap();
        drop(StagedFile::holding(&path, b"abandoned").unwrap());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        StagedFile::holding(&path, b"new").unwrap().commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_new_file_has_the_permissions_of_any_other() {
        let folder = tempfile::tempdir().unwrap();
        let [staged, plain] = ["staged", "plain"].map(|name| folder.path().join(name));
        StagedFile::holding(&staged, b"").unwrap().commit().unwrap();
        fs::write(&plain, b"").unwrap();
        assert_eq!(staged.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
    }
}
