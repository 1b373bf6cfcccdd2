//! Points and rays against a posed shape.

use glam::DVec3;

use super::ray::Ray;
use super::results::Hit;
use super::shape_cast::Found;
use super::target::Joined;
use crate::math::tolerance::CAST_BACK_OFF;
use crate::math::{Isometry, Vector, compiled_once, widen};
use crate::query::convex::pair::ClosestPoints;
use crate::query::motion::Motion;
use crate::query::parts::Part;
use crate::query::posed::Posed;
use crate::query::proximity::within;
use crate::query::raycast::{self, Crossing, Line};

impl<'a, V: Vector> Posed<'a, V> {
    /// Whether the point is in the shape or on its surface. A mesh that is not solid has only its
    /// surface, as has a polyline, and nothing contains a point that is not finite.
    #[doc(alias("contains_point"))]
    pub fn contains(&self, point: V) -> bool {
        compiled_once!(V, fn(&Posed<V>, V) -> bool, |posed, point| posed.holds(point))(self, point)
    }

    fn holds(&self, point: V) -> bool {
        let place = Isometry::at(widen(point) - self.position());
        let point = raycast::point(V::DIM == 2);
        let shape = Part::whole(self.geometry(), &self.frame(self.position()));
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

    /// As [`Self::cast_ray`], with the normal of the surface that this shape is `joined` into.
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
        let find = compiled_once!(V, fn(&Posed<V>, &Ray<V>) -> Option<Hit<V>>, |posed, ray| posed
            .find_exit(ray));
        find(self, ray)
    }

    fn find_exit(&self, ray: &Ray<V>) -> Option<Hit<V>> {
        if !self.contains(ray.origin()) {
            return None;
        }
        let (line, shape) = self.line(ray);
        let mut exit = line.exit(std::slice::from_ref(&shape))?;
        if shape.is_joined {
            // The surface's normal is the one that a ray finds as it comes back from just outside.
            let back_off = 2.0 * CAST_BACK_OFF * shape.weld();
            let outside = line.origin + line.direction * (exit.distance + back_off);
            let entry = self.smoothed(
                outside,
                -line.direction,
                Crossing { distance: back_off, ..exit },
                None,
            );
            exit = Crossing { distance: exit.distance, ..entry };
        }
        Some(Hit::on_ray(ray, &exit))
    }

    /// The ray and this shape, in coordinates that start at the shape's position.
    #[inline(always)]
    pub(super) fn line(&self, ray: &Ray<V>) -> (Line, Part<'a>) {
        let origin = widen(ray.origin()) - self.position();
        let shape = Part::whole(self.geometry(), &self.frame(self.position()));
        (Line { origin, direction: ray.direction, length: ray.length }, shape)
    }

    /// A ray's entry into a part, with the normal of the whole surface.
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
        let point = raycast::point(V::DIM == 2);
        let found = self.cast(&point, motion, DVec3::ZERO, 0.0, joined, |cast| {
            if found.time > 0.0 { cast.smoothed(found) } else { cast.at_start(found) }
        });
        Crossing { outward: -found.nearest.normal, id: found.ids[1], ..entry }
    }
}
