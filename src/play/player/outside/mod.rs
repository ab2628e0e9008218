//! Playing by an outside engine.
//!
//! Engines disagree about passes, turns and scores. So we keep the board ourselves, and ask only the
//! side that can move.

mod command;
mod connection;
mod gtp;
mod nboard;
mod process;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

pub use command::EngineCommand;
pub use gtp::Gtp;
pub use nboard::NBoard;
pub use process::end_all;

use self::connection::{Connection, Dialect};
use super::MoveError;
use crate::base::control::Control;
use crate::base::error::Error;
use crate::rules::game::Square;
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
            Self::Unusable(what) => Error::failed(format!("{player} {what}")).into(),
            Self::Cancelled => Error::Cancelled.into(),
        }
    }
}

pub struct OutsideEngine {
    dialect: Box<dyn Dialect>,
    command: EngineCommand,
    /// For each answer.
    timeout: Duration,
    copies: Mutex<Copies>,
}

/// The programs that have been started.
#[derive(Default)]
struct Copies {
    /// A thread plays one game at a time, so each has an engine that follows it.
    idle: HashMap<ThreadId, Connection>,
    /// Of those that were ended after a fault.
    past_cpu_seconds: f64,
}

impl fmt::Debug for OutsideEngine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("OutsideEngine").field(&self.command).finish()
    }
}

impl OutsideEngine {
    /// Nothing is started yet.
    pub fn new(dialect: impl Dialect + 'static, command: EngineCommand, timeout: Duration) -> Self {
        Self { dialect: Box::new(dialect), command, timeout, copies: Mutex::default() }
    }

    /// The engine's move on `board`, which `history` leads to from the start. After a fault the
    /// program is ended, and the next call starts it afresh.
    pub fn choose(
        &self,
        board: &Board,
        history: &[Square],
        control: &Control,
    ) -> Result<Square, EngineFault> {
        let kept = self.copies().idle.remove(&thread::current().id());
        let mut connection = match kept {
            Some(connection) => connection,
            None => Connection::open(&*self.dialect, &self.command, self.timeout, control)?,
        };
        let chosen = connection.choose(&*self.dialect, board, history, control);
        if chosen.is_ok() {
            self.copies().idle.insert(thread::current().id(), connection);
        } else {
            self.copies().past_cpu_seconds += connection.cpu_seconds();
        }
        chosen
    }

    /// All that its programs have used since they were ready to play. None may be thinking.
    pub fn cpu_seconds(&self) -> f64 {
        let copies = self.copies();
        copies.past_cpu_seconds + copies.idle.values().map(Connection::cpu_seconds).sum::<f64>()
    }

    fn copies(&self) -> MutexGuard<'_, Copies> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
