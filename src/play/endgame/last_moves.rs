//! The last four empty squares. Trying each square is quicker here than generating the moves.
//!
//! Like the rest of the solver, each function asks only whether the mover's score is above `alpha`,
//! and gives a bound on the same side of `alpha` as the score.

use crate::rules::othello::bits::{COLUMN_A, QUADRANTS, neighbours};

/// Below any score.
pub const NO_SCORE: i32 = -65;

/// The squares in each direction from a square: four towards higher indexes, then four lower.
static RAYS: [[u64; 8]; 64] = {
    const STEPS: [(i32, i32); 8] = [(0, 1), (1, -1), (1, 0), (1, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1)];
    let (mut rays, mut at) = ([[0; 8]; 64], 0);
    while at < 64 * 8 {
        let (square, (down, right)) = (at / 8, STEPS[at % 8]);
        let (mut row, mut column) = (square as i32 / 8 + down, square as i32 % 8 + right);
        while 0 <= row && row < 8 && 0 <= column && column < 8 {
            rays[square][at % 8] |= 1 << (8 * row + column);
            (row, column) = (row + down, column + right);
        }
        at += 1;
    }
    rays
};

/// The discs flipped on a full line, by the place of the move and the mover's discs.
static LINE_FLIPS: [[u8; 256]; 8] = {
    let (mut counts, mut at) = ([[0; 256]; 8], 0);
    while at < 8 * 256 {
        let (place, discs) = (at / 256, (at % 256) as u32);
        let (above, below) = (discs >> (place + 1), discs & ((1 << place) - 1));
        let upwards = if above == 0 { 0 } else { above.trailing_zeros() };
        let downwards = if below == 0 { 0 } else { place as u32 - 1 - below.ilog2() };
        counts[place][at % 256] = (upwards + downwards) as u8;
        at += 1;
    }
    counts
};

/// The discs that a move on an empty square flips; none if it is illegal.
#[inline(always)]
pub fn flips(mover: u64, waiter: u64, square: usize) -> u64 {
    let (rays, mut flips) = (&RAYS[square % 64], 0);
    for direction in 0..4 {
        let (higher, lower) = (rays[direction], rays[direction + 4]);
        let stops = higher & !waiter;
        let end = stops & stops.wrapping_neg() & mover;
        flips |= higher & end.saturating_sub(1);
        let end = 1 << (lower & !waiter | 1).ilog2() & lower & mover;
        flips |= lower & (end << 1).wrapping_neg();
    }
    flips
}

/// How many discs the last move of all flips.
#[inline(always)]
fn last_flips(mover: u64, square: usize) -> i32 {
    let (rays, row, column) = (&RAYS[square % 64], square % 64 / 8, square % 8);
    // Each multiplication gathers a line's bits in the top byte.
    let down = (mover >> column & COLUMN_A).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let rising = (mover & (rays[1] | rays[5])).wrapping_mul(COLUMN_A) >> 56;
    let falling = (mover & (rays[3] | rays[7])).wrapping_mul(COLUMN_A) >> 56;
    let by_column = &LINE_FLIPS[column];
    i32::from(by_column[usize::from((mover >> (8 * row)) as u8)])
        + i32::from(by_column[rising as usize])
        + i32::from(by_column[falling as usize])
        + i32::from(LINE_FLIPS[row][down as usize])
}

/// The mover's lead in a finished game, with the empty squares given to the winner.
#[inline(always)]
pub fn final_score(mover: u64, waiter: u64) -> i32 {
    let lead = mover.count_ones() as i32 - waiter.count_ones() as i32;
    lead + lead.signum() * (mover | waiter).count_zeros() as i32
}

/// The quadrants with an odd number of empty squares. Moving there tends to gain the last move.
#[inline(always)]
pub fn odd_quadrants(empties: u64) -> u64 {
    let mut odd = 0;
    for quadrant in QUADRANTS {
        odd |= quadrant * u64::from((empties & quadrant).count_ones() % 2);
    }
    odd
}

#[inline(always)]
fn one_empty(mover: u64, waiter: u64, nodes: &mut u64) -> i32 {
    *nodes += 1;
    let square = (mover | waiter).trailing_ones() as usize;
    let lead = 2 * mover.count_ones() as i32 - 63;
    let (ours, theirs) = (last_flips(mover, square), last_flips(waiter, square));
    let after_pass = if theirs > 0 || lead < 0 { lead - 2 * theirs - 1 } else { lead + 1 };
    if ours > 0 { lead + 2 * ours + 1 } else { after_pass }
}

/// Tries the squares of `first` and then the others. `child` searches the position after a move.
#[inline(always)]
fn each_square(
    [mut mover, mut waiter]: [u64; 2],
    mut alpha: i32,
    first: u64,
    nodes: &mut u64,
    child: impl Fn([u64; 2], i32, &mut u64) -> i32,
) -> i32 {
    *nodes += 1;
    for sign in [1, -1] {
        let (mut untried, mut best) = (!(mover | waiter) & neighbours(waiter), NO_SCORE);
        while untried != 0 {
            let square = if untried & first == 0 { untried } else { untried & first }.trailing_zeros();
            untried ^= 1 << square;
            let flipped = flips(mover, waiter, square as usize);
            if flipped != 0 {
                best = best.max(-child([waiter ^ flipped, mover | flipped | 1 << square], -alpha - 1, nodes));
                if best > alpha {
                    break;
                }
            }
        }
        if best != NO_SCORE {
            return sign * best;
        }
        (mover, waiter, alpha) = (waiter, mover, -alpha - 1);
    }
    final_score(mover, waiter)
}

#[inline(always)]
fn two_empties(discs: [u64; 2], alpha: i32, nodes: &mut u64) -> i32 {
    each_square(
        discs,
        alpha,
        0,
        nodes,
        #[inline(always)]
        |[mover, waiter], _, nodes| one_empty(mover, waiter, nodes),
    )
}

#[inline(always)]
#[expect(
    clippy::redundant_closure,
    reason = "only a closure can be forced inline, and so keep the instruction set"
)]
fn three_empties(discs: [u64; 2], alpha: i32, nodes: &mut u64) -> i32 {
    let first = odd_quadrants(!(discs[0] | discs[1]));
    each_square(
        discs,
        alpha,
        first,
        nodes,
        #[inline(always)]
        |discs, alpha, nodes| two_empties(discs, alpha, nodes),
    )
}

#[inline(always)]
#[expect(clippy::redundant_closure, reason = "as in `three_empties`")]
pub fn four_empties(discs: [u64; 2], alpha: i32, nodes: &mut u64) -> i32 {
    let first = odd_quadrants(!(discs[0] | discs[1]));
    each_square(
        discs,
        alpha,
        first,
        nodes,
        #[inline(always)]
        |discs, alpha, nodes| three_empties(discs, alpha, nodes),
    )
}
