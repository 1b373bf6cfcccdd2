//! The points of a manifold in double precision, for one pair or for a pair in each lane.

use std::ops::{Deref, DerefMut};

use glam::DVec3;

use super::ids::DEEPEST;
use crate::math::{Lanes, Wide3, by_value};
use crate::query::convex::pair::{ClosestPoints, WideContact};

/// A point of a manifold.
#[derive(Clone, Copy)]
pub(crate) struct ContactPoint {
    pub on_a: DVec3,
    pub distance: f64,
    pub id: u32,
}

impl ContactPoint {
    #[inline(always)]
    pub(super) fn of(contact: &ClosestPoints, id: u32) -> Self {
        Self { on_a: contact.on_a, distance: contact.distance, id }
    }
}

/// The points of one manifold: at most four.
#[derive(Clone, Copy)]
pub(crate) struct Points {
    points: [ContactPoint; 4],
    len: usize,
}

impl Points {
    pub const NONE: Self =
        Self { points: [ContactPoint { on_a: DVec3::ZERO, distance: 0.0, id: 0 }; 4], len: 0 };

    /// Copies the first four of `found`.
    #[inline]
    pub fn new(found: &[ContactPoint]) -> Self {
        let mut all = Self { len: found.len().min(4), ..Self::NONE };
        for (place, point) in all.points.iter_mut().zip(found) {
            *place = *point;
        }
        all
    }

    /// Packs the points that are present, with no branch.
    #[inline(always)]
    pub(super) fn of_present<const N: usize>(places: [WidePoint<f64>; N]) -> Self {
        const { assert!(N <= 4) };
        let mut points = Self::NONE.points;
        let mut len = 0;
        for place @ WidePoint { on_a, distance, id } in places {
            points[len % 4] = ContactPoint { on_a: on_a.into(), distance, id: id as u32 };
            len += usize::from(place.is_present());
        }
        Self { points, len }
    }

    #[inline]
    pub fn push(&mut self, point: ContactPoint) {
        self.points[self.len] = point;
        self.len += 1;
    }

    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(&ContactPoint) -> bool) {
        for index in 0..std::mem::take(&mut self.len) {
            self.points[self.len] = self.points[index];
            self.len += usize::from(keep(&self.points[index]));
        }
    }

    #[inline]
    pub fn deepest(&self, normal: DVec3) -> Option<ClosestPoints> {
        let point = self.iter().min_by(|p, q| by_value(p.distance, q.distance))?;
        Some(ClosestPoints { distance: point.distance, normal, on_a: point.on_a })
    }
}

impl Deref for Points {
    type Target = [ContactPoint];

    #[inline]
    fn deref(&self) -> &[ContactPoint] {
        &self.points[..self.len]
    }
}

impl DerefMut for Points {
    #[inline]
    fn deref_mut(&mut self) -> &mut [ContactPoint] {
        &mut self.points[..self.len]
    }
}

/// The distance of a point that a lane does not have, and the id of such a corner.
pub(crate) const ABSENT: f64 = f64::INFINITY;

/// A point of a manifold, in lanes.
#[derive(Clone, Copy)]
pub(crate) struct WidePoint<L> {
    pub on_a: Wide3<L>,
    pub distance: L,
    pub id: L,
}

impl<L: Lanes> WidePoint<L> {
    #[inline(always)]
    pub fn deepest(contact: &WideContact<L>) -> Self {
        let WideContact { on_a, distance, .. } = *contact;
        Self { on_a, distance, id: distance.splat(DEEPEST.into()) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> WidePoint<f64> {
        let Self { on_a, distance, id } = self;
        WidePoint { on_a: on_a.lane(lane).into(), distance: distance.lane(lane), id: id.lane(lane) }
    }

    #[inline(always)]
    pub fn is_present(&self) -> L::Mask {
        self.distance.below(self.distance.splat(ABSENT))
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            on_a: Wide3::select(mask, yes.on_a, no.on_a),
            distance: L::select(mask, yes.distance, no.distance),
            id: L::select(mask, yes.id, no.id),
        }
    }

    #[inline(always)]
    pub fn only_if(self, mask: L::Mask) -> Self {
        Self { distance: L::select(mask, self.distance, self.distance.splat(ABSENT)), ..self }
    }
}

impl From<ContactPoint> for WidePoint<f64> {
    #[inline(always)]
    fn from(ContactPoint { on_a, distance, id }: ContactPoint) -> Self {
        Self { on_a: on_a.into(), distance, id: id.into() }
    }
}
