//! `tree`.

use std::path::PathBuf;

use serde_json::json;

use super::{OnAnyGame, PositionArgs};
use crate::app::cli::Context;
use crate::base::error::shown;
use crate::base::error::{Error, Result};
use crate::play::any_game::Scoring;
use crate::play::any_game::subtree;
use crate::play::eval::Model;
use crate::report::tree::Drawing;
use crate::report::{Picture, counted};
use crate::rules::game::{Rules, notation};
use crate::rules::othello::as_othello;

#[derive(clap::Args)]
pub struct Tree {
    #[command(flatten)]
    position: PositionArgs,
    /// Show the position's descendants down to this many moves from the start
    #[arg(long, value_name = "D")]
    depth: u8,
    /// The picture: .svg or .png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The moves from the root to the node to frame [default: the position]
    #[arg(long, value_name = "MOVES")]
    select: Option<String>,
    /// What a finished game is worth: exact (its margin), plain (1, 0 or -1) or shortest
    #[arg(long, default_value = "exact")]
    scoring: Scoring,
    /// In othello, a model's file to estimate with [default: the built-in model]
    #[arg(long, value_name = "FILE", conflicts_with = "scoring")]
    model: Option<PathBuf>,
}

impl OnAnyGame for Tree {
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        if self.model.is_some() && as_othello(&start).is_none() {
            return Err(Error::Invalid(format!("models are for othello, not {}", start.name())));
        }
        let line: Vec<G> = self.position.line(start)?.iter().map(G::after_forced_pass).collect();
        let nodes = subtree::build(&line, self.depth)?;
        let selected =
            self.select.as_ref().map_or(Ok(line.clone()), |moves| notation::line_from(line[0], moves))?;
        let selected = subtree::find(&nodes, &selected)
            .ok_or_else(|| Error::Invalid("--select names a node that the view does not show".into()))?;
        let loaded = self.model.as_ref().map(Model::load).transpose()?;
        let predicts = as_othello(&start).is_some() && self.scoring == Scoring::Exact;
        let model = predicts.then(|| loaded.as_ref().unwrap_or_else(|| Model::built_in()));

        let values = subtree::values(&subtree::positions(&nodes), self.scoring, |position| {
            match model.zip(as_othello(position)) {
                Some((model, board)) => model.predict(board).black_score,
                None => subtree::random_playouts(position, self.scoring, context.seed),
            }
        });
        let estimates = if model.is_some() { "a model's prediction" } else { "the mean of random games" };
        let figure = Drawing { nodes: &nodes, values: &values, selected, estimates }.figure();
        Picture::create(&self.out, context.force)?.save(&figure)?;
        let json = json!({ "nodes": nodes.len(), "file": self.out.to_string_lossy() });
        context
            .console
            .result(&json, &format!("{} in {}\n", counted(nodes.len() as u64, "node"), shown(&self.out)))
    }
}
