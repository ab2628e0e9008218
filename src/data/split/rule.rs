//! How a game, or a position, is placed: by hashes of a seed and of what it is known by.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, check_range, find_named, message};
use crate::base::random::{Purpose, hash, within};

pub const DEFAULT_TEST_FRACTION: f64 = 0.3;

const MOST_FOLDS: u8 = 20;

/// The shares of the training side that are [`Split::Validation`], and that choose a fit's penalty.
/// The first lies within the second.
pub const VALIDATION_SHARE: f64 = 0.1;
pub const PENALTY_SHARE: f64 = 0.15;

/// What is kept whole on one side of the split. It is parsed and displayed as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplitBy {
    /// `game`: all the samples of a game.
    Game,
    /// `position`: all the samples of a position, in any symmetry.
    Position,
}

/// A part of the split by which `train` divides a dataset. It is parsed and displayed as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// `train`: the games to learn from.
    Train,
    /// `test`: the games that are held out. With folds, those of fold 0.
    Test,
    /// `validation`: a tenth of the training games, on which to choose settings.
    Validation,
    /// `fit`: the other training games.
    Fit,
}

/// With the datasets, all that decides a split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SplitRule {
    pub by: SplitBy,
    /// Folds take its place.
    pub test_fraction: f64,
    pub folds: Option<u8>,
    /// With `None`, each dataset's own.
    pub seed: Option<u64>,
}

/// A game or a position, with all its copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit {
    /// Its dataset's.
    pub seed: u64,
    /// A game's number, or a hash of its moves or of a position.
    pub key: u64,
}

/// Where a [`Unit`] is in a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The fold that tests it, from 0. A split with no folds has one test side, which counts as fold 0.
    pub test_fold: Option<u8>,
    /// It is the same under every rule, and tells nothing of the side.
    pub hash: u64,
}

impl Default for SplitRule {
    fn default() -> Self {
        Self { by: SplitBy::Game, test_fraction: DEFAULT_TEST_FRACTION, folds: None, seed: None }
    }
}

impl SplitRule {
    pub fn check(self) -> Result<()> {
        let Self { test_fraction, folds, .. } = self;
        let problem = if !(test_fraction > 0.0 && test_fraction < 1.0) {
            message!("{} must be above 0 and below 1, not {test_fraction}", "test_fraction")
        } else if folds.is_some() && test_fraction != DEFAULT_TEST_FRACTION {
            message!("{} decides what is held out, so leave out {}", "folds", "test_fraction")
        } else {
            return check_range("folds", folds, 2..=MOST_FOLDS);
        };
        Err(Error::Invalid(problem))
    }

    /// The share that is held out for testing at one time.
    pub fn test_share(self) -> f64 {
        self.folds.map_or(self.test_fraction, |folds| 1.0 / f64::from(folds))
    }

    /// Whether it splits a dataset of this seed as the default rule does.
    pub fn is_default_for(self, seed: u64) -> bool {
        Self { seed: self.seed.filter(|&own| own != seed), ..self } == Self::default()
    }

    /// Stored datasets keep their splits only while this stays as it is.
    #[inline]
    pub fn place(self, unit: Unit) -> Placement {
        let draw = hash(Purpose::Split, self.seed.unwrap_or(unit.seed), unit.key);
        let test_fold = match self.folds {
            Some(folds) => (0..folds).find(|fold| within(draw, f64::from(fold + 1) / f64::from(folds))),
            None => within(draw, self.test_fraction).then_some(0),
        };
        Placement { test_fold, hash: hash(Purpose::Validation, unit.seed, unit.key) }
    }

    /// Whether the saved models may have learned from a game. A split by position puts some part of
    /// nearly every game on the training side.
    pub fn trains_on(self, game: Unit) -> bool {
        self.by == SplitBy::Position || self.place(game).is_in(Split::Train)
    }
}

impl Placement {
    /// With folds, the sides are those of the first, whose models are saved.
    #[inline]
    pub fn is_in(self, part: Split) -> bool {
        let is_test = self.test_fold == Some(0);
        match part {
            Split::Test => is_test,
            Split::Train => !is_test,
            Split::Validation => !is_test && within(self.hash, VALIDATION_SHARE),
            Split::Fit => !is_test && !within(self.hash, VALIDATION_SHARE),
        }
    }

    /// Whether a fit that has it among its training rows chooses its penalty on it.
    #[inline]
    pub fn chooses_penalty(self) -> bool {
        within(self.hash, PENALTY_SHARE)
    }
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

impl Split {
    pub(crate) const ALL: [Self; 4] = [Self::Train, Self::Test, Self::Validation, Self::Fit];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Test => "test",
            Self::Validation => "validation",
            Self::Fit => "fit",
        }
    }
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("split", name, Self::ALL.map(|split| (split.name(), split)))
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
