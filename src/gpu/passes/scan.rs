//! The exclusive prefix sum.

use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::numbers::wgsl_constants;

wgsl_constants!("shared/common", usize: SCAN_TILE);

/// The workgroups of the two halves of a scan.
pub(crate) struct ScanGroups {
    /// One for each tile but the last, whose sum no tile needs.
    pub sum: Groups,
    /// One for each tile.
    pub scan: Groups,
}

/// Allocates the sums of a scan of `count` values, and returns how many values their own buffer must hold.
pub(crate) fn prepare(recorder: &mut Recorder, count: usize) -> Result<usize> {
    recorder.allocate::<u32>(Buffer::TileSums, count.div_ceil(SCAN_TILE))?;
    Ok(count.next_multiple_of(SCAN_TILE))
}

/// The workgroups for `count` values.
pub(crate) fn groups(count: usize) -> ScanGroups {
    debug_assert!(count > 0);
    let tiles = count.div_ceil(SCAN_TILE);
    ScanGroups { sum: Groups::Direct(tiles - 1), scan: Groups::Direct(tiles) }
}

pub(crate) fn run(pass: &mut Pass<'_>, values: Buffer, groups: ScanGroups) -> Result<()> {
    pass.assign(Role::Values, values).run(Kernel::SumTiles, groups.sum)?;
    pass.run(Kernel::ScanTiles, groups.scan)
}
