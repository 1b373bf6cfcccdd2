//! The grid and the tree on the device, and the passes that build and search them.

use super::kernels::Kernel;
use super::recorder::{Binding, GROUP, GrowableBuffer, Pass, Recorder};
use super::scan::Scan;
use super::tree::{Tree, TreeStores};
use super::{Gpu, Output, Params};
use crate::bvh::FilteredAabb;
use crate::error::{Error, ErrorKind, Result};
use crate::proxy::{AgentProxy, ProxySphere};
use crate::stats::Stage;

/// Where a pass finds its bodies or agents.
pub(crate) enum Input<'a> {
    /// In our buffers, but for this many changes waiting in each of the key buffers.
    Uploaded([usize; 2]),
    /// In the host's buffers.
    Columns(&'a [Binding; 5]),
}

#[derive(Debug)]
pub(crate) struct AccelerationStructure {
    pub(super) items: GrowableBuffer,
    pub(super) balls: GrowableBuffer,
    agents: GrowableBuffer,
    /// The grid: where each bucket starts, each body's place, and the bodies in order.
    pub(super) starts: GrowableBuffer,
    places: GrowableBuffer,
    pub(super) slots: GrowableBuffer,
    spills: GrowableBuffer,
    pub(super) tree: TreeStores,
    scan: Scan,
    pub(super) plan: Binding,
    pub(super) census: Binding,
    /// The arguments of the indirect dispatches.
    dispatches: Binding,
}

/// The buffers that bodies are uploaded to.
pub(super) struct Bodies {
    pub items: Binding,
    pub balls: Binding,
    pub tree: Tree,
}

fn check_count(count: usize, most: usize, what: &str) -> Result<()> {
    if count <= most {
        return Ok(());
    }
    let remedy =
        "use a device with a larger `max_storage_buffer_binding_size`, or the CPU back end";
    Err(Error::new(
        ErrorKind::BodyLimit,
        format!("{count} {what} are over this device's limit of {most}: {remedy}"),
    ))
}

impl Gpu {
    pub(crate) fn check_bodies(&self, count: usize) -> Result<()> {
        check_count(count, self.max_bodies(), "bodies")
    }

    pub(crate) fn check_agents(&self, count: usize) -> Result<()> {
        check_count(count, self.room_for::<AgentProxy>().min(self.max_bodies()), "agents")
    }
}

impl AccelerationStructure {
    pub(crate) fn new(recorder: &mut Recorder) -> Result<Self> {
        Ok(Self {
            items: GrowableBuffer::default(),
            balls: GrowableBuffer::default(),
            agents: GrowableBuffer::default(),
            starts: GrowableBuffer::default(),
            places: GrowableBuffer::default(),
            slots: GrowableBuffer::default(),
            spills: GrowableBuffer::default(),
            tree: TreeStores::default(),
            scan: Scan::default(),
            plan: recorder.words("grid plan")?,
            census: recorder.words("census")?,
            dispatches: recorder.words("dispatches")?,
        })
    }

    pub(crate) fn bytes(&self) -> u64 {
        let stores = [
            &self.items,
            &self.balls,
            &self.agents,
            &self.starts,
            &self.places,
            &self.slots,
            &self.spills,
        ];
        stores.map(GrowableBuffer::bytes).iter().sum::<u64>()
            + self.tree.bytes()
            + self.scan.bytes()
    }

    pub(super) fn bodies(&mut self, recorder: &mut Recorder, count: usize) -> Result<Bodies> {
        Ok(Bodies {
            items: recorder.fit::<FilteredAabb>(&mut self.items, "boxes", count)?,
            balls: recorder.fit::<ProxySphere>(&mut self.balls, "spheres", count)?,
            tree: self.tree.fit(recorder, count)?,
        })
    }

    pub(super) fn agents(&mut self, recorder: &mut Recorder, count: usize) -> Result<Binding> {
        recorder.fit::<AgentProxy>(&mut self.agents, "agents", count)
    }

    fn load(
        &self,
        pass: &mut Pass<'_>,
        feed: &Input<'_>,
        count: usize,
        bodies: &Bodies,
    ) -> Result<()> {
        let Bodies { items, balls, tree } = bodies;
        match feed {
            Input::Columns([a, b, c, d, e]) => {
                pass.run(Kernel::GatherBodies, count, &[a, b, c, d, e, items, balls, &self.census])
            }
            Input::Uploaded(changes) => {
                (changes.iter().zip(&tree.keys)).try_for_each(|(&count, changes)| {
                    pass.run(Kernel::ApplyChanges, count, &[changes, items, balls])
                })
            }
        }
    }

    /// Records the whole broad phase.
    pub(crate) fn record_pairs(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        feed: &Input<'_>,
        output: &mut Output,
    ) -> Result<()> {
        let (count, buckets) = (params.bodies as usize, (1 << params.cell_bits) + 1);
        let bodies = self.bodies(recorder, count)?;
        let Bodies { items, balls, tree } = &bodies;
        let starts =
            &recorder.fit::<u32>(&mut self.starts, "bucket starts", Scan::padded(buckets))?;
        let places = &recorder.fit::<[u32; 2]>(&mut self.places, "places", count)?;
        let slots = &recorder.fit::<[u32; 2]>(&mut self.slots, "slots", count)?;
        let spills = &recorder.fit::<[u32; 2]>(&mut self.spills, "spills", count)?;
        let pairs = &output.pairs(recorder, params)?;
        let (plan, census, tally) = (&self.plan.clone(), &self.census.clone(), &output.tally);

        encoder.clear_buffer(&starts.buffer, 0, Some(4 * buckets as u64));
        encoder.clear_buffer(&census.buffer, 0, None);
        output.clear(encoder);
        recorder.pass(encoder, Stage::Order, |pass| {
            self.load(pass, feed, count, &bodies)?;
            pass.run(Kernel::SampleSizes, count.min(GROUP), &[items, plan])?;
            pass.run(
                Kernel::CountCells,
                count,
                &[plan, items, starts, places, &tree.keys[0], census, balls],
            )?;
            self.scan.run(pass, starts, buckets)?;
            pass.run(Kernel::FillCells, count, &[places, starts, slots])?;
            tree.build(pass, census, items)?;
            pass.run(Kernel::PlanSearches, 1, &[census, starts, &self.dispatches])
        })?;
        recorder.pass(encoder, Stage::Search, |pass| {
            pass.run(
                Kernel::GridPairs,
                count,
                &[tally, pairs, plan, census, items, balls, starts, slots],
            )?;
            let large =
                [tally, pairs, plan, census, items, balls, starts, slots, tree.sorted_keys()];
            pass.run_indirect(Kernel::LargePairs, (&self.dispatches, 1), &large)?;
            let walk = [
                tally,
                pairs,
                spills,
                census,
                items,
                balls,
                tree.sorted_keys(),
                &tree.nodes,
                slots,
            ];
            pass.run_indirect(Kernel::TreePairs, (&self.dispatches, 2), &walk)?;
            self.conclude(pass, Kernel::ResumeTreePairs, &walk[..8], output)
        })
    }

    /// Records the tree that neighbour searches walk.
    pub(crate) fn record_targets(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        feed: &Input<'_>,
    ) -> Result<()> {
        let count = params.bodies as usize;
        let bodies = self.bodies(recorder, count)?;
        encoder.clear_buffer(&self.census.buffer, 0, None);
        recorder.pass(encoder, Stage::Order, |pass| {
            self.load(pass, feed, count, &bodies)?;
            pass.run(
                Kernel::PointKeys,
                count,
                &[&bodies.items, &bodies.tree.keys[0], &self.census],
            )?;
            bodies.tree.build(pass, &self.census, &bodies.items)?;
            pass.run(Kernel::EndTargets, 1, &[&self.census])
        })
    }

    /// Records a neighbour search of the tree that [`Self::record_targets`] left.
    pub(crate) fn record_neighbours(
        &mut self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        feed: &Input<'_>,
        output: &mut Output,
    ) -> Result<()> {
        let count = params.agents as usize;
        let Bodies { items, tree, .. } = &self.bodies(recorder, params.bodies as usize)?;
        let agents = &self.agents(recorder, count)?;
        let spills = &recorder.fit::<[u32; 2]>(&mut self.spills, "spills", count)?;
        let (pairs, tally) = (&output.pairs(recorder, params)?, &output.tally);
        let [search, resume] = match params.nearest {
            0 => [Kernel::Within, Kernel::ResumeWithin],
            _ => [Kernel::Nearest, Kernel::ResumeNearest],
        };
        output.clear(encoder);
        recorder.pass(encoder, Stage::Search, |pass| {
            if let Input::Columns([a, b, c, d, e]) = feed {
                pass.run(Kernel::GatherAgents, count, &[a, b, c, d, e, agents, tally])?;
            }
            let walk = [
                tally,
                pairs,
                spills,
                &self.census,
                items,
                agents,
                tree.sorted_keys(),
                &tree.nodes,
            ];
            pass.run(search, count, &walk)?;
            self.conclude(pass, resume, &walk, output)
        })
    }

    /// Finishes the walks that ran out of allowance, and writes the header.
    fn conclude(
        &self,
        pass: &mut Pass<'_>,
        resume: Kernel,
        buffers: &[&Binding],
        output: &Output,
    ) -> Result<()> {
        pass.run(Kernel::PlanResume, 1, &[&self.census, &output.tally, &self.dispatches])?;
        pass.run_indirect(resume, (&self.dispatches, 0), buffers)?;
        pass.run(Kernel::WriteHeader, 1, &[&output.tally, &output.header])
    }
}
