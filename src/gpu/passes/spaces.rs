//! Copying a host's column of spaces to where the kernels read them.

use super::params::Params;
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::recorder::{Groups, Pass};

/// What gets the spaces, in the order of the kernel's rounds.
#[derive(Clone, Copy)]
pub(super) enum Rows {
    Filters,
    Targets,
    Agents,
    Rays,
}

pub(super) fn gather(pass: &mut Pass<'_>, params: &Params, rows: Rows) -> Result<()> {
    let (name, count) = match rows {
        Rows::Filters => ("filters", params.bodies),
        Rows::Targets => ("bodies", params.bodies),
        Rows::Agents => ("agents", params.agents),
        Rows::Rays => ("rays", params.agents),
    };
    let threads = Groups::for_threads(if params.has_spaces() { count as usize } else { 0 });
    pass.alias(&[("rows", name)]).round(rows as u32).run(Kernel::GatherSpaces, threads)
}
