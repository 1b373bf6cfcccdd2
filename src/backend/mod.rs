//! Choosing where searches run.

mod chooser;
mod dispatcher;
mod opening;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use dispatcher::{Dispatcher, unique};

use crate::error::Result;
use crate::gpu;
use crate::gpu::Gpu;
use crate::protocol::adapter::Adapter;

pub(crate) const DEFAULT_PAIR_LIMIT: usize = 1 << 25;
/// This limit leaves the device's 32-bit counter room to overshoot.
pub(crate) const HIGHEST_PAIR_LIMIT: usize = 1 << 30;
/// Below this the CPU answers in about the time of one round trip to a GPU.
const DEFAULT_GPU_THRESHOLD: usize = 10_000;

/// Where the broad phase and neighbour searches run. A world's results are the same on all.
///
/// The first world or search that needs it opens the device, and clones share that. wgpu's
/// `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` and `WGPU_POWER_PREF` variables steer the choice of adapter.
#[derive(Clone, Debug)]
pub struct Backend {
    wanted: Option<Adapter>,
    opened: Arc<OnceLock<Result<Gpu>>>,
    reason: &'static str,
    falls_back: bool,
    is_timed: bool,
    gpu_threshold: usize,
    pair_limit: usize,
}

impl Backend {
    fn new(wanted: Option<Adapter>, reason: &'static str) -> Self {
        Self {
            wanted,
            opened: Arc::default(),
            reason,
            falls_back: false,
            is_timed: false,
            gpu_threshold: 0,
            pair_limit: DEFAULT_PAIR_LIMIT,
        }
    }

    /// Whichever of the CPU and a hardware GPU is quicker at your searches.
    ///
    /// It starts on the CPU, and stays there for fewer than 10,000 bodies. Once larger searches have
    /// taken a quarter of a second, it opens the device on another thread, times a few searches there,
    /// and keeps the quicker side. It tries the other now and then, for about 1% of the time at most.
    /// If the device fails, the CPU goes on.
    pub fn auto() -> Self {
        Self {
            is_timed: true,
            ..Self::new(Some(Adapter::Hardware), "it is on trial, or was quicker than the CPU")
        }
        .with_cpu_fallback()
        .with_gpu_threshold(DEFAULT_GPU_THRESHOLD)
    }

    /// The CPU, on rayon's current thread pool.
    pub fn cpu() -> Self {
        Self::new(None, "it was asked for")
    }

    /// The shaders on any adapter, hardware first. It is an error if there is none.
    pub fn gpu() -> Self {
        Self::new(Some(Adapter::Any), "an adapter was asked for")
    }

    /// The shaders on a software adapter such as lavapipe. It is an error if there is none.
    pub fn software() -> Self {
        Self::new(Some(Adapter::Software), "a software adapter was asked for")
    }

    /// Goes on with the CPU if the adapter is missing, fails or can't hold the bodies. A failure is
    /// logged as a warning.
    #[must_use]
    pub fn with_cpu_fallback(self) -> Self {
        Self { falls_back: true, ..self }
    }

    /// Keeps searches of fewer than `bodies` on the CPU.
    #[must_use]
    pub fn with_gpu_threshold(self, bodies: usize) -> Self {
        Self { gpu_threshold: bodies, ..self }
    }

    /// Makes more than `pairs` candidates or neighbours in one search an error. The default is 2²⁵
    /// (33.5 million), and a value above 2³⁰ counts as that.
    #[must_use]
    pub fn with_pair_limit(self, pairs: usize) -> Self {
        Self { pair_limit: pairs.min(HIGHEST_PAIR_LIMIT), ..self }
    }

    /// Looks for the adapter without blocking, which is the only way in a browser. If it is missing,
    /// that is reported where the back end is used.
    pub async fn open(self) -> Self {
        if let Some(wanted) = self.wanted
            && self.opened.get().is_none()
        {
            let opened = gpu::open(wanted).await;
            self.opened.get_or_init(|| opened);
        }
        self
    }

    fn device(&self) -> Option<&Result<Gpu>> {
        self.wanted.map(|wanted| self.opened.get_or_init(|| gpu::open_blocking(wanted)))
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::auto()
    }
}

/// The shaders on the host's device.
#[cfg(feature = "gpu")]
impl From<&Gpu> for Backend {
    fn from(gpu: &Gpu) -> Self {
        Self {
            opened: Arc::new(Ok(gpu.clone()).into()),
            ..Self::new(Some(Adapter::Any), "it is the host's device")
        }
    }
}

/// Which back end is in use, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BackendInfo {
    name: String,
    reason: String,
    is_gpu: bool,
    is_hardware: bool,
}

impl BackendInfo {
    /// Whether the shaders run, on any adapter.
    pub fn is_gpu(&self) -> bool {
        self.is_gpu
    }

    /// Whether the shaders run on a hardware GPU.
    pub fn is_hardware(&self) -> bool {
        self.is_hardware
    }

    /// The adapter and its driver, or the CPU and its thread count.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why this back end is in use, for people to read.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for BackendInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.reason)
    }
}
