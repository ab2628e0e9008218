//! `perft`.

use super::OnAnyGame;
use crate::app::cli::Context;
use crate::app::cli::task::Answer;
use crate::base::error::Result;
use crate::rules::game::{Rules, count_lines};

#[derive(clap::Args)]
pub struct PerftArgs {
    /// The number of plies
    depth: u8,
}

impl OnAnyGame for PerftArgs {
    fn answer<G: Rules>(&self, context: &Context, start: G) -> Result<Answer> {
        let count = count_lines(start, self.depth, &context.control)?;
        Ok(Answer::new(&count, format!("{}\n", count.leaves)))
    }
}
