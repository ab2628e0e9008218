//! Knight placement: the players take turns to put a knight on a square that no knight occupies
//! or attacks, whoever placed it. A player with no move loses.

mod grundy;

use crate::base::error::{Error, Result};
use crate::rules::game::{Game, Next, OwnSolver, Rules, Side, Square, Squares};

/// With this many moves or fewer, the game's own evaluation is exact.
const EXACT_MOVES: usize = 10;

/// The squares that knights on `knights` attack.
#[inline]
fn attacks(knights: u64) -> u64 {
    let one_across = (knights << 1 & 0xfefe_fefe_fefe_fefe) | (knights >> 1 & 0x7f7f_7f7f_7f7f_7f7f);
    let two_across = (knights << 2 & 0xfcfc_fcfc_fcfc_fcfc) | (knights >> 2 & 0x3f3f_3f3f_3f3f_3f3f);
    one_across << 16 | one_across >> 16 | two_across << 8 | two_across >> 8
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Knights {
    /// By side. Who placed each knight matters only to a drawing.
    placed: [u64; 2],
    size: u32,
    to_move: Side,
}

impl Knights {
    /// `size` is from 3 to 8.
    pub fn start(size: u32) -> Self {
        Self { placed: [0; 2], size, to_move: Side::Black }
    }
}

impl Game for Knights {
    fn to_move(&self) -> Side {
        self.to_move
    }

    fn next(&self) -> Next {
        match self.open() {
            Squares::EMPTY => Next::Over { black_score: -self.to_move.sign() },
            free => Next::Moves(free),
        }
    }

    fn place(&self, square: Square) -> Self {
        let mut after = self.pass();
        after.placed[self.to_move as usize] |= square.bit();
        after
    }

    fn pass(&self) -> Self {
        Self { to_move: self.to_move.opponent(), ..*self }
    }
}

impl Rules for Knights {
    const CHEAP_TO_SOLVE: usize = 36;
    const OWN_SOLVER: Option<OwnSolver<Self>> = Some(|position, stop| grundy::solve(position.open().0, stop));

    fn name(&self) -> String {
        format!("knights{}", self.size)
    }

    fn size(&self) -> u32 {
        self.size
    }

    fn marks(&self, side: Side) -> u64 {
        self.placed[side as usize]
    }

    fn with_marks(&self, black: u64, white: u64, to_move: Side) -> Result<Self> {
        match Squares(attacks(black | white) & (black | white)).next() {
            Some(square) => Err(Error::invalid(format!("the knight on {square} is attacked by another"))),
            None => Ok(Self { placed: [black, white], to_move, ..*self }),
        }
    }

    fn evaluate(&self, depth_left: u8) -> Option<i32> {
        match self.open() {
            free if free.len() <= EXACT_MOVES => Some(if grundy::mover_wins(free.0) { 1000 } else { -1000 }),
            free => (depth_left == 0).then_some(free.len() as i32),
        }
    }

    fn seconds_to_solve(&self) -> f64 {
        // With more free squares than this, a mirrored position is at most a move away.
        const HARDEST: usize = 58;
        2.5 * 1.5f64.powi(self.open().len().min(HARDEST) as i32 - HARDEST as i32)
    }

    fn open(&self) -> Squares {
        self.empties() - Squares(attacks(self.marks(Side::Black) | self.marks(Side::White)))
    }

    fn state(&self) -> [u64; 2] {
        [self.open().0, 0]
    }

    fn branching(&self) -> f64 {
        f64::from(self.size * self.size) / 2.0
    }
}

#[cfg(test)]
mod tests;
