//! Which games, turns and symmetries are kept, in any layout or format.

use crate::base::control::Control;
use crate::base::error::{Error, Result, check_range, message};
use crate::data::record::TurnSet;
use crate::data::split::{Split, SplitBy, SplitRule};
use crate::data::store::Run;
use crate::rules::othello::MAX_TURNS;

#[derive(Clone, Copy)]
pub struct RowOptions {
    pub every: Option<u8>,
    pub split: Option<Split>,
    pub rule: SplitRule,
    pub augment: bool,
    pub skip_opening: bool,
}

impl RowOptions {
    pub fn check(self) -> Result<()> {
        check_range("every", self.every, 1..=MAX_TURNS as u8)?;
        self.rule.check()
    }

    /// Refuses to leave turns out of `subject`.
    pub fn check_whole_games(self, subject: &str) -> Result<()> {
        let setting = if self.every.is_some() {
            "every"
        } else if self.skip_opening {
            "skip_opening"
        } else if self.rule.by == SplitBy::Position {
            "split_by"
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

    pub fn kept_turns(self, run: &Run) -> TurnSet {
        let first = if self.skip_opening { run.opening_turns() } else { 0 };
        let multiples = (0..=MAX_TURNS as u8).step_by(self.every.unwrap_or(1).into());
        multiples.filter(|&turn| turn >= first).collect()
    }
}
