//! Rays, casts and other questions about a world as it stands.

mod casts;
mod search;

use glam::{DVec3, Vec2, Vec3};

use self::search::Path;
use super::body_set::Bodies;
use super::flags::Flag;
use super::last_poses::LastPoses;
use super::proxies::Proxies;
use super::{BodyId, Pair, World};
use crate::error::{Error, Result};
use crate::math::tolerance::WIDEN_LIMIT;
use crate::math::{Aabb, Aabb3, Period, Pose, Space, Vector, check_point, compiled_once, widen};
use crate::query::{Contact, Posed};
use crate::shape::Shape;
use crate::util::threads;

/// Questions about a world's true shapes at their current poses, answered on the CPU.
///
/// Rays, casts and [`nearest`](Self::nearest) pass through sensors, unless
/// [`with_sensors`](Self::with_sensors) asks for them. The world's margin and filter play no part.
/// Lists are in order of body, and of bodies that tie the lowest wins. In space that repeats, an
/// answer is given at the image that was met, and a ray goes through at most 64 periods.
///
/// ```
/// use jostle::{Backend, Body, Ray, Shape3, World3, glam::Vec3};
///
/// let mut world = World3::new(Backend::cpu())?;
/// let ball = Shape3::sphere(0.5)?;
/// let player = world.insert(Body::new(&ball))?;
/// let enemy = world.insert(Body::new(&ball).at(Vec3::X * 4.0))?;
/// let shot = Ray::new(Vec3::ZERO, Vec3::X, 100.0)?;
/// let (body, hit) = world.query().excluding(&[player]).cast_ray(&shot).unwrap();
/// assert_eq!((body, hit.distance()), (enemy, 3.5));
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "ask it something"]
pub struct Query<'a, V: Vector> {
    proxies: &'a Proxies,
    last_poses: &'a LastPoses<V>,
    origin: &'a DVec3,
    bodies: Bodies<'a, V>,
    mask: u32,
    space: Space,
    excluded: &'a [BodyId],
    predicate: Option<&'a (dyn Fn(BodyId) -> bool + Sync)>,
    /// `None` leaves it to each kind of question.
    sees_sensors: Option<bool>,
    is_seamless: bool,
}

/// A [`Query`] in 2D.
pub type Query2<'a> = Query<'a, Vec2>;
/// A [`Query`] in 3D.
pub type Query3<'a> = Query<'a, Vec3>;

impl<V: Vector> World<V> {
    /// Starts a query of every enabled body. The first after a change updates the trees, and the
    /// next step need not.
    pub fn query(&self) -> Query<'_, V> {
        compiled_once!(V, fn(&World<V>) -> Query<V>, |world| {
            let bodies = world.bodies.view();
            let proxies = world.proxies.get(|proxies| {
                proxies.refresh(bodies, &world.sweep_starts, world.margin);
                proxies.tracked.update(&proxies.list);
            });
            Query {
                proxies,
                last_poses: &world.last_poses,
                origin: &world.origin,
                bodies,
                mask: u32::MAX,
                space: Space::EVERY,
                excluded: &[],
                predicate: None,
                sees_sensors: None,
                is_seamless: world.surfaces.is_seamless,
            }
        })(self)
    }
}

/// The best answer so far, by distance and then by body.
struct Best<T> {
    limit: f32,
    found: Option<(BodyId, T)>,
}

impl<T> Best<T> {
    fn within(limit: f32) -> Self {
        Self { limit, found: None }
    }

    fn would_take(&self, body: BodyId, distance: f32) -> bool {
        let wins_tie = || self.found.as_ref().is_none_or(|(best, _)| body < *best);
        distance < self.limit || (distance == self.limit && wins_tie())
    }

    /// Returns the distance past which nothing can win.
    fn offer(&mut self, body: BodyId, distance: f32, answer: T) -> f32 {
        if self.would_take(body, distance) {
            self.limit = distance;
            self.found = Some((body, answer));
        }
        self.limit
    }
}

impl<'a, V: Vector> Query<'a, V> {
    /// Asks only bodies with a layer in `mask`.
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Asks only bodies in this space, or in none; see [`Body::with_space`](crate::Body::with_space).
    pub fn with_space(self, space: impl Into<Option<u32>>) -> Self {
        Self { space: Space::new(space), ..self }
    }

    /// Leaves these bodies out, in place of any given before. Keep the list short: it is scanned.
    pub fn excluding(self, bodies: &'a [BodyId]) -> Self {
        Self { excluded: bodies, ..self }
    }

    /// Asks only the bodies that `predicate` accepts, in place of any given before. It is called for
    /// those whose bounds are met, in no fixed order and perhaps more than once.
    ///
    /// ```
    /// use jostle::{Backend, Body, Shape2, World2, glam::Vec2};
    ///
    /// let mut world = World2::new(Backend::cpu())?;
    /// let disc = Shape2::sphere(1.0)?;
    /// world.insert(Body::new(&disc))?;
    /// let rock = world.insert(Body::new(&disc).with_user_value(7))?;
    /// let is_rock = |body| world.user_value(body).is_ok_and(|value| value == 7);
    /// assert_eq!(world.query().with_predicate(&is_rock).containing(Vec2::ZERO)?, [rock]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "filter")]
    pub fn with_predicate(self, predicate: &'a (dyn Fn(BodyId) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// Makes every question find sensors, or none. Without this call, rays, casts and
    /// [`nearest`](Self::nearest) pass through them, while [`containing`](Self::containing) and
    /// [`overlapping`](Self::overlapping) list them.
    ///
    /// ```
    /// use jostle::{Backend, Body, Ray, Shape2, World2, glam::Vec2};
    ///
    /// let mut world = World2::new(Backend::cpu())?;
    /// let button = world.insert(Body::new(&Shape2::sphere(1.0)?).with_sensor(true))?;
    /// let gaze = Ray::between(Vec2::X * 5.0, Vec2::ZERO)?;
    /// assert_eq!(world.query().cast_ray(&gaze), None);
    /// assert_eq!(world.query().with_sensors(true).cast_ray(&gaze).unwrap().0, button);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "exclude_sensors", alias = "triggers")]
    pub fn with_sensors(self, sees_sensors: bool) -> Self {
        Self { sees_sensors: Some(sees_sensors), ..self }
    }

    /// The bodies that hold `point`, inside or on their surface.
    ///
    /// # Errors
    /// If `point` is not finite or is beyond 1e17.
    #[doc(alias("intersect_point"))]
    pub fn containing(&self, point: V) -> Result<Vec<BodyId>> {
        compiled_once!(V, fn(&Query<V>, V) -> Result<Vec<BodyId>>, |query, point| {
            check_point("point", point)?;
            Ok(query.touching(Aabb::new(point, point).to_3d(), |posed| posed.contains(point)))
        })(self, point)
    }

    /// The bodies that `shape` overlaps or touches.
    #[doc(alias("intersect_shape"))]
    pub fn overlapping(&self, shape: &Posed<'_, V>) -> Vec<BodyId> {
        compiled_once!(V, fn(&Query<V>, &Posed<V>) -> Vec<BodyId>, |query, shape| {
            query.touching(box_of(shape, 0.0), |posed| shape.overlaps(posed))
        })(self, shape)
    }

    /// The body with the least signed distance from `point`, if that is at most `max_distance`.
    /// The contact leads from the point to the body's surface.
    ///
    /// # Errors
    /// As [`Self::containing`], and if `max_distance` is negative or NaN.
    #[doc(alias("project_point"))]
    pub fn nearest(&self, point: V, max_distance: f32) -> Result<Option<(BodyId, Contact<V>)>> {
        compiled_once!(
            V,
            fn(&Query<V>, V, f32) -> Result<Option<(BodyId, Contact<V>)>>,
            |query, point, max_distance| query.find_nearest(point, max_distance)
        )(self, point, max_distance)
    }

    /// Asks one question for each of `items`, on all threads. The answers are in the same order.
    ///
    /// ```
    /// # use jostle::{Backend, Query, Ray, World3, glam::Vec3};
    /// # let world = World3::new(Backend::cpu())?;
    /// # let rays = vec![Ray::new(Vec3::ZERO, Vec3::X, 1.0)?];
    /// let hits = world.query().batch(&rays, Query::cast_ray);
    /// # assert_eq!(hits, [None]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn batch<T: Sync, R: Send>(
        &self,
        items: &[T],
        ask: impl Fn(&Self, &T) -> R + Sync,
    ) -> Vec<R> {
        threads::map(items, |item| ask(self, item))
    }

    /// The bodies that are no sensors and whose bounds meet a box, in order, each with whether it is
    /// static.
    pub(crate) fn solids(&self, aabb: Aabb3) -> impl Iterator<Item = (BodyId, Posed<'a, V>, bool)> {
        self.near(aabb).filter_map(|(body, posed)| {
            let slot = &self.bodies.slots[body.index()];
            (!slot.is(Flag::Sensor)).then_some((body, posed, slot.is(Flag::Static)))
        })
    }

    /// Whether `other` has `body` in its mask, and neither shares its owner nor ignores it.
    pub(crate) fn is_open_to(&self, other: BodyId, body: BodyId) -> bool {
        let [theirs, ours] = [other, body].map(|id| &self.bodies.filter_data[id.index()]);
        theirs.mask & ours.layers != 0
            && (ours.owner.is_none() || ours.owner != theirs.owner)
            && !self.bodies.ignores(Pair::new(body, other).indices())
    }

    pub(crate) fn period(&self) -> &Period<V> {
        self.bodies.period
    }

    /// How far the world's origin has been shifted in all.
    pub(crate) fn origin(&self) -> DVec3 {
        *self.origin
    }

    /// Where a body stood before its last move, if it has a one-sided part.
    pub(crate) fn last_pose(&self, body: BodyId) -> Option<Pose<V>> {
        self.last_poses.get(body.index)
    }

    /// A number that changes whenever a body of the world is teleported.
    pub(crate) fn teleports(&self, body: BodyId) -> u32 {
        self.bodies.filter_data[body.index()].teleports
    }

    /// The image of a body that is nearest to a point on it, if it is one of those that are asked.
    pub(crate) fn posed_near(&self, body: BodyId, point: V) -> Option<Posed<'a, V>> {
        self.bodies.slots.get(body.index())?;
        let (_, posed) = self.admitted(body.index).filter(|&(found, _)| found == body)?;
        Some(self.image_near(body.index, posed, widen(point)))
    }

    fn find_nearest(&self, point: V, max_distance: f32) -> Result<Option<(BodyId, Contact<V>)>> {
        if max_distance.is_nan() || max_distance < 0.0 {
            return Err(Error::invalid("max_distance", max_distance, "use 0 or more"));
        }
        check_point("point", point)?;
        let dot = Shape::sphere(0.0)?;
        let dot = dot.at(point)?;
        let mut best = Best::within(max_distance);
        let visit = |body, posed: Posed<'_, _>| {
            let margin = (best.limit.max(0.0) * WIDEN_LIMIT).min(f32::MAX);
            if let Some(contact) = dot.contact(&posed, margin) {
                best.offer(body, contact.distance(), contact);
            }
            best.limit.max(0.0)
        };
        let probe = Aabb::new(point, point).to_3d();
        // The nearest image of any body is within half a period.
        let half_period = self.bodies.period.lengths() * 0.5;
        let path = Path::at_rest(Aabb::new(point - half_period, point + half_period).to_3d());
        self.walk(probe, path, max_distance, visit, |tree, probe, limit, visit| {
            tree.nearest_slots(probe, self.tree_filter(), limit, visit)
        });
        Ok(best.found)
    }

    /// The bodies whose bounds meet a box and that pass `test`, in order and once each.
    fn touching(&self, aabb: Aabb3, test: impl Fn(&Posed<'_, V>) -> bool) -> Vec<BodyId> {
        let skips_sensors = self.sees_sensors == Some(false);
        let is_skipped = |body: BodyId| skips_sensors && self.bodies.is(body.index, Flag::Sensor);
        let touching = self.near(aabb).filter(|(body, posed)| !is_skipped(*body) && test(posed));
        let mut bodies: Vec<_> = touching.map(|(body, _)| body).collect();
        bodies.dedup();
        bodies
    }
}

/// A box about a shape and its skin. That of a half-space holds everything.
fn box_of<V: Vector>(shape: &Posed<'_, V>, skin: f32) -> Aabb3 {
    let everything = Aabb::new(Vec3::splat(-1e30), Vec3::splat(1e30));
    // Each of two bodies has half of a margin.
    shape.padded_bounds(2.0 * skin).map_or(everything, |(aabb, _)| aabb.to_3d())
}

impl<V: Vector> std::fmt::Debug for Query<'_, V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Query")
            .field("mask", &self.mask)
            .field("space", &self.space.get())
            .field("excluded", &self.excluded)
            .finish_non_exhaustive()
    }
}
