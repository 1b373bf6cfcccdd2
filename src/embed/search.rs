//! Searches that are recorded into the host's encoder.

use super::column::bind_all;
use super::{AgentSource, GpuPairs, Source};
use crate::error::{Error, Result};
use crate::gpu::{Buffers, Gpu, Input, Params, Recorder, Stamp};
use crate::gpu::{record_lists, record_neighbours, record_pairs, record_static, record_targets};
use crate::math::{Vector, check_length};
use crate::neighbours::agent::{check_field_of_view, check_k};
use crate::proxy::cone_of;

const PAIRS_PER_BODY: usize = 4;
const NEIGHBOURS_PER_AGENT: usize = 32;

/// What was recorded for later searches: its dimension, its number of bodies, and its stamp.
type Kept = (usize, usize, Stamp);

fn bind<V: Vector>(recorder: &Recorder, source: &Source<'_, V>) -> Result<(Buffers, Params)> {
    recorder.gpu.check_bodies(source.count)?;
    source.fields[1].uniform_length().map_or(Ok(()), |radius| check_length("radii", radius))?;
    let (buffers, columns) = bind_all(&source.fields, recorder, source.count)?;
    let flags = if source.is_boxes { Params::ARE_BOXES } else { 0 };
    Ok((buffers, Params { columns, flags, ..Params::new(V::DIM, source.count) }))
}

/// The broad phase for bodies that live on the device.
#[derive(Debug)]
pub struct GpuBroadPhase {
    recorder: Recorder,
    statics: Option<Kept>,
}

impl GpuBroadPhase {
    /// A broad phase on the host's device.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { recorder: Recorder::new(gpu)?, statics: None })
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
        let (columns, mut params) = bind(&self.recorder, bodies)?;
        params.flags |= Params::ARE_STATIC;
        self.statics = (bodies.count > 0).then_some((V::DIM, bodies.count, params.serial));
        self.recorder.start_in_encoder(encoder, &params)?;
        record_static(&mut self.recorder, encoder, &params, Input::Columns(&columns))
    }

    /// Records a search of the bodies as they are at this point of `encoder`. It can be recorded
    /// any number of times before one submit.
    ///
    /// # Errors
    /// If a buffer has the wrong size or usage, there are too many bodies, the static ones are of
    /// the other dimension, or the device fails.
    pub fn record<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &Source<'_, V>,
        pairs: &mut GpuPairs,
    ) -> Result<()> {
        let (columns, params) = bind(&self.recorder, bodies)?;
        let (dim, statics, kept) = self.statics.unwrap_or((V::DIM, 0, Stamp::NONE));
        if dim != V::DIM {
            let remedy = format!("the static bodies are {dim}D, so use another `GpuBroadPhase`");
            return Err(Error::invalid("bodies", format!("{}D", V::DIM), &remedy));
        }
        self.recorder.gpu.check_bodies(bodies.count + statics)?;
        let params = Params { kept, first_static: params.bodies, ..params };
        let params = pairs.plan(&self.recorder, params, PAIRS_PER_BODY * bodies.count)?;
        let has_lists = pairs.has_lists;
        pairs.results.record(
            &mut self.recorder,
            encoder,
            params,
            |recorder, encoder, params, output| {
                record_pairs(recorder, encoder, params, Input::Columns(&columns), output)?;
                if has_lists { record_lists(recorder, encoder, params, output) } else { Ok(()) }
            },
        )
    }
}

/// Neighbour searches for targets and agents that live on the device; see
/// [`Neighbours`](crate::Neighbours).
#[derive(Debug)]
pub struct GpuNeighbours {
    recorder: Recorder,
    targets: Option<Kept>,
}

impl GpuNeighbours {
    /// A search on the host's device.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { recorder: Recorder::new(gpu)?, targets: None })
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
        let (columns, mut params) = bind(&self.recorder, targets)?;
        params.flags |= Params::ARE_TARGETS;
        self.targets = None;
        self.recorder.start_in_encoder(encoder, &params)?;
        record_targets(&mut self.recorder, encoder, &params, Some(&columns))?;
        self.targets = Some((V::DIM, targets.count, params.serial));
        Ok(())
    }

    /// Records a search for every target that each agent sees.
    ///
    /// # Errors
    /// As [`Self::record_build`], and if that was not called first for the same dimension.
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

    fn record<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        agents: &AgentSource<'_, V>,
        nearest: usize,
        lists: &mut GpuPairs,
    ) -> Result<()> {
        let recorder = &mut self.recorder;
        let Some((_, targets, kept)) = self.targets.filter(|&(dim, ..)| dim == V::DIM) else {
            return Err(Error::invalid(
                "targets",
                "missing",
                &format!("call `record_build` with {}D targets first", V::DIM),
            ));
        };
        recorder.gpu.check_agents(agents.count)?;
        check_field_of_view(agents.field_of_view)?;
        if let Some(radius) =
            agents.fields[2].uniform_length().filter(|radius| radius.is_nan() || *radius < 0.0)
        {
            return Err(Error::invalid("radii", radius, "use 0 or more"));
        }
        let (buffers, columns) = bind_all(&agents.fields, recorder, agents.count)?;
        let flags = if agents.excludes_self { Params::EXCLUDES_SELF } else { 0 };
        let cone = cone_of(agents.field_of_view);
        let params = Params { kept, columns, flags, cone, ..Params::new(V::DIM, targets) }
            .with_agents(agents.count, nearest);
        let guess = agents.count * if nearest > 0 { nearest } else { NEIGHBOURS_PER_AGENT };
        let params = lists.plan(recorder, params, guess)?;
        lists.results.record(recorder, encoder, params, |recorder, encoder, params, output| {
            record_neighbours(recorder, encoder, params, Some(&buffers), output)
        })
    }
}
