//! Steps through the legal moves of a whole block.
//!
//! This is the innermost loop of the lookahead, and what it touches just fits a first-level cache of
//! 32 kB. That is why a child is stored only as the squares that its move gains.

use super::sweep::{BACKWARDS, FORWARDS, sweep};
use super::{Discs, Planes, SlicedBoards, SlicedRuns, any_square};
use crate::base::simd::Lanes;

/// The children of a block's positions, in square order. A position with no move has one child, its
/// pass. The block takes as many steps as its position with the most moves.
pub struct SlicedChildren<V> {
    parents: SlicedBoards<V>,
    moves: Planes<V>,
    /// The disc that this step's move places, and those that it flips.
    gains: Planes<V>,
    runs: SlicedRuns<V>,
    /// The games whose moves have not run out.
    moving: V,
    /// The games that have a child at this step. The others' discs are meaningless.
    pub active: V,
    is_first_step: bool,
}

/// The discs after this step's move.
impl<V: Lanes> Discs<V> for SlicedChildren<V> {
    #[inline(always)]
    fn mover(&self, square: usize) -> V {
        self.parents.waiter[square] & !self.gains[square]
    }

    #[inline(always)]
    fn waiter(&self, square: usize) -> V {
        self.parents.mover[square] | self.gains[square]
    }
}

impl<V: Lanes> SlicedChildren<V> {
    #[inline(always)]
    pub fn new(lanes: V) -> Self {
        let none = lanes.splat(0);
        Self {
            parents: SlicedBoards::empty(lanes),
            moves: [none; 64],
            gains: [none; 64],
            runs: SlicedRuns::new(lanes),
            moving: none,
            active: none,
            is_first_step: true,
        }
    }

    /// Starts on the block of positions at the start of these bitboards.
    #[inline(always)]
    pub fn start(&mut self, mover: &[u64], waiter: &[u64]) {
        self.parents.load(mover, waiter);
        self.runs.find(&self.parents, &mut self.moves);
        self.moving = any_square(&self.moves);
        self.gains.fill(self.moving.splat(0));
        self.is_first_step = true;
    }

    /// Goes on to each game's next child.
    #[inline(always)]
    pub fn advance(&mut self) {
        let everyone = self.moving.splat(u64::MAX);
        let seeking = if self.is_first_step { everyone } else { !everyone };
        self.moving = self.moving & !self.place_and_flip_forwards(seeking);
        self.flip_backwards();
        self.active = if self.is_first_step { everyone } else { self.moving };
        self.is_first_step = false;
    }

    /// The games whose move at this step is on `square`.
    #[inline(always)]
    pub fn placed(&self, square: usize) -> V {
        self.gains[square] & self.moves[square]
    }

    /// A game seeks a move from just after its previous one, or from `a1` if it is in `seeking`.
    /// Gives the games that found none.
    #[inline(always)]
    fn place_and_flip_forwards(&mut self, seeking: V) -> V {
        seeking.outlined(
            #[inline(always)]
            move || {
                let mut seeking = seeking;
                sweep::<FORWARDS, _>(
                    seeking.splat(0),
                    #[inline(always)]
                    |stop, rays| {
                        let square = stop.square();
                        let legal = self.moves[square];
                        let placed = seeking & legal;
                        seeking = legal.select(self.gains[square], seeking);
                        self.gains[square] = self.runs.extend_rays(stop, rays, placed, placed);
                    },
                );
                seeking
            },
        )
    }

    #[inline(always)]
    fn flip_backwards(&mut self) {
        let lanes = self.moving;
        lanes.outlined(
            #[inline(always)]
            move || {
                sweep::<BACKWARDS, _>(
                    lanes.splat(0),
                    #[inline(always)]
                    |stop, rays| {
                        let square = stop.square();
                        let placed = self.placed(square);
                        self.gains[square] = self.runs.extend_rays(stop, rays, placed, self.gains[square]);
                    },
                );
            },
        );
    }
}
