//! Asking for memory before it is needed.

/// Starts to bring the first cache line of `value` into the cache. Unlike a read, it never waits.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        fearless_simd::kernel!(
            #[inline(always)]
            fn ask(sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        let cpu = fearless_simd::Level::baseline().as_sse2().expect("x86-64 has SSE2");
        ask(cpu, std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
