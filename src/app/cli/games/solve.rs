//! `solve`.

use std::path::PathBuf;

use super::{PositionArgs, Ruled};
use crate::app::cli::Context;
use crate::app::cli::task::Answer;
use crate::app::operations::solve::{GamePosition, SolveRequest, Solved, solve_each};
use crate::base::error::Result;
use crate::report::draw::{counted, signed};
use crate::rules::game::Rules;
use crate::rules::notation::diagram;
use crate::rules::small::rulebook::with_start;

#[derive(clap::Args)]
pub struct SolveArgs {
    /// A file of positions or games, such as an OBF file, or - for standard input [default: the start]
    #[arg(conflicts_with_all = ["moves", "board"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    options: SolveRequest,
}

impl Ruled<SolveArgs> {
    /// Prints each position as soon as it is solved.
    pub(super) fn print_each(&self, context: &Context) -> Result<()> {
        with_start!(self.rules, |start| self.print_each_of(context, start))
    }

    fn print_each_of<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        let args = &self.command;
        let positions = args.position.read(start, args.file.as_deref(), &context.control)?;
        let positions: Vec<_> =
            positions.iter().map(|position| GamePosition::new(self.rules, position)).collect();
        let request = SolveRequest { positions, ..args.options.clone() };

        let mut printed = 0;
        solve_each(&request, &context.control, |solved| {
            let gap = if printed > 0 { "\n" } else { "" };
            let text = format!("{gap}{}", describe(&solved.position.typed(&start), &solved));
            context.console.answer(Answer::new(&solved, text))?;
            // Printing clears the progress bar, so it is put back.
            context.control.start("Solving", request.positions.len() as u64);
            context.control.advance(printed);
            printed += 1;
            Ok(())
        })
    }
}

fn describe<G: Rules>(position: &G, solved: &Solved) -> String {
    let points = |score: i32| signed(score.into(), 0);
    let moves = solved.moves.as_deref().unwrap_or_default();
    let has_estimates = moves.iter().any(|scored| !scored.exact);
    let score_on = |square| {
        let scored = moves.iter().find(|scored| scored.square == square)?;
        Some(format!("{}{}", if scored.exact { "" } else { "~" }, points(scored.score)))
    };
    let board = diagram(position, if has_estimates { 4 } else { 3 }, score_on);

    let mover = format!("{} ({}, to move)", position.to_move().name(), G::letter(position.to_move()));
    let score = points(solved.score);
    let verdict = if solved.score_low == solved.score_high {
        let result = match solved.score {
            ..0 => "loses",
            0 => "draws",
            1.. => "wins",
        };
        format!("With perfect play, {mover} {result}: {score}. Best move")
    } else {
        let range = format!("from {} to {}", points(solved.score_low), points(solved.score_high));
        let depth = solved.depth.map(|depth| format!(" from depth {depth}")).unwrap_or_default();
        format!(
            "Time ran out, so this is an estimate{depth}: {mover} scores about {score}, and {range}. Best so far"
        )
    };
    let best = solved.best_name().unwrap_or("none, as the game is over".into());
    let key = if has_estimates { "~ marks a move that there was no time to solve.\n" } else { "" };
    format!("{board}\n{verdict}: {best}. Searched {}.\n{key}", counted(solved.nodes, "node"))
}
