//! The narrow phase on the device.

use super::output::{COUNTED, Output};
use super::params::Params;
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::stats::Stage;

/// `PartPair` of `shaders/narrow/part_pair.wgsl`, and `JostleContact`.
pub(crate) type PartPair = [u32; 12];
pub(crate) type ContactRow = [u32; 12];
/// There is room for half as many in each of two rounds.
type Walk = [u32; 8];

/// Then their room holds the verdicts of `shaders/surface/touch.wgsl`.
type Verdict = [u32; 8];
/// The points of a pair of parts, in `shaders/surface/patch.wgsl`.
pub(crate) type Patch = [f32; 16];

/// The kernels of each queue, in the order of their numbers. Those of a group fill only later groups'.
const QUEUES: [[&[Kernel]; 4]; 2] = [
    [&[Kernel::Spheres], &[Kernel::ClosedForms], &[Kernel::Distances], &[Kernel::Sunken]],
    [&[Kernel::SeparatingAxes], &[Kernel::Epa], SURFACE_KERNELS, &[Kernel::WriteContacts]],
];
const SURFACE_KERNELS: &[Kernel] =
    &[Kernel::Expose, Kernel::Propose, Kernel::Prove, Kernel::Aim, Kernel::Clip, Kernel::Merge];
/// A place in each queue, and a link.
type Queued = [u32; 9];

/// The places of `plan_narrow`'s dispatches.
const PART_PAIRS: u32 = 0;
const FIRST_QUEUE: u32 = 5;

/// Which shapes have parts, and so how many rounds it takes to reach their leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Composites {
    #[default]
    None = 1,
    InLevel = 2,
    Moving = 4,
}

/// What the shapes of a step need of the narrow phase.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    pub composites: Composites,
    /// Whether the level has a height field.
    pub has_ground: bool,
}

impl Needs {
    /// Whether some contacts may be with a surface of several parts or bodies.
    pub(crate) fn has_surfaces(self, params: &Params) -> bool {
        self.composites != Composites::None || params.has(Params::JOINS_LEVEL)
    }
}

fn planned(place: u32) -> Groups {
    Groups::Indirect("narrow_dispatches", place)
}

fn plan(pass: &mut Pass<'_>) -> Result<()> {
    pass.run(Kernel::PlanNarrow, Groups::ONE)
}

/// Records the contacts of the pairs that have just been found.
pub(crate) fn record_contacts(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    needs: Needs,
    output: &mut Output,
) -> Result<()> {
    let room = params.part_pair_capacity as usize;
    recorder.fit::<PartPair>("part_pairs", room)?;
    recorder.fit::<Queued>("queues", room)?;
    let has_surfaces = needs.has_surfaces(params);
    let if_surfaces = |count: usize| if has_surfaces { count } else { 0 };
    const { assert!(size_of::<Verdict>() == size_of::<Walk>()) };
    recorder.fit::<Walk>("walks", if_surfaces(room))?;
    recorder.fit::<Patch>("patches", if_surfaces(room))?;
    let lists = if_surfaces(params.bodies as usize + params.capacity as usize);
    recorder.fit::<u32>("list_heads", lists)?;
    recorder.buffers.clear(encoder, "list_heads", lists * size_of::<u32>());
    recorder.fit::<[u32; 4]>("narrow_dispatches", 16)?;
    let contacts = params.contact_capacity as usize;
    recorder.fit_in::<ContactRow>(&mut output.buffers, "contacts", contacts)?;

    output.pass(recorder, encoder, Stage::Narrow, |pass| {
        for round in 0..needs.composites as u32 {
            // A thread for each walk that there is room for costs less than a dispatch to count them.
            let walks = if round == 0 { COUNTED } else { Groups::for_threads(room / 2) };
            pass.round(round).run(Kernel::Descend, walks)?;
        }
        plan(pass)?;
        pass.run(Kernel::SortKinds, planned(PART_PAIRS))?;
        pass.alias(&[("verdicts", "walks")]);
        let mut queues = FIRST_QUEUE..;
        for group in QUEUES {
            plan(pass)?;
            for (kernels, queue) in group.into_iter().zip(&mut queues) {
                let is_needed = match kernels {
                    [Kernel::Sunken] => needs.has_ground,
                    SURFACE_KERNELS => has_surfaces,
                    _ => true,
                };
                for &kernel in kernels.iter().filter(|_| is_needed) {
                    pass.run(kernel, planned(queue))?;
                }
            }
        }
        Ok(())
    })
}
