//! Playing by an outside engine, over the Go Text Protocol.
//!
//! Engines disagree about passes, turns and scores. So we keep the board ourselves, never send a
//! pass, and ask only the side that can move.

use std::collections::HashMap;
use std::fmt;
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::process::Process;
use crate::base::error::quoted;
use crate::rules::game::{Game, Square, notation};
use crate::rules::othello::Board;

/// What the engine did wrong, as in "played a1, which is illegal".
type Fault = String;

pub struct Engine {
    program: String,
    arguments: Vec<String>,
    /// For each answer.
    timeout: Duration,
    /// A thread plays one game at a time, so each has an engine that follows it.
    idle: Mutex<HashMap<ThreadId, Connection>>,
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Engine").field(&self.program).field(&self.arguments).finish()
    }
}

impl Engine {
    /// `None` unless `command` has a word, and closes its quotes. Nothing is started yet.
    pub fn new(command: &str, timeout: Duration) -> Option<Self> {
        let mut arguments = shlex::split(command).filter(|words| !words.is_empty())?;
        Some(Self { program: arguments.remove(0), arguments, timeout, idle: Mutex::default() })
    }

    /// The engine's move on `board`, which `history` leads to from the start.
    pub fn choose(&self, board: &Board, history: &[Square]) -> Result<Square, Fault> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().remove(&thread::current().id());
        let mut connection = kept.map_or_else(|| self.connect(), Ok)?;
        let square = connection.choose(board, history)?;
        idle().insert(thread::current().id(), connection);
        Ok(square)
    }

    fn connect(&self) -> Result<Connection, Fault> {
        let process = Process::start(&self.program, &self.arguments)
            .map_err(|cause| format!("cannot start {}: {cause}", quoted(&self.program)))?;
        let mut connection = Connection { process, timeout: self.timeout, played: None };
        connection.ask("boardsize 8")?;
        Ok(connection)
    }
}

struct Connection {
    process: Process,
    timeout: Duration,
    /// The moves on the engine's board, once it has been cleared.
    played: Option<Vec<Square>>,
}

impl Connection {
    fn choose(&mut self, board: &Board, history: &[Square]) -> Result<Square, Fault> {
        let known = match self.played.take().filter(|played| history.starts_with(played)) {
            Some(played) => played.len(),
            None => self.ask("clear_board").map(|_| 0)?,
        };
        let (mut replayed, elsewhere) = (Board::START, || "can play only from the standard start".to_owned());
        for (turn, &square) in history.iter().enumerate() {
            if turn >= known {
                self.ask(&format!("play {} {square}", replayed.to_move().name()))?;
            }
            replayed = replayed.play(square).map_err(|_| elsewhere())?;
        }
        if replayed != *board {
            return Err(elsewhere());
        }
        let answer = self.ask(&format!("genmove {}", board.to_move().name()))?;
        let Some(square) = answer.parse().ok().filter(|&square| board.moves().contains(square)) else {
            let place = match notation::transcript(history) {
                moves if moves.is_empty() => "at the start".into(),
                moves => format!("after {moves}"),
            };
            return Err(format!("played {} {place}, which is an illegal move", quoted(&answer)));
        };
        self.played = Some([history, &[square]].concat());
        Ok(square)
    }

    /// Lines that start no answer are passed over: engines print banners and boards.
    fn ask(&mut self, command: &str) -> Result<String, Fault> {
        self.process.send(command);
        let deadline = Instant::now() + self.timeout;
        loop {
            let line = self.process.receive(deadline).map_err(|silence| match silence {
                RecvTimeoutError::Timeout => format!(
                    "did not answer '{command}' within its timeout of {} s",
                    self.timeout.as_secs_f64()
                ),
                RecvTimeoutError::Disconnected => {
                    format!("exited before it answered '{command}'{}", self.process.last_words())
                }
            })?;
            match line.trim().split_at_checked(1) {
                Some(("=", answer)) => return Ok(answer.trim().to_owned()),
                Some(("?", reason)) => return Err(format!("refused '{command}': {}", quoted(reason.trim()))),
                _ => {}
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.process.send("quit");
    }
}
