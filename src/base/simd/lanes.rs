//! The vector of 64-bit words that every kernel is written against.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

/// The most lanes that any level has. Buffers are padded to a multiple of it.
pub(crate) const WIDEST: usize = 8;

/// One or more `u64`s that move in lock-step. A *mask* is all ones or all zeros in each lane.
///
/// `splat` and `load` take `self` only as proof that the CPU can run this type.
pub(crate) trait Lanes:
    Copy
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitAnd<u64, Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const WIDTH: usize;

    fn splat(self, value: u64) -> Self;
    /// The first `WIDTH` values of `from`.
    fn load(self, from: &[u64]) -> Self;
    fn store(self, to: &mut [u64]);
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    /// Shifts each lane by its own count, which must be under 64.
    fn shl_each(self, counts: Self) -> Self;
    fn shr_each(self, counts: Self) -> Self;
    fn swap_bytes(self) -> Self;
    fn popcount(self) -> Self;
    fn zero_mask(self) -> Self;
    /// A mask of the lanes where `self > other`, both read as signed.
    fn greater_mask(self, other: Self) -> Self;
    fn all_zero(self) -> bool;
    /// The bits that are set in any lane.
    fn union(self) -> u64;
    /// A vector of the same instruction set with four lanes, or this one if it has fewer.
    fn at_most_four(self) -> impl Lanes;

    /// Runs `kernel`, an `#[inline(always)]` closure, as a function of its own that has this type's
    /// instructions. When long kernels are inlined into one another, the compiler tries to keep whole
    /// boards in registers, and spills them.
    fn outlined<T>(self, kernel: impl FnOnce() -> T) -> T;

    /// Each bit from `set` where `self` has a one, and otherwise from `clear`.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        clear ^ ((clear ^ set) & self)
    }

    /// The index of the lowest set bit; any value under 64 where there is none.
    #[inline(always)]
    fn lowest_index(self) -> Self {
        (!self & self.wrapping_sub(self.splat(1))).popcount() & 63
    }
}

impl Lanes for u64 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn splat(self, value: u64) -> Self {
        value
    }
    #[inline(always)]
    fn load(self, from: &[u64]) -> Self {
        from[0]
    }
    #[inline(always)]
    fn store(self, to: &mut [u64]) {
        to[0] = self;
    }
    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
    #[inline(always)]
    fn wrapping_sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }
    #[inline(always)]
    fn shl_each(self, counts: Self) -> Self {
        self << counts
    }
    #[inline(always)]
    fn shr_each(self, counts: Self) -> Self {
        self >> counts
    }
    #[inline(always)]
    fn union(self) -> u64 {
        self
    }
    #[inline(always)]
    fn at_most_four(self) -> impl Lanes {
        self
    }
    #[inline(always)]
    fn swap_bytes(self) -> Self {
        self.swap_bytes()
    }
    #[inline(always)]
    fn popcount(self) -> Self {
        self.count_ones().into()
    }
    #[inline(always)]
    fn zero_mask(self) -> Self {
        u64::from(self == 0).wrapping_neg()
    }
    #[inline(always)]
    fn greater_mask(self, other: Self) -> Self {
        u64::from(self.cast_signed() > other.cast_signed()).wrapping_neg()
    }
    #[inline(always)]
    fn all_zero(self) -> bool {
        self == 0
    }
    #[inline(never)]
    fn outlined<T>(self, kernel: impl FnOnce() -> T) -> T {
        kernel()
    }
    #[inline(always)]
    fn lowest_index(self) -> Self {
        (self | 1 << 63).trailing_zeros().into()
    }
}

mod vectors {
    use fearless_simd::prelude::*;
    use fearless_simd::{i64x2, i64x4, i64x8, u64x2, u64x4, u64x8};

    macro_rules! impl_lanes {
        ($vector:ident, $signed:ident, $width:literal, $at_most_four:ident) => {
            impl<S: Simd> super::Lanes for $vector<S> {
                const WIDTH: usize = $width;

                #[inline(always)]
                fn splat(self, value: u64) -> Self {
                    SimdBase::splat(self.simd, value)
                }
                #[inline(always)]
                fn load(self, from: &[u64]) -> Self {
                    Self::from_slice(self.simd, &from[..$width])
                }
                #[inline(always)]
                fn store(self, to: &mut [u64]) {
                    self.store_slice(&mut to[..$width]);
                }
                #[inline(always)]
                fn wrapping_add(self, other: Self) -> Self {
                    self + other
                }
                #[inline(always)]
                fn wrapping_sub(self, other: Self) -> Self {
                    self - other
                }
                #[inline(always)]
                fn shl_each(self, counts: Self) -> Self {
                    self << counts
                }
                #[inline(always)]
                fn shr_each(self, counts: Self) -> Self {
                    self >> counts
                }
                #[inline(always)]
                fn union(self) -> u64 {
                    self.as_slice().iter().fold(0, |union, lane| union | lane)
                }
                #[inline(always)]
                fn at_most_four(self) -> impl super::Lanes {
                    <$at_most_four<S> as SimdBase<S>>::splat(self.simd, 0)
                }
                #[inline(always)]
                fn swap_bytes(self) -> Self {
                    SimdInt::swap_bytes(self)
                }
                #[inline(always)]
                fn popcount(self) -> Self {
                    self.count_ones()
                }
                #[inline(always)]
                fn zero_mask(self) -> Self {
                    self.simd_eq(0).select(self | u64::MAX, self & 0)
                }
                #[inline(always)]
                fn greater_mask(self, other: Self) -> Self {
                    let greater = self.bitcast::<$signed<S>>().simd_gt(other.bitcast::<$signed<S>>());
                    greater.select(self | u64::MAX, self & 0)
                }
                #[inline(always)]
                fn all_zero(self) -> bool {
                    self.simd_eq(0).all_true()
                }
                #[inline(never)]
                fn outlined<T>(self, kernel: impl FnOnce() -> T) -> T {
                    self.simd.vectorize(kernel)
                }
            }
        };
    }

    impl_lanes!(u64x2, i64x2, 2, u64x2);
    impl_lanes!(u64x4, i64x4, 4, u64x4);
    impl_lanes!(u64x8, i64x8, 8, u64x4);
}
