//! The part of a game tree that is shown around one position: its ancestors, its siblings, and its
//! descendants to a depth. Nothing else is built. A forced pass is folded into the move before it.

use rayon::prelude::*;

use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, Stream};
use crate::play::any_game::{Scoring, Solver};
use crate::rules::game::{Rules, Square, Squares};

pub const MAX_NODES: usize = 2000;
const PLAYOUTS: u32 = 200;

pub struct Node<G> {
    pub position: G,
    /// The move that led here. The root has none.
    pub square: Option<Square>,
    /// Indexes of later nodes, in square order.
    pub children: Vec<usize>,
}

impl<G: Rules> Node<G> {
    pub fn has_hidden_children(&self) -> bool {
        self.children.len() < self.position.legal_moves().len()
    }
}

/// `line` runs from the root to the centre, and `depth` is a number of moves from the start.
pub fn build<G: Rules>(line: &[G], depth: u8) -> Result<Vec<Node<G>>> {
    let [root, ..] = line else { return Ok(Vec::new()) };
    let centre = line[line.len() - 1];
    if depth < centre.turn() {
        return Err(Error::Invalid(format!(
            "the depth counts from the start, so it must be at least the centre's own, {}",
            centre.turn()
        )));
    }
    let mut nodes = vec![Node { position: *root, square: None, children: Vec::new() }];
    let mut at = 0;
    for (step, pair) in (2..).zip(line.windows(2)) {
        let played = pair[0].move_to(&pair[1]);
        let shown = if step == line.len() { pair[0].legal_moves() } else { played };
        expand(&mut nodes, at, shown)?;
        at = nodes[at].children[shown.take_while(|&square| !played.contains(square)).count()];
    }
    let mut open = vec![at];
    while let Some(at) = open.pop() {
        let position = nodes[at].position;
        if position.turn() < depth {
            expand(&mut nodes, at, position.legal_moves())?;
            open.extend(&nodes[at].children);
        }
    }
    Ok(nodes)
}

fn expand<G: Rules>(nodes: &mut Vec<Node<G>>, parent: usize, moves: Squares) -> Result<()> {
    if nodes.len() + moves.len() > MAX_NODES {
        return Err(Error::Invalid(format!(
            "the view has more than the limit of {MAX_NODES} nodes; lower --depth"
        )));
    }
    let position = nodes[parent].position;
    nodes[parent].children = (nodes.len()..nodes.len() + moves.len()).collect();
    nodes.extend(moves.map(|square| Node {
        position: position.place(square).after_forced_pass(),
        square: Some(square),
        children: Vec::new(),
    }));
    Ok(())
}

pub fn positions<G: Rules>(nodes: &[Node<G>]) -> Vec<G> {
    nodes.iter().map(|node| node.position).collect()
}

/// The node at the end of `line`, if it is shown.
pub fn find<G: Rules>(nodes: &[Node<G>], line: &[G]) -> Option<usize> {
    line.iter().skip(1).try_fold(0, |at, position| {
        nodes[at].children.iter().copied().find(|&child| nodes[child].position == *position)
    })
}

/// A node's worth from Black's side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Exact(i32),
    Estimated(f64),
}

impl Value {
    pub fn number(self) -> f64 {
        match self {
            Self::Exact(value) => value.into(),
            Self::Estimated(value) => value,
        }
    }
}

/// Exact values where they are cheap, and `estimate`'s elsewhere.
pub fn values<G: Rules>(
    positions: &[G],
    scoring: Scoring,
    estimate: impl Fn(&G) -> f64 + Sync,
) -> Vec<Value> {
    /// Only a win or loss has a solver of its own; the length of a game needs the plain search.
    const CHEAP_BY_SEARCH: usize = 16;
    let cheap =
        if scoring == Scoring::Shortest { G::CHEAP_TO_SOLVE.min(CHEAP_BY_SEARCH) } else { G::CHEAP_TO_SOLVE };
    let value = |solver: &mut Solver<G>, position: &G| match position.open().len() <= cheap
        || position.legal_moves().0 == 0
    {
        true => Value::Exact(position.to_move().sign() * solver.value(position)),
        false => Value::Estimated(estimate(position)),
    };
    positions.par_iter().map_init(|| Solver::new(scoring), value).collect()
}

/// The mean result of random games from a position, from Black's side.
pub fn random_playouts<G: Rules>(start: &G, scoring: Scoring, seed: u64) -> f64 {
    let mut stream = Stream::new(Purpose::Rollout, seed, start.empties().0);
    let mut playout = || {
        let (last, black_score) = start.play_out(|position| stream.pick(position.legal_moves()));
        last.to_move().sign() * scoring.value(&last, black_score)
    };
    f64::from((0..PLAYOUTS).map(|_| playout()).sum::<i32>()) / f64::from(PLAYOUTS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::notation::line_from;
    use crate::rules::othello::SmallBoard;
    use crate::rules::tictactoe::TicTacToe;

    fn view(moves: &str, depth: u8) -> Result<Vec<Node<TicTacToe>>> {
        build(&line_from(TicTacToe::START, moves)?, depth)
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
            assert_eq!(view(moves, depth).unwrap().len(), nodes, "{moves} to {depth}");
        }
        assert!(view("a1b1", 1).is_err() && view("", 4).is_err());
    }

    #[test]
    fn values_are_from_the_first_players_side() {
        let nodes = view("a1b1", 2).unwrap();
        let centre = find(&nodes, &line_from(TicTacToe::START, "a1b1").unwrap()).unwrap();
        // O wins with its fourth mark, which leaves two squares empty.
        assert_eq!(
            [Scoring::Plain, Scoring::Shortest]
                .map(|scoring| values(&positions(&nodes), scoring, |_| 0.0)[centre]),
            [Value::Exact(1), Value::Exact(3)]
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
