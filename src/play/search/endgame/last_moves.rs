//! The last four empty squares. Trying each square is quicker here than generating the moves.

use super::NO_SCORE;
use crate::base::simd::Lanes;
use crate::play::eval::directions::flips;
use crate::play::eval::flips::RAYS;
use crate::play::eval::position::Discs;
use crate::rules::othello::bits::{COLUMN_A, QUADRANTS, neighbours};

/// How many discs are flipped on a full line, by the place of the move and the mover's discs.
static LINE_FLIPS: [[u8; 256]; 8] = {
    let mut counts = [[0; 256]; 8];
    let mut entry = 0;
    while entry < 8 * 256 {
        counts[entry / 256][entry % 256] = line_flips(entry as u32 / 256, entry as u32 % 256);
        entry += 1;
    }
    counts
};

const fn line_flips(place: u32, mover: u32) -> u8 {
    let above = mover >> (place + 1);
    let below = mover & ((1 << place) - 1);
    let upwards = if above == 0 { 0 } else { above.trailing_zeros() };
    let downwards = if below == 0 { 0 } else { place - 1 - below.ilog2() };
    (upwards + downwards) as u8
}

/// How many discs the last move of all flips.
#[inline(always)]
fn count_last_flips(mover: u64, square: usize) -> i32 {
    let rays = &RAYS[square % 64];
    let row = square % 64 / 8;
    let column = square % 8;
    let across = (mover >> (8 * row)) as u8;
    // Each multiplication gathers a line's bits in the top byte.
    let down = (mover >> column & COLUMN_A).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let rising = (mover & (rays[1] | rays[5])).wrapping_mul(COLUMN_A) >> 56;
    let falling = (mover & (rays[3] | rays[7])).wrapping_mul(COLUMN_A) >> 56;
    let by_column = &LINE_FLIPS[column];
    i32::from(by_column[usize::from(across)])
        + i32::from(by_column[rising as usize])
        + i32::from(by_column[falling as usize])
        + i32::from(LINE_FLIPS[row][down as usize])
}

/// Region parity: the quadrants with an odd number of empty squares. Moving there tends to gain
/// the last move.
#[inline(always)]
pub fn odd_quadrants(empties: u64) -> u64 {
    let mut odd = 0;
    for quadrant in QUADRANTS {
        odd |= quadrant * u64::from((empties & quadrant).count_ones() % 2);
    }
    odd
}

#[inline(always)]
fn one_empty(discs: Discs, nodes: &mut u64) -> i32 {
    debug_assert_eq!(discs.empty_count(), 1);
    *nodes += 1;
    let square = discs.empties().trailing_zeros() as usize;
    let lead = 2 * discs.mover.count_ones() as i32 - 63;
    let ours = count_last_flips(discs.mover, square);
    let theirs = count_last_flips(discs.waiter, square);
    // If neither side can move, the square goes to the winner.
    let after_pass = if theirs > 0 || lead < 0 { lead - 2 * theirs - 1 } else { lead + 1 };
    if ours > 0 { lead + 2 * ours + 1 } else { after_pass }
}

/// Tries the squares of `first` and then the others. `search_child` searches the position after a
/// move. A pass is the second round of a loop, since a function that is inlined cannot recurse.
#[inline(always)]
fn try_each_square(
    lanes: impl Lanes,
    mut discs: Discs,
    mut alpha: i32,
    first: u64,
    nodes: &mut u64,
    search_child: impl Fn(Discs, i32, &mut u64) -> i32,
) -> i32 {
    *nodes += 1;
    for sign in [1, -1] {
        let mut untried = discs.empties() & neighbours(discs.waiter);
        let mut best = NO_SCORE;
        while untried != 0 {
            let preferred = if untried & first == 0 { untried } else { untried & first };
            let square = preferred.trailing_zeros();
            untried ^= 1 << square;
            let flipped = flips(lanes, discs, square as usize);
            if flipped != 0 {
                best = best.max(-search_child(discs.after(1 << square, flipped), -alpha - 1, nodes));
                if best > alpha {
                    break;
                }
            }
        }
        if best != NO_SCORE {
            return sign * best;
        }
        discs = discs.pass();
        alpha = -alpha - 1;
    }
    discs.final_score()
}

#[inline(always)]
fn two_empties(lanes: impl Lanes, discs: Discs, alpha: i32, nodes: &mut u64) -> i32 {
    try_each_square(
        lanes,
        discs,
        alpha,
        0,
        nodes,
        #[inline(always)]
        |discs, _, nodes| one_empty(discs, nodes),
    )
}

#[inline(always)]
fn three_empties(lanes: impl Lanes, discs: Discs, alpha: i32, nodes: &mut u64) -> i32 {
    try_each_square(
        lanes,
        discs,
        alpha,
        odd_quadrants(discs.empties()),
        nodes,
        #[inline(always)]
        |discs, alpha, nodes| two_empties(lanes, discs, alpha, nodes),
    )
}

#[inline(always)]
pub fn four_empties(lanes: impl Lanes, discs: Discs, alpha: i32, nodes: &mut u64) -> i32 {
    debug_assert_eq!(discs.empty_count(), 4);
    try_each_square(
        lanes,
        discs,
        alpha,
        odd_quadrants(discs.empties()),
        nodes,
        #[inline(always)]
        |discs, alpha, nodes| three_empties(lanes, discs, alpha, nodes),
    )
}
