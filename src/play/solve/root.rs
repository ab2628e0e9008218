//! Exact scores by MTD(f): a run of null-window searches that starts from a search's estimate.

use std::cell::OnceCell;

use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::play::model::Model;
use crate::play::model::SearchModel;
use crate::play::search::endgame::MAX_SCORE;
use crate::play::search::endgame::NullWindowSearch;
use crate::play::search::midgame::{MidgameSearch, TopMoves, Valued};
use crate::play::search::selective::SelectiveSearch;
use crate::play::search::transposition::{INFINITY, Memory};
use crate::rules::game::{Game, NEVER, Next, Rules, Square, Squares, Stop};
use crate::rules::othello::Board;

/// The table of each thread that solves many small endings.
const LOCAL_MEGABYTES: usize = 4;

/// The guess looks a ply deeper for each two empty squares over this, up to a limit.
const GUESS_DEEPENS_FROM: usize = 10;
const DEEPEST_GUESS: usize = 10;
/// The depth of the guess that stands in for one that was stopped.
const QUICK_GUESS: u8 = 4;

/// The search for the first target stops this many plies short of the end, and at a limit.
const FIRST_TARGET_GAP: usize = 10;
const DEEPEST_FIRST_TARGET: usize = 12;

pub struct EndgameSolver {
    memory: Memory,
    parallel: bool,
}

/// What is known of a final score, for the side to move at the root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoreBounds {
    pub low: i32,
    pub high: i32,
    guess: i32,
}

impl ScoreBounds {
    pub fn exact(score: i32) -> Self {
        Self { low: score, high: score, guess: score }
    }

    fn guessed(value: i32) -> Self {
        // With the empty squares given to the winner, every score is even.
        Self { low: -MAX_SCORE, high: MAX_SCORE, guess: 2 * (value + DISC).div_euclid(2 * DISC) }
    }

    /// Takes another search's value, in discs, which may be proved.
    pub(super) fn take_estimate(&mut self, discs: f64, is_exact: bool) {
        self.guess = 2 * (discs / 2.0).round() as i32;
        if is_exact {
            *self = Self::exact(self.guess);
        }
    }

    fn for_opponent(self) -> Self {
        Self { low: -self.high, high: -self.low, guess: -self.guess }
    }

    pub fn is_exact(self) -> bool {
        self.low == self.high
    }

    /// The score, if it is exact.
    pub fn proven(self) -> Option<i32> {
        self.is_exact().then_some(self.low)
    }

    /// The score if it is exact, and otherwise an estimate.
    pub fn value(self) -> i32 {
        self.guess.clamp(self.low, self.high)
    }

    /// Takes in the result of testing whether the score reaches `target`.
    fn tighten(&mut self, target: i32, bound: i32) {
        if bound >= target {
            self.low = bound;
        } else {
            self.high = bound;
        }
        debug_assert!(self.low <= self.high, "{self:?}");
    }

    /// Tests targets until the bounds meet or a test is stopped. `test` gives a bound on the same
    /// side of its target as the score.
    fn narrow(&mut self, mut test: impl FnMut(i32) -> Option<i32>) {
        while !self.is_exact() {
            let target = self.value().max(self.low + 2);
            let Some(bound) = test(target) else { return };
            self.tighten(target, bound);
        }
    }
}

pub struct Analysis {
    pub score: ScoreBounds,
    /// Of equally good moves, the one that the model likes best, so the threads do not change it.
    pub best: Option<Square>,
    /// In square order. They are all exact only if that was asked for.
    pub moves: Vec<Valued<ScoreBounds>>,
    /// Those of the guess are counted only if the answer rests on it, because time ran out.
    pub nodes: u64,
    /// Of the search behind whatever is not exact, if there was a time limit.
    pub estimate_depth: Option<u8>,
}

impl EndgameSolver {
    /// A solver that uses all of rayon's threads.
    pub fn new(megabytes: usize) -> Result<Self> {
        match megabytes.max(1).checked_mul(1 << 20).and_then(Memory::new) {
            Some(memory) => Ok(Self { memory, parallel: true }),
            None => Err(Error::failed(format!("there is no memory for a table of {megabytes} MB"))),
        }
    }

    /// Lends this thread's own solver, for work that is already spread over the threads.
    pub fn local<T>(work: impl FnOnce(&Self) -> T) -> T {
        thread_local!(static SOLVER: OnceCell<EndgameSolver> = const { OnceCell::new() });
        let new =
            || Self { memory: Memory::new(LOCAL_MEGABYTES << 20).expect("a small table"), parallel: false };
        SOLVER.with(|solver| work(solver.get_or_init(new)))
    }

    /// Every move that reaches the exact score, or `None` if it was stopped.
    pub fn best_moves(&self, board: &Board, simd: Simd, stop: Stop) -> Option<TopMoves> {
        let analysis = self.analyse(board, false, simd, stop);
        let score = analysis.score.proven()?;
        let mut search = self.search(simd, stop);
        let mut moves = Squares::EMPTY;
        for mut root_move in analysis.moves {
            if test_move(&mut search, board, &mut root_move, score)? >= score {
                moves |= root_move.square.into();
            }
        }
        Some(TopMoves { moves, value: score })
    }

    /// Solves a position, or as much of it as there is time for.
    pub fn analyse(&self, board: &Board, all_moves: bool, simd: Simd, stop: Stop) -> Analysis {
        match board.next() {
            Next::Moves(_) => self.analyse_moves(board, all_moves, simd, stop),
            Next::Over { .. } => {
                let score = ScoreBounds::exact(Discs::of(board).final_score());
                Analysis { score, best: None, moves: Vec::new(), nodes: 1, estimate_depth: None }
            }
            Next::Pass => {
                let theirs = self.analyse_moves(&board.pass(), false, simd, stop);
                Analysis { score: theirs.score.for_opponent(), best: None, moves: Vec::new(), ..theirs }
            }
        }
    }

    fn analyse_moves(&self, board: &Board, all_moves: bool, simd: Simd, stop: Stop) -> Analysis {
        debug_assert!(!board.moves().is_empty());
        self.memory.table.next_position();
        let guess = || Guess::new(board, simd, stop);
        let begin = || {
            let mut search = self.search(simd, stop);
            (first_target(&mut search.midgame, board), search)
        };
        let (Guess { mut moves, nodes: guess_nodes }, (target, mut search)) =
            if self.parallel { rayon::join(guess, begin) } else { (guess(), begin()) };
        let mut score = target.unwrap_or(moves[0].value);
        let mut best = moves[0].square;
        score.narrow(|target| {
            let mut highest = -MAX_SCORE;
            for root_move in &mut moves {
                highest = highest.max(test_move(&mut search, board, root_move, target)?);
                if highest >= target {
                    best = root_move.square;
                    break;
                }
            }
            Some(highest)
        });
        for root_move in &mut moves {
            root_move.value.high = root_move.value.high.min(score.high);
            if all_moves {
                // The copy only chooses the targets: each test tightens the move's own bounds too.
                let mut targets = root_move.value;
                targets.narrow(|target| test_move(&mut search, board, root_move, target));
            }
        }
        moves.sort_by_key(|root_move| root_move.square);
        let nodes = if score.is_exact() { search.nodes() } else { search.nodes() + guess_nodes };
        Analysis { score, best: Some(best), moves, nodes, estimate_depth: None }
    }

    fn search<'a>(&'a self, simd: Simd, stop: Stop<'a>) -> NullWindowSearch<'a> {
        let midgame = SelectiveSearch::new(Model::expert_evaluator(), &self.memory, simd, stop);
        let mut search = NullWindowSearch::new(midgame);
        search.parallel = self.parallel;
        search
    }
}

/// A better estimate than the guess, and so fewer tests. `None` if it was stopped, or the ending is too small.
fn first_target(midgame: &mut SelectiveSearch, board: &Board) -> Option<ScoreBounds> {
    let plies = board.empties().len().checked_sub(FIRST_TARGET_GAP).filter(|&plies| plies > 1)?;
    let node = midgame.node(Discs::of(board));
    let value = midgame.search(node, plies.min(DEEPEST_FIRST_TARGET) as u8, -INFINITY, INFINITY)?;
    Some(ScoreBounds::guessed(value))
}

/// A bound on a move's score that is on the same side of `target` as the score. It searches only
/// if the move's bounds do not tell.
fn test_move(
    search: &mut NullWindowSearch,
    board: &Board,
    root_move: &mut Valued<ScoreBounds>,
    target: i32,
) -> Option<i32> {
    let known = &mut root_move.value;
    if known.low < target && target <= known.high {
        let child = Discs::of(&board.place(root_move.square));
        known.tighten(target, -search.search(child, child.moves(), -target)?);
    }
    Some(if known.low >= target { known.low } else { known.high })
}

/// The moves as the built-in `model` ranks them. That order decides among equally good moves, so it never changes.
struct Guess {
    moves: Vec<Valued<ScoreBounds>>,
    nodes: u64,
}

impl Guess {
    fn new(board: &Board, simd: Simd, stop: Stop) -> Self {
        let plies = board.empties().len().saturating_sub(GUESS_DEEPENS_FROM) / 2;
        let mut deep = MidgameSearch::new(&SearchModel::built_in().evaluator, simd, stop);
        let values = deep.move_values(board, plies.clamp(1, DEEPEST_GUESS) as u8);
        let mut nodes = deep.nodes;
        let values = values.unwrap_or_else(|| {
            let mut quick = MidgameSearch::new(&SearchModel::built_in().evaluator, simd, NEVER);
            let values = quick.move_values(board, QUICK_GUESS).expect("nothing stops it");
            nodes += quick.nodes;
            values
        });
        let guessed = |Valued { square, value }| Valued { square, value: ScoreBounds::guessed(value) };
        Self { moves: values.into_iter().map(guessed).collect(), nodes }
    }
}
