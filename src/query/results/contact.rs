//! The deepest contact of two shapes.

use glam::{DVec3, Vec2, Vec3};

use super::is_valid_contact;
use crate::math::{Vector, round, without_negative_zero};
use crate::query::convex::pair::ClosestPoints;
use crate::query::surface::SurfaceContact;

/// Where two shapes, a and b, overlap most deeply or come closest.
///
/// `point_b - point_a` is `normal * distance`. In a
/// [speculative](crate::World::set_expected_motion) contact that holds only along the normal, as
/// the points are the two that will meet.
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
    /// Every contact that a query makes passes through here.
    #[inline(always)]
    pub(super) fn checked(self) -> Self {
        debug_assert!(
            is_valid_contact(self.normal, self.distance, [self.point_a, self.point_b]),
            "{self:?}"
        );
        self
    }

    /// `nearest` is in coordinates that start at `origin`.
    #[inline]
    pub(crate) fn new(origin: DVec3, nearest: &ClosestPoints, parts: [u32; 2]) -> Self {
        let contact = Self {
            distance: nearest.distance as f32,
            normal: round(nearest.normal),
            point_a: round(origin + nearest.on_a),
            point_b: round(origin + nearest.on_b()),
            parts,
            subparts: parts,
        };
        contact.checked()
    }

    pub(crate) fn of_surface(origin: DVec3, contact: &SurfaceContact) -> Self {
        let parts = contact.ids.map(|id| id.part);
        let subparts = contact.ids.map(|id| id.subpart);
        Self { subparts, ..Self::new(origin, &contact.nearest, parts) }
    }

    /// The contact of two shapes that have no parts.
    #[inline(always)]
    pub(crate) fn of_whole_shapes(distance: f32, normal: V, [point_a, point_b]: [V; 2]) -> Self {
        Self { distance, normal, point_a, point_b, parts: [0; 2], subparts: [0; 2] }.checked()
    }

    /// A placeholder for a kernel to overwrite, which is not a valid contact.
    #[inline(always)]
    pub(crate) fn blank() -> Self {
        let zero = V::default();
        Self {
            distance: 0.0,
            normal: zero,
            point_a: zero,
            point_b: zero,
            parts: [0; 2],
            subparts: [0; 2],
        }
    }

    pub(crate) fn shifted(self, offset: V) -> Self {
        Self { point_a: self.point_a + offset, point_b: self.point_b + offset, ..self }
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
