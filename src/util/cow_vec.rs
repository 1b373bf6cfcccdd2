//! Lists that searches in flight go on reading while their owner changes its own copy.

use std::sync::Arc;

/// Retired versions that are kept for reuse. More steps than this in flight cost an allocation each.
const KEPT: usize = 4;

#[derive(Debug)]
pub(crate) struct CowVec<T> {
    current: Arc<Vec<T>>,
    /// Earlier versions, whose memory is used again once nothing reads them.
    retired: Vec<Arc<Vec<T>>>,
}

impl<T> Default for CowVec<T> {
    fn default() -> Self {
        Self { current: Arc::default(), retired: Vec::new() }
    }
}

impl<T> std::ops::Deref for CowVec<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.current
    }
}

impl<T: Clone> CowVec<T> {
    /// The list as it is now, for good.
    pub(crate) fn share(&self) -> Arc<Vec<T>> {
        Arc::clone(&self.current)
    }

    /// Drops the entries of the versions that nothing reads any more, and keeps their memory.
    pub(crate) fn clear_retired(&mut self) {
        self.retired.iter_mut().filter_map(Arc::get_mut).for_each(Vec::clear);
    }

    /// The list, copied first if it is shared.
    #[inline]
    pub(crate) fn edit(&mut self) -> &mut Vec<T> {
        if Arc::strong_count(&self.current) > 1 {
            let free = self.retired.iter().position(|version| Arc::strong_count(version) == 1);
            let mut copy = free.map(|place| self.retired.swap_remove(place)).unwrap_or_default();
            Arc::make_mut(&mut copy).clone_from(&self.current);
            let old = std::mem::replace(&mut self.current, copy);
            self.retired.extend((self.retired.len() < KEPT).then_some(old));
        }
        Arc::make_mut(&mut self.current)
    }
}
