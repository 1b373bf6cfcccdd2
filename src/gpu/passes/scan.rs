//! The exclusive prefix sum.

use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::recorder::{Groups, Pass, Recorder};

/// Values that one workgroup scans.
const TILE: usize = 2048;

/// Makes ready for a scan of `count` values, and returns how many their buffer must hold.
pub(crate) fn prepare(recorder: &mut Recorder, count: usize) -> Result<usize> {
    recorder.fit::<u32>("tile_sums", count.div_ceil(TILE))?;
    Ok(count.next_multiple_of(TILE))
}

pub(crate) fn run(pass: &mut Pass<'_>, name: &str, count: usize) -> Result<()> {
    let tiles = count.div_ceil(TILE);
    pass.alias(&[("values", name)]).run(Kernel::SumTiles, Groups::Direct(tiles - 1))?;
    pass.run(Kernel::ScanTiles, Groups::Direct(tiles))
}
