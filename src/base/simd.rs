//! Instruction sets, and the vector of bitboards that every kernel is written against.
//!
//! A kernel is a function generic over [`Lanes`], started through [`with_lanes!`]. It must be
//! `#[inline(always)]`, and so must all that it calls: code left outside the dispatching function
//! is compiled without the wider instructions, and runs tens of times slower with no warning.

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};
use std::str::FromStr;

use crate::base::error::{Error, Result, unknown_name};

/// An instruction set that this CPU can run. Every level gives the same results.
///
/// ```
/// use selfplay::Simd;
///
/// let portable: Simd = "portable".parse()?;
/// assert_eq!(Simd::available().last(), Some(&portable));
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Simd(pub(crate) Level);

/// The tokens inside prove that the CPU has the instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Level {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// Eight lanes as two AVX2 vectors, so that tests cover that width on CPUs without AVX-512.
    #[cfg(all(test, target_arch = "x86_64"))]
    DoubleAvx2(fearless_simd::Avx2),
    Portable,
}

impl Simd {
    /// Every level that this CPU can run, fastest first.
    pub fn available() -> Vec<Self> {
        let mut levels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            // This AVX-512 is Ice Lake's, VPOPCNTDQ included, so earlier AVX-512 CPUs get AVX2.
            let detected = fearless_simd::Level::new();
            levels.extend(detected.as_avx512().map(Level::Avx512));
            levels.extend(detected.as_avx2().map(Level::Avx2));
            #[cfg(test)]
            levels.extend(detected.as_avx2().map(Level::DoubleAvx2));
        }
        levels.extend([Level::Portable]);
        levels.into_iter().map(Self).collect()
    }

    fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "avx2",
            #[cfg(all(test, target_arch = "x86_64"))]
            Level::DoubleAvx2(_) => "double avx2",
            Level::Portable => "portable",
        }
    }
}

/// The fastest level that this CPU can run.
impl Default for Simd {
    fn default() -> Self {
        static FASTEST: std::sync::LazyLock<Simd> = std::sync::LazyLock::new(|| Simd::available()[0]);
        *FASTEST
    }
}

impl PartialEq for Simd {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads `auto`, `avx512`, `avx2` or `portable`. A level that the CPU lacks is an error.
impl FromStr for Simd {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        const NAMES: [&str; 4] = ["auto", "avx512", "avx2", "portable"];
        if !NAMES.contains(&name) {
            return Err(unknown_name("SIMD level", name, &NAMES));
        }
        let best = Self::default();
        let found = Self::available().into_iter().find(|level| name == "auto" || level.name() == name);
        found.ok_or_else(|| Error::Failed(format!("this CPU cannot run {name}; its best level is {best}")))
    }
}

/// Evaluates `$kernel` compiled for the level `$simd`, with `$lanes` a vector of that level.
macro_rules! with_lanes {
    ($simd:expr, |$lanes:pat_param| $kernel:expr) => {
        match $simd.0 {
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::Level::Avx512(cpu) => $crate::base::simd::with_lanes!(@ cpu, u64x8, $lanes, $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::Level::Avx2(cpu) => $crate::base::simd::with_lanes!(@ cpu, u64x4, $lanes, $kernel),
            #[cfg(all(test, target_arch = "x86_64"))]
            $crate::base::simd::Level::DoubleAvx2(cpu) => $crate::base::simd::with_lanes!(@ cpu, u64x8, $lanes, $kernel),
            $crate::base::simd::Level::Portable => {
                let $lanes = 0u64;
                $kernel
            }
        }
    };
    (@ $cpu:ident, $vector:ident, $lanes:pat_param, $kernel:expr) => {
        fearless_simd::Simd::vectorize(
            $cpu,
            #[inline(always)]
            || {
                let $lanes: fearless_simd::$vector<_> = fearless_simd::SimdBase::splat($cpu, 0);
                $kernel
            },
        )
    };
}
pub(crate) use with_lanes;

/// The most lanes that any level has. Buffers are padded to a multiple of it.
pub(crate) const WIDEST: usize = 8;

/// The lowest bit of every byte.
const BYTE_LOWS: u64 = 0x0101_0101_0101_0101;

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
    /// The number of bits set in each byte, in that byte.
    fn byte_popcounts(self) -> Self;
    /// The running total of the bytes, from the lowest up. The total must fit in a byte.
    fn running_byte_sums(self) -> Self;
    /// Copies the lowest byte into all eight.
    fn fill_bytes(self) -> Self;
    /// How many bytes are at most the lowest byte of `limit`. All these must be under 128.
    fn bytes_at_most(self, limit: Self) -> Self;
    fn zero_mask(self) -> Self;
    /// A mask of the lanes where `self > other`, both read as signed.
    fn greater_mask(self, other: Self) -> Self;
    fn all_zero(self) -> bool;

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
    fn swap_bytes(self) -> Self {
        self.swap_bytes()
    }
    #[inline(always)]
    fn popcount(self) -> Self {
        self.count_ones().into()
    }
    #[inline(always)]
    fn byte_popcounts(self) -> Self {
        let pairs = self - ((self >> 1) & (BYTE_LOWS * 0x55));
        let nibbles = (pairs & (BYTE_LOWS * 0x33)) + ((pairs >> 2) & (BYTE_LOWS * 0x33));
        (nibbles + (nibbles >> 4)) & (BYTE_LOWS * 0x0f)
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
    #[inline(always)]
    fn lowest_index(self) -> Self {
        (self | 1 << 63).trailing_zeros().into()
    }
    #[inline(always)]
    fn running_byte_sums(self) -> Self {
        self.wrapping_mul(BYTE_LOWS)
    }
    #[inline(always)]
    fn fill_bytes(self) -> Self {
        (self & 0xff) * BYTE_LOWS
    }
    #[inline(always)]
    fn bytes_at_most(self, limit: Self) -> Self {
        let flags = ((limit.fill_bytes() | BYTE_LOWS << 7) - self) >> 7 & BYTE_LOWS;
        flags.running_byte_sums() >> 56
    }
}

#[cfg(target_arch = "x86_64")]
mod vectors {
    use fearless_simd::prelude::*;
    use fearless_simd::{i64x4, i64x8, u64x4, u64x8};

    macro_rules! impl_lanes {
        ($vector:ident, $signed:ident, $width:literal) => {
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
                fn swap_bytes(self) -> Self {
                    SimdInt::swap_bytes(self)
                }
                #[inline(always)]
                fn popcount(self) -> Self {
                    self.count_ones()
                }
                #[inline(always)]
                fn byte_popcounts(self) -> Self {
                    Self::from_bytes(self.to_bytes().count_ones())
                }
                #[inline(always)]
                fn running_byte_sums(self) -> Self {
                    // Added as whole lanes, this would compile to a slow 64-bit multiplication.
                    let pairs = Self::from_bytes(self.to_bytes() + (self << 8).to_bytes());
                    let fours = Self::from_bytes(pairs.to_bytes() + (pairs << 16).to_bytes());
                    Self::from_bytes(fours.to_bytes() + (fours << 32).to_bytes())
                }
                #[inline(always)]
                fn fill_bytes(self) -> Self {
                    let lowest_bytes =
                        Self::from_fn(self.simd, |lane| lane as u64 % 2 * 8 * super::BYTE_LOWS);
                    self.swizzle_dyn_within_blocks(lowest_bytes.to_bytes())
                }
                #[inline(always)]
                fn bytes_at_most(self, limit: Self) -> Self {
                    let highs = super::BYTE_LOWS << 7;
                    (((limit.fill_bytes() | highs) - self) & highs).count_ones()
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
            }
        };
    }

    impl_lanes!(u64x4, i64x4, 4);
    impl_lanes!(u64x8, i64x8, 8);
}
