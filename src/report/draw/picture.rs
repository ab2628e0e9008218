//! One figure in a file of its own, as SVG or PNG.

use std::path::{Path, PathBuf};

use super::chart::Figure;
use super::png;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::files::OutputFile;

/// In every SVG that is saved alone, so that we know it again.
const MARKER: &str = "<!-- drawn by selfplay -->";

/// A file that is ready to take a figure.
pub struct Picture {
    path: PathBuf,
    file: OutputFile,
}

impl Picture {
    /// Refuses a name that is of neither format. It touches no file.
    pub fn check_name(path: &Path) -> Result<()> {
        if has_extension(path, "svg") || has_extension(path, "png") {
            return Ok(());
        }
        Err(Error::invalid(format!("{} must end in .svg or .png", path.display())))
    }

    /// An existing file with other content is replaced only with `force`.
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        Self::check_name(path)?;
        Ok(Self { path: path.to_owned(), file: OutputFile::create(path, force)? })
    }

    /// For a chart that goes with another output, and changes with it. Only our own is replaced.
    pub fn beside(output: &Path) -> Result<Self> {
        let path = files::beside(output, ".svg");
        if path.exists() && !files::mentions(&path, MARKER) {
            Err(files::not_ours(&path))
        } else {
            Self::create(&path, true)
        }
    }

    pub fn save(self, figure: &Figure) -> Result<PathBuf> {
        let bytes = if has_extension(&self.path, "png") {
            png::render(figure)?
        } else {
            format!("{}\n{MARKER}\n", figure.svg.trim_end()).into()
        };
        self.file.finish_with(&bytes)?;
        Ok(self.path)
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
