//! The collisions within a mesh whose vertices live on the device.

use std::marker::PhantomData;

use glam::{Vec2, Vec3};

use super::column::{FIRST, Field, Rows, SECOND};
use super::{Column, GpuSoftContacts};
use crate::error::Result;
use crate::gpu::{Gpu, Params, Recorder, record_elements, upload_elements};
use crate::math::{Vector, check_length};
use crate::protocol::proxy::{ElementLayout, ElementQuery};
use crate::soft::SoftMesh;

/// A [`SoftMesh`] whose queries are recorded into the host's encoder, and read the host's vertex buffers.
///
/// They work in single precision, and still never miss a pair or give a late time. A vertex with a value that is
/// not finite, or is over 1e17, is counted in the header and may not move. Its elements are left out.
#[derive(Debug)]
#[doc(alias("cloth", "soft_body", "self_collision"))]
pub struct GpuSoftMesh<V: Vector> {
    recorder: Recorder,
    layout: ElementLayout,
    dimension: PhantomData<V>,
}

/// A [`GpuSoftMesh`] in 2D.
pub type GpuSoftMesh2 = GpuSoftMesh<Vec2>;
/// A [`GpuSoftMesh`] in 3D.
pub type GpuSoftMesh3 = GpuSoftMesh<Vec3>;

impl<V: Vector> GpuSoftMesh<V> {
    /// Uploads the elements of `mesh`, with the layers and the ignored vertices that it has now.
    ///
    /// # Errors
    /// If it has more vertices, edges and triangles than [`Gpu::max_bodies`], or the device fails.
    pub fn new(gpu: &Gpu, mesh: &SoftMesh<V>) -> Result<Self> {
        let table = mesh.table()?;
        let mut recorder = Recorder::new(gpu)?;
        upload_elements(&mut recorder, &table)?;
        Ok(Self { recorder, layout: table.layout, dimension: PhantomData })
    }

    /// Records a search for the pairs of elements that are within `distance` of each other. The
    /// [safe motion](GpuSoftContacts::safe_motion) is then each vertex's safe radius, which is at most 0.45 of that
    /// distance.
    ///
    /// # Errors
    /// If a buffer has the wrong size or usage, `distance` is not from 0 to 1e17, or the device fails.
    #[doc(alias = "safe_radii")]
    pub fn record_proximity(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        positions: Column<'_, V>,
        distance: f32,
        contacts: &mut GpuSoftContacts,
    ) -> Result<()> {
        check_length("distance", distance)?;
        let ends = [positions.field("positions"); 2];
        self.record(encoder, ends, ElementQuery::Proximity { distance }, contacts)
    }

    /// Records a search for the pairs that come within `thickness` of each other, as each vertex moves straight from
    /// `start` to `end`. At its time a pair is within the thickness plus 10⁻² of the mean edge. The
    /// [safe motion](GpuSoftContacts::safe_motion) is then the safe step.
    ///
    /// # Errors
    /// As [`Self::record_proximity`].
    #[doc(alias = "safe_step")]
    pub fn record_collisions(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        start: Column<'_, V>,
        end: Column<'_, V>,
        thickness: f32,
        contacts: &mut GpuSoftContacts,
    ) -> Result<()> {
        check_length("thickness", thickness)?;
        let ends = [start.field("start"), end.field("end")];
        self.record(encoder, ends, ElementQuery::Collisions { thickness }, contacts)
    }

    /// Records a search for the edges that pass through triangles, or in 2D through each other. An edge whose end is
    /// within rounding of the other element only touches it, and is left out. The
    /// [safe motion](GpuSoftContacts::safe_motion) is then 0 for each vertex of a crossing, and 1 for the rest.
    ///
    /// # Errors
    /// If the buffer has the wrong size or usage, or the device fails.
    pub fn record_crossings(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        positions: Column<'_, V>,
        contacts: &mut GpuSoftContacts,
    ) -> Result<()> {
        self.record(encoder, [positions.field("positions"); 2], ElementQuery::Crossings, contacts)
    }

    fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        [start, end]: [Field<'_>; 2],
        query: ElementQuery,
        contacts: &mut GpuSoftContacts,
    ) -> Result<()> {
        contacts.results.check_device("contacts", &self.recorder)?;
        let rows = Rows::new(self.layout.vertices as usize).with(FIRST, start).with(SECOND, end);
        let params = Params::for_elements(V::DIM, self.layout, query);
        let (columns, params) = rows.bind(&self.recorder.gpu, params)?;
        let params = contacts.plan(params);
        contacts.results.record(
            &mut self.recorder,
            encoder,
            params,
            |recorder, encoder, params, output| {
                record_elements(recorder, encoder, params, &columns, output)
            },
        )
    }
}
