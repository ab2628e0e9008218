//! One running engine, and the game that it is following.

use std::time::{Duration, Instant};

use super::command::EngineCommand;
use super::fault::EngineFault;
use super::process::{Process, Silence};
use crate::base::control::Control;
use crate::base::error::quoted;
use crate::rules::game::{Game, Side, Square};
use crate::rules::notation;
use crate::rules::othello::Board;
use crate::rules::othello::plies::Plies;

/// How one protocol says each thing.
pub trait Dialect: Send + Sync {
    /// Returns once the engine has answered, and so has started.
    fn greet(&self, engine: &mut Conversation) -> Result<(), EngineFault>;

    fn start_game(&self, engine: &mut Conversation) -> Result<(), EngineFault>;

    /// Tells a move, or with `None` a forced pass.
    fn tell(&self, engine: &mut Conversation, side: Side, square: Option<Square>) -> Result<(), EngineFault>;

    /// Gives the engine's own words for its move.
    fn ask_for_move(&self, engine: &mut Conversation, side: Side) -> Result<String, EngineFault>;

    /// Whether an engine makes the move that it chooses, without being told it.
    fn plays_its_move(&self) -> bool;
}

pub struct Conversation<'a> {
    process: &'a mut Process,
    timeout: Duration,
    control: &'a Control,
}

impl Conversation<'_> {
    pub fn say(&mut self, command: &str) {
        self.process.send(command);
    }

    /// Sends a command, and reads until `answer_in` finds a line that answers it. Engines print
    /// banners and boards too.
    pub fn ask<T>(&mut self, command: &str, answer_in: impl Fn(&str) -> Option<T>) -> Result<T, EngineFault> {
        self.say(command);
        let deadline = Instant::now() + self.timeout;
        loop {
            let line = self.process.receive(deadline, self.control);
            if let Some(answer) = answer_in(line.map_err(|silence| self.explain(silence, command))?.trim()) {
                return Ok(answer);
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
            Silence::Exited => {
                let last_words = self.process.last_words();
                EngineFault::Forfeit(format!("exited before it answered '{command}'{last_words}"))
            }
        }
    }
}

pub struct Connection {
    process: Process,
    timeout: Duration,
    /// The plies on the engine's board, with `None` for a pass, once it has started a game.
    known: Option<Vec<Option<Square>>>,
    /// The CPU seconds that it took to start, where the system tells.
    start_up_seconds: Option<f64>,
    /// For its moves, by the clock.
    waited: Duration,
}

impl Connection {
    pub fn open(
        dialect: &dyn Dialect,
        command: &EngineCommand,
        timeout: Duration,
        control: &Control,
    ) -> Result<Self, EngineFault> {
        let process = Process::start(command).map_err(|cause| {
            EngineFault::Unusable(format!("cannot start {}: {cause}", quoted(&command.program)))
        })?;
        let mut connection =
            Self { process, timeout, known: None, start_up_seconds: None, waited: Duration::ZERO };
        dialect.greet(&mut connection.conversation(control)).map_err(|fault| match fault {
            EngineFault::Forfeit(what) | EngineFault::OutOfStep(what) => EngineFault::Unusable(what),
            other => other,
        })?;
        connection.start_up_seconds = connection.process.cpu_seconds();
        Ok(connection)
    }

    pub fn choose(
        &mut self,
        dialect: &dyn Dialect,
        board: &Board,
        history: &[Square],
        control: &Control,
    ) -> Result<Square, EngineFault> {
        let mut plies = Plies::of(Board::START, history.iter().copied())
            .filter(|played| played.last == *board)
            .ok_or_else(|| EngineFault::Unusable("can play only from the standard start".into()))?
            .squares;
        let started = Instant::now();
        self.catch_up(dialect, &plies, control)?;
        let answer = dialect.ask_for_move(&mut self.conversation(control), board.to_move());
        self.waited += started.elapsed();

        let square = legal_move(&answer?, board, history)?;
        if dialect.plays_its_move() {
            plies.push(Some(square));
        }
        self.known = Some(plies);
        Ok(square)
    }

    /// Since it was ready to play. Where the system does not tell, the time that it kept us waiting.
    pub fn cpu_seconds(&self) -> f64 {
        match self.process.cpu_seconds().zip(self.start_up_seconds) {
            Some((total, start_up)) => total - start_up,
            None => self.waited.as_secs_f64(),
        }
    }

    /// Tells the plies that the engine has not seen.
    fn catch_up(
        &mut self,
        dialect: &dyn Dialect,
        plies: &[Option<Square>],
        control: &Control,
    ) -> Result<(), EngineFault> {
        let known = self.known.take().filter(|known| plies.starts_with(known));
        let engine = &mut self.conversation(control);
        if known.is_none() {
            dialect.start_game(engine)?;
        }
        let sides = [Side::Black, Side::White].into_iter().cycle();
        let mut unseen = sides.zip(plies).skip(known.map_or(0, |known| known.len()));
        unseen.try_for_each(|(side, &square)| dialect.tell(engine, side, square))
    }

    fn conversation<'a>(&'a mut self, control: &'a Control) -> Conversation<'a> {
        Conversation { process: &mut self.process, timeout: self.timeout, control }
    }
}

fn legal_move(answer: &str, board: &Board, history: &[Square]) -> Result<Square, EngineFault> {
    if let Ok(square) = answer.parse()
        && board.moves().contains(square)
    {
        return Ok(square);
    }
    let place = match history {
        [] => "at the start".into(),
        moves => format!("after {}", notation::transcript(moves)),
    };
    Err(if answer.eq_ignore_ascii_case("resign") {
        EngineFault::Forfeit(format!("resigned {place}"))
    } else {
        EngineFault::OutOfStep(format!("played {} {place}, which is an illegal move", quoted(answer)))
    })
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.process.send("quit");
    }
}
