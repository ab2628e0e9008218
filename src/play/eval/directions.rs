//! One position's moves and flips, with each of its four lines in a lane of its own. A search has
//! one position at a time, so it cannot fill the lanes with positions.

use super::flips::{self, RAYS};
use super::position::Discs;
use crate::base::simd::Lanes;

/// The index steps of the four lines, in the order of [`RAYS`].
const STEPS: [u64; 4] = [1, 7, 8, 9];

/// Along each line, the squares whose discs can be flipped. Leaving out the sides stops a wrap.
const FLIPPABLE: [u64; 4] = [INNER_COLUMNS, INNER_COLUMNS, u64::MAX, INNER_COLUMNS];
const INNER_COLUMNS: u64 = 0x7e7e_7e7e_7e7e_7e7e;

/// The mover's legal moves.
#[inline(always)]
pub fn moves(lanes: impl Lanes, discs: Discs) -> u64 {
    moves_by_line(lanes.at_most_four(), discs)
}

/// The discs that a move on an empty square flips; none if it is illegal.
#[inline(always)]
pub fn flips(lanes: impl Lanes, discs: Discs, square: usize) -> u64 {
    flips_by_line(lanes.at_most_four(), discs, square)
}

/// The position after a legal move.
#[inline(always)]
pub fn after(lanes: impl Lanes, discs: Discs, square: usize) -> Discs {
    discs.after(1 << square, flips(lanes, discs, square))
}

#[inline(always)]
fn moves_by_line<V: Lanes>(lines: V, discs: Discs) -> u64 {
    if V::WIDTH != STEPS.len() {
        return discs.moves();
    }
    let step = lines.load(&STEPS);
    let two_steps = step + step;
    let mover = lines.splat(discs.mover);
    let through = lines.splat(discs.waiter) & lines.load(&FLIPPABLE);
    let pairs_up = through & through.shl_each(step);
    let pairs_down = pairs_up.shr_each(step);

    let mut up = through & mover.shl_each(step);
    let mut down = through & mover.shr_each(step);
    up = up | (through & up.shl_each(step));
    down = down | (through & down.shr_each(step));
    for _ in 0..2 {
        up = up | (pairs_up & up.shl_each(two_steps));
        down = down | (pairs_down & down.shr_each(two_steps));
    }
    (up.shl_each(step) | down.shr_each(step)).union() & discs.empties()
}

#[inline(always)]
fn flips_by_line<V: Lanes>(lines: V, discs: Discs, square: usize) -> u64 {
    if V::WIDTH != STEPS.len() {
        return flips::flips(discs.mover, discs.waiter, square);
    }
    let rays = &RAYS[square % 64];
    let mover = lines.splat(discs.mover);
    let waiter = lines.splat(discs.waiter);

    // Upwards, a subtraction's borrow runs through the waiter's discs to the outflank.
    let higher = lines.load(&rays[..4]);
    let past_run = higher & !waiter;
    let up_to_outflank = (past_run ^ past_run.wrapping_sub(lines.splat(1))) & higher;
    let upwards = up_to_outflank & waiter & !(up_to_outflank & mover).zero_mask();

    // Downwards, the first square that is not the waiter's is smeared over the rest of the ray.
    let lower = lines.load(&rays[4..]);
    let step = lines.load(&STEPS);
    let mut past_run = lower & !waiter;
    for distance in [step, step << 1, step << 2] {
        past_run = past_run | past_run.shr_each(distance);
    }
    let run = lower & !past_run;
    let downwards = run & !(run.shr_each(step) & lower & mover).zero_mask();
    (upwards | downwards).union()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::{Simd, with_lanes};
    use crate::rules::game::Rules;
    use crate::rules::othello::naive::scattered_boards;

    #[test]
    fn every_level_finds_the_portable_moves_and_flips() {
        for simd in Simd::available() {
            for board in scattered_boards(2000) {
                let discs = Discs::of(&board);
                assert_eq!(with_lanes!(simd, |lanes| moves(lanes, discs)), board.moves().0, "{board}");
                for square in board.empties().map(|square| usize::from(square.index())) {
                    let expected = flips::flips(discs.mover, discs.waiter, square);
                    assert_eq!(with_lanes!(simd, |lanes| flips(lanes, discs, square)), expected, "{board}");
                }
            }
        }
    }
}
