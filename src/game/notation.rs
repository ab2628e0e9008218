//! Positions of any game as text: transcripts of moves, boards of characters, and files of both.

use std::path::Path;

use super::{Next, Rules, Side, Square, Squares};
use crate::error::{Error, Result, quoted};
use crate::files;

const FILE_LIMIT: u64 = 256 << 20;
const LINE_LIMIT: usize = 4096;

const SEPARATORS: [char; 5] = [',', ';', '.', '-', '"'];
const PASSES: [&str; 3] = ["pass", "pa", "--"];

/// Splits a transcript into its moves and written passes, dropping separators and move numbers.
fn tokens(transcript: &str) -> impl Iterator<Item = &str> {
    let is_filler = |c: char| c.is_whitespace() || c.is_ascii_digit() || SEPARATORS.contains(&c);
    let mut rest = transcript;
    std::iter::from_fn(move || {
        while !rest.starts_with("--") {
            let Some(shorter) = rest.strip_prefix(is_filler) else { break };
            rest = shorter;
        }
        let length =
            if rest.starts_with("pass") { 4 } else { rest.chars().take(2).map(char::len_utf8).sum() };
        let token;
        (token, rest) = rest.split_at(length);
        (!token.is_empty()).then_some(token)
    })
}

/// `start`, and the position after each move of a transcript, with any forced pass made.
pub fn line_from<G: Rules>(start: G, transcript: &str) -> Result<Vec<G>> {
    let (mut line, mut position) = (vec![start.after_forced_pass()], start);
    for token in tokens(&transcript.to_lowercase()) {
        position = after_token(position, token)
            .map_err(|cause| Error::Invalid(format!("move {}: {cause}", line.len())))?;
        if !PASSES.contains(&token) {
            line.push(position.after_forced_pass());
        }
    }
    Ok(line)
}

/// The position at the end of a transcript.
pub fn after_moves<G: Rules>(start: G, transcript: &str) -> Result<G> {
    Ok(line_from(start, transcript)?.pop().unwrap_or(start))
}

/// A forced pass stays pending, as the transcript may write it next.
fn after_token<G: Rules>(position: G, token: &str) -> Result<G> {
    if PASSES.contains(&token) {
        return match position.next() {
            Next::Moves(_) => {
                Err(Error::Invalid(format!("{} has a move, so cannot pass", position.to_move().name())))
            }
            _ => Ok(position.pass()),
        };
    }
    let square: Square = token.parse()?;
    if position.turn() == 0
        && !position.legal_moves().contains(square)
        && position.pass().legal_moves().contains(square)
    {
        return Err(Error::Invalid(format!(
            "{square} is a first move of the mirrored start; ours has White on the a1 diagonal"
        )));
    }
    position.play(square)?;
    Ok(position.after_forced_pass().place(square))
}

/// Moves as we write them, such as `f5d6c3`.
pub fn transcript(moves: &[Square]) -> String {
    moves.iter().map(Square::to_string).collect()
}

/// The squares row by row, then the side to move.
pub fn board_text<G: Rules>(position: &G) -> String {
    let squares: String =
        Squares(position.area()).map(|square| position.owner(square).map_or('-', G::letter)).collect();
    format!("{squares} {}", G::letter(position.to_move()))
}

/// Reads [`board_text`] in either case and with any spacing. `*` is `X` too, and `.` is empty.
pub fn parse_board<G: Rules>(game: &G, text: &str) -> Result<G> {
    let side = |letter| [Side::Black, Side::White].into_iter().find(|&side| G::letter(side) == letter);
    let cell = |c: char| match c.to_ascii_uppercase() {
        'X' | '*' => Ok(side('X')),
        'O' => Ok(side('O')),
        '-' | '.' => Ok(None),
        _ => Err(Error::Invalid(format!("a board holds X, O and -, not {}", quoted(&c.to_string())))),
    };
    let cells: Vec<_> = text.chars().filter(|c| !c.is_whitespace()).map(cell).collect::<Result<_>>()?;
    let area = Squares(game.area());
    let (squares, wanted, found) = (area.len(), area.len() + 1, cells.len());
    if found != wanted {
        return Err(Error::Invalid(format!(
            "a board is {squares} squares and then the side to move: {wanted} characters, not {found}"
        )));
    }
    let to_move =
        cells[squares].ok_or_else(|| Error::Invalid("a board ends with the side to move, X or O".into()))?;
    let marks = |side| {
        area.zip(&cells).filter(|(_, cell)| **cell == Some(side)).map(|(square, _)| square.bit()).sum()
    };
    game.with_marks(marks(Side::Black), marks(Side::White), to_move)
}

/// Reads lines that are each a transcript or a board. Blank lines and `#` or `%` comments are
/// passed over, and so is whatever follows a board's `;`, such as the scores of an OBF file.
pub fn read_positions<G: Rules>(start: G, path: &Path) -> Result<Vec<G>> {
    let mut positions = Vec::new();
    for (number, line) in (1..).zip(files::read_text(path, FILE_LIMIT)?.lines()) {
        let position = match line.len() {
            ..=LINE_LIMIT => parse_line(start, line),
            _ => Err(Error::Invalid(format!("is longer than the limit of {LINE_LIMIT} bytes"))),
        };
        positions.extend(position.map_err(|cause| Error::line(path, number, cause))?);
    }
    if positions.is_empty() { Err(Error::file(path, "holds no position")) } else { Ok(positions) }
}

pub fn read_transcripts<T>(path: &Path, _most: usize, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    files::read_text(path, FILE_LIMIT)?.lines().map(parse).collect()
}

pub fn parse_line<G: Rules>(start: G, line: &str) -> Result<Option<G>> {
    // Spreadsheets quote their cells, and pad rows with empty ones.
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '"' | ',' | ';');
    let text = line.split(['#', '%']).next().unwrap_or(line).trim_matches(is_padding);
    if text.is_empty() {
        Ok(None)
    } else if text.starts_with(['X', 'x', 'O', 'o', '*', '-', '.']) {
        let mut cells = text.split(';').map(|cell| cell.replace(is_padding, ""));
        let mut board = cells.next().unwrap_or_default();
        if board.len() == Squares(start.area()).len() {
            board.extend(cells.next());
        }
        parse_board(&start, &board).map(Some)
    } else {
        after_moves(start, text).map(Some)
    }
}
