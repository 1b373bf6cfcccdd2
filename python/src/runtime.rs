//! Threads and back ends. Neither outlives a fork, which is how `multiprocessing` often starts.

use std::sync::{Arc, LazyLock, LockResult, Mutex, PoisonError};

use jostle::Backend;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Result, invalid};

const MAX_THREADS: usize = 1024;

/// A value that a forked child leaves alone, not even dropping it, since its threads are gone.
///
/// It is locked only with the GIL held, so no fork finds it locked.
pub struct PerProcess<T>(Mutex<Option<(u32, T)>>);

impl<T> PerProcess<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    pub fn replace(&self, _: Python, value: Option<T>) -> Option<T> {
        let new = value.map(|value| (std::process::id(), value));
        let (process, old) = std::mem::replace(&mut *unpoisoned(self.0.lock()), new)?;
        if process == std::process::id() {
            return Some(old);
        }
        std::mem::forget(old);
        None
    }
}

fn unpoisoned<T>(lock: LockResult<T>) -> T {
    lock.unwrap_or_else(PoisonError::into_inner)
}

/// The first call must be at import.
pub fn is_forked() -> bool {
    static IMPORTER: LazyLock<u32> = LazyLock::new(std::process::id);
    *IMPORTER != std::process::id()
}

static POOL: PerProcess<Arc<ThreadPool>> = PerProcess::new();
/// 0 for rayon's default. A forked child keeps it.
static THREADS: Mutex<usize> = Mutex::new(0);

fn pool(py: Python) -> Result<Arc<ThreadPool>> {
    let builder = ThreadPoolBuilder::new().num_threads(*unpoisoned(THREADS.lock()));
    let pool = POOL
        .replace(py, None)
        .map_or_else(|| builder.build().map(Arc::new), Ok)
        .map_err(invalid)?;
    POOL.replace(py, Some(pool.clone()));
    Ok(pool)
}

/// Does `work` on our threads, with the GIL released.
pub fn run<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work))
}

/// As [`run`], with a lock. The caller's thread takes it: one of ours that waits for its own jobs takes
/// up others, which might want the lock that it holds.
pub fn run_locked<S: Send, T: Send>(
    py: Python,
    state: &Mutex<S>,
    work: impl FnOnce(&mut S) -> Result<T> + Send,
) -> Result<T> {
    let pool = pool(py)?;
    py.detach(|| {
        let state = &mut *unpoisoned(state.lock());
        pool.install(|| work(state))
    })
}

/// Sets how many threads later calls use. At first it is `RAYON_NUM_THREADS`, or one for each core.
#[pyfunction]
pub fn set_threads(py: Python, count: i64) -> Result<()> {
    if !(1..=MAX_THREADS as i64).contains(&count) {
        return Err(invalid(format_args!("count is {count}; use 1 to {MAX_THREADS}")));
    }
    *unpoisoned(THREADS.lock()) = count as usize;
    POOL.replace(py, None);
    Ok(())
}

/// How many threads a call uses.
#[pyfunction]
pub fn get_threads(py: Python) -> Result<usize> {
    Ok(pool(py)?.current_num_threads())
}

pub fn backend(name: &str, pair_limit: Option<i64>) -> Result<Backend> {
    let backend = match name {
        "auto" if !is_forked() => Backend::auto(),
        "auto" | "cpu" => Backend::cpu(),
        "gpu" | "software" if is_forked() => {
            return Err(invalid(
                "a GPU driver does not survive a fork; start workers by \"spawn\"",
            ));
        }
        "gpu" => Backend::gpu(),
        "software" => Backend::software(),
        _ => {
            return Err(invalid(format_args!(
                "backend is {name:?}; use auto, cpu, gpu or software"
            )));
        }
    };
    let Some(limit) = pair_limit else { return Ok(backend) };
    let limit = limit.try_into().map_err(|_| invalid("pair_limit is negative"))?;
    Ok(backend.with_pair_limit(limit))
}
