//! Loading ahead.

use std::hint::black_box;

/// Brings what `read` loads for each index into the cache. A tight loop with no stores keeps
/// several times as many misses in flight as the loop that needs the data.
#[inline(always)]
pub(crate) fn prefetch(indices: &[u32], read: impl Fn(usize) -> u32) {
    black_box(indices.iter().fold(0, |all, &index| all ^ read(index as usize)));
}

/// Asks for an element of up to two cache lines without waiting for it, where the processor can.
#[inline(always)]
pub(crate) fn hint<T>(list: &[T], index: usize) {
    let first = list.as_ptr().wrapping_add(index).cast::<i8>();
    let ends = [first, first.wrapping_add(size_of::<T>() - 1)];
    for _byte in &ends[..if size_of::<T>() > 16 { 2 } else { 1 }] {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
        #[expect(unsafe_code, reason = "it halves the time of a loop over scattered bodies")]
        // SAFETY: SSE is enabled, and a prefetch of any address has no effect but on the caches.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(*_byte);
        }
    }
}
