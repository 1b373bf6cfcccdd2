//! Searches whose input comes from the host and whose results go back to it.
//!
//! One submission uploads, searches, and copies back as many pairs as the last search found and a
//! little more. If that was too few it runs again with room for all, and if one binding can't hold
//! them, once for each part of them.

use std::sync::Arc;

use super::body::PackedBody;
use super::device::errors::device_failed;
use super::passes::pairs;
use super::upload::Mirror;
use super::{Buffer, Gpu, Header, Input, Output, Params, Readback, Recorder, Staging, Stamp};
use super::{ColumnParams, Columns};
use super::{record_elements, record_neighbours, record_pairs, record_targets, upload_elements};
use crate::error::{Error, Result};
use crate::math::{Period3, Space};
use crate::protocol::proxy::{AgentProxy, ElementQuery, ElementTable, Path, Proxy, TargetProxy};
use crate::protocol::sink::{Sink, Wait};
use crate::stats::{Stage, Stats};

/// Neighbour searches of one build whose sizes are remembered apart.
const KINDS: usize = 16;

#[derive(Debug)]
pub(crate) struct GpuBackend {
    pub(super) recorder: Recorder,
    pub(super) output: Output,
    staging: Staging,
    mirror: Mirror,
    /// The targets on the device, and the stamp of the recording that took them in.
    targets: (Vec<PackedBody>, Stamp),
    have_targets_spaces: bool,
    /// That of the soft mesh's table on the device.
    elements_version: Option<u64>,
    dim: usize,
    limit: usize,
    /// How many pairs each kind of search found last time.
    expected: [Option<usize>; KINDS],
    /// Neighbour searches since the targets were given.
    searches: usize,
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
    kind: usize,
    /// Of the parts that have come back: the pairs that the shaders gave, and those that were kept.
    given: usize,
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
    /// Adds a complete part to `sink`.
    fn take_in(&mut self, header: Header, words: &[u32], sink: &mut Sink<'_>) {
        let (sure, needed) = (header.count as usize, header.needed as usize);
        self.given += needed;
        match sink {
            Sink::Pairs(pairs) => {
                let (part, _) = words.as_chunks::<2>();
                let period = self.params.period();
                let meets = |pair: &&[u32; 2]| {
                    let [a, b] = pair.map(|body| self.proxies.get(body as usize));
                    a.zip(b).is_some_and(|(a, b)| match period.is_open() {
                        true => a.sphere.meets(&b.sphere),
                        false => a.sphere.meets_image(&b.sphere, &period),
                    })
                };
                pairs.truncate(self.found);
                pairs.extend_from_slice(&part[..sure.min(part.len())]);
                pairs.extend(part.iter().rev().take(needed - sure).filter(meets));
                self.found = pairs.len();
            }
            Sink::Lists(append) => {
                let (offsets, partners) = words.split_at(self.params.agents as usize + 1);
                append(self.params.share == 0, offsets, &partners[..sure.min(partners.len())]);
                self.found += sure;
            }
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
            targets: (Vec::new(), Stamp::NONE),
            have_targets_spaces: false,
            elements_version: None,
            dim,
            limit,
            expected: [None; KINDS],
            searches: 0,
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
        self.make_room(&mut params, self.expected[0].unwrap_or(2 * proxies.len()));
        self.submit_pairs(params, proxies, stats)
    }

    /// Searches `targets`, or with none those that were given last.
    pub(crate) fn begin_neighbours(
        &mut self,
        targets: Option<impl ExactSizeIterator<Item = TargetProxy> + Clone>,
        period: Period3,
        agents: &[AgentProxy],
        nearest: usize,
        stats: &mut Stats,
    ) -> Result<Submission> {
        let count = targets.as_ref().map_or(self.targets.0.len(), ExactSizeIterator::len);
        self.recorder.gpu.check_bodies(count)?;
        self.recorder.gpu.check_agents(agents.len())?;
        self.searches = if targets.is_some() { 0 } else { self.searches + 1 };
        let kind = self.searches % KINDS;
        let mut params = Params::new(self.dim, count).with_agents(agents.len(), nearest);
        if let Some(mut targets) = targets.clone() {
            self.have_targets_spaces = targets.any(|target| target.space != Space::EVERY);
        }
        params = params.with_period(period).with_spaces(self.have_targets_spaces);
        params.flags |= Params::LISTS_ONLY;
        let guess = agents.len() * if nearest > 0 { nearest } else { 16 };
        self.make_room(&mut params, self.expected[kind].unwrap_or(guess));

        let (recorder, started) = (&mut self.recorder, web_time::Instant::now());
        recorder.stats = *stats;
        pairs::fit(recorder, &params)?;
        recorder.fit::<AgentProxy>(Buffer::Agents, agents.len())?;
        let mut uploads = vec![(Buffer::Agents, bytemuck::cast_slice(agents))];
        if let Some(targets) = targets {
            let (packed, stamp) = &mut self.targets;
            packed.clear();
            packed.extend(
                (0..)
                    .zip(targets)
                    .map(|(index, at)| PackedBody::target(index, &at, params.has_spaces())),
            );
            *stamp = params.serial;
            uploads.push((Buffer::Bodies, bytemuck::cast_slice(packed)));
        }
        for (name, bytes) in uploads {
            recorder.gpu.write(&recorder.buffers[name].buffer, bytes)?;
            recorder.stats.uploaded_bytes += bytes.len() as u64;
        }
        recorder.stats.add_time(Stage::Upload, started.elapsed());
        *stats = recorder.stats;
        self.submit_neighbours(Params { kept: self.targets.1, ..params }, kind, stats)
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
        recorder.fit::<Path>(Buffer::UploadedPaths, paths.len())?;
        recorder.write(Buffer::UploadedPaths, 0, paths)?;
        *stats = recorder.stats;

        let mut params = Params::for_elements(self.dim, table.layout, query);
        let stride = size_of::<Path>() as u32 / 4;
        for (column, offset) in params.columns.iter_mut().zip([0, stride / 2]) {
            *column = ColumnParams { offset, stride, ..ColumnParams::default() };
        }
        let kind = match query {
            ElementQuery::Proximity { .. } => 0,
            ElementQuery::Collisions { .. } => 1,
            ElementQuery::Crossings => 2,
        };
        self.make_room(&mut params, self.expected[kind].unwrap_or(16 * paths.len()));
        self.submit_elements(params, kind, stats)
    }

    /// The most pairs, or entries of lists, that one run can bring back.
    fn most_pairs(&self, params: &Params) -> usize {
        let (gpu, other_words) = (&self.recorder.gpu, Header::WORDS + params.agents as usize + 1);
        gpu.room_for::<[u32; 2]>().min((Staging::room(gpu) - other_words) / 2)
    }

    /// Plans for `count` pairs in all, from the first part on.
    fn make_room(&self, params: &mut Params, count: usize) {
        let count = count.min(self.limit);
        let parts = count.div_ceil(self.most_pairs(params)).next_power_of_two();
        (params.share, params.shares, params.limit) = (0, parts as u32, self.limit as u32);
        params.capacity = self.with_headroom(params, count / parts);
    }

    fn with_headroom(&self, params: &Params, count: usize) -> u32 {
        (count + count / 8 + 256).min(self.most_pairs(params)) as u32
    }

    fn encoder(&mut self, stats: &Stats) -> Result<wgpu::CommandEncoder> {
        self.recorder.stats = *stats;
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("jostle") };
        self.recorder.gpu.guard(|device| device.create_command_encoder(&descriptor))
    }

    fn submit_pairs(
        &mut self,
        params: Params,
        proxies: &[Proxy],
        stats: &mut Stats,
    ) -> Result<Submission> {
        let (mut encoder, most_pairs) = (self.encoder(stats)?, self.most_pairs(&params));
        let Params { capacity, limit, share, shares, .. } = params;
        let fresh = Params::new(self.dim, proxies.len()).with_period(params.period());
        let mut params = Params { capacity, limit, share, shares, ..fresh };
        let Self { recorder, output, mirror, .. } = self;
        let (capacity, held) = (capacity as usize, output.buffers[Buffer::Pairs].size as usize / 8);
        if held < capacity || held > capacity + capacity * 3 / 4 {
            let room = (capacity + capacity / 4).min(most_pairs);
            recorder.renew_in(&mut output.buffers, Buffer::Pairs, 8 * room)?;
        }
        let started = web_time::Instant::now();
        let statics = mirror.upload(recorder, &mut encoder, proxies, &mut params)?;
        recorder.stats.add_time(Stage::Upload, started.elapsed());
        recorder.start_on_queue(&params)?;
        record_pairs(recorder, &mut encoder, &params, (Input::Uploaded, statics), output)?;
        self.submit(encoder, params, 0, &[(Buffer::Pairs, 2 * capacity)], stats)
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

    /// Submits `encoder`, with copies of the header and of so many words of the named `results`.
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
        let mut readback = staging.record(&recorder.gpu, &mut encoder, &times, &sources, stats)?;
        readback.submit(encoder)?;
        stats.submits += 1;
        stats.device_bytes = recorder.buffers.bytes() + output.buffers.bytes();
        let search = Search { proxies: self.mirror.current(), params, kind, given: 0, found: 0 };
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
        let (mut params, stamp) = (search.params, search.params.serial.value());
        let header = readback.read(stamp, stats, |words| {
            let (header, results) = Header::split(words, stamp)?;
            if header.status == Header::COMPLETE {
                search.take_in(header, results, &mut sink);
            }
            Some(header)
        })?;
        let header = header.ok_or_else(|| device_failed("it did not run the search"))?;
        let (needed, most) = (header.needed as usize, self.most_pairs(&params));
        match header.status {
            status if status == Header::OVER_LIMIT || search.found > self.limit => {
                return Err(Error::over_pair_limit(self.limit));
            }
            Header::COMPLETE if params.share + 1 == params.shares => {
                self.expected[search.kind] = Some(search.given);
                return Ok(true);
            }
            Header::COMPLETE => params.share += 1,
            Header::OUT_OF_ROOM if needed <= most => {
                params.capacity = self.with_headroom(&params, needed);
            }
            Header::OUT_OF_ROOM => {
                let split = needed.div_ceil(most).next_power_of_two();
                params.capacity = self.with_headroom(&params, needed / split);
                (params.share, params.shares) = (0, params.shares * split as u32);
                (search.given, search.found) = (0, 0);
            }
            // The upload before this one may have been abandoned.
            _ if params.base != 0 => self.mirror.forget(),
            _ => return Err(device_failed("its driver cut a search short")),
        }
        // Later steps may have replaced the bodies since. Nothing overtakes the other searches.
        let again = if params.has(Params::ARE_TARGETS) {
            self.submit_neighbours(Params { serial: Stamp::next(), ..params }, search.kind, stats)?
        } else if params.has(Params::ARE_ELEMENTS) {
            self.submit_elements(Params { serial: Stamp::next(), ..params }, search.kind, stats)?
        } else {
            self.submit_pairs(params, &search.proxies, stats)?
        };
        (*readback, search.params) = (again.readback, again.search.params);
        Ok(false)
    }
}
