//! The Go Text Protocol, version 2, as Othello programs speak it.

use std::io;

use super::{Input, Seat};
use crate::base::error::printable;
use crate::rules::game::notation::{diagram, is_pass};
use crate::rules::game::{Game, Next, Rules, Side, Square};
use crate::rules::othello::Board;

const COMMANDS: [&str; 15] = [
    "protocol_version",
    "name",
    "version",
    "known_command",
    "list_commands",
    "quit",
    "boardsize",
    "clear_board",
    "komi",
    "play",
    "genmove",
    "reg_genmove",
    "undo",
    "showboard",
    "final_score",
];

const SYNTAX: &str = "syntax error";
const ILLEGAL: &str = "illegal move";

struct Session<'a> {
    seat: Seat<'a>,
    /// A forced pass stays pending, as the controller may send it or leave it out.
    board: Board,
    /// The board before each move or written pass.
    earlier: Vec<Board>,
}

pub fn serve(seat: Seat, input: &Input, say: &mut dyn FnMut(&str) -> io::Result<()>) -> io::Result<()> {
    let mut session = Session { seat, board: Board::START, earlier: Vec::new() };
    while let Some(line) = input.next() {
        let line = line
            .split('#')
            .next()
            .unwrap_or("")
            .replace(|c: char| c.is_control() && c != '\t', "")
            .to_lowercase();
        let mut words = line.split_whitespace().peekable();
        let id = words.next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
        let words: Vec<&str> = words.collect();
        if id.is_none() && words.is_empty() {
            continue;
        }
        let (mark, text) = session.answer(&words).map_or_else(|error| ('?', error), |text| ('=', text));
        say(&format!("{mark}{} {text}\n\n", id.unwrap_or("")))?;
        if words.first() == Some(&"quit") {
            break;
        }
    }
    Ok(())
}

fn side(word: &str) -> Result<Side, &'static str> {
    match word {
        "b" | "black" => Ok(Side::Black),
        "w" | "white" => Ok(Side::White),
        _ => Err(SYNTAX),
    }
}

impl Session<'_> {
    fn answer(&mut self, words: &[&str]) -> Result<String, String> {
        Ok(match *words {
            ["protocol_version"] => "2".into(),
            ["name"] => "selfplay".into(),
            ["version"] => env!("CARGO_PKG_VERSION").into(),
            ["known_command", name] => COMMANDS.contains(&name).to_string(),
            ["list_commands"] => COMMANDS.join("\n"),
            ["quit", ..] => String::new(),
            ["komi", komi] => komi.parse::<f64>().map(|_| String::new()).map_err(|_| SYNTAX)?,
            ["boardsize", size] if size.parse::<u64>().map_err(|_| SYNTAX)? != 8 => Err("unacceptable size")?,
            ["boardsize", _] | ["clear_board"] => {
                self.earlier.clear();
                self.go_to(Board::START)
            }
            ["play", colour, vertex] => {
                let square =
                    if is_pass(vertex) { None } else { Some(vertex.parse().map_err(|_| off_board(vertex))?) };
                self.play(side(colour)?, square)?
            }
            [command @ ("genmove" | "reg_genmove"), colour] => {
                self.generate(side(colour)?, command == "genmove")?
            }
            ["undo"] => self.earlier.pop().map(|board| self.go_to(board)).ok_or("cannot undo")?,
            ["showboard"] => format!("\n{}", diagram(&self.board, 1, |_| None).trim_end()),
            ["final_score"] => self.final_score().ok_or("cannot score")?,
            [name, ..] if COMMANDS.contains(&name) => Err(SYNTAX)?,
            _ => Err("unknown command")?,
        })
    }

    fn go_to(&mut self, board: Board) -> String {
        self.seat.history.truncate(board.turn().into());
        self.board = board;
        String::new()
    }

    /// The board with `side` to move, unless the other side has a move to make first.
    fn turn_of(&self, side: Side) -> Option<Board> {
        [self.board, self.board.pass()]
            .into_iter()
            .take(1 + usize::from(self.board.moves().0 == 0))
            .find(|board| board.to_move() == side)
    }

    fn play(&mut self, side: Side, square: Option<Square>) -> Result<String, &'static str> {
        let board = self.turn_of(side).ok_or(ILLEGAL)?;
        let after = match square {
            Some(square) if board.moves().contains(square) => board.place(square),
            None if board.moves().0 == 0 => board.pass(),
            _ => return Err(ILLEGAL),
        };
        self.earlier.push(self.board);
        self.seat.history.extend(square);
        Ok(self.go_to(after))
    }

    fn generate(&mut self, side: Side, and_play: bool) -> Result<String, String> {
        let board = self.turn_of(side).ok_or_else(|| format!("it is not {}'s turn", side.name()))?;
        let square = self.seat.choose(&board).map_err(|cause| printable(&cause.to_string()))?;
        if and_play {
            self.play(side, square)?;
        }
        Ok(square.map_or("pass".into(), |square| square.to_string()))
    }

    /// With the empty squares given to the winner.
    fn final_score(&self) -> Option<String> {
        let Next::Over { black_score } = self.board.next() else { return None };
        Some(match self.board.exact_score(black_score) {
            0 => "0".into(),
            score => format!("{}+{}", if score > 0 { 'B' } else { 'W' }, score.abs()),
        })
    }
}

/// A vertex of a larger board is well formed, and only illegal here.
fn off_board(vertex: &str) -> &'static str {
    let row = vertex.strip_prefix(|c: char| c.is_ascii_lowercase()).and_then(|row| row.parse::<u8>().ok());
    if row.is_some_and(|row| (1..=25).contains(&row)) { ILLEGAL } else { SYNTAX }
}
