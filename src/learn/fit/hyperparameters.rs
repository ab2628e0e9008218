//! The settings of a fit.

use super::network::NetworkOptions;
use crate::play::eval::discs::COLUMNS;
use crate::play::eval::neighbours::Poll;

/// So that a default run takes minutes, however large its dataset.
const NETWORK_GAMES: usize = 3_000_000;

/// What a model that can do either is to do with a final score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Task {
    /// Take each score for a class of its own.
    #[default]
    Classify,
    Regress,
}

/// The settings that a user can give to a fit. Each kind reads those that concern it, and the
/// defaults of the classic models are scikit-learn's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hyperparameters {
    /// Ridge's penalty. With `None`, it is chosen on validation games.
    pub alpha: Option<f64>,
    /// The weight of the loss against the penalty.
    pub c: f64,
    pub neighbours: usize,
    /// The most splits on a path through a tree.
    pub depth: usize,
    /// The fewest rows in a tree's leaf.
    pub leaf: usize,
    pub task: Task,
    pub network: NetworkOptions,
    /// The most games that a network is trained on.
    pub games: usize,
    /// The playouts of one position.
    pub rollouts: u16,
}

impl Default for Hyperparameters {
    fn default() -> Self {
        Self {
            alpha: Some(1.0),
            c: 1.0,
            neighbours: Poll::default().voters,
            depth: COLUMNS,
            leaf: 1,
            task: Task::default(),
            network: NetworkOptions::default(),
            games: NETWORK_GAMES,
            rollouts: 64,
        }
    }
}
