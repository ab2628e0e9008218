//! Gathers the games of a table that has one move in each row, whatever the order of the rows.

use std::collections::HashMap;
use std::rc::Rc;

use super::cells::named_squares;
use super::roles::{BLACK, COLUMN, GAME, MOVE, PLAYER, PLY, ROW, WHITE};
use super::schema::{Layout, Schema};
use crate::base::error::Result;
use crate::base::files::table::Row;
use crate::rules::game::Rules;
use crate::rules::notation::entry::{Entry, Visit};
use crate::rules::notation::moves::{is_pass, whole_number};
use crate::rules::notation::passed_over::PassedOver;
use crate::rules::notation::replay::Replay;
use crate::rules::notation::words::is_missing;

/// The position from which a game's first row is played.
type BeginGame<'a, G> = &'a dyn Fn(&Row, &str, &mut PassedOver) -> Result<Replay<G>>;

/// No game has more rows, even with its passes.
const MOST_ROWS: usize = 128;

struct MoveRow {
    line: usize,
    ply: Option<i64>,
    /// The move, or its row and column.
    cells: [Box<str>; 2],
    player: Box<str>,
    /// The latest row of the game that said something new of it.
    details: Rc<Row<'static>>,
}

/// Whether a game has had this ply. Two rows on end may share the number of a whole move.
fn has_had(moves: &[MoveRow], ply: Option<i64>) -> bool {
    let mut latest = moves.iter().rev().take(MOST_ROWS).map(|row| row.ply);
    ply.is_some() && latest.next() != Some(ply) && latest.any(|earlier| earlier == ply)
}

#[derive(Default)]
pub struct MoveRows {
    games: Vec<Vec<MoveRow>>,
    /// The latest game with each id.
    by_id: HashMap<String, usize>,
}

impl MoveRows {
    pub fn add(&mut self, schema: &Schema, row: &Row) {
        let id = schema.cell(row, GAME);
        let ply = whole_number(schema.cell(row, PLY));
        let cell =
            |column: usize| Box::from(Some(row.cell(column)).filter(|cell| !is_missing(cell)).unwrap_or(""));
        let cells = match schema.layout {
            Layout::Coordinates { row, column } => [cell(row), cell(column)],
            _ => [cell(schema.layout.column()), Box::default()],
        };
        let open = self.by_id.get(id).copied().filter(|&game| !has_had(&self.games[game], ply));
        let index = open.unwrap_or_else(|| {
            self.by_id.insert(id.to_owned(), self.games.len());
            self.games.push(Vec::new());
            self.games.len() - 1
        });
        let moves = &mut self.games[index];
        let says_the_same = |earlier: &&Rc<Row>| {
            let mut details =
                schema.used.iter().filter(|(role, _)| ![MOVE, ROW, COLUMN, PLY, PLAYER].contains(role));
            details.all(|&(_, column)| earlier.cell(column) == row.cell(column))
        };
        let shared = moves.last().map(|earlier| &earlier.details).filter(says_the_same).cloned();
        let details = shared.unwrap_or_else(|| Rc::new(row.detached()));
        moves.push(MoveRow { line: row.line, ply, cells, player: schema.cell(row, PLAYER).into(), details });
    }

    /// Visits the games in the order of their first rows.
    pub fn read<G: Rules>(
        self,
        schema: &Schema,
        begin: BeginGame<G>,
        size: u32,
        passed_over: &mut PassedOver,
        visit: Visit<G>,
    ) -> Result<()> {
        for mut moves in self.games {
            if moves.iter().all(|row| row.ply.is_some()) {
                moves.sort_by_key(|row| row.ply);
            }
            let written = written_moves(&moves, &schema.layout, size);
            let mut next = 0;
            // Where nothing else divides the rows, another game starts after one that is over.
            while next < moves.len() {
                let start = next;
                let ahead = &written[start..written.len().min(start + MOST_ROWS)];
                let mut game = begin(&moves[start].details, &ahead.join(" "), passed_over);
                let mut line = moves[start].line;
                while let (Ok(replay), Some(text)) = (&mut game, written.get(next)) {
                    let is_move = !text.is_empty() && whole_number(text) != Some(i64::from(size * size));
                    if replay.is_over() && next > start && is_move {
                        break;
                    } else if let Err(cause) = replay.extend(text) {
                        (game, line) = (Err(cause), moves[next].line);
                    }
                    next += 1;
                }
                if game.is_err() {
                    next = moves.len();
                }
                let mut movers =
                    (start..next).filter(|&row| !written[row].is_empty()).map(|row| &*moves[row].player);
                let [black, white] = [(); 2].map(|()| movers.next().unwrap_or(""));
                // In the last row, a running score is the result.
                let field = |role| {
                    let mover = if role == BLACK {
                        black
                    } else if role == WHITE {
                        white
                    } else {
                        ""
                    };
                    let [last, first] = [next - 1, start].map(|row| schema.cell(&moves[row].details, role));
                    [last, first].into_iter().find(|cell| !cell.is_empty()).unwrap_or(mover)
                };
                visit(Entry { line, game, result: "", field: &field })?;
            }
        }
        Ok(())
    }
}

/// Each row's move. A pass is left empty, as the replay finds it.
fn written_moves(rows: &[MoveRow], layout: &Layout, size: u32) -> Vec<String> {
    let cells: Vec<[&str; 2]> = rows.iter().map(|row| [&*row.cells[0], &*row.cells[1]]).collect();
    if matches!(layout, Layout::Coordinates { .. }) {
        return named_squares(&cells, size);
    }
    let is_no_move = |cell: &str| is_pass(cell) || whole_number(cell) == Some(-1);
    cells.iter().map(|[cell, _]| if is_no_move(cell) { "" } else { cell }.to_owned()).collect()
}
