//! Exact values, by alpha-beta with a table of the bounds found so far.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::{INFINITY, MoveList, highest, sort_moves};
use crate::base::error::{Error, Result, find_named};
use crate::rules::game::{Next, Rules, Solution, Squares};

/// The table is emptied at this many positions, which take about 200 MB.
const MAX_KNOWN: usize = 3_500_000;
/// With fewer open squares than this, searching again is cheaper than looking up or sorting.
const WORTH_KEEPING: usize = 6;

/// What a finished game is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scoring {
    /// 1, 0 or -1.
    Plain,
    /// A win is worth one more than the squares left empty, so a quicker one is worth more.
    Shortest,
    /// The margin in Othello, with the empties given to the winner. Elsewhere, as `Plain`.
    Exact,
}

impl Scoring {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Shortest, Self::Exact];

    pub fn name(self) -> &'static str {
        ["plain", "shortest", "exact"][self as usize]
    }

    /// For the side to move in a finished game.
    pub fn value<G: Rules>(self, position: &G, black_score: i32) -> i32 {
        let for_black = match self {
            Self::Plain => black_score.signum(),
            Self::Shortest => black_score.signum() * (1 + position.empties().len() as i32),
            Self::Exact => position.exact_score(black_score),
        };
        position.to_move().sign() * for_black
    }
}

impl FromStr for Scoring {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("scoring", name, Self::ALL.map(|scoring| (scoring.name(), scoring)))
    }
}

pub fn check_solvable<G: Rules>(position: &G) -> Result<()> {
    match position.open().len() {
        open if open > G::SOLVABLE && !matches!(position.next(), Next::Over { .. }) => {
            Err(Error::Invalid(format!(
                "in {} this takes up to {} empty squares, and this position has {open}",
                position.name(),
                G::SOLVABLE
            )))
        }
        _ => Ok(()),
    }
}

pub struct Solver<G> {
    scoring: Scoring,
    /// The lowest and the highest value that each position may have.
    bounds: FxHashMap<G, (i32, i32)>,
    pub nodes: u64,
    /// Past this many nodes the search unwinds, and its values mean nothing.
    pub node_limit: u64,
}

impl<G: Rules> Solver<G> {
    pub fn new(scoring: Scoring) -> Self {
        Self { scoring, bounds: FxHashMap::default(), nodes: 0, node_limit: u64::MAX }
    }

    fn solve_directly(&mut self, position: &G) -> Option<Solution> {
        let solution = if self.scoring == Scoring::Shortest { None } else { position.solve_directly() };
        solution.inspect(|solution| self.nodes += solution.nodes)
    }

    /// For the side to move.
    pub fn value(&mut self, position: &G) -> i32 {
        match self.solve_directly(position) {
            Some(solution) => solution.score,
            None => self.search(position, -INFINITY, INFINITY),
        }
    }

    pub fn solve(&mut self, position: &G) -> Solution {
        let before = self.nodes;
        self.solve_directly(position).unwrap_or_else(|| {
            let score = self.search(position, -INFINITY, INFINITY);
            let mut moves = position.legal_moves();
            let best =
                moves.find(|&square| -self.search(&position.place(square), -score, 1 - score) >= score);
            Solution { score, best, nodes: self.nodes - before }
        })
    }

    fn search(&mut self, position: &G, mut alpha: i32, mut beta: i32) -> i32 {
        self.nodes += 1;
        let mut moves = match position.next() {
            _ if self.nodes > self.node_limit => return 0,
            Next::Over { black_score } => return self.scoring.value(position, black_score),
            Next::Pass => return -self.search(&position.pass(), -beta, -alpha),
            Next::Moves(moves) => MoveList::new(moves),
        };
        let kept = position.open().len() >= WORTH_KEEPING;
        let (low, high) =
            self.bounds.get(position).filter(|_| kept).copied().unwrap_or((-INFINITY, INFINITY));
        if low >= beta || low == high {
            return low;
        } else if high <= alpha {
            return high;
        }
        (alpha, beta) = (alpha.max(low), beta.min(high));
        if kept {
            sort_moves(moves.as_mut(), |square| -position.place(square).promise());
        }

        let mut best = -INFINITY;
        for (index, &square) in moves.as_mut().iter().enumerate() {
            let (child, floor) = (position.place(square), alpha.max(best));
            // After the first move it is enough to show that a move is no better.
            let mut value = -self.search(&child, if index == 0 { -beta } else { -floor - 1 }, -floor);
            if index > 0 && value > floor && value < beta {
                value = -self.search(&child, -beta, -value);
            }
            best = best.max(value);
            if best >= beta {
                break;
            }
        }
        if kept {
            if self.bounds.len() >= MAX_KNOWN {
                self.bounds.clear();
            }
            self.bounds.insert(
                *position,
                (if best > alpha { best } else { low }, if best < beta { best } else { high }),
            );
        }
        best
    }
}

/// Moves that keep the exact value: all of them, or in a game with its own solver one that wins.
pub fn perfect_moves<G: Rules>(position: &G) -> Squares {
    match position.solve_directly() {
        Some(Solution { score: 1.., best, .. }) => best.into_iter().collect(),
        Some(_) => position.legal_moves(),
        None => {
            let mut solver = Solver::new(Scoring::Exact);
            highest(position.legal_moves(), |square| -solver.value(&position.place(square)))
        }
    }
}
