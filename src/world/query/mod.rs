//! Rays, casts and other questions about a world as it stands.

mod search;

use glam::{Vec2, Vec3};

use super::body_set::Bodies;
use super::proxies::Proxies;
use super::{BodyId, World};
use crate::error::{Error, Result};
use crate::math::{Aabb, Aabb3, Period, Space, Vector, check_point, widen};
use crate::query::{CastOptions, Contact, Hit, Joined, Posed, Ray};
use crate::shape::Shape;
use crate::util::threads;

/// Questions about a world's true shapes at their current poses, answered on the CPU.
///
/// Sensors answer like any body, and the world's margin and filter play no part. Lists are in
/// order of body, and of bodies that tie the lowest wins. In space that repeats, an answer is given at the
/// image that was met, and a ray goes through at most 64 periods.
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
    bodies: Bodies<'a, V>,
    mask: u32,
    space: Space,
    excluded: &'a [BodyId],
    predicate: Option<&'a (dyn Fn(BodyId) -> bool + Sync)>,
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
        let bodies = self.bodies.view();
        let proxies = self.proxies.get(|proxies| {
            proxies.refresh(bodies, &self.sweep_starts, self.margin);
            proxies.tracked.update(&proxies.list);
        });
        Query {
            proxies,
            bodies,
            mask: u32::MAX,
            space: Space::EVERY,
            excluded: &[],
            predicate: None,
            is_seamless: self.surfaces.is_seamless,
        }
    }
}

/// The best answer so far, by distance and then by body.
struct Best<T> {
    limit: f32,
    found: Option<(BodyId, T)>,
}

impl<T> Best<T> {
    /// Returns the distance past which nothing can win.
    fn offer(&mut self, body: BodyId, answer: Option<(f32, T)>) -> f32 {
        if let Some((distance, answer)) = answer
            && (distance < self.limit
                || (distance == self.limit && self.found.as_ref().is_none_or(|best| body < best.0)))
        {
            (self.limit, self.found) = (distance, Some((body, answer)));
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
    /// let (mut world, disc) = (World2::new(Backend::cpu())?, Shape2::sphere(1.0)?);
    /// world.insert(Body::new(&disc).with_sensor(true))?;
    /// let rock = world.insert(Body::new(&disc))?;
    /// let is_solid = |body| world.body(body).is_ok_and(|body| !body.is_sensor());
    /// assert_eq!(world.query().with_predicate(&is_solid).containing(Vec2::ZERO)?, [rock]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "filter")]
    pub fn with_predicate(self, predicate: &'a (dyn Fn(BodyId) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// The first body that the ray hits.
    pub fn cast_ray(&self, ray: &Ray<V>) -> Option<(BodyId, Hit<V>)> {
        let mut best = Best { limit: f32::INFINITY, found: None };
        self.along_ray(ray, |body, hit| {
            best.offer(body, hit.map(|hit| (hit.distance(), hit))).min(ray.max_distance())
        });
        best.found
    }

    /// Any one body that the ray hits, which is quicker to find than the first.
    pub fn cast_ray_any(&self, ray: &Ray<V>) -> Option<(BodyId, Hit<V>)> {
        let mut found = None;
        self.along_ray(ray, |body, hit| {
            found = hit.map(|hit| (body, hit));
            if found.is_some() { -1.0 } else { ray.max_distance() }
        });
        found
    }

    /// The first hit on every body that the ray hits, nearest first.
    pub fn cast_ray_all(&self, ray: &Ray<V>) -> Vec<(BodyId, Hit<V>)> {
        let mut hits = Vec::new();
        self.along_ray(ray, |body, hit| {
            hits.extend(hit.map(|hit| (body, hit)));
            ray.max_distance()
        });
        self.nearest_first(hits)
    }

    /// The first body that `shape` touches as it moves by `motion`; see [`Posed::cast_shape`].
    ///
    /// # Errors
    /// If `motion` is not finite, or is beyond 1e17 or 64 periods.
    pub fn cast_shape(&self, shape: &Posed<'_, V>, motion: V) -> Result<Option<(BodyId, Hit<V>)>> {
        self.cast_shape_with(shape, motion, CastOptions::default())
    }

    /// [`Self::cast_shape`] with a skin, or sliding.
    ///
    /// # Errors
    /// Also if the skin is not from 0 to 1e17.
    pub fn cast_shape_with(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
    ) -> Result<Option<(BodyId, Hit<V>)>> {
        let (mut best, length) =
            (Best { limit: f32::INFINITY, found: None }, motion.to_vec3().as_dvec3().length());
        self.along_cast(shape, motion, options, |body, hit| {
            let distance = best.offer(body, hit.map(|hit| (hit.distance(), hit)));
            // A move of no length divides to NaN, which `min` drops.
            ((f64::from(distance) / length) as f32).next_up().min(1.0)
        })?;
        Ok(best.found)
    }

    /// The first hit on every body that `shape` touches as it moves by `motion`, nearest first.
    ///
    /// # Errors
    /// As [`Self::cast_shape_with`].
    pub fn cast_shape_all(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
    ) -> Result<Vec<(BodyId, Hit<V>)>> {
        let mut hits = Vec::new();
        self.along_cast(shape, motion, options, |body, hit| {
            hits.extend(hit.map(|hit| (body, hit)));
            1.0
        })?;
        Ok(self.nearest_first(hits))
    }

    /// The bodies that hold `point`, inside or on their surface.
    ///
    /// # Errors
    /// If `point` is not finite or is beyond 1e17.
    #[doc(alias("intersect_point"))]
    pub fn containing(&self, point: V) -> Result<Vec<BodyId>> {
        check_point("point", point)?;
        Ok(self.touching(Aabb::new(point, point).to_3d(), |posed| posed.contains(point)))
    }

    /// The bodies that `shape` overlaps or touches.
    #[doc(alias("intersect_shape"))]
    pub fn overlapping(&self, shape: &Posed<'_, V>) -> Vec<BodyId> {
        self.touching(box_of(shape, 0.0), |posed| shape.overlaps(posed))
    }

    /// The body with the least signed distance from `point`, if that is at most `max_distance`.
    /// The contact leads from the point to the body's surface.
    ///
    /// # Errors
    /// As [`Self::containing`], and if `max_distance` is negative or NaN.
    #[doc(alias("project_point"))]
    pub fn nearest(&self, point: V, max_distance: f32) -> Result<Option<(BodyId, Contact<V>)>> {
        if max_distance.is_nan() || max_distance < 0.0 {
            return Err(Error::invalid("max_distance", max_distance, "use 0 or more"));
        }
        check_point("point", point)?;
        let dot = Shape::sphere(0.0)?;
        let (dot, mut best) = (dot.at(point)?, Best { limit: max_distance, found: None });
        let visit = |body, posed: Posed<'_, V>| {
            let contact = dot.contact(&posed, (best.limit.max(0.0) * WIDEN).min(f32::MAX));
            best.offer(body, contact.map(|contact| (contact.distance(), contact))).max(0.0)
        };
        let (probe, half) = (Aabb::new(point, point).to_3d(), self.bodies.period.lengths() * 0.5);
        let path = (Aabb::new(point - half, point + half).to_3d(), Vec3::ZERO);
        self.walk(probe, path, max_distance, visit, |tree, probe, limit, visit| {
            tree.nearest_slots(probe, (self.mask, self.space), limit, visit)
        });
        Ok(best.found)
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
            (!slot.is_sensor).then_some((body, posed, slot.is_static))
        })
    }

    pub(crate) fn period(&self) -> &Period<V> {
        self.bodies.period
    }

    /// A number that changes whenever a body of the world is teleported.
    pub(crate) fn teleports(&self, body: BodyId) -> u32 {
        self.bodies.filter_data[body.index()].teleports
    }

    /// The image of a body that is nearest to a point on it, if it is one of those that are asked.
    pub(crate) fn posed_near(&self, body: BodyId, point: V) -> Option<Posed<'a, V>> {
        self.bodies.slots.get(body.index())?;
        let (_, posed) = self.admitted(body.index).filter(|found| found.0 == body)?;
        Some(self.image_near(body.index, posed, widen(point)))
    }

    fn along_ray(&self, ray: &Ray<V>, mut visit: impl FnMut(BodyId, Option<Hit<V>>) -> f32) {
        let query = self.with_space(ray.space().or(self.space.get()));
        let path = (Aabb::new(ray.origin(), ray.origin()).to_3d(), ray.direction().to_vec3());
        query.along(path, ray.max_distance(), |body, posed| {
            visit(body, query.with_surface(body, |joined| posed.ray_hit(ray, joined)))
        });
    }

    /// `visit` returns the share of the motion that is still of interest.
    fn along_cast(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
        mut visit: impl FnMut(BodyId, Option<Hit<V>>) -> f32,
    ) -> Result<()> {
        check_point("motion", motion)?;
        self.period().check_motion(motion)?;
        let start = box_of(shape, options.checked_skin()?);
        let cast = |body, posed: Posed<'a, V>| {
            visit(body, self.with_surface(body, |rest| posed.hit_by(shape, motion, options, rest)))
        };
        self.along((start, motion.to_vec3()), 1.0, cast);
        Ok(())
    }

    /// Lends `cast` the other bodies that make one surface with its target.
    #[inline(always)]
    fn with_surface<R>(&self, target: BodyId, cast: impl FnOnce(Joined<'_, 'a, V>) -> R) -> R {
        let others = |aabb: Aabb3| {
            let joins =
                |body: BodyId| body != target && self.bodies.is_in_static_surface(body.index);
            self.near(aabb).filter(|&(body, _)| joins(body)).map(|(_, posed)| posed).collect()
        };
        cast(
            (self.is_seamless && self.bodies.is_in_static_surface(target.index)).then_some(&others),
        )
    }

    fn touching(&self, aabb: Aabb3, test: impl Fn(&Posed<'_, V>) -> bool) -> Vec<BodyId> {
        let touching = self.near(aabb).filter(|(_, posed)| test(posed));
        let mut bodies: Vec<_> = touching.map(|(body, _)| body).collect();
        bodies.dedup();
        bodies
    }

    /// Leaves each body its first hit, and puts those in order.
    fn nearest_first(&self, mut hits: Vec<(BodyId, Hit<V>)>) -> Vec<(BodyId, Hit<V>)> {
        hits.sort_by(|a, b| a.1.distance().total_cmp(&b.1.distance()).then(a.0.cmp(&b.0)));
        if !self.period().is_open() {
            let mut seen = std::collections::BTreeSet::new();
            hits.retain(|&(body, _)| seen.insert(body));
        }
        hits
    }
}

/// Keeps a body whose distance ties with the best one, however that was rounded.
const WIDEN: f32 = 1.0 + 4.0 * f32::EPSILON;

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
