//! The state of a Python object, which its calls take in turns.
//!
//! A call takes the state out and gives it back when it ends. Unlike a lock's guard, that [`Lease`] can go
//! to another thread, and so outlive a caller that Ctrl-C has stopped.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Condvar, Mutex, Weak};

use pyo3::prelude::*;

use crate::error::{Result, failed};
use crate::runtime::{self, Interrupt, SIGNAL_INTERVAL, unpoisoned};

/// What may hold a device.
pub trait State: Send + 'static {
    /// Goes on with the CPU, and closes the device.
    fn close_device(&mut self) -> Result<()> {
        Ok(())
    }

    /// Goes on with the CPU in a forked child. The device's threads are gone, so it must not be dropped.
    fn forget_device(&mut self) -> Result<()> {
        Ok(())
    }
}

pub struct Shared<S: State>(Arc<Slot<S>>);

struct Slot<S: State> {
    contents: Mutex<Contents<S>>,
    is_back: Condvar,
}

struct Contents<S> {
    /// `None` while a call has it.
    state: Option<Box<S>>,
    /// The last process to have used it.
    process: u32,
}

pub struct Lease<S: State> {
    state: Option<Box<S>>,
    slot: Arc<Slot<S>>,
}

/// Every state that was made, for [`close_devices`]. It is locked only with the GIL held.
static ALL: Mutex<Vec<Weak<dyn Close>>> = Mutex::new(Vec::new());

impl<S: State> Shared<S> {
    pub fn new(_: Python, state: S) -> Self {
        let contents = Contents { state: Some(Box::new(state)), process: std::process::id() };
        let slot = Arc::new(Slot { contents: Mutex::new(contents), is_back: Condvar::new() });
        let mut all = unpoisoned(ALL.lock());
        if all.len() == all.capacity() {
            all.retain(|slot| slot.strong_count() > 0);
            let kept = all.len();
            all.reserve(kept);
        }
        all.push(Arc::downgrade(&slot) as _);
        Self(slot)
    }

    /// Waits for its turn, with the GIL released.
    pub fn lease(&self, py: Python) -> Result<Lease<S>> {
        let process = std::process::id();
        loop {
            let mut contents = unpoisoned(self.0.contents.lock());
            let is_inherited = contents.process != process;
            if let Some(state) = contents.state.take() {
                contents.process = process;
                drop(contents);
                let mut lease = Lease { state: Some(state), slot: self.0.clone() };
                if is_inherited {
                    runtime::run_to_end(py, || lease.forget_device())?;
                }
                return Ok(lease);
            }
            drop(contents);
            if is_inherited {
                return Err(failed("another thread was using this object when the process forked"));
            }
            py.detach(|| {
                let contents = unpoisoned(self.0.contents.lock());
                let is_out = |contents: &mut Contents<S>| contents.state.is_none();
                drop(self.0.is_back.wait_timeout_while(contents, SIGNAL_INTERVAL, is_out));
            });
            py.check_signals()?;
        }
    }

    /// See [`runtime::run`].
    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut S, &Interrupt) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut lease = self.lease(py)?;
        runtime::run(py, move |interrupt| work(&mut lease, interrupt))
    }

    /// See [`runtime::run_to_end`].
    pub fn change<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut S) -> Result<T> + Send,
    ) -> Result<T> {
        let mut lease = self.lease(py)?;
        runtime::run_to_end(py, || work(&mut lease))
    }
}

impl<S: State> Drop for Slot<S> {
    fn drop(&mut self) {
        let contents = unpoisoned(self.contents.get_mut());
        if contents.process != std::process::id() {
            std::mem::forget(contents.state.take());
        }
    }
}

impl<S: State> Deref for Lease<S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.state.as_ref().expect("it is there until the lease is dropped")
    }
}

impl<S: State> DerefMut for Lease<S> {
    fn deref_mut(&mut self) -> &mut S {
        self.state.as_mut().expect("it is there until the lease is dropped")
    }
}

impl<S: State> Drop for Lease<S> {
    fn drop(&mut self) {
        unpoisoned(self.slot.contents.lock()).state = self.state.take();
        self.slot.is_back.notify_one();
    }
}

trait Close: Send + Sync {
    fn close(self: Arc<Self>, py: Python) -> Result<()>;
}

impl<S: State> Close for Slot<S> {
    /// It does not wait for a call that is still running.
    fn close(self: Arc<Self>, py: Python) -> Result<()> {
        let mut contents = unpoisoned(self.contents.lock());
        let is_ours = contents.process == std::process::id();
        let Some(state) = contents.state.take_if(|_| is_ours) else { return Ok(()) };
        drop(contents);
        let mut lease = Lease { state: Some(state), slot: self };
        runtime::run_to_end(py, || lease.close_device())
    }
}

/// Moves every object that still lives to the CPU.
pub fn close_devices(py: Python) -> Result<()> {
    let all = std::mem::take(&mut *unpoisoned(ALL.lock()));
    all.iter().filter_map(Weak::upgrade).try_for_each(|slot| slot.close(py))
}
