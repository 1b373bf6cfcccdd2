//! A value that is changed through `&mut`, and brought up to date by the first reader after that.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::threads;

#[derive(Default)]
pub(crate) struct Lazy<T> {
    fresh: OnceLock<Box<T>>,
    stale: Mutex<Option<Box<T>>>,
}

impl<T: Default> Lazy<T> {
    #[inline]
    pub(crate) fn edit(&mut self) -> &mut T {
        let stale = self.stale.get_mut().unwrap_or_else(PoisonError::into_inner);
        stale.get_or_insert_with(|| self.fresh.take().unwrap_or_default())
    }

    /// Reads the value as it is, without bringing it up to date.
    pub(crate) fn peek<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        if let Some(value) = self.stale.lock().unwrap_or_else(PoisonError::into_inner).as_deref() {
            return read(value);
        }
        // This waits for a reader that has just taken the value. One that was never edited is fresh.
        read(self.fresh.get_or_init(Box::default))
    }

    /// If `refresh` panics, the value is kept and the next reader tries again.
    #[inline]
    pub(crate) fn get(&self, refresh: impl FnOnce(&mut T)) -> &T {
        self.fresh.get_or_init(|| {
            let mut stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
            threads::alone(|| refresh(stale.get_or_insert_default()));
            stale.take().unwrap_or_default()
        })
    }
}
