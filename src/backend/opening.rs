//! Opens a device and compiles its pipelines on another thread, while searches go on without it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use super::Backend;

#[derive(Debug)]
pub(super) struct Opening {
    thread: Option<JoinHandle<()>>,
    is_cancelled: Arc<AtomicBool>,
}

impl Opening {
    /// Where there are no threads nothing is done, and the first search does it.
    #[cfg_attr(target_family = "wasm", expect(unused_variables))]
    pub(super) fn start(backend: &Backend) -> Self {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        #[cfg(target_family = "wasm")]
        let thread = None;
        #[cfg(not(target_family = "wasm"))]
        let thread = {
            let backend = backend.clone();
            let is_cancelled = Arc::clone(&is_cancelled);
            let open = move || {
                if let Some(Ok(gpu)) = backend.device() {
                    gpu.compile_while(|| !is_cancelled.load(Ordering::Relaxed));
                }
            };
            std::thread::Builder::new().name("jostle open".into()).spawn(open).ok()
        };
        Self { thread, is_cancelled }
    }

    pub(super) fn is_done(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

/// Drivers crash if the process ends while they are at work.
impl Drop for Opening {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            // A panic on that thread has been reported there, and the device is not wanted any more.
            let _ = thread.join();
        }
    }
}
