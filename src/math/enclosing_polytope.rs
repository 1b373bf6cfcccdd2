//! A convex polytope of few corners around another.
//!
//! As in the progressive hulls of Sander, Gu, Gortler, Hoppe and Snyder, "Silhouette clipping"
//! (2000), the two ends of an edge give way to the point that sees all their faces and adds the
//! least volume. Here many edges go in each round, and the hull is then taken afresh of the old
//! points and the new, so it holds the old one exactly. At the end each corner is drawn back in as
//! far as the points allow.

use glam::{DMat3, DVec3, Vec3};

use super::enclosing_polygon::{SHARE_OF_SURPLUS, disjoint};
use super::{DAabb, Hull, hull_3d, partial_hull_3d};
use crate::math::tolerance::{STAND_OFF, THINNEST_HULL};

/// A hull is also at least this many stand-offs thick, which matters far from the origin.
const THINNEST_IN_STAND_OFFS: f64 = 8.0;

/// A hull with this many times too many corners is first simplified from only that many of them.
const DRAFT_SIZE: usize = 10;

/// That draft is then scaled by at most this. Any points that are still outside cost more collapses.
const MAX_DRAFT_SCALE: f64 = 1.1;

/// Each corner is drawn in up to this often.
const TIGHTENINGS: usize = 2;

/// A round removes at most one corner in this many.
const CORNERS_PER_REMOVAL: usize = 4;

/// No new corner is sought farther from its edge than this many times the size.
const MAX_OFFSET: f64 = 4.0;

/// A new corner's distance from its edge costs as a square plate would whose thickness is this share of
/// the size, because a long spike on a sliver adds next to no volume.
const SPIKE_PRICE: f64 = 0.05;

/// A linear programme in three unknowns ends in a handful of steps, unless rounding makes it cycle.
const MAX_PIVOTS: usize = 64;

/// The points whose dot product with `normal`, which has unit length, is at least `height`.
#[derive(Clone, Copy)]
struct HalfSpace {
    normal: DVec3,
    height: f64,
}

#[derive(Clone, Copy)]
struct Scale {
    /// Half the diagonal of the points' box.
    size: f64,
    /// See [`STAND_OFF`].
    stand_off: f64,
}

struct Collapse {
    /// Six times the volume that it adds.
    cost: f64,
    ends: [u32; 2],
    corner: Vec3,
}

pub(crate) fn enclosing_polytope(points: &[Vec3], max_corners: usize) -> Hull {
    debug_assert!(max_corners >= 8);
    let draft = partial_hull_3d(points, max_corners.saturating_mul(DRAFT_SIZE));
    if draft.vertices.len() <= max_corners
        && let own = with_points(&draft, points)
        && own.vertices.len() <= max_corners
    {
        return own;
    }
    let bounds = DAabb::of(points.iter().map(|it| it.as_dvec3()));
    let size = bounds.half().length();
    let scale =
        Scale { size, stand_off: STAND_OFF * (bounds.max.max(-bounds.min).length() + size) };
    let as_box = || hull_3d(&bounds.corners().map(|corner| corner.as_vec3()));
    let mut best = from_draft(draft, points, max_corners, scale).unwrap_or_else(as_box);
    for _ in 0..TIGHTENINGS {
        let tight = with_points(&tightened(best.clone(), points, scale), points);
        if tight.vertices.len() > max_corners || tight.volume() >= best.volume() {
            break;
        }
        best = tight;
    }
    best
}

fn with_points(hull: &Hull, points: &[Vec3]) -> Hull {
    hull_3d(&[&hull.vertices, points].concat())
}

/// `draft` is the hull of some of the points, or of all.
fn from_draft(draft: Hull, points: &[Vec3], max_corners: usize, scale: Scale) -> Option<Hull> {
    let draft = collapsed(draft, max_corners, scale)?;
    let whole = with_points(&draft, points);
    if whole.vertices.len() <= max_corners {
        return Some(whole);
    }
    let swollen = with_points(&swollen(draft, points, scale), points);
    let both = [whole, swollen].into_iter().filter_map(|hull| collapsed(hull, max_corners, scale));
    both.min_by(|p, q| p.volume().total_cmp(&q.volume()))
}

/// Collapses edges until the hull has few enough corners. The result is `None` if no edge can go.
fn collapsed(mut hull: Hull, max_corners: usize, scale: Scale) -> Option<Hull> {
    if hull.vertices.len() > max_corners {
        hull = thickened(
            hull,
            (THINNEST_HULL * scale.size).max(THINNEST_IN_STAND_OFFS * scale.stand_off),
        );
    }
    while hull.vertices.len() > max_corners {
        let count = hull.vertices.len();
        let quota =
            (count - max_corners).div_ceil(SHARE_OF_SURPLUS).min(count / CORNERS_PER_REMOVAL);
        let mut collapses = collapses(&hull, scale);
        collapses.sort_by(|p, q| p.cost.total_cmp(&q.cost));
        let ends = |collapse: &Collapse| collapse.ends.map(|end| end as usize);
        hull.vertices.extend(disjoint(collapses, count, ends).take(quota).map(|it| it.corner));
        hull = hull_3d(&hull.vertices);
        if hull.vertices.len() >= count {
            return None;
        }
    }
    Some(hull)
}

/// The hull, scaled about its middle until it holds the points.
fn swollen(mut hull: Hull, points: &[Vec3], scale: Scale) -> Hull {
    let corners = hull.vertices.iter().map(|vertex| vertex.as_dvec3());
    let middle = corners.sum::<DVec3>() / hull.vertices.len() as f64;
    let needed = |face: &Vec<u32>| {
        let normal = hull.area(face).normalize();
        let heights = points.iter().map(|point| normal.dot(point.as_dvec3() - middle));
        (heights.fold(0.0, f64::max) + scale.stand_off) / normal.dot(hull.corner(face[0]) - middle)
    };
    let factor = hull.faces.iter().map(needed).fold(1.0, f64::max).min(MAX_DRAFT_SCALE);
    hull.vertices.iter_mut().for_each(|it| *it = middle.lerp(it.as_dvec3(), factor).as_vec3());
    hull
}

/// Moves each corner in turn to where it adds the least volume, with the points behind all its triangles.
/// Only the vertices of the result are of use, as its faces may no longer be convex.
fn tightened(mut hull: Hull, points: &[Vec3], scale: Scale) -> Hull {
    let mut opposite_edges = vec![Vec::new(); hull.vertices.len()];
    for face in &hull.faces {
        for &[b, c] in face[1..].array_windows() {
            for [corner, from, to] in [[face[0], b, c], [b, c, face[0]], [c, face[0], b]] {
                opposite_edges[corner as usize].push([from, to]);
            }
        }
    }
    let mut near = Vec::new();
    for (corner, edges) in opposite_edges.iter().enumerate() {
        let origin = hull.corner(corner as u32);
        let edges = edges.iter().map(|ends| ends.map(|it| hull.corner(it) - origin));
        near.clear();
        near.extend(points.iter().map(|point| point.as_dvec3() - origin));
        let bounds: Vec<_> = edges.clone().map(|edge| tangent(edge, &near, scale)).collect();
        let slope = edges.clone().map(|[from, to]| from.cross(to)).sum();
        let Some(offset) = lowest(slope, &bounds, scale) else { continue };
        let moved = (origin + offset).as_vec3();
        let apex = moved.as_dvec3() - origin;
        let holds_points = |[from, to]: [DVec3; 2]| {
            let normal = (from - apex).cross(to - apex);
            near.iter().all(|point| normal.dot(point - apex) <= 0.0)
        };
        if slope.dot(offset) < 0.0 && edges.clone().all(holds_points) {
            hull.vertices[corner] = moved;
        }
    }
    hull
}

/// The plane through an edge and the origin, turned about that edge until it meets one of the points,
/// which are behind it.
fn tangent([from, to]: [DVec3; 2], points: &[DVec3], scale: Scale) -> HalfSpace {
    let outward = from.cross(to).normalize_or_zero();
    let across = outward.cross(to - from).normalize_or_zero();
    // How far across and how deep the first point that it meets is. It turns at most a right angle.
    let (mut run, mut depth) = (0.0, 1.0);
    for point in points {
        let next_run = across.dot(point - from);
        let next_depth = (outward.dot(from - point) - scale.stand_off).max(0.0);
        if next_run > 0.0 && next_depth * run < depth * next_run {
            (run, depth) = (next_run, next_depth);
        }
    }
    let normal = (outward * run + across * depth).normalize_or_zero();
    HalfSpace { normal, height: normal.dot(from) + scale.stand_off }
}

/// The hull, grown on both sides of its largest face if it is thinner than `min_thickness` there.
fn thickened(hull: Hull, min_thickness: f64) -> Hull {
    let areas = hull.faces.iter().map(|face| hull.area(face));
    let largest = areas.max_by(|p, q| p.length_squared().total_cmp(&q.length_squared()));
    let normal = largest.unwrap_or_default().normalize_or(DVec3::Y);
    let points = hull.vertices.iter().map(|it| it.as_dvec3());
    let heights = points.clone().map(|point| point.dot(normal));
    let low = heights.clone().fold(f64::MAX, f64::min);
    let high = heights.fold(f64::MIN, f64::max);
    if high - low >= min_thickness {
        return hull;
    }
    let both_sides = points.flat_map(|point| {
        [low - min_thickness, high + min_thickness]
            .map(|to| (point + normal * (to - point.dot(normal))).as_vec3())
    });
    hull_3d(&both_sides.chain(hull.vertices.iter().copied()).collect::<Vec<_>>())
}

/// The best collapse of each edge that has one.
fn collapses(hull: &Hull, scale @ Scale { size, stand_off }: Scale) -> Vec<Collapse> {
    let planes: Vec<_> =
        hull.faces.iter().map(|face| hull.area(face).normalize_and_length()).collect();
    let mut faces_at = vec![Vec::new(); hull.vertices.len()];
    for (index, face) in hull.faces.iter().enumerate() {
        face.iter().for_each(|&vertex| faces_at[vertex as usize].push(index));
    }
    let mut bounds = Vec::new();
    let mut collapses = Vec::new();
    for ends @ [from, to] in hull.edges() {
        let origin = hull.corner(from);
        let (at_from, at_to) = (&faces_at[from as usize], &faces_at[to as usize]);
        let only_at_to = at_to.iter().filter(|face| at_from.binary_search(face).is_err());
        let faces = at_from.iter().map(|face| (face, DVec3::ZERO));
        let faces = faces.chain(only_at_to.map(|face| (face, hull.corner(to) - origin)));
        // The added volume is the new corner's dot product with `slope`, less `base`.
        let mut slope = DVec3::ZERO;
        let mut base = 0.0;
        bounds.clear();
        for (&face, on_face) in faces {
            let (normal, area) = planes[face];
            slope += normal * area;
            base += normal.dot(on_face) * area;
            bounds.push(HalfSpace { normal, height: normal.dot(on_face) + stand_off });
        }
        if let Some(offset) = lowest(slope, &bounds, scale) {
            let corner = (origin + offset).as_vec3();
            let edge = hull.corner(to) - origin;
            let foot = edge * (offset.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
            let cost =
                slope.dot(offset) - base + SPIKE_PRICE * size * offset.distance_squared(foot);
            collapses.push(Collapse { cost, ends, corner });
        }
    }
    collapses
}

/// The point within all `bounds` that is least along `slope`, by the dual simplex method. It starts from
/// a corner of the cube that reaches [`MAX_OFFSET`], and gives up if the answer is outside that.
fn lowest(slope: DVec3, bounds: &[HalfSpace], scale: Scale) -> Option<DVec3> {
    let farthest = MAX_OFFSET * scale.size;
    let slack = scale.stand_off / 4.0;
    let mut basis =
        DVec3::AXES.map(|axis| HalfSpace { normal: axis.copysign(slope), height: -farthest });
    for _ in 0..MAX_PIVOTS {
        let [a, b, c] = basis.map(|bound| bound.normal);
        // Each column leaves one plane of the basis, and stays in the other two.
        let edges = DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b)) / a.dot(b.cross(c));
        let point = edges * DVec3::from(basis.map(|bound| bound.height));
        let shortfall = |bound: &HalfSpace| bound.height - bound.normal.dot(point);
        let worst = bounds.iter().max_by(|p, q| shortfall(p).total_cmp(&shortfall(q)))?;
        if !point.is_finite() {
            return None;
        } else if shortfall(worst) <= slack {
            return (point.abs().max_element() < farthest * 0.99).then_some(point);
        }
        let rises = edges.transpose() * worst.normal;
        let costs = edges.transpose() * slope;
        let helpful = (0..3).filter(|&k| rises[k] > 1e-12);
        let price = |k: usize| costs[k] / rises[k];
        basis[helpful.min_by(|&j, &k| price(j).total_cmp(&price(k)))?] = *worst;
    }
    None
}
