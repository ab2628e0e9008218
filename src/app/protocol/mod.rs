//! Conversations in lines of text: with a GUI or a match tool over GTP or NBoard, or with a person.

mod clock;
mod commands;
mod engine;
mod gtp;
mod nboard;
mod replies;
pub mod terminal;

use std::io::{Read, Write};
use std::str::FromStr;

use self::commands::CommandReader;
use self::engine::Engine;
use self::replies::{Replies, ended_cleanly};
use crate::base::control::Control;
use crate::base::error::{Error, Result, find_named};
use crate::play::player::Player;
use crate::rules::othello::Board;

#[derive(Clone, Copy)]
pub enum Protocol {
    Gtp,
    NBoard,
}

impl FromStr for Protocol {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("protocol", name, [("gtp", Self::Gtp), ("nboard", Self::NBoard)])
    }
}

impl Protocol {
    /// Answers `input` until it ends or says `quit`, or no one reads `output`.
    pub fn serve(
        self,
        player: &Player,
        seed: u64,
        input: impl Read + Send + 'static,
        mut output: impl Write,
        control: &Control,
    ) -> Result<()> {
        player.check(&Board::START)?;
        let engine = Engine::new(player, seed, control);
        let commands = CommandReader::start(input);
        let mut replies = Replies(&mut output);
        ended_cleanly(match self {
            Self::Gtp => gtp::serve(engine, &commands, &mut replies),
            Self::NBoard => nboard::serve(engine, &commands, &mut replies),
        })
    }
}
