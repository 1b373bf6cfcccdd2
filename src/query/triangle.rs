//! Closed forms for a mesh's triangle against a sphere, a capsule or a box.
//!
//! Each answers only when it has proof of the closest features. What is left, such as faces that
//! lie flat on each other, goes to the general algorithms.

use glam::DVec3;

use super::convex::closed_form::on_triangle;
use super::convex::pair::{ClosestPoints, ConvexPair};
use crate::math::tolerance::{PARALLEL, ROUND_ENOUGH};
use crate::math::{Isometry, higher, signed_square};
use crate::shape::{Core, Placed};

/// As [`ConvexPair::contact`], but that the two may differ at the very edge of the margin.
#[inline(always)]
pub(crate) fn contact(pair: &ConvexPair, margin: f64) -> Option<ClosestPoints> {
    match signed_distance(pair) {
        Ok(nearest) if nearest.distance <= margin + pair.touch => {
            Some(ClosestPoints { distance: nearest.distance.min(margin), ..nearest })
        }
        Err(least) if least <= margin + pair.touch => pair.contact(margin),
        _ => None,
    }
}

/// The pair's triangle, the frame that it is in, the other shape, and the triangle's side.
#[inline(always)]
fn split<'a>(pair: &ConvexPair<'a>) -> Option<(&'a [DVec3; 3], &'a Isometry, Placed<'a>, usize)> {
    match (&pair.a.convex.core, &pair.b.convex.core) {
        (_, Core::Triangle(corners)) => Some((corners, pair.b.frame, pair.a, 1)),
        (Core::Triangle(corners), _) => Some((corners, pair.a.frame, pair.b, 0)),
        _ => None,
    }
}

/// The signed distance, or else a lower bound of it.
pub(crate) fn signed_distance(pair: &ConvexPair) -> Result<ClosestPoints, f64> {
    let (corners, frame, other, side) = split(pair).ok_or(f64::MIN)?;
    let (cores, frame) = if let Core::Point = other.convex.core {
        let center = frame.local_point(other.frame.position);
        let foot = on_triangle(corners, center);
        if foot.distance_squared(center) <= pair.touch * pair.touch {
            return Err(f64::MIN);
        }
        (ClosestPoints::between(foot, center - foot), frame)
    } else {
        let half = other.convex.core.as_box().ok_or(f64::MIN)?;
        let place = |k: usize| other.frame.local_point(frame.point(corners[k]));
        let cores = between_cores(&[place(0), place(1), place(2)], half, pair);
        (cores.map_err(|least| least - pair.radii)?, other.frame)
    };
    let (normal, on_a) = (frame.vector(cores.normal), frame.point(cores.on_a));
    Ok(ClosestPoints { distance: cores.distance - pair.radii, normal, on_a }.seen_from(side))
}

/// How long a takes at `velocity` to come within `gap` of b, if one is a triangle whose plane the
/// other is clear of. The closest points are where they are then, if b stays still. Without them
/// the time is only a lower bound.
#[inline]
pub(crate) fn time_to_reach(
    pair: &ConvexPair,
    velocity: DVec3,
    gap: f64,
) -> Option<(f64, Option<ClosestPoints>)> {
    let (&[a, b, c], frame, other, side) = split(pair)?;
    let area = (b - a).cross(c - a);
    if area.length_squared() <= PARALLEL * a.distance_squared(b) * a.distance_squared(c) {
        return None;
    }
    let normal =
        area * area.length_recip().copysign(area.dot(frame.local_point(other.center()) - a));
    let tip = other.support(-frame.vector(normal));
    let (start, reach) = (frame.local_point(tip), other.convex.radius + gap);
    let along = frame.local_vector(velocity) * if side == 1 { 1.0 } else { -1.0 };
    let (height, descent) = ((start - a).dot(normal) - reach, -along.dot(normal));
    let touch = |time: f64, foot: DVec3, normal: DVec3| {
        let on_a = frame.point(foot) + if side == 0 { velocity * time } else { DVec3::ZERO };
        let nearest = ClosestPoints { distance: gap, normal: frame.vector(normal), on_a };
        Some((time, Some(nearest.seen_from(side))))
    };
    let mut soonest = 0.0;
    if height > pair.touch {
        if descent <= 0.0 {
            return Some((f64::INFINITY, None));
        }
        soonest = height / descent;
        let foot = start + along * soonest - normal * reach;
        let is_within = |p: DVec3, q: DVec3| (q - p).cross(foot - p).dot(area) >= 0.0;
        if is_within(a, b) & is_within(b, c) & is_within(c, a) {
            return touch(soonest, foot, normal);
        }
    }
    // The end of a capsule that reaches right through the plane may meet the face from the other side.
    if height < -2.0 * reach {
        return Some((0.0, None));
    }
    // A sphere can now only meet an edge first, and so can the lower end of a capsule.
    let start = start + along * soonest;
    let is_round = other.convex.radius > ROUND_ENOUGH * pair.scale;
    if !is_round || on_triangle(&[a, b, c], start).distance(start) <= reach + pair.touch {
        return Some((soonest, None));
    }
    let times = [(a, b), (b, c), (c, a)].map(|(p, q)| time_to_edge(start - p, along, q - p, reach));
    let time = times[0].min(times[1]).min(times[2]);
    let is_sphere = matches!(other.convex.core, Core::Point);
    if time == f64::INFINITY {
        return Some((if is_sphere { time } else { soonest }, None));
    }
    let center = start + along * time;
    let foot = on_triangle(&[a, b, c], center);
    let normal = (center - foot).normalize();
    match is_sphere || other.support(-frame.vector(normal)) == tip {
        true => touch(soonest + time, foot, normal),
        false => Some((soonest, None)),
    }
}

/// When a point first comes within `reach` of an edge from the origin, or of the origin itself.
#[inline(always)]
fn time_to_edge(point: DVec3, velocity: DVec3, edge: DVec3, reach: f64) -> f64 {
    // From the nearest approach, so that nothing large is subtracted.
    let entry = |point: DVec3, velocity: DVec3| {
        let per_speed = velocity.length_squared().recip();
        let nearest = -point.dot(velocity) * per_speed;
        let spare = reach * reach - (point + velocity * nearest).length_squared();
        if nearest > 0.0 && spare >= 0.0 {
            nearest - (spare * per_speed).sqrt()
        } else {
            f64::INFINITY
        }
    };
    let share = edge / edge.length_squared();
    let on_side = entry(point - edge * point.dot(share), velocity - edge * velocity.dot(share));
    let is_on_side =
        on_side >= 0.0 && (0.0..=1.0).contains(&(point + velocity * on_side).dot(share));
    if is_on_side { on_side.min(entry(point, velocity)) } else { entry(point, velocity) }
}

/// From the triangle to a box at the origin, or else a lower bound of their distance.
#[inline(always)]
fn between_cores(
    corners @ &[a, b, c]: &[DVec3; 3],
    half: DVec3,
    pair: &ConvexPair,
) -> Result<ClosestPoints, f64> {
    let edges = [b - a, c - b, a - c];
    let area = edges[0].cross(edges[1]);
    let squared = area.length_squared();
    if squared <= PARALLEL * PARALLEL * edges[0].length_squared() * edges[1].length_squared() {
        return Err(f64::MIN);
    }
    let normal = area * squared.sqrt().recip().copysign(-area.dot(a));
    let mut lowest = half.copysign(-normal);
    let height = (lowest - a).dot(normal);
    let is_over = (0..3).all(|k| edges[k].cross(lowest - corners[k]).dot(area) >= 0.0);
    let on_face = ClosestPoints { distance: height, normal, on_a: lowest - normal * height };
    if height > pair.touch {
        if is_over {
            return Ok(on_face);
        }
        for _ in 0..2 {
            let foot = on_triangle(corners, lowest);
            if ((lowest - foot) * lowest).max_element() <= 0.0 {
                return Ok(ClosestPoints::between(foot, lowest - foot));
            }
            lowest = half.copysign(foot - lowest);
        }
    }
    if half.min_element() <= 0.0 {
        return Err(height);
    }
    let (gap, axis, edge) = widest_axis(corners, &edges, half);
    if signed_square(height) >= gap {
        return if is_over { Ok(on_face) } else { Err(height) };
    }
    let (normal, distance) = (axis.normalize(), gap.abs().sqrt().copysign(gap));
    let on_a = match edge {
        None => Core::Triangle(*corners).support(normal),
        Some((own, k)) => {
            let across = normal.cross(DVec3::AXES[own]);
            let share = (half.copysign(-normal) - corners[k]).dot(across) / edges[k].dot(across);
            corners[k] + edges[k] * share.clamp(0.0, 1.0)
        }
    };
    let is_on_box = ((on_a + normal * distance).abs() - half).max_element() <= pair.touch;
    if is_on_box { Ok(ClosestPoints { distance, normal, on_a }) } else { Err(distance) }
}

/// Of the box's axes, and those crossed with the triangle's edges, the one with the widest gap: the
/// gap's signed square, the axis towards the box, and which two edges make it.
#[inline(always)]
fn widest_axis(
    &[a, b, c]: &[DVec3; 3],
    edges: &[DVec3; 3],
    half: DVec3,
) -> (f64, DVec3, Option<(usize, usize)>) {
    let (below, above) = (-a.max(b).max(c) - half, a.min(b).min(c) - half);
    let gaps = below.max(above);
    let own = gaps.max_position();
    let mut widest = (signed_square(gaps[own]), 9);
    let mut axes = [DVec3::AXES[own] * (below[own] - above[own]).signum(); 10];
    for (k, (start, opposite)) in [(a, c), (b, a), (c, b)].into_iter().enumerate() {
        for own in 0..3 {
            let axis = edges[k].cross(DVec3::AXES[own]);
            // Only on the side away from the third corner is this edge the triangle's farthest.
            let axis = axis * 1f64.copysign(axis.dot(start - opposite));
            let (gap, squared) = (-axis.dot(start) - axis.abs().dot(half), axis.length_squared());
            let is_sound = squared > PARALLEL * PARALLEL * edges[k].length_squared();
            let gap = if is_sound { signed_square(gap) / squared } else { f64::MIN };
            (widest, axes[3 * k + own]) = (higher(widest, (gap, 3 * k + own)), axis);
        }
    }
    (widest.0, axes[widest.1], (widest.1 < 9).then_some((widest.1 % 3, widest.1 / 3)))
}

/// The corner of a box, or the end of a capsule, that is lowest against `outward`.
pub(crate) struct LowestCorner {
    /// On the surface.
    pub point: DVec3,
    /// Its number among the shape's vertices.
    pub vertex: u32,
    /// How much higher the next one is.
    pub rise: f64,
}

impl LowestCorner {
    #[inline]
    pub fn of(shape: Placed, outward: DVec3) -> Option<Self> {
        let (half, up) = (shape.convex.core.as_box()?, shape.frame.local_vector(outward));
        let corner = half.copysign(-up);
        let rises = DVec3::select(half.cmpgt(DVec3::ZERO), 2.0 * half * up.abs(), DVec3::INFINITY);
        let is_box = matches!(shape.convex.core, Core::Cuboid { .. });
        Some(Self {
            point: shape.frame.point(corner) - outward * shape.convex.radius,
            vertex: corner.cmpgt(DVec3::ZERO).bitmask() >> u32::from(!is_box),
            rise: rises.min_element(),
        })
    }
}
