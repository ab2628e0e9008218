//! What we say to an engine in NBoard's protocol.

use super::connection::{Conversation, Dialect};
use super::fault::EngineFault;
use crate::rules::game::{Side, Square};
use crate::rules::othello::plies::{GGF_START, nboard_name};

pub struct NBoard {
    /// With `None`, the engine keeps its own.
    pub depth: Option<u64>,
}

impl Dialect for NBoard {
    fn greet(&self, engine: &mut Conversation) -> Result<(), EngineFault> {
        engine.say("nboard 2");
        if let Some(depth) = self.depth {
            set(engine, &format!("depth {depth}"));
        }
        engine.ask("ping 1", |line| line.starts_with("pong").then_some(()))
    }

    fn start_game(&self, engine: &mut Conversation) -> Result<(), EngineFault> {
        set(engine, &format!("game (;GM[Othello]PC[selfplay]PB[black]PW[white]RE[?]TY[8]BO[{GGF_START}];)"));
        Ok(())
    }

    fn tell(&self, engine: &mut Conversation, _: Side, square: Option<Square>) -> Result<(), EngineFault> {
        engine.say(&format!("move {}", nboard_name(square)));
        Ok(())
    }

    /// Its value and its time may follow a move, as in `=== F5/1.5/0.02` or `=== F5 1.5 0.02`.
    fn ask_for_move(&self, engine: &mut Conversation, _: Side) -> Result<String, EngineFault> {
        engine.ask("go", |line| {
            let answer = line.strip_prefix("=== ")?.trim_start();
            answer.split(['/', ' ', '\t']).next().map(str::to_owned)
        })
    }

    fn plays_its_move(&self) -> bool {
        false
    }
}

/// Says it with `set` and without, as Edax takes either, so an engine need know only one. It must
/// ignore a line that it does not know, and one that knows both is only told twice.
fn set(engine: &mut Conversation, setting: &str) {
    engine.say(&format!("set {setting}"));
    engine.say(setting);
}
