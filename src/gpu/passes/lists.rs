//! Each body's list of its pairs or contacts.

use super::output::{COUNTED, Output};
use super::params::Params;
use super::scan;
use crate::error::Result;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::recorder::{Groups, Recorder};
use crate::stats::Stage;

pub(crate) fn record_lists(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    output: &mut Output,
) -> Result<()> {
    let (kernel, count) = match params.has(Params::FINDS_CONTACTS) {
        true => (Kernel::ListContacts, params.contact_capacity),
        false => (Kernel::ListPairs, params.capacity),
    };
    output.begin_lists(recorder, encoder, [params.bodies, 2 * count])?;
    output.pass(recorder, encoder, Stage::Lists, |pass| {
        pass.round(0).run(kernel, COUNTED)?;
        scan::run(pass, "offsets", params.bodies as usize + 1)?;
        pass.round(1).run(kernel, COUNTED)?;
        let sorted = if params.has(Params::SORTS_LISTS) { params.bodies } else { 0 };
        pass.run(Kernel::SortLists, Groups::for_threads(sorted as usize))
    })
}
