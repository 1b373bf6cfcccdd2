//! Searches whose input comes from the host and whose results go back to it.
//!
//! One submission uploads, searches, and copies back as many pairs as the last search found and a
//! little more. If that was too few it runs again with capacity for all. If one binding can't hold
//! them, they are split by their hashes into *shares*, and it runs once for each share.

use std::sync::Arc;

use super::body::PackedBody;
use super::device::errors::device_failed;
use super::passes::input;
use super::upload::Mirror;
use super::{Buffer, Gpu, Header, Input, Output, Params, Readback, Recorder, Staging, Stamp};
use super::{ColumnParams, Columns};
use super::{record_elements, record_neighbours, record_pairs, record_targets, upload_elements};
use crate::error::{Error, Result};
use crate::math::{Period3, Space};
use crate::protocol::proxy::{AgentProxy, ElementQuery, ElementTable, Path, Proxy, TargetProxy};
use crate::protocol::sink::{Sink, Wait};
use crate::stats::{Stage, Stats};

/// How many kinds of search have their sizes remembered apart. The kind of a neighbour search is its number since the
/// targets were given, and that of a soft mesh's search is its query.
const KINDS: usize = 16;

#[derive(Debug)]
pub(crate) struct GpuBackend {
    pub(super) recorder: Recorder,
    pub(super) output: Output,
    staging: Staging,
    mirror: Mirror,
    targets: Targets,
    /// The version of the soft mesh's table that is on the device.
    elements_version: Option<u64>,
    dim: usize,
    limit: usize,
    /// How many pairs each kind of search found last time.
    expected: [Option<usize>; KINDS],
}

/// The targets of neighbour searches that are on the device.
#[derive(Debug, Default)]
struct Targets {
    packed: Vec<PackedBody>,
    /// The stamp of the recording that took them in.
    stamp: Stamp,
    has_spaces: bool,
    /// How many searches have followed the one that they were given with.
    later_searches: usize,
}

/// A search that the device is working on.
#[derive(Debug)]
pub(crate) struct Submission {
    readback: Readback,
    search: Search,
}

#[derive(Debug)]
struct Search {
    proxies: Arc<Vec<Proxy>>,
    params: Params,
    /// An index into [`GpuBackend::expected`].
    kind: usize,
    /// The pairs that the shaders gave in the shares so far, sure or unsure.
    received: usize,
    /// How many of those the host has kept.
    found: usize,
}

impl Submission {
    /// The bodies that it was given.
    pub(crate) fn proxies(&self) -> Arc<Vec<Proxy>> {
        Arc::clone(&self.search.proxies)
    }

    pub(crate) fn is_ready(&mut self) -> bool {
        self.readback.is_ready()
    }

    pub(crate) async fn wait(&mut self, how: Wait) -> Result<()> {
        self.readback.wait(how).await
    }
}

impl Search {
    /// Adds a complete share to `sink`. `words` are what follows its header.
    fn take_in(&mut self, header: Header, words: &[u32], sink: &mut Sink<'_>) {
        debug_assert!(header.status == Header::COMPLETE && header.count <= header.needed);
        let sure = header.count as usize;
        let needed = header.needed as usize;
        self.received += needed;
        match sink {
            Sink::Pairs(pairs) => {
                // Sure pairs fill the buffer from its front, and unsure ones from its end.
                let (share, _) = words.as_chunks::<2>();
                let unsure = share.iter().rev().take(needed - sure);
                let period = self.params.period();
                pairs.truncate(self.found);
                pairs.extend_from_slice(&share[..sure.min(share.len())]);
                pairs.extend(unsure.filter(|pair| self.spheres_meet(pair, &period)));
                self.found = pairs.len();
            }
            Sink::Lists(append) => {
                let (offsets, partners) = words.split_at(self.params.agents as usize + 1);
                append(self.params.share == 0, offsets, &partners[..sure.min(partners.len())]);
                self.found += sure;
            }
        }
    }

    /// The exact test of a pair that the shaders' rounded spheres could not decide.
    fn spheres_meet(&self, pair: &[u32; 2], period: &Period3) -> bool {
        let [Some(a), Some(b)] = pair.map(|body| self.proxies.get(body as usize)) else {
            return false;
        };
        if period.is_open() {
            a.sphere.meets(&b.sphere)
        } else {
            a.sphere.meets_image(&b.sphere, period)
        }
    }
}

impl GpuBackend {
    pub(crate) fn new(gpu: &Gpu, dim: usize, limit: usize) -> Result<Self> {
        Ok(Self {
            recorder: Recorder::new(gpu)?,
            output: Output::new(gpu, &[Buffer::Offsets, Buffer::Partners])?,
            staging: Staging::default(),
            mirror: Mirror::default(),
            targets: Targets::default(),
            elements_version: None,
            dim,
            limit,
            expected: [None; KINDS],
        })
    }

    pub(crate) fn begin_pairs(
        &mut self,
        proxies: &[Proxy],
        period: Period3,
        stats: &mut Stats,
    ) -> Result<Submission> {
        self.recorder.gpu.check_bodies(proxies.len())?;
        let mut params = Params::new(self.dim, proxies.len()).with_period(period);
        self.plan_output(&mut params, self.expected[0].unwrap_or(2 * proxies.len()));
        self.submit_pairs(params, proxies, stats)
    }

    /// Searches `targets`, or if that is `None`, those that were given last.
    pub(crate) fn begin_neighbours(
        &mut self,
        targets: Option<impl ExactSizeIterator<Item = TargetProxy> + Clone>,
        period: Period3,
        agents: &[AgentProxy],
        nearest: usize,
        stats: &mut Stats,
    ) -> Result<Submission> {
        let count = targets.as_ref().map_or(self.targets.packed.len(), ExactSizeIterator::len);
        self.recorder.gpu.check_bodies(count)?;
        self.recorder.gpu.check_agents(agents.len())?;
        if let Some(mut targets) = targets.clone() {
            self.targets.has_spaces = targets.any(|target| target.space != Space::EVERY);
            self.targets.later_searches = 0;
        } else {
            self.targets.later_searches += 1;
        }
        let kind = self.targets.later_searches % KINDS;
        let mut params = Params::new(self.dim, count)
            .with_agents(agents.len(), nearest)
            .with_period(period)
            .with_spaces(self.targets.has_spaces)
            .with_flag(Params::LISTS_ONLY, true);
        let guess = agents.len() * if nearest > 0 { nearest } else { 16 };
        self.plan_output(&mut params, self.expected[kind].unwrap_or(guess));

        let started = web_time::Instant::now();
        self.recorder.stats = *stats;
        input::allocate(&mut self.recorder, &params)?;
        self.recorder.allocate::<AgentProxy>(Buffer::Agents, agents.len())?;
        self.recorder.write(Buffer::Agents, 0, agents)?;
        if let Some(targets) = targets {
            self.upload_targets(targets, params.serial)?;
        }
        self.recorder.stats.add_time(Stage::Upload, started.elapsed());
        *stats = self.recorder.stats;
        self.submit_neighbours(Params { kept: self.targets.stamp, ..params }, kind, stats)
    }

    /// `stamp` is that of the recording that is to take them in.
    fn upload_targets(
        &mut self,
        targets: impl Iterator<Item = TargetProxy>,
        stamp: Stamp,
    ) -> Result<()> {
        let has_spaces = self.targets.has_spaces;
        let pack = |(index, target)| PackedBody::target(index, &target, has_spaces);
        self.targets.packed.clear();
        self.targets.packed.extend((0..).zip(targets).map(pack));
        self.targets.stamp = stamp;
        self.recorder.write(Buffer::Bodies, 0, &self.targets.packed)
    }

    /// Searches for the pairs of elements that the shaders can't prove apart.
    pub(crate) fn begin_elements(
        &mut self,
        table: &ElementTable,
        paths: &[Path],
        query: ElementQuery,
        stats: &mut Stats,
    ) -> Result<Submission> {
        let recorder = &mut self.recorder;
        recorder.stats = *stats;
        if self.elements_version != Some(table.version) {
            upload_elements(recorder, table)?;
            self.elements_version = Some(table.version);
        }
        recorder.allocate::<Path>(Buffer::UploadedPaths, paths.len())?;
        recorder.write(Buffer::UploadedPaths, 0, paths)?;
        *stats = recorder.stats;

        let mut params = Params::for_elements(self.dim, table.layout, query);
        // The first two columns are the starts and the ends of the paths.
        let stride = size_of::<Path>() as u32 / 4;
        for (column, offset) in params.columns.iter_mut().zip([0, stride / 2]) {
            *column = ColumnParams { offset, stride, ..ColumnParams::default() };
        }
        let kind = match query {
            ElementQuery::Proximity { .. } => 0,
            ElementQuery::Collisions { .. } => 1,
            ElementQuery::Crossings => 2,
        };
        self.plan_output(&mut params, self.expected[kind].unwrap_or(16 * paths.len()));
        self.submit_elements(params, kind, stats)
    }

    /// The most pairs, or entries of lists, that one run can bring back.
    fn max_pairs(&self, params: &Params) -> usize {
        let gpu = &self.recorder.gpu;
        let header_and_offsets = Header::WORDS + params.agents as usize + 1;
        gpu.max_per_binding::<[u32; 2]>().min((Staging::max_words(gpu) - header_and_offsets) / 2)
    }

    /// Sets the shares and the capacity for `count` pairs in all, and starts with the first share.
    fn plan_output(&self, params: &mut Params, count: usize) {
        let count = count.min(self.limit);
        let shares = count.div_ceil(self.max_pairs(params)).next_power_of_two();
        params.share = 0;
        params.shares = shares as u32;
        params.limit = self.limit as u32;
        params.capacity = self.with_headroom(params, count / shares);
    }

    fn with_headroom(&self, params: &Params, count: usize) -> u32 {
        (count + count / 8 + 256).min(self.max_pairs(params)) as u32
    }

    fn encoder(&mut self, stats: &Stats) -> Result<wgpu::CommandEncoder> {
        self.recorder.stats = *stats;
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("jostle") };
        self.recorder.gpu.guard(|device| device.create_command_encoder(&descriptor))
    }

    /// Replaces the buffer of pairs if it is too small, or so large that it wastes memory.
    fn resize_pairs(&mut self, params: &Params) -> Result<()> {
        const PAIR_BYTES: usize = size_of::<[u32; 2]>();
        let capacity = params.capacity as usize;
        let held = self.output.buffers[Buffer::Pairs].size as usize / PAIR_BYTES;
        if (capacity..=capacity + capacity * 3 / 4).contains(&held) {
            return Ok(());
        }
        let pairs = (capacity + capacity / 4).min(self.max_pairs(params));
        self.recorder.renew_in(&mut self.output.buffers, Buffer::Pairs, pairs * PAIR_BYTES)
    }

    /// Only the period and the plan of the output are taken from `planned`.
    fn submit_pairs(
        &mut self,
        planned: Params,
        proxies: &[Proxy],
        stats: &mut Stats,
    ) -> Result<Submission> {
        let mut encoder = self.encoder(stats)?;
        self.resize_pairs(&planned)?;
        let Params { capacity, limit, share, shares, .. } = planned;
        let fresh = Params::new(self.dim, proxies.len()).with_period(planned.period());
        let mut params = Params { capacity, limit, share, shares, ..fresh };
        let Self { recorder, output, mirror, .. } = self;
        let started = web_time::Instant::now();
        let statics = mirror.upload(recorder, &mut encoder, proxies, &mut params)?;
        recorder.stats.add_time(Stage::Upload, started.elapsed());
        recorder.start_on_queue(&params)?;
        record_pairs(recorder, &mut encoder, &params, Input::Uploaded, statics, output)?;
        self.submit(encoder, params, 0, &[(Buffer::Pairs, 2 * capacity as usize)], stats)
    }

    fn submit_neighbours(
        &mut self,
        params: Params,
        kind: usize,
        stats: &mut Stats,
    ) -> Result<Submission> {
        let mut encoder = self.encoder(stats)?;
        self.recorder.start_on_queue(&params)?;
        if params.kept == params.serial {
            record_targets(&mut self.recorder, &mut encoder, &params, None)?;
        }
        record_neighbours(&mut self.recorder, &mut encoder, &params, None, &mut self.output)?;
        let lists = [
            (Buffer::Offsets, params.agents as usize + 1),
            (Buffer::Partners, params.capacity as usize),
        ];
        self.submit(encoder, params, kind, &lists, stats)
    }

    fn submit_elements(
        &mut self,
        params: Params,
        kind: usize,
        stats: &mut Stats,
    ) -> Result<Submission> {
        let mut encoder = self.encoder(stats)?;
        self.recorder.start_on_queue(&params)?;
        let direct = vec![self.recorder.buffers[Buffer::UploadedPaths].clone()];
        let columns = Columns { direct, ..Columns::default() };
        record_elements(&mut self.recorder, &mut encoder, &params, &columns, &mut self.output)?;
        self.submit(encoder, params, kind, &[(Buffer::Pairs, 2 * params.capacity as usize)], stats)
    }

    /// Submits `encoder`, with copies of the header and of the `results`, each given with its length in words.
    fn submit(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        params: Params,
        kind: usize,
        results: &[(Buffer, usize)],
        stats: &mut Stats,
    ) -> Result<Submission> {
        let Self { recorder, output, staging, .. } = self;
        let results = results.iter().map(|&(name, words)| (&output.buffers[name], words));
        let sources: Vec<_> = [output.header()].into_iter().chain(results).collect();
        let times = recorder.take_times();
        *stats = recorder.stats;
        let mut readback =
            staging.record(&recorder.gpu, &mut encoder, times.as_ref(), &sources, stats)?;
        readback.submit(encoder)?;
        stats.submits += 1;
        stats.device_bytes = recorder.buffers.bytes() + output.buffers.bytes();
        let search = Search { proxies: self.mirror.current(), params, kind, received: 0, found: 0 };
        Ok(Submission { readback, search })
    }

    /// Takes in a submission that is ready. Returns true if `sink` is now whole, and otherwise
    /// submits the search again; the next call needs the same `sink`.
    pub(crate) fn collect(
        &mut self,
        Submission { readback, search }: &mut Submission,
        mut sink: Sink<'_>,
        stats: &mut Stats,
    ) -> Result<bool> {
        let stamp = search.params.serial.value();
        let header = readback.read(stamp, stats, |words| {
            let (header, results) = Header::split(words, stamp)?;
            if header.status == Header::COMPLETE {
                search.take_in(header, results, &mut sink);
            }
            Some(header)
        })?;
        let header = header.ok_or_else(|| device_failed("it did not run the search"))?;
        if header.status == Header::OVER_LIMIT || search.found > self.limit {
            return Err(Error::over_pair_limit(self.limit));
        }
        if header.status == Header::COMPLETE && search.params.share + 1 == search.params.shares {
            self.expected[search.kind] = Some(search.received);
            return Ok(true);
        }
        let params = self.plan_next_run(search, header)?;
        let next = self.resubmit(search, params, stats)?;
        *readback = next.readback;
        search.params = next.search.params;
        Ok(false)
    }

    /// The parameters of the run that is to follow one that ended with this header.
    fn plan_next_run(&mut self, search: &mut Search, header: Header) -> Result<Params> {
        let mut params = search.params;
        let needed = header.needed as usize;
        let max_pairs = self.max_pairs(&params);
        match header.status {
            Header::COMPLETE => params.share += 1,
            Header::OUT_OF_ROOM if needed <= max_pairs => {
                params.capacity = self.with_headroom(&params, needed);
            }
            // One run can't bring this share back, so the search starts again with smaller shares.
            Header::OUT_OF_ROOM => {
                let split = needed.div_ceil(max_pairs).next_power_of_two();
                params.capacity = self.with_headroom(&params, needed / split);
                params.share = 0;
                params.shares *= split as u32;
                search.received = 0;
                search.found = 0;
            }
            // The bodies were changes to an earlier upload, which the driver may have abandoned.
            _ if params.base != 0 => self.mirror.forget(),
            _ => return Err(device_failed("its driver cut a search short")),
        }
        debug_assert!(params.shares.is_power_of_two() && params.share < params.shares);
        Ok(params)
    }

    /// A search for pairs uploads its bodies again, as later steps may have replaced them. The other searches end
    /// before the next begins, so their input is still on the device.
    fn resubmit(
        &mut self,
        search: &Search,
        params: Params,
        stats: &mut Stats,
    ) -> Result<Submission> {
        if params.has(Params::ARE_TARGETS) {
            self.submit_neighbours(Params { serial: Stamp::next(), ..params }, search.kind, stats)
        } else if params.has(Params::ARE_ELEMENTS) {
            self.submit_elements(Params { serial: Stamp::next(), ..params }, search.kind, stats)
        } else {
            self.submit_pairs(params, &search.proxies, stats)
        }
    }
}
