//! The options that take one of a few values.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, find_named};
use crate::data::record::Sample;

/// Ridge's penalty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Chosen on validation games.
    Auto,
    /// From 0 to 1e12.
    Fixed(f64),
}

impl Alpha {
    pub(crate) const EXPECTED: &str = "auto, or a number from 0 to 1e12";

    pub(crate) fn fixed(alpha: f64) -> Result<Self> {
        if !(0.0..=1e12).contains(&alpha) {
            return Err(Error::invalid(format!("alpha must be {}", Self::EXPECTED)));
        }
        Ok(Self::Fixed(alpha))
    }

    pub(crate) fn value(self) -> Option<f64> {
        if let Self::Fixed(alpha) = self { Some(alpha) } else { None }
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

/// The column that the models predict.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Target {
    /// How the game ended.
    #[default]
    LastScore,
    /// How it would end under perfect play.
    ExactScore,
}

impl Target {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::LastScore => "last_score",
            Self::ExactScore => "exact_score",
        }
    }

    /// This column of a sample, if the sample has it.
    pub(crate) fn label(self, sample: &Sample) -> Option<i8> {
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
