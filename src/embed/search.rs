//! Searches that are recorded into the host's encoder.

use super::column::bind_all;
use super::{AgentSource, GpuPairs, Source};
use crate::error::{Error, Result};
use crate::gpu::{AccelerationStructure, Binding, Gpu, Input, Params, Recorder};
use crate::math::{Vector, check_length};
use crate::neighbours::agent::{check_field_of_view, check_k};
use crate::proxy::cone_of;

const PAIRS_PER_BODY: usize = 4;
const NEIGHBOURS_PER_AGENT: usize = 32;

#[derive(Debug)]
struct Searcher {
    recorder: Recorder,
    index: AccelerationStructure,
    /// Bound in place of a column that has no buffer.
    unused: Binding,
}

impl Searcher {
    fn new(gpu: &Gpu) -> Result<Self> {
        let mut recorder = Recorder::new(gpu)?;
        Ok(Self {
            index: AccelerationStructure::new(&mut recorder)?,
            unused: recorder.words("no column")?,
            recorder,
        })
    }

    fn bind<V: Vector>(&self, source: &Source<'_, V>) -> Result<([Binding; 5], Params)> {
        self.recorder.gpu.check_bodies(source.count)?;
        source.fields[1].uniform_length().map_or(Ok(()), |radius| check_length("radii", radius))?;
        let (bindings, columns) =
            bind_all(&source.fields, &self.recorder.gpu, source.count, &self.unused)?;
        let kind = if source.is_boxes { Params::BOXES } else { 0 };
        Ok((bindings, Params { columns, source: kind, ..Params::new(V::DIM, source.count) }))
    }
}

/// The broad phase for bodies that live on the device.
#[derive(Debug)]
pub struct GpuBroadPhase(Searcher);

impl GpuBroadPhase {
    /// A broad phase on the host's device.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Searcher::new(gpu).map(Self)
    }

    /// Records a search of the bodies as they are at this point of `encoder`. It can be recorded
    /// any number of times before one submit.
    ///
    /// # Errors
    /// If a buffer has the wrong size or usage, there are too many bodies, or the device fails.
    pub fn record<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &Source<'_, V>,
        pairs: &mut GpuPairs,
    ) -> Result<()> {
        let (bindings, params) = self.0.bind(bodies)?;
        let Searcher { recorder, index, .. } = &mut self.0;
        let (params, guess) = (Params { mutual: 1, ..params }, PAIRS_PER_BODY * bodies.count);
        pairs.record(recorder, encoder, params, guess, |recorder, encoder, params, output| {
            index
                .record_pairs(recorder, encoder, params, &Input::Columns(&bindings), output)
                .map(|()| index.bytes())
        })
    }
}

/// Neighbour searches for targets and agents that live on the device; see
/// [`Neighbours`](crate::Neighbours).
#[derive(Debug)]
pub struct GpuNeighbours {
    searcher: Searcher,
    /// The dimension and number of the targets that were recorded last.
    built: Option<(usize, usize)>,
}

impl GpuNeighbours {
    /// A search on the host's device.
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { searcher: Searcher::new(gpu)?, built: None })
    }

    /// Records the building of a tree of the centres of `targets`, for the searches that follow.
    ///
    /// # Errors
    /// If a buffer has the wrong size or usage, there are too many targets, or the device fails.
    pub fn record_build<V: Vector>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Source<'_, V>,
    ) -> Result<()> {
        let (bindings, mut params) = self.searcher.bind(targets)?;
        let Searcher { recorder, index, .. } = &mut self.searcher;
        params.source |= Params::CENTERS_ONLY;
        self.built = None;
        recorder.start_in_encoder(encoder, params)?;
        index.record_targets(recorder, encoder, &params, &Input::Columns(&bindings))?;
        self.built = Some((V::DIM, targets.count));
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
        let Searcher { recorder, index, unused } = &mut self.searcher;
        let Some((_, targets)) = self.built.filter(|&(dim, _)| dim == V::DIM) else {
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
        let (bindings, columns) = bind_all(&agents.fields, &recorder.gpu, agents.count, unused)?;
        let params = Params {
            columns,
            agents: agents.count as u32,
            cone: cone_of(agents.field_of_view),
            excludes_self: u32::from(agents.excludes_self),
            nearest: nearest as u32,
            ..Params::new(V::DIM, targets)
        };
        let guess = agents.count * if nearest > 0 { nearest } else { NEIGHBOURS_PER_AGENT };
        lists.record(recorder, encoder, params, guess, |recorder, encoder, params, output| {
            index
                .record_neighbours(recorder, encoder, params, &Input::Columns(&bindings), output)
                .map(|()| index.bytes())
        })
    }
}
