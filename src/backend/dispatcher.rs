//! A back end at work: sends each search to the device or leaves it to the CPU, and recovers from
//! the device's failures.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Backend, BackendInfo};
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::{Gpu, GpuBackend, Submission};
use crate::stats::Stats;
use crate::util::threads;

#[derive(Debug)]
pub(crate) struct Dispatcher {
    backend: Backend,
    dim: usize,
    /// `None` if there is no device, or it has been given up.
    device: Option<(Gpu, BackendInfo)>,
    /// Made on first use, and again after a failure, which may have left it half done.
    gpu_backend: Option<GpuBackend>,
    /// Names `gpu_backend` among all that there ever were: only it can collect its flights.
    epoch: u64,
    cpu: BackendInfo,
    on_device: bool,
}

/// An epoch, or any other number that must be unique in the process.
pub(crate) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Dispatcher {
    pub(crate) fn new(backend: Backend, dim: usize) -> Result<Self> {
        let opened = match backend.device() {
            Some(Err(error)) if !backend.falls_back => return Err(error.clone()),
            opened => opened,
        };
        let device = opened.and_then(|opened| opened.as_ref().ok()).cloned().map(|gpu| {
            let (name, reason) = (gpu.name(), backend.reason.to_owned());
            let info = BackendInfo { name, reason, is_gpu: true, is_hardware: gpu.is_hardware() };
            (gpu, info)
        });
        let reason = match opened {
            None => backend.reason.to_owned(),
            Some(Err(error)) => error.to_string(),
            Some(Ok(_)) => {
                "the scene is below the GPU threshold, or too large for the device".to_owned()
            }
        };
        let name = format!(
            "CPU, {} thread{}",
            threads::count(),
            if threads::count() == 1 { "" } else { "s" }
        );
        let cpu = BackendInfo { name, reason, is_gpu: false, is_hardware: false };
        Ok(Self {
            backend,
            dim,
            on_device: device.is_some(),
            device,
            gpu_backend: None,
            epoch: unique(),
            cpu,
        })
    }

    /// The back end that took the last search.
    pub(crate) fn info(&self) -> &BackendInfo {
        self.device.as_ref().filter(|_| self.on_device).map_or(&self.cpu, |(_, info)| info)
    }

    pub(crate) fn pair_limit(&self) -> usize {
        self.backend.pair_limit
    }

    pub(crate) fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Starts a search on the device, or returns `None` if the CPU is to do it.
    pub(crate) fn launch(
        &mut self,
        bodies: usize,
        begin: impl FnOnce(&mut GpuBackend) -> Result<Submission>,
    ) -> Result<Option<Submission>> {
        let Some((gpu, _)) = self.device.as_ref().filter(|_| bodies >= self.backend.gpu_threshold)
        else {
            self.on_device = false;
            return Ok(None);
        };
        self.on_device = true;
        let launched = match &mut self.gpu_backend {
            Some(gpu_backend) => begin(gpu_backend),
            None => GpuBackend::new(gpu, self.dim, self.backend.pair_limit)
                .and_then(|gpu_backend| begin(self.gpu_backend.insert(gpu_backend))),
        };
        launched.map(Some).or_else(|error| self.recover(error).map(|()| None))
    }

    /// As [`GpuBackend::collect`], for a flight of this epoch. `None` means that the search has to be
    /// started again.
    pub(crate) fn collect(
        &mut self,
        submission: &mut Submission,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<Option<bool>> {
        let collected = self
            .gpu_backend
            .as_mut()
            .map(|gpu_backend| gpu_backend.collect(submission, pairs, stats))
            .transpose();
        collected.or_else(|error| self.recover(error).map(|()| None))
    }

    /// Returns the error, unless the CPU is to take over.
    fn recover(&mut self, error: Error) -> Result<()> {
        if error.kind() == ErrorKind::Device {
            (self.gpu_backend, self.epoch) = (None, unique());
        }
        match error.kind() {
            ErrorKind::Device if self.backend.falls_back => {
                log::warn!("going on with the CPU, as {error}");
                (self.device, self.cpu.reason) = (None, error.to_string());
            }
            ErrorKind::BodyLimit if self.backend.falls_back => {}
            _ => return Err(error),
        }
        self.on_device = false;
        Ok(())
    }
}
