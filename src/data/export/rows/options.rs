//! Which games, turns and symmetries are kept, in any layout or format.

use std::fmt;
use std::str::FromStr;

use crate::base::control::Control;
use crate::base::error::{Error, Result, find_named, message};
use crate::data::store::{Run, is_test_game};
use crate::rules::othello::MAX_TURNS;

/// One side of the split by which `train` divides a dataset's games. It is parsed and displayed as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// `train`: the games to learn from.
    Train,
    /// `test`: the games that are held out.
    Test,
}

#[derive(Clone, Copy)]
pub struct RowOptions {
    pub every: Option<u8>,
    pub split: Option<Split>,
    pub test_fraction: f64,
    pub split_seed: Option<u64>,
    pub augment: bool,
    pub skip_opening: bool,
}

/// A set of turns, as a bit for each.
#[derive(Clone, Copy, Default)]
pub struct TurnSet(u64);

impl RowOptions {
    pub fn check(self) -> Result<()> {
        let Self { every, test_fraction, .. } = self;
        if let Some(every) = every.filter(|&every| !(1..=MAX_TURNS).contains(&every.into())) {
            return Err(Error::Invalid(message!("{} must be from 1 to {MAX_TURNS}, not {every}", "every")));
        }
        if !(test_fraction > 0.0 && test_fraction < 1.0) {
            let problem = message!("{} must be above 0 and below 1, not {test_fraction}", "test_fraction");
            return Err(Error::Invalid(problem));
        }
        Ok(())
    }

    /// Refuses to leave turns out of `subject`.
    pub fn check_whole_games(self, subject: &str) -> Result<()> {
        let setting = if self.every.is_some() {
            "every"
        } else if self.skip_opening {
            "skip_opening"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(message!("{subject} holds whole games, so {} does not apply", setting)))
    }

    pub fn note_if_no_opening(self, run: &Run, control: &Control) {
        if self.skip_opening && run.opening_turns() == 0 {
            control.note("The dataset records no opening moves, so skipping them leaves nothing out");
        }
    }

    /// How many rows each position or game gives.
    pub fn symmetries(self) -> u8 {
        if self.augment { 8 } else { 1 }
    }

    pub fn split_of(self, run: &Run, game: u64) -> Split {
        let seed = self.split_seed.unwrap_or(run.seed());
        if is_test_game(seed, game, self.test_fraction) { Split::Test } else { Split::Train }
    }

    pub fn keeps_game(self, run: &Run, game: u64) -> bool {
        self.split.is_none_or(|split| split == self.split_of(run, game))
    }

    pub fn kept_turns(self, run: &Run) -> TurnSet {
        let first = if self.skip_opening { run.opening_turns() } else { 0 };
        let multiples = (0..=MAX_TURNS as u8).step_by(self.every.unwrap_or(1).into());
        let mut turns = TurnSet::default();
        for turn in multiples.filter(|&turn| turn >= first) {
            turns.insert(turn);
        }
        turns
    }
}

impl TurnSet {
    pub fn insert(&mut self, turn: u8) {
        self.0 |= 1 << turn;
    }

    #[inline]
    pub fn contains(self, turn: u8) -> bool {
        self.0.unbounded_shr(turn.into()) & 1 == 1
    }

    /// How many of these turns are less than `end`, which is at most 63.
    pub fn count_before(self, end: usize) -> usize {
        (self.0 & ((1 << end) - 1)).count_ones() as usize
    }
}

impl Split {
    fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Test => "test",
        }
    }
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("split", name, [Self::Train, Self::Test].map(|split| (split.name(), split)))
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
