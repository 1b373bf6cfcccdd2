//! The whole step on the device.

use glam::{Vec2, Vec3};

use super::column::bind_all;
use super::ray_batch::RayBatch;
use super::shapes::Shapes;
use super::topology::Topology;
use super::{BodySource, GpuContacts, GpuHits, RaySource};
use crate::error::{Error, Result};
use crate::gpu::{Buffers, Filter, Gpu, Input, Params, PoseRow, Recorder, Stamp};
use crate::gpu::{record_contacts, record_lists, record_pairs, record_static};
use crate::gpu::{record_ray_targets, record_rays};
use crate::math::{Period, Period3, Space, Vector, check_length};
use crate::shape::Shape;
use crate::world::Body;

/// Shapes and a static level on the device, for the contacts and rays of bodies in the host's buffers.
///
/// It decides in single precision, so unlike a [`World`](crate::World)'s, its answers may differ from
/// one device to another. The level's bodies are numbered after the moving ones: with `count` of those,
/// body `i` of the level is `count + i`.
#[derive(Debug)]
pub struct GpuWorld<V: Vector> {
    pub(super) recorder: Recorder,
    pub(super) batch: Option<RayBatch>,
    shapes: Shapes<V>,
    margin: f32,
    topology: Topology,
    /// The number of the level's bodies, and the stamp and period of its recording.
    level: Option<(usize, Stamp, Period3)>,
}

/// A [`GpuWorld`] in 2D.
pub type GpuWorld2 = GpuWorld<Vec2>;
/// A [`GpuWorld`] in 3D.
pub type GpuWorld3 = GpuWorld<Vec3>;

impl<V: Vector> GpuWorld<V> {
    /// A world with no level, whose moving bodies have these shapes; see [`Self::set_shapes`].
    ///
    /// # Errors
    /// As [`Self::set_shapes`].
    pub fn new(gpu: &Gpu, shapes: &[Shape<V>]) -> Result<Self> {
        let (mut recorder, topology) = (Recorder::new(gpu)?, Topology::default());
        recorder.fit::<PoseRow>("level", 0)?;
        let mut world = Self {
            recorder,
            batch: None,
            shapes: Shapes::default(),
            margin: 0.0,
            topology,
            level: None,
        };
        world.set_shapes(shapes)?;
        Ok(world)
    }

    /// Uploads the shapes that moving bodies name by index. They may be spheres, capsules, boxes,
    /// cylinders, cones, hulls, polygons, and compounds of them.
    ///
    /// # Errors
    /// If a shape is of another kind, they and the level's are too large for one binding, or the device
    /// fails.
    pub fn set_shapes(&mut self, shapes: &[Shape<V>]) -> Result<()> {
        self.shapes.set_moving(&mut self.recorder, shapes)
    }

    /// The distance up to which bodies have contacts. The default is 0.
    ///
    /// # Errors
    /// Unless it is from 0 to 1e17.
    pub fn set_margin(&mut self, margin: f32) -> Result<()> {
        check_length("margin", margin).map(|()| self.margin = margin.abs())
    }

    /// As [`World::set_period`](crate::World::set_period), but a body that is too wide is left out and
    /// counted in the header. Record the level after it.
    pub fn set_period(&mut self, period: Period<V>) {
        self.topology.period = period.to_3d();
    }

    /// Keeps these pairs of bodies from having contacts, in place of any given before.
    ///
    /// # Errors
    /// If a pair names one body twice, they are too many for one binding, or the device fails.
    pub fn set_ignored(&mut self, pairs: &[[u32; 2]]) -> Result<()> {
        self.topology.set_ignored(&mut self.recorder, pairs)
    }

    /// Records a static level for all that is recorded after it, in place of the last. Its shapes may
    /// also be meshes, height fields, polylines and half-spaces. Its bodies act as one surface, and
    /// have no contacts with each other.
    ///
    /// A body's shape, pose, layers, mask, space and whether it is enabled are all that counts. Shapes
    /// that the last level had are not built again, so moving, adding or removing a body costs little.
    ///
    /// # Errors
    /// If a pose is invalid, a shape is custom, a solid mesh, a compound with a height field, or curved
    /// and scaled unevenly, a half-space slopes along an axis that repeats, the shapes are too large for
    /// one binding, or the device fails.
    pub fn record_level(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &[Body<V>],
    ) -> Result<()> {
        let (recorder, period) = (&mut self.recorder, self.topology.period);
        recorder.gpu.check_bodies(bodies.len())?;
        for (index, body) in bodies.iter().enumerate() {
            let normal = body.shape().at(body.pose()).map(|posed| posed.plane_normal());
            let checked = normal.and_then(|normal| period.check_plane(normal.unwrap_or_default()));
            checked.map_err(|error| error.of("body", index))?;
        }
        let shapes = self.shapes.set_level(recorder, bodies.iter().map(Body::shape))?;
        let pose = |(body, shape): (&Body<V>, u32)| PoseRow {
            position: body.pose().position().to_vec3(),
            shape,
            rotation: body.pose().quat().as_quat().to_array(),
        };
        let filter = |body: &Body<V>| Filter {
            layers: body.layers() * u32::from(body.is_enabled()),
            mask: body.mask(),
            owner: 0,
            space: Space::new(body.space()),
        };
        let params = Params { flags: Params::ARE_STATIC, ..Params::new(V::DIM, bodies.len()) }
            .with_period(period)
            .with_spaces(bodies.iter().any(|body| body.space().is_some()));
        self.level = (!bodies.is_empty()).then_some((bodies.len(), params.serial, period));
        recorder.upload("level", &bodies.iter().zip(shapes).map(pose).collect::<Vec<_>>())?;
        recorder.upload("kept filters", &bodies.iter().map(filter).collect::<Vec<_>>())?;
        recorder.start_in_encoder(encoder, &params)?;
        record_static(recorder, encoder, &params, Input::Level)
    }

    /// Records the bounds, pairs and contacts of the bodies as they are at this point of `encoder`. It
    /// can be recorded any number of times before one submit.
    ///
    /// # Errors
    /// If a buffer has the wrong size or usage, there are too many bodies, the level is of another period, or
    /// the device fails.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodySource<'_, V>,
        contacts: &mut GpuContacts,
    ) -> Result<()> {
        contacts.results.check_device("contacts", &self.recorder)?;
        let (columns, params) = self.bind(bodies)?;
        let needs = self.shapes.needs;
        let has_lists = contacts.has_lists;
        let mut params = self.topology.ignoring(&self.recorder, params)?;
        if self.level.is_some_and(|(count, ..)| count > 1) {
            params.flags |= Params::JOINS_LEVEL;
        }
        let params = contacts.plan(Params { margin: self.margin, ..params }, needs);
        contacts.results.record(
            &mut self.recorder,
            encoder,
            params,
            |recorder, encoder, params, output| {
                record_pairs(recorder, encoder, params, Input::Poses(&columns), output)?;
                record_contacts(recorder, encoder, params, needs, output)?;
                if has_lists { record_lists(recorder, encoder, params, output) } else { Ok(()) }
            },
        )
    }

    /// Records the first hit of each ray, on the level or on the bodies as they are at this point of
    /// `encoder`. Each call sorts the bodies, so cast many rays in one.
    ///
    /// # Errors
    /// As [`Self::record`], and if there are too many rays.
    pub fn record_rays(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &BodySource<'_, V>,
        rays: &RaySource<'_, V>,
        hits: &mut GpuHits,
    ) -> Result<()> {
        hits.results.check_device("hits", &self.recorder)?;
        self.recorder.gpu.check_rays(rays.count)?;
        if let Some(length) = rays.fields[2].uniform_length().filter(|it| it.is_nan() || *it < 0.0)
        {
            return Err(Error::invalid("max_distances", length, "use 0 or more"));
        }
        let (body_columns, of_bodies) = self.bind(bodies)?;
        let (ray_columns, columns) =
            bind_all((&rays.fields, &rays.spaces), &self.recorder, rays.count)?;
        let of_bodies = Params { flags: Params::ARE_STATIC, ..of_bodies };
        let of_rays =
            Params { columns, flags: Params::CASTS_RAYS, agents: rays.count as u32, ..of_bodies }
                .with_spaces(rays.spaces.has_spaces());
        self.recorder.start_in_encoder(encoder, &of_bodies)?;
        record_ray_targets(&mut self.recorder, encoder, &of_bodies, &body_columns)?;
        hits.results.record(
            &mut self.recorder,
            encoder,
            of_rays,
            |recorder, encoder, params, output| {
                record_rays(recorder, encoder, params, &ray_columns, output)
            },
        )
    }

    fn bind(&mut self, bodies: &BodySource<'_, V>) -> Result<(Buffers, Params)> {
        let (count, period) = (bodies.count, self.topology.period);
        let (in_level, kept, of_level) = self.level.unwrap_or((0, Stamp::NONE, period));
        self.topology.check_kept(of_level, "record_level")?;
        self.recorder.gpu.check_bodies(count.saturating_add(in_level))?;
        if V::DIM == 2 && bodies.fields[1].uniform_length().is_some_and(|angle| angle != 0.0) {
            return Err(Error::invalid("rotations", "one number", "give a column of a buffer"));
        }
        let (buffers, columns) = bind_all((&bodies.fields, &bodies.spaces), &self.recorder, count)?;
        self.recorder.fit::<PoseRow>("poses", count)?;
        let (first_static, shapes) = (count as u32, self.shapes.moving_count());
        let params = Params { kept, columns, first_static, shapes, ..Params::new(V::DIM, count) };
        Ok((buffers, params.with_period(period).with_spaces(bodies.spaces.has_spaces())))
    }
}
