//! A back end at work: sends each search to the device or leaves it to the CPU, and recovers from
//! the device's failures.

use std::sync::atomic::{AtomicU64, Ordering};

use super::chooser::{Chooser, Side};
use super::opening::Opening;
use super::{Backend, BackendInfo};
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::{Gpu, GpuBackend, Submission};
use crate::protocol::sink::Sink;
use crate::stats::{Stage, Stats};
use crate::util::threads;

#[derive(Debug)]
pub(crate) struct Dispatcher {
    backend: Backend,
    dim: usize,
    device: Device,
    /// It is made on first use, and again after a failure, which may have left it half done.
    gpu_backend: Option<GpuBackend>,
    /// Names `gpu_backend` among all that there ever were: only it can collect its submissions.
    epoch: u64,
    /// Only a back end that times both sides has one.
    chooser: Option<Chooser>,
    cpu: BackendInfo,
    /// Whether the last search went to the device.
    on_device: bool,
    /// Whether the last search was large enough for the device.
    is_above_threshold: bool,
}

#[derive(Debug)]
enum Device {
    Unopened,
    Opening(Opening),
    Open(Gpu, BackendInfo),
    /// None was wanted or found, or it has been given up.
    Absent,
}

/// An epoch, or any other number that must be unique in the process.
pub(crate) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

const TOO_SMALL: &str = "the scene is below the GPU threshold";

impl Dispatcher {
    pub(crate) fn new(backend: Backend, dim: usize) -> Result<Self> {
        let mut dispatcher = Self::unopened(backend, dim);
        if dispatcher.chooser.is_none() {
            dispatcher.open()?;
            dispatcher.on_device = true;
        }
        Ok(dispatcher)
    }

    /// Another dispatcher on the same back end and device, with no buffers yet.
    pub(crate) fn twin(&self) -> Self {
        let device = match &self.device {
            Device::Unopened | Device::Opening(_) => Device::Unopened,
            Device::Open(gpu, info) => Device::Open(gpu.clone(), info.clone()),
            Device::Absent => Device::Absent,
        };
        let unopened = Self::unopened(self.backend.clone(), self.dim);
        Self { device, cpu: self.cpu.clone(), on_device: self.on_device, ..unopened }
    }

    fn unopened(backend: Backend, dim: usize) -> Self {
        let plural = if threads::count() == 1 { "" } else { "s" };
        let name = format!("CPU, {} thread{plural}", threads::count());
        let reason = TOO_SMALL.to_owned();
        Self {
            chooser: backend.is_timed.then(Chooser::new),
            backend,
            dim,
            device: Device::Unopened,
            gpu_backend: None,
            epoch: unique(),
            cpu: BackendInfo { name, reason, is_gpu: false, is_hardware: false },
            on_device: false,
            is_above_threshold: false,
        }
    }

    fn open(&mut self) -> Result<()> {
        self.device = Device::Absent;
        match self.backend.device() {
            Some(Ok(gpu)) => {
                let info = BackendInfo {
                    name: gpu.name(),
                    reason: self.backend.reason.to_owned(),
                    is_gpu: true,
                    is_hardware: gpu.is_hardware(),
                };
                self.device = Device::Open(gpu.clone(), info);
            }
            Some(Err(error)) if !self.backend.falls_back => return Err(error.clone()),
            Some(Err(error)) => self.cpu.reason = error.to_string(),
            None => self.cpu.reason = self.backend.reason.to_owned(),
        }
        Ok(())
    }

    /// The back end that took the last search.
    pub(crate) fn info(&self) -> &BackendInfo {
        match &self.device {
            Device::Open(_, info) if self.on_device => info,
            _ => &self.cpu,
        }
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
        self.is_above_threshold = bodies >= self.backend.gpu_threshold;
        let side = self.chooser.as_ref().map_or(Side::Gpu, Chooser::side);
        let wants_device = self.is_above_threshold && side == Side::Gpu;
        match &self.device {
            Device::Unopened if wants_device => {
                self.device = Device::Opening(Opening::start(&self.backend));
            }
            Device::Opening(opening) if opening.is_done() => self.open()?,
            _ => {}
        }
        let gpu = match &self.device {
            Device::Open(gpu, _) if wants_device => gpu,
            _ => {
                let reason =
                    if self.is_above_threshold { "no GPU has proved quicker" } else { TOO_SMALL };
                self.leave_to_cpu(reason);
                return Ok(None);
            }
        };
        self.on_device = true;
        let launched = match &mut self.gpu_backend {
            Some(gpu_backend) => begin(gpu_backend),
            None => GpuBackend::new(gpu, self.dim, self.backend.pair_limit)
                .and_then(|gpu_backend| begin(self.gpu_backend.insert(gpu_backend))),
        };
        launched.map(Some).or_else(|error| self.recover(error).map(|()| None))
    }

    /// Notes that a search runs on the CPU, and why. The reason for which a device is absent takes
    /// precedence.
    pub(crate) fn leave_to_cpu(&mut self, reason: &str) {
        if !matches!(self.device, Device::Absent) {
            reason.clone_into(&mut self.cpu.reason);
        }
        self.on_device = false;
    }

    /// As [`GpuBackend::collect`], for a submission of this epoch. `None` means that the search has to
    /// be started again.
    pub(crate) fn collect(
        &mut self,
        submission: &mut Submission,
        sink: Sink<'_>,
        stats: &mut Stats,
    ) -> Result<Option<bool>> {
        let collected = self.gpu_backend.as_mut().map(|gpu| gpu.collect(submission, sink, stats));
        collected.transpose().or_else(|error| self.recover(error).map(|()| None))
    }

    /// Notes how long a search that has ended kept its caller.
    pub(crate) fn record(&mut self, stats: &Stats) {
        if self.is_above_threshold
            && let Some(chooser) = &mut self.chooser
            && let Some(time) = stats.time(Stage::Broad)
        {
            chooser.record(if stats.submits > 0 { Side::Gpu } else { Side::Cpu }, time);
        }
    }

    /// Returns the error, unless the CPU is to take over.
    fn recover(&mut self, error: Error) -> Result<()> {
        if error.kind() == ErrorKind::Device {
            self.gpu_backend = None;
            self.epoch = unique();
        }
        match error.kind() {
            ErrorKind::Device if self.backend.falls_back => {
                log::warn!("going on with the CPU, as {error}");
                self.device = Device::Absent;
                self.cpu.reason = error.to_string();
            }
            ErrorKind::BodyLimit if self.backend.falls_back => {
                self.leave_to_cpu("the scene is too large for the device");
            }
            _ => return Err(error),
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::protocol::adapter::Adapter;

    /// Runs a search that takes 50 ms on the CPU and 5 ms on the GPU. Returns where it ran.
    fn search(dispatcher: &mut Dispatcher, bodies: usize) -> bool {
        let mut stats = Stats::default();
        let launched =
            dispatcher.launch(bodies, |gpu| gpu.begin_pairs(&[], Default::default(), &mut stats));
        let on_device = launched.unwrap().is_some();
        stats.add_time(Stage::Broad, Duration::from_millis(if on_device { 5 } else { 50 }));
        dispatcher.record(&stats);
        assert_eq!(dispatcher.info().is_gpu(), on_device);
        on_device
    }

    #[test]
    fn auto_opens_its_device_late_and_on_another_thread() {
        let backend = Backend { wanted: Some(Adapter::Any), ..Backend::auto() };
        let mut dispatcher = Dispatcher::new(backend.clone(), 3).unwrap();
        assert!((0..100).all(|_| !search(&mut dispatcher, 9999)));
        assert!((0..6).all(|_| !search(&mut dispatcher, 10_000)));
        assert!(matches!(dispatcher.device, Device::Unopened) && backend.opened.get().is_none());

        assert!(!search(&mut dispatcher, 10_000));
        assert!(matches!(dispatcher.device, Device::Opening(_)));
        while !search(&mut dispatcher, 10_000) {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert!((0..30).all(|_| search(&mut dispatcher, 10_000)));
        assert!(!search(&mut dispatcher, 9999));
    }
}
