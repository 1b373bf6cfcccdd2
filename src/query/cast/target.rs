//! A posed shape as the target of a cast, with the other shapes that make one surface with it.

use glam::DVec3;

use super::path::Paths;
use super::shape_cast::Cast;
use crate::math::tolerance::{CAST_BACK_OFF, WELD};
use crate::math::{Aabb3, DAabb, Isometry, Vector};
use crate::query::motion::Motion;
use crate::query::posed::Posed;
use crate::shape::Geometry;

/// Lists the other shapes that make one surface with a cast's target, as far as they meet a box.
/// With `None` the target is a surface by itself.
pub(crate) type Joined<'j, 'a, V> = Option<&'j dyn Fn(Aabb3) -> Vec<Posed<'a, V>>>;

impl<'a, V: Vector> Posed<'a, V> {
    /// Lends `ask` the cast of `shape` at this target. The shape's `motion` is relative to the
    /// target's origin, and `spin` is the target's own.
    #[inline(always)]
    pub(super) fn cast<R>(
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
            let everywhere = DAabb::around(DVec3::ZERO, DVec3::splat(1e30));
            let aabb = shape.aabb(&frame).unwrap_or(everywhere);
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
