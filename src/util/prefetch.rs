//! Loading ahead.

use std::hint::black_box;

const CACHE_LINE: usize = 64;

/// Brings what `read` loads for each index into the cache. A tight loop with no stores keeps
/// several times as many misses in flight as the loop that needs the data.
#[inline(always)]
pub(crate) fn prefetch(indices: &[u32], read: impl Fn(usize) -> u32) {
    black_box(indices.iter().fold(0, |all, &index| all ^ read(index as usize)));
}

/// Asks for each cache line of an element without waiting, where the processor can.
#[inline(always)]
pub(crate) fn hint<T>(list: &[T], index: usize) {
    let first = list.as_ptr().wrapping_add(index).cast::<i8>();
    (0..size_of::<T>()).step_by(CACHE_LINE).for_each(|byte| hint_at(first.wrapping_add(byte)));
    if size_of::<T>() > 16 {
        hint_at(first.wrapping_add(size_of::<T>() - 1));
    }
}

#[inline(always)]
#[allow(unsafe_code, reason = "it halves the time of a loop over scattered bodies")]
fn hint_at(_address: *const i8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: SSE is enabled, and a prefetch of any address has no effect but on the caches.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch of any address has no effect but on the caches.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}
