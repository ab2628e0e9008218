//! Counts the nodes that alpha-beta visits under each way of ordering the moves.
//!
//! The search has no table, starts with an infinite window, and cuts when alpha reaches beta.
//! Every call is a node, the root, passes and leaves included.

use super::alpha_beta::{Guide, alpha_beta};
use super::{INFINITY, Scoring, Solver, sort_moves};
use crate::rules::game::{Next, Rules, Square};

pub enum Ordering<'a, G> {
    /// Square order, with no pruning.
    Minimax,
    /// Square order.
    Natural,
    /// The first move with the exact value is swapped to the front.
    BestFirst,
    /// A stable sort by exact value, the worst for the mover first.
    WorstFirst,
    /// The first move that looks most promising is swapped to the front.
    Heuristic,
    /// A stable sort by the opponent's number of replies.
    FewestReplies,
    /// The move that this gives is swapped to the front.
    Chosen(&'a (dyn Fn(&G) -> Option<Square> + Sync)),
}

impl<G> Ordering<'_, G> {
    pub fn built_in() -> [(&'static str, Self); 6] {
        [
            ("minimax", Self::Minimax),
            ("natural", Self::Natural),
            ("best-first", Self::BestFirst),
            ("worst-first", Self::WorstFirst),
            ("heuristic", Self::Heuristic),
            ("fewest-replies", Self::FewestReplies),
        ]
    }
}

/// The nodes visited, and the value found. `None` if that takes more than `limit` nodes, those of
/// the separate search for exact values included.
pub fn count_nodes<G: Rules>(
    position: &G,
    ordering: &Ordering<G>,
    scoring: Scoring,
    limit: u64,
) -> Option<(u64, i32)> {
    let mut counter = Counter { ordering, scoring, nodes: 0, solver: Solver::new(scoring) };
    counter.solver.node_limit = limit;
    let value = alpha_beta(&mut counter, position, u8::MAX, -INFINITY, INFINITY);
    (!counter.is_spent()).then_some((counter.nodes, value))
}

struct Counter<'a, G> {
    ordering: &'a Ordering<'a, G>,
    scoring: Scoring,
    nodes: u64,
    solver: Solver<G>,
}

impl<G> Counter<'_, G> {
    fn is_spent(&self) -> bool {
        self.nodes + self.solver.nodes > self.solver.node_limit
    }
}

impl<G: Rules> Guide<G> for Counter<'_, G> {
    fn visit(&mut self, position: &G, next: Next, _: u8) -> Option<i32> {
        self.nodes += 1;
        match next {
            Next::Over { black_score } => Some(self.scoring.value(position, black_score)),
            _ => self.is_spent().then_some(0),
        }
    }

    fn order(&mut self, position: &G, moves: &mut [Square], _: u8) {
        let mut exact = |square| -self.solver.value(&position.place(square));
        let first = match self.ordering {
            _ if moves.len() == 1 => return,
            Ordering::Minimax | Ordering::Natural => return,
            Ordering::WorstFirst => return sort_moves(moves, exact),
            Ordering::FewestReplies => {
                return sort_moves(moves, |square| position.place(square).legal_moves().len() as i32);
            }
            Ordering::BestFirst => (0..moves.len()).min_by_key(|&at| -exact(moves[at])),
            Ordering::Heuristic => (0..moves.len()).min_by_key(|&at| -position.place(moves[at]).promise()),
            Ordering::Chosen(choose) => {
                choose(position).and_then(|chosen| moves.iter().position(|&square| square == chosen))
            }
        };
        moves.swap(0, first.unwrap_or(0));
    }

    fn prunes(&self) -> bool {
        !matches!(self.ordering, Ordering::Minimax)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::tictactoe::TicTacToe;

    #[test]
    fn tic_tac_toe_gives_the_counts_of_an_independent_program() {
        let counts = |scoring| {
            Ordering::built_in()
                .map(|(_, ordering)| count_nodes(&TicTacToe::START, &ordering, scoring, u64::MAX).unwrap().0)
        };
        assert_eq!(counts(Scoring::Plain)[..5], [549_946, 18_297, 2312, 198_837, 1496]);
        assert_eq!(counts(Scoring::Shortest)[..4], [549_946, 20_866, 1892, 231_147]);
    }

    #[test]
    fn a_search_past_its_limit_gives_no_count() {
        let count = |limit| count_nodes(&TicTacToe::START, &Ordering::Natural, Scoring::Plain, limit);
        assert_eq!((count(18_297), count(18_296)), (Some((18_297, 0)), None));
    }
}
