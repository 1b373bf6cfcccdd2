//! Lists that searches in flight go on reading while their owner changes its own copy.

use std::sync::Arc;

/// How many retired versions are kept for reuse. More steps than this in flight cost an allocation
/// each.
const MAX_RETIRED: usize = 4;

#[derive(Debug)]
pub(crate) struct CowVec<T> {
    current: Arc<Vec<T>>,
    /// Earlier versions, whose memory is used again once nothing reads them.
    retired: Vec<Retired<T>>,
}

#[derive(Debug)]
struct Retired<T> {
    list: Arc<Vec<T>>,
    /// Where it differs from the current list, apart from being shorter, if that is known.
    differences: Option<Vec<u32>>,
}

impl<T: Clone> Retired<T> {
    /// Makes it equal to `current`, if nothing reads it.
    fn catch_up(&mut self, current: &[T]) {
        let Some(list) = Arc::get_mut(&mut self.list) else { return };
        let Some(differences) = &mut self.differences else { return current.clone_into(list) };
        list.extend_from_slice(&current[list.len()..]);
        differences.drain(..).for_each(|at| list[at as usize] = current[at as usize].clone());
    }
}

impl<T> Default for CowVec<T> {
    fn default() -> Self {
        Self { current: Arc::default(), retired: Vec::new() }
    }
}

/// The two share their entries until either is changed.
impl<T> Clone for CowVec<T> {
    fn clone(&self) -> Self {
        Self { current: Arc::clone(&self.current), retired: Vec::new() }
    }
}

impl<T> From<Vec<T>> for CowVec<T> {
    fn from(entries: Vec<T>) -> Self {
        Self { current: Arc::new(entries), retired: Vec::new() }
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

    /// Drops the entries that only versions which nothing reads any more hold.
    pub(crate) fn clear_retired(&mut self) {
        for version in &mut self.retired {
            match version.differences {
                Some(_) => version.catch_up(&self.current),
                None => {
                    if let Some(list) = Arc::get_mut(&mut version.list) {
                        list.clear();
                    }
                }
            }
        }
    }

    /// The list, copied first if it is shared.
    #[inline]
    pub(crate) fn edit(&mut self) -> &mut Vec<T> {
        self.unshare();
        self.retired.iter_mut().for_each(|version| version.differences = None);
        Arc::make_mut(&mut self.current)
    }

    /// One entry. While lists are changed only so, sharing costs the changes and not a copy.
    #[inline]
    pub(crate) fn edit_at(&mut self, index: usize) -> &mut T {
        self.unshare();
        for Retired { differences, .. } in &mut self.retired {
            let Some(known) = differences else { continue };
            known.push(index as u32);
            // Past this, one copy of the whole list is quicker.
            if known.len() > self.current.len() / 8 {
                *differences = None;
            }
        }
        &mut Arc::make_mut(&mut self.current)[index]
    }

    pub(crate) fn push(&mut self, entry: T) {
        self.unshare();
        Arc::make_mut(&mut self.current).push(entry);
    }

    /// Makes it `len` long, with default entries if it grows.
    pub(crate) fn resize(&mut self, len: usize)
    where
        T: Default,
    {
        if len < self.len() {
            self.edit().truncate(len);
        } else if len > self.len() {
            self.unshare();
            Arc::make_mut(&mut self.current).resize_with(len, T::default);
        }
    }

    #[inline]
    fn unshare(&mut self) {
        if Arc::strong_count(&self.current) > 1 {
            self.retire();
        }
    }

    /// Leaves the current list to its readers, and goes on with a copy in the memory of a retired one.
    fn retire(&mut self) {
        let free = self.retired.iter().position(|version| Arc::strong_count(&version.list) == 1);
        let fresh = || Retired { list: Arc::default(), differences: None };
        let mut version = free.map_or_else(fresh, |place| self.retired.swap_remove(place));
        version.catch_up(&self.current);
        std::mem::swap(&mut version.list, &mut self.current);
        version.differences.get_or_insert_default();
        if self.retired.len() < MAX_RETIRED {
            self.retired.push(version);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn shared_versions_stay_as_they_were() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut list = CowVec::default();
        let mut plain = vec![0; 64];
        let mut shared = Vec::new();
        list.edit().clone_from(&plain);
        for value in 0..5000 {
            let at = rng.usize(..plain.len());
            match rng.u8(..40) {
                0 => (list.edit()[at], plain[at]) = (value, value),
                1 => {
                    list.push(value);
                    plain.push(value);
                }
                2..5 => list.clear_retired(),
                5..12 => shared.push((list.share(), plain.clone())),
                12..20 => _ = shared.drain(..shared.len().min(1)),
                _ => (*list.edit_at(at), plain[at]) = (value, value),
            }
            assert!(*list == plain && shared.iter().all(|(version, then)| **version == *then));
        }
    }

    #[test]
    fn a_shared_list_costs_its_changes() {
        struct Counted(Rc<std::cell::Cell<usize>>);
        impl Clone for Counted {
            fn clone(&self) -> Self {
                self.0.set(self.0.get() + 1);
                Self(Rc::clone(&self.0))
            }
        }
        let clones = Rc::default();
        let mut list = CowVec::default();
        (0..1000).for_each(|_| list.push(Counted(Rc::clone(&clones))));
        for frame in 0..100 {
            let _in_flight = list.share();
            list.edit_at(frame);
        }
        assert!(clones.get() <= 1100, "{}", clones.get());
    }
}
