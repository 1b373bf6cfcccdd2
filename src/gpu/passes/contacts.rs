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

/// The kernel of each queue, in the order of their numbers. Those of a group fill only later groups'.
const QUEUES: [&[Kernel]; 2] = [
    &[Kernel::Spheres, Kernel::ClosedForms, Kernel::Distances, Kernel::Sunken],
    &[Kernel::SeparatingAxes, Kernel::Epa, Kernel::Surfaces, Kernel::WriteContacts],
];
type Queued = [u32; 8];

/// The places of `plan_narrow`'s dispatches.
const PART_PAIRS: u32 = 0;
const FIRST_WALKS: u32 = 1;
const FIRST_QUEUE: u32 = 5;

/// Which shapes have parts, and so how many rounds it takes to reach their leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Composites {
    #[default]
    None = 1,
    InLevel = 2,
    Moving = 4,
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
    composites: Composites,
    output: &mut Output,
) -> Result<()> {
    let room = params.part_pair_capacity as usize;
    recorder.fit::<PartPair>("part_pairs", room)?;
    recorder.fit::<Queued>("queues", room)?;
    recorder.fit::<Walk>("walks", if composites == Composites::None { 0 } else { room })?;
    recorder.fit::<[u32; 4]>("narrow_dispatches", 16)?;
    let contacts = params.contact_capacity as usize;
    recorder.fit_in::<ContactRow>(&mut output.buffers, "contacts", contacts)?;

    output.pass(recorder, encoder, Stage::Narrow, |pass| {
        for round in 0..composites as u32 {
            let walks = round.checked_sub(1).map_or(COUNTED, |last| planned(FIRST_WALKS + last));
            pass.round(round).run(Kernel::Descend, walks)?;
            plan(pass)?;
        }
        pass.run(Kernel::SortKinds, planned(PART_PAIRS))?;
        let mut queues = FIRST_QUEUE..;
        for group in QUEUES {
            plan(pass)?;
            for (&kernel, queue) in group.iter().zip(&mut queues) {
                let is_for_parts = matches!(kernel, Kernel::Sunken | Kernel::Surfaces);
                if !is_for_parts || composites != Composites::None {
                    pass.run(kernel, planned(queue))?;
                }
            }
        }
        Ok(())
    })
}
