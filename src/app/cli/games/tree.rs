//! `tree`.

use std::path::PathBuf;

use super::{OnAnyGame, PositionArgs};
use crate::app::cli::Context;
use crate::app::cli::task::Answer;
use crate::base::error::{Error, Result, shown};
use crate::play::model::Model;
use crate::play::search::any_game::Scoring;
use crate::play::small::subtree::{Estimator, Subtree};
use crate::report::draw::counted;
use crate::report::pages::tree::TreeDrawing;
use crate::rules::game::Rules;
use crate::rules::notation;
use crate::rules::othello::as_othello;

#[derive(clap::Args)]
pub struct TreeArgs {
    /// A file with one position or game, or - for standard input [default: the start]
    #[arg(conflicts_with_all = ["moves", "board"])]
    file: Option<PathBuf>,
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

impl OnAnyGame for TreeArgs {
    fn answer<G: Rules>(&self, context: &Context, start: G) -> Result<Answer> {
        if self.model.is_some() && as_othello(&start).is_none() {
            return Err(Error::invalid(format!("models are for othello, not {}", start.name())));
        }
        let model = self.model.as_ref().map(Model::load).transpose()?;
        let estimator = Estimator::for_game(&start, self.scoring, model.as_ref(), context.seed);
        let line = self.position.line(start, self.file.as_deref(), &context.control)?;
        let tree = Subtree::around(&line, self.depth)?;
        let to_selected = match &self.select {
            Some(moves) => notation::line_from(line[0], moves)?,
            None => line,
        };
        let selected = tree
            .find(&to_selected)
            .ok_or_else(|| Error::Invalid("--select names a node that the view does not show".into()))?;

        let values = estimator.values(&tree.positions(), &context.control)?;
        let drawing =
            TreeDrawing { nodes: &tree.nodes, values: &values, selected, estimates: estimator.description() };
        let drawn = drawing.save(&self.out, context.force)?;
        Ok(Answer::new(&drawn, format!("{} in {}\n", counted(drawn.nodes as u64, "node"), shown(&self.out))))
    }
}
