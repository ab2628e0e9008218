//! Monte Carlo tree search, guided by an evaluator that is given many positions at a time.
//!
//! The trees of many games grow together, and each step evaluates a leaf of each in one call. With few games,
//! the leaves that their next simulations would probably reach are evaluated too. That saves calls and changes
//! no result, so a search depends on its position and its seed, and never on the other games.

mod gumbel;
mod puct;
#[cfg(test)]
mod tests;
mod tree;

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::tree::Tree;
use crate::base::control::Control;
use crate::base::error::{Error, Result, check_range, find_named};
use crate::base::random::{Purpose, Stream};
use crate::rules::othello::Board;

/// The 64 squares, and the pass.
pub const ACTIONS: usize = 65;

pub(crate) const SIMULATIONS: RangeInclusive<u32> = 1..=100_000;
pub(crate) const USUAL_SIMULATIONS: u32 = 32;

/// Games at once times simulations. A node takes about 300 bytes, and PUCT may keep as many again.
const MOST_NODES: usize = 1 << 21;
const MOST_GAMES: usize = 1024;

/// Fewer trees than this are not worth another thread.
const TREES_PER_TASK: usize = 128;

/// More guesses at one game's next leaves would mostly be wrong.
const MOST_LEAVES_OF_A_GAME: usize = 32;

/// What guides a search, such as a neural network.
pub trait Evaluator: Send + Sync {
    /// A row for each board. None is finished, though its mover may have to pass. It is called on the
    /// thread that searches, and its error ends the work and comes through unchanged.
    fn evaluate(&self, boards: &[Board], control: &Control) -> Result<Evaluations>;

    /// A call with fewer boards than this is hardly quicker, so a search fills it up.
    fn smallest_batch(&self) -> usize {
        64
    }
}

/// What an [`Evaluator`] makes of some boards.
#[derive(Clone, Debug, Default)]
pub struct Evaluations {
    /// How promising each action is, as the input of a softmax. Those of illegal actions are not read.
    pub logits: Vec<[f32; ACTIONS]>,
    /// The mover's value, from -1 for a sure loss to 1 for a sure win.
    pub values: Vec<f32>,
}

/// How simulations are spent. It is parsed and displayed as `gumbel` or `puct`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Danihelka and others' sequential halving (2022), which improves on its evaluator even with few
    /// simulations.
    #[default]
    Gumbel,
    /// AlphaZero's. Within a game, it keeps the subtree of the moves that were played.
    Puct,
}

impl Method {
    pub(crate) const NAMES: [&str; 2] = ["gumbel", "puct"];
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("method", name, Self::NAMES.into_iter().zip([Self::Gumbel, Self::Puct]))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

/// What a search found in one position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The action to take: a square's index, or 64 if there is no move.
    pub action: u8,
    /// The improved policy, which is a network's target. It sums to one over the legal actions.
    pub policy: [f32; ACTIONS],
    /// The mover's value under that policy, from -1 to 1.
    pub value: f32,
    /// The simulations that began with each action.
    pub visits: [u32; ACTIONS],
}

/// A tree search. [`Player::from_mcts`](crate::player::Player::from_mcts) makes a player of it.
///
/// ```
/// use selfplay::mcts::{ACTIONS, Evaluations, Evaluator, Mcts, Method};
/// use selfplay::{Control, Result, othello::Board};
///
/// struct NoIdea;
///
/// impl Evaluator for NoIdea {
///     fn evaluate(&self, boards: &[Board], _: &Control) -> Result<Evaluations> {
///         Ok(Evaluations { logits: vec![[0.0; ACTIONS]; boards.len()], values: vec![0.0; boards.len()] })
///     }
/// }
///
/// let one_from_the_end = Board::from_moves("f5d6c5f6e7f4g5e6")?;
/// let found = Mcts::new(NoIdea, 32, Method::Gumbel)?.search(&[one_from_the_end], None, &Control::default())?;
/// assert_eq!(found[0].action, 20, "e3 takes every disc");
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone)]
pub struct Mcts {
    pub(crate) evaluator: Arc<dyn Evaluator>,
    pub(crate) plan: Plan,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub simulations: u32,
    pub method: Method,
}

impl fmt::Debug for Mcts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.plan.fmt(f)
    }
}

impl Mcts {
    /// # Errors
    ///
    /// [`Error::Invalid`] unless there are from 1 to 100,000 simulations a move.
    pub fn new(evaluator: impl Evaluator + 'static, simulations: u32, method: Method) -> Result<Self> {
        check_range("simulations", simulations, SIMULATIONS)?;
        Ok(Self { evaluator: Arc::new(evaluator), plan: Plan { simulations, method } })
    }

    /// Searches each board afresh. With the seed of its noise it explores, as it does in self-play. Without
    /// one it gives its best action. A finished game is scored by the rules, and takes a pass.
    ///
    /// # Errors
    ///
    /// The evaluator's own, and [`Error::Invalid`] if it gives a wrong number of rows, a logit that is not a
    /// number or a value outside -1 to 1. [`Error::Cancelled`] if the control is cancelled.
    pub fn search(&self, boards: &[Board], noise: Option<u64>, control: &Control) -> Result<Vec<Found>> {
        let mut trees = Vec::new();
        let mut found = Vec::with_capacity(boards.len());
        for boards in boards.chunks(self.games_at_once()) {
            trees.resize_with(boards.len(), Tree::default);
            for ((tree, &board), row) in trees.iter_mut().zip(boards).zip(found.len() as u64..) {
                tree.forget();
                tree.begin(board, noise.map(|seed| Stream::new(Purpose::Search, seed, row)), self.plan);
            }
            found.extend(self.grow(&mut Vec::from_iter(&mut trees), control)?);
        }
        Ok(found)
    }

    /// The most trees that may be in memory.
    pub(crate) fn games_at_once(&self) -> usize {
        MOST_GAMES.min(MOST_NODES / self.plan.simulations as usize)
    }

    /// Runs the searches that some trees have begun.
    pub(crate) fn grow(&self, trees: &mut [&mut Tree], control: &Control) -> Result<Vec<Found>> {
        let mut leaves = Vec::new();
        let mut evaluations = Evaluations::default();
        let mut growing = trees.len();
        loop {
            control.stop_if_cancelled()?;
            let room = (self.evaluator.smallest_batch() / growing.max(1)).clamp(1, MOST_LEAVES_OF_A_GAME);
            trees
                .par_iter_mut()
                .with_min_len(TREES_PER_TASK)
                .try_for_each(|tree| {
                    tree.receive(&evaluations)?;
                    tree.advance(self.plan, room);
                    Some(())
                })
                .ok_or_else(|| refusal(&leaves, &evaluations))?;

            leaves.clear();
            growing = trees.iter_mut().map(|tree| usize::from(tree.list_leaves(&mut leaves))).sum();
            if leaves.is_empty() {
                return Ok(trees.iter_mut().map(|tree| tree.found(self.plan)).collect());
            }
            evaluations = self.evaluator.evaluate(&leaves, control)?;
            let (logits, values) = (evaluations.logits.len(), evaluations.values.len());
            if logits != leaves.len() || values != leaves.len() {
                let given = format!("{logits} rows of logits and {values} values");
                return Err(Error::invalid(format!(
                    "the evaluator gave {given} for {} boards",
                    leaves.len()
                )));
            }
        }
    }
}

/// Names the first row that a tree would not take.
#[cold]
fn refusal(leaves: &[Board], evaluations: &Evaluations) -> Error {
    let rows = leaves.iter().zip(&evaluations.logits).zip(&evaluations.values).enumerate();
    let faults = rows.filter_map(|(row, ((board, logits), &value))| {
        let fault = tree::fault(board, logits, value)?;
        Some(format!("the evaluator gave {fault}, in row {row} of {}: {board}", leaves.len()))
    });
    Error::invalid(faults.take(1).collect::<String>())
}

/// The index of the first of the highest.
#[inline]
fn highest(scores: impl Iterator<Item = f32>) -> usize {
    let mut best = (0, f32::NEG_INFINITY);
    for (index, score) in scores.enumerate() {
        if score > best.1 {
            best = (index, score);
        }
    }
    best.0
}

/// Between 0 and 1, and never either.
fn uniform(stream: &mut Stream) -> f64 {
    (stream.draw() as f64 + 0.5) / 2f64.powi(32)
}
