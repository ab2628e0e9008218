//! The keys that a model can take.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::options::Alpha;
use crate::learn::fit::{Hyperparameters, Task};
use crate::play::eval::discs::COLUMNS;
use crate::play::eval::neighbours::Poll;
use crate::play::model::playout::ROLLOUTS;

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
    Rollouts,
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
            Self::Rollouts => "rollouts",
        }
    }

    /// The error is what was expected.
    pub fn set(self, value: &str, settings: &mut Hyperparameters) -> Result<(), String> {
        match self {
            Self::Alpha => settings.alpha = value.parse().map(Alpha::value).map_err(|_| Alpha::EXPECTED)?,
            Self::C => settings.c = number(value, 0.000_001..=10_000.0)?,
            Self::Neighbours => settings.neighbours = number(value, 1..=Poll::MOST_VOTERS)?,
            Self::Depth => settings.depth = number(value, 1..=COLUMNS)?,
            Self::Leaf => settings.leaf = number(value, 1..=100_000)?,
            Self::Width => settings.network.width = Some(value.parse().map_err(|_| "a whole number")?),
            Self::Epochs => settings.network.epochs = Some(value.parse().map_err(|_| "a whole number")?),
            Self::Games => settings.games = number(value, 1..=1_000_000_000)?,
            Self::Rollouts => settings.rollouts = number(value, ROLLOUTS)?,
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
