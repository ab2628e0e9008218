//! The Go Text Protocol, version 2, as Othello programs speak it.

use super::commands::CommandReader;
use super::{EngineSeat, Replies, SessionEnd};
use crate::base::error::printable;
use crate::rules::game::notation::{diagram, is_pass};
use crate::rules::game::{Game, Rules, Side, Square};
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

struct GtpSession<'a> {
    seat: EngineSeat<'a>,
    /// A forced pass stays pending, as the controller may send it or leave it out.
    board: Board,
    /// The moves from the start.
    history: Vec<Square>,
    /// The board before each move or written pass.
    earlier: Vec<Board>,
}

pub fn serve(seat: EngineSeat, commands: &CommandReader, replies: &mut Replies) -> Result<(), SessionEnd> {
    let control = seat.control;
    let mut session = GtpSession { seat, board: Board::START, history: Vec::new(), earlier: Vec::new() };
    while let Some(line) = commands.next(control)? {
        let line = cleaned(&line);
        let mut words = line.split_whitespace().peekable();
        let id = words.next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
        let words: Vec<&str> = words.collect();
        if id.is_none() && words.is_empty() {
            continue;
        }
        let answer = session.answer(&words);
        control.stop_if_cancelled()?;
        let id = id.unwrap_or("");
        replies.send(&match answer {
            Ok(text) => format!("={id} {text}\n\n"),
            Err(text) => format!("?{id} {text}\n\n"),
        })?;
        if words.first() == Some(&"quit") {
            break;
        }
    }
    Ok(())
}

/// A line in lower case, without its comment and its control codes.
fn cleaned(line: &str) -> String {
    let command = line.split('#').next().unwrap_or("");
    command.replace(|c: char| c.is_control() && c != '\t', "").to_lowercase()
}

fn side(word: &str) -> Result<Side, &'static str> {
    match word {
        "b" | "black" => Ok(Side::Black),
        "w" | "white" => Ok(Side::White),
        _ => Err(SYNTAX),
    }
}

impl GtpSession<'_> {
    fn answer(&mut self, words: &[&str]) -> Result<String, String> {
        match *words {
            ["protocol_version"] => Ok("2".into()),
            ["name"] => Ok("selfplay".into()),
            ["version"] => Ok(env!("CARGO_PKG_VERSION").into()),
            ["known_command", name] => Ok(COMMANDS.contains(&name).to_string()),
            ["list_commands"] => Ok(COMMANDS.join("\n")),
            ["genmove", colour] => self.generate(side(colour)?, true),
            ["reg_genmove", colour] => self.generate(side(colour)?, false),
            ["showboard"] => Ok(format!("\n{}", diagram(&self.board, 1, |_| None).trim_end())),
            ["final_score"] => self.final_score().ok_or_else(|| "cannot score".into()),
            _ => self.obey(words).map(|()| String::new()).map_err(str::to_owned),
        }
    }

    /// The commands whose answer has no text.
    fn obey(&mut self, words: &[&str]) -> Result<(), &'static str> {
        match *words {
            ["quit", ..] => {}
            ["komi", komi] if komi.parse::<f64>().is_ok() => {}
            ["boardsize", size] if size.parse::<u64>().map_err(|_| SYNTAX)? != 8 => {
                return Err("unacceptable size");
            }
            ["boardsize", _] | ["clear_board"] => {
                self.earlier.clear();
                self.go_to(Board::START);
            }
            ["play", colour, vertex] => {
                let square =
                    if is_pass(vertex) { None } else { Some(vertex.parse().map_err(|_| off_board(vertex))?) };
                self.play(side(colour)?, square)?;
            }
            ["undo"] => {
                let board = self.earlier.pop().ok_or("cannot undo")?;
                self.go_to(board);
            }
            [name, ..] if COMMANDS.contains(&name) => return Err(SYNTAX),
            _ => return Err("unknown command"),
        }
        Ok(())
    }

    fn go_to(&mut self, board: Board) {
        self.history.truncate(board.turn().into());
        self.board = board;
    }

    /// The board with `side` to move, unless the other side has a move to make first.
    fn turn_of(&self, side: Side) -> Option<Board> {
        if self.board.to_move() == side {
            Some(self.board)
        } else if self.board.moves().is_empty() {
            Some(self.board.pass())
        } else {
            None
        }
    }

    /// `None` is a pass.
    fn play(&mut self, side: Side, square: Option<Square>) -> Result<(), &'static str> {
        let board = self.turn_of(side).ok_or(ILLEGAL)?;
        let after = match square {
            Some(square) if board.moves().contains(square) => board.place(square),
            None if board.moves().is_empty() => board.pass(),
            _ => return Err(ILLEGAL),
        };
        self.earlier.push(self.board);
        self.history.extend(square);
        self.go_to(after);
        Ok(())
    }

    fn generate(&mut self, side: Side, and_play: bool) -> Result<String, String> {
        let board = self.turn_of(side).ok_or_else(|| format!("it is not {}'s turn", side.name()))?;
        let square =
            self.seat.choose(&board, &self.history).map_err(|cause| printable(&cause.to_string()))?;
        if and_play {
            self.play(side, square)?;
        }
        Ok(square.map_or("pass".into(), |square| square.to_string()))
    }

    /// With the empty squares given to the winner.
    fn final_score(&self) -> Option<String> {
        let black_score = self.board.final_score()?;
        Some(match self.board.exact_score(black_score) {
            0 => "0".into(),
            lead @ 1.. => format!("B+{lead}"),
            lead => format!("W+{}", -lead),
        })
    }
}

/// A vertex of a larger board is well formed, and only illegal here.
fn off_board(vertex: &str) -> &'static str {
    let row = vertex.strip_prefix(|c: char| c.is_ascii_lowercase()).and_then(|row| row.parse::<u8>().ok());
    if row.is_some_and(|row| (1..=25).contains(&row)) { ILLEGAL } else { SYNTAX }
}
