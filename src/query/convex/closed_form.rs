//! Closest points in closed form, after Ericson, "Real-Time Collision Detection" (2005), chapter 5.
//! Cross products replace the book's differences of dot products, which cancel for thin triangles
//! and nearly parallel segments.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::simplex::area;
use crate::math::tolerance::NO_AREA;
use crate::math::{Isometry, Lanes, Wide3};
use crate::shape::{Core, Placed};

/// The closest points of two cores, if there is a formula for them.
#[inline(always)]
pub(crate) fn closest(a: Placed, b: Placed) -> Option<(DVec3, DVec3)> {
    let (at_a, at_b) = (a.frame.position, b.frame.position);
    match (&a.convex.core, &b.convex.core) {
        (Core::Point, Core::Point) => Some((at_a, at_b)),
        (Core::Point, _) => Some((at_a, nearest_to_point(b, at_a)?)),
        (_, Core::Point) => Some((nearest_to_point(a, at_b)?, at_b)),
        (Core::Segment { half_height: half_a }, Core::Segment { half_height: half_b }) => {
            let (u, v) = (a.frame.rotation.y_axis, b.frame.rotation.y_axis);
            let (s, t) = on_segments(at_b - at_a, u, *half_a, v, *half_b);
            Some((at_a + u * s, at_b + v * t))
        }
        (Core::Cuboid { half }, Core::Segment { half_height }) => {
            end_on_box(a.frame, *half, at_b, b.frame.rotation.y_axis * half_height)
        }
        (Core::Segment { half_height }, Core::Cuboid { half }) => {
            let points = end_on_box(b.frame, *half, at_a, a.frame.rotation.y_axis * half_height);
            points.map(|(on_b, on_a)| (on_a, on_b))
        }
        _ => None,
    }
}

/// The closest points of a box and a segment, if the segment's is an end, as when a capsule stands.
#[inline(always)]
fn end_on_box(frame: &Isometry, half: DVec3, middle: DVec3, arm: DVec3) -> Option<(DVec3, DVec3)> {
    let outside = |point: DVec3| point - point.max(-half).min(half);
    let middle = frame.local_point(middle);
    let arm = frame.local_vector(arm);
    // Of the two arms, this is the one that leads toward the box.
    let arm = arm * -1f64.copysign(arm.dot(outside(middle)));
    let end = middle + arm;
    let outward = outside(end);
    (outward.dot(arm) <= 0.0).then(|| (frame.point(end - outward), frame.point(end)))
}

/// The closest points of two cylinders, if they are on both their sides. Cylinders that overlap
/// there give one point twice.
#[inline(always)]
pub(crate) fn side_to_side(a: Placed, b: Placed) -> Option<(DVec3, DVec3)> {
    let (
        &Core::Cylinder { radius: radius_a, half_height: half_a },
        &Core::Cylinder { radius: radius_b, half_height: half_b },
    ) = (&a.convex.core, &b.convex.core)
    else {
        return None;
    };
    let (u, v) = (a.frame.rotation.y_axis, b.frame.rotation.y_axis);
    let offset = b.frame.position - a.frame.position;
    let (s, t) = on_segments(offset, u, half_a, v, half_b);
    let are_on_sides = (s.abs() < half_a) & (t.abs() < half_b);
    if !are_on_sides {
        return None;
    }
    let across = offset + v * t - u * s;
    let per_length = across.length().max(radius_a + radius_b).max(f64::MIN_POSITIVE).recip();
    let on_a = a.frame.position + u * s + across * (radius_a * per_length);
    Some((on_a, on_a + across * (1.0 - (radius_a + radius_b) * per_length)))
}

/// How far the closest points lie from the middles of two segments, along their unit directions.
#[inline(always)]
pub(crate) fn on_segments(
    offset: DVec3,
    u: DVec3,
    half_u: f64,
    v: DVec3,
    half_v: f64,
) -> (f64, f64) {
    on_wide_segments(offset.into(), u.into(), half_u, v.into(), half_v)
}

/// The same in lanes.
#[inline(always)]
pub(crate) fn on_wide_segments<L: Lanes>(
    offset: Wide3<L>,
    u: Wide3<L>,
    half_u: L,
    v: Wide3<L>,
    half_v: L,
) -> (L, L) {
    let normal = u.cross(v);
    let cosine = u.dot(v);
    let (along_u, along_v) = (offset.dot(u), offset.dot(v));
    // For parallel segments any start will do, and this one is the first one's middle.
    let s = (offset.cross(v).dot(normal) / (normal.length_squared() + 1e-30)).limited(half_u);
    let t = (s * cosine - along_v).limited(half_v);
    ((t * cosine + along_u).limited(half_u), t)
}

/// How far from its middle a segment is nearest a box about the origin. The slope of their squared
/// distance rises, and is straight between the places where the segment crosses the planes of the faces,
/// so those bracket its zero exactly.
#[inline(always)]
pub(crate) fn segment_nearest_box<L: Lanes>(
    middle: Wide3<L>,
    axis: Wide3<L>,
    half_length: L,
    half: Wide3<L>,
) -> L {
    let zero = half_length.splat(0.0);
    // The ends of the bracket, and the slopes there.
    let mut low = -half_length;
    let mut high = half_length;
    let mut low_slope = slope(middle - axis * half_length, axis, half);
    let mut high_slope = slope(middle + axis * half_length, axis, half);
    let is_at_top = high_slope.below(zero);
    let is_at_end = low_slope.above(zero) | is_at_top;
    let nearer_end = L::select(is_at_top, half_length, -half_length);
    if !L::any(!is_at_end) {
        return nearer_end;
    }
    let inverse = Wide3::new(axis.x.recip(), axis.y.recip(), axis.z.recip());
    let first = (-half - middle).times(inverse);
    let last = (half - middle).times(inverse);
    for along in [first.x, last.x, first.y, last.y, first.z, last.z] {
        let along = along.limited(half_length);
        let slope = slope(middle + axis * along, axis, half);
        let raises = slope.below(zero) & along.above(low);
        let lowers = !slope.below(zero) & along.below(high);
        low = L::select(raises, along, low);
        low_slope = L::select(raises, slope, low_slope);
        high = L::select(lowers, along, high);
        high_slope = L::select(lowers, slope, high_slope);
    }
    let root = low + (high - low) * (low_slope / (low_slope - high_slope));
    L::select(is_at_end, nearer_end, root.max(low).min(high))
}

/// Half the rate at which a point's squared distance from a box grows as it moves along `axis`.
#[inline(always)]
fn slope<L: Lanes>(point: Wide3<L>, axis: Wide3<L>, half: Wide3<L>) -> L {
    (point - point.limited(half)).dot(axis)
}

/// The point of a core that is nearest `point`, if there is a formula for it.
#[inline(always)]
pub(crate) fn nearest_to_point(shape: Placed, point: DVec3) -> Option<DVec3> {
    let local = shape.frame.local_point(point);
    let nearest = match shape.convex.core {
        Core::Point => DVec3::ZERO,
        Core::Segment { half_height } => DVec3::new(0.0, local.y.limited(half_height), 0.0),
        Core::Cuboid { half } => local.max(-half).min(half),
        Core::Cylinder { radius, half_height } => {
            revolved(local, |p| DVec2::new(p.x.limited(radius), p.y.limited(half_height)))
        }
        Core::Cone { radius, half_height } => revolved(local, |p| on_cone(p, radius, half_height)),
        Core::Triangle(ref corners) => on_triangle(corners, local),
        _ => return None,
    };
    Some(shape.frame.point(nearest))
}

/// The nearest point of a solid of revolution, from that of its profile in (radius, height).
#[inline(always)]
fn revolved(point: DVec3, on_profile: impl Fn(DVec2) -> DVec2) -> DVec3 {
    let radius = point.xz().length();
    let nearest = on_profile(DVec2::new(radius, point.y));
    let shrink = if radius > 0.0 { nearest.x / radius } else { 0.0 };
    DVec3::new(point.x * shrink, nearest.y, point.z * shrink)
}

/// The nearest point of a cone's profile: on its base, inside it, or on its slant.
fn on_cone(point: DVec2, radius: f64, half_height: f64) -> DVec2 {
    let apex = DVec2::new(0.0, half_height);
    let slant = DVec2::new(radius, -2.0 * half_height);
    if point.x <= radius && point.y <= -half_height {
        DVec2::new(point.x, -half_height)
    } else if point.x <= radius && point.y <= half_height && slant.perp_dot(point - apex) <= 0.0 {
        point
    } else {
        on_segment(apex.extend(0.0), (apex + slant).extend(0.0), point.extend(0.0)).xy()
    }
}

/// The point of a segment that is nearest `point`. The segment may have no length.
#[inline]
pub(crate) fn on_segment(from: DVec3, to: DVec3, point: DVec3) -> DVec3 {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared();
    from + along * if share > 0.0 { share.min(1.0) } else { 0.0 }
}

/// The point of a triangle that is nearest `point`. The triangle may have no area.
pub(crate) fn on_triangle(&[a, b, c]: &[DVec3; 3], point: DVec3) -> DVec3 {
    let (ab, ac) = (b - a, c - a);
    let normal = area(ab, ac);
    // The normal of a triangle any thinner is mostly rounding, and its sides cover it.
    let has_area = normal.length_squared() > NO_AREA * ab.length_squared() * ac.length_squared();
    let is_beyond =
        |from: DVec3, to: DVec3| !has_area || (to - from).cross(point - from).dot(normal) < 0.0;
    let nearer = |p: DVec3, q: DVec3| {
        if q.distance_squared(point) < p.distance_squared(point) { q } else { p }
    };
    let (from, middle, to) = match (is_beyond(a, b), is_beyond(b, c), is_beyond(c, a)) {
        (false, false, false) => {
            return point - normal * (normal.dot(point - a) / normal.length_squared());
        }
        (true, false, false) => return on_segment(a, b, point),
        (false, true, false) => return on_segment(b, c, point),
        (false, false, true) => return on_segment(c, a, point),
        (true, true, _) => (a, b, c),
        (false, true, true) => (b, c, a),
        (true, false, true) => (c, a, b),
    };
    let nearest = nearer(on_segment(from, middle, point), on_segment(middle, to, point));
    if has_area { nearest } else { nearer(nearest, on_segment(to, from, point)) }
}
