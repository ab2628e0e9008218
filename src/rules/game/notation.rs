//! Positions of any game as text: transcripts of moves, boards of characters, and files of both.

use std::path::Path;

use super::transcripts::{self, FILE_LIMIT};
use super::{Next, Rules, Side, Square, Squares};
use crate::base::error::{Error, Result, quoted};
use crate::base::files::{self, table};

const SEPARATORS: &str = ",;.:|/+-–—\"'`()[]";
const PASSES: [&str; 3] = ["pass", "pa", "--"];

/// Splits a transcript into its moves and written passes, dropping separators and move numbers.
pub fn tokens(transcript: &str) -> impl Iterator<Item = &str> {
    let is_filler = |c: char| {
        !c.is_ascii_alphabetic() && (c.is_whitespace() || c.is_ascii_digit() || SEPARATORS.contains(c))
    };
    let mut rest = transcript;
    std::iter::from_fn(move || {
        while !rest.starts_with("--") {
            let Some(shorter) = rest.strip_prefix(is_filler) else { break };
            rest = shorter;
        }
        let is_word = rest.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("pass"));
        let token;
        (token, rest) =
            rest.split_at(if is_word { 4 } else { rest.chars().take(2).map(char::len_utf8).sum() });
        (!token.is_empty()).then_some(token)
    })
}

pub fn is_pass(token: &str) -> bool {
    PASSES.iter().any(|pass| token.eq_ignore_ascii_case(pass))
}

/// A game being read move by move. A pass may be written or left out, but only where it is forced.
pub struct Replay<G> {
    /// A forced pass stays pending, as the transcript may write it next.
    pending: G,
    pub moves: Vec<Square>,
}

impl<G: Rules> Replay<G> {
    pub fn new(start: G) -> Self {
        Self { pending: start, moves: Vec::with_capacity(start.empties().len()) }
    }

    /// The position so far, with any forced pass made.
    pub fn position(&self) -> G {
        self.pending.after_forced_pass()
    }

    /// The position so far, in which the side to move may have to pass.
    pub fn pending(&self) -> G {
        self.pending
    }

    /// Plays all of a transcript.
    pub fn extend(&mut self, transcript: &str) -> Result<()> {
        tokens(transcript).try_for_each(|token| self.push(token))
    }

    /// Plays one square or pass.
    pub fn push(&mut self, token: &str) -> Result<()> {
        if !is_pass(token) {
            return self.place(token.parse().map_err(|cause| self.fault(cause))?);
        } else if let Next::Moves(_) = self.pending.next() {
            return Err(
                self.fault(format_args!("{} has a move, so cannot pass", self.pending.to_move().name()))
            );
        }
        self.pending = self.pending.pass();
        Ok(())
    }

    pub fn place(&mut self, square: Square) -> Result<()> {
        let mut position = self.pending;
        if !position.legal_moves().contains(square) {
            if position.turn() == 0 && position.pass().legal_moves().contains(square) {
                return Err(self.fault(format_args!(
                    "{square} is a first move of the mirrored start; ours has White on the a1 diagonal"
                )));
            }
            position.play(square).map_err(|cause| self.fault(cause))?;
            position = position.pass();
        }
        self.pending = position.place(square);
        self.moves.push(square);
        Ok(())
    }

    /// An error about the move that comes next.
    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::Invalid(format!("move {}: {cause}", self.moves.len() + 1))
    }
}

/// `start`, and the position after each move of a transcript, with any forced pass made.
pub fn line_from<G: Rules>(start: G, transcript: &str) -> Result<Vec<G>> {
    let (mut line, mut replay) = (vec![start.after_forced_pass()], Replay::new(start));
    for token in tokens(transcript) {
        replay.push(token)?;
        line.extend((!is_pass(token)).then(|| replay.position()));
    }
    Ok(line)
}

/// The line that `--board` and `--moves` give: the board, or else `start`, then the position after
/// each move. A board with no moves keeps its side to move, even if that side must pass.
pub fn given_line<G: Rules>(start: G, board: Option<&str>, moves: Option<&str>) -> Result<Vec<G>> {
    let first = board.map_or(Ok(start), |board| parse_board(&start, board))?;
    moves.map_or(Ok(vec![first]), |moves| line_from(first, moves))
}

/// The position at the end of a transcript.
pub fn after_moves<G: Rules>(start: G, transcript: &str) -> Result<G> {
    let mut replay = Replay::new(start);
    replay.extend(transcript).map(|()| replay.position())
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

/// A board as rows of text. Cells are `width` wide. `label` may put text on a square with no mark.
pub fn diagram<G: Rules>(position: &G, width: usize, label: impl Fn(Square) -> Option<String>) -> String {
    let cell = |square| {
        position
            .owner(square)
            .map(|side| G::letter(side).into())
            .or_else(|| label(square))
            .unwrap_or(".".into())
    };
    let line = |number: String, cells: Vec<String>| {
        let cells: String = cells.iter().map(|cell| format!(" {cell:^width$}")).collect();
        format!("{number}{}\n", cells.trim_end())
    };
    let letters = ('a'..='h').take(position.size() as usize).map(String::from).collect();
    let row = |row: u32| {
        line((row + 1).to_string(), Squares(position.area() & 0xff << (8 * row)).map(cell).collect())
    };
    [line(" ".into(), letters)].into_iter().chain((0..position.size()).map(row)).collect()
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

/// Reads lines that are each a transcript or a board. Titles, blank lines and comments are passed
/// over, and so is whatever follows a board's `;`, such as the scores of an OBF file.
pub fn read_positions<G: Rules>(start: G, path: &Path) -> Result<Vec<G>> {
    parse_positions(start, &files::read_text(path, FILE_LIMIT)?, path)
}

pub fn parse_positions<G: Rules>(start: G, text: &str, path: &Path) -> Result<Vec<G>> {
    let lines = || (1..).zip(text.lines()).filter(|(_, line)| !table::is_comment(line));
    let Some(titles) = lines().position(|(_, line)| looks_like_board(line)) else {
        let games = transcripts::parse_lines(start, text, path)?;
        return Ok(games.iter().map(Replay::position).collect());
    };
    let is_title =
        |(index, (_, line)): &(usize, (usize, &str))| *index < titles && !transcripts::looks_like_moves(line);
    let parse = |(_, (number, line))| {
        parse_line(start, line).map_err(|cause| Error::line(path, number, cause)).transpose()
    };
    lines().enumerate().skip_while(is_title).filter_map(parse).collect()
}

/// Spreadsheets quote their cells, and pad rows with empty ones.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | ',' | ';')
}

fn looks_like_board(line: &str) -> bool {
    /// Fewer than the smallest board has, and more than any word starts with.
    const MARKS: usize = 4;
    let marks = line.chars().filter(|&c| !is_padding(c)).take_while(|c| "XxOo*-.".contains(*c));
    marks.clone().count() >= MARKS && marks.into_iter().any(|c| c.is_alphabetic() || c == '*')
}

pub fn parse_line<G: Rules>(start: G, line: &str) -> Result<Option<G>> {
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
        after_moves(start, transcripts::without_name(text)).map(Some)
    }
}
