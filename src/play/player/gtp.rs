//! Playing by an outside engine, over the Go Text Protocol.
//!
//! Engines disagree about passes, turns and scores. So we keep the board ourselves, never send a
//! pass, and ask only the side that can move.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::MoveError;
use super::command::EngineCommand;
use super::process::{Process, Silence};
use crate::base::control::Control;
use crate::base::error::{Error, quoted};
use crate::rules::game::{Game, Square, notation};
use crate::rules::othello::Board;

/// Why an engine gave no move. The text follows its name, as in "played a1, which is illegal".
pub enum EngineFault {
    /// It went wrong in a game.
    Forfeit(String),
    /// It could not be brought to play.
    Unusable(String),
    Cancelled,
}

impl EngineFault {
    pub fn blame(self, player: &str) -> MoveError {
        match self {
            Self::Forfeit(what) => MoveError::Forfeit(format!("{player} {what}")),
            Self::Unusable(what) => Error::Failed(format!("{player} {what}")).into(),
            Self::Cancelled => Error::Cancelled.into(),
        }
    }
}

pub struct GtpEngine {
    command: EngineCommand,
    /// For each answer.
    timeout: Duration,
    /// A thread plays one game at a time, so each has an engine that follows it.
    idle: Mutex<HashMap<ThreadId, Connection>>,
}

impl fmt::Debug for GtpEngine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("GtpEngine").field(&self.command).finish()
    }
}

impl GtpEngine {
    /// Nothing is started yet.
    pub fn new(command: EngineCommand, timeout: Duration) -> Self {
        Self { command, timeout, idle: Mutex::default() }
    }

    /// The engine's move on `board`, which `history` leads to from the start. After a fault the
    /// program is ended, and the next call starts it afresh.
    pub fn choose(
        &self,
        board: &Board,
        history: &[Square],
        control: &Control,
    ) -> Result<Square, EngineFault> {
        let kept = self.idle().remove(&thread::current().id());
        let mut connection = match kept {
            Some(connection) => connection,
            None => self.connect(control)?,
        };
        let square = connection.choose(board, history, control)?;
        self.idle().insert(thread::current().id(), connection);
        Ok(square)
    }

    fn idle(&self) -> MutexGuard<'_, HashMap<ThreadId, Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An engine has started once it has answered its first command.
    fn connect(&self, control: &Control) -> Result<Connection, EngineFault> {
        let process = Process::start(&self.command).map_err(|cause| {
            EngineFault::Unusable(format!("cannot start {}: {cause}", quoted(&self.command.program)))
        })?;
        let mut connection = Connection { process, timeout: self.timeout, played: None };
        match connection.ask("boardsize 8", control) {
            Ok(_) => Ok(connection),
            Err(EngineFault::Forfeit(what)) => Err(EngineFault::Unusable(what)),
            Err(fault) => Err(fault),
        }
    }
}

struct Connection {
    process: Process,
    timeout: Duration,
    /// The moves on the engine's board, once it has been cleared.
    played: Option<Vec<Square>>,
}

impl Connection {
    fn choose(
        &mut self,
        board: &Board,
        history: &[Square],
        control: &Control,
    ) -> Result<Square, EngineFault> {
        self.catch_up(board, history, control)?;
        let answer = self.ask(&format!("genmove {}", board.to_move().name()), control)?;
        if let Ok(square) = answer.parse()
            && board.moves().contains(square)
        {
            self.played = Some([history, &[square]].concat());
            return Ok(square);
        }
        let place = match history {
            [] => "at the start".into(),
            moves => format!("after {}", notation::transcript(moves)),
        };
        Err(EngineFault::Forfeit(if answer.eq_ignore_ascii_case("resign") {
            format!("resigned {place}")
        } else {
            format!("played {} {place}, which is an illegal move", quoted(&answer))
        }))
    }

    /// Sends the moves that the engine has not seen.
    fn catch_up(&mut self, board: &Board, history: &[Square], control: &Control) -> Result<(), EngineFault> {
        let seen = match self.played.take() {
            Some(played) if history.starts_with(&played) => played.len(),
            _ => {
                self.ask("clear_board", control)?;
                0
            }
        };
        let elsewhere = || EngineFault::Unusable("can play only from the standard start".into());
        let mut replayed = Board::START;
        for (turn, &square) in history.iter().enumerate() {
            let side = replayed.to_move();
            replayed = replayed.play(square).map_err(|_| elsewhere())?;
            if turn >= seen {
                self.ask(&format!("play {} {square}", side.name()), control)?;
            }
        }
        if replayed == *board { Ok(()) } else { Err(elsewhere()) }
    }

    /// Lines that start no answer are passed over: engines print banners and boards.
    fn ask(&mut self, command: &str, control: &Control) -> Result<String, EngineFault> {
        self.process.send(command);
        let deadline = Instant::now() + self.timeout;
        loop {
            let line =
                self.process.receive(deadline, control).map_err(|silence| self.explain(silence, command))?;
            if let Some(answer) = line.trim().strip_prefix('=') {
                return Ok(answer.trim().to_owned());
            } else if let Some(reason) = line.trim().strip_prefix('?') {
                return Err(EngineFault::Forfeit(format!("refused '{command}': {}", quoted(reason.trim()))));
            }
        }
    }

    fn explain(&mut self, silence: Silence, command: &str) -> EngineFault {
        match silence {
            Silence::Cancelled => EngineFault::Cancelled,
            Silence::TimedOut => {
                let seconds = self.timeout.as_secs_f64();
                EngineFault::Forfeit(format!("did not answer '{command}' within its timeout of {seconds} s"))
            }
            Silence::Exited => EngineFault::Forfeit(format!(
                "exited before it answered '{command}'{}",
                self.process.last_words()
            )),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.process.send("quit");
    }
}
