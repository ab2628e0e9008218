//! Fastest-first move ordering: a position's successors are made together on the lanes, and handed
//! out with the fewest replies first.

use super::last_moves::odd_quadrants;
use crate::base::simd::Lanes;
use crate::play::eval::position::Discs;
use crate::rules::game::Squares;
use crate::rules::othello::bits::{self, CORNERS, neighbours};

// What counts against a move. Each is a power of two, so that it is a shift or a mask.
pub const PER_REPLY: u64 = 16;
/// On top of what the reply counts already.
const PER_CORNER_REPLY: u64 = 16;
/// Potential mobility: each empty square beside the mover's discs.
const PER_FRONTIER_SQUARE: u64 = 2;
const IN_EVEN_QUADRANT: u64 = 4;
const NOT_A_CORNER: u64 = 8;

/// The cost of a successor that has been handed out.
const TAKEN: u64 = u64::MAX;
/// A successor's sort key is its cost, with its index in this many low bits.
const INDEX_BITS: u32 = 6;

/// `ROOM` is a multiple of the widest vector, and at least the number of moves.
pub struct Successors<const ROOM: usize> {
    pub len: usize,
    squares: [u64; ROOM],
    movers: [u64; ROOM],
    waiters: [u64; ROOM],
    replies: [u64; ROOM],
    costs: [u64; ROOM],
}

/// A move, the position after it, and the moves there.
#[derive(Clone, Copy)]
pub struct Successor {
    pub square: u8,
    pub discs: Discs,
    pub moves: u64,
}

impl<const ROOM: usize> Successors<ROOM> {
    #[inline(always)]
    pub fn new<V: Lanes>(lanes: V, discs: Discs, moves: u64) -> Self {
        let len = moves.count_ones() as usize;
        debug_assert!(len <= ROOM && ROOM.is_multiple_of(V::WIDTH));
        let zeros = [0; ROOM];
        let mut all =
            Self { len, squares: zeros, movers: zeros, waiters: zeros, replies: zeros, costs: zeros };
        for (slot, square) in all.squares.iter_mut().zip(Squares(moves)) {
            *slot = square.index().into();
        }
        let even_quadrants = !odd_quadrants(discs.empties());
        let mover = lanes.splat(discs.mover);
        let waiter = lanes.splat(discs.waiter);
        let runs = bits::moves_and_runs(mover, waiter).1;
        for at in (0..len.min(ROOM)).step_by(V::WIDTH) {
            let index = lanes.load(&all.squares[at..]);
            let bit = lanes.splat(1).shl_each(index);
            let flips = runs.flips(index, bit);
            let next_mover = waiter ^ flips;
            let next_waiter = mover | flips | bit;
            let replies = bits::moves(next_mover, next_waiter);
            let frontier = neighbours(next_waiter) & !(next_mover | next_waiter);
            let cost = (replies.popcount() << PER_REPLY.ilog2())
                + ((replies & CORNERS).popcount() << PER_CORNER_REPLY.ilog2())
                + (frontier.popcount() << PER_FRONTIER_SQUARE.ilog2())
                + (!(bit & even_quadrants).zero_mask() & IN_EVEN_QUADRANT)
                + ((bit & CORNERS).zero_mask() & NOT_A_CORNER);
            next_mover.store(&mut all.movers[at..]);
            next_waiter.store(&mut all.waiters[at..]);
            replies.store(&mut all.replies[at..]);
            cost.store(&mut all.costs[at..]);
        }
        all
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Successor {
        debug_assert!(at < self.len);
        // The remainder takes the place of a bounds check.
        let at = at % ROOM;
        Successor {
            square: self.squares[at] as u8,
            discs: Discs { mover: self.movers[at], waiter: self.waiters[at] },
            moves: self.replies[at],
        }
    }

    #[inline(always)]
    pub fn add_cost(&mut self, at: usize, cost: u64) {
        self.costs[at] += cost;
    }

    /// Takes out the successor that this move leads to, if there is one.
    #[inline(always)]
    pub fn take(&mut self, square: u8) -> Option<Successor> {
        let at = self.squares[..self.len].iter().position(|&index| index == u64::from(square))?;
        self.costs[at] = TAKEN;
        Some(self.get(at))
    }

    #[inline(always)]
    pub fn is_taken(&self, at: usize) -> bool {
        self.costs[at] == TAKEN
    }

    /// Takes out the cheapest. Most positions need only one, so they are never sorted.
    #[inline(always)]
    pub fn take_best(&mut self) -> Option<Successor> {
        let mut least = TAKEN;
        for (at, cost) in self.costs.iter().enumerate().take(self.len) {
            least = least.min(cost << INDEX_BITS | at as u64);
        }
        if least >> INDEX_BITS == TAKEN >> INDEX_BITS {
            return None;
        }
        let at = least as usize % ROOM;
        self.costs[at] = TAKEN;
        Some(self.get(at))
    }
}
