//! `solve`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::value_parser;
use serde_json::{Map, Value, json};

use super::{OnAnyGame, PositionArgs};
use crate::app::cli::Context;
use crate::app::cli::args::positive;
use crate::base::error::{Error, Result};
use crate::play::any_game::{self, Scoring, check_solvable};
use crate::play::endgame::{self, Analysis, Score};
use crate::report::{counted, duration, signed};
use crate::rules::game::notation::{board_text, diagram};
use crate::rules::game::{Game, Next, Rules, Square};
use crate::rules::othello::{Board, as_othello};

/// A search that should take longer than this starts with a warning.
const LONG_SECONDS: f64 = 600.0;

#[derive(clap::Args)]
pub struct Solve {
    /// A file with one position a line, such as an OBF file [default: the start]
    #[arg(conflicts_with_all = ["moves", "board"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    position: PositionArgs,
    /// Give the score of every move
    #[arg(long)]
    all_moves: bool,
    /// In othello, stop after this long on a position, and give an estimate
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    time_limit: Option<f64>,
    /// In othello, the size of the transposition table [default: from 4 to 512, by the positions]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..=262_144))]
    table_size: Option<u32>,
}

impl OnAnyGame for Solve {
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        let positions = self.position.or_file(start, self.file.as_deref())?;
        let boards: Vec<Board> =
            positions.iter().filter_map(|position| as_othello(position).copied()).collect();
        if !boards.is_empty() {
            return self.solve_othello(context, &boards);
        } else if self.time_limit.is_some() || self.table_size.is_some() {
            return Err(Error::Invalid("--time-limit and --table-size apply only to othello".into()));
        }
        positions.iter().try_for_each(check_solvable)?;
        let mut solver = any_game::Solver::new(Scoring::Exact);
        self.answer_each(context, &positions, |position| {
            let (before, solution) = (solver.nodes, solver.solve(position));
            let wanted = position.legal_moves().filter(|_| self.all_moves);
            let moves =
                wanted.map(|square| (square, Score::exact(-solver.value(&position.place(square))))).collect();
            Analysis {
                score: Score::exact(solution.score),
                best: solution.best,
                moves,
                nodes: solver.nodes - before,
            }
        })
    }
}

impl Solve {
    fn solve_othello(&self, context: &Context, boards: &[Board]) -> Result<()> {
        let unfinished = boards.iter().filter(|board| !matches!(board.next(), Next::Over { .. }));
        let empties = unfinished.map(|board| board.empties().len()).fold(0, usize::max);
        let seconds = endgame::seconds_to_solve(empties);
        if seconds > LONG_SECONDS {
            let advice = match self.time_limit {
                Some(_) => "expect only an estimate within the time limit",
                None => "press Ctrl-C, or give --time-limit for an estimate",
            };
            let time = duration(seconds);
            context
                .control
                .note(&format!("warning: {empties} empty squares may take {time} to solve; {advice}"));
        }
        // A table that is larger than it need be only misses the caches.
        let megabytes = self.table_size.unwrap_or((seconds * 6.0).clamp(4.0, 512.0) as u32);
        let solver = endgame::Solver::new(megabytes as usize)?;
        self.answer_each(context, boards, |board| {
            let deadline = self.time_limit.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds));
            let stop = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            solver.analyse(board, self.all_moves, context.simd, &stop)
        })
    }

    fn answer_each<G: Rules>(
        &self,
        context: &Context,
        positions: &[G],
        mut solve: impl FnMut(&G) -> Analysis,
    ) -> Result<()> {
        positions.iter().enumerate().try_for_each(|(index, position)| {
            context.control.start("Solving", positions.len() as u64);
            context.control.advance(index as u64);
            let mut analysis = solve(position);
            analysis.moves.retain(|_| self.all_moves);
            let text = format!("{}{}", if index > 0 { "\n" } else { "" }, describe(position, &analysis));
            context.console.result(&self.json(position, &analysis), &text)
        })
    }

    fn json<G: Rules>(&self, position: &G, analysis: &Analysis) -> Value {
        let Analysis { score, moves, nodes, .. } = analysis;
        let exact = score.is_exact() && moves.iter().all(|(_, score)| score.is_exact());
        let mut json = json!({
            "board": board_text(position), "to_move": position.to_move().name(), "best": best_name(position, analysis),
            "score": score.value(), "score_low": score.low, "score_high": score.high, "exact": exact, "nodes": nodes,
        });
        if self.all_moves {
            let entry = |(square, score): &(Square, Score)| (square.to_string(), json!(score.value()));
            json["moves"] = moves.iter().map(entry).collect::<Map<_, _>>().into();
        }
        json
    }
}

fn best_name<G: Rules>(position: &G, analysis: &Analysis) -> Option<String> {
    analysis.best.map(|square| square.to_string()).or((position.next() == Next::Pass).then(|| "pass".into()))
}

fn describe<G: Rules>(position: &G, analysis: &Analysis) -> String {
    let shown = |score: Score| {
        format!("{}{}", if score.is_exact() { "" } else { "~" }, signed(score.value().into(), 0))
    };
    let score_on =
        |square| analysis.moves.iter().find(|scored| scored.0 == square).map(|scored| shown(scored.1));
    let (side, score) = (position.to_move(), analysis.score);
    let mover = format!("{} ({}, to move)", side.name(), G::letter(side));
    let verdict = if score.is_exact() {
        let result = ["loses", "draws", "wins"][(score.low.signum() + 1) as usize];
        format!("With perfect play, {mover} {result}: {}. Best move", shown(score))
    } else {
        let [guess, low, high] = [score.value(), score.low, score.high].map(|score| signed(score.into(), 0));
        format!(
            "Time ran out, so this is an estimate: {mover} scores about {guess}, and from {low} to {high}. Best so far"
        )
    };
    let cut = analysis.moves.iter().any(|(_, score)| !score.is_exact());
    format!(
        "{}\n{verdict}: {}. Searched {}.\n{}",
        diagram(position, 3 + usize::from(cut), score_on),
        best_name(position, analysis).unwrap_or("none, as the game is over".into()),
        counted(analysis.nodes, "node"),
        if cut { "~ marks a move that there was no time to solve.\n" } else { "" },
    )
}
