//! Legal moves and flips, on bitboards, one board a lane.

use crate::base::simd::Lanes;
use crate::rules::game::Squares;

pub const CORNERS: u64 = 0x8100_0000_0000_0081;
pub const COLUMN_A: u64 = 0x0101_0101_0101_0101;
pub const COLUMN_H: u64 = COLUMN_A << 7;
pub const QUADRANTS: [u64; 4] = [0x0f0f_0f0f, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];

/// Columns b to g. Only discs there can be flipped sideways or diagonally, and leaving the others
/// out stops a shift from wrapping round the board.
const INNER_COLUMNS: u64 = 0x7e7e_7e7e_7e7e_7e7e;

/// The index steps of the three directions that change row: down-left, down and down-right.
const STEPS: [u32; 3] = [7, 8, 9];

/// The squares that lie 1 to 7 steps on from a1, for each of [`STEPS`].
const RAYS: [u64; 3] = [0x0002_0408_1020_4080, 0x0101_0101_0101_0100, 0x8040_2010_0804_0200];

#[inline(always)]
pub fn sideways<V: Lanes>(bits: V) -> V {
    (bits & !COLUMN_H) << 1 | (bits & !COLUMN_A) >> 1
}

#[inline(always)]
pub fn up_and_down<V: Lanes>(bits: V) -> V {
    bits << 8 | bits >> 8
}

#[inline(always)]
pub fn neighbours<V: Lanes>(bits: V) -> V {
    sideways(bits) | up_and_down(bits | sideways(bits))
}

/// For each direction, the waiting side's discs that a move arriving in that direction would flip:
/// those from which an unbroken line of them leads on to one of the mover's.
///
/// Move generation finds these runs anyway, and keeping them halves the cost of the flips.
#[derive(Clone, Copy)]
pub struct Runs<V> {
    right: V,
    left: V,
    /// Along [`STEPS`].
    down: [V; 3],
    /// Against the steps, with the rows reversed so that a carry travels the right way.
    up_reversed: [V; 3],
}

/// The `through` squares that `from` reaches by up to six steps towards higher indexes.
#[inline(always)]
fn fill_higher<V: Lanes>(from: V, through: V, step: u32) -> V {
    let pairs = through & (through << step);
    let mut reached = through & (from << step);
    reached = reached | (through & (reached << step));
    reached = reached | (pairs & (reached << (2 * step)));
    reached | (pairs & (reached << (2 * step)))
}

/// As [`fill_higher`], towards lower indexes.
#[inline(always)]
fn fill_lower<V: Lanes>(from: V, through: V, step: u32) -> V {
    let pairs = through & (through >> step);
    let mut reached = through & (from >> step);
    reached = reached | (through & (reached >> step));
    reached = reached | (pairs & (reached >> (2 * step)));
    reached | (pairs & (reached >> (2 * step)))
}

/// [`fill_higher`] with a step of one, which an addition's carry does by itself.
#[inline(always)]
fn fill_right<V: Lanes>(from: V, through: V) -> V {
    through & !through.wrapping_add(through & (from << 1))
}

/// The squares of `ray`, from its lowest up, until the first that is not in `run`.
#[inline(always)]
fn leading_run<V: Lanes>(ray: V, run: V) -> V {
    let on_ray = ray & run;
    on_ray & (ray ^ on_ray).wrapping_sub(ray.splat(1))
}

/// The mover's legal moves, and the runs that they would flip.
#[inline(always)]
pub fn moves_and_runs<V: Lanes>(mover: V, waiter: V) -> (V, Runs<V>) {
    let inner = waiter & INNER_COLUMNS;
    let right = fill_lower(mover, inner, 1);
    let left = fill_right(mover, inner);
    let mut runs = Runs { right, left, down: [right; 3], up_reversed: [right; 3] };
    let mut ends = (right >> 1) | (left << 1);
    for (direction, through) in [inner, waiter, inner].into_iter().enumerate() {
        let step = STEPS[direction];
        let down = fill_lower(mover, through, step);
        let up = fill_higher(mover, through, step);
        ends = ends | (down >> step) | (up << step);
        runs.down[direction] = down;
        // Reversing the rows turns up-right into down-right, and up-left into down-left.
        runs.up_reversed[2 - direction] = up.swap_bytes();
    }
    (ends & !(mover | waiter), runs)
}

/// The mover's legal moves.
#[inline(always)]
pub fn moves<V: Lanes>(mover: V, waiter: V) -> V {
    moves_and_runs(mover, waiter).0
}

/// The waiting side's discs that are in none of the [`Runs`], so that no move can flip them.
#[inline(always)]
pub fn outside_runs<V: Lanes>(mover: V, waiter: V) -> V {
    let runs = moves_and_runs(mover, waiter).1;
    let down = runs.down[0] | runs.down[1] | runs.down[2];
    let up = (runs.up_reversed[0] | runs.up_reversed[1] | runs.up_reversed[2]).swap_bytes();
    waiter & !(runs.right | runs.left | down | up)
}

/// Whether one move can flip all of the waiting side's discs.
#[inline(always)]
pub fn can_wipe_out(mover: u64, waiter: u64) -> bool {
    let (moves, runs) = moves_and_runs(mover, waiter);
    outside_runs(mover, waiter) == 0
        && Squares(moves).any(|square| runs.flips(square.index().into(), square.bit()) == waiter)
}

impl<V: Lanes> Runs<V> {
    /// The discs flipped by a move on the empty square with this `index` and `bit`.
    #[inline(always)]
    pub fn flips(&self, index: V, bit: V) -> V {
        let reversed_index = index ^ index.splat(56);
        let mut flips = fill_right(bit, self.right) | fill_lower(bit, self.left, 1);
        let mut reversed = index.splat(0);
        for (direction, ray) in RAYS.into_iter().enumerate() {
            let ray = index.splat(ray);
            flips = flips | leading_run(ray.shl_each(index), self.down[direction]);
            reversed = reversed | leading_run(ray.shl_each(reversed_index), self.up_reversed[direction]);
        }
        flips | reversed.swap_bytes()
    }
}

/// Steps through the legal moves of every lane together, in square order.
pub struct Children<V> {
    mover: V,
    waiter: V,
    runs: Runs<V>,
    /// The moves not yet made.
    pub remaining: V,
}

/// A move and the position after it. In a lane whose moves have run out, `bit` is zero and the
/// position is meaningless.
pub struct Child<V> {
    pub bit: V,
    pub mover: V,
    pub waiter: V,
}

impl<V: Lanes> Children<V> {
    #[inline(always)]
    pub fn new(mover: V, waiter: V) -> Self {
        let (remaining, runs) = moves_and_runs(mover, waiter);
        Self { mover, waiter, runs, remaining }
    }

    /// Each lane's next move, until no lane has one.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Child<V>> {
        if self.remaining.all_zero() { None } else { Some(self.advance()) }
    }

    /// Each lane's next move.
    #[inline(always)]
    pub fn advance(&mut self) -> Child<V> {
        let moves = self.remaining;
        self.remaining = moves & moves.wrapping_sub(moves.splat(1));
        let bit = moves ^ self.remaining;
        let flips = self.runs.flips(moves.lowest_index(), bit);
        Child { bit, mover: self.waiter ^ flips, waiter: self.mover | flips | bit }
    }
}
