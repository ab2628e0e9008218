//! Gathers the games of a table that has one move in each row.

use super::{Entry, Visit};
use crate::base::error::Result;
use crate::base::files::table::CsvRow;
use crate::rules::game::Rules;
use crate::rules::notation::{Replay, is_pass};

/// The headings of a column that counts a game's moves.
const COUNTERS: [&str; 8] = ["ply", "turn", "step", "n", "number", "movenumber", "moveno", "movenum"];

/// What shows that a row starts another game.
#[derive(Clone, Copy)]
enum Boundary {
    /// The game's id in this column changes.
    Id(usize),
    /// The count of moves in this column starts again.
    Counter(usize),
    /// The game above is over.
    End,
}

impl Boundary {
    /// Judged on the first two rows, which share a game's id and not a row's.
    fn of(headings: &[String], first: &CsvRow, second: &CsvRow, moves: usize) -> Self {
        let names_game = |heading: &String| {
            ["game", "match", "gameno", "gamenumber", "gameindex"].contains(&heading.as_str())
                || heading.ends_with("id")
        };
        let is_id = |&column: &usize| {
            let is_shared = column != moves && first.cell(column) == second.cell(column);
            is_shared && headings.get(column).map_or(column == 0, names_game)
        };
        let id = (0..first.cells().len()).find(is_id);
        let counter = headings.iter().position(|heading| COUNTERS.contains(&heading.as_str()));
        id.map(Self::Id).or(counter.map(Self::Counter)).unwrap_or(Self::End)
    }
}

struct OpenGame<'a, G> {
    first_row: CsvRow<'a>,
    last_row: CsvRow<'a>,
    /// That of the first row, or of the fault.
    line: usize,
    replay: Result<Replay<G>>,
}

pub struct MoveRows<'a, G> {
    start: G,
    column: usize,
    headings: &'a [String],
    boundary: Option<Boundary>,
    game: Option<OpenGame<'a, G>>,
}

impl<'a, G: Rules> MoveRows<'a, G> {
    pub fn new(start: G, column: usize, headings: &'a [String]) -> Self {
        Self { start, column, headings, boundary: None, game: None }
    }

    pub fn add(&mut self, row: CsvRow<'a>, visit: Visit<G>) -> Result<()> {
        if self.starts_game(&row) {
            self.finish(visit)?;
        }
        let game = self.game.get_or_insert_with(|| OpenGame {
            first_row: row.clone(),
            last_row: row.clone(),
            line: row.line,
            replay: Ok(Replay::new(self.start)),
        });
        if let Ok(replay) = &mut game.replay
            && let Err(cause) = replay.extend(row.cell(self.column))
        {
            game.line = row.line;
            game.replay = Err(cause);
        }
        game.last_row = row;
        Ok(())
    }

    fn starts_game(&mut self, row: &CsvRow) -> bool {
        let Some(OpenGame { last_row, replay, .. }) = &self.game else { return false };
        let boundary =
            self.boundary.get_or_insert_with(|| Boundary::of(self.headings, last_row, row, self.column));
        let count = |row: &CsvRow, column| row.cell(column).parse::<u32>().ok();
        match *boundary {
            Boundary::Id(column) => row.cell(column) != last_row.cell(column),
            Boundary::Counter(column) => count(row, column) < count(last_row, column),
            Boundary::End => replay.as_ref().is_ok_and(Replay::is_over) && !is_pass(row.cell(self.column)),
        }
    }

    /// Visits the game that is open, if there is one.
    pub fn finish(&mut self, visit: Visit<G>) -> Result<()> {
        let Some(OpenGame { first_row, line, replay, .. }) = self.game.take() else { return Ok(()) };
        visit(Entry { line, game: replay, result: "", row: Some(&first_row) })
    }
}
