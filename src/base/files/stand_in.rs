//! Makes the replacement of many files in a folder one step.
//!
//! A folder of hard links, with the new files in place of the old, is exchanged with the real one.
//! The real one is brought up to date out of sight, and exchanged back, since a shell or a server may
//! be in it. Its path shows a whole set of files at every moment.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::lock;

const SUFFIX: &str = ".selfplay-swap";

/// A larger folder is mostly someone else's, and too slow to link.
const MOST_ENTRIES: usize = 10_000;

/// A staged file, by its paths within the folder.
pub struct Replacement {
    pub hidden: PathBuf,
    pub name: PathBuf,
}

pub struct StandIn {
    place: PathBuf,
    aside: PathBuf,
    /// What it is made of, as paths within it, each after its own folder.
    entries: Vec<PathBuf>,
}

impl StandIn {
    /// It fails, and changes nothing, where folders cannot be exchanged: on Windows and NFS, at a mount
    /// point, under a parent that is read-only, or around another writer's output.
    pub fn swap_in(folder: &Path, old: &[&str], new: &[Replacement]) -> io::Result<Self> {
        let place = folder.canonicalize()?;
        let mut stand_in = Self { aside: aside_of(&place)?, place, entries: Vec::new() };
        let is_left_out = |entry: &Path| {
            old.iter().any(|name| entry == Path::new(name))
                || new.iter().any(|file| entry == file.hidden || entry == file.name)
        };
        let swapped = stand_in
            .link_all(Path::new(""), &is_left_out)
            .and_then(|()| new.iter().try_for_each(|file| stand_in.link(&file.hidden, &file.name)))
            .and_then(|()| exchange(&stand_in.place, &stand_in.aside));
        swapped.inspect_err(|_| stand_in.remove())?;
        Ok(stand_in)
    }

    /// Where the real folder is meanwhile.
    pub fn aside(&self) -> &Path {
        &self.aside
    }

    pub fn swap_back(self) -> io::Result<()> {
        exchange(&self.place, &self.aside).inspect(|()| self.remove())
    }

    fn link_all(&mut self, folder: &Path, is_left_out: &dyn Fn(&Path) -> bool) -> io::Result<()> {
        fs::create_dir(self.aside.join(folder))?;
        self.entries.push(folder.to_owned());
        fs::set_permissions(self.aside.join(folder), self.place.join(folder).metadata()?.permissions())?;
        for entry in fs::read_dir(self.place.join(folder))? {
            let entry = entry?;
            let name = folder.join(entry.file_name());
            let is_others_lock =
                name != Path::new(lock::SUFFIX) && name.to_string_lossy().ends_with(lock::SUFFIX);
            if is_others_lock || self.entries.len() > MOST_ENTRIES {
                return Err(ErrorKind::ResourceBusy.into());
            } else if entry.file_type()?.is_dir() {
                self.link_all(&name, is_left_out)?;
            } else if !is_left_out(&name) {
                self.link(&name, &name)?;
            }
        }
        Ok(())
    }

    fn link(&mut self, real: &Path, name: &Path) -> io::Result<()> {
        // A link to a folder would lead out of the stand-in.
        if self.aside.join(name).parent().is_some_and(Path::is_symlink) {
            return Err(ErrorKind::Unsupported.into());
        }
        fs::hard_link(self.place.join(real), self.aside.join(name))?;
        self.entries.push(name.to_owned());
        Ok(())
    }

    /// Removes only what was made here.
    fn remove(&self) {
        for entry in self.entries.iter().rev().map(|entry| self.aside.join(entry)) {
            let _ = fs::remove_file(&entry).or_else(|_| fs::remove_dir(&entry));
        }
    }
}

/// Removes the spare folder that a kill left, of one whose lock the caller holds.
pub fn remove_leftover(folder: &Path) {
    if let Ok(aside) = folder.canonicalize().and_then(|place| aside_of(&place)) {
        let _ = fs::remove_dir_all(aside);
    }
}

fn aside_of(place: &Path) -> io::Result<PathBuf> {
    super::staged::hidden_beside(place, SUFFIX).map_err(io::Error::other)
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;
    use crate::base::files::{Folder, OutputLock, list};

    /// A folder `r` with the old files `page` and `models/a`, and a user's own.
    fn old_report(parent: &Path) -> PathBuf {
        let report = parent.join("r");
        fs::create_dir_all(report.join("models")).unwrap();
        for name in ["page", "models/a", "models/mine"] {
            fs::write(report.join(name), "old").unwrap();
        }
        report
    }

    fn assert_is_new(report: &Path) {
        assert_eq!(list(&report.join("models")).unwrap(), ["b", "mine"]);
        for (name, text) in [("page", "new"), ("models/b", "new"), ("models/mine", "old")] {
            assert_eq!(fs::read_to_string(report.join(name)).unwrap(), text);
        }
    }

    #[test]
    fn a_kill_after_the_first_change_leaves_all_the_new_files() {
        let parent = tempfile::tempdir().unwrap();
        let report = old_report(parent.path());
        let new = [(".1", "page"), ("models/.2", "models/b")].map(|(hidden, name)| {
            fs::write(report.join(hidden), "new").unwrap();
            Replacement { hidden: hidden.into(), name: name.into() }
        });
        StandIn::swap_in(&report, &["page", "models/a"], &new).unwrap();
        assert_is_new(&report);
        drop(Folder::claim(&report).unwrap());
        assert_is_new(&report);
        assert_eq!(list(parent.path()).unwrap(), ["r"]);
    }

    #[test]
    fn the_folder_stays_the_same_one_with_or_without_a_stand_in() {
        for has_other_writer in [false, true] {
            let parent = tempfile::tempdir().unwrap();
            let report = old_report(parent.path());
            let inode = report.metadata().unwrap().ino();
            let other = has_other_writer.then(|| OutputLock::claim(&report.join("export.csv")).unwrap());
            let folder = Folder::claim(&report).unwrap();
            folder.replace(&["page", "models/a"], &[("models/b", b"new"), ("page", b"new")]).unwrap();
            folder.check_held().unwrap();
            drop((folder, other));
            assert_is_new(&report);
            assert_eq!(report.metadata().unwrap().ino(), inode);
            assert_eq!(list(&report).unwrap(), ["models", "page"]);
            assert_eq!(list(parent.path()).unwrap(), ["r"]);
        }
    }
}
