//! Threads and back ends. Neither outlives a fork, which is how `multiprocessing` often starts.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, LockResult, Mutex, PoisonError, mpsc};
use std::time::Duration;

use jostle::Backend;
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, failed, invalid, with_room};

const MAX_THREADS: usize = 1024;

/// How long a caller waits before it looks for Ctrl-C again.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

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

pub fn unpoisoned<T>(lock: LockResult<T>) -> T {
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
    let pool =
        POOL.replace(py, None).map_or_else(|| builder.build().map(Arc::new), Ok).map_err(failed)?;
    POOL.replace(py, Some(pool.clone()));
    Ok(pool)
}

/// Tells work that its caller has stopped waiting for it.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Nobody reads the error.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(failed("interrupted")) } else { Ok(()) }
    }

    /// Asks about each row, on all threads. The error is that of the first row to have one.
    pub fn each_row<T: Default + Send>(
        &self,
        rows: usize,
        ask: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let first_error = Mutex::new(None::<(usize, Error)>);
        let answer = |row: usize| {
            if self.0.load(Ordering::Relaxed) {
                return T::default();
            }
            ask(row).unwrap_or_else(|error| {
                let mut first = unpoisoned(first_error.lock());
                if first.as_ref().is_none_or(|(earlier, _)| row < *earlier) {
                    *first = Some((row, error));
                }
                T::default()
            })
        };
        let mut answers = with_room(rows)?;
        (0..rows).into_par_iter().map(answer).collect_into_vec(&mut answers);
        self.check()?;
        unpoisoned(first_error.into_inner()).map_or(Ok(answers), |(_, error)| Err(error))
    }
}

/// Does `work` on our threads, with the GIL released. A signal's exception ends the wait at once. Work
/// that does not look at its [`Interrupt`] then runs to its end, and its answer is dropped.
pub fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Interrupt) -> Result<T> + Send + 'static,
) -> Result<T> {
    let interrupt = Interrupt::default();
    let (sender, mut receiver) = mpsc::sync_channel(1);
    let seen = interrupt.clone();
    pool(py)?.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&seen))))));
    loop {
        let receiver = &mut receiver;
        if let Ok(outcome) = py.detach(move || receiver.recv_timeout(SIGNAL_INTERVAL)) {
            return outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
        if let Err(error) = py.check_signals() {
            interrupt.0.store(true, Ordering::Relaxed);
            // The next call gets other threads, so that it need not wait for these.
            POOL.replace(py, None);
            return Err(error.into());
        }
    }
}

/// The same for a change that must not be left half done, and whose time is that of a copy.
pub fn run_to_end<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work))
}

/// Asks about each row. A job that `is_quick` stays on this thread, as waking another takes longer.
pub fn each_row<T: Default + Send + 'static>(
    py: Python,
    rows: usize,
    is_quick: bool,
    ask: impl Fn(usize) -> Result<T> + Send + Sync + 'static,
) -> Result<Vec<T>> {
    if is_quick {
        return (0..rows).map(ask).collect();
    }
    run(py, move |interrupt| interrupt.each_row(rows, ask))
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

/// Pickles store its index, so new ones go last.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum BackendName {
    Auto,
    Cpu,
    Gpu,
    Software,
}

/// The arguments that choose a back end.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct BackendChoice {
    name: BackendName,
    pub pair_limit: Option<usize>,
}

impl BackendChoice {
    pub fn read(name: &str, pair_limit: Option<i64>) -> Result<Self> {
        let name = match name {
            "auto" => BackendName::Auto,
            "cpu" => BackendName::Cpu,
            "gpu" | "software" if is_forked() => {
                return Err(failed(
                    "a GPU driver does not survive a fork; start workers by \"spawn\"",
                ));
            }
            "gpu" => BackendName::Gpu,
            "software" => BackendName::Software,
            _ => {
                return Err(invalid(format_args!(
                    "backend is {name:?}; use auto, cpu, gpu or software"
                )));
            }
        };
        let pair_limit = pair_limit.map(usize::try_from).transpose();
        Ok(Self { name, pair_limit: pair_limit.map_err(|_| invalid("pair_limit is negative"))? })
    }

    /// In a forked process it is the CPU.
    pub fn backend(&self) -> Backend {
        self.limited(match self.name {
            _ if is_forked() => Backend::cpu(),
            BackendName::Auto => Backend::auto(),
            BackendName::Cpu => Backend::cpu(),
            BackendName::Gpu => Backend::gpu(),
            BackendName::Software => Backend::software(),
        })
    }

    pub fn cpu(&self) -> Backend {
        self.limited(Backend::cpu())
    }

    fn limited(&self, backend: Backend) -> Backend {
        match self.pair_limit {
            Some(limit) => backend.with_pair_limit(limit),
            None => backend,
        }
    }
}
