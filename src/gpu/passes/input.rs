//! Gathering the bodies of a search into the buffers that its kernels read.

use super::columns::{Columns, each_body};
use super::grid;
use crate::error::Result;
use crate::gpu::body::{Filter, PackedBody};
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::Buffer;
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::params::Params;

/// Where a search finds its bodies.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    /// The bodies are in our own buffers, but for the changes that wait in `Sorted` and `Keys`. The static bodies are
    /// among them. If the kept stamp is this recording's own, the recording builds their BVH.
    Uploaded,
    /// The bodies' bounds are in the host's buffers.
    Columns(&'a Columns),
    /// The bodies' poses and the indices of their shapes are in the host's buffers.
    Poses(&'a Columns),
}

impl Input<'_> {
    /// Must be recorded before the pass that calls [`Self::gather`].
    pub(super) fn begin(
        self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        match self {
            Self::Uploaded => Ok(()),
            Self::Columns(columns) | Self::Poses(columns) => {
                columns.begin(recorder, encoder, params)
            }
        }
    }

    /// Fills the buffers of the bodies and their filters.
    pub(super) fn gather(self, pass: &mut Pass<'_>, params: &Params) -> Result<()> {
        match self {
            Self::Uploaded => {
                let changes = params.changes.max(params.filter_changes) as usize;
                pass.run(Kernel::ApplyChanges, Groups::for_threads(changes))
            }
            Self::Columns(columns) => columns.run(pass, Kernel::GatherBodies, each_body(params)),
            Self::Poses(columns) => columns.run(pass, Kernel::GatherPoses, each_body(params)),
        }
    }
}

/// Allocates the buffers of the bodies, their filters and their grid.
pub(crate) fn allocate(recorder: &mut Recorder, params: &Params) -> Result<()> {
    recorder.allocate::<PackedBody>(Buffer::Bodies, params.bodies as usize)?;
    // The table of pairs to ignore follows the filters, with two slots in the space of one filter.
    recorder.allocate::<Filter>(Buffer::Filters, (params.bodies + params.ignored / 2) as usize)?;
    grid::allocate(recorder, params)
}
