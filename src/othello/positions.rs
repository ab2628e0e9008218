//! Files of positions, one a line.

use std::path::Path;

use super::Board;
use crate::error::{Error, Result};
use crate::files;

const SIZE_LIMIT: u64 = 256 << 20;
const LINE_LIMIT: usize = 4096;

/// Reads lines that are each a transcript or a board. Blank lines and `#` or `%` comments are
/// passed over, and so is whatever follows a board's `;`, such as the scores of an OBF file.
pub fn read_positions(path: &Path) -> Result<Vec<Board>> {
    let mut boards = Vec::new();
    for (number, line) in (1..).zip(files::read_text(path, SIZE_LIMIT)?.lines()) {
        let board = match line.len() {
            ..=LINE_LIMIT => parse_line(line),
            _ => Err(Error::Invalid(format!("is longer than the limit of {LINE_LIMIT} bytes"))),
        };
        boards.extend(board.map_err(|cause| Error::line(path, number, cause))?);
    }
    if boards.is_empty() { Err(Error::file(path, "holds no position")) } else { Ok(boards) }
}

fn parse_line(line: &str) -> Result<Option<Board>> {
    // Spreadsheets quote their cells, and pad rows with empty ones.
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '"' | ',' | ';');
    let text = line.split(['#', '%']).next().unwrap_or(line).trim_matches(is_padding);
    if text.is_empty() {
        Ok(None)
    } else if text.starts_with(['X', 'x', 'O', 'o', '*', '-', '.']) {
        let side_cell =
            text.split(';').next().filter(|squares| squares.trim_matches(is_padding).len() == 64).is_some();
        let board: String = text.split(';').take(1 + usize::from(side_cell)).collect();
        board.replace(is_padding, "").parse().map(Some)
    } else {
        Board::from_moves(text).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_may_take_any_common_form() {
        let board = Board::from_moves("f5d6").unwrap();
        let (squares, side) = (&board.to_string()[..64], "X");
        for line in [
            " F5 D6 # the tiger's start".to_owned(),
            "\"f5d6\",,".to_owned(),
            format!("{squares} {side}"),
            format!("{squares} {side}; C3:+0; C5:-2;"),
            format!("\"{squares}\",\"{side}\""),
            format!("{squares};{side}"),
            format!("{}{side}", squares.to_lowercase().replace('-', ".")),
        ] {
            assert_eq!(parse_line(&line).unwrap(), Some(board), "{line}");
        }
        assert_eq!(parse_line("% a comment").unwrap(), None);
    }
}
