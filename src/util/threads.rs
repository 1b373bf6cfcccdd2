//! Data parallelism on rayon's current pool, or plain loops without the `parallel` feature.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// How many threads share the work.
pub(crate) fn count() -> usize {
    #[cfg(feature = "parallel")]
    if !ALONE.get() {
        return rayon::current_num_threads();
    }
    1
}

thread_local! {
    static ALONE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Keeps [`for_each`] and [`map`] on this thread during `work`. Work done under a lock needs this,
/// since the pool's threads may all be waiting for that lock.
pub(crate) fn alone<R>(work: impl FnOnce() -> R) -> R {
    /// Puts the old state back, also when `work` panics.
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            ALONE.set(self.0);
        }
    }
    let _restore = Restore(ALONE.replace(true));
    work()
}

/// As [`alone`] if `is_small`: for work that is spread over many jobs, but not worth waking the pool.
pub(crate) fn alone_if<R>(is_small: bool, work: impl FnOnce() -> R) -> R {
    if is_small { alone(work) } else { work() }
}

/// The first `count` of a list of per-job buffers, which never shrinks.
pub(crate) fn at_least<T: Default>(buffers: &mut Vec<T>, count: usize) -> &mut [T] {
    if buffers.len() < count {
        buffers.resize_with(count, T::default);
    }
    &mut buffers[..count]
}

/// Makes `out` the `parts` one after another.
pub(crate) fn concatenate<'a, T: Copy + Send + Sync + 'a>(
    parts: impl ExactSizeIterator<Item = &'a [T]> + Clone + Send,
    out: &mut Vec<T>,
) {
    /// Less than this is copied sooner than a thread wakes.
    const SMALL_BYTES: usize = 1 << 20;
    let total: usize = parts.clone().map(<[T]>::len).sum();
    match parts.clone().find_map(<[T]>::first) {
        Some(&filler) if total * size_of::<T>() > SMALL_BYTES => out.resize(total, filler),
        _ => {
            out.clear();
            return parts.for_each(|part| out.extend_from_slice(part));
        }
    }
    let mut unclaimed = &mut out[..];
    let jobs = parts.map(|part| (part, unclaimed.split_off_mut(..part.len()).unwrap_or_default()));
    for_each(jobs, |(part, claimed)| claimed.copy_from_slice(part));
}

/// Calls `work` on every job, in any order. A lone job stays on the calling thread, so that a small
/// scene never waits for the pool to wake.
pub(crate) fn for_each<I>(jobs: I, work: impl Fn(I::Item) + Sync + Send)
where
    I: ExactSizeIterator<Item: Send> + Send,
{
    #[cfg(feature = "parallel")]
    if jobs.len() > 1 && count() > 1 {
        let helpers = count().min(jobs.len()) - 1;
        let jobs = std::sync::Mutex::new(jobs);
        let next = || jobs.lock().unwrap_or_else(std::sync::PoisonError::into_inner).next();
        let drain = || std::iter::from_fn(next).for_each(&work);
        // The caller works too, so no job waits for a sleeping thread.
        return rayon::in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| drain()));
            drain();
        });
    }
    jobs.for_each(work);
}

/// `work` of every item, in order.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    #[cfg(feature = "parallel")]
    if !ALONE.get() {
        return items.par_iter().with_min_len(16).map(work).collect();
    }
    items.iter().map(work).collect()
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use super::*;

    #[test]
    fn a_panic_while_alone_gives_the_threads_back() {
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            let caught = std::panic::catch_unwind(|| alone(|| assert_ne!(count(), 1)));
            assert!(caught.is_err());
            assert_eq!(count(), 3);
        });
    }
}
