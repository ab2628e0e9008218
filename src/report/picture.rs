//! One figure in a file of its own, as SVG or PNG.

use std::path::{Path, PathBuf};

use super::chart::Figure;
use super::png;
use crate::base::error::{Error, Result};
use crate::base::files::{self, OutputFile};

/// In every SVG that is saved alone, so that we know it again.
const MARKER: &str = "<!-- drawn by selfplay -->";

/// A file that is ready to take a figure.
pub struct Picture {
    path: PathBuf,
    file: OutputFile,
    is_png: bool,
}

impl Picture {
    /// An existing file with other content is replaced only with `force`.
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        let is_png = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "svg" => false,
            "png" => true,
            _ => return Err(Error::Invalid(format!("{} must end in .svg or .png", path.display()))),
        };
        Ok(Self { path: path.to_owned(), file: OutputFile::create(path, force)?, is_png })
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
        let bytes = if self.is_png {
            png::render(&[figure])?.concat()
        } else {
            format!("{}\n{MARKER}\n", figure.svg.trim_end()).into()
        };
        self.file.finish_with(&bytes).map(|()| self.path)
    }
}
