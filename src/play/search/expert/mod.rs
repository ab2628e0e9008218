//! `expert`: iterative deepening over the selective search, and then the solver at rising confidence.

mod limit;
mod line;
mod root;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

pub use limit::Limit;

use self::root::{Root, RootMove};
use super::endgame::NullWindowSearch;
use super::selective::{LeafEvaluator, SelectiveSearch};
use super::transposition::{Effort, Memory};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::Simd;
use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::rules::game::{Square, Stop};
use crate::rules::othello::Board;

/// A stage that starts later than this share of the limit would seldom get far enough to matter.
const LAST_START: f64 = 0.6;

/// An evaluation, and how long to search with it.
#[derive(Clone)]
pub struct Expert {
    evaluator: Arc<LeafEvaluator>,
    pub limit: Limit,
    pub threads: usize,
}

impl fmt::Debug for Expert {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Expert").field("limit", &self.limit).field("threads", &self.threads).finish()
    }
}

/// What one expert remembers of a game, which makes its later searches quicker. A memory that was
/// kept any longer would make its moves depend on what else the thread had played.
#[derive(Default)]
pub struct GameTable {
    memory: Option<Memory>,
    table_bytes: usize,
}

impl GameTable {
    fn of_at_least(&mut self, table_bytes: usize) -> &Memory {
        if self.table_bytes < table_bytes {
            *self = Self { memory: Memory::new(table_bytes), table_bytes };
        }
        self.memory.as_ref().expect("a table of a few megabytes")
    }
}

/// What is wanted of a position in which there is a move.
#[derive(Clone, Copy)]
pub struct Query {
    pub board: Board,
    /// How many of the best moves are to be valued. At least one.
    pub lines: usize,
    /// A move that is valued whatever its rank.
    pub also: Option<Square>,
    /// Whether to find the line that follows each of them.
    pub with_lines: bool,
}

impl Query {
    pub fn best_move(board: &Board) -> Self {
        Self { board: *board, lines: 1, also: None, with_lines: false }
    }

    pub fn all_moves(board: &Board) -> Self {
        Self { lines: board.moves().len(), ..Self::best_move(board) }
    }
}

/// It is called after each stage of a search, and may ask what that found. Asking takes time.
pub type Listener<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> SearchResult);

/// What a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchResult {
    /// The moves that were asked for, best first.
    pub moves: Vec<MoveValue>,
    pub nodes: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MoveValue {
    pub square: Square,
    /// The final lead that the mover expects, with the empty squares given to the winner.
    pub discs: f64,
    /// In plies.
    pub depth: u8,
    /// Whether the search reached the end of the game, and left nothing out.
    pub exact: bool,
    /// This move and those expected to follow, if they were asked for. Passes are left out.
    pub line: Vec<Square>,
}

impl SearchResult {
    pub fn best(&self) -> &MoveValue {
        &self.moves[0]
    }
}

impl Expert {
    /// On one thread.
    pub fn new(evaluator: Arc<LeafEvaluator>, limit: Limit) -> Self {
        Self { evaluator, limit, threads: 1 }
    }

    pub fn on_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The same evaluation, with another limit.
    pub fn with_limit(&self, limit: Limit) -> Self {
        Self { limit, ..self.clone() }
    }

    /// Whether a position and a memory decide its answer.
    pub fn is_deterministic(&self) -> bool {
        self.limit.time.is_none() && self.threads == 1
    }

    /// Roughly how many CPU seconds one side takes over a game.
    pub fn seconds_per_game(&self) -> f64 {
        self.limit.seconds_per_game() * self.threads as f64
    }

    /// Searches until its limit. It fails only if it is cancelled.
    pub fn answer(&self, query: Query, memory: &mut GameTable, control: &Control) -> Result<SearchResult> {
        let result = self.search(query, memory, control.simd(), &|| control.is_cancelled());
        control.stop_if_cancelled().map(|()| result)
    }

    /// Searches until its limit or `stop`, and gives the best that it knows by then.
    pub fn search(&self, query: Query, memory: &mut GameTable, simd: Simd, stop: Stop) -> SearchResult {
        self.search_reporting(query, memory, simd, stop, None)
    }

    /// As [`search`](Self::search), telling of each stage.
    pub fn search_reporting(
        &self,
        query: Query,
        memory: &mut GameTable,
        simd: Simd,
        stop: Stop,
        mut listener: Option<Listener>,
    ) -> SearchResult {
        debug_assert!(!query.board.moves().is_empty() && query.lines >= 1);
        let evaluator = &*self.evaluator;
        let started = Instant::now();
        let memory = memory.of_at_least(self.limit.table_bytes());
        let limit = self.limit.at(Discs::of(&query.board));
        let stages = limit.stages(Discs::of(&query.board));
        let is_done = AtomicBool::new(false);
        let stop =
            || is_done.load(Relaxed) || limit.time.is_some_and(|time| started.elapsed() >= time) || stop();
        let new_root = || {
            let mut midgame = SelectiveSearch::new(evaluator, memory, simd, &stop);
            midgame.most_nodes = limit.nodes.unwrap_or(u64::MAX);
            Root::new(NullWindowSearch::new(midgame), query)
        };
        memory.table.next_position();

        thread::scope(|scope| {
            for helper in 1..self.threads {
                let stages = &stages;
                scope.spawn(move || help(new_root(), stages, helper));
            }
            let mut root = new_root();
            let mut settled = root.moves.clone();
            for &effort in &stages {
                let is_complete = root.search_all(effort).is_some();
                // Several values can be compared only if one stage gave them all.
                if is_complete || (query.lines == 1 && query.also.is_none()) {
                    settled.clone_from(&root.moves);
                }
                if !is_complete {
                    break;
                }
                if let Some(listen) = &mut listener {
                    listen(&mut || result_of(&mut root, query, &settled));
                }
                let used_nodes =
                    limit.nodes.map_or(0.0, |most| root.search.weighed_nodes() as f64 / most as f64);
                let used_time = limit.time.map_or(0.0, |time| started.elapsed().div_duration_f64(time));
                if used_nodes.max(used_time) > LAST_START {
                    break;
                }
            }
            let result = result_of(&mut root, query, &settled);
            is_done.store(true, Relaxed);
            result
        })
    }
}

/// Lazy SMP: a helper searches the same position, and all that it gives is what it leaves in the
/// table. It takes the moves in another order, so as to be elsewhere in the tree.
fn help(mut root: Root, stages: &[Effort], helper: usize) {
    for &effort in stages {
        let later = &mut root.moves[1..];
        if !later.is_empty() {
            later.rotate_left(helper % later.len());
        }
        if root.search_all(effort).is_none() {
            return;
        }
    }
}

fn result_of(root: &mut Root, query: Query, ranked: &[RootMove]) -> SearchResult {
    let nodes = root.search.weighed_nodes();
    // A search that has used up its nodes must still prove its line.
    let most_nodes = std::mem::replace(&mut root.search.midgame.most_nodes, u64::MAX);
    let mut moves = Vec::new();
    for (rank, &root_move) in ranked.iter().enumerate() {
        if rank < query.lines || query.also == Some(root_move.square) {
            moves.push(MoveValue {
                square: root_move.square,
                discs: f64::from(root_move.value) / f64::from(DISC),
                depth: root_move.effort.depth,
                exact: root_move.effort == Effort::exact(Discs::of(&query.board)),
                line: if query.with_lines { line::line(root, &query.board, root_move) } else { Vec::new() },
            });
        }
    }
    root.search.midgame.most_nodes = most_nodes;
    SearchResult { moves, nodes }
}
