//! The contact manifold of two convex parts, and its points.

use std::fmt;

use glam::{DVec3, Vec2, Vec3};

use super::contact::Contact;
use super::is_valid_contact;
use crate::math::{Vector, round, widen, without_negative_zero};
use crate::query::manifold::ContactPoint;
use crate::query::surface::SurfaceContact;

/// The corners of the patch where two convex parts meet: up to 2 in 2D and 4 in 3D.
#[derive(Clone, Copy)]
pub struct Manifold<V: Vector> {
    pub(super) normal: V,
    pub(super) parts: [u32; 2],
    pub(super) subparts: [u32; 2],
    pub(super) len: u8,
    pub(super) points: V::ManifoldPoints<ManifoldPoint<V>>,
}

/// A [`Manifold`] in 2D.
pub type Manifold2 = Manifold<Vec2>;
/// A [`Manifold`] in 3D.
pub type Manifold3 = Manifold<Vec3>;

impl<V: Vector> Manifold<V> {
    /// Every manifold that a query makes passes through here, once it has its points.
    #[inline(always)]
    fn debug_check(&self) {
        let capacity = self.points.as_ref().len();
        debug_assert!((1..=capacity).contains(&usize::from(self.len)), "{} points", self.len);
        debug_assert!(
            self.points().iter().all(|point| {
                is_valid_contact(self.normal, point.distance, [point.point_a, point.point_b])
            }),
            "{self:?}"
        );
    }

    /// The points in `found` are in coordinates that start at `origin`.
    #[inline]
    pub(crate) fn new(
        origin: DVec3,
        normal: DVec3,
        parts: [u32; 2],
        found: &[ContactPoint],
    ) -> Self {
        let mut points = V::manifold_points(ManifoldPoint::blank());
        for (point, &ContactPoint { on_a, distance, id }) in points.as_mut().iter_mut().zip(found) {
            *point = ManifoldPoint {
                point_a: round(origin + on_a),
                point_b: round(origin + (on_a + normal * distance)),
                distance: distance as f32,
                id,
                parts,
            };
        }
        let len = found.len().min(points.as_ref().len()) as u8;
        let manifold = Self { normal: round(normal), parts, subparts: parts, len, points };
        manifold.debug_check();
        manifold
    }

    #[inline]
    pub(crate) fn of_surface(origin: DVec3, contact: &SurfaceContact) -> Self {
        let parts = contact.ids.map(|id| id.part);
        let mut manifold = Self::new(origin, contact.nearest.normal, parts, &contact.points);
        manifold.subparts = contact.ids.map(|id| id.subpart);
        let point_parts = contact.point_parts.iter().flatten();
        for (point, &parts) in manifold.points.as_mut().iter_mut().zip(point_parts) {
            point.parts = parts;
        }
        manifold
    }

    /// A manifold of a single point.
    pub(crate) fn of_point(
        normal: V,
        parts: [u32; 2],
        subparts: [u32; 2],
        point: ManifoldPoint<V>,
    ) -> Self {
        let mut manifold = Self { parts, subparts, ..Self::unfilled(normal) };
        manifold.fill(std::iter::once((ManifoldPoint { parts, ..point }, true)));
        manifold
    }

    /// A manifold of two shapes that have no parts. It is not valid until it is
    /// [filled](Self::fill).
    #[inline(always)]
    pub(crate) fn unfilled(normal: V) -> Self {
        let points = V::manifold_points(ManifoldPoint::blank());
        Self { normal, parts: [0; 2], subparts: [0; 2], len: 0, points }
    }

    /// Takes the points that are marked as present, with no branch. An absent point is written too,
    /// and then overwritten, so the manifold must have a place for every one.
    #[inline(always)]
    pub(crate) fn fill(&mut self, points: impl Iterator<Item = (ManifoldPoint<V>, bool)>) {
        let places = self.points.as_mut();
        let mut len = 0;
        for (point, is_present) in points {
            places[len % places.len()] = point;
            len += usize::from(is_present);
        }
        self.len = len as u8;
        self.debug_check();
    }

    fn points_mut(&mut self) -> &mut [ManifoldPoint<V>] {
        &mut self.points.as_mut()[..usize::from(self.len)]
    }

    pub(crate) fn shifted(mut self, offset: V) -> Self {
        for point in self.points_mut() {
            point.point_a = point.point_a + offset;
            point.point_b = point.point_b + offset;
        }
        self
    }

    /// The same points of the two shapes, before the one on `side` (0 for a, 1 for b) moved by
    /// `offset`. The shapes were apart then, so no distance is negative, whatever rounding says.
    pub(crate) fn before_move(mut self, side: usize, offset: DVec3) -> Self {
        let closing = widen(self.normal).dot(if side == 0 { offset } else { -offset });
        for point in self.points_mut() {
            let moved = if side == 0 { &mut point.point_a } else { &mut point.point_b };
            *moved = round(widen(*moved) - offset);
            point.distance = ((f64::from(point.distance) + closing) as f32).max(0.0);
        }
        self.debug_check();
        self
    }

    /// Keeps only the points whose distance is above `margin`. `None` if there are none.
    pub(crate) fn beyond(self, margin: f32) -> Option<Self> {
        let mut farther = Self { len: 0, ..self };
        for point in self.points().iter().filter(|point| point.distance > margin) {
            farther.points.as_mut()[usize::from(farther.len)] = *point;
            farther.len += 1;
        }
        (farther.len > 0).then_some(farther)
    }

    /// The contact at the deepest point.
    pub(crate) fn to_contact(self) -> Contact<V> {
        let points = self.points();
        let deepest = points.iter().fold(&points[0], |deepest, point| {
            if point.distance < deepest.distance { point } else { deepest }
        });
        // A merged manifold knows the subparts only of its own parts.
        let subparts = if deepest.parts == self.parts { self.subparts } else { deepest.parts };
        let contact = Contact {
            distance: deepest.distance,
            normal: self.normal,
            point_a: deepest.point_a,
            point_b: deepest.point_b,
            parts: deepest.parts,
            subparts,
        };
        contact.checked()
    }

    /// The unit vector from a to b, shared by the points.
    #[inline]
    pub fn normal(&self) -> V {
        without_negative_zero(self.normal)
    }

    /// The signed distance of its deepest point.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.points().iter().map(ManifoldPoint::distance).fold(f32::INFINITY, f32::min)
    }

    /// As [`Contact::part_a`].
    #[inline]
    pub fn part_a(&self) -> u32 {
        self.parts[0]
    }

    /// As [`Contact::part_b`].
    #[inline]
    pub fn part_b(&self) -> u32 {
        self.parts[1]
    }

    /// As [`Contact::subpart_a`].
    #[inline]
    pub fn subpart_a(&self) -> u32 {
        self.subparts[0]
    }

    /// As [`Contact::subpart_b`].
    #[inline]
    pub fn subpart_b(&self) -> u32 {
        self.subparts[1]
    }

    /// At least one point. The deepest point of the two parts is among them.
    #[inline]
    pub fn points(&self) -> &[ManifoldPoint<V>] {
        &self.points.as_ref()[..usize::from(self.len)]
    }
}

impl<V: Vector> PartialEq for Manifold<V> {
    fn eq(&self, other: &Self) -> bool {
        (self.normal, self.parts, self.points()) == (other.normal, other.parts, other.points())
    }
}

impl<V: Vector> fmt::Debug for Manifold<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manifold")
            .field("normal", &self.normal)
            .field("parts", &self.parts)
            .field("subparts", &self.subparts)
            .field("points", &self.points())
            .finish()
    }
}

/// One point of a [`Manifold`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ManifoldPoint<V> {
    pub(super) point_a: V,
    pub(super) point_b: V,
    pub(super) distance: f32,
    pub(super) id: u32,
    pub(super) parts: [u32; 2],
}

/// A [`ManifoldPoint`] in 2D.
pub type ManifoldPoint2 = ManifoldPoint<Vec2>;
/// A [`ManifoldPoint`] in 3D.
pub type ManifoldPoint3 = ManifoldPoint<Vec3>;

impl<V: Vector> ManifoldPoint<V> {
    #[inline(always)]
    pub(crate) fn new([point_a, point_b]: [V; 2], distance: f32, id: u32) -> Self {
        Self { point_a, point_b, distance, id, parts: [0; 2] }
    }

    #[inline(always)]
    fn blank() -> Self {
        Self::new([V::default(); 2], 0.0, 0)
    }

    /// The point on the surface of a.
    #[inline]
    pub fn point_a(&self) -> V {
        without_negative_zero(self.point_a)
    }

    /// The point on the surface of b.
    #[inline]
    pub fn point_b(&self) -> V {
        without_negative_zero(self.point_b)
    }

    /// The signed distance along the manifold's normal.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance + 0.0
    }

    /// The part of a that this point is on. In a merged manifold it may not be the manifold's own.
    #[inline]
    pub fn part_a(&self) -> u32 {
        self.parts[0]
    }

    /// As [`part_a`](Self::part_a), for b.
    #[inline]
    pub fn part_b(&self) -> u32 {
        self.parts[1]
    }

    /// Names the corner, or the two edges, that make this point. It stays the same from frame to
    /// frame while they do, so a solver can carry the point's impulse over.
    #[inline]
    pub fn id(&self) -> u32 {
        self.id
    }
}
