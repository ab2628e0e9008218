//! What to fit, and how.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, find_named};
use crate::base::files::{self, Flags};
use crate::data::dataset::{DEFAULT_TEST_FRACTION, Run};
use crate::rules::othello::MAX_TURNS;

/// A model, in the order that reports list them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Mean,
    Linear,
    Ridge,
    Logistic,
    Tree,
    Knn,
    Svm,
    Features,
    Win,
    Patterns,
    Floor,
}

impl Kind {
    pub const ALL: [Self; 11] = {
        use Kind::*;
        [Mean, Linear, Ridge, Logistic, Tree, Knn, Svm, Features, Win, Patterns, Floor]
    };
    const NAMES: [&str; 11] =
        ["mean", "linear", "ridge", "logistic", "tree", "knn", "svm", "features", "win", "patterns", "floor"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether it is fitted on every training row, however many there are.
    pub fn streams(self) -> bool {
        matches!(self, Self::Mean | Self::Linear | Self::Ridge)
    }

    /// Whether its `score` is accuracy, and not R².
    pub fn classifies(self) -> bool {
        matches!(self, Self::Logistic | Self::Tree | Self::Knn | Self::Svm | Self::Win)
    }

    /// The most training rows that it is given at one turn.
    pub fn training_cap(self) -> usize {
        match self {
            Self::Knn | Self::Svm => 20_000,
            Self::Logistic | Self::Features | Self::Win => 50_000,
            Self::Tree => 100_000,
            _ => usize::MAX,
        }
    }

    /// The most test rows that it is measured on at one turn. Each costs `knn` a whole search.
    pub fn test_cap(self) -> usize {
        if self == Self::Knn { 20_000 } else { usize::MAX }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("model", name.trim(), Self::NAMES.into_iter().zip(Self::ALL))
    }
}

/// Ridge's penalty.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Alpha {
    /// Chosen on validation games.
    Auto,
    #[serde(untagged)]
    Fixed(f64),
}

impl Alpha {
    pub fn fixed(alpha: f64) -> Result<Self> {
        match (0.0..=1e12).contains(&alpha) {
            true => Ok(Self::Fixed(alpha)),
            false => Err(Error::Invalid("alpha must be auto, or a number from 0 to 1e12".into())),
        }
    }
}

impl fmt::Display for Alpha {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Fixed(alpha) => alpha.fmt(f),
        }
    }
}

impl FromStr for Alpha {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "auto" { Ok(Self::Auto) } else { Self::fixed(text.parse().unwrap_or(f64::NAN)) }
    }
}

/// What is kept whole on one side of the split.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SplitBy {
    Game,
    Position,
}

impl fmt::Display for SplitBy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Game { "game" } else { "position" })
    }
}

impl FromStr for SplitBy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("split", name, [Self::Game, Self::Position].map(|split| (split.to_string(), split)))
    }
}

/// The column that the models predict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    #[default]
    LastScore,
    ExactScore,
}

impl Target {
    pub fn name(self) -> &'static str {
        ["last_score", "exact_score"][self as usize]
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("target", name, [Self::LastScore, Self::ExactScore].map(|target| (target.name(), target)))
    }
}

/// With the data, all that decides a report's figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// In the order of [`Kind::ALL`], each once.
    pub models: Vec<Kind>,
    pub every: u8,
    pub test_fraction: f64,
    pub split: SplitBy,
    pub alpha: Alpha,
    #[serde(default)]
    pub target: Target,
    /// Of the subsamples and the rollouts. The split follows each dataset's own seed.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            models: Kind::ALL.into(),
            every: 10,
            test_fraction: DEFAULT_TEST_FRACTION,
            split: SplitBy::Game,
            alpha: Alpha::Fixed(1.0),
            target: Target::LastScore,
            seed: 0,
        }
    }
}

impl Options {
    /// The turns at which all these runs have the target.
    pub fn turns(&self, runs: &[&Run]) -> Result<Vec<u8>> {
        let empties = match self.target {
            Target::LastScore => Some(MAX_TURNS as u8),
            Target::ExactScore => runs.iter().map(|run| run.exact_empties()).min().flatten(),
        };
        let empties =
            empties.ok_or_else(|| Error::Invalid("--target exact_score needs --exact-empties".into()))?;
        let turns = (1..=MAX_TURNS as u8)
            .filter(|turn| turn.is_multiple_of(self.every) && turn + empties >= MAX_TURNS as u8);
        Some(turns.collect::<Vec<_>>()).filter(|turns| !turns.is_empty()).ok_or_else(|| {
            Error::Invalid(format!(
                "with --every {}, no sample has {empties} empty squares or fewer",
                self.every
            ))
        })
    }

    /// Each option's flag and value.
    pub fn flags(&self) -> Flags {
        vec![
            ("--models", self.models.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(",")),
            ("--every", self.every.to_string()),
            ("--test-fraction", self.test_fraction.to_string()),
            ("--split", self.split.to_string()),
            ("--alpha", self.alpha.to_string()),
            ("--target", self.target.name().into()),
            ("--seed", self.seed.to_string()),
        ]
    }
}

/// The data and the options of one training run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub datasets: Vec<Run>,
    pub options: Options,
}

impl Experiment {
    /// Each setting's name and value.
    pub fn settings(&self) -> Vec<(String, String)> {
        let mut settings = vec![("datasets".to_owned(), self.datasets.len().to_string())];
        for (number, run) in (1..).zip(&self.datasets) {
            let data = if number == 1 { "data".to_owned() } else { format!("data {number}") };
            settings.extend(run.flags().into_iter().map(|(flag, value)| (format!("{data} {flag}"), value)));
        }
        settings
            .extend(self.options.flags().into_iter().map(|(flag, value)| (format!("train {flag}"), value)));
        settings
    }

    /// How `next` is another run than this, unless it is the same one with as many games or more.
    pub fn differences(&self, next: &Self) -> Option<String> {
        let mut grown = self.clone();
        grown
            .datasets
            .iter_mut()
            .zip(&next.datasets)
            .for_each(|(run, next)| run.games = run.games.max(next.games));
        files::differences(&grown.settings(), &next.settings())
    }
}
