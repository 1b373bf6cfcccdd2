//! Loading ahead, with no intrinsic.

use std::hint::black_box;

/// Brings what `read` loads for each index into the cache. A tight loop with no stores keeps
/// several times as many misses in flight as the loop that needs the data.
#[inline(always)]
pub(crate) fn prefetch(indices: &[u32], read: impl Fn(usize) -> u32) {
    black_box(indices.iter().fold(0, |all, &index| all ^ read(index as usize)));
}
