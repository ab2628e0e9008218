//! One game's tree, which grows until it needs a position evaluated.

use std::mem;
use std::ops::Range;

use super::{ACTIONS, Evaluations, Found, Method, Plan, gumbel, puct};
use crate::base::random::Stream;
use crate::rules::game::{Game, Next, Square, Squares};
use crate::rules::othello::Board;
use crate::rules::othello::actions::PASS;

const ROOT: usize = 0;

/// The root is no node's child.
const NO_CHILD: u32 = 0;

/// Of a node.
const USUAL_EDGES: usize = 10;

/// The simulations that are tried for each leaf that is to be guessed.
const TRIES_PER_GUESS: usize = 2;

#[derive(Clone)]
struct Node {
    board: Board,
    moves: Squares,
    /// Empty for a finished game, and until it is evaluated.
    edges: Range<u32>,
    /// The mover's, by the rules or by the evaluator.
    value: Option<f32>,
}

/// A legal action.
#[derive(Clone, Copy)]
pub struct Edge {
    action: u8,
    child: u32,
    /// Zero for the most promising action of its node.
    pub logit: f32,
    pub prior: f32,
    pub visits: u32,
    /// Of the values that those visits found, for the side that takes the action.
    pub sum: f32,
}

impl Edge {
    #[inline]
    pub fn mean(&self) -> Option<f32> {
        (self.visits > 0).then(|| self.sum / self.visits as f32)
    }
}

/// Where a simulation stopped.
enum Leaf {
    Valued(f32),
    /// It waits to be evaluated.
    Waiting,
}

/// Its memory serves one search after another.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// It draws the noise, if the search explores.
    stream: Option<Stream>,
    /// For each of the root's edges, once the root is evaluated.
    noise: Vec<f32>,
    /// The root's visits: so far, and at the end.
    visits: u32,
    budget: u32,
    /// The edges that the last simulation took.
    path: Vec<u32>,
    /// The nodes to be evaluated, of which the first ends `path`.
    waiting: Vec<u32>,
    /// Where they are in the evaluator's batch.
    first_row: usize,
}

impl Tree {
    pub fn forget(&mut self) {
        self.nodes.clear();
        self.edges.clear();
    }

    pub fn begin(&mut self, board: Board, stream: Option<Stream>, plan: Plan) {
        self.stream = stream;
        self.noise.clear();
        self.path.clear();
        self.waiting.clear();
        // Sequential halving counts on visits that start from zero.
        match self.most_visited_node_of(&board).filter(|_| plan.method == Method::Puct) {
            Some(node) => self.keep_subtree(node),
            None => {
                self.forget();
                self.nodes.reserve(plan.simulations as usize + 1);
                self.edges.reserve(USUAL_EDGES * plan.simulations as usize);
                self.add_node(board);
            }
        }
        self.visits = self.edges_of(ROOT).iter().map(|edge| edge.visits).sum();
        self.budget = plan.simulations + self.visits.min(plan.simulations);
    }

    /// Nodes that were only guessed at do not count. Of equals, the first by the actions that lead to it.
    fn most_visited_node_of(&self, board: &Board) -> Option<usize> {
        let mut best = (0, None);
        let mut open = Vec::from_iter((!self.nodes.is_empty()).then_some(ROOT));
        while let Some(node) = open.pop() {
            for edge in self.edges_of(node).iter().filter(|edge| edge.visits > best.0).collect::<Vec<_>>() {
                let child = &self.nodes[edge.child as usize].board;
                if child == board && edge.visits > best.0 {
                    best = (edge.visits, Some(edge.child as usize));
                } else if child.turn() <= board.turn() {
                    open.push(edge.child as usize);
                }
            }
        }
        best.1
    }

    fn keep_subtree(&mut self, root: usize) {
        let old_nodes = mem::take(&mut self.nodes);
        let old_edges = mem::take(&mut self.edges);
        self.nodes.push(old_nodes[root].clone());
        let mut node = ROOT;
        while node < self.nodes.len() {
            let first = self.edges.len() as u32;
            for index in self.nodes[node].edges.clone() {
                let edge = old_edges[index as usize];
                let child = if edge.visits == 0 { NO_CHILD } else { self.nodes.len() as u32 };
                self.nodes.extend((edge.visits > 0).then(|| old_nodes[edge.child as usize].clone()));
                self.edges.push(Edge { child, ..edge });
            }
            self.nodes[node].edges = first..self.edges.len() as u32;
            node += 1;
        }
    }

    #[inline]
    fn edges_of(&self, node: usize) -> &[Edge] {
        let Range { start, end } = self.nodes[node].edges;
        &self.edges[start as usize..end as usize]
    }

    #[inline]
    fn add_node(&mut self, board: Board) -> u32 {
        let index = self.nodes.len() as u32;
        let (moves, value) = match board.next() {
            Next::Moves(moves) => (moves, None),
            Next::Pass => (Squares(0), None),
            Next::Over { black_score } => {
                (Squares(0), Some((board.to_move().sign() * black_score.signum()) as f32))
            }
        };
        self.waiting.extend(value.is_none().then_some(index));
        self.nodes.push(Node { board, moves, edges: 0..0, value });
        index
    }

    /// Simulates until it is done, or needs a leaf evaluated. Then it guesses more, up to `room` in all.
    pub fn advance(&mut self, plan: Plan, room: usize) {
        if self.nodes[ROOT].edges.is_empty() {
            return;
        }
        if self.noise.is_empty() {
            let count = self.edges_of(ROOT).len();
            match (&mut self.stream, plan.method) {
                (None, _) => self.noise.resize(count, 0.0),
                (Some(stream), Method::Gumbel) => {
                    self.noise.extend((0..count).map(|_| gumbel::noise(stream)))
                }
                (Some(stream), Method::Puct) => self.noise.extend(puct::noise(stream, count)),
            }
        }
        while self.visits < self.budget {
            match self.descend(plan) {
                Leaf::Valued(value) => self.back_up(value),
                Leaf::Waiting if room > 1 => return self.guess_leaves(plan, room),
                Leaf::Waiting => return,
            }
        }
    }

    /// Simulates on as if each waiting leaf had its parent's value, and then takes those visits back.
    fn guess_leaves(&mut self, plan: Plan, room: usize) {
        let (path, visits) = (self.path.clone(), self.visits);
        let mut before: Vec<(usize, Edge)> = Vec::new();
        let mut leaf = Leaf::Waiting;
        for _ in 0..TRIES_PER_GUESS * room {
            before.extend(self.path.iter().map(|&edge| (edge as usize, self.edges[edge as usize])));
            let parent =
                self.path.iter().rev().nth(1).map_or(ROOT, |&edge| self.edges[edge as usize].child as usize);
            self.back_up(match leaf {
                Leaf::Valued(value) => value,
                Leaf::Waiting => -self.nodes[parent].value.unwrap_or_default(),
            });
            if self.waiting.len() == room || self.visits == self.budget {
                break;
            }
            leaf = self.descend(plan);
        }
        for (index, edge) in before.into_iter().rev() {
            self.edges[index] = edge;
        }
        (self.path, self.visits) = (path, visits);
    }

    /// Follows the method to an action that has no visit, or to the end of the game.
    #[inline]
    fn descend(&mut self, plan: Plan) -> Leaf {
        self.path.clear();
        let mut node = ROOT;
        loop {
            let edges = self.edges_of(node);
            let value = self.nodes[node].value.unwrap_or_default();
            let chosen = match (plan.method, node) {
                (Method::Gumbel, ROOT) => {
                    gumbel::choose_at_root(edges, value, &self.noise, self.visits, self.budget)
                }
                (Method::Gumbel, _) => gumbel::choose(edges, value),
                (Method::Puct, ROOT) if self.stream.is_some() => puct::choose(edges, value, &self.noise),
                (Method::Puct, _) => puct::choose(edges, value, &[]),
            };
            let index = self.nodes[node].edges.start as usize + chosen;
            self.path.push(index as u32);
            let edge = self.edges[index];
            if edge.child == NO_CHILD {
                let board = self.nodes[node].board;
                let after = Square::new(edge.action).map_or(board.pass(), |square| board.place(square));
                self.edges[index].child = self.add_node(after);
            }
            node = self.edges[index].child as usize;
            if edge.visits == 0 || self.nodes[node].edges.is_empty() {
                return self.nodes[node].value.map_or(Leaf::Waiting, Leaf::Valued);
            }
        }
    }

    /// `value` is that of the mover at the end of the path.
    #[inline]
    fn back_up(&mut self, mut value: f32) {
        for &edge in self.path.iter().rev() {
            value = -value;
            self.edges[edge as usize].visits += 1;
            self.edges[edge as usize].sum += value;
        }
        self.visits += u32::from(!self.path.is_empty());
    }

    /// Adds the positions that it waits for, and says whether there are any.
    pub fn list_leaves(&mut self, leaves: &mut Vec<Board>) -> bool {
        self.first_row = leaves.len();
        leaves.extend(self.waiting.iter().map(|&node| self.nodes[node as usize].board));
        !self.waiting.is_empty()
    }

    /// Takes the rows of the leaves that it listed, if it has listed any. `None` if one has a [`fault`].
    pub fn receive(&mut self, evaluations: &Evaluations) -> Option<()> {
        if self.waiting.is_empty() || evaluations.values.is_empty() {
            return Some(());
        }
        for (row, place) in (self.first_row..).zip(0..self.waiting.len()) {
            self.expand(self.waiting[place] as usize, &evaluations.logits[row], evaluations.values[row])?;
        }
        self.waiting.clear();
        self.back_up(evaluations.values[self.first_row]);
        Some(())
    }

    #[inline]
    fn expand(&mut self, node: usize, logits: &[f32; ACTIONS], value: f32) -> Option<()> {
        let first = self.edges.len();
        let edge = |action: u8| Edge {
            action,
            child: NO_CHILD,
            logit: logits[usize::from(action)],
            prior: 0.0,
            visits: 0,
            sum: 0.0,
        };
        self.edges.extend(actions(self.nodes[node].moves).map(edge));
        let edges = &mut self.edges[first..];
        if !is_value(value) || !edges.iter().all(|edge| edge.logit.is_finite()) {
            return None;
        }
        let top = edges.iter().fold(f32::MIN, |top, edge| if edge.logit > top { edge.logit } else { top });
        let mut total = 0.0;
        for edge in edges.iter_mut() {
            edge.logit = (edge.logit - top).max(f32::MIN);
            edge.prior = edge.logit.exp();
            total += edge.prior;
        }
        for edge in edges {
            edge.prior = (edge.prior / total).max(f32::MIN_POSITIVE);
        }
        self.nodes[node].edges = first as u32..self.edges.len() as u32;
        self.nodes[node].value = Some(value);
        Some(())
    }

    /// The search must be done.
    pub fn found(&mut self, plan: Plan) -> Found {
        let root = &self.nodes[ROOT];
        let value = root.value.unwrap_or_default();
        let mut found = Found { action: PASS, policy: [0.0; ACTIONS], value, visits: [0; ACTIONS] };
        let edges = self.edges_of(ROOT);
        if edges.is_empty() {
            found.policy[usize::from(PASS)] = 1.0;
            return found;
        }
        let Conclusion { chosen, policy, value } = match plan.method {
            Method::Gumbel => gumbel::conclude(edges, value, &self.noise),
            Method::Puct => puct::conclude(edges, root.board.turn(), self.stream),
        };
        for (edge, share) in edges.iter().zip(policy) {
            found.policy[usize::from(edge.action)] = share;
            found.visits[usize::from(edge.action)] = edge.visits;
        }
        Found { action: edges[chosen].action, value: value.clamp(-1.0, 1.0), ..found }
    }
}

/// What a method makes of the root's edges.
pub struct Conclusion {
    pub chosen: usize,
    pub policy: Vec<f32>,
    pub value: f32,
}

#[inline]
fn actions(moves: Squares) -> impl Iterator<Item = u8> {
    moves.map(Square::index).chain(moves.is_empty().then_some(PASS))
}

#[inline]
fn is_value(value: f32) -> bool {
    value.abs() <= 1.0
}

/// What is wrong with the evaluation of a board.
pub fn fault(board: &Board, logits: &[f32; ACTIONS], value: f32) -> Option<String> {
    if !is_value(value) {
        return Some(format!("the value {value}, which is not from -1 to 1"));
    }
    let action = actions(board.moves()).find(|&action| !logits[usize::from(action)].is_finite())?;
    Some(format!("the logit {} to the legal action {action}", logits[usize::from(action)]))
}
