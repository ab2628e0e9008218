//! The names of a dataset's tables.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, find_named};

/// One of the tables of a dataset. It is parsed and displayed as the name of its folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DatasetTable {
    /// A row for each game: `game`, `black`, `white`, `moves`, `black_discs`, `white_discs` and
    /// `last_score`.
    Games,
    /// A row for each sampled board: `game`, `turn`, `to_move`, `black_board`, `white_board`,
    /// `last_score`, and `exact_score` if the run asked for it.
    Samples,
    /// Only in a labelled dataset, a row for each legal move: `game`, `turn`, `square`, `value` and
    /// `exact`.
    Values,
    /// Only in a dataset of a tree search, a row for each legal move of a searched position: `game`, `turn`,
    /// `square`, `policy` and `search_value`.
    Policies,
}

impl DatasetTable {
    pub(crate) const ALL: [Self; 4] = [Self::Games, Self::Samples, Self::Values, Self::Policies];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Games => "games",
            Self::Samples => "samples",
            Self::Values => "values",
            Self::Policies => "policies",
        }
    }
}

impl FromStr for DatasetTable {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("table", name, Self::ALL.map(|table| (table.name(), table)))
    }
}

impl fmt::Display for DatasetTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
