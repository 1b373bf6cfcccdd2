//! Which image of a body another meets, in space that repeats.
//!
//! Poses stay as they were given. Only the broad phase's proxies are wrapped, and the narrow phase
//! moves the second body of a pair to the first.

use super::body_set::Bodies;
use super::{Pair, World};
use crate::error::Result;
use crate::math::{Period, Pose, Vector};

/// A body that reaches less than this share of the shortest period from its position is *small*. Its
/// position alone then decides which of its images another body meets.
const MAX_SMALL_REACH: f32 = 0.125;

impl<V: Vector> World<V> {
    /// See [`Self::set_period`].
    pub fn period(&self) -> Period<V> {
        self.bodies.period
    }

    /// Makes space repeat, for steps and queries alike. Positions may lie anywhere, and a contact is
    /// given at its first body. A fast body is swept the short way from its last pose.
    ///
    /// A step then refuses a body that is half a period wide, with its margins, its sweep and its
    /// expected motion, and a half-space that slopes along an axis that repeats.
    pub fn set_period(&mut self, period: Period<V>) {
        if std::mem::replace(&mut self.bodies.period, period) != period {
            let proxies = self.proxies.edit();
            proxies.tracked.set_period(period.to_3d());
            proxies.outdate_all(self.bodies.view());
        }
    }

    /// The whole periods to add to the position of the pair's second body for the image that its first
    /// can meet, at their current poses.
    pub fn image_offset(&self, pair: Pair) -> Result<V> {
        self.bodies.get(pair.a()).and(self.bodies.get(pair.b()))?;
        Ok(self.bodies.view().image_offset(pair.indices(), self.margin, [None; 2]))
    }
}

impl<V: Vector> Bodies<'_, V> {
    /// The image of a sweep's start that is nearest to its end.
    #[inline]
    pub(super) fn sweep_start(&self, body: u32, start: Pose<V>) -> Pose<V> {
        if self.period.is_open() {
            return start;
        }
        let end = self.poses[body as usize].position();
        start.shifted(self.period.image_offset(end, start.position()))
    }

    /// Whether a body is small, if it is not swept; see [`MAX_SMALL_REACH`].
    #[inline(always)]
    pub(super) fn is_small(&self, body: u32, margin: f32) -> bool {
        let max_reach = MAX_SMALL_REACH * self.period.spans().min_element();
        self.slots[body as usize]
            .shape
            .as_ref()
            .is_some_and(|shape| shape.reach() + margin < max_reach)
            && self.lookahead(body).is_none()
    }

    /// A point that all of a body is within a quarter period of, unless it has no bounds.
    #[inline]
    pub(super) fn anchor(&self, body: u32, margin: f32, start: Option<Pose<V>>) -> Option<V> {
        if start.is_none() && self.is_small(body, margin) {
            return Some(self.poses[body as usize].position());
        }
        self.volumes(body, 0.0, start).map(|volumes| V::from_vec3(volumes.aabb().center()))
    }

    /// As [`World::image_offset`], for bodies that may be swept from `starts`.
    #[inline(never)]
    pub(super) fn image_offset(
        &self,
        [a, b]: [u32; 2],
        margin: f32,
        starts: [Option<Pose<V>>; 2],
    ) -> V {
        let anchors = self.anchor(a, margin, starts[0]).zip(self.anchor(b, margin, starts[1]));
        anchors.map_or(V::default(), |(from, to)| self.period.image_offset(from, to))
    }
}
