//! The narrow phase on the device.

use super::output::{COUNTERS, Output};
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::geometry::Traits;
use crate::gpu::numbers::wgsl_constants;
use crate::gpu::params::{Params, Stamp};
use crate::stats::Stage;

/// `PartPair` of `shaders/narrow/part_pair.wgsl`, and `JostleContact`.
pub(crate) type PartPair = [u32; 12];
pub(crate) type ContactRow = [u32; 12];
/// `Verdict` of `shaders/surface/touch.wgsl`.
type Verdict = [u32; 8];
/// The points of a pair of parts, in `shaders/surface/patch.wgsl`. Earlier in a step, the space holds two walks.
pub(crate) type Patch = [f32; 16];

wgsl_constants!("shared/common", u32: WALKS QUEUES);
wgsl_constants!("narrow/queues", u32: LINKS);
wgsl_constants!("narrow/queue_numbers", u32: CLOSED_FORMS GJK SUNKEN SAT EPA UNWRITTEN SURFACES);

/// What the shapes of a step need of the narrow phase.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    pub moving: Traits,
    pub level: Traits,
}

impl Needs {
    pub(crate) fn has_parts(self) -> bool {
        self.moving.walk_rounds + self.level.walk_rounds > 0
    }

    /// `params` with the flags and the schedule of `shaders/narrow/schedule.wgsl`. The level has `in_level` bodies.
    pub(crate) fn plan(self, params: Params, in_level: usize) -> Params {
        let with_level = (self.moving.walk_rounds + self.level.walk_rounds).max(1);
        let level_rounds = if in_level > 0 { with_level } else { 0 };
        let moving_rounds = (2 * self.moving.walk_rounds).max(1);
        let first_composite_round = (level_rounds + 1).saturating_sub(moving_rounds);
        let last_round = level_rounds.max(moving_rounds - 1);
        Params { level_rounds, first_composite_round, last_round, ..params }
            .with_flag(Params::JOINS_LEVEL, in_level > 1)
            .with_flag(Params::HAS_SURFACES, in_level > 1 || self.has_parts())
    }

    /// Whether some pair may have no closed form.
    fn iterates(self) -> bool {
        self.moving.has_more_than_spheres() || self.level.has_hulls()
    }
}

/// Allocates the narrow phase's buffers. The broad phase uses some of them too, so this must be called before it.
pub(crate) fn allocate_contacts(
    recorder: &mut Recorder,
    params: &Params,
    output: &mut Output,
) -> Result<()> {
    let part_pairs = params.part_pair_capacity as usize;
    recorder.allocate::<PartPair>(Buffer::Sorted, part_pairs)?;
    let touches = if params.has(Params::HAS_SURFACES) { part_pairs } else { 0 };
    // The arrays of queues, and after them a link for each touch.
    recorder.allocate::<u32>(Buffer::Keys, LINKS as usize * part_pairs + touches)?;
    if touches > 0 {
        recorder.allocate::<Verdict>(Buffer::OverflowNodes, touches)?;
    }
    recorder.allocate::<Patch>(Buffer::Patches, touches)?;
    recorder.allocate::<u32>(Buffer::ListHeads, list_heads(params))?;
    recorder.allocate::<[u32; 4]>(Buffer::EvenDispatches, COUNTERS)?;
    recorder.allocate::<[u32; 4]>(Buffer::OddDispatches, COUNTERS)?;
    let contacts = params.contact_capacity as usize;
    recorder.allocate_in::<ContactRow>(&mut output.buffers, Buffer::Contacts, contacts)
}

/// The number of lists of touches: one for each moving body, and one for each pair of bodies.
fn list_heads(params: &Params) -> usize {
    if params.has(Params::HAS_SURFACES) {
        params.rows as usize + params.capacity as usize
    } else {
        0
    }
}

/// The buffer that a round's dispatches are read from. A kernel can't write to it meanwhile, so two take turns.
fn dispatches_of(round: u32) -> Buffer {
    if round.is_multiple_of(2) { Buffer::EvenDispatches } else { Buffer::OddDispatches }
}

/// Records the contacts of the pairs that have just been found.
pub(crate) fn record_contacts(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    needs: Needs,
    output: &mut Output,
) -> Result<()> {
    recorder.buffers.clear(encoder, Buffer::ListHeads, list_heads(params) * size_of::<u32>());
    output.pass(recorder, encoder, Stage::Narrow, |pass| {
        descend(pass, params)?;
        test_pairs(pass, params, needs)?;
        write_contacts(pass, params, needs)
    })
}

/// Turns the pairs of bodies into pairs of parts, and queues each for its first algorithm.
fn descend(pass: &mut Pass<'_>, params: &Params) -> Result<()> {
    debug_assert!(WALKS + params.last_round < QUEUES, "each round needs a counter");
    for round in 0..=params.last_round {
        pass.assign(Role::NextDispatches, dispatches_of(round + 1)).round(round);
        pass.run(Kernel::Descend, Groups::Indirect(dispatches_of(round), WALKS + round))?;
    }
    Ok(())
}

/// A thread for each pair of parts in a queue. `descend` sizes the dispatches of the queues that it fills, and the kernels
/// that serve those size the rest, in the other buffer.
fn each_in(queue: u32, params: &Params) -> Groups {
    let is_filled_by_descend = matches!(queue, CLOSED_FORMS | GJK | SUNKEN);
    let round = params.last_round + if is_filled_by_descend { 1 } else { 2 };
    Groups::Indirect(dispatches_of(round), QUEUES + queue)
}

/// Finds the contact of each pair of parts. It skips the algorithms that these shapes can't need.
fn test_pairs(pass: &mut Pass<'_>, params: &Params, needs: Needs) -> Result<()> {
    let all = needs.moving.with(needs.level);
    pass.assign(Role::NextDispatches, dispatches_of(params.last_round + 2));
    if all.has_interior {
        pass.run(Kernel::Sunken, each_in(SUNKEN, params))?;
    }
    pass.run(Kernel::ClosedForms, each_in(CLOSED_FORMS, params))?;
    if needs.iterates() {
        pass.run(Kernel::Distances, each_in(GJK, params))?;
        pass.run(Kernel::SeparatingAxes, each_in(SAT, params))?;
        if params.dim == 3 && all.has_many_axes() {
            pass.run(Kernel::Epa, each_in(EPA, params))?;
        }
    }
    Ok(())
}

/// Round 0 writes the contacts between moving bodies, and round 1 the level's; `shaders/narrow/output.wgsl` says why.
fn write_contacts(pass: &mut Pass<'_>, params: &Params, needs: Needs) -> Result<()> {
    let unwritten = each_in(UNWRITTEN, params);
    let surfaces = each_in(SURFACES, params);
    if needs.moving.has_more_than_spheres() {
        pass.round(0).run(Kernel::WriteContacts, unwritten)?;
    }
    let has_surfaces = params.has(Params::HAS_SURFACES);
    if has_surfaces {
        for kernel in [Kernel::Expose, Kernel::Propose, Kernel::Prove, Kernel::Aim, Kernel::Clip] {
            pass.run(kernel, surfaces)?;
        }
    }
    if needs.moving.walk_rounds > 0 {
        pass.round(0).run(Kernel::Merge, surfaces)?;
    }
    if params.kept != Stamp::NONE {
        let writer = if has_surfaces { Kernel::Merge } else { Kernel::WriteContacts };
        pass.round(1).run(writer, surfaces)?;
    }
    Ok(())
}
