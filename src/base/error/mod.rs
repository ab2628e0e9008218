//! The one error type of the library.

mod message;

use std::fmt::Display;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use self::message::{Message, Setting};
pub(crate) use self::message::{SLOT, message};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, worded for the person who gave the input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// An argument or setting that can never work.
    Invalid(Message),
    /// A request that cannot be met with the data or the machine at hand.
    Failed(Message),
    /// A file or folder that cannot be read, written or understood.
    #[non_exhaustive]
    File {
        /// The file or folder.
        path: PathBuf,
        /// The line, counted from 1, where there is one.
        line: Option<usize>,
        /// What is wrong with it.
        cause: Message,
        /// The system's kind of error, if it gave one. Otherwise `AlreadyExists` for an output that
        /// holds something else, `ResourceBusy` for one that another writer has, and `InvalidData`
        /// for content that is wrong.
        kind: io::ErrorKind,
    },
    /// The operation's [`Control`](crate::Control) was cancelled.
    Cancelled,
}

impl Error {
    /// The settings that it names. The first is the one at fault.
    pub fn settings(&self) -> Vec<Setting> {
        self.message().settings().cloned().collect()
    }

    /// All that it says, with the file and line first.
    pub fn message(&self) -> Message {
        match self {
            Self::Invalid(message) | Self::Failed(message) => message.clone(),
            Self::File { path, line, cause, .. } => {
                let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
                Message::from(format!("{}{line}: ", path.display())).then(cause.clone())
            }
            Self::Cancelled => "the work was cancelled".into(),
        }
    }

    pub(crate) fn invalid(message: impl Into<Message>) -> Self {
        Self::Invalid(message.into())
    }

    pub(crate) fn failed(message: impl Into<Message>) -> Self {
        Self::Failed(message.into())
    }

    /// The same error, which goes on to say `more`, such as what to do about it.
    pub(crate) fn saying(mut self, more: Message) -> Self {
        if let Self::Invalid(message) | Self::Failed(message) | Self::File { cause: message, .. } = &mut self
        {
            *message = std::mem::take(message).then(more);
        }
        self
    }

    /// The same error, as a fault in the value of `setting`.
    pub(crate) fn about(self, setting: Setting) -> Self {
        match self {
            Self::Invalid(cause) if cause.settings().next() != Some(&setting) => {
                Self::Invalid(Message::from(setting).then(": ").then(cause))
            }
            other => other,
        }
    }

    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File {
            path: path.to_owned(),
            line: None,
            cause: cause.to_string().into(),
            kind: io::ErrorKind::InvalidData,
        }
    }

    pub(crate) fn line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::File {
            path: path.to_owned(),
            line: Some(line),
            cause: cause.to_string().into(),
            kind: io::ErrorKind::InvalidData,
        }
    }

    /// An error about a file, for another reason than its content.
    pub(crate) fn io(path: &Path, kind: io::ErrorKind, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), line: None, cause: cause.to_string().into(), kind }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.message().fmt(f)
    }
}

impl std::error::Error for Error {}

/// Refuses a setting whose value is out of its range. One that is not set passes.
pub(crate) fn check_range<T: PartialOrd + Display>(
    setting: &'static str,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Result<()> {
    let Some(value) = value.into().filter(|value| !range.contains(value)) else { return Ok(()) };
    let (least, most) = range.into_inner();
    Err(Error::Invalid(message!("{} must be from {least} to {most}, not {value}", setting)))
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
    Error::invalid(format!("unknown {kind} {}{hint} ({choices})", quoted(name)))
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
