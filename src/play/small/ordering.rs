//! Counts the nodes that alpha-beta visits under each way of ordering the moves.
//!
//! The search has no table, starts with an infinite window, and cuts when alpha reaches beta.
//! Every call is a node, the root, passes and leaves included.

use rayon::prelude::*;
use serde::Serialize;

use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::base::random::{Purpose, Stream, mix};
use crate::play::player::Player;
use crate::play::search::any_game::alpha_beta::{Guide, alpha_beta};
use crate::play::search::any_game::{GameSolver, INFINITY, Scoring, check_solvable, sort_moves};
use crate::rules::game::{Next, Rules, Square};

#[derive(Clone, Copy)]
pub enum MoveOrdering<'a> {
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
    /// The player's choice is swapped to the front.
    ByPlayer { player: &'a Player, seed: u64 },
}

impl MoveOrdering<'_> {
    pub const BUILT_IN: [Self; 6] = [
        Self::Minimax,
        Self::Natural,
        Self::BestFirst,
        Self::WorstFirst,
        Self::Heuristic,
        Self::FewestReplies,
    ];

    pub fn name(self) -> String {
        match self {
            Self::Minimax => "minimax".into(),
            Self::Natural => "natural".into(),
            Self::BestFirst => "best-first".into(),
            Self::WorstFirst => "worst-first".into(),
            Self::Heuristic => "heuristic".into(),
            Self::FewestReplies => "fewest-replies".into(),
            Self::ByPlayer { player, .. } => player.to_string(),
        }
    }
}

/// Every ordering under every scoring, on some positions.
pub struct OrderingTrial<'a, G> {
    pub positions: &'a [G],
    /// Each adds an ordering to the built-in ones.
    pub players: &'a [Player],
    pub scorings: &'a [Scoring],
    /// For one position.
    pub max_nodes: u64,
    pub seed: u64,
}

/// One line of the `ordering` command's result. A figure is `None` if a search went over the limit.
#[derive(Serialize)]
pub struct NodeCount {
    pub ordering: String,
    pub scoring: &'static str,
    pub nodes: Option<u64>,
    /// The share of minimax's nodes that were not visited.
    pub pruned: Option<f64>,
    #[serde(skip)]
    pub share_of_natural: Option<f64>,
}

impl<G: Rules> OrderingTrial<'_, G> {
    pub fn check(&self) -> Result<()> {
        for position in self.positions {
            if let Err(cause) = check_solvable(position) {
                return Err(Error::Invalid(message!(
                    "{cause}; give an endgame with {}, {} or a file",
                    "moves",
                    "board"
                )));
            }
            self.players.iter().try_for_each(|player| player.check_alone(position))?;
        }
        Ok(())
    }

    /// The trial must pass [`check`](Self::check).
    pub fn run(&self, control: &Control) -> Result<Vec<NodeCount>> {
        let mut orderings = MoveOrdering::BUILT_IN.to_vec();
        orderings
            .extend(self.players.iter().map(|player| MoveOrdering::ByPlayer { player, seed: self.seed }));
        control.start("Searching", (orderings.len() * self.scorings.len()) as u64);
        let counts: Vec<NodeCount> = self
            .scorings
            .par_iter()
            .flat_map_iter(|&scoring| self.count_each(&orderings, scoring, control))
            .collect();
        control.stop_if_cancelled()?;
        if counts.iter().any(|count| count.nodes.is_none()) {
            control.note("Some orderings went over --max-nodes; raise it, or take later positions");
        }
        Ok(counts)
    }

    fn count_each(&self, orderings: &[MoveOrdering], scoring: Scoring, control: &Control) -> Vec<NodeCount> {
        let total = |&ordering: &MoveOrdering| {
            let count =
                |position| Some(count_nodes(position, ordering, scoring, self.max_nodes, control)?.nodes);
            let nodes = self.positions.iter().map(count).sum();
            control.advance(1);
            nodes
        };
        let totals: Vec<Option<u64>> = orderings.par_iter().map(total).collect();
        let [minimax, natural, ..] = totals[..] else { unreachable!("the built-in orderings come first") };
        let share = |part: Option<u64>, whole: Option<u64>| Some(part? as f64 / whole? as f64);
        let describe = |(ordering, nodes): (&MoveOrdering, Option<u64>)| NodeCount {
            ordering: ordering.name(),
            scoring: scoring.name(),
            nodes,
            pruned: share(nodes, minimax).map(|visited| 1.0 - visited),
            share_of_natural: share(nodes, natural),
        };
        orderings.iter().zip(totals).map(describe).collect()
    }
}

#[derive(Debug, PartialEq)]
pub struct CountedSearch {
    pub nodes: u64,
    pub value: i32,
}

/// `None` if it is cancelled, or takes more than `limit` nodes, those of the separate search for
/// exact values included.
pub fn count_nodes<G: Rules>(
    position: &G,
    ordering: MoveOrdering,
    scoring: Scoring,
    limit: u64,
    control: &Control,
) -> Option<CountedSearch> {
    let mut solver = GameSolver::new(scoring);
    solver.node_limit = limit;
    let mut counter = NodeCounter { ordering, scoring, nodes: 0, solver, control };
    let value = alpha_beta(&mut counter, position, u8::MAX, -INFINITY, INFINITY)?;
    (!counter.is_spent()).then_some(CountedSearch { nodes: counter.nodes, value })
}

struct NodeCounter<'a, G> {
    ordering: MoveOrdering<'a>,
    scoring: Scoring,
    nodes: u64,
    solver: GameSolver<G>,
    control: &'a Control,
}

impl<G: Rules> NodeCounter<'_, G> {
    fn is_spent(&self) -> bool {
        self.nodes + self.solver.nodes > self.solver.node_limit
    }

    /// Each move's exact value for the mover, by the index of its square.
    fn exact_values(&mut self, position: &G, moves: &[Square]) -> Option<[i32; 64]> {
        let stop = || self.control.is_cancelled();
        let mut values = [0; 64];
        for &square in moves {
            values[usize::from(square.index())] = -self.solver.value(&position.place(square), &stop)?;
        }
        Some(values)
    }
}

/// Swaps the first of the moves that cost least to the front.
fn promote_cheapest(moves: &mut [Square], mut cost: impl FnMut(Square) -> i32) {
    if let Some(cheapest) = (0..moves.len()).min_by_key(|&at| cost(moves[at])) {
        moves.swap(0, cheapest);
    }
}

impl<G: Rules> Guide<G> for NodeCounter<'_, G> {
    fn visit(&mut self, position: &G, next: Next, _: u8) -> Option<i32> {
        self.nodes += 1;
        let Next::Over { black_score } = next else { return None };
        Some(self.scoring.value(position, black_score))
    }

    fn order(&mut self, position: &G, moves: &mut [Square], _: u8) -> Option<()> {
        if self.is_spent() || self.control.is_cancelled() {
            return None;
        }
        match self.ordering {
            _ if moves.len() == 1 => {}
            MoveOrdering::Minimax | MoveOrdering::Natural => {}
            MoveOrdering::BestFirst => {
                let values = self.exact_values(position, moves)?;
                promote_cheapest(moves, |square| -values[usize::from(square.index())]);
            }
            MoveOrdering::WorstFirst => {
                let values = self.exact_values(position, moves)?;
                sort_moves(moves, |square| values[usize::from(square.index())]);
            }
            MoveOrdering::Heuristic => promote_cheapest(moves, |square| -position.place(square).promise()),
            MoveOrdering::FewestReplies => {
                sort_moves(moves, |square| position.place(square).legal_moves().len() as i32)
            }
            MoveOrdering::ByPlayer { player, seed } => {
                // Ties are broken by the position, so no ordering disturbs another's.
                let [ours, theirs] = position.state();
                let mut stream = Stream::new(Purpose::Choice, seed, mix(ours) ^ theirs);
                let chosen = player.choose(position, &[], &mut stream, self.control).ok()?;
                promote_cheapest(moves, |square| i32::from(square != chosen));
            }
        }
        Some(())
    }

    fn prunes(&self) -> bool {
        !matches!(self.ordering, MoveOrdering::Minimax)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::small::tictactoe::TicTacToe;

    fn count(ordering: MoveOrdering, scoring: Scoring, limit: u64) -> Option<CountedSearch> {
        count_nodes(&TicTacToe::START, ordering, scoring, limit, &Control::default())
    }

    #[test]
    fn tic_tac_toe_gives_the_counts_of_an_independent_program() {
        let counts = |scoring| {
            MoveOrdering::BUILT_IN.map(|ordering| count(ordering, scoring, u64::MAX).unwrap().nodes)
        };
        assert_eq!(counts(Scoring::Plain)[..5], [549_946, 18_297, 2312, 198_837, 1496]);
        assert_eq!(counts(Scoring::Shortest)[..4], [549_946, 20_866, 1892, 231_147]);
    }

    #[test]
    fn a_search_past_its_limit_gives_no_count() {
        let within = |limit| count(MoveOrdering::Natural, Scoring::Plain, limit);
        assert_eq!(within(18_297), Some(CountedSearch { nodes: 18_297, value: 0 }));
        assert_eq!(within(18_296), None);
    }
}
