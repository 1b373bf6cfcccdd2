//! Data parallelism on rayon's current pool, or plain loops without the `parallel` feature.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// How many threads share the work.
pub(crate) fn count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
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
    return items.par_iter().with_min_len(16).map(work).collect();
    #[cfg(not(feature = "parallel"))]
    items.iter().map(work).collect()
}
