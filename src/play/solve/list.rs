//! Solving a list of positions, each by the best solver for its game.

use std::time::{Duration, Instant};

use super::estimate::Estimate;
use super::root::{Analysis, EndgameSolver, ScoreBounds};
use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::base::workload::Workload;
use crate::play::eval::{Accumulator, DISC};
use crate::play::model::SearchModel;
use crate::play::search::any_game::{GameSolver, Scoring, check_solvable};
use crate::play::search::endgame;
use crate::play::search::midgame::{MidgameSearch, Valued};
use crate::rules::game::{NEVER, Rules, Stop, until_cancelled};
use crate::rules::othello::Board;
use crate::rules::small::rulebook::{AnyGame, GamePosition, with_start};

pub const MAX_TABLE_MEGABYTES: u32 = 262_144;

/// A position that should take longer than this starts with a warning.
const LONG_SECONDS: f64 = 600.0;

/// The default table grows with the work. One that is larger than it need be only misses the caches.
const MEGABYTES_PER_SECOND: f64 = 6.0;
const SMALLEST_TABLE: f64 = 4.0;
const LARGEST_TABLE: f64 = 512.0;

/// How far ahead a wipe-out is looked for, in a position that would otherwise take long.
const WIPE_OUT_DEPTH: u8 = 6;

#[derive(Clone, Copy)]
pub struct SolveOptions {
    pub all_moves: bool,
    /// In seconds, for each position.
    pub time_limit: Option<f64>,
    /// In megabytes.
    pub table_size: Option<u32>,
}

impl SolveOptions {
    /// Checks all the positions, and then hands `receive` each one's analysis as it is found.
    pub fn solve_each(
        self,
        positions: &[GamePosition],
        control: &Control,
        receive: &mut dyn FnMut(GamePosition, Analysis) -> Result<()>,
    ) -> Result<()> {
        self.weigh(positions, control)?.announce_hours(control);
        let mut solved = 0;
        control.start("Solving", positions.len() as u64);
        let mut report = |analysis| {
            receive(positions[solved], analysis)?;
            solved += 1;
            control.advance(1);
            Ok(())
        };
        for run in positions.chunk_by(|one, next| one.game == next.game) {
            match run[0].game {
                AnyGame::Othello => self.solve_boards(run, control, &mut report)?,
                game => with_start!(game, |start| self.solve_small(start, run, control, &mut report))?,
            }
        }
        Ok(())
    }

    /// The work of solving the positions, unless any is refused.
    fn weigh(self, positions: &[GamePosition], control: &Control) -> Result<Workload> {
        let mut workload = Workload {
            subject: "this search",
            cpu_seconds: 0.0,
            advice: message!(
                "give an endgame with {}, {} or a file, or {} for an estimate",
                "moves",
                "board",
                "time_limit"
            ),
        };
        for position in positions {
            control.stop_if_cancelled()?;
            workload.cpu_seconds += match position.game {
                AnyGame::Othello => self.seconds_for(&position.typed(&Board::START), control),
                _ if self.time_limit.is_some() || self.table_size.is_some() => {
                    return Err(Error::Invalid(message!(
                        "{} and {} apply only to othello",
                        "time_limit",
                        "table_size"
                    )));
                }
                game => with_start!(game, |start| {
                    let position = position.typed(&start);
                    check_solvable(&position)?;
                    if position.final_score().is_some() { 0.0 } else { position.seconds_to_solve() }
                }),
            };
            // Whoever gives a time limit has said how long the work may take.
            if self.time_limit.is_none() {
                workload.refuse_years()?;
            }
        }
        Ok(workload)
    }

    /// Roughly how long one position keeps the threads busy.
    fn cpu_seconds(self, empties: usize, threads: usize) -> f64 {
        let seconds = endgame::seconds_to_solve(empties);
        self.time_limit.map_or(seconds, |limit| seconds.min(limit * threads as f64))
    }

    /// Clearing a table takes time too, so it is no larger than the time limit lets the search fill.
    pub(super) fn table_megabytes(self, empties: usize, threads: usize) -> u32 {
        let filled = self.cpu_seconds(empties, threads) * MEGABYTES_PER_SECOND;
        self.table_size.unwrap_or(filled.clamp(SMALLEST_TABLE, LARGEST_TABLE) as u32)
    }

    fn seconds_for(self, board: &Board, control: &Control) -> f64 {
        let seconds = self.cpu_seconds(squares_left(board), rayon::current_num_threads());
        if self.time_limit.is_some() {
            return seconds;
        }
        // A forced wipe-out is proved at once, however many squares are empty.
        let mut search = MidgameSearch::new(&SearchModel::built_in().evaluator, control.simd(), NEVER);
        let is_wipe_out = seconds > LONG_SECONDS
            && search
                .value(&Accumulator::new(*board), WIPE_OUT_DEPTH)
                .is_some_and(|value| value.abs() == 64 * DISC);
        if is_wipe_out { 0.0 } else { seconds }
    }

    fn solve_boards(
        self,
        positions: &[GamePosition],
        control: &Control,
        report: &mut dyn FnMut(Analysis) -> Result<()>,
    ) -> Result<()> {
        let boards = || positions.iter().map(|position| position.typed(&Board::START));
        let empties = boards().map(|board| squares_left(&board)).fold(0, usize::max);
        if self.time_limit.is_none() && endgame::seconds_to_solve(empties) > LONG_SECONDS {
            let advice = message!("{} gives an estimate sooner", "time_limit");
            control.note(&format!("warning: {empties} empty squares may take very long to solve; {advice}"));
        }
        let solver =
            EndgameSolver::new(self.table_megabytes(empties, rayon::current_num_threads()) as usize)?;
        for board in boards() {
            let deadline = self.time_limit.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds));
            let stop =
                || control.is_cancelled() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            let estimate = match self.time_limit {
                Some(seconds) => Estimate::new(&board, self.all_moves, seconds, control)?,
                None => None,
            };
            let mut analysis = solver.analyse(&board, self.all_moves, control.simd(), &stop);
            control.stop_if_cancelled()?;
            if let Some(estimate) = estimate {
                estimate.complete(&mut analysis);
            }
            report(analysis)?;
        }
        Ok(())
    }

    fn solve_small<G: Rules>(
        self,
        start: G,
        positions: &[GamePosition],
        control: &Control,
        report: &mut dyn FnMut(Analysis) -> Result<()>,
    ) -> Result<()> {
        let mut solver = GameSolver::new(Scoring::Exact);
        for position in positions {
            report(until_cancelled(control, |stop| {
                self.analyse(&mut solver, &position.typed(&start), stop)
            })?)?;
        }
        Ok(())
    }

    fn analyse<G: Rules>(self, solver: &mut GameSolver<G>, position: &G, stop: Stop) -> Option<Analysis> {
        let nodes_before = solver.nodes;
        let solution = solver.solve(position, stop)?;
        let mut moves = Vec::new();
        if self.all_moves {
            for square in position.legal_moves() {
                let score = -solver.value(&position.place(square), stop)?;
                moves.push(Valued { square, value: ScoreBounds::exact(score) });
            }
        }
        let nodes = solver.nodes - nodes_before;
        Some(Analysis {
            score: ScoreBounds::exact(solution.score),
            best: solution.best,
            moves,
            nodes,
            estimate_depth: None,
        })
    }
}

/// The empty squares, or none once the game is over.
fn squares_left(board: &Board) -> usize {
    if board.final_score().is_some() { 0 } else { board.empties().len() }
}
