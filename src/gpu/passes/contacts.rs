//! The narrow phase on the device.

use super::output::{COUNTERS, Output};
use super::params::{Params, Stamp};
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::geometry::Traits;
use crate::gpu::numbers::wgsl_constants;
use crate::stats::Stage;

/// `PartPair` of `shaders/narrow/part_pair.wgsl`, and `JostleContact`.
pub(crate) type PartPair = [u32; 12];
pub(crate) type ContactRow = [u32; 12];
/// Of `shaders/surface/touch.wgsl`.
type Verdict = [u32; 8];
/// The points of a pair of parts, in `shaders/surface/patch.wgsl`. Before those, it holds a walk for each of two rounds.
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

    /// `params` with the flags and the schedule of `shaders/narrow/schedule.wgsl`, for a level of so many bodies.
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

/// Makes the narrow phase's buffers. Some are those of the broad phase too, so this goes before that.
pub(crate) fn fit_contacts(
    recorder: &mut Recorder,
    params: &Params,
    output: &mut Output,
) -> Result<()> {
    let room = params.part_pair_capacity as usize;
    recorder.fit::<PartPair>(Buffer::Sorted, room)?;
    let touches = if params.has(Params::HAS_SURFACES) { room } else { 0 };
    // The arrays of queues, and after them a link for each touch.
    recorder.fit::<u32>(Buffer::Keys, LINKS as usize * room + touches)?;
    if touches > 0 {
        recorder.fit::<Verdict>(Buffer::OverflowNodes, touches)?;
    }
    recorder.fit::<Patch>(Buffer::Patches, touches)?;
    recorder.fit::<u32>(Buffer::ListHeads, list_heads(params))?;
    recorder.fit::<[u32; 4]>(Buffer::EvenDispatches, COUNTERS)?;
    recorder.fit::<[u32; 4]>(Buffer::OddDispatches, COUNTERS)?;
    recorder.fit_in::<ContactRow>(
        &mut output.buffers,
        Buffer::Contacts,
        params.contact_capacity as usize,
    )
}

fn list_heads(params: &Params) -> usize {
    if params.has(Params::HAS_SURFACES) {
        params.rows as usize + params.capacity as usize
    } else {
        0
    }
}

/// The dispatches of this round are read from the first buffer, and it sizes the next's in the second.
fn dispatches_of(round: u32) -> [Buffer; 2] {
    match round % 2 {
        0 => [Buffer::EvenDispatches, Buffer::OddDispatches],
        _ => [Buffer::OddDispatches, Buffer::EvenDispatches],
    }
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
        for round in 0..=params.last_round {
            let [own, next] = dispatches_of(round);
            pass.assign(Role::NextDispatches, next).round(round);
            pass.run(Kernel::Descend, Groups::Indirect(own, WALKS + round))?;
        }
        let [first, later] = dispatches_of(params.last_round + 1);
        pass.assign(Role::NextDispatches, later);
        test_pairs(pass, params, needs, [first, later])?;
        write_contacts(pass, params, needs, later)
    })
}

/// `first` has the dispatches of the queues that `descend` has filled, and `later` those of the rest.
fn test_pairs(
    pass: &mut Pass<'_>,
    params: &Params,
    needs: Needs,
    [first, later]: [Buffer; 2],
) -> Result<()> {
    let all = needs.moving.with(needs.level);
    let may_expand = needs.iterates() && params.dim == 3 && all.has_many_axes();
    for (kernel, dispatches, queue, is_needed) in [
        (Kernel::Sunken, first, SUNKEN, all.has_interior),
        (Kernel::ClosedForms, first, CLOSED_FORMS, true),
        (Kernel::Distances, first, GJK, needs.iterates()),
        (Kernel::SeparatingAxes, later, SAT, needs.iterates()),
        (Kernel::Epa, later, EPA, may_expand),
    ] {
        if is_needed {
            pass.run(kernel, Groups::Indirect(dispatches, QUEUES + queue))?;
        }
    }
    Ok(())
}

/// The level's contacts are written last; `shaders/narrow/output.wgsl` says why.
fn write_contacts(
    pass: &mut Pass<'_>,
    params: &Params,
    needs: Needs,
    sized_in: Buffer,
) -> Result<()> {
    let [unwritten, surfaces] =
        [UNWRITTEN, SURFACES].map(|it| Groups::Indirect(sized_in, QUEUES + it));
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
