//! What we say to an engine in the Go Text Protocol.

use super::connection::{Conversation, Dialect};
use super::fault::EngineFault;
use crate::base::error::quoted;
use crate::rules::game::{Side, Square};

pub struct Gtp;

impl Dialect for Gtp {
    fn greet(&self, engine: &mut Conversation) -> Result<(), EngineFault> {
        order(engine, "boardsize 8").map(drop)
    }

    fn start_game(&self, engine: &mut Conversation) -> Result<(), EngineFault> {
        order(engine, "clear_board").map(drop)
    }

    /// Some engines refuse a pass, and all accept one that is left out.
    fn tell(&self, engine: &mut Conversation, side: Side, square: Option<Square>) -> Result<(), EngineFault> {
        let Some(square) = square else { return Ok(()) };
        order(engine, &format!("play {} {square}", side.name())).map(drop)
    }

    fn ask_for_move(&self, engine: &mut Conversation, side: Side) -> Result<String, EngineFault> {
        order(engine, &format!("genmove {}", side.name()))
    }

    fn plays_its_move(&self) -> bool {
        true
    }
}

/// The answer to a command, unless the engine refuses it.
fn order(engine: &mut Conversation, command: &str) -> Result<String, EngineFault> {
    engine.ask(command, |line| {
        if let Some(answer) = line.strip_prefix('=') {
            return Some(Ok(answer.trim().to_owned()));
        }
        let reason = line.strip_prefix('?')?.trim();
        Some(Err(EngineFault::OutOfStep(format!("refused '{command}': {}", quoted(reason)))))
    })?
}
