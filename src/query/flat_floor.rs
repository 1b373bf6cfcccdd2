//! A convex body on convex bodies that all end in one plane, as tiles do.
//!
//! This is the short cut of `surface/floor.rs`, for a caller that has each pair's bare contact
//! already.

use glam::DVec3;

use super::parts::Part;
use super::posed::Posed;
use super::results::{Contact, Manifold};
use super::surface::Aim;
use crate::math::tolerance::WELD;
use crate::math::{Vector, widen};
use crate::shape::Core;

/// The plane of a body's deepest contact.
pub(crate) struct FlatFloor<'a> {
    body: Part<'a>,
    /// The body's position, where coordinates start.
    origin: DVec3,
    /// The plane's unit normal, towards the body.
    up: DVec3,
    /// The plane's height along `up`.
    level: f64,
    /// The signed distance of the deepest contact.
    distance: f64,
    /// The most that rounding may have moved the plane.
    weld: f64,
}

impl<'a> FlatFloor<'a> {
    /// `contact` has a tile as a and the body as b. `None` unless the body is convex.
    #[inline]
    pub fn new<V: Vector>(body: &Posed<'a, V>, contact: &Contact<V>) -> Option<Self> {
        let origin = body.position();
        let body = Part::whole(body.geometry(), &body.frame(origin));
        let weld = WELD * (origin.length() + body.placed()?.convex.extent.reach);
        let up = widen(contact.normal()).normalize();
        let level = (widen(contact.point_a()) - origin).dot(up);
        Some(Self { body, origin, up, level, distance: contact.distance().into(), weld })
    }

    /// Whether a tile's bare `contact`, with the tile as a, is in the plane and has its normal.
    #[inline]
    pub fn has_contact<V: Vector>(&self, contact: &Contact<V>) -> bool {
        let height = (widen(contact.point_a()) - self.origin).dot(self.up) - self.level;
        widen(contact.normal()).distance_squared(self.up) <= WELD * WELD
            && height.abs() <= self.weld
    }

    /// Whether the tile is convex and ends in the plane.
    #[inline]
    pub fn has_tile<V: Vector>(&self, tile: &Posed<'_, V>) -> bool {
        let tile = tile.joined(0, self.origin);
        tile.placed().is_some() && (tile.top(self.up) - self.level).abs() <= self.weld + tile.weld()
    }

    /// Whether the deepest contact is the only one that the body can have with a plane.
    #[inline]
    pub fn is_touched_once(&self) -> bool {
        matches!(self.body.core(), Some(Core::Point))
    }

    /// The contact along the plane's normal with a tile that ends in it, if that bears on the body.
    pub fn contact_with<V: Vector>(
        &self,
        tile: &Posed<'_, V>,
        is_tile_first: bool,
        margin: f32,
    ) -> Option<(Contact<V>, Manifold<V>)> {
        let tile = tile.joined(0, self.origin);
        let pair = if is_tile_first { [&tile, &self.body] } else { [&self.body, &tile] };
        let slack = 2.0 * (self.weld + tile.weld());
        let aim = Aim {
            side: usize::from(!is_tile_first),
            outward: self.up,
            min_distance: self.distance,
            slack,
        };
        let (mut nearest, mut points) = aim.clip(pair, f64::from(margin) + slack)?;
        nearest.distance = nearest.distance.min(margin.into());
        for point in points.iter_mut() {
            point.distance = point.distance.min(margin.into());
        }
        let manifold = Manifold::new(self.origin, nearest.normal, [0, 0], &points);
        Some((Contact::new(self.origin, &nearest, [0, 0]), manifold))
    }
}
