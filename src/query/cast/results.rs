//! What casts and sweeps find.

use glam::{Vec2, Vec3};

use super::ray::Ray;
use crate::math::{Vector, round, widen, without_negative_zero};
use crate::query::raycast::Crossing;

/// Where a ray or a moving shape first touches its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit<V> {
    pub(crate) distance: f32,
    pub(crate) point: V,
    pub(crate) normal: V,
    pub(crate) part: u32,
    pub(crate) subpart: u32,
}

/// A [`Hit`] in 2D.
pub type Hit2 = Hit<Vec2>;
/// A [`Hit`] in 3D.
pub type Hit3 = Hit<Vec3>;

impl<V: Vector> Hit<V> {
    #[inline(always)]
    pub(super) fn on_ray(ray: &Ray<V>, crossing: &Crossing) -> Self {
        Self {
            distance: crossing.distance as f32,
            point: round(widen(ray.origin()) + ray.direction * crossing.distance),
            normal: round(crossing.outward),
            part: crossing.id.part,
            subpart: crossing.id.subpart,
        }
    }

    /// How far the ray or shape travelled. It is 0 if it touched the target from the start.
    pub fn distance(&self) -> f32 {
        self.distance + 0.0
    }

    /// The point of the target that was hit.
    pub fn point(&self) -> V {
        without_negative_zero(self.point)
    }

    /// The target's outward unit normal. On a mesh it is on the side that was hit.
    pub fn normal(&self) -> V {
        without_negative_zero(self.normal)
    }

    /// The target's triangle or part, or 0 if it has none.
    pub fn part(&self) -> u32 {
        self.part
    }

    /// As [`Contact::subpart_a`](crate::Contact::subpart_a), for the target.
    pub fn subpart(&self) -> u32 {
        self.subpart
    }
}

/// When and where two moving shapes first touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact<V> {
    pub(crate) time: f32,
    pub(crate) point: V,
    pub(crate) normal: V,
    pub(crate) parts: [u32; 2],
    pub(crate) subparts: [u32; 2],
}

/// An [`Impact`] in 2D.
pub type Impact2 = Impact<Vec2>;
/// An [`Impact`] in 3D.
pub type Impact3 = Impact<Vec3>;

impl<V: Vector> Impact<V> {
    pub(crate) fn shifted(self, offset: V) -> Self {
        Self { point: self.point + offset, ..self }
    }

    /// The same with the shapes swapped.
    pub(crate) fn flipped(self) -> Self {
        let [a, b] = self.parts;
        let [in_a, in_b] = self.subparts;
        Self { normal: -self.normal, parts: [b, a], subparts: [in_b, in_a], ..self }
    }

    /// The share of the move that is made before they touch, from 0 to 1.
    pub fn time(&self) -> f32 {
        self.time + 0.0
    }

    /// Where they touch at that time.
    pub fn point(&self) -> V {
        without_negative_zero(self.point)
    }

    /// The unit normal from the first shape to the second, as in a contact. A [`Hit`]'s points the
    /// other way.
    pub fn normal(&self) -> V {
        without_negative_zero(self.normal)
    }

    /// The first shape's triangle or part, or 0 if it has none.
    pub fn part_a(&self) -> u32 {
        self.parts[0]
    }

    /// The second shape's triangle or part, or 0 if it has none.
    pub fn part_b(&self) -> u32 {
        self.parts[1]
    }

    /// As [`Contact::subpart_a`](crate::Contact::subpart_a).
    pub fn subpart_a(&self) -> u32 {
        self.subparts[0]
    }

    /// As [`Contact::subpart_b`](crate::Contact::subpart_b).
    pub fn subpart_b(&self) -> u32 {
        self.subparts[1]
    }
}
