//! A share of a run's games.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result};

/// One of several equal, consecutive shares of a run's games. As text it is `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Counted from 1.
    pub(crate) index: u32,
    pub(crate) count: u32,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 1, count: 1 };

    /// Share `index` of `count`, counted from 1.
    ///
    /// # Errors
    ///
    /// If `index` is not from 1 to `count`.
    pub fn new(index: u32, count: u32) -> Result<Self> {
        let shard = Self { index, count };
        if shard.is_valid() { Ok(shard) } else { Err(Self::malformed()) }
    }

    fn malformed() -> Error {
        Error::Invalid("a shard is I/N, with I from 1 to N".into())
    }

    pub(super) fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index)
    }

    /// A share of this shard's games, as a shard of the whole run.
    pub(super) fn share(self, share: Self) -> Result<Self> {
        let too_many = || Error::invalid(format!("shard {self} cannot be cut into {} shares", share.count));
        let count = self.count.checked_mul(share.count).ok_or_else(too_many)?;
        Ok(Self { index: (self.index - 1) * share.count + share.index, count })
    }

    /// `None` for the one shard that is the whole run.
    pub(crate) fn unless_whole(self) -> Option<Self> {
        (self != Self::WHOLE).then_some(self)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (index, count) = text.split_once('/').ok_or_else(Self::malformed)?;
        let number = |text: &str| text.parse().map_err(|_| Self::malformed());
        Self::new(number(index)?, number(count)?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
