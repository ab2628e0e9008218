//! Files of transcripts and boards: plain lines, or a table whose moves are found by their content.

mod layout;
mod lines;
mod move_rows;
mod passed_over;
mod tables;

use std::path::Path;

use self::layout::Layout;
use self::lines::{LineList, Wrapping};
pub use self::passed_over::{Aside, PassedOver};
pub use super::without_name;
use super::words::{FEWEST_IN_A_GAME, is_damaged_moves, is_mostly_moves, squares_in};
use super::{Replay, are_square_numbers, number_words};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::table::CsvRow;
use crate::rules::game::Rules;

pub const FILE_LIMIT: u64 = 256 << 20;

/// Whether a text is meant as a transcript, even a faulty one, and not as a title. Moves after a
/// label count only if they are many, as a title may mention a few.
pub fn looks_like_moves(text: &str) -> bool {
    let moves = without_name(text);
    let is_labelled = !text.starts_with(moves);
    if is_labelled {
        is_mostly_moves(text) || squares_in(moves) >= FEWEST_IN_A_GAME
    } else {
        is_mostly_moves(moves) || is_damaged_moves(moves)
    }
}

/// Whether a text is a list of square numbers. One number alone is more likely a count or an id.
fn looks_like_numbers(text: &str) -> bool {
    are_square_numbers(text) && number_words(text).nth(1).is_some()
}

/// One record of the file.
pub struct Entry<'a, G> {
    /// The line on which it starts, or that of its fault.
    pub line: usize,
    pub game: Result<Replay<G>>,
    /// What follows the last move, such as `34-30`.
    pub result: &'a str,
    /// In a table, the whole row.
    pub row: Option<&'a CsvRow<'a>>,
}

/// Takes each record in turn. It fails where that ends the reading.
type Visit<'a, G> = &'a mut dyn FnMut(Entry<G>) -> Result<()>;

pub struct Transcripts<'a, G> {
    start: G,
    text: &'a str,
    path: &'a Path,
    layout: Layout,
}

impl<'a, G: Rules> Transcripts<'a, G> {
    /// Takes the layout in which the most moves are legal.
    pub fn new(start: G, text: &'a str, path: &'a Path) -> Self {
        Self { start, text, path, layout: layout::find(start, text, path) }
    }

    /// Takes each game to run on over its lines, until it ends or a blank line comes.
    pub fn wrapped(start: G, text: &'a str, path: &'a Path) -> Self {
        let list = LineList { wrapping: Wrapping::Always, ..LineList::of(start, text) };
        Self { start, text, path, layout: Layout::Lines(list) }
    }

    /// Whether the text has moves, beyond the few that any prose may mention.
    pub fn has_moves(&self) -> bool {
        match &self.layout {
            Layout::Lines(list) => list.has_moves(self.start, self.text),
            Layout::Table(_) => true,
        }
    }

    /// The names of a table's columns, as [`CsvRow::headings`] gives them.
    pub fn headings(&self) -> &[String] {
        match &self.layout {
            Layout::Lines(_) => &[],
            Layout::Table(table) => &table.headings,
        }
    }

    /// Visits every record, and adds all else to `passed_over`.
    pub fn read(&self, passed_over: &mut PassedOver, visit: Visit<G>) -> Result<()> {
        match &self.layout {
            Layout::Lines(list) => list.read(self.start, self.text, passed_over, visit),
            Layout::Table(table) => table.read(self.start, self.text, self.path, passed_over, visit),
        }
    }
}

/// What `keep` makes of each record of a file. There is at least one, and a bad one is an error.
pub fn parse_records<G: Rules, T>(
    start: G,
    text: &str,
    path: &Path,
    control: &Control,
    keep: impl Fn(Replay<G>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut kept = Vec::new();
    let mut passed_over = PassedOver::default();
    Transcripts::new(start, text, path).read(&mut passed_over, &mut |entry| {
        control.stop_if_cancelled()?;
        let is_empty_cell =
            entry.row.is_some() && entry.game.as_ref().is_ok_and(|game| game.moves.is_empty());
        if is_empty_cell {
            return Err(Error::line(path, entry.line, "has no moves"));
        }
        kept.push(entry.game.and_then(&keep).map_err(|cause| Error::line(path, entry.line, cause))?);
        Ok(())
    })?;
    if kept.is_empty() {
        return Err(Error::file(path, "holds no moves, such as f5d6c3"));
    }
    passed_over.report(path, control);
    Ok(kept)
}

/// The position at the end of each record.
pub fn parse_positions<G: Rules>(start: G, text: &str, path: &Path, control: &Control) -> Result<Vec<G>> {
    parse_records(start, text, path, control, |game| Ok(game.last()))
}
