//! Copies results to the host without making it wait.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_channel::oneshot;

use super::buffers::Binding;
use super::context::{Gpu, TIMED};
use super::errors::{device_failed, lock};
use crate::error::{Error, Result};
use crate::protocol::sink::Wait;
use crate::stats::Stats;

/// A stage has two timestamps: of its start and of its end.
const STAGE_BYTES: usize = size_of::<[u64; 2]>();
/// A staging buffer starts with the timestamps of every stage, and the results follow at this offset.
const RESULTS_OFFSET: usize = STAGE_BYTES * TIMED.len();
/// A free staging buffer is dropped once this many readbacks have not used it.
const MAX_IDLE_READBACKS: u32 = 32;
/// How long a finished mapping's callback may take to run on another thread that polls the device.
const CALLBACK_GRACE: Duration = Duration::from_secs(30);

type Mapped = Result<(), wgpu::BufferAsyncError>;

/// A pool of staging buffers, which clones share.
#[derive(Clone, Debug, Default)]
pub(crate) struct Staging(Arc<Mutex<Pool>>);

#[derive(Debug, Default)]
struct Pool {
    free: Vec<FreeBuffer>,
    /// By stage.
    last_readings: [Reading; TIMED.len()],
}

#[derive(Debug)]
struct FreeBuffer {
    buffer: wgpu::Buffer,
    idle_readbacks: u32,
}

/// A stage's two timestamps, and the recording that they were read for.
#[derive(Debug, Default)]
struct Reading {
    ticks: [u64; 2],
    stamp: u32,
}

/// Where a recording has resolved its timestamps.
#[derive(Debug)]
pub(crate) struct Times {
    pub(super) buffer: wgpu::Buffer,
    /// Which stages the recording had.
    pub(super) stages: [bool; TIMED.len()],
}

impl Staging {
    /// A buffer of at least `size` bytes: a free one that is not much larger, or else a new one.
    fn take(&self, gpu: &Gpu, size: u64, stats: &mut Stats) -> Result<wgpu::Buffer> {
        let free = &mut lock(&self.0).free;
        free.retain_mut(|it| {
            it.idle_readbacks += 1;
            it.idle_readbacks < MAX_IDLE_READBACKS
        });
        let suitable = size..=2 * size + 65_536;
        if let Some(index) = free.iter().position(|it| suitable.contains(&it.buffer.size())) {
            return Ok(free.remove(index).buffer);
        }
        stats.objects_created += 1;
        let padded = (size + size / 4).next_multiple_of(8).min(gpu.limits().max_buffer_size);
        gpu.create("staging", padded, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)
    }

    /// Records the copies of the timestamps, if the device has them, and of the `sources` one after another. Each source
    /// comes with the number of words to copy from its start.
    pub(crate) fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        times: Option<&Times>,
        sources: &[(&Binding, usize)],
        stats: &mut Stats,
    ) -> Result<Readback> {
        let words: usize = sources.iter().map(|(_, words)| words).sum();
        let size = (RESULTS_OFFSET + 4 * words) as u64;
        let buffer = self.take(gpu, size, stats)?;
        if let Some(times) = times {
            let bytes = STAGE_BYTES as u64;
            for stage in 0..TIMED.len() as u64 {
                let from = stage * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
                encoder.copy_buffer_to_buffer(&times.buffer, from, &buffer, stage * bytes, bytes);
            }
        }
        let mut end = RESULTS_OFFSET as u64;
        for &(source, words) in sources {
            debug_assert!(source.offset == 0 && 4 * words as u64 <= source.size);
            encoder.copy_buffer_to_buffer(&source.buffer, 0, &buffer, end, 4 * words as u64);
            end += 4 * words as u64;
        }
        stats.read_back_bytes += size;
        let (sender, mapped) = oneshot::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, ..size, |outcome| {
            let _ = sender.send(outcome);
        });
        Ok(Readback {
            gpu: gpu.clone(),
            staging: self.clone(),
            buffer,
            size,
            stages: times.map_or_else(Default::default, |times| times.stages),
            submission: None,
            mapped,
            outcome: None,
        })
    }

    /// The most words that one staging buffer holds.
    pub(crate) fn max_words(gpu: &Gpu) -> usize {
        (gpu.limits().max_buffer_size.min(1 << 31) as usize - RESULTS_OFFSET) / 4
    }
}

impl Pool {
    /// The ticks that a stage took. Metal often gives zeros, or the timestamps of an earlier pass.
    fn ticks(&mut self, stage: usize, ticks @ [start, end]: [u64; 2], stamp: u32) -> Option<u64> {
        let last = &mut self.last_readings[stage];
        if last.ticks == ticks && last.stamp != stamp {
            return None;
        }
        *last = Reading { ticks, stamp };
        (start > 0 && start < end && end < u64::MAX).then(|| end - start)
    }
}

/// Results on their way to the host, once their encoder is submitted. It can be dropped at any time.
#[derive(Debug)]
pub(crate) struct Readback {
    gpu: Gpu,
    staging: Staging,
    buffer: wgpu::Buffer,
    size: u64,
    stages: [bool; TIMED.len()],
    submission: Option<wgpu::SubmissionIndex>,
    mapped: oneshot::Receiver<Mapped>,
    outcome: Option<Result<()>>,
}

fn poll(gpu: &Gpu, how: wgpu::PollType) -> Result<()> {
    gpu.guard(|device| device.poll(how))?.map(drop).map_err(device_failed)
}

fn outcome_of(mapped: Result<Mapped, oneshot::Canceled>) -> Result<()> {
    let mapped = mapped.map_err(|_| "it was lost, or the commands were never submitted");
    mapped.and_then(|mapped| mapped.map_err(|_| "it was lost")).map_err(device_failed)
}

impl Readback {
    pub(crate) fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.submission = Some(self.gpu.guard(|_| self.gpu.queue().submit([encoder.finish()]))?);
        Ok(())
    }

    fn is_settled(&mut self) -> bool {
        if self.outcome.is_none() {
            self.outcome = self.mapped.try_recv().transpose().map(outcome_of);
        }
        self.outcome.is_some()
    }

    fn until_done(&self) -> wgpu::PollType {
        wgpu::PollType::Wait { submission_index: self.submission.clone(), timeout: None }
    }

    fn poll(&mut self, how: wgpu::PollType) {
        if let Err(error) = poll(&self.gpu, how)
            && !self.is_settled()
        {
            self.outcome = Some(Err(error));
        }
    }

    /// Whether [`Self::read`] can be called, found without waiting.
    pub(crate) fn is_ready(&mut self) -> bool {
        if !self.is_settled() {
            self.poll(wgpu::PollType::Poll);
        }
        self.is_settled()
    }

    pub(crate) fn block(&mut self) -> Result<()> {
        if cfg!(target_family = "wasm") && !self.is_settled() {
            let remedy = "a browser can't wait for its GPU, so use the async or polling one";
            return Err(Error::invalid("call", "blocking", remedy));
        }
        let mut finished_at = None;
        while !self.is_settled() {
            self.poll(self.until_done());
            if finished_at.get_or_insert_with(web_time::Instant::now).elapsed() > CALLBACK_GRACE {
                self.outcome = Some(Err(device_failed("its results never came")));
            }
            std::thread::yield_now();
        }
        Ok(())
    }

    pub(crate) async fn wait(&mut self, how: Wait) -> Result<()> {
        match how {
            Wait::Blocking => self.block(),
            Wait::Yielding => self.ready().await,
        }
    }

    /// Outside a browser nothing polls the device unasked, so a thread waits for it meanwhile.
    async fn ready(&mut self) -> Result<()> {
        if !self.is_ready() {
            #[cfg(target_family = "wasm")]
            let _ = self.outcome.insert(outcome_of((&mut self.mapped).await));
            #[cfg(not(target_family = "wasm"))]
            {
                let gpu = self.gpu.clone();
                let how = self.until_done();
                let (sender, polled) = oneshot::channel();
                let thread = std::thread::Builder::new().name("jostle wait".into());
                drop(thread.spawn(move || sender.send(poll(&gpu, how))));
                let _ = polled.await;
            }
        }
        self.block()
    }

    /// Gives the words to `read`, once, when they are ready. If it finds them to be of the recording
    /// with this `stamp`, it says so with `Some`, and the times are added to `stats`.
    pub(crate) fn read<R>(
        &mut self,
        stamp: u32,
        stats: &mut Stats,
        read: impl FnOnce(&[u32]) -> Option<R>,
    ) -> Result<Option<R>> {
        let again = Err(device_failed("its results were read twice"));
        self.outcome.replace(again.clone()).unwrap_or(again)?;
        let view = self.gpu.guard(|_| self.buffer.get_mapped_range(..self.size))?;
        let view = view.map_err(device_failed)?;
        // A browser's copy of the bytes need not be aligned.
        let bytes = &view[RESULTS_OFFSET..];
        let words = bytemuck::try_cast_slice(bytes)
            .map_or_else(|_| bytemuck::pod_collect_to_vec(bytes).into(), Cow::from);
        let result = read(&words);
        if result.is_some() {
            self.add_times(&view[..RESULTS_OFFSET], stamp, stats);
        }
        drop(view);
        self.gpu.guard(|_| self.buffer.unmap())?;
        let free = FreeBuffer { buffer: self.buffer.clone(), idle_readbacks: 0 };
        lock(&self.staging.0).free.push(free);
        Ok(result)
    }

    fn add_times(&self, timestamps: &[u8], stamp: u32, stats: &mut Stats) {
        for (index, bytes) in timestamps.chunks(STAGE_BYTES).enumerate() {
            let ticks = bytemuck::pod_read_unaligned(bytes);
            if self.stages[index]
                && let Some(ticks) = lock(&self.staging.0).ticks(index, ticks, stamp)
            {
                let period = f64::from(self.gpu.queue().get_timestamp_period());
                let nanoseconds = (ticks as f64 * period).ceil() as u64;
                stats.add_time(TIMED[index], Duration::from_nanos(nanoseconds));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_that_are_zero_backwards_or_left_over_give_no_time() {
        let mut pool = Pool::default();
        let bad = [[0, 0], [0, 9], [9, 0], [9, 9], [9, 5], [9, u64::MAX]];
        assert!((1..).zip(bad).all(|(stamp, ticks)| pool.ticks(0, ticks, stamp).is_none()));
        let times = [7, 7, 8, 8].map(|stamp| pool.ticks(0, [10, 14], stamp));
        assert_eq!(times, [Some(4), Some(4), None, None]);
    }
}
