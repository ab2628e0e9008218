//! Finds and reads the files that a command is given.

use std::path::{Path, PathBuf};

use crate::base::error::{IoContext, Result};
use crate::base::files;

/// The bytes of a file, or of standard input.
pub struct Input {
    /// As messages name it.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn read(file: &Path, limit: u64) -> Result<Self> {
        if file.as_os_str() != "-" {
            return Ok(Self { path: file.to_owned(), bytes: files::read_bytes(file, limit)? });
        }
        let path = PathBuf::from("standard input");
        Ok(Self { bytes: files::read_limited(&mut std::io::stdin(), &path, 0, limit)?, path })
    }
}

pub struct ListedFile {
    pub path: PathBuf,
    /// Otherwise it was found in a folder, and need not hold games.
    pub was_named: bool,
}

/// The files to import, in order.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<ListedFile>,
    /// The hidden files and folders, and the links to folders, which are not read.
    pub left_out: Vec<PathBuf>,
}

impl Listing {
    /// A folder gives its files in order of name, with those of its subfolders other than `out`.
    pub fn new(inputs: &[PathBuf], out: &Path) -> Result<Self> {
        let mut listing = Self::default();
        let out = out.canonicalize().ok();
        for input in inputs {
            if input.is_dir() {
                listing.add_folder(input, out.as_deref())?;
            } else {
                listing.files.push(ListedFile { path: input.clone(), was_named: true });
            }
        }
        Ok(listing)
    }

    fn add_folder(&mut self, folder: &Path, out: Option<&Path>) -> Result<()> {
        let mut paths = Vec::new();
        for entry in std::fs::read_dir(folder).reading(folder)? {
            paths.push(entry.reading(folder)?.path());
        }
        paths.sort();
        for path in paths {
            let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if !is_hidden && path.is_file() {
                self.files.push(ListedFile { path, was_named: false });
            } else if is_hidden || path.is_symlink() || !path.is_dir() {
                self.left_out.push(path);
            } else if path.canonicalize().ok().as_deref() != out {
                self.add_folder(&path, out)?;
            }
        }
        Ok(())
    }
}
