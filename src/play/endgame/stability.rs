//! Discs that can never be flipped, which bound the final score.

use crate::rules::othello::bits::{COLUMN_A, COLUMN_H};

const SIDES: u64 = COLUMN_A | COLUMN_H;
const TOP_AND_BOTTOM: u64 = 0xff00_0000_0000_00ff;

/// For each direction: its step, the squares that a step up cannot land on, the same for a step
/// down, and the squares at the ends of its lines.
const DIRECTIONS: [(u32, u64, u64, u64); 4] = [
    (1, COLUMN_A, COLUMN_H, SIDES),
    (7, COLUMN_H, COLUMN_A, SIDES | TOP_AND_BOTTOM),
    (8, 0, 0, TOP_AND_BOTTOM),
    (9, COLUMN_A, COLUMN_H, SIDES | TOP_AND_BOTTOM),
];

/// Some of the stable `discs`: those that in every direction lie on a full line, at its end, or
/// next to another stable one.
#[inline(always)]
pub fn stable(discs: u64, empties: u64) -> u64 {
    let mut safe = [0; 4];
    for (safe, (step, up_wraps, down_wraps, ends)) in safe.iter_mut().zip(DIRECTIONS) {
        let (mut open, mut up, mut down) = (empties, !up_wraps, !down_wraps);
        for distance in [step, 2 * step, 4 * step] {
            open |= open << distance & up | open >> distance & down;
            (up, down) = (up & up << distance, down & down >> distance);
        }
        *safe = !open | ends;
    }
    let mut stable = 0;
    loop {
        let mut next = discs;
        for (safe, (step, ..)) in safe.into_iter().zip(DIRECTIONS) {
            next &= safe | stable << step | stable >> step;
        }
        if next == stable {
            return stable;
        }
        stable = next;
    }
}
