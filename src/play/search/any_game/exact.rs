//! Exact values, by principal variation search with a transposition table.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::{INFINITY, MoveList, highest, sort_moves};
use crate::base::error::{Error, Result, find_named};
use crate::rules::game::{Next, OwnSolver, Rules, Solution, Square, Squares, Stop};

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
        match self {
            Self::Plain => "plain",
            Self::Shortest => "shortest",
            Self::Exact => "exact",
        }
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
    let open = position.open().len();
    if open <= G::SOLVABLE || position.final_score().is_some() {
        return Ok(());
    }
    let rules = position.name();
    let most = G::SOLVABLE;
    Err(Error::invalid(format!(
        "in {rules} this takes up to {most} empty squares, and this position has {open}"
    )))
}

/// The lowest and the highest value that a position may have.
#[derive(Clone, Copy)]
struct ValueBounds {
    low: i32,
    high: i32,
}

/// Solves any game. Values are for the side to move, and `None` if the search was stopped, or
/// went over its limit of nodes.
pub struct GameSolver<G> {
    scoring: Scoring,
    transpositions: FxHashMap<G, ValueBounds>,
    pub nodes: u64,
    pub node_limit: u64,
}

impl<G: Rules> GameSolver<G> {
    pub fn new(scoring: Scoring) -> Self {
        Self { scoring, transpositions: FxHashMap::default(), nodes: 0, node_limit: u64::MAX }
    }

    /// A game's own solver tells who wins, but not how soon.
    fn own_solver(&self) -> Option<OwnSolver<G>> {
        G::OWN_SOLVER.filter(|_| self.scoring != Scoring::Shortest)
    }

    pub fn value(&mut self, position: &G, stop: Stop) -> Option<i32> {
        if self.own_solver().is_some() {
            Some(self.solve(position, stop)?.score)
        } else {
            self.search(position, -INFINITY, INFINITY, stop)
        }
    }

    pub fn solve(&mut self, position: &G, stop: Stop) -> Option<Solution> {
        if let Some(solve) = self.own_solver() {
            let solution = solve(position, stop)?;
            self.nodes += solution.nodes;
            return Some(solution);
        }
        let nodes_before = self.nodes;
        let score = self.search(position, -INFINITY, INFINITY, stop)?;
        let mut best = None;
        for square in position.legal_moves() {
            if -self.search(&position.place(square), -score, 1 - score, stop)? >= score {
                best = Some(square);
                break;
            }
        }
        Some(Solution { score, best, nodes: self.nodes - nodes_before })
    }

    /// Fail-soft: a value outside the window is a bound on the true one.
    fn search(&mut self, position: &G, alpha: i32, beta: i32, stop: Stop) -> Option<i32> {
        debug_assert!(alpha < beta, "window {alpha}..{beta}");
        self.nodes += 1;
        if self.nodes > self.node_limit {
            return None;
        }
        let mut moves = match position.next() {
            Next::Over { black_score } => return Some(self.scoring.value(position, black_score)),
            Next::Pass => return Some(-self.search(&position.pass(), -beta, -alpha, stop)?),
            Next::Moves(moves) => MoveList::new(moves),
        };
        if position.open().len() < WORTH_KEEPING {
            return self.search_moves(position, moves.as_mut(), alpha, beta, stop);
        }

        let unknown = ValueBounds { low: -INFINITY, high: INFINITY };
        let mut known = self.transpositions.get(position).copied().unwrap_or(unknown);
        if known.low >= beta || known.low == known.high {
            return Some(known.low);
        } else if known.high <= alpha {
            return Some(known.high);
        } else if stop() {
            return None;
        }
        let alpha = alpha.max(known.low);
        let beta = beta.min(known.high);
        sort_moves(moves.as_mut(), |square| -position.place(square).promise());
        let best = self.search_moves(position, moves.as_mut(), alpha, beta, stop)?;

        if best > alpha {
            known.low = best;
        }
        if best < beta {
            known.high = best;
        }
        if self.transpositions.len() >= MAX_KNOWN {
            self.transpositions.clear();
        }
        self.transpositions.insert(*position, known);
        Some(best)
    }

    fn search_moves(
        &mut self,
        position: &G,
        moves: &[Square],
        mut alpha: i32,
        beta: i32,
        stop: Stop,
    ) -> Option<i32> {
        let mut best = -INFINITY;
        for (index, &square) in moves.iter().enumerate() {
            let child = position.place(square);
            // After the first move, a null window is enough to show that a move is no better.
            let is_scout = index > 0;
            let ceiling = if is_scout { alpha + 1 } else { beta };
            let mut value = -self.search(&child, -ceiling, -alpha, stop)?;
            if is_scout && alpha < value && value < beta {
                value = -self.search(&child, -beta, -value, stop)?;
            }
            best = best.max(value);
            alpha = alpha.max(value);
            if best >= beta {
                break;
            }
        }
        Some(best)
    }
}

/// Moves that keep the exact value: all of them, or in a game with its own solver one that wins.
/// `None` if the search was stopped.
pub fn perfect_moves<G: Rules>(position: &G, stop: Stop) -> Option<Squares> {
    if let Some(solve) = G::OWN_SOLVER {
        let solution = solve(position, stop)?;
        let is_won = solution.score > 0;
        return Some(if is_won { solution.best.into_iter().collect() } else { position.legal_moves() });
    }
    let mut solver = GameSolver::new(Scoring::Exact);
    let mut values = [0; 64];
    for square in position.legal_moves() {
        values[usize::from(square.index())] = -solver.value(&position.place(square), stop)?;
    }
    Some(highest(position.legal_moves(), |square| values[usize::from(square.index())]))
}
