//! The part of a game tree that is shown around one position: its ancestors, its siblings, and its
//! descendants to a depth. Nothing else is built. A forced pass is folded into the move before it.

use rayon::prelude::*;
use serde::Serialize;

use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::base::random::{Purpose, Stream};
use crate::play::model;
use crate::play::model::Model;
use crate::play::search::any_game::{GameSolver, Scoring};
use crate::play::search::expert::{GameTable, Limit, Query};
use crate::rules::game::{Game, Rules, Square, Squares, until_cancelled};
use crate::rules::othello::{Board, as_othello};

const MAX_NODES: usize = 2000;
const PLAYOUTS: u32 = 200;

pub struct ShownNode<G> {
    pub position: G,
    /// The move that led here. The root has none.
    pub square: Option<Square>,
    /// Indexes of later nodes, in square order.
    pub children: Vec<usize>,
}

impl<G: Rules> ShownNode<G> {
    pub fn has_hidden_children(&self) -> bool {
        self.children.len() < self.position.legal_moves().len()
    }
}

pub struct Subtree<G> {
    /// The root is the first.
    pub nodes: Vec<ShownNode<G>>,
}

impl<G: Rules> Subtree<G> {
    /// `line` runs from the root to the centre, and `depth` is a number of moves from the start.
    pub fn around(line: &[G], depth: u8) -> Result<Self> {
        let line: Vec<G> = line.iter().map(G::after_forced_pass).collect();
        let centre = *line.last().expect("a line has its first position");
        if depth < centre.turn() {
            return Err(Error::invalid(format!(
                "the depth counts from the start, so it must be at least the centre's own, {}",
                centre.turn()
            )));
        }
        let mut tree =
            Self { nodes: vec![ShownNode { position: line[0], square: None, children: Vec::new() }] };
        let mut at = 0;
        for next in &line[1..] {
            let parent = tree.nodes[at].position;
            let shown = if *next == centre { parent.legal_moves() } else { parent.move_to(next) };
            tree.expand(at, shown)?;
            at = tree.child(at, next).expect("the line's move is among those shown");
        }
        let mut unexpanded = vec![at];
        while let Some(at) = unexpanded.pop() {
            let position = tree.nodes[at].position;
            if position.turn() < depth {
                tree.expand(at, position.legal_moves())?;
                unexpanded.extend(&tree.nodes[at].children);
            }
        }
        Ok(tree)
    }

    fn expand(&mut self, parent: usize, moves: Squares) -> Result<()> {
        let first = self.nodes.len();
        if first + moves.len() > MAX_NODES {
            return Err(Error::Invalid(message!(
                "the view has more than the limit of {MAX_NODES} nodes; lower {}",
                "depth"
            )));
        }
        self.nodes[parent].children = (first..first + moves.len()).collect();
        for square in moves {
            let position = self.nodes[parent].position.place(square).after_forced_pass();
            self.nodes.push(ShownNode { position, square: Some(square), children: Vec::new() });
        }
        Ok(())
    }

    fn child(&self, parent: usize, position: &G) -> Option<usize> {
        self.nodes[parent].children.iter().copied().find(|&child| self.nodes[child].position == *position)
    }

    /// The node at the end of a line from the root, if it is shown.
    pub fn find(&self, line: &[G]) -> Option<usize> {
        line.iter().skip(1).try_fold(0, |parent, position| self.child(parent, position))
    }

    pub fn positions(&self) -> Vec<G> {
        self.nodes.iter().map(|node| node.position).collect()
    }
}

/// A position's worth from Black's side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct NodeValue {
    pub value: f64,
    pub exact: bool,
}

/// Where the values of positions come from, until they are cheap to solve.
#[derive(Clone, Copy)]
pub enum Estimator<'a> {
    /// For 8x8 Othello only.
    Model(&'a Model),
    /// For 8x8 Othello only.
    Expert(Limit),
    RandomGames {
        scoring: Scoring,
        seed: u64,
    },
}

impl<'a> Estimator<'a> {
    /// A model wherever one can give this scoring: the one given, or else the built-in one.
    pub fn for_game<G: Rules>(start: &G, scoring: Scoring, model: Option<&'a Model>, seed: u64) -> Self {
        if as_othello(start).is_some() && scoring == Scoring::Exact {
            Self::Model(model.unwrap_or_else(|| Model::built_in()))
        } else {
            Self::RandomGames { scoring, seed }
        }
    }

    /// What its estimates are.
    pub fn description(self) -> &'static str {
        match self {
            Self::Model(_) => "a model's prediction",
            Self::Expert(_) => "the expert's estimate",
            Self::RandomGames { .. } => "the mean of random games",
        }
    }

    pub fn values<G: Rules>(self, positions: &[G], control: &Control) -> Result<Vec<NodeValue>> {
        /// Only a win or loss has a solver of its own; the length of a game needs the plain search.
        const CHEAP_BY_SEARCH: usize = 16;
        let scoring = match self {
            Self::Model(_) | Self::Expert(_) => Scoring::Exact,
            Self::RandomGames { scoring, .. } => scoring,
        };
        let cheap = match scoring {
            Scoring::Shortest => G::CHEAP_TO_SOLVE.min(CHEAP_BY_SEARCH),
            _ => G::CHEAP_TO_SOLVE,
        };
        let value = |solver: &mut GameSolver<G>, position: &G| {
            if position.open().len() > cheap && position.final_score().is_none() {
                return self.estimate(position, control);
            }
            let for_mover = until_cancelled(control, |stop| solver.value(position, stop))?;
            Ok(NodeValue { value: (position.to_move().sign() * for_mover).into(), exact: true })
        };
        positions.par_iter().map_init(|| GameSolver::new(scoring), value).collect()
    }

    fn estimate<G: Rules>(self, position: &G, control: &Control) -> Result<NodeValue> {
        let board = || as_othello(position).expect("this estimator is for othello");
        let value = match self {
            Self::Expert(limit) => return searched(&board().after_forced_pass(), limit, control),
            Self::Model(model) => model.predict(board()).black_score,
            Self::RandomGames { scoring, seed } => random_playouts(position, scoring, seed),
        };
        Ok(NodeValue { value, exact: false })
    }
}

fn searched(board: &Board, limit: Limit, control: &Control) -> Result<NodeValue> {
    let expert = model::expert(None, limit);
    let result = expert.answer(Query::best_move(board), &mut GameTable::default(), control)?;
    let best = result.best();
    Ok(NodeValue { value: f64::from(board.to_move().sign()) * best.discs, exact: best.exact })
}

/// The mean result of random games from a position, from Black's side.
fn random_playouts<G: Rules>(start: &G, scoring: Scoring, seed: u64) -> f64 {
    let mut stream = Stream::new(Purpose::Rollout, seed, start.empties().0);
    let mut total = 0;
    for _ in 0..PLAYOUTS {
        let random_move = |position: &G| stream.pick(position.legal_moves()).ok_or(());
        let ending = start.play_out(random_move).expect("it is asked only where there is a move");
        total += ending.position.to_move().sign() * scoring.value(&ending.position, ending.black_score);
    }
    f64::from(total) / f64::from(PLAYOUTS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::notation::line_from;
    use crate::rules::othello::SmallBoard;
    use crate::rules::small::tictactoe::TicTacToe;

    fn view(moves: &str, depth: u8) -> Result<Subtree<TicTacToe>> {
        Subtree::around(&line_from(TicTacToe::START, moves)?, depth)
    }

    #[test]
    fn views_have_the_nodes_that_an_independent_program_counts() {
        let cases = [
            ("", 1, 10),
            ("", 2, 82),
            ("", 3, 586),
            ("b2", 2, 18),
            ("a1b1", 2, 10),
            ("a1b1", 3, 17),
            ("a1b1", 4, 59),
        ];
        for (moves, depth, nodes) in cases {
            assert_eq!(view(moves, depth).unwrap().nodes.len(), nodes, "{moves} to {depth}");
        }
        assert!(view("a1b1", 1).is_err() && view("", 4).is_err());
    }

    #[test]
    fn values_are_from_the_first_players_side() {
        let tree = view("a1b1", 2).unwrap();
        let centre = tree.find(&line_from(TicTacToe::START, "a1b1").unwrap()).unwrap();
        // O wins with its fourth mark, which leaves two squares empty.
        assert_eq!(
            [Scoring::Plain, Scoring::Shortest].map(|scoring| Estimator::RandomGames { scoring, seed: 0 }
                .values(&tree.positions(), &Control::default())
                .unwrap()[centre]),
            [1.0, 3.0].map(|value| NodeValue { value, exact: true })
        );
    }

    #[test]
    fn random_playouts_match_the_exact_odds_on_4x4() {
        let mean =
            (0..200).map(|seed| random_playouts(&SmallBoard::start(4), Scoring::Plain, seed)).sum::<f64>()
                / 200.0;
        assert!((mean - (0.35205 - 0.55132)).abs() < 0.02, "{mean}");
    }
}
