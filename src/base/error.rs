//! The one error type of the library.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, worded for the person who gave the input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument or setting that can never work.
    #[error("{0}")]
    Invalid(String),
    /// A request that cannot be met with the data or the machine at hand.
    #[error("{0}")]
    Failed(String),
    /// A file or folder that cannot be read, written or understood.
    #[error("{}{}: {cause}", path.display(), line.map(|n| format!(", line {n}")).unwrap_or_default())]
    #[non_exhaustive]
    File {
        /// The file or folder.
        path: PathBuf,
        /// The line, counted from 1, where there is one.
        line: Option<usize>,
        /// What is wrong with it.
        cause: String,
        /// The system's kind of error, if it gave one. Otherwise `AlreadyExists` for an output that
        /// holds something else, `ResourceBusy` for one that another writer has, and `InvalidData`
        /// for content that is wrong.
        kind: io::ErrorKind,
    },
    /// The operation's [`Control`](crate::Control) was cancelled.
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File {
            path: path.to_owned(),
            line: None,
            cause: cause.to_string(),
            kind: io::ErrorKind::InvalidData,
        }
    }

    pub(crate) fn line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::File {
            path: path.to_owned(),
            line: Some(line),
            cause: cause.to_string(),
            kind: io::ErrorKind::InvalidData,
        }
    }

    /// An error about a file, for another reason than its content.
    pub(crate) fn io(path: &Path, kind: io::ErrorKind, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), line: None, cause: cause.to_string(), kind }
    }
}

/// Names the file that an I/O error is about.
pub(crate) trait IoContext<T> {
    fn reading(self, path: &Path) -> Result<T>;
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn reading(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(path, cause.kind(), format_args!("cannot read: {cause}")))
    }

    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(path, cause.kind(), format_args!("cannot write: {cause}")))
    }
}

/// Quotes a user's text for a message: short, and with control codes made visible.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut shown: String = text.chars().take(LONGEST).collect();
    if shown.len() < text.len() {
        shown.push('…');
    }
    format!("'{}'", printable(&shown))
}

/// Escapes control codes, so that a user's text cannot drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// A path for a message.
pub(crate) fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// The one of `known` that has this name.
pub(crate) fn find_named<T, N: AsRef<str>>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = (N, T)>,
) -> Result<T> {
    let (names, values): (Vec<N>, Vec<T>) = known.into_iter().unzip();
    let names: Vec<&str> = names.iter().map(N::as_ref).collect();
    let found = names.iter().zip(values).find(|(known, _)| **known == name);
    found.map(|(_, value)| value).ok_or_else(|| unknown_name(kind, name, &names))
}

/// The error for a name that is not in `known`, with one that is near it.
pub(crate) fn unknown_name(kind: &str, name: &str, known: &[&str]) -> Error {
    let hint =
        likely_meant(name, known).map(|meant| format!("; did you mean '{meant}'?")).unwrap_or_default();
    let choices =
        if known.is_empty() { "there are none".into() } else { format!("choose from {}", known.join(", ")) };
    Error::Invalid(format!("unknown {kind} {}{hint} ({choices})", quoted(name)))
}

/// The nearest name, if about a third of the letters at most would have to change.
fn likely_meant<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let distance = |known: &&str| strsim::damerau_levenshtein(&name, known);
    let is_in_reach = |known: &&str| known.len().abs_diff(name.len()) <= known.len();
    let nearest = known.iter().copied().filter(is_in_reach).min_by_key(distance)?;
    let allowed = nearest.len().max(name.len()).div_ceil(3);
    (!name.is_empty() && distance(&nearest) <= allowed).then_some(nearest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_offered() {
        let players = ["random", "nhand", "nleast", "nmost", "gtp"];
        for (typed, meant) in [("nlest", "nleast"), ("RANDOM", "random"), ("gpt", "gtp"), ("rand", "random")]
        {
            assert_eq!(likely_meant(typed, &players), Some(meant));
        }
        for typed in ["mcts", "", "edax", "alphazero"] {
            assert_eq!(likely_meant(typed, &players), None, "{typed}");
        }
    }

    #[test]
    fn an_error_keeps_the_kind_that_the_system_gave() {
        let error = std::fs::read("absent").reading(Path::new("absent")).unwrap_err();
        assert!(matches!(error, Error::File { kind: io::ErrorKind::NotFound, .. }));
    }
}
