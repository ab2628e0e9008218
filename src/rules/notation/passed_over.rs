//! What a reader passed over or assumed in a file, so that neither is done in silence.

use std::collections::BTreeMap;
use std::path::Path;

use super::line::Line;
use super::words::{FEWEST_IN_A_GAME, is_padding, squares_in};
use crate::base::control::Control;
use crate::base::error::{quoted, shown};
use crate::rules::game::Rules;

/// A note quotes this many of each kind, and counts the rest.
const MOST_QUOTED: usize = 3;

/// What a piece of text was taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aside {
    Title,
    Comment,
    Name,
    Variation,
    Total,
    /// Any of the others, or a table's cell, that has enough moves to be a game. It has its own
    /// note, so that it is not lost among harmless ones.
    Moves,
}

impl Aside {
    fn counted(self, count: usize) -> String {
        let (one, many) = match self {
            Self::Title => ("line as a title", "lines as titles"),
            Self::Comment => ("comment", "comments"),
            Self::Name => ("name", "names"),
            Self::Variation => ("variation", "variations"),
            Self::Total => ("row of totals", "rows of totals"),
            Self::Moves => ("piece of text that holds moves", "pieces of text that hold moves"),
        };
        format!("{count} {}", if count == 1 { one } else { many })
    }
}

#[derive(Default)]
struct Sightings {
    count: usize,
    first_few: Vec<String>,
}

#[derive(Default)]
pub struct PassedOver {
    kinds: BTreeMap<Aside, Sightings>,
    /// Each way in which the file's spelling is not ours.
    assumptions: Vec<&'static str>,
}

impl PassedOver {
    /// Records that `text` was passed over. Mere padding is not worth a note.
    pub fn add(&mut self, kind: Aside, line: usize, text: &str) {
        let text = text.trim_matches(is_padding);
        if text.is_empty() {
            return;
        }
        let holds_moves = kind != Aside::Variation && squares_in(text) >= FEWEST_IN_A_GAME;
        let sightings = self.kinds.entry(if holds_moves { Aside::Moves } else { kind }).or_default();
        sightings.count += 1;
        if sightings.first_few.len() < MOST_QUOTED {
            sightings.first_few.push(format!("line {line}, {}", quoted(text)));
        }
    }

    /// Records the parts of a line that are neither its board nor its moves.
    pub fn add_around<G: Rules>(&mut self, number: usize, line: &Line<G>) {
        self.add(Aside::Name, number, line.label);
        self.add(Aside::Name, number, line.name);
        self.add(Aside::Comment, number, line.comment);
    }

    pub fn assume(&mut self, assumption: &'static str) {
        if !self.has_assumed(assumption) {
            self.assumptions.push(assumption);
        }
    }

    pub fn has_assumed(&self, assumption: &str) -> bool {
        self.assumptions.contains(&assumption)
    }

    /// Gives one note for each kind.
    pub fn report(&self, path: &Path, control: &Control) {
        for assumption in &self.assumptions {
            control.note(&format!("{}: {assumption}", shown(path)));
        }
        for (kind, Sightings { count, first_few }) in &self.kinds {
            let more = match count - first_few.len() {
                0 => String::new(),
                more => format!("; and {more} more"),
            };
            let what = kind.counted(*count);
            control.note(&format!("{}: passed over {what}: {}{more}", shown(path), first_few.join("; ")));
        }
    }
}
