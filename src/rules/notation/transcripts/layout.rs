//! Finds how a file is laid out, by trying each way on its first rows and counting legal moves.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::path::Path;

use super::lines::LineList;
use super::tables::{MoveCells, MoveTable, is_one_move, join_cells};
use super::{looks_like_moves, looks_like_numbers};
use crate::base::files::table::{self, CsvRow, DELIMITERS, is_comment};
use crate::rules::game::Rules;
use crate::rules::notation::words::squares_in;
use crate::rules::notation::{Line, Replay, are_square_numbers, without_name};

/// The layout is judged on this many bytes after the titles.
const SAMPLE_BYTES: usize = 1 << 16;
/// A sound board counts as this many legal moves, so that it outweighs the scored moves after it.
const BOARD_MERIT: usize = 8;

pub enum Layout {
    Lines(LineList),
    Table(MoveTable),
}

/// The part of a text on which its layout is judged.
pub fn sample(text: &str) -> &str {
    let has_moves = |line: &str| line.split(DELIMITERS.map(char::from)).any(looks_like_moves);
    let head = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    if head.lines().any(|line| looks_like_numbers(line) || has_moves(line) && !is_comment(line)) {
        return head;
    }
    let titles = text.split_inclusive('\n').take_while(|line| is_comment(line) || !has_moves(line));
    match titles.map(str::len).sum() {
        length if length == text.len() => head,
        length => &text[length..text.floor_char_boundary(length + SAMPLE_BYTES)],
    }
}

/// How well a layout reads the sample.
#[derive(Clone, Copy, Default, PartialEq)]
struct Merit {
    legal: usize,
    squares: usize,
}

impl Merit {
    /// Where no move is legal, the most squares decide.
    fn rank(self) -> (usize, usize) {
        (self.legal, if self.legal == 0 { self.squares } else { 0 })
    }

    fn of_cell<G: Rules>(start: G, cell: &str) -> Self {
        if are_square_numbers(cell) && !looks_like_numbers(cell) {
            return Self::default();
        }
        let squares = if looks_like_moves(cell) { squares_in(without_name(cell)) } else { 0 };
        Self { legal: Replay::legal_part(start, cell).moves.len(), squares }
    }

    fn of_line<G: Rules>(start: G, text: &str) -> Self {
        let Ok(line @ Line { board: Some(board), .. }) = Line::parse(start, text) else {
            return Self::of_cell(start, text);
        };
        let legal = Replay::legal_part(board, line.moves).moves.len();
        Self { legal: if line.replay(start).is_ok() { legal.max(BOARD_MERIT) } else { legal }, squares: 0 }
    }
}

impl Sum for Merit {
    fn sum<I: Iterator<Item = Self>>(merits: I) -> Self {
        let add = |a: Self, b: Self| Self { legal: a.legal + b.legal, squares: a.squares + b.squares };
        merits.fold(Self::default(), add)
    }
}

struct Candidate {
    merit: Merit,
    delimiter: u8,
    cells: MoveCells,
}

pub fn find<G: Rules>(start: G, text: &str, path: &Path) -> Layout {
    let sample = sample(text);
    let mut best: Option<Candidate> = None;
    for delimiter in DELIMITERS.into_iter().filter(|&byte| sample.contains(char::from(byte))) {
        let rows: Vec<CsvRow> = table::rows(sample, Some(delimiter), path).flatten().collect();
        // A comma in a title does not make a table.
        let is_divided = |row: &CsvRow| row.source.contains(char::from(delimiter));
        let has_moves = |cell: &str| looks_like_moves(cell) || looks_like_numbers(cell) || is_one_move(cell);
        if !rows.iter().any(|row| is_divided(row) && row.cells().any(has_moves)) {
            continue;
        }
        for candidate in candidates(start, &rows, delimiter) {
            let to_beat = best.as_ref().map_or(Merit::default(), |best| best.merit);
            if candidate.merit.rank() > to_beat.rank() {
                best = Some(candidate);
            }
        }
    }
    let table = best
        .filter(|candidate| beats_plain_lines(start, sample, candidate.merit))
        .and_then(|Candidate { delimiter, cells, .. }| MoveTable::new(start, text, path, delimiter, cells));
    table.map_or_else(|| Layout::Lines(LineList::of(start, text)), Layout::Table)
}

fn beats_plain_lines<G: Rules>(start: G, sample: &str, table: Merit) -> bool {
    let lines = || sample.lines().filter(|line| !is_comment(line));
    let plain: Merit = lines().map(|line| Merit::of_line(start, line)).sum();
    let labelled: usize = lines().map(|line| Replay::legal_part(start, without_name(line)).moves.len()).sum();
    // In `f5,dx,c3` the first cell reads as far as the line does, yet it is no table.
    let has_a_move_a_cell =
        table.squares <= lines().count() && lines().any(|line| squares_in(without_name(line)) > 1);
    let wins = table.rank() > plain.rank() || table.rank() == plain.rank() && !has_a_move_a_cell;
    wins && labelled <= 2 * table.legal
}

/// Every place in which a table's moves could be. Of those with equal merit, the first is meant.
fn candidates<G: Rules>(start: G, rows: &[CsvRow], delimiter: u8) -> Vec<Candidate> {
    let mut columns: Vec<Vec<&str>> = Vec::new();
    for row in rows {
        columns.resize(columns.len().max(row.cells().len()), Vec::new());
        for (column, cell) in columns.iter_mut().zip(row.cells()) {
            column.push(cell);
        }
    }
    let mut found = Vec::new();
    if columns.len() < 2 {
        return found;
    }
    let mut add = |merit, cells| found.push(Candidate { merit, delimiter, cells });
    for (column, cells) in columns.iter().enumerate() {
        add(cells.iter().map(|cell| Merit::of_cell(start, cell)).sum(), MoveCells::GameInCell(column));
    }
    if let Some((header, order)) = rows.iter().find_map(|row| Some((row, numbered_headings(row)?))) {
        let games = rows.iter().filter(|row| row.line > header.line);
        let merit = games.map(|row| Merit::of_cell(start, &join_cells(row, &order))).sum();
        add(merit, MoveCells::MoveInColumn(order));
    }
    for (column, cells) in columns.iter().enumerate() {
        add(merit_downwards(start, cells), MoveCells::MoveInRow(column));
    }
    found
}

/// The merit of a column as one move a row. A few legal moves in a row may be chance, and count
/// for nothing.
fn merit_downwards<G: Rules>(start: G, cells: &[&str]) -> Merit {
    const FEWEST: usize = 4;
    let moves = || cells.iter().filter(|cell| is_one_move(cell));
    if 2 * moves().count() < cells.len() {
        return Merit::default();
    }
    let mut lengths = Vec::new();
    let mut game = Replay::new(start);
    for cell in moves() {
        if game.extend(cell).is_err() {
            lengths.push(game.moves.len());
            game = Replay::legal_part(start, cell);
        }
    }
    lengths.push(game.moves.len());
    Merit { legal: lengths.into_iter().filter(|&length| length >= FEWEST).sum(), squares: 0 }
}

/// The columns whose headings count up from 0 or 1, as `m1,m2,m3` or `b1,w1,b2,w2` do, in order of
/// their numbers.
pub fn numbered_headings(row: &CsvRow) -> Option<Vec<usize>> {
    const FEWEST: usize = 3;
    // For each heading without its number, the columns that have it, by number.
    let mut series: BTreeMap<String, BTreeMap<usize, usize>> = BTreeMap::new();
    for (column, cell) in row.cells().enumerate() {
        if let Ok(number) = cell.trim_matches(|c: char| !c.is_ascii_digit()).parse() {
            let stem = table::heading(cell).replace(|c: char| c.is_ascii_digit(), "");
            series.entry(stem).or_default().insert(number, column);
        }
    }
    let counts_up = |columns: &BTreeMap<usize, usize>| {
        columns.len() >= FEWEST
            && (0..=1).any(|first| columns.keys().copied().eq(first..first + columns.len()))
    };
    let mut by_number: Vec<(usize, usize)> = series.into_values().filter(counts_up).flatten().collect();
    by_number.sort_unstable();
    (!by_number.is_empty()).then(|| by_number.into_iter().map(|(_, column)| column).collect())
}
