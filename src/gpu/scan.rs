//! The exclusive prefix sum.

use super::kernels::Kernel;
use super::recorder::{Binding, GROUP, GrowableBuffer, Pass};
use crate::error::Result;

/// Values that one workgroup scans.
const TILE: usize = 2048;

#[derive(Debug, Default)]
pub(super) struct Scan {
    /// The sums of tiles, and the sums of those: enough for 2³³ values.
    sums: [GrowableBuffer; 2],
}

impl Scan {
    /// How many values a buffer must hold for `count` of them to be scanned.
    pub(super) fn padded(count: usize) -> usize {
        count.next_multiple_of(TILE)
    }

    pub(super) fn run(
        &mut self,
        pass: &mut Pass<'_>,
        values: &Binding,
        count: usize,
    ) -> Result<()> {
        scan(pass, values, count, &mut self.sums)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.sums.iter().map(GrowableBuffer::bytes).sum()
    }
}

fn scan(
    pass: &mut Pass<'_>,
    values: &Binding,
    count: usize,
    stores: &mut [GrowableBuffer],
) -> Result<()> {
    let tiles = count.div_ceil(TILE);
    match stores {
        [store, higher @ ..] if tiles > 1 => {
            let sums = pass.recorder.fit::<u32>(store, "tile sums", Scan::padded(tiles))?;
            pass.run(Kernel::ScanReduce, tiles * GROUP, &[values, &sums])?;
            scan(pass, &sums, tiles, higher)?;
            pass.run(Kernel::ScanApply, tiles * GROUP, &[values, &sums])
        }
        _ => pass.run(Kernel::ScanSingle, GROUP, &[values]),
    }
}
