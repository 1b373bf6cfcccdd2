//! The answers to batches of queries, on the device.

use super::PendingReport;
use super::results::Results;
use crate::error::Result;
use crate::gpu::{Buffer, Gpu};

/// The buffers that a [`GpuWorld`](super::GpuWorld) fills with the first hit of each ray;
/// [`WGSL`](super::WGSL) declares them.
///
/// Recording may replace the buffers: bind them afterwards, and again whenever [`Self::generation`] has
/// changed.
#[derive(Debug)]
pub struct GpuHits {
    pub(super) results: Results,
}

impl GpuHits {
    /// Empty results. They grow with the rays, and never run out of room.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { results: Results::new(gpu, &[Buffer::Answers])? })
    }

    /// A number that changes when a buffer is replaced, and that no other results have.
    pub fn generation(&self) -> u64 {
        self.results.generation
    }

    /// A `JostleHeader`, whose `count` is the number of rays.
    pub fn header(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Header)
    }

    /// An `array<JostleHit>`, in the order of the rays.
    pub fn hits(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Answers)
    }

    /// Records a copy of the header and the stage times, to be read once `encoder` has run.
    ///
    /// # Errors
    /// If the device fails.
    pub fn request_report(&self, encoder: &mut wgpu::CommandEncoder) -> Result<PendingReport> {
        self.results.request_report(encoder)
    }
}

/// The buffers that a [`GpuWorld`](super::GpuWorld) fills with the nearest surface to each point;
/// [`WGSL`](super::WGSL) declares them.
///
/// Recording may replace the buffers: bind them afterwards, and again whenever [`Self::generation`] has
/// changed.
#[derive(Debug)]
pub struct GpuNearest {
    pub(super) results: Results,
}

impl GpuNearest {
    /// Empty results. They grow with the points, and never run out of room.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { results: Results::new(gpu, &[Buffer::Answers])? })
    }

    /// A number that changes when a buffer is replaced, and that no other results have.
    pub fn generation(&self) -> u64 {
        self.results.generation
    }

    /// A `JostleHeader`, whose `count` is the number of points.
    pub fn header(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Header)
    }

    /// An `array<JostleNearest>`, in the order of the points.
    pub fn nearest(&self) -> &wgpu::Buffer {
        self.results.buffer(Buffer::Answers)
    }

    /// Records a copy of the header and the stage times, to be read once `encoder` has run.
    ///
    /// # Errors
    /// If the device fails.
    pub fn request_report(&self, encoder: &mut wgpu::CommandEncoder) -> Result<PendingReport> {
        self.results.request_report(encoder)
    }
}
