//! The world: bodies in; overlaps, contacts, events and answers to queries out.

mod body;
mod body_set;
mod bounds;
mod candidates;
mod change_log;
mod checksum;
#[cfg(feature = "serde")]
mod damage;
mod flags;
mod full_pass;
mod half_spaces;
mod images;
mod incremental_pass;
mod last_poses;
mod narrow_phase;
mod origin;
mod page;
mod pair_table;
mod poses;
mod proxies;
mod query;
mod rollback;
#[cfg(feature = "serde")]
mod serial;
mod speculation;
mod static_surface;
mod step;
mod stepping;
mod surface_settings;
mod sweep_starts;

use std::sync::Arc;

pub use body::{Body, Body2, Body3, BodyId, Pair};
use body_set::BodySet;
use candidates::Candidates;
use change_log::ChangeLog;
use full_pass::FullPass;
use glam::{DVec3, Vec2, Vec3};
use incremental_pass::IncrementalPass;
use last_poses::LastPoses;
use narrow_phase::Filter;
use poses::StagedPoses;
use proxies::Proxies;
pub use query::{Query, Query2, Query3};
pub use step::{Detail, Step, Step2, Step3};
pub use stepping::{PendingStep, PendingStep2, PendingStep3};
use surface_settings::SurfaceSettings;
use sweep_starts::SweepStarts;

use crate::backend::{Backend, BackendInfo, Dispatcher, unique};
use crate::broad::BroadPhaseDriver;
use crate::error::Result;
use crate::math::{Pose, Vector, check_length, compiled_once};
use crate::query::Posed;
use crate::shape::Shape;
use crate::util::lazy::Lazy;
use crate::util::pair_set::same_body;

/// A set of bodies whose overlaps are found one step at a time.
///
/// A step costs what changed since the last: a body that is not moved is free, and keeps its contacts.
///
/// [`clone`](Clone::clone) saves a world, and [`clone_from`](Self::clone_from) rewinds it to a
/// saved one. With the `serde` feature a world can be stored, and is read back onto
/// [`Backend::auto`].
///
/// # Errors
/// A call that is given a stale handle or a bad pose returns an error that names the body and the
/// field, and leaves the world as it was.
#[doc(alias = "CollisionWorld", alias = "CollisionPipeline")]
pub struct World<V: Vector> {
    /// Tells the steps in flight of this world from those of another.
    identity: u64,
    bodies: BodySet<V>,
    last_poses: LastPoses<V>,
    staged: StagedPoses<V>,
    sweep_starts: SweepStarts<V>,
    /// The sum of the offsets of [`Self::shift_origin`].
    origin: DVec3,
    margin: f32,
    detail: Detail,
    filter: Option<Filter>,
    surfaces: SurfaceSettings,

    proxies: Lazy<Proxies>,
    changes: ChangeLog,
    driver: BroadPhaseDriver,
    /// The memory of steps that have ended.
    spare: Vec<Candidates>,
    full: FullPass<V>,
    incremental: IncrementalPass<V>,

    /// How many steps have begun.
    begun: u64,
    step: Step<V>,
}

/// A [`World`] in 2D.
pub type World2 = World<Vec2>;
/// A [`World`] in 3D.
pub type World3 = World<Vec3>;

impl<V: Vector> World<V> {
    /// An empty world on `backend`.
    ///
    /// # Errors
    /// If a demanded adapter is missing.
    pub fn new(backend: Backend) -> Result<Self> {
        compiled_once!(V, fn(Backend) -> Result<World<V>>, World::empty)(backend)
    }

    fn empty(backend: Backend) -> Result<Self> {
        BroadPhaseDriver::new(backend, V::DIM).map(Self::with_driver)
    }

    fn with_driver(driver: BroadPhaseDriver) -> Self {
        Self {
            identity: unique(),
            bodies: BodySet::default(),
            last_poses: LastPoses::default(),
            staged: StagedPoses::default(),
            sweep_starts: SweepStarts::default(),
            origin: DVec3::ZERO,
            margin: 0.0,
            detail: Detail::default(),
            filter: None,
            surfaces: SurfaceSettings::default(),
            proxies: Lazy::default(),
            changes: ChangeLog::default(),
            driver,
            spare: Vec::new(),
            full: FullPass::default(),
            incremental: IncrementalPass::default(),
            begun: 0,
            step: Step::default(),
        }
    }

    /// The back end that took the last full search. A step in which few bodies changed needs none,
    /// and runs on the CPU.
    pub fn backend(&self) -> &BackendInfo {
        self.driver.dispatcher.info()
    }

    /// Goes on with another back end. Bodies, event state and steps in flight all carry over.
    ///
    /// # Errors
    /// If a demanded adapter is missing. The old back end then stays.
    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        self.driver.dispatcher = Dispatcher::new(backend, V::DIM)?;
        self.invalidate_results();
        Ok(())
    }

    /// See [`Self::set_margin`].
    pub fn margin(&self) -> f32 {
        self.margin
    }

    /// Makes bodies that are at most `margin` apart count as overlapping, so that they have
    /// contacts before they touch. It starts at 0. A body may add [its own](Body::with_margin).
    /// Sensors have no margin.
    ///
    /// # Errors
    /// Unless it is from 0 to 1e17.
    #[doc(alias = "prediction_distance", alias = "speculative_distance")]
    pub fn set_margin(&mut self, margin: f32) -> Result<()> {
        check_length("margin", margin)?;
        if std::mem::replace(&mut self.margin, margin) != margin {
            self.proxies.edit().outdate_all(self.bodies.view());
        }
        Ok(())
    }

    /// See [`Self::set_detail`].
    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// Sets how much is worked out for each overlap. It starts at [`Detail::Manifolds`], which is
    /// everything. Less is quicker.
    pub fn set_detail(&mut self, detail: Detail) {
        if std::mem::replace(&mut self.detail, detail) != detail {
            self.invalidate_results();
        }
    }

    /// Drops each candidate pair for which `keep` is false, before its shapes are tested.
    ///
    /// `keep` gets the pair and the user values of its two bodies, on any thread. It may have state:
    /// every step asks it about every candidate, moved or not.
    #[doc(alias = "filter_contact_pair", alias = "custom_filter")]
    pub fn set_filter(&mut self, keep: impl Fn(Pair, [u64; 2]) -> bool + Send + Sync + 'static) {
        self.filter = Some(Arc::new(keep));
    }

    /// Undoes [`Self::set_filter`].
    pub fn clear_filter(&mut self) {
        self.filter = None;
    }

    /// Keeps two bodies from ever pairing, as the links of a joint should, or lets them again. It ends
    /// when either is removed.
    #[doc(alias = "exclude", alias = "collide_connected", alias = "disable_collision")]
    pub fn set_pair_ignored(&mut self, pair: Pair, is_ignored: bool) -> Result<()> {
        self.bodies.get(pair.a()).and(self.bodies.get(pair.b()))?;
        if pair.a() == pair.b() {
            return Err(same_body(pair.a().index));
        }
        if self.bodies.set_pair_ignored(pair.indices(), is_ignored) {
            for body in pair.indices() {
                self.proxies.edit().stale.insert(body);
            }
        }
        Ok(())
    }

    /// See [`Self::set_pair_ignored`].
    pub fn is_pair_ignored(&self, pair: Pair) -> bool {
        self.contains(pair.a())
            && self.contains(pair.b())
            && self.bodies.view().ignores(pair.indices())
    }

    /// The number of bodies, enabled or not.
    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    /// Whether there is no body.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the handle names a body.
    pub fn contains(&self, body: BodyId) -> bool {
        self.bodies.get(body).is_ok()
    }

    /// Every body's handle, in order.
    pub fn ids(&self) -> impl Iterator<Item = BodyId> {
        let bodies = self.bodies.view();
        (0..)
            .zip(bodies.slots)
            .filter(|(_, slot)| slot.shape.is_some())
            .map(move |(index, _)| bodies.id(index))
    }

    /// A copy of a body.
    pub fn body(&self, body: BodyId) -> Result<Body<V>> {
        self.bodies.body(body)
    }

    /// A body's pose.
    pub fn pose(&self, body: BodyId) -> Result<Pose<V>> {
        self.bodies.get(body).map(|_| self.bodies.view().poses[body.index()])
    }

    /// A body's shape at its pose, for queries on two shapes or a [`Query::cast_shape`].
    pub fn posed(&self, body: BodyId) -> Result<Posed<'_, V>> {
        let (shape, _) = self.bodies.get(body)?;
        Ok(Posed::trusted(shape, self.bodies.view().poses[body.index()]))
    }

    /// A body's user value.
    #[doc(alias = "user_data")]
    pub fn user_value(&self, body: BodyId) -> Result<u64> {
        self.bodies.get(body).map(|_| self.bodies.view().filter_data[body.index()].user_value)
    }

    /// Adds a body.
    pub fn insert(&mut self, body: Body<V>) -> Result<BodyId> {
        compiled_once!(V, fn(&mut World<V>, Body<V>) -> Result<BodyId>, |world, body| {
            let id = world.bodies.insert(body)?;
            world.note_edit(id);
            Ok(id)
        })(self, body)
    }

    /// Takes a body out. Its overlaps end at the next step.
    pub fn remove(&mut self, body: BodyId) -> Result<Body<V>> {
        compiled_once!(V, fn(&mut World<V>, BodyId) -> Result<Body<V>>, |world, body| {
            let removed = world.bodies.remove(body)?;
            world.note_edit(body);
            Ok(removed)
        })(self, body)
    }

    /// Changes anything about a body, and keeps its handle. A new pose counts as a teleport.
    pub fn replace(&mut self, body: BodyId, new: Body<V>) -> Result<()> {
        let pose = self.pose(body)?;
        new.check().map_err(|error| error.of("body", body.index()))?;
        if pose != new.pose {
            self.teleport(body, new.pose)?;
        }
        self.edit(body, |_| new)
    }

    /// Gives a body another shape.
    pub fn set_shape(&mut self, body: BodyId, shape: &Shape<V>) -> Result<()> {
        self.edit(body, |old| Body { shape: shape.clone(), ..old })
    }

    /// Switches a body on or off; see [`Body::with_enabled`].
    pub fn set_enabled(&mut self, body: BodyId, is_enabled: bool) -> Result<()> {
        self.edit(body, |old| old.with_enabled(is_enabled))
    }

    /// Sets the layers that a body is on.
    pub fn set_layers(&mut self, body: BodyId, layers: u32) -> Result<()> {
        self.edit(body, |old| old.with_layers(layers))
    }

    /// Sets the layers that a body pairs with.
    pub fn set_mask(&mut self, body: BodyId, mask: u32) -> Result<()> {
        self.edit(body, |old| old.with_mask(mask))
    }

    /// Moves a body to another space; see [`Body::with_space`].
    pub fn set_space(&mut self, body: BodyId, space: impl Into<Option<u32>>) -> Result<()> {
        self.edit(body, |old| old.with_space(space))
    }

    /// Makes a body static or not; see [`Body::with_static`].
    ///
    /// ```
    /// use jostle::{Backend, Body, Shape2, World2};
    ///
    /// let mut world = World2::new(Backend::cpu())?;
    /// let brick = Shape2::sphere(0.5)?;
    /// world.insert(Body::new(&brick).with_static(true))?;
    /// let loose = world.insert(Body::new(&brick))?;
    /// assert_eq!(world.step()?.began().len(), 1);
    /// world.set_static(loose, true)?;
    /// assert_eq!(world.step()?.ended().len(), 1);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "set_body_type", alias = "set_fixed")]
    pub fn set_static(&mut self, body: BodyId, is_static: bool) -> Result<()> {
        self.edit(body, |old| old.with_static(is_static))
    }

    /// Makes a body a sensor or not; see [`Body::with_sensor`].
    pub fn set_sensor(&mut self, body: BodyId, is_sensor: bool) -> Result<()> {
        self.edit(body, |old| old.with_sensor(is_sensor))
    }

    /// Makes a body fast or not; see [`Body::with_fast`]. Its moves are swept from here on.
    pub fn set_fast(&mut self, body: BodyId, is_fast: bool) -> Result<()> {
        self.edit(body, |old| old.with_fast(is_fast))
    }

    /// Gives a body another owner, or none; see [`Body::with_owner`].
    pub fn set_owner(&mut self, body: BodyId, owner: impl Into<Option<u32>>) -> Result<()> {
        self.edit(body, |old| old.with_owner(owner))
    }

    /// Sets a body's own margin; see [`Body::with_margin`].
    pub fn set_body_margin(&mut self, body: BodyId, margin: f32) -> Result<()> {
        self.edit(body, |old| old.with_margin(margin))
    }

    /// Makes the next step test every pair again.
    fn invalidate_results(&mut self) {
        self.changes.restart(self.begun + 1);
    }

    fn edit(&mut self, body: BodyId, change: impl FnOnce(Body<V>) -> Body<V>) -> Result<()> {
        let changed = change(self.bodies.body(body)?);
        changed.check().map_err(|error| error.of("body", body.index()))?;
        compiled_once!(V, fn(&mut World<V>, BodyId, Body<V>), |world, id, body| {
            world.bodies.set(id, body);
            world.note_edit(id);
        })(self, body, changed);
        Ok(())
    }

    /// Takes note of a body that was inserted, removed or edited.
    fn note_edit(&mut self, body: BodyId) {
        self.last_poses.reset(self.bodies.view(), body.index);

        self.proxies.edit().reclassify(self.bodies.view(), body.index);
        if !self.bodies.view().slots[body.index()].is_swept() {
            self.sweep_starts.forget(body.index);
        }
    }
}

impl<V: Vector> std::fmt::Debug for World<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("bodies", &self.len())
            .field("backend", self.backend())
            .finish_non_exhaustive()
    }
}
