//! A position as the fast searches see it.

use crate::base::random::mix;
use crate::rules::game::Side;
use crate::rules::othello::{Board, MAX_TURNS, bits};

/// The discs of the side to move, and of the other. Their colours do not matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discs {
    pub mover: u64,
    pub waiter: u64,
}

impl Discs {
    pub fn of(board: &Board) -> Self {
        Self { mover: board.mover, waiter: board.waiter }
    }

    /// With the colour that is to move unless a side has passed.
    pub fn board(self) -> Board {
        let side = if self.turn().is_multiple_of(2) { Side::Black } else { Side::White };
        Board::from_mover(self.mover, self.waiter, side)
    }

    #[inline(always)]
    pub fn turn(self) -> usize {
        MAX_TURNS - self.empty_count() as usize
    }

    /// Two folded multiplications: a search waits for this before every look-up.
    #[inline(always)]
    pub fn hash(self) -> u64 {
        const KEYS: [u64; 3] = [mix(1), mix(2), mix(3) | 1];
        let folded = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        folded(folded(self.mover ^ KEYS[0], self.waiter ^ KEYS[1]), KEYS[2])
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
