//! Lists that searches in flight go on reading while their owner changes its own copy.

use std::sync::Arc;

/// Retired versions that are kept for reuse. More steps than this in flight cost an allocation each.
const KEPT: usize = 4;

/// The list in `current`, copied first if a search still reads it. The copy reuses the memory of a
/// `retired` version that none reads any more.
#[inline]
pub(crate) fn make_mut<'a, T: Clone>(
    current: &'a mut Arc<Vec<T>>,
    retired: &mut Vec<Arc<Vec<T>>>,
) -> &'a mut Vec<T> {
    if Arc::strong_count(current) > 1 {
        let free = retired.iter().position(|version| Arc::strong_count(version) == 1);
        let mut copy = free.map(|place| retired.swap_remove(place)).unwrap_or_default();
        Arc::make_mut(&mut copy).clone_from(current);
        let old = std::mem::replace(current, copy);
        if retired.len() < KEPT {
            retired.push(old);
        }
    }
    Arc::make_mut(current)
}
