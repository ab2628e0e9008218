//! A position's children, made together on the lanes, and handed out best first.

use super::last_moves::odd_quadrants;
use crate::base::simd::Lanes;
use crate::rules::game::Squares;
use crate::rules::othello::bits::{self, CORNERS, neighbours};

/// What counts against a move: each reply, each reply in a corner again, each empty square beside
/// the mover's discs, and lying in a quadrant with an even number of empty squares.
pub const PER_REPLY: u64 = 16;
const PER_CORNER_REPLY: u64 = 16;
const PER_OPENING: u64 = 2;
const EVEN_QUADRANT: u64 = 4;
const NOT_A_CORNER: u64 = 8;

const TAKEN: u64 = u64::MAX;

/// `ROOM` is a multiple of the widest vector, and at least the number of moves.
pub struct Children<const ROOM: usize> {
    pub len: usize,
    squares: [u64; ROOM],
    movers: [u64; ROOM],
    waiters: [u64; ROOM],
    replies: [u64; ROOM],
    costs: [u64; ROOM],
}

#[derive(Clone, Copy)]
pub struct Child {
    pub square: u8,
    /// The side to move first.
    pub discs: [u64; 2],
    pub moves: u64,
}

impl<const ROOM: usize> Children<ROOM> {
    #[inline(always)]
    pub fn new<V: Lanes>(lanes: V, [mover, waiter]: [u64; 2], moves: u64) -> Self {
        let none = [0; ROOM];
        let len = moves.count_ones() as usize;
        let mut all = Self { len, squares: none, movers: none, waiters: none, replies: none, costs: none };
        for (slot, square) in all.squares.iter_mut().zip(Squares(moves)) {
            *slot = square.index().into();
        }
        let even = !odd_quadrants(!(mover | waiter));
        let (mover, waiter) = (lanes.splat(mover), lanes.splat(waiter));
        let runs = bits::moves_and_runs(mover, waiter).1;
        for at in (0..len.min(ROOM)).step_by(V::WIDTH) {
            let index = lanes.load(&all.squares[at..]);
            let bit = lanes.splat(1).shl_each(index);
            let flips = runs.flips(index, bit);
            let (next_mover, next_waiter) = (waiter ^ flips, mover | flips | bit);
            let replies = bits::moves(next_mover, next_waiter);
            let openings = neighbours(next_waiter) & !(next_mover | next_waiter);
            let cost = (replies.popcount() << PER_REPLY.ilog2())
                + ((replies & CORNERS).popcount() << PER_CORNER_REPLY.ilog2())
                + (openings.popcount() << PER_OPENING.ilog2())
                + (!(bit & even).zero_mask() & EVEN_QUADRANT)
                + ((bit & CORNERS).zero_mask() & NOT_A_CORNER);
            next_mover.store(&mut all.movers[at..]);
            next_waiter.store(&mut all.waiters[at..]);
            replies.store(&mut all.replies[at..]);
            cost.store(&mut all.costs[at..]);
        }
        all
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Child {
        let at = at % ROOM;
        Child {
            square: self.squares[at] as u8,
            discs: [self.movers[at], self.waiters[at]],
            moves: self.replies[at],
        }
    }

    #[inline(always)]
    pub fn add_cost(&mut self, at: usize, cost: u64) {
        self.costs[at] += cost;
    }

    /// Takes out the child that this move leads to, if there is one.
    #[inline(always)]
    pub fn take(&mut self, square: u8) -> Option<Child> {
        let at = self.squares[..self.len].iter().position(|&index| index == u64::from(square))?;
        self.costs[at] = TAKEN;
        Some(self.get(at))
    }

    #[inline(always)]
    pub fn is_taken(&self, at: usize) -> bool {
        self.costs[at] == TAKEN
    }

    /// Takes out the cheapest child. Most positions need only one, so they are never sorted.
    #[inline(always)]
    pub fn take_best(&mut self) -> Option<Child> {
        let mut least = TAKEN;
        for (at, cost) in self.costs.iter().enumerate().take(self.len) {
            least = least.min(cost << 6 | at as u64);
        }
        let at = (least >> 6 != TAKEN >> 6).then_some(least as usize % ROOM)?;
        self.costs[at] = TAKEN;
        Some(self.get(at))
    }
}
