//! Working memory that a thread keeps between queries, so that they do not allocate.

use std::cell::Cell;
use std::thread::LocalKey;

pub(crate) type Slot<T> = Cell<Option<Box<T>>>;

/// Lends the thread's value to `work`, which must not rely on what it holds. The slot is empty
/// meanwhile, so a support function may itself make queries.
#[inline]
pub(crate) fn with<T: Default, R>(
    slot: &'static LocalKey<Slot<T>>,
    work: impl FnOnce(&mut T) -> R,
) -> R {
    let mut value = slot.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let result = work(&mut value);
    // A thread that is ending has no slot, and no more use for the memory.
    let _ = slot.try_with(|slot| slot.set(Some(value)));
    result
}
