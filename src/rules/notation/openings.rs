//! A list of openings, and which of them each game starts from.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::moves::transcript;
use super::transcripts;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::random::{Purpose, hash};
use crate::rules::game::{Rules, Square};

const MOST: usize = 1_000_000;
/// A prime above [`MOST`], so that stepping by it visits every opening before any comes again.
/// Lists are often sorted, and a short run should not take only their first lines.
const STRIDE: u64 = 1_000_003;

/// One read back from a manifest knows its file, but has no moves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Openings {
    pub file: String,
    /// Of the moves, so a list saved in another form is still the same list.
    pub content_hash: String,
    /// The number of moves in the longest.
    pub longest: u8,
    #[serde(skip)]
    lines: Arc<[Vec<Square>]>,
}

impl PartialEq for Openings {
    fn eq(&self, other: &Self) -> bool {
        self.content_hash == other.content_hash
    }
}

/// The format of games that a text opens as. A list of square numbers is none of them.
fn other_format(text: &str) -> Option<&'static str> {
    let mut marks = text.chars().filter(|c| !c.is_whitespace());
    match [marks.next()?, marks.next()?] {
        ['{', '"'] | ['[', '{' | '"'] => Some("JSON"),
        ['(', ';'] => Some("GGF or SGF"),
        ['[', letter] if letter.is_ascii_uppercase() && text.lines().next()?.contains('"') => Some("PGN"),
        _ => None,
    }
}

impl Openings {
    /// Reads a list of transcripts, and notes what it passes over.
    pub fn load<G: Rules>(start: G, path: &Path, control: &Control) -> Result<Self> {
        let text = files::read_text(path, transcripts::FILE_LIMIT)?;
        if let Some(format) = other_format(&text) {
            let cause =
                format!("is {format}, and openings are a list or a table of transcripts, such as f5d6c3");
            return Err(Error::file(path, cause));
        }
        let lines: Vec<Vec<Square>> =
            transcripts::parse_records(start, &text, path, &Default::default(), control, |game| {
                if game.start() != start || game.moves.is_empty() {
                    return Err(Error::Invalid("an opening is moves from the start, and not a board".into()));
                }
                // A copy has no spare capacity, which counts in a list of a million.
                Ok(game.moves.clone())
            })?;
        if lines.len() > MOST {
            return Err(Error::file(path, format_args!("must hold from 1 to {MOST} openings")));
        }
        let plain: String = lines.iter().map(|line| transcript(line) + "\n").collect();
        Ok(Self {
            file: path.to_string_lossy().into_owned(),
            content_hash: files::checksum(plain.as_bytes()),
            longest: lines.iter().map(Vec::len).fold(0, usize::max) as u8,
            lines: lines.into(),
        })
    }

    pub fn has_moves(&self) -> bool {
        !self.lines.is_empty()
    }

    /// The moves of a run's `index`-th opening.
    pub fn line(&self, seed: u64, index: u64) -> &[Square] {
        let count = self.lines.len() as u64;
        let first = hash(Purpose::Opening, seed, 0) % count;
        let steps = index % count;
        &self.lines[((first + steps * STRIDE) % count) as usize]
    }
}
