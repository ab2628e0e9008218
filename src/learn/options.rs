//! What to fit, and how.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::fit::Hyperparameters;
use super::kinds::ModelKind;
use crate::base::error::{Error, Result, find_named};
use crate::base::files::{self, Flags};
use crate::data::dataset::{DEFAULT_TEST_FRACTION, Run};
use crate::data::record::Sample;
use crate::rules::othello::MAX_TURNS;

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
        if !(0.0..=1e12).contains(&alpha) {
            return Err(Error::Invalid("alpha must be auto, or a number from 0 to 1e12".into()));
        }
        Ok(Self::Fixed(alpha))
    }
}

impl Default for Alpha {
    fn default() -> Self {
        Self::Fixed(1.0)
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
        match self {
            Self::LastScore => "last_score",
            Self::ExactScore => "exact_score",
        }
    }

    /// This column of a sample, if the sample has it.
    pub fn label(self, sample: &Sample) -> Option<i8> {
        match self {
            Self::LastScore => Some(sample.last_score),
            Self::ExactScore => sample.exact_score,
        }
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
pub struct TrainingOptions {
    /// In the order of [`ModelKind::ALL`], each once.
    pub models: Vec<ModelKind>,
    pub every: u8,
    pub test_fraction: f64,
    pub split: SplitBy,
    pub alpha: Alpha,
    #[serde(default)]
    pub target: Target,
    /// Of the subsamples and the rollouts. The split follows each dataset's own seed.
    pub seed: u64,
}

impl Default for TrainingOptions {
    fn default() -> Self {
        Self {
            models: ModelKind::defaults(),
            every: 10,
            test_fraction: DEFAULT_TEST_FRACTION,
            split: SplitBy::Game,
            alpha: Alpha::default(),
            target: Target::LastScore,
            seed: 0,
        }
    }
}

impl TrainingOptions {
    /// Refuses a value that is out of its range.
    pub fn check(&self) -> Result<()> {
        if !(1..=MAX_TURNS).contains(&usize::from(self.every)) {
            return Err(Error::Invalid(format!("--every must be from 1 to {MAX_TURNS}")));
        }
        if !(self.test_fraction > 0.0 && self.test_fraction < 1.0) {
            return Err(Error::Invalid("--test-fraction must be above 0 and below 1".into()));
        }
        if let Alpha::Fixed(alpha) = self.alpha {
            Alpha::fixed(alpha)?;
        }
        Ok(())
    }

    pub(super) fn hyperparameters(&self) -> Hyperparameters {
        Hyperparameters { alpha: self.alpha }
    }

    /// The turns at which all these runs have the target.
    pub fn turns(&self, runs: &[&Run]) -> Result<Vec<u8>> {
        let empties = match self.target {
            Target::LastScore => Some(MAX_TURNS as u8),
            Target::ExactScore => runs.iter().map(|run| run.exact_empties()).min().flatten(),
        };
        let empties =
            empties.ok_or_else(|| Error::Invalid("--target exact_score needs --exact-empties".into()))?;
        let sampled = (1..=MAX_TURNS as u8).filter(|turn| turn.is_multiple_of(self.every));
        let turns: Vec<u8> = sampled.filter(|turn| MAX_TURNS as u8 - turn <= empties).collect();
        if turns.is_empty() {
            let every = self.every;
            let cause = format!("with --every {every}, no sample has {empties} empty squares or fewer");
            return Err(Error::Invalid(cause));
        }
        Ok(turns)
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
    pub options: TrainingOptions,
}

impl Experiment {
    /// Each setting's name and value.
    pub fn settings(&self) -> Vec<(String, String)> {
        let mut settings = vec![("datasets".to_owned(), self.datasets.len().to_string())];
        for (number, run) in (1..).zip(&self.datasets) {
            let data = if number == 1 { "data".to_owned() } else { format!("data {number}") };
            settings.extend(run.flags().into_iter().map(|(flag, value)| (format!("{data} {flag}"), value)));
        }
        for (flag, value) in self.options.flags() {
            settings.push((format!("train {flag}"), value));
        }
        settings
    }

    /// How `next` is another run than this. A run may grow: to more games, and to the default list
    /// of models from a part of it, as that list may have been shorter in an earlier release.
    pub fn differences(&self, next: &Self) -> Option<String> {
        let mut grown = self.clone();
        for (run, next_run) in grown.datasets.iter_mut().zip(&next.datasets) {
            run.games = run.games.max(next_run.games);
        }
        let defaults = ModelKind::defaults();
        if next.options.models == defaults && self.options.models.iter().all(|kind| defaults.contains(kind)) {
            grown.options.models = defaults;
        }
        files::differences(&grown.settings(), &next.settings())
    }
}
