//! Point containment, rays, shape casts and time of impact.
//!
//! `composite` breaks moving shapes into pairs of convex parts and `time_of_impact` finds each pair's first
//! touch. `raycast` does both for a ray. Coordinates have the world's axes, and their origin moves
//! with the target.

mod composite;
mod motion;
mod ray;
mod raycast;
mod results;
mod time_of_impact;

use glam::DVec3;
pub use ray::{Ray, Ray2, Ray3};
pub use results::{Hit, Hit2, Hit3, Impact, Impact2, Impact3};

use self::composite::Earliest;
use self::motion::Motion;
use self::raycast::{Line, point};
use self::time_of_impact::{MovingSubShape, TimeOfImpact};
use super::{Posed, sub_shapes};
use crate::error::Result;
use crate::math::{Isometry, Pose, Vector, check_point, round, widen};
use crate::shape::Geometry;

impl<V: Vector> Posed<'_, V> {
    /// Whether the point is in the shape or on its surface. A mesh has only its surface, and
    /// nothing contains a point that is not finite.
    pub fn contains(&self, point: V) -> bool {
        let place = Isometry::at(widen(point) - self.position());
        let (point, frame) = (raycast::point(V::DIM == 2), self.frame(self.position()));
        let shape = sub_shapes::SubShape::whole(self.geometry(), &frame);
        place.position.is_finite()
            && sub_shapes::within(sub_shapes::SubShape::whole(&point, &place), shape, 0.0)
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
    pub fn cast_ray(&self, ray: &Ray<V>) -> Option<Hit<V>> {
        let (origin, frame) = (widen(ray.origin()) - self.position(), self.frame(self.position()));
        let line = Line { origin, direction: ray.direction, length: ray.length };
        let (mut touch, mut part) = line.pierce(self.geometry(), &frame)?;
        if touch.time == 0.0 {
            let start =
                deepest([&point(V::DIM == 2), self.geometry()], [&Isometry::at(origin), &frame]);
            (touch, part) = start.map_or((touch, part), |(touch, [_, part])| (touch, part));
        }
        let point = round(widen(ray.origin()) + ray.direction * touch.time);
        Some(Hit { distance: touch.time as f32, point, normal: round(-touch.nearest.normal), part })
    }

    /// Where this shape first touches `target` as it moves by `motion`, without turning.
    ///
    /// Shapes that touch from the start hit at distance 0 whichever way they move, with the normal
    /// and part of their deepest [`contact`](Self::contact). To slide on from a hit, first step a
    /// little way out along its normal.
    ///
    /// # Errors
    /// If `motion` is not finite or is beyond 1e17.
    pub fn cast_shape(&self, motion: V, target: &Posed<'_, V>) -> Result<Option<Hit<V>>> {
        check_point("motion", motion).map(|()| self.first_hit(motion, target))
    }

    /// [`Self::cast_shape`] for a motion that has been checked.
    pub(crate) fn first_hit(&self, motion: V, target: &Posed<'_, V>) -> Option<Hit<V>> {
        let velocity = widen(motion);
        let (TimeOfImpact { time, nearest }, [_, part]) =
            self.meet(target, velocity, [DVec3::ZERO; 2])?;
        Some(Hit {
            distance: (time * velocity.length()) as f32,
            point: round(target.position() + nearest.on_b()),
            normal: round(-nearest.normal),
            part,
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
    pub fn sweep(
        &self,
        to: impl Into<Pose<V>>,
        other: &Posed<'_, V>,
        other_to: impl Into<Pose<V>>,
    ) -> Result<Option<Impact<V>>> {
        let ((own, own_spin), (drift, spin)) =
            (self.move_to(to.into())?, other.move_to(other_to.into())?);
        Ok(self.meet(other, own - drift, [own_spin, spin]).map(
            |(TimeOfImpact { time, nearest }, parts)| {
                let point = other.position() + drift * time + nearest.on_a.midpoint(nearest.on_b());
                Impact {
                    time: time as f32,
                    point: round(point),
                    normal: round(nearest.normal),
                    parts,
                }
            },
        ))
    }

    /// The velocity and spin that reach a pose in unit time.
    fn move_to(&self, to: Pose<V>) -> Result<(DVec3, DVec3)> {
        to.check()?;
        let turns = !self.geometry().is_upright() && self.pose().turn() != to.turn();
        let spin = turns.then(|| Motion::spin_between(self.pose().quat(), to.quat()));
        Ok((widen(to.position()) - self.position(), spin.unwrap_or_default()))
    }

    /// `velocity` is this shape's, relative to the other.
    fn meet(&self, other: &Posed<'_, V>, velocity: DVec3, spins: [DVec3; 2]) -> Earliest {
        let (a, b) = (self.geometry(), other.geometry());
        let own = Motion { start: self.frame(other.position()), velocity, spin: spins[0] };
        let start = other.frame(other.position());
        let theirs = Motion { start, velocity: DVec3::ZERO, spin: spins[1] };
        let found =
            composite::earliest(MovingSubShape::whole(a, &own), MovingSubShape::whole(b, &theirs))?;
        let at_start = (found.0.time == 0.0).then(|| deepest([a, b], [&own.start, &theirs.start]));
        at_start.flatten().or(Some(found))
    }
}

/// The deepest contact at time 0, if a shape has parts. A walk stops at the first it finds.
fn deepest(shapes: [&Geometry; 2], frames: [&Isometry; 2]) -> Earliest {
    shapes.iter().find(|shape| matches!(shape, Geometry::Composite(_)))?;
    let [a, b] = [0, 1].map(|k| sub_shapes::SubShape::whole(shapes[k], frames[k]));
    sub_shapes::contact(a, b, 0.0, None)
        .map(|(nearest, parts)| (TimeOfImpact { time: 0.0, nearest }, parts))
}
