//! Matching a step's contacts with the last step's; `shaders/history/table.wgsl` has the layout.

use super::counts::EACH_RESULT;
use super::output::Output;
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::numbers::wgsl_constants;
use crate::gpu::params::Params;

wgsl_constants!("history/table", usize: SLOTS_PER_CONTACT KEY_WORDS);
const HEADER_WORDS: usize = 8;

/// Copies the history to `LastHistory`, and clears it for this step. The copy is in the encoder, so a step is compared
/// with the last one that ran, not with one that was recorded and dropped.
pub(super) fn begin(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    Output { buffers }: &mut Output,
) -> Result<()> {
    let contacts = params.contact_capacity as usize;
    recorder.allocate_in::<u32>(buffers, Buffer::Previous, contacts)?;
    recorder.allocate_in::<[u32; 2]>(buffers, Buffer::Began, contacts)?;
    recorder.allocate_in::<[u32; 2]>(buffers, Buffer::Ended, contacts)?;

    let old = buffers.get(Buffer::History).cloned();
    let table_words = HEADER_WORDS + SLOTS_PER_CONTACT * contacts;
    recorder.allocate_in::<u32>(buffers, Buffer::History, table_words + KEY_WORDS * contacts)?;
    let history = buffers[Buffer::History].clone();
    let bytes = history.size as usize;
    let has_grown = old.as_ref() != Some(&history);
    if has_grown {
        recorder.renew_in(buffers, Buffer::LastHistory, bytes)?;
        if let Some(old) = old {
            recorder.carry(old, history);
            recorder.record_carries(encoder);
        }
    }
    buffers.copy(encoder, (Buffer::History, 0), (Buffer::LastHistory, 0), bytes);
    buffers.clear(encoder, Buffer::History, table_words * size_of::<u32>());
    Ok(())
}

/// Enters this step's contacts in its history. Round 0 then finds those that began, and round 1 those that ended.
pub(super) fn run(pass: &mut Pass<'_>) -> Result<()> {
    pass.run(Kernel::Remember, EACH_RESULT)?;
    pass.round(0).run(Kernel::Compare, EACH_RESULT)?;
    pass.assign(Role::OwnHistory, Buffer::LastHistory).assign(Role::OtherHistory, Buffer::History);
    pass.assign(Role::ChangedPairs, Buffer::Ended);
    pass.round(1).run(Kernel::Compare, Groups::Indirect(Buffer::LastHistory, 0))
}
