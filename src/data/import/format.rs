//! The formats of game records, and which of them a text is in.

use std::path::Path;
use std::str::FromStr;

use super::sample_table::SampleTable;
use super::verdict::Sink;
use super::{json, pgn, properties};
use crate::base::error::{Error, Result, find_named};
use crate::rules::notation::find_board;
use crate::rules::notation::transcripts::PassedOver;
use crate::rules::othello::Board;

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

/// Reads the games of a text.
type GameReader = fn(&str, &mut PassedOver, Sink) -> Result<()>;

/// A format of text that has a mark of its own. Text with none is tried as transcripts.
pub enum TextFormat {
    Samples(SampleTable),
    Games(GameReader),
}

impl TextFormat {
    /// The format that a text shows.
    pub fn of(text: &str, path: &Path) -> Option<Self> {
        if let Some(table) = SampleTable::find(text, path) {
            Some(Self::Samples(table))
        } else if json::detect(text) {
            Some(Self::Games(json::read))
        } else if properties::detect(text) {
            Some(Self::Games(properties::read))
        } else if pgn::detect(text) {
            Some(Self::Games(pgn::read))
        } else {
            None
        }
    }

    /// The format that was asked for, if the text could be in it.
    pub fn named(format: ImportFormat, text: &str, path: &Path) -> Option<Self> {
        match format {
            ImportFormat::Pgn => Some(Self::Games(pgn::read)),
            ImportFormat::Json if text.contains(['{', '[']) => Some(Self::Games(json::read)),
            ImportFormat::Ggf | ImportFormat::Sgf if properties::detect(text) => {
                Some(Self::Games(properties::read))
            }
            // `csv` names both kinds of table.
            ImportFormat::Table | ImportFormat::Transcripts => {
                SampleTable::find(text, path).map(Self::Samples)
            }
            _ => None,
        }
    }
}

/// What to say of a text in which no game was found, in the format that was named or else in any.
pub fn why_no_games(text: &str, named: Option<ImportFormat>) -> String {
    const ANY: &str = "WTHOR, PGN, GGF, SGF, JSON, transcripts or the 130-column table";
    if text.lines().take(100).any(|line| find_board(&Board::START, line).is_some()) {
        return "holds positions and not games; solve and predict read those".into();
    }
    format!("holds no games as {}", named.map_or(ANY, ImportFormat::name))
}
