//! Searches of a host's buffers, on a device with WebGPU's default limits.

use anyhow::{Context, Result, ensure};
use jostle::embed::{
    AgentSource, Column, Gpu, GpuBroadPhase, GpuNeighbours, GpuPairs, Source, Status,
};
use jostle::glam::Vec3;
use jostle::wgpu::util::{BufferInitDescriptor, DeviceExt};
use jostle::wgpu::{self, BufferUsages};
use jostle::{Backend, BroadPhase3};

use crate::layouts::{Flock, boxes};
use crate::searches::{NEAREST, agree, entries, sightings, sorted, sorted_pairs};

/// More than any of these searches finds.
const ROOM: usize = 1 << 20;

pub async fn searches() -> Result<()> {
    let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let host = Host { gpu: Gpu::new(&device, &queue)?, device, queue };
    pairs(&host).await?;
    neighbours(&host).await
}

async fn pairs(host: &Host) -> Result<()> {
    let boxes = boxes(&jostle_scenes::mixed(5000));
    let corners: Vec<_> = boxes.iter().flat_map(|aabb| [aabb.min(), aabb.max()]).collect();
    let buffer = host.buffer(&corners);
    let [mins, maxs] = [0, 12].map(|offset| Column::<Vec3>::new(&buffer, offset, 24));
    let source = Source::boxes(boxes.len(), mins, maxs);
    let mut broad = GpuBroadPhase::new(&host.gpu)?;
    let listed =
        host.lists(boxes.len(), |encoder, out| broad.record(encoder, &source, out)).await?;

    let pairs = sorted_pairs(&mut BroadPhase3::new(Backend::cpu())?, &boxes).await?;
    let both_ways: Vec<_> = pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
    agree("resident partners", &sorted(&listed), &sorted(&both_ways)).await
}

async fn neighbours(host: &Host) -> Result<()> {
    let flock = Flock::spread();
    let buffer = host.buffer(&flock.points);
    let points = Column::<Vec3>::new(&buffer, 0, 12);
    let agents = AgentSource::new(flock.agents, points, flock.radius).excluding_self();
    let mut search = GpuNeighbours::new(&host.gpu)?;
    let expected = sightings(Backend::cpu(), &flock).await?;

    let within = host.lists(flock.agents, |encoder, out| {
        search.record_build(encoder, &Source::points(flock.points.len(), points))?;
        search.record_within(encoder, &agents, out)
    });
    agree("resident neighbours within a radius", &sorted(&within.await?), &expected[0]).await?;
    let nearest = host
        .lists(flock.agents, |encoder, out| search.record_nearest(encoder, &agents, NEAREST, out));
    agree("resident nearest neighbours", &nearest.await?, &expected[1]).await
}

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    gpu: Gpu,
}

impl Host {
    fn buffer(&self, points: &[Vec3]) -> wgpu::Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(points),
            usage: BufferUsages::STORAGE,
        })
    }

    /// Runs a search, and reads its `count` lists as [`entries`].
    async fn lists(
        &self,
        count: usize,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &mut GpuPairs) -> jostle::Result<()>,
    ) -> Result<Vec<[u32; 2]>> {
        let mut out = GpuPairs::new(&self.gpu)?.with_lists();
        out.reserve(ROOM);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, &mut out)?;
        let mut report = out.request_report(&mut encoder)?;
        self.queue.submit([encoder.finish()]);

        let (offsets, partners) =
            (self.read(out.offsets()).await?, self.read(out.partners()).await?);
        let status = report.try_get()?.context("the report is later than later work")?.status();
        ensure!(status == Status::Complete, "a resident search is {status:?}");
        let ends = offsets[..=count].windows(2);
        Ok(entries(ends.map(|ends| &partners[ends[0] as usize..ends[1] as usize])))
    }

    async fn read(&self, buffer: &wgpu::Buffer) -> Result<Vec<u32>> {
        let (sender, words) = futures_channel::oneshot::channel();
        let slice = buffer.slice(..);
        wgpu::util::DownloadBuffer::read_buffer(&self.device, &self.queue, &slice, |bytes| {
            let words =
                bytes.map(|bytes| bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect());
            let _ = sender.send(words);
        });
        Ok(words.await??)
    }
}
