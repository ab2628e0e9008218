//! The keys that a model can take, and the settings that they make.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::options::Alpha;
use crate::learn::fit::network::NetworkOptions;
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
    /// With `None`, the run's own.
    pub alpha: Option<Alpha>,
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
}

impl Default for Hyperparameters {
    fn default() -> Self {
        Self {
            alpha: None,
            c: 1.0,
            neighbours: Poll::default().voters,
            depth: COLUMNS,
            leaf: 1,
            task: Task::default(),
            network: NetworkOptions::default(),
            games: NETWORK_GAMES,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelKey {
    Alpha,
    C,
    Neighbours,
    Depth,
    Leaf,
    Task,
    Width,
    Epochs,
    Games,
}

impl ModelKey {
    pub fn name(self) -> &'static str {
        match self {
            Self::Alpha => "alpha",
            Self::C => "c",
            Self::Neighbours => "k",
            Self::Depth => "depth",
            Self::Leaf => "leaf",
            Self::Task => "task",
            Self::Width => "width",
            Self::Epochs => "epochs",
            Self::Games => "games",
        }
    }

    /// The error is what was expected.
    pub fn set(self, value: &str, settings: &mut Hyperparameters) -> Result<(), String> {
        match self {
            Self::Alpha => settings.alpha = Some(value.parse().map_err(|_| Alpha::EXPECTED)?),
            Self::C => settings.c = number(value, 0.000_001..=10_000.0)?,
            Self::Neighbours => settings.neighbours = number(value, 1..=Poll::MOST_VOTERS)?,
            Self::Depth => settings.depth = number(value, 1..=COLUMNS)?,
            Self::Leaf => settings.leaf = number(value, 1..=100_000)?,
            Self::Width => settings.network.width = Some(value.parse().map_err(|_| "a whole number")?),
            Self::Epochs => settings.network.epochs = Some(value.parse().map_err(|_| "a whole number")?),
            Self::Games => settings.games = number(value, 1..=1_000_000_000)?,
            Self::Task => {
                settings.task = match value {
                    "classify" => Task::Classify,
                    "regress" => Task::Regress,
                    _ => return Err("classify or regress".into()),
                }
            }
        }
        Ok(())
    }
}

fn number<T: FromStr + PartialOrd + Display>(text: &str, range: RangeInclusive<T>) -> Result<T, String> {
    let value = text.parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| format!("from {} to {}", range.start(), range.end()))
}
