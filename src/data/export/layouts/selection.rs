//! Which rows of a dataset are wanted, and in what layout.

use std::fmt;
use std::str::FromStr;

use super::extra::ExportColumn;
use crate::base::error::{Error, Result, find_named};
use crate::data::export::rows::options::RowOptions;
use crate::data::split::{DEFAULT_TEST_FRACTION, Split, SplitBy, SplitRule};
use crate::data::store::Dataset;

/// How games become the rows of arrays. It is parsed and displayed as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArrayLayout {
    /// `planes`: a row for each position where a move was played. The arrays are `observation`,
    /// `legal_action_mask`, `action`, `outcome`, `game`, `turn` and `current_player`, and from a
    /// labelled dataset `move_values`, and from a tree search's `policy` and `search_value`.
    Planes,
    /// `tokens`: a row for each game. The arrays are `tokens`, `game` and `last_score`.
    Tokens,
}

/// Which arrays to make of a dataset, and of which games and turns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Selection {
    /// What a row is.
    pub layout: ArrayLayout,
    /// Keeps the turns that are multiples of this, from 1 to 60. By default that is every turn, or in a
    /// labelled dataset those that have values. Only for [`ArrayLayout::Planes`].
    pub every: Option<u8>,
    /// Keeps one part of the split.
    pub split: Option<Split>,
    /// The share of the games that are [`Split::Test`], above 0 and below 1.
    pub test_fraction: f64,
    /// Splits into this many folds, from 2 to 20, in place of `test_fraction`.
    pub folds: Option<u8>,
    /// What stays whole on one side. Positions only for [`ArrayLayout::Planes`].
    pub split_by: SplitBy,
    /// The seed of the split, in place of the dataset's own.
    pub split_seed: Option<u64>,
    /// Gives each row in all eight symmetries, and adds the array `symmetry`.
    pub augment: bool,
    /// Leaves out the turns that were played at random or from a list. Only for [`ArrayLayout::Planes`].
    pub skip_opening: bool,
    /// More arrays: [`ExportColumn::Fold`] and [`ExportColumn::Unseen`], and for [`ArrayLayout::Tokens`]
    /// also [`ExportColumn::Boards`], [`ExportColumn::Legal`], [`ExportColumn::Action`] and
    /// [`ExportColumn::ToMove`].
    pub with: Vec<ExportColumn>,
}

impl Selection {
    /// Every game as it was played, at every turn or at those that are labelled.
    pub fn new(layout: ArrayLayout) -> Self {
        Self {
            layout,
            every: None,
            split: None,
            test_fraction: DEFAULT_TEST_FRACTION,
            folds: None,
            split_by: SplitBy::Game,
            split_seed: None,
            augment: false,
            skip_opening: false,
            with: Vec::new(),
        }
    }

    pub(crate) fn options(&self) -> RowOptions {
        let Self { every, split, test_fraction, folds, augment, skip_opening, .. } = *self;
        let rule = SplitRule { by: self.split_by, test_fraction, folds, seed: self.split_seed };
        RowOptions { every, split, rule, augment, skip_opening }
    }
}

impl ArrayLayout {
    /// Refuses what is out of range, or does not apply to this layout.
    pub(crate) fn check(self, options: RowOptions, with: &[ExportColumn]) -> Result<()> {
        // Asking for what a layout always has does no harm.
        use ExportColumn::{Action, Boards, Fold, Game, Legal, ToMove, Unseen};
        const ARRAYS: [ExportColumn; 7] = [Boards, Legal, Action, Game, ToMove, Fold, Unseen];
        let subject = format!("the {self} layout");
        options.check()?;
        ExportColumn::check_list(with, &ARRAYS, options.rule, &subject)?;
        match self {
            Self::Planes => Ok(()),
            Self::Tokens => options.check_whole_games(&subject),
        }
    }

    /// The options as they apply to a dataset, unless it cannot give this layout.
    pub(crate) fn options_for(self, dataset: &Dataset, options: RowOptions) -> Result<RowOptions> {
        dataset.check_has_moves(format!("so it has no {self} layout"))?;
        Ok(match self {
            Self::Planes => RowOptions { every: options.every.or(dataset.label_interval()), ..options },
            Self::Tokens => options,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Planes => "planes",
            Self::Tokens => "tokens",
        }
    }
}

impl FromStr for ArrayLayout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("layout", name, [Self::Planes, Self::Tokens].map(|layout| (layout.name(), layout)))
    }
}

impl fmt::Display for ArrayLayout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
