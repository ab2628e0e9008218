//! `explore`.

use std::path::PathBuf;

use super::Context;
use super::task::Answer;
use crate::app::explore::{self, Menus};
use crate::base::error::Result;
use crate::play::player::Player;
use crate::rules::small::rulebook::AnyGame;

#[derive(clap::Args)]
pub struct Explore {
    /// The port, on this machine's loopback address; 0 picks a free one
    #[arg(long, default_value_t = 8064, value_name = "N")]
    port: u16,
    /// The game that the page opens with
    #[arg(long, default_value = "othello", value_name = "GAME")]
    rules: AnyGame,
    /// Opponents to offer before the built-in ones
    #[arg(long, visible_alias = "player", value_name = "LIST")]
    players: Vec<String>,
    /// A model's file to offer before the built-in model; may be repeated
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,
}

impl Explore {
    pub fn run(&self, context: &Context) -> Result<()> {
        let mut players = Vec::new();
        for list in &self.players {
            players.extend(Player::list(list)?);
        }
        let menus = Menus::new(self.rules, players, &self.model, context.seed)?;
        explore::serve(menus, self.port, &context.control, |serving| {
            context.console.answer(Answer::new(serving, format!("{}\n", serving.url)))?;
            context.control.note("Open that address in a browser. Ctrl-C stops the server.");
            Ok(())
        })
    }
}
