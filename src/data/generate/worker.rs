//! The working memory with which one thread plays its batches.

use std::cell::Cell;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::play::player::{Chooser, GameEntry, Lineup, PolicyRow};
use crate::rules::othello::lockstep::{Choice, Lockstep};

#[derive(Default)]
pub struct Worker {
    pub batch: Lockstep,
    chooser: Chooser,
}

impl Worker {
    /// Lends this thread's worker. Touching new memory costs more than a batch of random games does,
    /// so it is kept.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static KEPT: Cell<Option<Box<Worker>>> = const { Cell::new(None) });
        let mut worker = KEPT.take().unwrap_or_default();
        let result = work(&mut worker);
        KEPT.set(Some(worker));
        result
    }

    /// Plays the batch that has been set up, with an entry for each of its games. It gives the policies of any
    /// searches, with the games numbered from 0.
    pub fn play(
        &mut self,
        lineup: &Lineup,
        entries: &[GameEntry],
        sample_every: Option<u8>,
        control: &Control,
    ) -> Result<Vec<PolicyRow>> {
        debug_assert_eq!(entries.len(), self.batch.len());
        self.chooser.start_batch();
        let mut choose = |choice: Choice| self.chooser.choose(lineup, entries, choice, control);
        self.batch.play(control.simd(), sample_every, Some(&mut choose))?;
        Ok(self.chooser.take_policies())
    }
}
