//! `play`.

use std::io::{self, Write};

use super::OnAnyGame;
use crate::app::cli::Context;
use crate::app::cli::task::Answer;
use crate::app::protocol::terminal::{TerminalGame, side_title};
use crate::base::error::{Result, printable};
use crate::rules::game::Rules;
use crate::rules::notation::diagram;

#[derive(clap::Args)]
pub struct TerminalGameArgs {
    /// Who moves first [default: human, or the computer if only White is human]
    #[arg(long, value_name = "PLAYER")]
    black: Option<String>,
    /// Who moves second [default: the computer, or human if only Black is a computer]
    #[arg(long, value_name = "PLAYER")]
    white: Option<String>,
    /// Start after these moves
    #[arg(long)]
    moves: Option<String>,
    #[arg(from_global)]
    json: bool,
}

impl OnAnyGame for TerminalGameArgs {
    fn answer<G: Rules>(&self, context: &Context, start: G) -> Result<Answer> {
        let moves = self.moves.as_deref().unwrap_or("");
        let mut game =
            TerminalGame::new(start, self.black.as_deref(), self.white.as_deref(), moves, context.seed)?;
        // The conversation must not get into JSON.
        let output: &mut dyn Write = if self.json { &mut io::stderr() } else { &mut io::stdout() };
        let played = game.play(io::stdin(), output, &context.control)?;

        let verdict = match (played.winner, played.black_score) {
            (Some(side), Some(score)) => {
                let player = printable(&game.player(side).to_string());
                let margin = if G::HAS_MARGIN { format!(" by {}", score.abs()) } else { String::new() };
                format!("{}, {player}, wins{margin}.", side_title::<G>(side))
            }
            (None, Some(_)) => "The game is drawn.".into(),
            (_, None) => "The game is unfinished.".into(),
        };
        let board = diagram(&game.position(), 1, |_| None);
        Ok(Answer::new(&played, format!("\n{board}{verdict}\nTranscript: {}\n", played.transcript)))
    }
}
