//! What the queries return, in world space.
//!
//! Every number is read with 0 added, which turns -0 into 0: see [`without_negative_zero`].

use std::fmt;

use glam::{DVec3, Vec2, Vec3};

use super::convex::pair::ClosestPoints;
use super::manifold::ContactPoint;
use super::surface::SurfaceContact;
use crate::math::{Vector, round, without_negative_zero};

/// The gap between two shapes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation<V> {
    distance: f32,
    points: Option<(V, V)>,
}

/// A [`Separation`] in 2D.
pub type Separation2 = Separation<Vec2>;
/// A [`Separation`] in 3D.
pub type Separation3 = Separation<Vec3>;

impl<V: Vector> Separation<V> {
    #[inline]
    pub(crate) fn new(origin: DVec3, nearest: Option<ClosestPoints>) -> Self {
        let Some(gap) = nearest else { return Self { distance: f32::INFINITY, points: None } };
        Self::across(origin + gap.on_a, gap.normal * gap.distance, gap.distance)
    }

    pub(crate) const TOUCHING: Self = Self { distance: 0.0, points: None };

    #[inline(always)]
    pub(crate) fn across(on_a: DVec3, a_to_b: DVec3, distance: f64) -> Self {
        let distance = distance as f32;
        Self { distance, points: (distance > 0.0).then(|| (round(on_a), round(on_a + a_to_b))) }
    }

    /// The distance: 0 if the shapes touch or overlap, and infinite between two half-spaces or
    /// from an empty grid.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance + 0.0
    }

    /// The closest points of the first shape and of the second, if there is a gap between them.
    #[inline]
    pub fn closest_points(&self) -> Option<(V, V)> {
        self.points.map(|(on_a, on_b)| (without_negative_zero(on_a), without_negative_zero(on_b)))
    }
}

/// Where two shapes, a and b, overlap most deeply or come closest.
///
/// `point_b - point_a` is `normal * distance`. In a [speculative](crate::World::set_expected_motion)
/// contact that holds only along the normal, as the points are the two that will meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact<V> {
    pub(super) distance: f32,
    pub(super) normal: V,
    pub(super) point_a: V,
    pub(super) point_b: V,
    pub(super) parts: [u32; 2],
    pub(super) subparts: [u32; 2],
}

/// A [`Contact`] in 2D.
pub type Contact2 = Contact<Vec2>;
/// A [`Contact`] in 3D.
pub type Contact3 = Contact<Vec3>;

impl<V: Vector> Contact<V> {
    #[inline]
    pub(crate) fn new(origin: DVec3, nearest: &ClosestPoints, parts: [u32; 2]) -> Self {
        Self {
            distance: nearest.distance as f32,
            normal: round(nearest.normal),
            point_a: round(origin + nearest.on_a),
            point_b: round(origin + nearest.on_b()),
            parts,
            subparts: parts,
        }
    }

    pub(crate) fn of_surface(origin: DVec3, contact: &SurfaceContact) -> Self {
        let subparts = contact.ids.map(|id| id.subpart);
        Self { subparts, ..Self::new(origin, &contact.nearest, contact.ids.map(|id| id.part)) }
    }

    #[inline(always)]
    pub(crate) fn of_whole_shapes(distance: f32, normal: V, [point_a, point_b]: [V; 2]) -> Self {
        Self { distance, normal, point_a, point_b, parts: [0; 2], subparts: [0; 2] }
    }

    pub(crate) fn shifted(self, offset: V) -> Self {
        Self { point_a: self.point_a + offset, point_b: self.point_b + offset, ..self }
    }

    /// To be overwritten.
    #[inline(always)]
    pub(crate) fn blank() -> Self {
        Self::of_whole_shapes(0.0, V::default(), Default::default())
    }

    /// The same contact with a and b exchanged.
    ///
    /// ```
    /// use jostle::{Shape2, glam::Vec2};
    ///
    /// let ball = Shape2::sphere(1.0)?;
    /// let two = Shape2::compound([(ball.clone(), Vec2::Y * 9.0), (ball.clone(), Vec2::ZERO)])?;
    /// let (a, b) = (two.at(Vec2::ZERO)?, ball.at(Vec2::X)?);
    /// assert_eq!(a.contact(&b, 0.0).map(|contact| contact.flipped()), b.contact(&a, 0.0));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[must_use]
    pub fn flipped(&self) -> Self {
        Self {
            distance: self.distance,
            normal: -self.normal,
            point_a: self.point_b,
            point_b: self.point_a,
            parts: [self.parts[1], self.parts[0]],
            subparts: [self.subparts[1], self.subparts[0]],
        }
    }

    /// The signed distance: negative by the depth of the overlap.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance + 0.0
    }

    /// The unit vector from a to b. Moving b along it takes the shapes apart.
    #[inline]
    pub fn normal(&self) -> V {
        without_negative_zero(self.normal)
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

    /// The part of a compound or polygon, or the triangle of a mesh, that a touches with; else 0.
    #[inline]
    pub fn part_a(&self) -> u32 {
        self.parts[0]
    }

    /// As [`part_a`](Self::part_a), for b.
    #[inline]
    pub fn part_b(&self) -> u32 {
        self.parts[1]
    }

    /// Where a's part has parts of its own, the index in the innermost of them: the triangle of a
    /// mesh inside a compound. Otherwise it is [`part_a`](Self::part_a).
    #[inline]
    #[doc(alias = "triangle", alias = "subshape")]
    pub fn subpart_a(&self) -> u32 {
        self.subparts[0]
    }

    /// As [`subpart_a`](Self::subpart_a), for b.
    #[inline]
    pub fn subpart_b(&self) -> u32 {
        self.subparts[1]
    }
}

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
    pub(crate) fn shifted(mut self, offset: V) -> Self {
        for point in &mut self.points.as_mut()[..self.len.into()] {
            (point.point_a, point.point_b) = (point.point_a + offset, point.point_b + offset);
        }
        self
    }

    #[inline]
    pub(crate) fn new(
        origin: DVec3,
        normal: DVec3,
        parts: [u32; 2],
        spots: &[ContactPoint],
    ) -> Self {
        let mut points = V::manifold_points(ManifoldPoint::new(Default::default(), 0.0, 0));
        for (point, spot) in points.as_mut().iter_mut().zip(spots) {
            let on_a = origin + spot.on_a;
            let (point_a, point_b) =
                (round(on_a), round(origin + (spot.on_a + normal * spot.distance)));
            *point = ManifoldPoint {
                point_a,
                point_b,
                distance: spot.distance as f32,
                id: spot.id,
                parts,
            };
        }
        let len = spots.len().min(points.as_ref().len()) as u8;
        Self { normal: round(normal), parts, subparts: parts, len, points }
    }

    #[inline]
    pub(crate) fn of_surface(origin: DVec3, contact: &SurfaceContact) -> Self {
        let (parts, subparts) = (contact.ids.map(|id| id.part), contact.ids.map(|id| id.subpart));
        let mut manifold = Self::new(origin, contact.nearest.normal, parts, &contact.points);
        manifold.subparts = subparts;
        for (point, &parts) in
            manifold.points.as_mut().iter_mut().zip(contact.point_parts.iter().flatten())
        {
            point.parts = parts;
        }
        manifold
    }

    /// With no points yet.
    #[inline(always)]
    pub(crate) fn of_whole_shapes(normal: V) -> Self {
        let points = V::manifold_points(ManifoldPoint::new(Default::default(), 0.0, 0));
        Self { normal, parts: [0; 2], subparts: [0; 2], len: 0, points }
    }

    /// Takes the points that are marked, with no branch. There must be room for the rest too.
    #[inline(always)]
    pub(crate) fn fill(&mut self, points: impl Iterator<Item = (ManifoldPoint<V>, bool)>) {
        let (places, mut len) = (self.points.as_mut(), 0);
        for (point, is_marked) in points {
            places[len % places.len()] = point;
            len += usize::from(is_marked);
        }
        self.len = len as u8;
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
