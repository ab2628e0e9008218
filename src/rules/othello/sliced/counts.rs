//! Arithmetic on bit-sliced numbers, with the circuits that hardware uses.

use crate::base::simd::Lanes;

/// Adds two planes and `carry`. Gives the low bit of each sum, and leaves the high bit in `carry`.
#[inline(always)]
pub fn full_adder<V: Lanes>(first: V, second: V, carry: &mut V) -> V {
    let differ = first ^ second;
    let sum = differ ^ *carry;
    *carry = differ.select(*carry, first);
    sum
}

/// A small number for each game of a block, as planes from the lowest bit up. Overflow is dropped.
#[derive(Clone, Copy)]
pub struct Counts<V, const BITS: usize>(pub [V; BITS]);

impl<V: Lanes, const BITS: usize> Counts<V, BITS> {
    #[inline(always)]
    pub fn zero(lanes: V) -> Self {
        Self([lanes.splat(0); BITS])
    }

    /// One in the games of `plane`, and zero in the others.
    #[inline(always)]
    pub fn of_plane(plane: V) -> Self {
        let mut counts = Self::zero(plane);
        counts.0[0] = plane;
        counts
    }

    /// Adds `2^lowest` in the games of `plane`.
    #[inline(always)]
    pub fn add_plane(&mut self, plane: V, lowest: usize) {
        let mut carry = plane;
        for bit in &mut self.0[lowest..] {
            let before = *bit;
            *bit = before ^ carry;
            carry = before & carry;
        }
    }

    /// Adds one for each plane, with a tree of carry-save adders (the Harley-Seal method).
    #[inline(always)]
    pub fn add_eight(&mut self, planes: &[V; 8]) {
        let first_four = self.add_four(&planes[..4]);
        let mut eights = self.add_four(&planes[4..]);
        self.0[2] = full_adder(self.0[2], first_four, &mut eights);
        self.add_plane(eights, 3);
    }

    /// Adds four planes to the two lowest bits, and gives the carry out of them.
    #[inline(always)]
    fn add_four(&mut self, planes: &[V]) -> V {
        let mut first_two = planes[0];
        self.0[0] = full_adder(self.0[0], planes[1], &mut first_two);
        let mut carry = planes[2];
        self.0[0] = full_adder(self.0[0], planes[3], &mut carry);
        self.0[1] = full_adder(self.0[1], first_two, &mut carry);
        carry
    }

    /// Halves each number, and gives the bit that falls out.
    #[inline(always)]
    pub fn halve(&mut self) -> V {
        let lowest = self.0[0];
        for bit in 1..BITS {
            self.0[bit - 1] = self.0[bit];
        }
        self.0[BITS - 1] = lowest.splat(0);
        lowest
    }

    #[inline(always)]
    pub fn plus(mut self, other: Self) -> Self {
        let mut carry = self.0[0].splat(0);
        for bit in 0..BITS {
            self.0[bit] = full_adder(self.0[bit], other.0[bit], &mut carry);
        }
        self
    }

    /// Subtracts `other` in the games where it fits, and gives those games.
    #[inline(always)]
    pub fn subtract_if_fits(&mut self, other: Self) -> V {
        let mut borrow = self.0[0].splat(0);
        let mut changes = self.0;
        for (bit, change) in changes.iter_mut().enumerate() {
            *change = other.0[bit] ^ borrow;
            borrow = change.select(!self.0[bit], borrow);
        }
        for (bit, change) in self.0.iter_mut().zip(changes) {
            *bit = *bit ^ (change & !borrow);
        }
        !borrow
    }

    /// `set` in the games of `plane`, and `clear` in the others.
    #[inline(always)]
    pub fn select(plane: V, set: Self, mut clear: Self) -> Self {
        for bit in 0..BITS {
            clear.0[bit] = plane.select(set.0[bit], clear.0[bit]);
        }
        clear
    }
}
