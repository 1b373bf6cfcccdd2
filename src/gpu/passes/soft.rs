//! The search among the elements of a mesh that deforms, and its decisions.

use super::bvh::{self, Bvh, Leaves, Traversal};
use super::columns::Columns;
use super::counts::{self, EACH_PROBE, EACH_RESULT};
use super::output::Output;
use super::scan;
use crate::error::Result;
use crate::gpu::body::PackedBody;
use crate::gpu::device::kernels::Kernel;
use crate::gpu::device::names::{Buffer, Role};
use crate::gpu::device::recorder::{GROUP, Groups, Recorder};
use crate::gpu::params::Params;
use crate::protocol::proxy::{ElementLayout, ElementQuery, ElementTable};
use crate::stats::Stage;

/// `JostleSoftContact`.
pub(crate) type SoftContactRow = [u32; 16];
type PathRow = [u32; 8];

/// The most lists that one contact is in.
const CORNERS: u32 = 4;
const TRAVERSAL: Traversal =
    Traversal { search: Kernel::SearchElements, resume: Kernel::ResumeElements };

impl Params {
    /// The parameters of a new recording of one query on a soft mesh.
    pub(crate) fn for_elements(dim: usize, layout: ElementLayout, query: ElementQuery) -> Self {
        let (flag, margin) = match query {
            ElementQuery::Proximity { distance } => (0, distance),
            ElementQuery::Collisions { thickness } => (Self::FINDS_COLLISIONS, thickness),
            ElementQuery::Crossings => (Self::FINDS_CROSSINGS, 0.0),
        };
        let params = Self {
            flags: Self::ARE_ELEMENTS | flag,
            // The table of vertices to ignore follows two rows for each element.
            rows: 2 * layout.elements,
            agents: layout.vertices,
            margin,
            first_loose_point: layout.first_loose_point,
            first_loose_edge: layout.first_loose_edge,
            first_side: layout.first_side,
            ..Self::new(dim, layout.elements as usize)
        };
        params.with_spaces(true).with_ignored(layout.ignored_slots as usize)
    }
}

pub(crate) fn upload_elements(recorder: &mut Recorder, table: &ElementTable) -> Result<()> {
    // An element takes two rows, and so do four slots of the table of vertices to ignore.
    let count = table.rows.len().div_ceil(2);
    recorder.gpu.check_binding::<[[u32; 4]; 2]>(count, "vertices, edges and triangles")?;
    recorder.upload(Buffer::Geometry, &table.rows)
}

/// Records the search of the vertices in `columns`. If `params` asks for contacts, it goes on to those and their lists.
pub(crate) fn record_elements(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: &Columns,
    output: &mut Output,
) -> Result<()> {
    record_search(recorder, encoder, params, columns, output)?;
    if params.has(Params::FINDS_CONTACTS) {
        record_decisions(recorder, encoder, params, output)?;
    }
    Ok(())
}

fn record_search(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    columns: &Columns,
    output: &mut Output,
) -> Result<()> {
    let elements = params.bodies as usize;
    let vertices = params.agents as usize;
    recorder.allocate::<PathRow>(Buffer::Paths, vertices)?;
    recorder.allocate::<PackedBody>(Buffer::Bodies, elements)?;
    recorder.allocate::<PackedBody>(Buffer::Sorted, elements)?;
    recorder.allocate::<f32>(Buffer::TileSums, elements.div_ceil(GROUP))?;
    bvh::allocate(recorder, Buffer::OverflowNodes, elements)?;
    recorder.allocate_in::<f32>(&mut output.buffers, Buffer::SafeMotion, 1 + vertices)?;
    counts::clear(recorder, encoder, Buffer::GridCounts);
    output.begin(recorder, encoder, params)?;
    columns.begin(recorder, encoder, params)?;

    // There is no grid, so all the elements go in the BVH that otherwise holds its overflow.
    output.pass_without_header(recorder, encoder, Stage::Order, |pass| {
        columns.run(pass, Kernel::TakeVertices, Groups::for_threads(vertices.max(1)))?;
        pass.run(Kernel::BoundElements, Groups::for_threads(elements))?;
        pass.assign(Role::LeafFilters, Buffer::Geometry);
        Bvh::Overflow.sort(pass, Leaves::AtMost(elements), bvh::MANY_MERGES)?;
        Bvh::Overflow.enclose(pass, Leaves::AtMost(elements))
    })?;
    output.pass(recorder, encoder, Stage::Search, |pass| {
        TRAVERSAL.run(pass, 0, Groups::for_threads(elements))
    })
}

fn record_decisions(
    recorder: &mut Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    output: &mut Output,
) -> Result<()> {
    let capacity = params.contact_capacity;
    recorder.allocate_in::<SoftContactRow>(
        &mut output.buffers,
        Buffer::Contacts,
        capacity as usize,
    )?;
    output.pass(recorder, encoder, Stage::Narrow, |pass| {
        pass.run(Kernel::PlanDecisions, Groups::ONE)?;
        pass.assign(Role::Filters, Buffer::Geometry).run(Kernel::Decide, EACH_PROBE)
    })?;

    output.begin_lists(recorder, encoder, params.agents, CORNERS * capacity)?;
    output.pass(recorder, encoder, Stage::Lists, |pass| {
        pass.round(0).run(Kernel::ListSoftContacts, EACH_RESULT)?;
        scan::run(pass, Buffer::Offsets, scan::groups(params.agents as usize + 1))?;
        pass.round(1).run(Kernel::ListSoftContacts, EACH_RESULT)
    })
}
