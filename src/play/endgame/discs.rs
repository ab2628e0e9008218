//! A position as the solver sees it.

use crate::rules::othello::{Board, bits};

/// The discs of the side to move, and of the other. Their colours do not matter.
#[derive(Clone, Copy)]
pub struct Discs {
    pub mover: u64,
    pub waiter: u64,
}

impl Discs {
    pub fn of(board: &Board) -> Self {
        Self { mover: board.mover, waiter: board.waiter }
    }

    #[inline(always)]
    pub fn empties(self) -> u64 {
        !(self.mover | self.waiter)
    }

    #[inline(always)]
    pub fn empty_count(self) -> u32 {
        self.empties().count_ones()
    }

    #[inline(always)]
    pub fn moves(self) -> u64 {
        bits::moves(self.mover, self.waiter)
    }

    #[inline(always)]
    pub fn pass(self) -> Self {
        Self { mover: self.waiter, waiter: self.mover }
    }

    /// The position after a move on `bit` that turns over `flipped`.
    #[inline(always)]
    pub fn after(self, bit: u64, flipped: u64) -> Self {
        Self { mover: self.waiter ^ flipped, waiter: self.mover | flipped | bit }
    }

    /// The mover's lead in a finished game, with the empty squares given to the winner.
    #[inline(always)]
    pub fn final_score(self) -> i32 {
        let lead = self.mover.count_ones() as i32 - self.waiter.count_ones() as i32;
        lead + lead.signum() * self.empty_count() as i32
    }
}
