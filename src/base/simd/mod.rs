//! Instruction sets, and the choice among them at run time.
//!
//! A kernel is a function generic over [`Lanes`], started through [`with_lanes!`] or
//! [`with_vectors!`]. It must be `#[inline(always)]`, and so must all that it calls, unless it goes
//! through [`Lanes::outlined`]. Any other code is compiled without the wider instructions, and runs
//! tens of times slower with no warning.

mod lanes;
mod prefetch;
mod words;

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

pub(crate) use lanes::{Lanes, WIDEST};
pub(crate) use prefetch::prefetch;
pub(crate) use words::Words;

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
    /// What every CPU of the architecture has: SSE2 on x86-64, and NEON on 64-bit Arm.
    Portable,
}

impl Simd {
    pub(crate) const PORTABLE: Self = Self(Level::Portable);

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
        levels.push(Level::Portable);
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
        static FASTEST: LazyLock<Simd> = LazyLock::new(|| Simd::available()[0]);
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
        found.ok_or_else(|| Error::failed(format!("this CPU cannot run {name}; its best level is {best}")))
    }
}

/// Evaluates `$kernel` compiled for the level `$simd`, with `$lanes` a vector of that level.
/// At the portable level it is one `u64`, since SSE2 cannot count bits or shift each lane apart.
macro_rules! with_lanes {
    ($simd:expr, |$lanes:pat_param| $kernel:expr) => {
        $crate::base::simd::on_level!($simd, 0u64, |$lanes| $kernel)
    };
}
pub(crate) use with_lanes;

/// As [`with_lanes!`], for kernels of bitwise logic. These gain from the portable level's vectors too.
macro_rules! with_vectors {
    ($simd:expr, |$lanes:pat_param| $kernel:expr) => {
        $crate::base::simd::on_level!($simd, $crate::base::simd::portable_vector(), |$lanes| $kernel)
    };
}
pub(crate) use with_vectors;

/// The dispatch behind both, with `$portable` as the vector of the portable level.
macro_rules! on_level {
    ($simd:expr, $portable:expr, |$lanes:pat_param| $kernel:expr) => {
        match $simd.0 {
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::Level::Avx512(cpu) => {
                $crate::base::simd::on_level!(@ cpu, u64x8, $lanes, $kernel)
            }
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::Level::Avx2(cpu) => {
                $crate::base::simd::on_level!(@ cpu, u64x4, $lanes, $kernel)
            }
            #[cfg(all(test, target_arch = "x86_64"))]
            $crate::base::simd::Level::DoubleAvx2(cpu) => {
                $crate::base::simd::on_level!(@ cpu, u64x8, $lanes, $kernel)
            }
            $crate::base::simd::Level::Portable => {
                let $lanes = $portable;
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
pub(crate) use on_level;

/// The widest vector that needs no detection.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
pub(crate) fn portable_vector() -> impl Lanes {
    use fearless_simd::{SimdBase, u64x2};

    #[cfg(target_arch = "x86_64")]
    let cpu = fearless_simd::Level::baseline().as_sse2().expect("x86-64 has SSE2");
    #[cfg(target_arch = "aarch64")]
    let cpu = fearless_simd::Level::baseline().as_neon().expect("64-bit Arm has NEON");
    <u64x2<_> as SimdBase<_>>::splat(cpu, 0)
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[inline(always)]
pub(crate) fn portable_vector() -> impl Lanes {
    0u64
}
