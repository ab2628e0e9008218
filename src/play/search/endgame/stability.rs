//! Stable discs, which can never be flipped, and so bound the final score.

use super::MAX_SCORE;
use crate::play::eval::position::Discs;
use crate::rules::othello::bits::{COLUMN_A, COLUMN_H};

const SIDES: u64 = COLUMN_A | COLUMN_H;
const TOP_AND_BOTTOM: u64 = 0xff00_0000_0000_00ff;
const BORDER: u64 = SIDES | TOP_AND_BOTTOM;

/// The rows, the columns, or the diagonals of one slope.
#[derive(Clone, Copy)]
struct Lines {
    step: u32,
    /// Where a step to a higher index lands if it wraps round the board.
    wraps_up: u64,
    wraps_down: u64,
    ends: u64,
}

const DIRECTIONS: [Lines; 4] = [
    Lines { step: 1, wraps_up: COLUMN_A, wraps_down: COLUMN_H, ends: SIDES },
    Lines { step: 7, wraps_up: COLUMN_H, wraps_down: COLUMN_A, ends: BORDER },
    Lines { step: 8, wraps_up: 0, wraps_down: 0, ends: TOP_AND_BOTTOM },
    Lines { step: 9, wraps_up: COLUMN_A, wraps_down: COLUMN_H, ends: BORDER },
];

impl Lines {
    /// The squares of the lines that have no empty square, by a Kogge-Stone fill from the empties.
    #[inline(always)]
    fn full(self, empties: u64) -> u64 {
        let mut open = empties;
        let mut up = !self.wraps_up;
        let mut down = !self.wraps_down;
        for distance in [self.step, 2 * self.step, 4 * self.step] {
            open |= (open << distance & up) | (open >> distance & down);
            up &= up << distance;
            down &= down >> distance;
        }
        !open
    }
}

/// Some of the stable `discs`: those that in every direction lie on a full line, at its end, or
/// next to another stable one.
#[inline(always)]
pub fn stable(discs: u64, empties: u64) -> u64 {
    let mut safe = [0; 4];
    for (safe, lines) in safe.iter_mut().zip(DIRECTIONS) {
        *safe = lines.full(empties) | lines.ends;
    }
    let mut stable = 0;
    loop {
        let mut next = discs;
        for (safe, lines) in safe.into_iter().zip(DIRECTIONS) {
            next &= safe | stable << lines.step | stable >> lines.step;
        }
        if next == stable {
            return stable;
        }
        stable = next;
    }
}

/// The most that the mover can score, if the opponent's stable discs hold that to `alpha` or less.
#[inline(always)]
pub fn stability_cutoff(discs: Discs, alpha: i32) -> Option<i32> {
    let ceiling_if_lost = |lost: u64| MAX_SCORE - 2 * lost.count_ones() as i32;
    // Few discs are stable while many squares are empty, so the count is seldom worth making.
    if alpha < 2 * discs.empty_count() as i32 || ceiling_if_lost(discs.waiter) > alpha {
        return None;
    }
    let ceiling = ceiling_if_lost(stable(discs.waiter, discs.empties()));
    (ceiling <= alpha).then_some(ceiling)
}
