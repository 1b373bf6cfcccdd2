//! The broad phase on the device.

use super::bvh::{self, Bvh, Leaves, Traversal};
use super::columns::{Columns, Work, each_body};
use super::counts::EACH_PROBE;
use super::input::{self, Input};
use super::output::Output;
use super::{grid, queries};
use crate::error::Result;
use crate::gpu::body::{Filter, PackedBody};
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{Groups, Pass, Recorder};
use crate::gpu::numbers::wgsl_constants;
use crate::gpu::params::{Params, Stamp};
use crate::stats::Stage;

const TRAVERSAL: Traversal = Traversal { search: Kernel::BvhPairs, resume: Kernel::ResumePairs };

wgsl_constants!("bvh/search", usize: BUDGET);
/// A traversal spends less than three units of its budget on each leaf, pauses included. So no traversal is deferred in
/// a BVH with at most this many leaves.
const NEVER_DEFERRED: usize = BUDGET / 6;

/// Builds and stamps the kept BVH of the static bodies. `use_order` may add dispatches that read their sorted keys.
fn build_static(
    pass: &mut Pass<'_>,
    params: &Params,
    leaves: Leaves,
    use_order: impl FnOnce(&mut Pass<'_>) -> Result<()>,
) -> Result<()> {
    pass.assign(Role::Counts, Buffer::KeptCounts).run(Kernel::ListStatic, each_body(params))?;
    Bvh::Kept.sort(pass, leaves, bvh::MANY_MERGES)?;
    use_order(pass)?;
    Bvh::Kept.enclose(pass, leaves)?;
    bvh::stamp_kept(pass)
}

/// Records the BVH of the static bodies that are given apart.
pub(crate) fn record_static(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: &Columns,
) -> Result<()> {
    let count = params.bodies as usize;
    recorder.allocate::<PackedBody>(Buffer::Bodies, count)?;
    recorder.allocate::<Filter>(Buffer::KeptFilters, count)?;
    bvh::renew_kept(recorder, encoder, count)?;
    columns.begin(recorder, encoder, params)?;
    recorder.pass(encoder, Stage::Order, None, |pass| {
        pass.assign(Role::Filters, Buffer::KeptFilters)
            .assign(Role::LeafFilters, Buffer::KeptFilters);
        pass.assign(Role::Counts, Buffer::KeptCounts);
        Input::Columns(columns).gather(pass, params)?;
        build_static(pass, params, Leaves::AtMost(count), |_| Ok(()))
    })
}

/// Records the BVH of a level whose bodies have been uploaded, and its tree for queries.
pub(crate) fn record_level(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
) -> Result<()> {
    let count = params.bodies as usize;
    queries::allocate_tree(recorder, Buffer::LevelTree, count)?;
    bvh::renew_kept(recorder, encoder, count)?;
    recorder.pass(encoder, Stage::Order, None, |pass| {
        pass.assign(Role::Bodies, Buffer::LevelBodies)
            .assign(Role::LeafFilters, Buffer::KeptFilters);
        pass.assign(Role::Poses, Buffer::LevelPoses).assign(Role::QueryTree, Buffer::LevelTree);
        let leaves = Leaves::AtMost(count);
        build_static(pass, params, leaves, |pass| queries::fit_sorted(pass, leaves))
    })
}

/// Records a search for the pairs of bodies whose bounds meet. `statics` is how many bodies the kept BVH may have.
pub(crate) fn record_pairs(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    input: Input<'_>,
    statics: usize,
    output: &mut Output,
) -> Result<()> {
    let search = Search { params, input, statics };
    input::allocate(recorder, params)?;
    if search.builds_kept() {
        bvh::renew_kept(recorder, encoder, statics)?;
    }
    if params.ignored > 0 {
        let after_bodies = (Buffer::Filters, params.rows as usize * size_of::<Filter>());
        let bytes = params.ignored as usize * size_of::<[u32; 2]>();
        recorder.buffers.copy(encoder, (Buffer::Ignored, 0), after_bodies, bytes);
    }
    grid::clear(recorder, encoder, params);
    output.begin(recorder, encoder, params)?;
    input.begin(recorder, encoder, params)?;

    recorder.pass(encoder, Stage::Order, None, |pass| search.order_bodies(pass))?;
    if params.has(Params::FINDS_CONTACTS) {
        output.pass_without_header(recorder, encoder, Stage::Search, |pass| {
            search.find_pairs(pass)?;
            pass.run(Kernel::PlanNarrow, Groups::ONE)
        })
    } else {
        output.pass(recorder, encoder, Stage::Search, |pass| search.find_pairs(pass))
    }
}

/// The inputs of the two passes of [`record_pairs`].
struct Search<'a> {
    params: &'a Params,
    input: Input<'a>,
    statics: usize,
}

impl Search<'_> {
    fn has_kept(&self) -> bool {
        self.params.kept != Stamp::NONE
    }

    /// Whether the bodies of the kept BVH are among the input's, and were not given apart.
    fn includes_statics(&self) -> bool {
        self.has_kept() && matches!(self.input, Input::Uploaded)
    }

    fn builds_kept(&self) -> bool {
        self.includes_statics() && self.params.kept == self.params.serial
    }

    /// How many of the input's bodies are not in the kept BVH.
    fn moving(&self) -> usize {
        self.params.bodies as usize - if self.includes_statics() { self.statics } else { 0 }
    }

    /// Gathers the bodies, sorts them into the grid, and builds the BVH of those that overflow it.
    fn order_bodies(&self, pass: &mut Pass<'_>) -> Result<()> {
        let params = self.params;
        self.input.gather(pass, params)?;
        if self.builds_kept() {
            build_static(pass, params, Leaves::AtMost(self.statics), |_| Ok(()))?;
        }
        grid::build(pass, params, Kernel::SampleBodies)?;
        // The contacts of a heap cost far more than its sort, so a step spends no dispatches on making the sort quicker.
        let late_merges = if params.has(Params::FINDS_CONTACTS) { 0 } else { bvh::FEW_MERGES };
        let overflow = Leaves::Planned(self.moving());
        Bvh::Overflow.sort(pass, overflow, late_merges)?;
        Bvh::Overflow.enclose(pass, overflow)
    }

    fn find_pairs(&self, pass: &mut Pass<'_>) -> Result<()> {
        let params = self.params;
        // The static bodies come first, so that their pairs are kept if the buffer fills up.
        if self.has_kept() {
            self.search_kept(pass)?;
        }
        pass.assign(Role::LeafFilters, Buffer::Filters);
        Bvh::Overflow.select(pass);
        let with_images = Groups::for_threads(self.moving() + grid::image_capacity(params));
        pass.run(Kernel::GridPairs, Work::BodiesAndImages.groups(params, with_images))?;
        TRAVERSAL.run(pass, 0, EACH_PROBE)
    }

    fn search_kept(&self, pass: &mut Pass<'_>) -> Result<()> {
        let filters = if self.includes_statics() { Buffer::Filters } else { Buffer::KeptFilters };
        let probes = Work::Bodies.groups(self.params, Groups::for_threads(self.moving()));
        pass.assign(Role::LeafFilters, filters);
        Bvh::Kept.select(pass);
        if self.statics <= NEVER_DEFERRED {
            pass.round(1).run(TRAVERSAL.search, probes)
        } else {
            TRAVERSAL.run(pass, 1, probes)
        }
    }
}
