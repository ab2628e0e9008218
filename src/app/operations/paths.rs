//! Paths in results. serde refuses one that is not UTF-8, which would fail finished work.

use std::path::Path;
#[cfg(feature = "learn")]
use std::path::PathBuf;

use serde::Serializer;

pub fn path_as_text<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&path.to_string_lossy())
}

#[cfg(feature = "learn")]
pub fn optional_path_as_text<S: Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    match path {
        Some(path) => path_as_text(path, to),
        None => to.serialize_none(),
    }
}

#[cfg(feature = "learn")]
pub fn paths_as_text<S: Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}
