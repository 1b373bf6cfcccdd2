//! The patch where two features meet, by clipping one against the other.
//!
//! Sutherland and Hodgman, "Reentrant polygon clipping" (1974). The features are clipped along the
//! contact normal and not along a face's, so edge contacts need no case of their own. A point is
//! named by the two edges that meet in it, whichever shape does the clipping.

use glam::DVec3;

use super::feature::{Corner, Feature};
use super::reduce::select;
use super::{ContactPoint, OF_B};
use crate::math::tolerance::{ALONGSIDE, CAPSULE_SLOPE, EDGE_ON, HYSTERESIS, MANIFOLD_SLACK};
use crate::query::convex::pair::{ClosestPoints, ConvexPair};
use crate::shape::{Core, Placed};

#[derive(Default)]
pub(super) struct Clipper {
    pub a: Feature,
    b: Feature,
    spare: Vec<Corner>,
    pub spots: Vec<ContactPoint>,
}

fn id(first: u16, second: u16) -> u32 {
    u32::from(first.min(second)) << 16 | u32::from(first.max(second))
}

impl Clipper {
    pub fn between(
        &mut self,
        pair: &ConvexPair,
        contact: &ClosestPoints,
        margin: f64,
    ) -> &[ContactPoint] {
        let (normal, planar) = (contact.normal, pair.a.convex.planar);
        let slack = MANIFOLD_SLACK * pair.size() + pair.touch;
        self.spots.clear();
        self.a.find(pair.a, normal, 0);
        self.b.find(pair.b, -normal, OF_B);
        let facing = |feature: &Feature| match feature.corners.len() {
            0..3 => 0.0,
            _ => feature.normal.dot(normal).abs(),
        };
        let (facing_a, facing_b) = (facing(&self.a), facing(&self.b));
        if facing_a.max(facing_b) > EDGE_ON {
            self.clip(normal, facing_a * HYSTERESIS >= facing_b, slack);
        } else if !(self.a.corners.is_empty() || self.b.corners.is_empty()) {
            for (feature, direction) in [(&mut self.a, normal), (&mut self.b, -normal)] {
                if feature.corners.len() > 2 {
                    feature.keep_edge(direction);
                }
            }
            let perimeter = match pair.b.convex.core {
                Core::Cylinder { radius, .. } => radius,
                _ => pair.b.convex.radius,
            };
            self.overlap_edges(normal, perimeter, slack);
        }
        if pair.a.convex.radius + pair.b.convex.radius > 0.0 {
            self.spots.retain_mut(|spot| {
                let of_b = skin(pair.b, spot.on_a + normal * spot.distance, -normal);
                let Some((of_a, of_b)) = skin(pair.a, spot.on_a, normal).zip(of_b) else {
                    return false;
                };
                spot.on_a += normal * of_a;
                spot.distance -= of_a + of_b;
                true
            });
        }
        select(&mut self.spots, contact, margin, slack + pair.tolerance(), planar)
    }

    /// Clips one feature to the prism along `normal` through the other, a polygon.
    fn clip(&mut self, normal: DVec3, by_a: bool, slack: f64) {
        let (face, clipped) = match by_a {
            true => (&self.a, &mut self.b.corners),
            false => (&self.b, &mut self.a.corners),
        };
        let [first, second, third, ..] = face.corners[..] else { return };
        let winding = (second.point - first.point).cross(third.point - second.point).dot(normal);
        let axis = normal * 1f64.copysign(winding);
        let is_segment = clipped.len() == 2;
        let mut from = face.corners[face.corners.len() - 1];
        for &to in &face.corners {
            let outward = (to.point - from.point).cross(axis);
            let (offset, slack) = (outward.dot(from.point), slack * outward.abs().element_sum());
            let beyond = |corner: &Corner| outward.dot(corner.point) - offset;
            if is_segment {
                cut_segment(clipped, beyond, slack, from.after);
            } else if clipped.iter().fold(false, |any, corner| any | (beyond(corner) > slack)) {
                cut_polygon(clipped, &mut self.spare, beyond, slack, from.after);
                std::mem::swap(clipped, &mut self.spare);
            }
            from = to;
        }
        let per_height = face.normal.dot(normal).recip();
        self.spots.extend(clipped.iter().map(|&Corner { point, before, after }| {
            let above = face.normal.dot(point - first.point) * per_height;
            let (on_a, distance) =
                if by_a { (point - normal * above, above) } else { (point, -above) };
            ContactPoint {
                on_a,
                distance,
                id: if is_segment { after.into() } else { id(before, after) },
            }
        }));
    }

    /// The ends of the stretch where two edges lie along each other, as seen along `normal`. The
    /// second is the crest of a round side of radius `perimeter`, which may be 0.
    fn overlap_edges(&mut self, normal: DVec3, perimeter: f64, slack: f64) {
        let (&[a0, a1], &[b0, b1]) = (&self.a.corners[..], &self.b.corners[..]) else { return };
        let level = |v: DVec3| v - normal * normal.dot(v);
        let (along_a, along_b) = (level(a1.point - a0.point), level(b1.point - b0.point));
        let (length, other) = (along_a.length(), along_b.length_squared());
        let crossing = along_a.cross(along_b).length_squared();
        if length <= slack
            || other <= slack * slack
            || crossing > (ALONGSIDE * length).powi(2) * other
        {
            return;
        }
        let place = |corner: Corner| (along_a.dot(corner.point - a0.point) / length, corner);
        let (low, high) = (place(b0), place(b1));
        let (low, high) = if low.0 < high.0 { (low, high) } else { (high, low) };
        let start = if low.0 > slack { low } else { (0.0, a0) };
        let end = if high.0 < length - slack { high } else { (length, a1) };
        if start.0 < end.0 {
            self.spots.extend([start, end].into_iter().filter_map(|(at, corner)| {
                let on_a = a0.point.lerp(a1.point, at / length);
                let share = ((at - low.0) / (high.0 - low.0)).clamp(0.0, 1.0);
                let to_b = low.1.point.lerp(high.1.point, share) - on_a;
                let aside = level(to_b).length_squared();
                let sag = perimeter - (perimeter * perimeter - aside).max(0.0).sqrt();
                let spot = ContactPoint {
                    on_a,
                    distance: normal.dot(to_b) + sag,
                    id: corner.after.into(),
                };
                (aside <= slack * slack || sag < perimeter * (1.0 - CAPSULE_SLOPE)).then_some(spot)
            }));
        }
    }
}

/// How far the surface is from a point of the core along `direction`. `None` where a capsule's side
/// slopes too much to bear on anything.
#[inline]
pub(super) fn skin(shape: Placed, point: DVec3, direction: DVec3) -> Option<f64> {
    let radius = shape.convex.radius;
    let Core::Segment { half_height } = shape.convex.core else { return Some(radius) };
    let axis = shape.frame.rotation.y_axis;
    let cosine = axis.dot(direction);
    let to_end = half_height - (axis * 1f64.copysign(cosine)).dot(point - shape.frame.position);
    let in_cap = radius * radius - to_end * to_end * (1.0 - cosine * cosine);
    let depth = if to_end * to_end * (1.0 - cosine * cosine) <= (radius * cosine).powi(2) {
        to_end * cosine.abs() + in_cap.max(0.0).sqrt()
    } else {
        radius / (1.0 - cosine * cosine).sqrt()
    };
    (depth * CAPSULE_SLOPE <= radius).then_some(depth)
}

/// The point where an edge passes from `inside` to `outside`, given how far `beyond` each is.
#[inline(always)]
fn crossing(inside: (DVec3, f64), outside: (DVec3, f64)) -> DVec3 {
    inside.0.lerp(outside.0, (inside.1 / (inside.1 - outside.1)).max(0.0))
}

#[inline(always)]
fn cut_polygon(
    corners: &[Corner],
    kept: &mut Vec<Corner>,
    beyond: impl Fn(&Corner) -> f64,
    slack: f64,
    edge: u16,
) {
    kept.clear();
    let Some(last) = corners.last() else { return };
    let mut from = (last.point, beyond(last));
    for corner in corners {
        let to = (corner.point, beyond(corner));
        match (from.1 > slack, to.1 > slack) {
            (false, true) => {
                kept.push(Corner { point: crossing(from, to), before: corner.before, after: edge });
            }
            (true, false) => {
                kept.push(Corner { point: crossing(to, from), before: edge, after: corner.before });
            }
            _ => {}
        }
        if to.1 <= slack {
            kept.push(*corner);
        }
        from = to;
    }
}

/// An end that is cut off takes the name of the `edge` that cut it.
#[inline(always)]
fn cut_segment(ends: &mut Vec<Corner>, beyond: impl Fn(&Corner) -> f64, slack: f64, edge: u16) {
    let [p, q] = &mut ends[..] else { return };
    let (from, to) = ((p.point, beyond(p)), (q.point, beyond(q)));
    match (from.1 > slack, to.1 > slack) {
        (true, true) => ends.clear(),
        (true, false) => (p.point, p.after) = (crossing(to, from), edge),
        (false, true) => (q.point, q.after) = (crossing(from, to), edge),
        (false, false) => {}
    }
}
