//! Searches whose input comes from the host and whose pairs go back to it.
//!
//! One submission uploads, searches, and copies back as many pairs as the last search found and a
//! little more. If that was too few it runs again with room for all, and if one binding can't hold
//! them, once for each part of them.

use std::sync::Arc;

use super::context::device_failed;
use super::upload::{Mirror, write};
use super::{
    AccelerationStructure, Gpu, Header, Input, Output, Params, Readback, Recorder, Staging,
};
use crate::error::{Error, Result};
use crate::proxy::{AgentProxy, Proxy};
use crate::stats::{Stage, Stats};

/// Neighbour searches of one build whose sizes are remembered apart.
const KINDS: usize = 16;

#[derive(Debug)]
pub(crate) struct GpuBackend {
    recorder: Recorder,
    index: AccelerationStructure,
    output: Output,
    staging: Staging,
    mirror: Mirror,
    dim: usize,
    limit: usize,
    /// How many pairs each kind of search found last time.
    expected: [Option<usize>; KINDS],
    /// Neighbour searches since the targets were given.
    searches: usize,
    serial: u32,
}

/// A search that the device is working on.
#[derive(Debug)]
pub(crate) struct Submission {
    proxies: Arc<Vec<Proxy>>,
    params: Params,
    kind: usize,
    readback: Readback,
    /// Pairs of the parts that have come back.
    found: usize,
}

impl Submission {
    /// The bodies that it was given.
    pub(crate) fn proxies(&self) -> Arc<Vec<Proxy>> {
        Arc::clone(&self.proxies)
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.readback.is_ready()
    }

    pub(crate) fn wait(&self) -> Result<()> {
        self.readback.wait()
    }

    pub(crate) async fn ready(&self) {
        self.readback.ready().await;
    }
}

impl GpuBackend {
    pub(crate) fn new(gpu: &Gpu, dim: usize, limit: usize) -> Result<Self> {
        let mut recorder = Recorder::new(gpu)?;
        Ok(Self {
            index: AccelerationStructure::new(&mut recorder)?,
            output: Output::new(&mut recorder)?,
            recorder,
            staging: Staging::default(),
            mirror: Mirror::default(),
            dim,
            limit,
            expected: [None; KINDS],
            searches: 0,
            serial: 0,
        })
    }

    pub(crate) fn begin_pairs(
        &mut self,
        proxies: &[Proxy],
        stats: &mut Stats,
    ) -> Result<Submission> {
        self.recorder.gpu.check_bodies(proxies.len())?;
        let mut params = Params { mutual: 1, ..Params::new(self.dim, proxies.len()) };
        self.make_room(&mut params, self.expected[0].unwrap_or(2 * proxies.len()));
        self.launch(params, 0, Some(proxies), &[], stats)
    }

    /// Searches `targets`, or with none those that were given last.
    pub(crate) fn begin_neighbours(
        &mut self,
        targets: Option<&[Proxy]>,
        agents: &[AgentProxy],
        nearest: usize,
        stats: &mut Stats,
    ) -> Result<Submission> {
        let bodies = targets.map_or_else(|| self.mirror.current().len(), <[_]>::len);
        self.recorder.gpu.check_bodies(bodies)?;
        self.recorder.gpu.check_agents(agents.len())?;
        self.searches = if targets.is_some() { 0 } else { self.searches + 1 };
        let kind = self.searches % KINDS;
        let mut params = Params {
            agents: agents.len() as u32,
            nearest: nearest as u32,
            ..Params::new(self.dim, bodies)
        };
        let guess = agents.len() * if nearest > 0 { nearest } else { 16 };
        self.make_room(&mut params, self.expected[kind].unwrap_or(guess));
        self.launch(params, kind, targets, agents, stats)
    }

    fn most_pairs(&self) -> usize {
        self.recorder.gpu.room_for::<[u32; 2]>().min(Staging::room(&self.recorder.gpu))
    }

    /// Plans for `count` pairs in all, from the first part on.
    fn make_room(&self, params: &mut Params, count: usize) {
        let count = count.min(self.limit);
        let parts = count.div_ceil(self.most_pairs()).next_power_of_two();
        (params.part, params.parts, params.limit) = (0, parts as u32, self.limit as u32);
        params.capacity = self.with_headroom(count / parts);
    }

    fn with_headroom(&self, count: usize) -> u32 {
        (count + count / 8 + 256).min(self.most_pairs()) as u32
    }

    fn launch(
        &mut self,
        mut params: Params,
        kind: usize,
        proxies: Option<&[Proxy]>,
        agents: &[AgentProxy],
        stats: &mut Stats,
    ) -> Result<Submission> {
        self.serial = self.serial.wrapping_add(1).max(1);
        params.serial = self.serial;
        self.recorder.stats = *stats;
        let readback = self
            .recorder
            .gpu
            .clone()
            .guard(|device| self.submit(device, &params, proxies, agents))??;
        *stats = self.recorder.stats;
        stats.submits += 1;
        stats.device_bytes = self.index.bytes() + self.output.bytes();
        Ok(Submission { proxies: self.mirror.current(), params, kind, readback, found: 0 })
    }

    fn submit(
        &mut self,
        device: &wgpu::Device,
        params: &Params,
        proxies: Option<&[Proxy]>,
        agents: &[AgentProxy],
    ) -> Result<Readback> {
        let most_pairs = self.most_pairs();
        let Self { recorder, index, output, mirror, .. } = self;
        let (capacity, held) = (params.capacity as usize, output.pairs.bytes() as usize / 8);
        // Neighbour searches of several sizes take turns in the buffer, so it shrinks only for pairs.
        if held < capacity || (params.mutual != 0 && held > capacity + capacity * 3 / 4) {
            recorder.replace::<[u32; 2]>(
                &mut output.pairs,
                "pairs",
                (capacity + capacity / 4).min(most_pairs),
            )?;
        }

        let started = web_time::Instant::now();
        let bodies = index.bodies(recorder, params.bodies as usize)?;
        let feed = proxies.map(|proxies| mirror.upload(recorder, &bodies, proxies)).transpose()?;
        if !agents.is_empty() {
            let buffer = index.agents(recorder, agents.len())?;
            write(recorder, &buffer, 0, agents, |&agent| agent)?;
        }
        recorder.stats.add_time(Stage::Upload, started.elapsed());

        recorder.start_on_queue(*params);
        let mut encoder = device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("jostle") });
        let unchanged = Input::Uploaded([0; 2]);
        if params.mutual != 0 {
            index.record_pairs(
                recorder,
                &mut encoder,
                params,
                feed.as_ref().unwrap_or(&unchanged),
                output,
            )?;
        } else {
            if let Some(feed) = &feed {
                index.record_targets(recorder, &mut encoder, params, feed)?;
            }
            index.record_neighbours(recorder, &mut encoder, params, &unchanged, output)?;
        }
        let stages: &[Stage] =
            if feed.is_some() { &[Stage::Order, Stage::Search] } else { &[Stage::Search] };
        let (pairs, times) = (output.pairs(recorder, params)?, recorder.times().cloned());
        let Recorder { gpu, stats, .. } = recorder;
        let copied = Some((&pairs, capacity));
        let mut readback = self.staging.record(
            gpu,
            &mut encoder,
            &output.header,
            (times.as_ref(), stages),
            copied,
            stats,
        )?;
        readback.submit(encoder);
        Ok(readback)
    }

    /// Takes in a flight that has landed. Returns true if `pairs` is now whole, and otherwise sends
    /// the flight out again; the next call needs the same `pairs`.
    pub(crate) fn collect(
        &mut self,
        submission: &mut Submission,
        pairs: &mut Vec<[u32; 2]>,
        stats: &mut Stats,
    ) -> Result<bool> {
        let mut params = submission.params;
        pairs.truncate(submission.found);
        let header = submission.readback.read(stats, |header, part| {
            if header.status == Header::COMPLETE {
                pairs.extend(part.iter().take(header.count as usize));
            }
            header
        })?;
        let needed = header.needed as usize;
        match header.status {
            _ if header.serial != params.serial => {
                return Err(device_failed("it did not run the search"));
            }
            _ if submission.found + needed > self.limit => {
                return Err(Error::over_pair_limit(self.limit));
            }
            Header::COMPLETE if params.part + 1 == params.parts => {
                self.expected[submission.kind] = Some(pairs.len());
                return Ok(true);
            }
            Header::COMPLETE => params.part += 1,
            Header::OUT_OF_ROOM if needed <= self.most_pairs() => {
                params.capacity = self.with_headroom(needed)
            }
            Header::OUT_OF_ROOM => {
                let parts =
                    params.parts * needed.div_ceil(self.most_pairs()).next_power_of_two() as u32;
                let each = needed / (parts / params.parts) as usize;
                (params.part, params.parts, params.capacity) = (0, parts, self.with_headroom(each));
                pairs.clear();
            }
            _ => return Err(device_failed("its driver cut a search short")),
        }
        // Later steps may have replaced the bodies since. Nothing overtakes a neighbour search.
        let proxies = (params.mutual != 0).then(|| submission.proxies());
        let again = self.launch(
            params,
            submission.kind,
            proxies.as_deref().map(Vec::as_slice),
            &[],
            stats,
        )?;
        *submission = Submission { found: pairs.len(), ..again };
        Ok(false)
    }
}
