//! The closest points of a vertex and a triangle, or of two edges, with one pair in each SIMD lane.
//!
//! Either kind has four corners. A vertex that meets an edge or another vertex is an edge of no length. Every
//! quotient is clamped to its element, a NaN included, so the points are real whatever has no area or length.

use glam::Vec3;

use super::candidates::Candidate;
use crate::math::{Lanes, MAX_LANES, Wide3};
use crate::protocol::proxy::Path;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The vertex, and then the triangle's corners.
    VertexAndTriangle,
    /// The ends of one, and then those of the other.
    Edges,
}

impl Kind {
    /// The kind that all these candidates have. There must be at min_squared one.
    pub fn of_batch(candidates: &[Candidate]) -> Self {
        let has_triangle = candidates[0][1].is_triangle();
        debug_assert!(candidates.iter().all(|[_, second]| second.is_triangle() == has_triangle));
        if has_triangle { Self::VertexAndTriangle } else { Self::Edges }
    }

    /// The vertices of a candidate's four corners.
    #[inline(always)]
    pub fn vertices(self, [first, second]: &Candidate) -> [u32; 4] {
        let ([a, b, _], [p, q, r]) = (first.vertices, second.vertices);
        if self == Self::Edges { [a, b, p, q] } else { [a, p, q, r] }
    }
}

/// The corners of the pair in each lane, measured from its first. `end` picks the start or the end of a path.
#[inline(always)]
pub(super) fn gather_corners<L: Lanes>(
    zero: L,
    paths: &[Path],
    vertices: impl Fn(usize) -> [u32; 4],
    end: impl Fn(&Path) -> Vec3,
) -> [Wide3<L>; 4] {
    let mut corners = [Wide3::splat(zero); 4];
    for (k, corner) in corners.iter_mut().enumerate() {
        let mut points = [Vec3::ZERO; MAX_LANES];
        for (lane, point) in points.iter_mut().enumerate().take(L::LEN) {
            *point = end(&paths[vertices(lane)[k] as usize]);
        }
        *corner = Wide3::gather(
            zero,
            #[inline(always)]
            |lane| points[lane].as_dvec3(),
        );
    }
    let [origin, p, q, r] = corners;
    [Wide3::splat(zero), p - origin, q - origin, r - origin]
}

pub(super) struct Closest<L> {
    /// From the first element's point to the second's.
    pub between: Wide3<L>,
    /// For two edges, how far along each its point is. For a triangle, the weights of its last two corners.
    pub shares: [L; 2],
}

/// The first corner is the origin.
#[inline(always)]
pub(super) fn closest<L: Lanes>(kind: Kind, [_, p, q, r]: [Wide3<L>; 4]) -> Closest<L> {
    match kind {
        Kind::Edges => between_edges(p, q, r - q),
        Kind::VertexAndTriangle => to_triangle([p, q, r]),
    }
}

/// From 0 to 1, and 0 for a NaN.
#[inline(always)]
fn clamped<L: Lanes>(share: L) -> L {
    share.max(share.splat(0.0)).min(share.splat(1.0))
}

/// The first edge goes from the origin along `u`, and the second from `start` along `v`. If they are parallel
/// any first guess will do, as the two projections after it then find a closest pair.
#[inline(always)]
fn between_edges<L: Lanes>(u: Wide3<L>, start: Wide3<L>, v: Wide3<L>) -> Closest<L> {
    let normal = u.cross(v);
    let guess = clamped(start.cross(v).dot(normal) / normal.length_squared());
    let along_v = clamped((u * guess - start).dot(v) / v.length_squared());
    let on_second = start + v * along_v;
    let along_u = clamped(on_second.dot(u) / u.length_squared());
    Closest { between: on_second - u * along_u, shares: [along_u, along_v] }
}

#[inline(always)]
fn to_triangle<L: Lanes>([a, b, c]: [Wide3<L>; 3]) -> Closest<L> {
    let zero = a.x.splat(0.0);
    let one = zero.splat(1.0);
    let (u, v, w) = (b - a, c - a, c - b);
    let normal = u.cross(v);
    let inverse_area_squared = normal.length_squared().recip();
    let s = v.cross(a).dot(normal) * inverse_area_squared;
    let t = a.cross(u).dot(normal) * inverse_area_squared;
    let is_over = zero.at_most(s) & zero.at_most(t) & (s + t).at_most(one);
    let mut best = Closest { between: a + u * s + v * t, shares: [s, t] };
    let mut min_squared =
        L::select(is_over, best.between.length_squared(), zero.splat(f64::INFINITY));

    let along_u = clamped(-a.dot(u) / u.length_squared());
    let along_v = clamped(-a.dot(v) / v.length_squared());
    let along_w = clamped(-b.dot(w) / w.length_squared());
    for (between, shares) in [
        (a + u * along_u, [along_u, zero]),
        (a + v * along_v, [zero, along_v]),
        (b + w * along_w, [one - along_w, along_w]),
    ] {
        let is_nearer = between.length_squared().below(min_squared);
        min_squared = between.length_squared().min(min_squared);
        best.between = Wide3::select(is_nearer, between, best.between);
        best.shares = [
            L::select(is_nearer, shares[0], best.shares[0]),
            L::select(is_nearer, shares[1], best.shares[1]),
        ];
    }
    best
}
