//! Reading rows from the host's buffers, and following their live count.

use crate::error::Result;
use crate::gpu::device::buffers::Binding;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::params::Params;
use crate::stats::Stage;

const SLOTS: [Role; 3] = [Role::Column0, Role::Column1, Role::Column2];

/// The dispatches that `count_live` sizes, by their indices in its buffer.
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
        if params.has(Params::FOLLOWS_LIVE) {
            Groups::Indirect(Buffer::LiveBodies, self as u32)
        } else {
            for_all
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
    /// The buffers that a kernel binds.
    pub direct: Vec<Binding>,
    /// The buffers whose columns are first packed into the last slot, and the words that they take there.
    pub packed: Vec<Binding>,
    pub packed_words: usize,
    pub live_count: Option<Binding>,
}

impl Columns {
    pub(crate) const SLOTS: usize = SLOTS.len();

    /// Puts the live count in the parameters. It must be recorded before the first pass that reads the columns.
    pub(super) fn begin(
        &self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        if !self.packed.is_empty() {
            recorder.allocate::<u32>(Buffer::Packed, self.packed_words)?;
        }
        let Some(count) = &self.live_count else { return Ok(()) };
        let is_followed = params.has(Params::FOLLOWS_LIVE);
        let live = if is_followed { Buffer::LiveBodies } else { Buffer::LiveRows };
        recorder.allocate::<[u32; 4]>(live, 1 + Work::Scan as usize)?;
        recorder.pass(encoder, Stage::Upload, None, |pass| {
            pass.lend(Role::Column0, count.clone()).assign(Role::Live, live);
            pass.run(Kernel::CountLive, Groups::ONE)
        })?;
        if is_followed {
            follow_live(recorder, encoder);
        } else {
            recorder.buffers.copy(encoder, (live, 0), (Buffer::Params, Params::LIVE_OFFSET), 4);
        }
        Ok(())
    }

    /// Runs a kernel that reads the columns. `rows` has a thread for each of their rows.
    pub(super) fn run(&self, pass: &mut Pass<'_>, kernel: Kernel, rows: Groups) -> Result<()> {
        self.bind(pass, rows)?;
        pass.run(kernel, rows)
    }

    /// Packs the columns that need it, and binds them all for the kernels that follow.
    pub(crate) fn bind(&self, pass: &mut Pass<'_>, rows: Groups) -> Result<()> {
        debug_assert!(self.direct.len() + usize::from(!self.packed.is_empty()) <= Self::SLOTS);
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
