//! Copies results to the host without making it wait.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;

use super::context::{TIMED, device_failed};
use super::recorder::{Binding, create};
use super::{Gpu, Header};
use crate::error::{Error, Result};
use crate::stats::{Stage, Stats};

/// A staging buffer holds the header, then two timestamps a stage, then the pairs.
const TIMES_AT: usize = 64;
const PAIRS_AT: usize = 128;
/// Readbacks after which a staging buffer that suited none of them is freed.
const PATIENCE: u32 = 32;
/// How long a finished mapping's callback may take to run on another thread that polls the device.
const CALLBACK_GRACE: Duration = Duration::from_secs(30);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Staging buffers that are free, each with the number of readbacks that have passed it over.
#[derive(Clone, Debug, Default)]
pub(crate) struct Staging(Arc<Mutex<Vec<(wgpu::Buffer, u32)>>>);

impl Staging {
    fn take(&self, gpu: &Gpu, size: u64, stats: &mut Stats) -> Result<wgpu::Buffer> {
        let mut free = lock(&self.0);
        free.retain_mut(|(_, passed_over)| {
            *passed_over += 1;
            *passed_over < PATIENCE
        });
        if let Some(place) =
            free.iter().position(|(buffer, _)| (size..=2 * size + 65_536).contains(&buffer.size()))
        {
            return Ok(free.remove(place).0);
        }
        stats.objects_created += 1;
        let roomy = (size + size / 4).next_multiple_of(8).min(gpu.limits().max_buffer_size);
        create(gpu, "staging", roomy, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)
    }

    /// Records the copies of a header, the times of `stages` and the first `count` pairs.
    pub(crate) fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        header: &Binding,
        (times, stages): (Option<&wgpu::Buffer>, &'static [Stage]),
        pairs: Option<(&Binding, usize)>,
        stats: &mut Stats,
    ) -> Result<Readback> {
        let pair_bytes = pairs.map_or(0, |(_, count)| 8 * count as u64);
        let size = PAIRS_AT as u64 + pair_bytes;
        let buffer = self.take(gpu, size, stats)?;
        encoder.copy_buffer_to_buffer(&header.buffer, 0, &buffer, 0, size_of::<Header>() as u64);
        if let Some(times) = times {
            for place in 0..TIMED.len() as u64 {
                let from = place * wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT;
                encoder.copy_buffer_to_buffer(
                    times,
                    from,
                    &buffer,
                    TIMES_AT as u64 + 16 * place,
                    16,
                );
            }
        }
        if let Some((pairs, _)) = pairs {
            encoder.copy_buffer_to_buffer(&pairs.buffer, 0, &buffer, PAIRS_AT as u64, pair_bytes);
        }
        stats.read_back_bytes += size;
        Ok(Readback {
            gpu: gpu.clone(),
            staging: self.clone(),
            buffer,
            size,
            stages: if times.is_some() { stages } else { &[] },
            submission: None,
            signal: Arc::default(),
        })
    }

    /// The most pairs that one staging buffer holds.
    pub(super) fn room(gpu: &Gpu) -> usize {
        (gpu.limits().max_buffer_size.min(1 << 31) as usize - PAIRS_AT) / 8
    }
}

#[derive(Debug, Default)]
struct Signal {
    outcome: Option<Result<()>>,
    waker: Option<Waker>,
}

fn settle(signal: &Mutex<Signal>, outcome: Result<()>) {
    let waker = {
        let mut signal = lock(signal);
        signal.outcome.get_or_insert(outcome);
        signal.waker.take()
    };
    if let Some(waker) = waker {
        waker.wake();
    }
}

/// Settles a mapping as failed if wgpu drops its callback without calling it.
struct Callback(Arc<Mutex<Signal>>);

impl Drop for Callback {
    fn drop(&mut self) {
        if lock(&self.0).outcome.is_none() {
            settle(
                &self.0,
                Err(device_failed("it was lost, or the commands were never submitted")),
            );
        }
    }
}

/// Results on their way to the host. It can be dropped at any time.
#[derive(Clone, Debug)]
pub(crate) struct Readback {
    gpu: Gpu,
    staging: Staging,
    buffer: wgpu::Buffer,
    size: u64,
    stages: &'static [Stage],
    submission: Option<wgpu::SubmissionIndex>,
    signal: Arc<Mutex<Signal>>,
}

impl Readback {
    fn callback(&self) -> impl FnOnce(Result<(), wgpu::BufferAsyncError>) + Send + 'static {
        let callback = Callback(Arc::clone(&self.signal));
        move |outcome| settle(&callback.0, outcome.map_err(|_| device_failed("it was lost")))
    }

    /// Maps the results once the host has submitted `encoder`.
    pub(crate) fn map_on_submit(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.map_buffer_on_submit(
            &self.buffer,
            wgpu::MapMode::Read,
            ..self.size,
            self.callback(),
        );
    }

    pub(super) fn submit(&mut self, encoder: wgpu::CommandEncoder) {
        self.submission = Some(self.gpu.queue().submit([encoder.finish()]));
        self.buffer.map_async(wgpu::MapMode::Read, ..self.size, self.callback());
    }

    fn is_settled(&self) -> bool {
        lock(&self.signal).outcome.is_some()
    }

    fn poll_device(&self, how: wgpu::PollType) {
        if let Err(error) =
            self.gpu.guard(|device| device.poll(how).map_err(device_failed)).flatten()
        {
            settle(&self.signal, Err(error));
        }
    }

    /// Whether [`Self::read`] can be called, found without waiting.
    pub(crate) fn is_ready(&self) -> bool {
        if !self.is_settled() {
            self.poll_device(wgpu::PollType::Poll);
        }
        self.is_settled()
    }

    pub(super) fn wait(&self) -> Result<()> {
        if cfg!(target_family = "wasm") && !self.is_settled() {
            return Err(Error::invalid(
                "call",
                "blocking",
                "a browser can't wait for its GPU, so use the async or polling one",
            ));
        }
        let mut finished_at = None;
        while !self.is_settled() {
            self.poll_device(wgpu::PollType::Wait {
                submission_index: self.submission.clone(),
                timeout: None,
            });
            if finished_at.get_or_insert_with(web_time::Instant::now).elapsed() > CALLBACK_GRACE {
                settle(&self.signal, Err(device_failed("its results never came")));
            }
            std::thread::yield_now();
        }
        Ok(())
    }

    /// Outside a browser nothing polls the device unasked, so a thread waits for it meanwhile.
    pub(super) async fn ready(&self) {
        #[cfg(not(target_family = "wasm"))]
        if !self.is_ready() {
            let readback = self.clone();
            if std::thread::Builder::new()
                .name("jostle wait".into())
                .spawn(move || readback.wait())
                .is_err()
            {
                let _ = self.wait();
            }
        }
        std::future::poll_fn(|context| {
            let mut signal = lock(&self.signal);
            if signal.outcome.is_some() {
                return Poll::Ready(());
            }
            signal.waker = Some(context.waker().clone());
            Poll::Pending
        })
        .await;
    }

    /// Gives the header and the pairs to `read`, once, after they have landed.
    pub(crate) fn read<R>(
        &self,
        stats: &mut Stats,
        read: impl FnOnce(Header, &[[u32; 2]]) -> R,
    ) -> Result<R> {
        let again = Err(device_failed("its results were read twice"));
        lock(&self.signal).outcome.replace(again.clone()).unwrap_or(again)?;
        let result = self.gpu.guard(|_| {
            let view = self.buffer.get_mapped_range(..self.size).map_err(device_failed)?;
            for (place, stage) in
                TIMED.iter().enumerate().filter(|(_, stage)| self.stages.contains(stage))
            {
                let [start, end]: [u64; 2] =
                    bytemuck::pod_read_unaligned(&view[TIMES_AT + 16 * place..][..16]);
                let nanoseconds = end.saturating_sub(start) as f64
                    * f64::from(self.gpu.queue().get_timestamp_period());
                stats.add_time(*stage, Duration::from_nanos(nanoseconds as u64));
            }
            let header = bytemuck::pod_read_unaligned(&view[..size_of::<Header>()]);
            let result = match bytemuck::try_cast_slice(&view[PAIRS_AT..]) {
                Ok(pairs) => read(header, pairs),
                Err(_) => read(
                    header,
                    &view[PAIRS_AT..]
                        .chunks_exact(8)
                        .map(bytemuck::pod_read_unaligned)
                        .collect::<Vec<_>>(),
                ),
            };
            drop(view);
            self.buffer.unmap();
            Ok(result)
        })??;
        lock(&self.staging.0).push((self.buffer.clone(), 0));
        Ok(result)
    }
}
