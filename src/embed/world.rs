//! The whole step on the device.

use glam::{Vec2, Vec3};

use super::column::{FIRST, Rows};
use super::ray_batch::RayBatch;
use super::topology::Topology;
use super::{BodySource, Column, GpuContacts, LEVEL};
use crate::error::{Error, Result};
use crate::gpu::{
    Buffer, Columns, Gpu, Input, Kernel, LevelBody, Params, PoseRow, Recorder, Stamp, Store,
};
use crate::gpu::{
    allocate_contacts, check_tree, record_contacts, record_level, record_lists, record_pairs,
    upload_level,
};
use crate::math::{Period, Period3, Space, Vector, check_length};
use crate::shape::Shape;
use crate::world::Body;

/// Shapes and a static level on the device, for the contacts of bodies in the host's buffers, and for queries.
///
/// It decides in single precision, so unlike a [`World`](crate::World)'s, its answers may differ from
/// one device to another. Moving bodies are numbered by their rows, and body `i` of the level is [`LEVEL`]` + i`.
#[derive(Debug)]
pub struct GpuWorld<V: Vector> {
    pub(super) recorder: Recorder,
    pub(super) ray_batch: Option<RayBatch>,
    /// The moving bodies that the device has taken in, until their shapes or the period change.
    pub(super) recorded: Option<Recorded>,
    shapes: Store<V>,
    margin: f32,
    topology: Topology,
    level: Option<Level>,
}

/// The last recording of a level that has bodies.
#[derive(Clone, Copy, Debug)]
struct Level {
    bodies: usize,
    stamp: Stamp,
    period: Period3,
}

#[derive(Clone, Copy, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "a world has one, and a box would allocate in each step"
)]
pub(super) enum Recorded {
    /// A step with these parameters has gathered them. They have no tree for queries yet.
    Step(Params),
    /// They are in the tree that has this stamp.
    Tree(Stamp),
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
        let mut recorder = Recorder::new(gpu)?;
        recorder.renew(Buffer::LevelTree, 0)?;
        recorder.renew(Buffer::QueryCounts, 0)?;
        let mut world = Self {
            recorder,
            ray_batch: None,
            recorded: None,
            shapes: Store::default(),
            margin: 0.0,
            topology: Topology::default(),
            level: None,
        };
        world.set_shapes(shapes)?;
        Ok(world)
    }

    /// Sets the shapes that moving bodies name by index, and uploads those that are new. They may be of any kind that
    /// [the level](Self::record_level) takes, but for height fields and half-spaces.
    ///
    /// # Errors
    /// If a shape is of another kind, they and the level's are too large for one binding, or the device
    /// fails.
    pub fn set_shapes(&mut self, shapes: &[Shape<V>]) -> Result<()> {
        self.shapes.set_moving(&mut self.recorder, shapes)?;
        self.recorded = None;
        Ok(())
    }

    /// Records new vertices, from the host's buffer, for the mesh or polyline with this index among the moving shapes.
    /// There must be as many as it was made with. It keeps them for as long as it stays at that index.
    ///
    /// Its tree is refitted, so searches slow down once triangles are far from their old neighbours. A solid mesh must
    /// stay closed.
    ///
    /// # Errors
    /// If the shape is of another kind or is scaled, the buffer has the wrong size or usage, or the device fails.
    #[doc(alias("refit", "deform", "skinning"))]
    pub fn record_vertices(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        shape: usize,
        vertices: Column<'_, V>,
    ) -> Result<()> {
        let refit = self.shapes.refit_of(&mut self.recorder, shape)?;
        let params = Params {
            refitted_shape: shape as u32,
            agents: refit.vertices as u32,
            ..Params::new(V::DIM, 0)
        };
        let rows = Rows::new(refit.vertices).with(FIRST, vertices.field("vertices"));
        let (columns, params) = rows.bind(&self.recorder.gpu, self.shapes.describe(params))?;
        self.recorded = None;
        refit.record(&mut self.recorder, encoder, &params, &columns)
    }

    /// The distance up to which bodies have contacts. The default is 0.
    ///
    /// # Errors
    /// Unless it is from 0 to 1e17.
    pub fn set_margin(&mut self, margin: f32) -> Result<()> {
        check_length("margin", margin)?;
        self.margin = margin.abs();
        Ok(())
    }

    /// As [`World::set_period`](crate::World::set_period), but a moving body that is too wide is left out and
    /// counted in the header. Record the level after it.
    pub fn set_period(&mut self, period: Period<V>) {
        self.topology.period = period.to_3d();
        self.recorded = None;
    }

    /// Keeps these pairs of bodies from having contacts, in place of any given before.
    ///
    /// # Errors
    /// If a pair names one body twice, they are too many for one binding, or the device fails.
    pub fn set_ignored(&mut self, pairs: &[[u32; 2]]) -> Result<()> {
        self.topology.set_ignored(&mut self.recorder, pairs)
    }

    /// Records a static level for all that is recorded after it, in place of the last. Its bodies act as one surface,
    /// and have no contacts with each other.
    ///
    /// A body's shape, pose, layers, mask, owner, space and whether it is enabled are all that counts. Only new shapes
    /// are uploaded, and of an edited height field only the tiles that changed, so a change to the level costs little.
    ///
    /// # Errors
    /// If a pose is invalid, a shape is custom, a compound with a height field, or curved and scaled unevenly, a body
    /// is too wide for the period, a half-space slopes along an axis that repeats, the shapes are too large for one
    /// binding, or the device fails.
    pub fn record_level(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bodies: &[Body<V>],
    ) -> Result<()> {
        let period = self.topology.period;
        check_tree(&self.recorder, bodies.len())?;
        let in_own_dimension = Period::trusted(period.lengths());
        let level_bodies: Vec<_> = bodies.iter().map(level_body).collect();
        upload_level(&mut self.recorder, &mut self.shapes, &level_bodies, in_own_dimension)?;
        let params = Params { flags: Params::ARE_STATIC, ..Params::new(V::DIM, bodies.len()) }
            .with_period(period)
            .with_spaces(bodies.iter().any(|body| body.space().is_some()));
        let params = self.shapes.describe(params);
        let level = Level { bodies: bodies.len(), stamp: params.serial, period };
        self.level = (!bodies.is_empty()).then_some(level);
        self.recorder.start_in_encoder(encoder, &params)?;
        record_level(&mut self.recorder, encoder, &params)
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
        if bodies.is_recorded {
            return Err(Error::invalid("bodies", "`recorded`", "give a step the bodies' columns"));
        }
        let (columns, params) = self.bind(bodies)?;
        let needs = self.shapes.needs();
        let in_level = self.bodies_in_level();
        let params = self.topology.ignoring(&self.recorder, params)?;
        let params = needs.plan(Params { margin: self.margin, ..params }, in_level);
        let params = contacts.plan(params, needs)?;
        let lists = contacts.lists;
        contacts.results.record(
            &mut self.recorder,
            encoder,
            params,
            |recorder, encoder, params, output| {
                allocate_contacts(recorder, params, output)?;
                append_level_poses(recorder, encoder, params, in_level);
                record_pairs(recorder, encoder, params, Input::Poses(&columns), in_level, output)?;
                record_contacts(recorder, encoder, params, needs, output)?;
                record_lists(recorder, encoder, params, lists, output)
            },
        )?;
        self.recorded = Some(Recorded::Step(params));
        Ok(())
    }

    /// A job that compiles all that this world can need for such bodies, so that no frame waits for a compiler. Run it
    /// on another thread, or behind a loading screen.
    ///
    /// That covers steps, queries, any shapes, spaces and pairs to ignore. It is for the period that the world has now,
    /// and for height fields only if its level has one now. Every world on the same [`Gpu`] shares the result.
    ///
    /// On a software adapter the job submits empty work to the queue, as the driver compiles only then.
    #[doc(alias("warm_up", "precompile"))]
    pub fn preparation(
        &self,
        bodies: &BodySource<'_, V>,
    ) -> impl FnOnce() -> Result<()> + wgpu::WasmNotSend + use<V> {
        let gpu = self.recorder.gpu.clone();
        let params = self.shapes.describe(Params::default().with_period(self.topology.period));
        let variant = params.with_variant(Params::HAS_SIZES, bodies.has_sizes()).variant;
        move || gpu.prepare(pipelines_for(variant))
    }

    fn bodies_in_level(&self) -> usize {
        self.level.map_or(0, |level| level.bodies)
    }

    /// Adds the period, the level and the shapes to `params`, as they are now.
    pub(super) fn in_scene(&self, params: Params) -> Result<Params> {
        let period = self.topology.period;
        self.topology
            .check_kept(self.level.map_or(period, |level| level.period), "record_level")?;
        let kept = self.level.map_or(Stamp::NONE, |level| level.stamp);
        Ok(self.shapes.describe(Params { kept, first_static: LEVEL, ..params }.with_period(period)))
    }

    /// Checks the bodies and allocates their poses. Returns their buffers, and the parameters of a new recording.
    pub(super) fn bind(&mut self, bodies: &BodySource<'_, V>) -> Result<(Columns, Params)> {
        let count = bodies.rows.count;
        let has_sizes = bodies.has_sizes();
        self.recorder.gpu.check_bodies(count)?;
        let posed = count + self.bodies_in_level();
        // A scale and a margin take half as many bytes as a pose.
        let pose_rows = posed + if has_sizes { count.div_ceil(2) } else { 0 };
        self.recorder.gpu.check_bodies(pose_rows)?;
        bodies.check()?;
        let params = Params {
            first_level_pose: 2 * count as u32,
            first_size: 2 * posed as u32,
            ..Params::new(V::DIM, count)
        }
        .with_flag(Params::FOLLOWS_LIVE, bodies.rows.has_live_count())
        .with_spaces(bodies.rows.has_spaces())
        .with_variant(Params::HAS_SIZES, has_sizes);
        let bound = bodies.rows.bind(&self.recorder.gpu, self.in_scene(params)?)?;
        self.recorded = None;
        self.recorder.allocate::<PoseRow>(Buffer::Poses, pose_rows)?;
        Ok(bound)
    }
}

fn level_body<V: Vector>(body: &Body<V>) -> LevelBody<'_, V> {
    LevelBody {
        shape: body.shape(),
        pose: body.pose(),
        layers: body.layers(),
        mask: body.mask(),
        owner: body.owner(),
        space: Space::new(body.space()),
        is_enabled: body.is_enabled(),
    }
}

/// Copies the level's poses to follow the moving bodies', as the narrow phase has one binding for them all.
fn append_level_poses(
    recorder: &Recorder,
    encoder: &mut wgpu::CommandEncoder,
    params: &Params,
    in_level: usize,
) {
    if in_level > 0 {
        let after_moving = (Buffer::Poses, params.rows as usize * size_of::<PoseRow>());
        let bytes = in_level * size_of::<PoseRow>();
        recorder.buffers.copy(encoder, (Buffer::LevelPoses, 0), after_moving, bytes);
    }
}

/// Every kernel of a world in this variant, with and without spaces and pairs to ignore.
fn pipelines_for(variant: u32) -> impl Iterator<Item = (Kernel, u32)> {
    let optional = [0, Params::HAS_SPACES, Params::IGNORES, Params::HAS_SPACES | Params::IGNORES];
    let variants = optional.map(|bits| variant | bits);
    let of_moving = variants.into_iter().flat_map(|variant| {
        let kernels = Kernel::ALL.iter().filter(|kernel| kernel.is_for_worlds());
        kernels.map(move |&kernel| (kernel, variant))
    });
    // A level's bodies have no scales or margins, so its tree is fitted by a variant without them.
    let of_level = variants.map(|variant| (Kernel::FitTiles, variant & !Params::HAS_SIZES));
    of_moving.chain(of_level)
}
