//! The formats of game records.

use std::str::FromStr;

use crate::base::error::{Error, Result, find_named};

/// A format of game records. It parses from the names that `--format` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImportFormat {
    /// The binary files of the French federation's base, and Edax's.
    Wthor,
    /// Tags as in chess, then numbered moves.
    Pgn,
    /// The format of the Generic Game Server and of NBoard.
    Ggf,
    /// The Smart Game Format, with `GM[2]`.
    Sgf,
    /// Othello Quest's JSON, other JSON that holds moves, or JSON Lines.
    Json,
    /// A list of transcripts, or a table of them.
    Transcripts,
    /// Transcripts that span lines. A game runs until it ends or a blank line comes.
    Wrapped,
    /// The 130-column table of samples.
    Table,
}

impl ImportFormat {
    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wthor => "wthor",
            Self::Pgn => "pgn",
            Self::Ggf => "ggf",
            Self::Sgf => "sgf",
            Self::Json => "json",
            Self::Transcripts => "transcripts",
            Self::Wrapped => "wrapped",
            Self::Table => "table",
        }
    }
}

impl FromStr for ImportFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use ImportFormat::{Ggf, Json, Pgn, Sgf, Table, Transcripts, Wrapped, Wthor};
        let named =
            [Wthor, Pgn, Ggf, Sgf, Json, Transcripts, Wrapped, Table].map(|format| (format.name(), format));
        let aliases = [("csv", Transcripts), ("tsv", Transcripts), ("txt", Transcripts), ("jsonl", Json)];
        find_named("format", &name.to_lowercase(), named.into_iter().chain(aliases))
    }
}
