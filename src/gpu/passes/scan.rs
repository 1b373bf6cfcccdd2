//! The exclusive prefix sum.

use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::numbers::wgsl_constants;

wgsl_constants!("shared/common", usize: SCAN_TILE);

/// Makes ready for a scan of `count` values, and returns how many their buffer must hold.
pub(crate) fn prepare(recorder: &mut Recorder, count: usize) -> Result<usize> {
    recorder.fit::<u32>(Buffer::TileSums, count.div_ceil(SCAN_TILE))?;
    Ok(count.next_multiple_of(SCAN_TILE))
}

/// The workgroups of the two halves of a scan of `count` values.
pub(crate) fn groups(count: usize) -> [Groups; 2] {
    let tiles = count.div_ceil(SCAN_TILE);
    [tiles - 1, tiles].map(Groups::Direct)
}

pub(crate) fn run(pass: &mut Pass<'_>, values: Buffer, [sums, scan]: [Groups; 2]) -> Result<()> {
    pass.assign(Role::Values, values).run(Kernel::SumTiles, sums)?;
    pass.run(Kernel::ScanTiles, scan)
}
