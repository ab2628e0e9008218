//! The network's unit of arithmetic: 32 floats.
//!
//! Every operation here rounds alike on every instruction set: none is fused, and each sum has a
//! fixed order. The vectors are explicit because the compiler, given plain arrays, vectorised some
//! of these loops across rows, with gathers, and made them several times slower.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::base::simd;

pub const TILE: usize = 32;

/// A tile in memory, which fills two cache lines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Tile(pub [f32; TILE]);

/// A tile in registers.
#[derive(Clone, Copy)]
pub struct Floats<S: Simd> {
    low: f32x16<S>,
    high: f32x16<S>,
}

pub fn float_level(simd: simd::Simd) -> fearless_simd::Level {
    match simd.0 {
        #[cfg(target_arch = "x86_64")]
        simd::Level::Avx512(cpu) => cpu.level(),
        #[cfg(target_arch = "x86_64")]
        simd::Level::Avx2(cpu) => cpu.level(),
        _ => fearless_simd::Level::baseline(),
    }
}

/// As `with_lanes!`, for a kernel on [`Floats`]. `$cpu` is the proof that they can be used.
macro_rules! with_floats {
    ($simd:expr, |$cpu:ident| $kernel:expr) => {
        fearless_simd::dispatch!($crate::play::eval::network::tile::float_level($simd), $cpu => $kernel)
    };
}
pub(crate) use with_floats;

impl Tile {
    #[inline(always)]
    pub fn load<S: Simd>(&self, cpu: S) -> Floats<S> {
        let (low, high) = self.0.split_at(TILE / 2);
        Floats { low: f32x16::from_slice(cpu, low), high: f32x16::from_slice(cpu, high) }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, floats: Floats<S>) {
        let (low, high) = self.0.split_at_mut(TILE / 2);
        floats.low.store_slice(low);
        floats.high.store_slice(high);
    }

    #[inline(always)]
    pub fn increase<S: Simd>(&mut self, floats: Floats<S>) {
        self.store(self.load(floats.low.simd) + floats);
    }
}

impl<S: Simd> Floats<S> {
    #[inline(always)]
    pub fn splat(cpu: S, value: f32) -> Self {
        let half = f32x16::splat(cpu, value);
        Self { low: half, high: half }
    }

    /// Zero wherever `gate` is not above zero.
    #[inline(always)]
    pub fn where_positive(self, gate: Self) -> Self {
        let zero = f32x16::splat(self.low.simd, 0.0);
        Self {
            low: gate.low.simd_gt(zero).select(self.low, zero),
            high: gate.high.simd_gt(zero).select(self.high, zero),
        }
    }

    #[inline(always)]
    pub fn relu(self) -> Self {
        self.where_positive(self)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self { low: self.low.sqrt(), high: self.high.sqrt() }
    }

    #[inline(always)]
    pub fn total(self) -> f32 {
        let (low, high) = (self.low + self.high).split();
        let (low, high) = (low + high).split();
        let four = low + high;
        (four[0] + four[2]) + (four[1] + four[3])
    }
}

macro_rules! impl_operator {
    ($operator:ident, $method:ident) => {
        impl<S: Simd> $operator for Floats<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { low: self.low.$method(other.low), high: self.high.$method(other.high) }
            }
        }

        impl<S: Simd> $operator<f32> for Floats<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(self.low.simd, other))
            }
        }
    };
}

impl_operator!(Add, add);
impl_operator!(Sub, sub);
impl_operator!(Mul, mul);
impl_operator!(Div, div);

/// The sum of an even number of tiles, each times its factor.
#[inline(always)]
pub fn weighted_sum<S: Simd>(cpu: S, factors: &[f32], tiles: &[Tile]) -> Floats<S> {
    debug_assert!(factors.len() == tiles.len() && tiles.len().is_multiple_of(2));
    // Two sums, so that each addition need not wait for the last.
    let mut even = Floats::splat(cpu, 0.0);
    let mut odd = even;
    for (factors, tiles) in factors.as_chunks::<2>().0.iter().zip(tiles.as_chunks::<2>().0) {
        even = even + tiles[0].load(cpu) * factors[0];
        odd = odd + tiles[1].load(cpu) * factors[1];
    }
    even + odd
}
