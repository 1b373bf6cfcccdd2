//! Finding out that the host has dropped an encoder.
//!
//! An encoder holds the callbacks that are to follow its work. If it is never submitted, they are dropped with it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Runs its action when it is dropped, unless that has been taken out.
struct Guard<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for Guard<F> {
    fn drop(&mut self) {
        if let Some(action) = self.0.take() {
            action();
        }
    }
}

impl<F: FnOnce()> Guard<F> {
    fn disarm(mut self) {
        self.0 = None;
    }
}

/// Runs `action` if `encoder`, or the command buffer made from it, is dropped without being submitted.
pub(crate) fn if_dropped(
    encoder: &wgpu::CommandEncoder,
    action: impl FnOnce() + wgpu::WasmNotSend + 'static,
) {
    // wgpu asks for `Send` here even in a browser, where its own types are not.
    #[cfg(target_family = "wasm")]
    let action = {
        let wrapped = send_wrapper::SendWrapper::new(action);
        move || wrapped.take()()
    };
    let guard = Guard(Some(action));
    encoder.on_submitted_work_done(move || guard.disarm());
}

/// What has become of an encoder.
#[derive(Debug)]
pub(crate) struct Receipt(Arc<AtomicBool>);

impl Receipt {
    pub(crate) fn new(encoder: &wgpu::CommandEncoder) -> Self {
        let is_dropped = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_dropped);
        if_dropped(encoder, move || flag.store(true, Ordering::SeqCst));
        Self(is_dropped)
    }

    pub(crate) fn is_dropped(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    /// Whether the encoder's work has been done. Its callback has then released the flag without setting it.
    pub(crate) fn is_done(&mut self) -> bool {
        Arc::get_mut(&mut self.0).is_some_and(|is_dropped| !*is_dropped.get_mut())
    }
}
