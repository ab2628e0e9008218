//! `solve`.

use std::path::PathBuf;

use serde_json::{Map, json};

use super::{OnAnyGame, PositionArgs};
use crate::cli::Context;
use crate::cli::diagram::diagram;
use crate::error::Result;
use crate::game::notation::board_text;
use crate::game::{Next, Rules, Square};
use crate::progress::Progress;
use crate::report::{counted, signed};
use crate::search::{Scoring, Solver, check_solvable};

#[derive(clap::Args)]
pub struct Solve {
    /// A file with one position a line [default: the start]
    #[arg(conflicts_with_all = ["moves", "board"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    position: PositionArgs,
    /// Give the score of every move
    #[arg(long)]
    all_moves: bool,
}

impl OnAnyGame for Solve {
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        let positions = self.position.or_file(start, self.file.as_deref())?;
        positions.iter().try_for_each(check_solvable)?;
        let mut solver = Solver::new(Scoring::Exact);
        for (index, position) in positions.iter().enumerate() {
            let wanted = position.legal_moves().filter(|_| self.all_moves);
            context.console.start("Solving", 1 + wanted.clone().count() as u64);
            let before = solver.nodes;
            let solution = solver.solve(position);
            let scores = wanted
                .inspect(|_| context.console.advance(1))
                .map(|square| (square, -solver.value(&position.place(square))));
            let (moves, nodes): (Vec<(Square, i32)>, _) = (scores.collect(), solver.nodes - before);

            let best = solution
                .best
                .map(|square| square.to_string())
                .or((position.next() == Next::Pass).then(|| "pass".into()));
            let side = position.to_move();
            let mut json = json!({ "board": board_text(position), "to_move": side.name(), "score": solution.score, "best": best, "exact": true, "nodes": nodes });
            if self.all_moves {
                json["moves"] = moves
                    .iter()
                    .map(|(square, score)| (square.to_string(), json!(score)))
                    .collect::<Map<_, _>>()
                    .into();
            }
            let score_on = |square| {
                moves.iter().find(|scored| scored.0 == square).map(|scored| signed(scored.1.into(), 0))
            };
            let text = format!(
                "{}{}\nWith perfect play, {} ({}, to move) {}: {}. {} Searched {}.\n",
                if index > 0 { "\n" } else { "" },
                diagram(position, 3, score_on),
                side.name(),
                G::letter(side),
                ["loses", "draws", "wins"][(solution.score.signum() + 1) as usize],
                signed(solution.score.into(), 0),
                best.map_or("The game is over.".into(), |best| format!("Best move: {best}.")),
                counted(nodes, "node"),
            );
            context.console.result(&json, &text)?;
        }
        Ok(())
    }
}
