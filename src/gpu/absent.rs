//! Stands in for the GPU back end when the `gpu` feature is off: no adapter is ever found, so no
//! value of these types exists.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};
use crate::math::Period3;
use crate::protocol::adapter::Adapter;
use crate::protocol::proxy::{AgentProxy, ElementQuery, ElementTable, Path, Proxy, TargetProxy};
use crate::protocol::sink::{Sink, Wait};
use crate::stats::Stats;

/// Has no value. Like wgpu's types it is not `UnwindSafe`, so that turning the feature on takes no
/// trait away from a public type.
#[derive(Clone, Copy, Debug)]
struct Never(Infallible, PhantomData<&'static (dyn Send + Sync)>);

#[derive(Clone, Debug)]
pub(crate) struct Gpu(Never);
#[derive(Debug)]
pub(crate) struct GpuBackend(Never);
#[derive(Debug)]
pub(crate) struct Submission(Never);

pub(crate) fn open_blocking(_: Adapter) -> Result<Gpu> {
    Err(Error::new(
        ErrorKind::NoAdapter,
        "jostle was built without shaders: turn on its `gpu` feature",
    ))
}

pub(crate) async fn open(wanted: Adapter) -> Result<Gpu> {
    open_blocking(wanted)
}

impl Gpu {
    pub(crate) fn name(&self) -> String {
        match self.0.0 {}
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn compile_while(&self, _: impl Fn() -> bool) {
        match self.0.0 {}
    }

    pub(crate) fn is_hardware(&self) -> bool {
        match self.0.0 {}
    }
}

impl GpuBackend {
    pub(crate) fn new(gpu: &Gpu, _: usize, _: usize) -> Result<Self> {
        match gpu.0.0 {}
    }

    pub(crate) fn begin_pairs(
        &mut self,
        _: &[Proxy],
        _: Period3,
        _: &mut Stats,
    ) -> Result<Submission> {
        match self.0.0 {}
    }

    pub(crate) fn begin_neighbours(
        &mut self,
        _: Option<impl ExactSizeIterator<Item = TargetProxy>>,
        _: Period3,
        _: &[AgentProxy],
        _: usize,
        _: &mut Stats,
    ) -> Result<Submission> {
        match self.0.0 {}
    }

    pub(crate) fn begin_elements(
        &mut self,
        _: &ElementTable,
        _: &[Path],
        _: ElementQuery,
        _: &mut Stats,
    ) -> Result<Submission> {
        match self.0.0 {}
    }

    pub(crate) fn collect(
        &mut self,
        _: &mut Submission,
        _: Sink<'_>,
        _: &mut Stats,
    ) -> Result<bool> {
        match self.0.0 {}
    }
}

impl Submission {
    pub(crate) fn proxies(&self) -> Arc<Vec<Proxy>> {
        match self.0.0 {}
    }

    pub(crate) fn is_ready(&mut self) -> bool {
        match self.0.0 {}
    }

    pub(crate) async fn wait(&mut self, _: Wait) -> Result<()> {
        match self.0.0 {}
    }
}
