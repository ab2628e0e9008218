//! Exact scores, found by a run of null-window searches that starts from the model's guess.

use std::cell::OnceCell;

use super::search::Endgame;
use super::table::Table;
use super::{NEVER, Stop};
use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::play::eval::{DISC, Evaluator};
use crate::play::midgame::Midgame;
use crate::rules::game::{Game, Next, Rules, Square, Squares};
use crate::rules::othello::Board;

/// The table of each thread that solves many small endings.
const LOCAL_MEGABYTES: usize = 4;

/// The guess looks a ply deeper for each two empty squares over this, up to a limit.
const GUESS_DEEPENS_FROM: usize = 10;
const DEEPEST_GUESS: usize = 10;

pub struct Solver {
    table: Table,
    parallel: bool,
}

/// What is known of a final score, for the side to move at the root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub low: i32,
    pub high: i32,
    guess: i32,
}

impl Score {
    pub fn exact(score: i32) -> Self {
        Self { low: score, high: score, guess: score }
    }

    fn guessed(value: i32) -> Self {
        // With the empty squares given to the winner, every score is even.
        Self { low: -64, high: 64, guess: 2 * (value + DISC).div_euclid(2 * DISC) }
    }

    pub fn is_exact(self) -> bool {
        self.low == self.high
    }

    /// The score if it is exact, and otherwise an estimate.
    pub fn value(self) -> i32 {
        self.guess.clamp(self.low, self.high)
    }

    /// Asks `reaches` for a bound on one side of a score or the other, until the bounds meet.
    fn narrow(&mut self, mut reaches: impl FnMut(i32) -> Option<i32>) -> Option<()> {
        while !self.is_exact() {
            let target = self.value().max(self.low + 2);
            match reaches(target)? {
                bound if bound >= target => self.low = bound,
                bound => self.high = bound,
            }
        }
        Some(())
    }
}

pub struct Analysis {
    pub score: Score,
    /// Of equally good moves, the one that the model likes best, so the threads do not change it.
    pub best: Option<Square>,
    /// In square order. They are all exact only if that was asked for.
    pub moves: Vec<(Square, Score)>,
    pub nodes: u64,
}

impl Solver {
    /// A solver that uses all of rayon's threads.
    pub fn new(megabytes: usize) -> Result<Self> {
        let table = Table::new(megabytes);
        let table = table
            .ok_or_else(|| Error::Failed(format!("there is no memory for a table of {megabytes} MB")))?;
        Ok(Self { table, parallel: true })
    }

    /// Lends this thread's own solver, for work that is already spread over the threads.
    pub fn local<T>(work: impl FnOnce(&Self) -> T) -> T {
        thread_local!(static SOLVER: OnceCell<Solver> = const { OnceCell::new() });
        let new = || Self { table: Table::new(LOCAL_MEGABYTES).expect("a small table"), parallel: false };
        SOLVER.with(|solver| work(solver.get_or_init(new)))
    }

    /// For the side to move.
    pub fn score(&self, board: &Board, simd: Simd) -> i32 {
        self.analyse(board, false, simd, NEVER).score.value()
    }

    /// Every move that reaches the exact score, and that score. `None` if it was stopped.
    pub fn best_moves(&self, board: &Board, simd: Simd, stop: Stop) -> Option<(Squares, i32)> {
        let Analysis { score, moves, .. } = self.analyse(board, false, simd, stop);
        let (score, mut best) = (score.is_exact().then_some(score.low)?, Squares(0));
        for (square, mut known) in moves {
            if reaches(&mut self.endgame(simd, stop), &board.place(square), &mut known, score)? >= score {
                best.0 |= square.bit();
            }
        }
        Some((best, score))
    }

    /// Solves a position, or as much of it as there is time for.
    pub fn analyse(&self, board: &Board, all_moves: bool, simd: Simd, stop: Stop) -> Analysis {
        match board.next() {
            Next::Moves(_) => {}
            Next::Over { black_score } => {
                let score = Score::exact(board.to_move().sign() * board.exact_score(black_score));
                return Analysis { score, best: None, moves: Vec::new(), nodes: 1 };
            }
            Next::Pass => {
                let Analysis { score, nodes, .. } = self.analyse(&board.pass(), false, simd, stop);
                let score = Score { low: -score.high, high: -score.low, guess: -score.guess };
                return Analysis { score, best: None, moves: Vec::new(), nodes };
            }
        }
        self.table.next_position();
        let (mut moves, mut endgame) = (guesses(board, simd, stop), self.endgame(simd, stop));
        let (mut score, mut best) = (moves[0].1, moves[0].0);
        score.narrow(|target| {
            let mut highest = -64;
            for (square, known) in &mut moves {
                highest = highest.max(reaches(&mut endgame, &board.place(*square), known, target)?);
                if highest >= target {
                    best = *square;
                    break;
                }
            }
            Some(highest)
        });
        for (square, known) in &mut moves {
            known.high = known.high.min(score.high);
            if all_moves {
                let mut narrowed = *known;
                narrowed.narrow(|target| reaches(&mut endgame, &board.place(*square), known, target));
            }
        }
        moves.sort_by_key(|&(square, _)| square);
        Analysis { score, best: Some(best), moves, nodes: endgame.nodes }
    }

    fn endgame<'a>(&'a self, simd: Simd, stop: Stop<'a>) -> Endgame<'a> {
        Endgame { table: &self.table, simd, parallel: self.parallel, stop, nodes: 0 }
    }
}

/// A bound on the score of the move that led to `child`, on the same side of `target` as the score.
fn reaches(endgame: &mut Endgame, child: &Board, known: &mut Score, target: i32) -> Option<i32> {
    if (known.low + 1..=known.high).contains(&target) {
        match -endgame.search([child.mover, child.waiter], child.moves().0, -target)? {
            bound if bound >= target => known.low = bound,
            bound => known.high = bound,
        }
    }
    Some(if known.low >= target { known.low } else { known.high })
}

/// The moves as the model ranks them, from the deepest search that finishes.
fn guesses(board: &Board, simd: Simd, stop: Stop) -> Vec<(Square, Score)> {
    let deepest =
        (board.empties().len().saturating_sub(GUESS_DEEPENS_FROM) / 2).clamp(1, DEEPEST_GUESS) as u8;
    let search = |depth, stop| Midgame::new(Evaluator::built_in(), simd, stop).move_values(board, depth);
    let values = search(deepest, stop).or_else(|| search(4, NEVER)).expect("nothing stops the second search");
    values.into_iter().map(|(square, value)| (square, Score::guessed(value))).collect()
}
