//! Playing by an outside engine.
//!
//! Engines disagree about passes, turns and scores. So we keep the board ourselves, and ask only the
//! side that can move.

mod command;
mod connection;
mod fault;
mod gtp;
mod nboard;
mod process;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

pub use command::EngineCommand;
pub use gtp::Gtp;
pub use nboard::NBoard;
pub use process::end_all;

use self::connection::{Connection, Dialect};
use self::fault::EngineFault;
use crate::base::control::Control;
use crate::rules::game::Square;
use crate::rules::othello::Board;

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
    idle: Vec<IdleCopy>,
    /// Of those that were ended after a fault.
    past_cpu_seconds: f64,
}

struct IdleCopy {
    /// The [`THREAD`] that used it last.
    thread: Weak<()>,
    connection: Connection,
}

thread_local! {
    /// Stands for a thread, for as long as that lives.
    static THREAD: Arc<()> = Arc::new(());
}

impl Copies {
    /// This thread's own, or else one whose thread has ended. The page's server answers each request on
    /// a new thread, and must not start a program for each move.
    fn take(&mut self, thread: &Weak<()>) -> Option<Connection> {
        let own = self.idle.iter().position(|copy| copy.thread.ptr_eq(thread));
        let at = own.or_else(|| self.idle.iter().position(|copy| copy.thread.strong_count() == 0))?;
        Some(self.idle.swap_remove(at).connection)
    }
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
        let thread = THREAD.with(Arc::downgrade);
        let kept = self.copies().take(&thread);
        let mut connection = match kept {
            Some(connection) => connection,
            None => Connection::open(&*self.dialect, &self.command, self.timeout, control)?,
        };
        let chosen = connection.choose(&*self.dialect, board, history, control);
        if chosen.is_ok() {
            self.copies().idle.push(IdleCopy { thread, connection });
        } else {
            self.copies().past_cpu_seconds += connection.cpu_seconds();
        }
        chosen
    }

    /// All that its programs have used since they were ready to play. None may be thinking.
    pub fn cpu_seconds(&self) -> f64 {
        let copies = self.copies();
        copies.past_cpu_seconds + copies.idle.iter().map(|copy| copy.connection.cpu_seconds()).sum::<f64>()
    }

    fn copies(&self) -> MutexGuard<'_, Copies> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
