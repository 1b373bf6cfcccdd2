//! Turns what wgpu reports into our errors, so that none of it reaches the host's handler.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::error::{Error, ErrorKind, Result};

pub(crate) fn device_failed(cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let remedy = "go on with a new device or `Backend::cpu()`, through `set_backend`";
    Error::new(ErrorKind::Device, format!("the device failed ({cause}): {remedy}"))
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

trait Scope: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend {}
impl<T: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend> Scope for T {}

/// Error scopes that have not answered yet. In a browser a scope answers only after the call has returned, so
/// a later call reports its error.
#[derive(Default)]
pub(super) struct ErrorScopes(Mutex<Vec<Pin<Box<dyn Scope>>>>);

impl ErrorScopes {
    /// `call` must hold only calls of wgpu, whose panics are taken for a lost device.
    pub(super) fn guard<R>(&self, device: &wgpu::Device, call: impl FnOnce() -> R) -> Result<R> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|kind| device.push_error_scope(kind));
        let outcome = catch_unwind(AssertUnwindSafe(call));
        self.check(scopes.into_iter().rev().map(|scope| Box::pin(scope.pop()) as _))?;
        outcome.map_err(|panic| {
            device_failed(panic.downcast_ref::<String>().map_or("it was lost", |text| text))
        })
    }

    /// Adds `more` to the pending scopes, and returns the first error of those that have answered.
    fn check(&self, more: impl Iterator<Item = Pin<Box<dyn Scope>>>) -> Result<()> {
        let mut pending = lock(&self.0);
        let mut first = None;
        pending.extend(more);
        pending.retain_mut(|scope| {
            let poll = scope.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            let Poll::Ready(error) = poll else { return true };
            first = first.take().or(error);
            false
        });
        first.map_or(Ok(()), |error| Err(device_failed(error)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_that_answers_late_is_reported_once_by_a_later_call() {
        let (scopes, (answer, late)) =
            (ErrorScopes::default(), futures_channel::oneshot::channel());
        assert!(scopes.check([Box::pin(async { late.await.ok() }) as _].into_iter()).is_ok());
        answer.send(wgpu::Error::OutOfMemory { source: "no room".into() }).unwrap();
        assert_eq!(scopes.check([].into_iter()).unwrap_err().kind(), ErrorKind::Device);
        assert!(scopes.check([].into_iter()).is_ok());
    }
}
