//! `perft`.

use serde_json::json;

use super::OnAnyGame;
use crate::app::cli::Context;
use crate::base::error::{Error, Result};
use crate::rules::game::{Rules, perft};

/// The most lines, as a power of ten.
const LIMIT: u8 = 15;

#[derive(clap::Args)]
pub struct Perft {
    /// The number of plies
    depth: u8,
}

impl OnAnyGame for Perft {
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        let (depth, deepest) = (self.depth, start.deepest(LIMIT));
        if depth > deepest {
            return Err(Error::Invalid(format!(
                "depth {depth} would never finish: in {} it is at most {deepest}",
                start.name()
            )));
        }
        let leaves = perft(start, depth.into());
        context.console.result(&json!({ "depth": depth, "leaves": leaves }), &format!("{leaves}\n"))
    }
}
