//! Searches that are recorded into the host's encoder.

use super::column::{REACHES, SECOND};
use super::topology::Topology;
use super::{AgentSource, GpuPairs, Source};
use crate::error::{Error, Result};
use crate::gpu::{Columns, Gpu, Input, Lists, Params, Recorder, Stamp};
use crate::gpu::{record_lists, record_neighbours, record_pairs, record_static, record_targets};
use crate::math::{Period, Vector};
use crate::neighbours::agent::{check_field_of_view, check_k};
use crate::protocol::proxy::cone_of;

const PAIRS_PER_BODY: usize = 4;
const NEIGHBOURS_PER_AGENT: usize = 32;

/// Checks the bodies. Returns their buffers, and the parameters of a new recording that reads them.
fn bind<V: Vector>(
    recorder: &Recorder,
    topology: &Topology,
    source: &Source<'_, V>,
) -> Result<(Columns, Params)> {
    let rows = &source.rows;
    recorder.gpu.check_bodies(rows.count)?;
    rows.check_length(SECOND)?;
    let params = Params::new(V::DIM, rows.count).with_flag(Params::ARE_BOXES, source.is_boxes);
    rows.bind(&recorder.gpu, params.with_period(topology.period).with_spaces(rows.has_spaces()))
}

/// The broad phase for bodies that live on the device.
#[derive(Debug)]
pub struct GpuBroadPhase {
    recorder: Recorder,
    topology: Topology,
    /// The parameters that the static bodies were recorded with, if there are any.
    statics: Option<Params>,
}

impl GpuBroadPhase {
    /// A broad phase on the host's device.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { recorder: Recorder::new(gpu)?, topology: Topology::default(), statics: None })
    }

    /// As [`BroadPhase::set_period`](crate::BroadPhase::set_period), but a body that is too wide is left
    /// out and counted in the header. Record the static bodies after it.
    pub fn set_period<V: Vector>(&mut self, period: Period<V>) {
        self.topology.period = period.to_3d();
    }

    /// Leaves these pairs of indices out of every search, in place of any given before.
    ///
    /// # Errors
    /// If a pair names one body twice, they are too many for one binding, or the device fails.
    pub fn set_ignored(&mut self, pairs: &[[u32; 2]]) -> Result<()> {
        self.topology.set_ignored(&mut self.recorder, pairs)
    }

    /// Records a BVH of static bodies, which stays on the device for all the searches that follow,
    /// until this is called again. Their buffers can then be dropped.
    ///
    /// They pair with a search's bodies, and not with each other. They are numbered after them: in a
    /// search of `count` bodies, static body `i` is `count + i`. They have no lists of their own.
    ///
    /// # Errors
    /// As [`Self::record`].
    pub fn record_static<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &Source<'_, V>,
    ) -> Result<()> {
        let (columns, mut params) = bind(&self.recorder, &self.topology, bodies)?;
        params.flags |= Params::ARE_STATIC;
        self.statics = (bodies.rows.count > 0).then_some(params);
        self.recorder.start_in_encoder(encoder, &params)?;
        record_static(&mut self.recorder, encoder, &params, &columns)
    }

    /// Records a search of the bodies as they are at this point of `encoder`. It can be recorded
    /// any number of times before one submit.
    ///
    /// # Errors
    /// If a buffer has the wrong size or usage, there are too many bodies, the static ones are of
    /// another dimension or period, or the device fails.
    pub fn record<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &Source<'_, V>,
        pairs: &mut GpuPairs,
    ) -> Result<()> {
        let (columns, params) = bind(&self.recorder, &self.topology, bodies)?;
        let statics = self.statics.unwrap_or(Params { bodies: 0, serial: Stamp::NONE, ..params });
        self.topology.check_kept(statics.period(), "record_static")?;
        if statics.dim != params.dim {
            let dim = statics.dim;
            let remedy = format!("the static bodies are {dim}D, so use another `GpuBroadPhase`");
            return Err(Error::invalid("bodies", format!("{}D", V::DIM), &remedy));
        }
        let static_count = statics.bodies as usize;
        self.recorder.gpu.check_bodies(bodies.rows.count + static_count)?;
        let params = Params { kept: statics.serial, first_static: params.bodies, ..params }
            .with_flag(Params::FOLLOWS_LIVE, bodies.rows.has_live_count());
        let params = self.topology.ignoring(&self.recorder, params)?;
        let params = pairs.plan(&self.recorder, params, PAIRS_PER_BODY * bodies.rows.count)?;
        let lists = Lists { by_body: pairs.has_lists, history: false };
        let input = Input::Columns(&columns);
        pairs.results.record(
            &mut self.recorder,
            encoder,
            params,
            |recorder, encoder, params, output| {
                record_pairs(recorder, encoder, params, input, static_count, output)?;
                record_lists(recorder, encoder, params, lists, output)
            },
        )
    }
}

/// Neighbour searches for targets and agents that live on the device; see
/// [`Neighbours`](crate::Neighbours).
#[derive(Debug)]
pub struct GpuNeighbours {
    recorder: Recorder,
    topology: Topology,
    /// The parameters that the targets were recorded with.
    targets: Option<Params>,
}

impl GpuNeighbours {
    /// A search on the host's device.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { recorder: Recorder::new(gpu)?, topology: Topology::default(), targets: None })
    }

    /// As [`Neighbours::set_period`](crate::Neighbours::set_period), but an agent whose radius is too
    /// large sees nothing and is counted in the header. Record the targets after it.
    pub fn set_period<V: Vector>(&mut self, period: Period<V>) {
        self.topology.period = period.to_3d();
    }

    /// Records a copy of the centres of `targets`, for the searches that follow.
    ///
    /// # Errors
    /// If a buffer has the wrong size or usage, there are too many targets, or the device fails.
    pub fn record_build<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Source<'_, V>,
    ) -> Result<()> {
        let (columns, mut params) = bind(&self.recorder, &self.topology, targets)?;
        params.flags |= Params::ARE_TARGETS;
        self.targets = None;
        self.recorder.start_in_encoder(encoder, &params)?;
        record_targets(&mut self.recorder, encoder, &params, Some(&columns))?;
        self.targets = Some(params);
        Ok(())
    }

    /// Records a search for every target that each agent sees.
    ///
    /// # Errors
    /// As [`Self::record_build`], and if that was not called first for the same dimension and period.
    pub fn record_within<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        agents: &AgentSource<'_, V>,
        lists: &mut GpuPairs,
    ) -> Result<()> {
        self.record(encoder, agents, 0, lists)
    }

    /// Records a search for the `k` nearest targets that each agent sees.
    ///
    /// # Errors
    /// As [`Self::record_within`], and unless `k` is from 1 to 32.
    pub fn record_nearest<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        agents: &AgentSource<'_, V>,
        k: usize,
        lists: &mut GpuPairs,
    ) -> Result<()> {
        self.record(encoder, agents, check_k(k)?, lists)
    }

    /// `nearest` is how many neighbours each agent wants, or 0 for all that it sees.
    fn record<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        agents: &AgentSource<'_, V>,
        nearest: usize,
        lists: &mut GpuPairs,
    ) -> Result<()> {
        let recorder = &mut self.recorder;
        let Some(targets) = self.targets.filter(|targets| targets.dim as usize == V::DIM) else {
            let remedy = format!("call `record_build` with {}D targets first", V::DIM);
            return Err(Error::invalid("targets", "missing", &remedy));
        };
        self.topology.check_kept(targets.period(), "record_build")?;
        recorder.gpu.check_agents(agents.rows.count)?;
        check_field_of_view(agents.field_of_view)?;
        agents.rows.check_reach(REACHES)?;
        let params = Params {
            serial: Stamp::next(),
            kept: targets.serial,
            flags: if agents.excludes_self { Params::EXCLUDES_SELF } else { 0 },
            cone: cone_of(agents.field_of_view),
            ..targets
        };
        let params = params.with_agents(agents.rows.count, nearest);
        let (columns, params) = agents.rows.bind(&recorder.gpu, params)?;
        let guess = agents.rows.count * if nearest > 0 { nearest } else { NEIGHBOURS_PER_AGENT };
        let params = lists.plan(recorder, params, guess)?;
        lists.results.record(recorder, encoder, params, |recorder, encoder, params, output| {
            record_neighbours(recorder, encoder, params, Some(&columns), output)
        })
    }
}
