//! Files of transcripts: a plain list, or one column of a table, found by its content.

use std::borrow::Cow;
use std::path::Path;

use super::notation::{Replay, is_pass, tokens};
use super::{Rules, Square};
use crate::base::error::{Error, Result};
use crate::base::files::table::{self, Row};

pub const FILE_LIMIT: u64 = 256 << 20;

/// The layout is judged on the rows in this many bytes, from the first line that has moves.
const SAMPLE_BYTES: usize = 1 << 16;

fn squares_in(text: &str) -> usize {
    tokens(text).filter(|token| Square::named(token).is_some()).count()
}

fn is_all_moves(text: &str) -> bool {
    tokens(text).all(|token| is_pass(token) || Square::named(token).is_some())
}

/// The moves of a line, without a comment or a name after them. A word that could be a mistyped
/// move, or that has moves after it, stays in to be reported.
pub fn without_name(line: &str) -> &str {
    let line = line.split(['#', '%']).next().unwrap_or(line);
    let words = line.split_inclusive(|c: char| c.is_whitespace() || ",;:|(".contains(c));
    let (moves, rest) = line.split_at(words.take_while(|word| is_all_moves(word)).map(str::len).sum());
    let mut word = rest.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '?').chars();
    let is_name =
        word.next().is_some_and(char::is_alphabetic) && !word.next().is_some_and(|c| c.is_ascii_digit());
    let moves_follow =
        rest.split_whitespace().nth(1).is_some_and(|word| is_all_moves(word) && squares_in(word) > 0);
    if is_name && !moves_follow && squares_in(moves) > 0 { moves } else { line }
}

/// Whether a text is meant as a transcript, even a faulty one, and not as a title.
pub fn looks_like_moves(text: &str) -> bool {
    let moves = without_name(text);
    let letters = moves.chars().filter(|c| c.is_alphabetic()).count();
    let squares =
        moves.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit());
    2 * squares.count() > letters || is_all_moves(moves) && squares_in(moves) > 0
}

/// One line or row of the file.
pub struct Entry<'a> {
    pub line: usize,
    pub transcript: &'a str,
    /// In a table, the whole row.
    pub row: Option<&'a Row>,
}

pub struct Transcripts<'a> {
    text: Cow<'a, str>,
    path: &'a Path,
    /// The delimiter and the column, unless whole lines are the transcripts.
    column: Option<(u8, usize)>,
    /// The line of the first transcript.
    first_line: usize,
    /// The names of a table's columns, as [`Row::headings`] gives them.
    pub headings: Vec<String>,
}

impl<'a> Transcripts<'a> {
    /// Takes the reading in which the most moves are legal. `None` if no line has moves.
    pub fn find<G: Rules>(start: G, text: &'a str, path: &'a Path) -> Option<Self> {
        let text = table::without_comments(text);
        let has_moves =
            |line: &str| line.split(|c| table::DELIMITERS.map(char::from).contains(&c)).any(looks_like_moves);
        let titles: usize =
            text.split_inclusive('\n').take_while(|line| !has_moves(line)).map(str::len).sum();
        let sample = &text[titles..text.floor_char_boundary(titles + SAMPLE_BYTES)];
        let merit = |cell: &str| {
            let mut replay = Replay::new(start);
            let _ = replay.extend(cell);
            [replay.moves.len(), if looks_like_moves(cell) { squares_in(without_name(cell)) } else { 0 }]
        };
        let add = |sum: [usize; 2], merit: [usize; 2]| [sum[0] + merit[0], sum[1] + merit[1]];
        let mut best = (sample.lines().map(merit).fold([0; 2], add), None);
        // Where no move is legal, the most squares decide. A table wins a tie with plain lines.
        let rank = |[legal, squares]: [usize; 2]| (legal, if legal == 0 { squares } else { 0 });
        for delimiter in table::DELIMITERS.into_iter().filter(|&byte| sample.contains(char::from(byte))) {
            let mut merits: Vec<[usize; 2]> = Vec::new();
            for row in table::rows(sample, Some(delimiter), path).flatten() {
                merits.resize(merits.len().max(row.cells().len()), [0; 2]);
                merits.iter_mut().zip(row.cells()).for_each(|(sum, cell)| *sum = add(*sum, merit(cell)));
            }
            let columns = merits.len();
            for (column, merit) in merits.into_iter().enumerate().filter(|_| columns > 1) {
                if rank(merit) > rank(best.0) || rank(merit) == rank(best.0) && best.1.is_none() {
                    best = (merit, Some((delimiter, column)));
                }
            }
        }
        let (first_line, headings) = match best.1.filter(|_| best.0 != [0; 2]) {
            Some((delimiter, column)) => find_header(&text, delimiter, column, path)?,
            None => (text.lines().position(looks_like_moves)? + 1, Vec::new()),
        };
        Some(Self { text, path, column: best.1, first_line, headings })
    }

    /// Visits what follows the titles and the header.
    pub fn for_each(&self, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let Some((delimiter, column)) = self.column else {
            let lines = (1..).zip(self.text.lines().map(without_name)).skip(self.first_line - 1);
            // A line of numbers or separators is a count, a ruler, or a spreadsheet's empty row.
            let mut written = lines.filter(|(_, transcript)| tokens(transcript).any(|token| !is_pass(token)));
            return written.try_for_each(|(line, transcript)| visit(Entry { line, transcript, row: None }));
        };
        table::rows(&self.text, Some(delimiter), self.path).try_for_each(|row| {
            let (row, is_header) =
                (row?, |row: &Row| !looks_like_moves(row.cell(column)) && row.headings() == self.headings);
            if row.line < self.first_line || is_header(&row) {
                return Ok(());
            }
            // A row with no delimiter in it can only be a transcript.
            let cell = if row.cells().len() == 1 && looks_like_moves(row.cell(0)) { 0 } else { column };
            visit(Entry { line: row.line, transcript: without_name(row.cell(cell)), row: Some(&row) })
        })
    }
}

/// The line of the first row with moves, and the last row above it that names their column.
fn find_header(text: &str, delimiter: u8, column: usize, path: &Path) -> Option<(usize, Vec<String>)> {
    let mut headings = Vec::new();
    for row in table::rows(text, Some(delimiter), path).flatten() {
        if looks_like_moves(row.cell(column)) {
            return Some((row.line, headings));
        } else if row.cell(column).contains(char::is_alphabetic) {
            headings = row.headings();
        }
    }
    None
}

/// Replays every transcript of a file. There is at least one.
pub fn parse_lines<G: Rules>(start: G, text: &str, path: &Path) -> Result<Vec<Replay<G>>> {
    let mut games = Vec::new();
    let transcripts = Transcripts::find(start, text, path)
        .ok_or_else(|| Error::file(path, "holds no moves, such as f5d6c3"))?;
    transcripts.for_each(|Entry { line, transcript, .. }| {
        let mut replay = Replay::new(start);
        replay.extend(transcript).map_err(|cause| Error::line(path, line, cause))?;
        if replay.moves.is_empty() {
            return Err(Error::line(path, line, "has no moves"));
        }
        replay.moves.shrink_to_fit();
        games.push(replay);
        Ok(())
    })?;
    Ok(games)
}
