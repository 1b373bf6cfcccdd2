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

/// The lower bound of a distance about which nothing is known.
const UNKNOWN: f64 = f64::MIN;

/// As [`ConvexPair::contact`], except that the two may differ at the very edge of the margin.
#[inline(always)]
pub(crate) fn contact(pair: &ConvexPair, margin: f64) -> Option<ClosestPoints> {
    match signed_distance(pair) {
        Ok(nearest) if nearest.distance <= margin + pair.touch => {
            Some(ClosestPoints { distance: nearest.distance.min(margin), ..nearest })
        }
        Err(lower_bound) if lower_bound <= margin + pair.touch => pair.contact(margin),
        _ => None,
    }
}

/// A pair of which one shape is a triangle.
struct TrianglePair<'a> {
    corners: &'a [DVec3; 3],
    /// The frame that the corners are in.
    frame: &'a Isometry,
    /// 0 if the triangle is a, and 1 if it is b.
    side: usize,
    other: Placed<'a>,
}

impl<'a> TrianglePair<'a> {
    #[inline(always)]
    fn new(&ConvexPair { a, b, .. }: &ConvexPair<'a>) -> Option<Self> {
        match (&a.convex.core, &b.convex.core) {
            (_, Core::Triangle(corners)) => {
                Some(Self { corners, frame: b.frame, side: 1, other: a })
            }
            (Core::Triangle(corners), _) => {
                Some(Self { corners, frame: a.frame, side: 0, other: b })
            }
            _ => None,
        }
    }
}

/// The closest points, or else a lower bound of the signed distance.
pub(crate) fn signed_distance(pair: &ConvexPair) -> Result<ClosestPoints, f64> {
    let TrianglePair { corners, frame, side, other } = TrianglePair::new(pair).ok_or(UNKNOWN)?;
    let (cores, frame) = if let Core::Point = other.convex.core {
        let center = frame.local_point(other.frame.position);
        let foot = on_triangle(corners, center);
        if foot.distance_squared(center) <= pair.touch * pair.touch {
            return Err(UNKNOWN);
        }
        (ClosestPoints::between(foot, center - foot), frame)
    } else {
        let half = other.convex.core.as_box().ok_or(UNKNOWN)?;
        let in_box = |k: usize| other.frame.local_point(frame.point(corners[k]));
        let cores = triangle_to_box(&[in_box(0), in_box(1), in_box(2)], half, pair.touch);
        (cores.map_err(|lower_bound| lower_bound - pair.radii)?, other.frame)
    };
    let nearest = ClosestPoints {
        distance: cores.distance - pair.radii,
        normal: frame.vector(cores.normal),
        on_a: frame.point(cores.on_a),
    };
    Ok(nearest.seen_from(side))
}

/// When a moving shape comes within a gap of another.
pub(crate) struct Arrival {
    pub time: f64,
    /// The closest points at that time, if b stays still. Without them the time is only a lower
    /// bound.
    pub nearest: Option<ClosestPoints>,
}

impl Arrival {
    const NEVER: Self = Self::not_before(f64::INFINITY);
    const UNKNOWN: Self = Self::not_before(0.0);

    const fn not_before(time: f64) -> Self {
        Self { time, nearest: None }
    }
}

/// When a comes within `gap` of b at `velocity`. It says something only if one of them is a
/// triangle.
#[inline]
pub(crate) fn time_to_reach(pair: &ConvexPair, velocity: DVec3, gap: f64) -> Arrival {
    let Some(TrianglePair { corners: &[a, b, c], frame, side, other }) = TrianglePair::new(pair)
    else {
        return Arrival::UNKNOWN;
    };
    let area = (b - a).cross(c - a);
    if area.length_squared() <= PARALLEL * a.distance_squared(b) * a.distance_squared(c) {
        return Arrival::UNKNOWN;
    }
    let arrival = |time: f64, foot: DVec3, normal: DVec3| {
        let on_a = frame.point(foot) + if side == 0 { velocity * time } else { DVec3::ZERO };
        let nearest = ClosestPoints { distance: gap, normal: frame.vector(normal), on_a };
        Arrival { time, nearest: Some(nearest.seen_from(side)) }
    };

    // In the triangle's frame, the tip of the other shape's core moves from `start` towards the
    // plane.
    let normal =
        area * area.length_recip().copysign(area.dot(frame.local_point(other.center()) - a));
    let tip = other.support(-frame.vector(normal));
    let start = frame.local_point(tip);
    let tip_velocity = frame.local_vector(velocity) * if side == 1 { 1.0 } else { -1.0 };
    let reach = other.convex.radius + gap;
    let height = (start - a).dot(normal) - reach;
    let descent = -tip_velocity.dot(normal);
    let mut time_to_plane = 0.0;
    if height > pair.touch {
        if descent <= 0.0 {
            return Arrival::NEVER;
        }
        time_to_plane = height / descent;
        let foot = start + tip_velocity * time_to_plane - normal * reach;
        let is_within = |p: DVec3, q: DVec3| (q - p).cross(foot - p).dot(area) >= 0.0;
        if is_within(a, b) & is_within(b, c) & is_within(c, a) {
            return arrival(time_to_plane, foot, normal);
        }
    }
    // The end of a capsule that reaches right through the plane may meet the face from the other
    // side.
    if height < -2.0 * reach {
        return Arrival::UNKNOWN;
    }

    // A sphere can now only meet an edge first, and so can the lower end of a capsule.
    let lower_bound = Arrival::not_before(time_to_plane);
    let start = start + tip_velocity * time_to_plane;
    let is_round = other.convex.radius > ROUND_ENOUGH * pair.scale;
    if !is_round || on_triangle(&[a, b, c], start).distance(start) <= reach + pair.touch {
        return lower_bound;
    }
    let times =
        [(a, b), (b, c), (c, a)].map(|(p, q)| time_to_edge(start - p, tip_velocity, q - p, reach));
    let time = times[0].min(times[1]).min(times[2]);
    let is_sphere = matches!(other.convex.core, Core::Point);
    if time == f64::INFINITY {
        return if is_sphere { Arrival::NEVER } else { lower_bound };
    }
    let center = start + tip_velocity * time;
    let foot = on_triangle(&[a, b, c], center);
    let normal = (center - foot).normalize();
    if is_sphere || other.support(-frame.vector(normal)) == tip {
        arrival(time_to_plane + time, foot, normal)
    } else {
        lower_bound
    }
}

/// When a point first comes within `reach` of an edge from the origin, or of the origin itself.
#[inline(always)]
fn time_to_edge(point: DVec3, velocity: DVec3, edge: DVec3, reach: f64) -> f64 {
    // The dot product with this gives how far along the edge a point is, from 0 to 1.
    let dual = edge / edge.length_squared();
    let across = |vector: DVec3| vector - edge * vector.dot(dual);
    let to_side = time_to_origin(across(point), across(velocity), reach);
    let to_corner = time_to_origin(point, velocity, reach);
    let meets_side =
        to_side >= 0.0 && (0.0..=1.0).contains(&(point + velocity * to_side).dot(dual));
    if meets_side { to_side.min(to_corner) } else { to_corner }
}

/// When a point first comes within `reach` of the origin, or infinity if it never does.
#[inline(always)]
fn time_to_origin(point: DVec3, velocity: DVec3, reach: f64) -> f64 {
    // The time is measured back from the nearest approach, so that nothing large is subtracted.
    let per_speed_squared = velocity.length_squared().recip();
    let nearest = -point.dot(velocity) * per_speed_squared;
    let half_chord_squared = reach * reach - (point + velocity * nearest).length_squared();
    if nearest > 0.0 && half_chord_squared >= 0.0 {
        nearest - (half_chord_squared * per_speed_squared).sqrt()
    } else {
        f64::INFINITY
    }
}

/// The closest points of a triangle and a box at the origin, or else a lower bound of their
/// distance.
#[inline(always)]
fn triangle_to_box(
    corners @ &[a, b, c]: &[DVec3; 3],
    half: DVec3,
    touch: f64,
) -> Result<ClosestPoints, f64> {
    let edges = [b - a, c - b, a - c];
    let area = edges[0].cross(edges[1]);
    let area_squared = area.length_squared();
    if area_squared <= PARALLEL * PARALLEL * edges[0].length_squared() * edges[1].length_squared() {
        return Err(UNKNOWN);
    }

    // First try the corner of the box that is lowest over the triangle's plane.
    let normal = area * area_squared.sqrt().recip().copysign(-area.dot(a));
    let mut lowest = half.copysign(-normal);
    let height = (lowest - a).dot(normal);
    let is_over = (0..3).all(|k| edges[k].cross(lowest - corners[k]).dot(area) >= 0.0);
    let on_face = ClosestPoints { distance: height, normal, on_a: lowest - normal * height };
    if height > touch {
        if is_over {
            return Ok(on_face);
        }
        for _ in 0..2 {
            let foot = on_triangle(corners, lowest);
            let is_nearest_corner = ((lowest - foot) * lowest).max_element() <= 0.0;
            if is_nearest_corner {
                return Ok(ClosestPoints::between(foot, lowest - foot));
            }
            lowest = half.copysign(foot - lowest);
        }
    }
    if half.min_element() <= 0.0 {
        return Err(height);
    }

    // Then try the other separating axes.
    let SeparatingAxis { gap_squared, axis, crossed } = widest_axis(corners, &edges, half);
    if signed_square(height) >= gap_squared {
        return if is_over { Ok(on_face) } else { Err(height) };
    }
    let normal = axis.normalize();
    let distance = gap_squared.abs().sqrt().copysign(gap_squared);
    let on_a = match crossed {
        None => Core::Triangle(*corners).support(normal),
        Some(CrossedEdges { box_axis, edge }) => {
            let across = normal.cross(DVec3::AXES[box_axis]);
            let share =
                (half.copysign(-normal) - corners[edge]).dot(across) / edges[edge].dot(across);
            corners[edge] + edges[edge] * share.clamp(0.0, 1.0)
        }
    };
    let is_on_box = ((on_a + normal * distance).abs() - half).max_element() <= touch;
    if is_on_box { Ok(ClosestPoints { distance, normal, on_a }) } else { Err(distance) }
}

struct SeparatingAxis {
    /// The square of the gap along the axis, with the gap's sign.
    gap_squared: f64,
    /// It points from the triangle to the box, and has any length.
    axis: DVec3,
    /// `None` for one of the box's own axes.
    crossed: Option<CrossedEdges>,
}

/// An axis of the box and an edge of the triangle, whose cross product is a separating axis.
struct CrossedEdges {
    box_axis: usize,
    edge: usize,
}

/// Of the box's axes, and those crossed with the triangle's edges, the one with the widest gap.
#[inline(always)]
fn widest_axis(&[a, b, c]: &[DVec3; 3], edges: &[DVec3; 3], half: DVec3) -> SeparatingAxis {
    /// The place of the box's best axis, after the nine cross products.
    const FACE: usize = 9;
    let below = -a.max(b).max(c) - half;
    let above = a.min(b).min(c) - half;
    let gaps = below.max(above);
    let face = gaps.max_position();
    let mut widest = (signed_square(gaps[face]), FACE);
    let mut axes = [DVec3::AXES[face] * (below[face] - above[face]).signum(); FACE + 1];
    for (edge, (start, opposite)) in [(a, c), (b, a), (c, b)].into_iter().enumerate() {
        for box_axis in 0..3 {
            let axis = edges[edge].cross(DVec3::AXES[box_axis]);
            // Only on the side away from the third corner is this edge the triangle's farthest.
            let axis = axis * 1f64.copysign(axis.dot(start - opposite));
            let gap = -axis.dot(start) - axis.abs().dot(half);
            let length_squared = axis.length_squared();
            let is_sound = length_squared > PARALLEL * PARALLEL * edges[edge].length_squared();
            let gap_squared = if is_sound { signed_square(gap) / length_squared } else { f64::MIN };
            let place = 3 * edge + box_axis;
            widest = higher(widest, (gap_squared, place));
            axes[place] = axis;
        }
    }
    let (gap_squared, place) = widest;
    let crossed = (place < FACE).then_some(CrossedEdges { box_axis: place % 3, edge: place / 3 });
    SeparatingAxis { gap_squared, axis: axes[place], crossed }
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
        let half = shape.convex.core.as_box()?;
        let up = shape.frame.local_vector(outward);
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
