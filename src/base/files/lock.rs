//! One writer at a time for each output.
//!
//! The lock is taken on a regular file that is open for writing, as NFS shares no other kind between
//! machines. The system releases it when the process ends, however it ends.

use std::fs::{self, File, Metadata, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::staged::{self, StagedFile};
use crate::base::error::{Error, IoContext, Result};

pub(super) const SUFFIX: &str = ".selfplay-lock";

/// Each try but the last was beaten by another writer that started and ended.
const MOST_TRIES: usize = 20;

/// A locked file. It is removed when it is dropped.
pub(super) struct LockFile {
    /// What the lock guards, to name it in errors.
    output: PathBuf,
    lock_path: PathBuf,
    /// Written into the file. A writer that takes the lock from us puts its own there.
    token: String,
    /// A folder that we may not write to has no lock. An output there can still be found finished.
    file: Result<Mutex<File>, ErrorKind>,
}

impl LockFile {
    pub fn acquire(path: PathBuf, output: &Path) -> Result<Self> {
        let token = unique_token();
        let file = match open_locked(&path) {
            Ok(file) => Ok(Mutex::new(file)),
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                let cause = "is being written by another selfplay process";
                return Err(Error::io(output, ErrorKind::ResourceBusy, cause));
            }
            Err(cause) if path.symlink_metadata().is_ok() => return Err(cause).writing(&path),
            Err(cause) if is_read_only(&cause) => Err(cause.kind()),
            Err(cause) => return Err(cause).writing(output),
        };
        let mut lock = Self { output: output.to_owned(), lock_path: path, token, file };
        if let Ok(file) = &mut lock.file {
            let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
            if let Err(cause) = file.write_all(lock.token.as_bytes()) {
                let _ = fs::remove_file(&lock.lock_path);
                return Err(cause).writing(output);
            }
            staged::in_progress().push(lock.lock_path.clone());
        }
        Ok(lock)
    }

    /// Fails if another writer has had the lock since we took it. NFS gives away the locks of a
    /// machine that stalls.
    pub fn check_held(&self) -> Result<()> {
        let mut file = match &self.file {
            Ok(file) => file.lock().unwrap_or_else(PoisonError::into_inner),
            Err(kind) => return Err(io::Error::from(*kind)).writing(&self.output),
        };
        let mut found = vec![0; self.token.len()];
        let read = file.rewind().and_then(|()| file.read_exact(&mut found));
        if read.is_ok() && found == self.token.as_bytes() && is_at(&file, &self.lock_path) {
            return Ok(());
        }
        let cause = "was taken over by another selfplay process, so this one stopped writing";
        Err(Error::io(&self.output, ErrorKind::ResourceBusy, cause))
    }

    /// Replaces a file in one step, unless the lock is lost.
    pub fn save(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.commit(StagedFile::holding(path, bytes)?)
    }

    /// A writer that takes the lock after the check removes the staged file, so the rename fails.
    pub fn commit(&self, staged: StagedFile) -> Result<()> {
        self.check_held()?;
        staged.commit_durably()
    }
}

impl Drop for LockFile {
    /// The file is removed while it is still locked, so no other writer can be holding it. Only Unix
    /// can tell a removed file from its successor, so elsewhere it stays.
    fn drop(&mut self) {
        let mut in_progress = staged::in_progress();
        if cfg!(unix) && self.check_held().is_ok() {
            let _ = fs::remove_file(&self.lock_path);
        }
        in_progress.retain(|path| *path != self.lock_path);
    }
}

/// Eight random hexadecimal digits. A process number is shared by threads, and by other machines.
fn unique_token() -> String {
    format!("{:08x}", RandomState::new().hash_one(()) as u32)
}

fn is_read_only(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

fn open_locked(path: &Path) -> io::Result<File> {
    for _ in 0..MOST_TRIES {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // On a file system with no locks, the token still stops the earlier of two writers.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            break;
        }
        // The last holder may have removed the file between our opening and locking it.
        if is_at(&file, path) {
            return Ok(file);
        }
    }
    Err(ErrorKind::WouldBlock.into())
}

/// Whether `path` still names the open file.
fn is_at(file: &File, path: &Path) -> bool {
    match (file.metadata(), path.symlink_metadata()) {
        (Ok(open), Ok(named)) => is_same_file(&open, &named),
        _ => false,
    }
}

#[cfg(unix)]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    one.dev() == other.dev() && one.ino() == other.ino()
}

#[cfg(not(unix))]
fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    true
}

/// The right to write one output file, as often as is wanted. Claim it before reading the file to
/// resume from it.
pub struct OutputLock {
    lock: LockFile,
    target: PathBuf,
}

impl OutputLock {
    /// Creates the file's folder if need be, locks the file, and clears what a killed writer left.
    pub fn claim(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(Error::io(path, ErrorKind::InvalidInput, "is not a plain file"));
        }
        let target = link_target(path)?;
        let lock_path = staged::hidden_beside(&target, SUFFIX)?;
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder).writing(path)?;
        }
        let lock = LockFile::acquire(lock_path, path)?;
        staged::remove_leftovers_of(&target);
        Ok(Self { lock, target })
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        &self.lock.output
    }

    /// The file that is replaced. A symbolic link stays, and is written through.
    pub(super) fn target(&self) -> &Path {
        &self.target
    }

    /// Replaces the file in one step. If that fails, the old file is left as it was.
    pub fn save(&self, bytes: &[u8]) -> Result<()> {
        self.lock.save(&self.target, bytes)
    }

    pub(super) fn commit(&self, staged: StagedFile) -> Result<()> {
        self.lock.commit(staged)
    }
}

/// Where a path's symbolic links lead, whether or not a file is there yet.
pub fn link_target(path: &Path) -> Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(next) = target.read_link() else { return Ok(target) };
        target.pop();
        target.push(next);
    }
    Err(Error::io(path, ErrorKind::InvalidInput, "is a link that leads back to itself"))
}

/// Locks a file, and replaces it in one step. If that fails, the old file is left as it was.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    OutputLock::claim(path)?.save(bytes)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::base::files::{Folder, list};

    fn is_busy<T>(outcome: Result<T>) -> bool {
        matches!(outcome, Err(Error::File { kind: ErrorKind::ResourceBusy, .. }))
    }

    #[test]
    fn a_second_writer_is_refused_and_no_lock_file_stays() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        let lock = OutputLock::claim(&path).unwrap();
        for text in ["one", "two"] {
            lock.save(text.as_bytes()).unwrap();
            assert!(is_busy(write_whole(&path, b"other")));
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
        let claimed = Folder::claim(folder.path()).unwrap();
        assert!(is_busy(Folder::claim(folder.path())));
        drop((lock, claimed));
        assert_eq!(list(folder.path()).unwrap(), ["a"]);
    }

    #[test]
    fn a_writer_that_lost_its_lock_writes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        let stalled = OutputLock::claim(&path).unwrap();
        stalled.lock.file.as_ref().unwrap().lock().unwrap().unlock().unwrap();

        let successor = OutputLock::claim(&path).unwrap();
        assert!(is_busy(stalled.save(b"stale")));
        successor.save(b"fresh").unwrap();
        drop(successor);
        assert!(is_busy(stalled.save(b"stale")));

        let third = OutputLock::claim(&path).unwrap();
        drop(stalled);
        third.lock.check_held().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"fresh");
    }

    #[test]
    fn writers_that_come_and_go_never_overlap() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        let holders = AtomicUsize::new(0);
        let contend = || {
            for _ in 0..500 {
                let Ok(lock) = OutputLock::claim(&path) else { continue };
                assert_eq!(holders.fetch_add(1, Ordering::SeqCst), 0);
                std::thread::yield_now();
                lock.lock.check_held().unwrap();
                holders.fetch_sub(1, Ordering::SeqCst);
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(contend);
            }
        });
        assert!(list(folder.path()).unwrap().is_empty());
    }

    #[test]
    fn a_rerun_clears_what_a_kill_left_of_its_own_file() {
        let folder = tempfile::tempdir().unwrap();
        for name in [".a.123.selfplay-tmp", ".a.selfplay-lock", ".a.b.123.selfplay-tmp", ".a.notes"] {
            fs::write(folder.path().join(name), "left over from a longer token").unwrap();
        }
        write_whole(&folder.path().join("a"), b"new").unwrap();
        assert_eq!(list(folder.path()).unwrap(), [".a.b.123.selfplay-tmp", ".a.notes", "a"]);
    }

    #[test]
    fn a_replaced_file_keeps_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        write_whole(&path, b"old").unwrap();
        for mode in [0o600, 0o444] {
            fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
            write_whole(&path, b"new").unwrap();
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        }
    }
}
