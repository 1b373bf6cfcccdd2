//! Reading rows from the host's buffers, and following their live count.

use super::params::Params;
use crate::error::Result;
use crate::gpu::device::buffers::Binding;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::stats::Stage;

const SLOTS: [Role; 3] = [Role::Column0, Role::Column1, Role::Column2];

/// The dispatches that `count_live` sizes.
#[derive(Clone, Copy)]
pub(super) enum Work {
    Bodies = 1,
    BodiesAndImages,
    /// A workgroup for each tile of a tree.
    Tiles,
    Sums,
    Scan,
}

impl Work {
    /// The workgroups for the live bodies if the recording follows those, or else `for_all`.
    pub(super) fn groups(self, params: &Params, for_all: Groups) -> Groups {
        match params.has(Params::FOLLOWS_LIVE) {
            true => Groups::Indirect(Buffer::LiveBodies, self as u32),
            false => for_all,
        }
    }
}

/// A thread for each body.
pub(super) fn each_body(params: &Params) -> Groups {
    Work::Bodies.groups(params, Groups::for_threads(params.bodies as usize))
}

/// The host's buffers that one recording reads. Its parameters say where each column is.
#[derive(Debug, Default)]
pub(crate) struct Columns {
    /// Those that a kernel binds.
    pub direct: Vec<Binding>,
    /// Those that are packed into the last slot first, and the words that their columns take.
    pub packed: Vec<Binding>,
    pub packed_words: usize,
    pub live_count: Option<Binding>,
}

impl Columns {
    pub(crate) const SLOTS: usize = SLOTS.len();

    /// Goes before the recording's first pass. It puts the live count in the parameters.
    pub(super) fn begin(
        &self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        if !self.packed.is_empty() {
            recorder.fit::<u32>(Buffer::Packed, self.packed_words)?;
        }
        let Some(count) = &self.live_count else { return Ok(()) };
        let is_followed = params.has(Params::FOLLOWS_LIVE);
        let live = if is_followed { Buffer::LiveBodies } else { Buffer::LiveRows };
        recorder.fit::<[u32; 4]>(live, 1 + Work::Scan as usize)?;
        recorder.pass(encoder, Stage::Upload, None, |pass| {
            pass.lend(Role::Column0, count.clone()).assign(Role::Live, live);
            pass.run(Kernel::CountLive, Groups::ONE)
        })?;
        match is_followed {
            true => follow_live(recorder, encoder),
            false => {
                recorder.buffers.copy(encoder, (live, 0), (Buffer::Params, Params::LIVE_OFFSET), 4)
            }
        }
        Ok(())
    }

    /// Runs a kernel that reads the columns, whose rows take so many workgroups.
    pub(super) fn run(&self, pass: &mut Pass<'_>, kernel: Kernel, rows: Groups) -> Result<()> {
        self.bind(pass, rows)?;
        pass.run(kernel, rows)
    }

    /// Lets the kernels that follow read them.
    pub(crate) fn bind(&self, pass: &mut Pass<'_>, rows: Groups) -> Result<()> {
        for (round, binding) in (1..).zip(&self.packed) {
            pass.lend(Role::Column0, binding.clone())
                .round(round)
                .run(Kernel::PackColumns, rows)?;
        }
        for (role, binding) in SLOTS.into_iter().zip(&self.direct) {
            pass.lend(role, binding.clone());
        }
        if !self.packed.is_empty() {
            pass.assign(Role::Column2, Buffer::Packed);
        }
        Ok(())
    }
}

/// Makes the current parameters those of the bodies that were live when they were last counted.
pub(super) fn follow_live(recorder: &Recorder, encoder: &mut wgpu::CommandEncoder) {
    let to = (Buffer::Params, Params::LIVE_OFFSET);
    recorder.buffers.copy(encoder, (Buffer::LiveBodies, 0), to, size_of::<[u32; 3]>());
}
