//! Point containment, rays, shape casts and time of impact.
//!
//! `path` finds the leaves of moving shapes that may meet, and `shape_cast` the touch that counts,
//! with `sliding` if that is asked for. Coordinates have the world's axes, and their origin moves with
//! the target.

mod crossings;
mod options;
mod path;
mod ray;
mod results;
mod shape_cast;
mod sliding;

use glam::DVec3;
pub use options::CastOptions;
pub use ray::{Ray, Ray2, Ray3};
pub use results::{Hit, Hit2, Hit3, Impact, Impact2, Impact3};

use self::path::Paths;
use self::shape_cast::{Cast, Found};
use super::convex::pair::ClosestPoints;
use super::motion::Motion;
use super::parts::Part;
use super::posed::Posed;
use super::proximity::within;
use super::raycast::{self, Crossing, Line, point};
use crate::error::Result;
use crate::math::tolerance::{CAST_BACK_OFF, WELD};
use crate::math::{Aabb3, DAabb, Isometry, Pose, Vector, check_point, compiled_once, round, widen};
use crate::shape::Geometry;

/// Lists the other shapes that make one surface with a cast's target, as far as they meet a box.
/// With `None` the target is a surface by itself.
pub(crate) type Joined<'j, 'a, V> = Option<&'j dyn Fn(Aabb3) -> Vec<Posed<'a, V>>>;

impl<'a, V: Vector> Posed<'a, V> {
    /// Whether the point is in the shape or on its surface. A mesh that is not solid has only its
    /// surface, as has a polyline, and nothing contains a point that is not finite.
    #[doc(alias("contains_point"))]
    pub fn contains(&self, point: V) -> bool {
        compiled_once!(V, fn(&Posed<V>, V) -> bool, |posed, point| posed.holds(point))(self, point)
    }

    fn holds(&self, point: V) -> bool {
        let place = Isometry::at(widen(point) - self.position());
        let (point, frame) = (raycast::point(V::DIM == 2), self.frame(self.position()));
        let shape = Part::whole(self.geometry(), &frame);
        place.position.is_finite() && within(Part::whole(&point, &place), shape, 0.0)
    }

    /// Where the ray first touches the shape.
    ///
    /// - Grazing counts: a ray along a face or through a corner hits. Rays parallel to an axis are
    ///   like any other, and none passes between adjacent triangles.
    /// - A ray that starts inside the shape or on it hits at distance 0, at its own origin, with
    ///   the normal of the nearest way out.
    /// - A ray of no length hits if the shape [`contains`](Self::contains) its origin.
    ///
    /// ```
    /// use jostle::{Ray, Shape3, glam::Vec3};
    ///
    /// let ball = Shape3::sphere(1.0)?;
    /// let ray = Ray::new(Vec3::ZERO, Vec3::X, f32::INFINITY)?;
    /// let hit = ball.at(Vec3::X * 5.0)?.cast_ray(&ray).unwrap();
    /// assert_eq!((hit.distance(), hit.normal()), (4.0, Vec3::NEG_X));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[inline]
    pub fn cast_ray(&self, ray: &Ray<V>) -> Option<Hit<V>> {
        let find = compiled_once!(V, fn(&Posed<V>, &Ray<V>) -> Option<Hit<V>>, |posed, ray| posed
            .ray_hit(ray, None));
        find(self, ray)
    }

    pub(crate) fn ray_hit(&self, ray: &Ray<V>, joined: Joined<'_, 'a, V>) -> Option<Hit<V>> {
        let (line, shape) = self.line(ray);
        let mut entry = line.enter(&shape)?;
        if !entry.is_amid_face && (shape.is_joined || joined.is_some()) {
            entry = self.smoothed(line.origin, line.direction, entry, joined);
        }
        Some(Hit::on_ray(ray, &entry))
    }

    /// Where a ray that starts in the shape first comes out of it, with the outward normal there.
    /// `None` if the shape does not [`contain`](Self::contains) the ray's origin, or the ray ends
    /// inside. Parts that touch count as one solid.
    ///
    /// ```
    /// use jostle::{Ray, Shape2, glam::Vec2};
    ///
    /// let brick = Shape2::cuboid(Vec2::ONE)?;
    /// let wall = Shape2::compound([0.0, 2.0, 9.0].map(|x| (brick.clone(), Vec2::X * x)))?;
    /// let exit = wall.at(Vec2::ZERO)?.ray_exit(&Ray::new(Vec2::ZERO, Vec2::X, 99.0)?).unwrap();
    /// assert_eq!((exit.distance(), exit.normal(), exit.part()), (3.0, Vec2::X, 1));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "solid", alias = "hollow")]
    pub fn ray_exit(&self, ray: &Ray<V>) -> Option<Hit<V>> {
        compiled_once!(V, fn(&Posed<V>, &Ray<V>) -> Option<Hit<V>>, |posed, ray| {
            let (line, shape) = posed.line(ray);
            let mut exit =
                posed.contains(ray.origin()).then(|| line.exit(std::slice::from_ref(&shape)))??;
            if shape.is_joined {
                let (distance, back) = (exit.distance, 2.0 * CAST_BACK_OFF * shape.weld());
                let outside = line.origin + line.direction * (distance + back);
                let entry = Crossing { distance: back, ..exit };
                exit =
                    Crossing { distance, ..posed.smoothed(outside, -line.direction, entry, None) };
            }
            Some(Hit::on_ray(ray, &exit))
        })(self, ray)
    }

    #[inline(always)]
    fn line(&self, ray: &Ray<V>) -> (Line, Part<'a>) {
        let origin = widen(ray.origin()) - self.position();
        let shape = Part::whole(self.geometry(), &self.frame(self.position()));
        (Line { origin, direction: ray.direction, length: ray.length }, shape)
    }

    /// A ray's entry into a leaf, with the normal of the whole surface.
    #[inline(never)]
    fn smoothed(
        &self,
        origin: DVec3,
        direction: DVec3,
        entry: Crossing,
        joined: Joined<'_, 'a, V>,
    ) -> Crossing {
        let motion = Motion::straight(Isometry::at(origin), direction);
        let nearest = ClosestPoints {
            distance: 0.0,
            normal: -entry.outward,
            on_a: origin + direction * entry.distance,
        };
        let found = Found { time: entry.distance, nearest, ids: [Default::default(), entry.id] };
        let found = self.cast(&point(V::DIM == 2), motion, DVec3::ZERO, 0.0, joined, |cast| {
            if found.time > 0.0 { cast.smoothed(found) } else { cast.at_start(found) }
        });
        Crossing { outward: -found.nearest.normal, id: found.ids[1], ..entry }
    }

    /// Where this shape first touches `target` as it moves by `motion`, without turning.
    ///
    /// Shapes that touch from the start hit at distance 0 whichever way they move, with the normal
    /// and part of their deepest [`contact`](Self::contact). To slide on from a hit, use
    /// [`cast_shape_with`](Self::cast_shape_with).
    ///
    /// # Errors
    /// If `motion` is not finite or is beyond 1e17.
    #[doc(alias("cast_shapes", "b2ShapeCast"))]
    pub fn cast_shape(&self, motion: V, target: &Posed<'_, V>) -> Result<Option<Hit<V>>> {
        self.cast_shape_with(motion, target, CastOptions::default())
    }

    /// [`cast_shape`](Self::cast_shape) with a skin, or sliding.
    ///
    /// # Errors
    /// Also if the skin is not from 0 to 1e17.
    pub fn cast_shape_with(
        &self,
        motion: V,
        target: &Posed<'_, V>,
        options: CastOptions,
    ) -> Result<Option<Hit<V>>> {
        let find = compiled_once!(
            V,
            fn(&Posed<V>, V, &Posed<V>, CastOptions) -> Result<Option<Hit<V>>>,
            |posed, motion, target, options| posed.checked_cast(motion, target, options)
        );
        find(self, motion, target, options)
    }

    #[inline]
    fn checked_cast(
        &self,
        motion: V,
        target: &Posed<'_, V>,
        options: CastOptions,
    ) -> Result<Option<Hit<V>>> {
        check_point("motion", motion)?;
        options.checked_skin()?;
        Ok(target.hit_by(self, motion, options, None))
    }

    /// A shape cast at this target, whose motion and options have been checked.
    pub(crate) fn hit_by(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
        joined: Joined<'_, 'a, V>,
    ) -> Option<Hit<V>> {
        let path = Motion::straight(shape.frame(self.position()), widen(motion));
        let Found { time, nearest, ids: [_, id] } =
            self.cast(shape.geometry(), path, DVec3::ZERO, options.skin, joined, |cast| {
                cast.first_touch(options.is_sliding)
            })?;
        Some(Hit {
            distance: (time * path.velocity.length()) as f32,
            point: round(self.position() + nearest.on_b()),
            normal: round(-nearest.normal),
            part: id.part,
            subpart: id.subpart,
        })
    }

    /// The first touch as this shape moves to `to` while `other` moves to `other_to`.
    ///
    /// Each origin moves in a straight line, and each shape turns about its origin by the shortest
    /// arc, both at a steady rate. Shapes that touch from the start give time 0, with the normal
    /// and parts of their deepest [`contact`](Self::contact). No touch is missed: a search that
    /// fails to converge reports the last time at which the shapes are known to be apart.
    ///
    /// # Errors
    ///
    /// If a pose is not finite, or has a zero quaternion.
    ///
    /// ```
    /// use jostle::{Shape3, glam::Vec3};
    ///
    /// let (bullet, wall) = (Shape3::sphere(0.005)?, Shape3::cuboid(Vec3::new(0.0005, 1.0, 1.0))?);
    /// let (from, to) = (Vec3::X * -8.0, Vec3::X * 8.0);
    /// let impact = bullet.at(from)?.sweep(to, &wall.at(Vec3::ZERO)?, Vec3::ZERO)?;
    /// assert_eq!(impact.unwrap().normal(), Vec3::X);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias("time_of_impact", "cast_shapes_nonlinear"))]
    pub fn sweep(
        &self,
        to: impl Into<Pose<V>>,
        other: &Posed<'_, V>,
        other_to: impl Into<Pose<V>>,
    ) -> Result<Option<Impact<V>>> {
        self.sweep_with(to, other, other_to, CastOptions::default())
    }

    /// [`sweep`](Self::sweep) with a skin, or sliding.
    ///
    /// # Errors
    /// Also if the skin is not from 0 to 1e17.
    pub fn sweep_with(
        &self,
        to: impl Into<Pose<V>>,
        other: &Posed<'_, V>,
        other_to: impl Into<Pose<V>>,
        options: CastOptions,
    ) -> Result<Option<Impact<V>>> {
        let find = compiled_once!(
            V,
            fn([&Posed<V>; 2], [Pose<V>; 2], CastOptions) -> Result<Option<Impact<V>>>,
            |[a, b], [a_to, b_to], options| b.swept_by(b_to, a, a_to, options, None)
        );
        find([self, other], [to.into(), other_to.into()], options)
    }

    /// A sweep in which this shape is the second. One that is `joined` to others does not move.
    pub(crate) fn swept_by(
        &self,
        to: Pose<V>,
        shape: &Posed<'_, V>,
        shape_to: Pose<V>,
        options: CastOptions,
        joined: Joined<'_, 'a, V>,
    ) -> Result<Option<Impact<V>>> {
        let ((velocity, spin), (drift, own_spin)) = (shape.move_to(shape_to)?, self.move_to(to)?);
        let path = Motion { start: shape.frame(self.position()), velocity: velocity - drift, spin };
        let found =
            self.cast(shape.geometry(), path, own_spin, options.checked_skin()?, joined, |cast| {
                cast.first_touch(options.is_sliding)
            });
        Ok(found.map(|Found { time, nearest, ids }| Impact {
            time: time as f32,
            point: round(self.position() + drift * time + nearest.on_a.midpoint(nearest.on_b())),
            normal: round(nearest.normal),
            parts: ids.map(|id| id.part),
            subparts: ids.map(|id| id.subpart),
        }))
    }

    /// The velocity and spin that reach a pose in unit time.
    pub(crate) fn move_to(&self, to: Pose<V>) -> Result<(DVec3, DVec3)> {
        to.check()?;
        let turns = !self.geometry().is_upright() && self.pose().turn() != to.turn();
        let spin = turns.then(|| Motion::spin_between(self.pose().quat(), to.quat()));
        Ok((widen(to.position()) - self.position(), spin.unwrap_or_default()))
    }

    /// Lends `ask` the cast of `shape` at this target. Its `motion` is relative to this one's origin.
    #[inline(always)]
    fn cast<R>(
        &self,
        shape: &Geometry,
        motion: Motion,
        spin: DVec3,
        skin: f32,
        joined: Joined<'_, 'a, V>,
        ask: impl FnOnce(&Cast) -> R,
    ) -> R {
        let origin = self.position();
        let own = Motion { start: self.frame(origin), velocity: DVec3::ZERO, spin };
        let offset = if joined.is_some() { origin.length() } else { 0.0 };
        let surroundings = |shape: &Geometry, frame: &Isometry, distance: f64| {
            let frame = Isometry { position: frame.position + origin, ..*frame };
            let aabb = shape.aabb(&frame).unwrap_or(DAabb::around(DVec3::ZERO, DVec3::splat(1e30)));
            let reach = distance + CAST_BACK_OFF * WELD * frame.position.length();
            let others = joined.map_or(Vec::new(), |near| near(aabb.grown(reach).outward()));
            let all = std::iter::once(self).chain(&others).enumerate();
            all.map(|(body, posed)| posed.joined(body, origin)).collect()
        };
        ask(&Cast {
            shapes: [shape, self.geometry()],
            paths: Paths { motions: [motion, own], skin: skin.into() },
            surroundings: joined.map(|_| &surroundings as _),
            offset,
        })
    }
}
