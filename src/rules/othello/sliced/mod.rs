//! Othello on bit-sliced boards: one vector for each square, and one bit of it for each game.
//!
//! Such a vector is a *plane*, and the games that share it are a *block*. A step along a line is
//! then one logic instruction for the whole block, with no shifts and no edge masks.

mod children;
mod counts;
mod moves;
mod pick;
mod sweep;
mod transpose;

pub use children::SlicedChildren;
pub use counts::{Counts, full_adder};
pub use moves::{Discs, SlicedRuns, any_square, find_moves};
pub use pick::pick;
pub use transpose::{planes_to_words, transpose, words_to_planes};

use crate::base::simd::{Lanes, Simd, WIDEST, with_vectors};

/// 64 bits for each game of a block. As a set of squares, it has the plane of `a1` first.
pub type Planes<V> = [V; 64];

/// The number of games in a block.
pub const fn block_len<V: Lanes>() -> usize {
    64 * V::WIDTH
}

/// As [`block_len`], for the vectors of a level.
pub fn games_per_block(simd: Simd) -> usize {
    fn len_of<V: Lanes>(_: V) -> usize {
        block_len::<V>()
    }
    with_vectors!(simd, |lanes| len_of(lanes))
}

/// The positions of a block.
pub struct SlicedBoards<V> {
    pub mover: Planes<V>,
    pub waiter: Planes<V>,
}

impl<V: Lanes> Discs<V> for SlicedBoards<V> {
    #[inline(always)]
    fn mover(&self, square: usize) -> V {
        self.mover[square]
    }

    #[inline(always)]
    fn waiter(&self, square: usize) -> V {
        self.waiter[square]
    }
}

impl<V: Lanes> SlicedBoards<V> {
    #[inline(always)]
    pub fn empty(lanes: V) -> Self {
        Self { mover: [lanes.splat(0); 64], waiter: [lanes.splat(0); 64] }
    }

    /// Takes a block's worth of bitboards from the start of each slice.
    #[inline(always)]
    pub fn load(&mut self, mover: &[u64], waiter: &[u64]) {
        words_to_planes(mover, &mut self.mover);
        words_to_planes(waiter, &mut self.waiter);
    }

    /// Swaps the sides in the games whose bit is set in `games`.
    #[inline(always)]
    pub fn pass(&mut self, games: V) {
        for (mover, waiter) in self.mover.iter_mut().zip(&mut self.waiter) {
            let change = (*mover ^ *waiter) & games;
            *mover = *mover ^ change;
            *waiter = *waiter ^ change;
        }
    }
}

/// Calls `visit` with the place in its block of each game whose bit is set in `plane`.
#[inline(always)]
pub fn for_each_game<V: Lanes>(plane: V, mut visit: impl FnMut(usize)) {
    let mut words = [0; WIDEST];
    plane.store(&mut words);
    for (lane, mut word) in words.into_iter().enumerate().take(V::WIDTH) {
        while word != 0 {
            visit(word.trailing_zeros() as usize * V::WIDTH + lane);
            word &= word - 1;
        }
    }
}

/// A loop from 0 to 7 that is always unrolled. Indexes are then constants, and small arrays of
/// vectors live in registers.
#[inline(always)]
fn eight_times(mut body: impl FnMut(usize)) {
    body(0);
    body(1);
    body(2);
    body(3);
    body(4);
    body(5);
    body(6);
    body(7);
}
