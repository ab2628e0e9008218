//! The order in which the selective search tries moves.

use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::rules::othello::bits::CORNERS;

/// A reply counts this much against a move, as it widens the tree.
const PER_REPLY: i32 = DISC / 2;

/// A sort key has a square in this many low bits.
const SQUARE_BITS: u32 = 6;
const SQUARES: usize = 1 << SQUARE_BITS;

/// The history heuristic: how often each square has lately caused a cutoff, for each side.
#[derive(Clone, Copy)]
pub struct History([[u8; 64]; 2]);

impl History {
    pub fn new() -> Self {
        Self([std::array::from_fn(|square| if CORNERS >> square & 1 == 1 { 192 } else { 64 }); 2])
    }

    /// The most promising of some moves. There must be one.
    #[inline(always)]
    pub fn favourite(&self, discs: Discs, mut moves: u64) -> usize {
        let rates = &self.0[discs.turn() % 2];
        let mut best = 0;
        while moves != 0 {
            let square = moves.trailing_zeros() as usize % SQUARES;
            best = best.max(usize::from(rates[square]) << SQUARE_BITS | square);
            moves &= moves - 1;
        }
        best % SQUARES
    }

    /// A moving average, in which the last try counts for a quarter.
    #[inline(always)]
    pub fn record(&mut self, discs: Discs, square: usize, has_cut: bool) {
        let rate = &mut self.0[discs.turn() % 2][square % SQUARES];
        *rate = *rate - *rate / 4 + 63 * u8::from(has_cut);
    }
}

/// Moves, to be handed out best first. Most nodes need only one or two, so they are never sorted.
pub struct RankedMoves {
    len: usize,
    /// A cost, with the move's square in the low bits.
    keys: [i32; Self::ROOM],
    /// By square: the evaluator's value of the position after the move.
    estimates: [i16; 64],
}

/// A move, and the evaluator's value of the position after it.
pub struct RankedMove {
    pub square: u8,
    pub estimate: i32,
}

impl RankedMoves {
    /// A move needs an empty square, and the centre has none.
    const ROOM: usize = 60;

    #[inline(always)]
    pub fn new() -> Self {
        Self { len: 0, keys: [0; Self::ROOM], estimates: [0; 64] }
    }

    /// `value` and `replies` are the opponent's after the move.
    #[inline(always)]
    pub fn push(&mut self, ranked: RankedMove, value: i32, replies: u64) {
        let cost = value + PER_REPLY * replies.count_ones() as i32;
        self.keys[self.len] = cost << SQUARE_BITS | i32::from(ranked.square);
        self.estimates[usize::from(ranked.square) % SQUARES] = ranked.estimate as i16;
        self.len += 1;
    }

    #[inline(always)]
    pub fn take_best(&mut self) -> Option<RankedMove> {
        self.len = self.len.checked_sub(1)?;
        // The last key is carried along, and swapped for each lower one.
        let mut least = self.keys[self.len];
        for key in &mut self.keys[..self.len] {
            (least, *key) = (least.min(*key), least.max(*key));
        }
        let square = least as usize % SQUARES;
        Some(RankedMove { square: square as u8, estimate: self.estimates[square].into() })
    }
}
