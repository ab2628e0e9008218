//! The Go Text Protocol, version 2, as Othello programs speak it.

use std::time::Instant;

use super::clock::{Clock, Overtime, seconds};
use super::commands::CommandReader;
use super::engine::Engine;
use super::replies::{Replies, SessionEnd};
use crate::base::error::printable;
use crate::play::search::expert::GameTable;
use crate::rules::game::{Game, Rules, Side, Square};
use crate::rules::notation::{diagram, is_pass};
use crate::rules::othello::Board;

const COMMANDS: [&str; 19] = [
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
    "time_settings",
    "time_left",
    "list_games",
    "set_game",
];

const SYNTAX: &str = "syntax error";
const ILLEGAL: &str = "illegal move";

struct GtpSession<'a> {
    engine: Engine<'a>,
    /// A forced pass stays pending, as the controller may send it or leave it out.
    board: Board,
    /// The moves from the start.
    history: Vec<Square>,
    /// The board before each move or written pass.
    earlier: Vec<Board>,
    /// The clock that each side starts a game with, unless there is no limit.
    time_settings: Option<Clock>,
    /// Black's and White's.
    clocks: [Option<Clock>; 2],
}

pub fn serve(engine: Engine, commands: &CommandReader, replies: &mut Replies) -> Result<(), SessionEnd> {
    let control = engine.control;
    let mut session = GtpSession {
        engine,
        board: Board::START,
        history: Vec::new(),
        earlier: Vec::new(),
        time_settings: None,
        clocks: [None; 2],
    };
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

/// The clock of `time_settings`. GTP writes no limit as a period of overtime with no moves.
fn first_clock(main: &str, period: &str, moves: &str) -> Result<Option<Clock>, &'static str> {
    let remaining = seconds(main).ok_or(SYNTAX)?;
    let period = seconds(period).ok_or(SYNTAX)?;
    let moves = moves.parse().map_err(|_| SYNTAX)?;
    let overtime = (!period.is_zero()).then_some(Overtime { period, moves });
    let has_limit = overtime.map_or(!remaining.is_zero(), |overtime| overtime.moves > 0);
    Ok(has_limit.then_some(Clock { remaining, overtime, ..Clock::default() }))
}

impl GtpSession<'_> {
    fn answer(&mut self, words: &[&str]) -> Result<String, String> {
        match *words {
            ["protocol_version"] => Ok("2".into()),
            ["name"] => Ok("selfplay".into()),
            ["version"] => Ok(env!("CARGO_PKG_VERSION").into()),
            ["known_command", name] => Ok(COMMANDS.contains(&name).to_string()),
            ["list_commands"] => Ok(COMMANDS.join("\n")),
            // Quarry takes an engine without this for a Go program.
            ["list_games"] => Ok("Othello".into()),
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
                self.clocks = [self.time_settings; 2];
                self.engine.memory = GameTable::default();
                self.go_to(Board::START);
            }
            ["play", colour, vertex] => {
                let square =
                    if is_pass(vertex) { None } else { Some(vertex.parse().map_err(|_| off_board(vertex))?) };
                self.play(side(colour)?, square)?;
            }
            ["set_game", "othello" | "reversi"] => {}
            ["set_game", _, ..] => return Err("unsupported game"),
            ["time_settings", main, period, moves] => {
                self.time_settings = first_clock(main, period, moves)?;
                self.clocks = [self.time_settings; 2];
            }
            ["time_left", colour, remaining, moves_due] => {
                let remaining = seconds(remaining).ok_or(SYNTAX)?;
                let moves_due = moves_due.parse().map_err(|_| SYNTAX)?;
                let clock = Clock { remaining, moves_due, ..self.time_settings.unwrap_or_default() };
                self.clocks[side(colour)? as usize] = Some(clock);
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
        let started = Instant::now();
        let control = self.engine.control;
        let clock = &mut self.clocks[side as usize];
        let choice = self.engine.choose(&board, &self.history, *clock, &|| control.is_cancelled());
        let square = choice.map_err(|cause| printable(&cause.to_string()))?.ok_or("cancelled")?.square;
        if and_play {
            if let Some(clock) = clock {
                clock.spend(started.elapsed());
            }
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
