//! Each body's list of its pairs or contacts, and what has changed since the last step.

use super::columns::each_body;
use super::counts::EACH_RESULT;
use super::output::Output;
use super::{history, scan};
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::Buffer;
use crate::gpu::device::recorder::{Pass, Recorder};
use crate::gpu::params::Params;
use crate::stats::Stage;

/// What the host wants besides the pairs or contacts themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Lists {
    pub by_body: bool,
    pub history: bool,
}

pub(crate) fn record_lists(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    wanted: Lists,
    output: &mut Output,
) -> Result<()> {
    if wanted == Lists::default() {
        return Ok(());
    }
    let (kernel, capacity) = if params.has(Params::FINDS_CONTACTS) {
        (Kernel::ListContacts, params.contact_capacity)
    } else {
        (Kernel::ListPairs, params.capacity)
    };
    if wanted.by_body {
        output.begin_lists(recorder, encoder, params.bodies, 2 * capacity)?;
    }
    if wanted.history {
        history::begin(recorder, encoder, params, output)?;
    }
    output.pass(recorder, encoder, Stage::Lists, |pass| {
        if wanted.by_body {
            list_by_body(pass, params, kernel)?;
        }
        if wanted.history {
            history::run(pass)?;
        }
        Ok(())
    })
}

/// Round 0 of `kernel` counts the entries of each list, and after a scan round 1 writes them.
fn list_by_body(pass: &mut Pass<'_>, params: &Params, kernel: Kernel) -> Result<()> {
    pass.round(0).run(kernel, EACH_RESULT)?;
    // Dead bodies have lists too, which are empty.
    scan::run(pass, Buffer::Offsets, scan::groups(params.rows as usize + 1))?;
    pass.round(1).run(kernel, EACH_RESULT)?;
    if params.has(Params::SORTS_LISTS) {
        pass.run(Kernel::SortLists, each_body(params))?;
    }
    Ok(())
}
