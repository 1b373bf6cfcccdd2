//! Convex decomposition of a polygon with holes (Hertel and Mehlhorn, "Fast triangulation of simple
//! polygons", 1983): triangulate, then drop every diagonal that convexity can spare.
//!
//! The triangulation is constrained Delaunay and the longest diagonals go first, which leaves
//! compact parts. The same triangulation validates the input: crossing edges conflict as
//! constraints, and rings that cross at a vertex show in the winding numbers of the triangles.

use std::collections::HashMap;

use glam::{DVec2, Vec2};
use spade::handles::{FixedDirectedEdgeHandle, FixedVertexHandle};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use crate::error::{Error, Result};
use crate::math::check_point;
use crate::math::predicates::turn;

type Mesh = ConstrainedDelaunayTriangulation<Site>;

/// How often the outline, and the holes together, wind about a triangle.
type Winding = [i32; 2];

/// The step in winding from the right of a directed edge to its left.
type Steps = HashMap<[FixedVertexHandle; 2], Winding>;

/// The kinds of ring, which index a [`Winding`] and [`FIELDS`].
const OUTLINE: usize = 0;
const HOLE: usize = 1;

/// The argument that an error names.
const FIELDS: [&str; 2] = ["outline", "holes"];

struct Ring {
    kind: usize,
    points: Vec<Vec2>,
}

struct Site(Vec2);

impl HasPosition for Site {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        // An exact scaling that lifts subnormal coordinates into the range that spade accepts.
        (self.0.as_dvec2() * 1024.0).to_array().into()
    }
}

/// Splits a polygon with holes into few convex parts.
///
/// Each part is strictly convex, runs anticlockwise and is made of the given points, so an edge
/// between two parts has the same end points in both. Rings may run either way, may repeat points
/// and may touch one another.
///
/// # Errors
///
/// If a coordinate is not finite, rings intersect, a hole lies outside the outline, or no area is
/// enclosed. The message says where.
///
/// ```
/// use jostle::glam::vec2;
///
/// let ell = [(0., 0.), (2., 0.), (2., 1.), (1., 1.), (1., 2.), (0., 2.)].map(|(x, y)| vec2(x, y));
/// assert_eq!(jostle::decompose_polygon(&ell, &[])?.len(), 2);
/// # Ok::<(), jostle::Error>(())
/// ```
pub fn decompose_polygon(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Vec<Vec<Vec2>>> {
    let mut rings = Vec::new();
    let holes = holes.iter().map(|hole| (HOLE, &hole[..]));
    for (kind, points) in [(OUTLINE, outline)].into_iter().chain(holes) {
        points.iter().try_for_each(|&point| check_point(FIELDS[kind], point))?;
        rings.push(Ring { kind, points: tidy(points) });
    }
    let (mesh, steps) = triangulate(&rings)?;
    let parts = merge(&mesh, &solid_faces(&mesh, &steps)?);
    if parts.is_empty() {
        let remedy = "give three or more points off one line, and holes that leave some area";
        return Err(Error::invalid("outline", "without area", remedy));
    }
    Ok(parts)
}

/// The ring anticlockwise, without repeated or collinear points. Empty if that leaves no area.
fn tidy(points: &[Vec2]) -> Vec<Vec2> {
    let mut ring: Vec<Vec2> = Vec::new();
    for &point in points {
        while matches!(ring[..], [.., a, b] if turn(a, b, point) == 0.0) {
            ring.pop();
        }
        // Adding zero gives -0 and +0 the same bits.
        ring.push(point + 0.0);
    }
    let mut ring = &ring[..];
    loop {
        ring = match *ring {
            [first, .., a, b] if turn(a, b, first) == 0.0 => &ring[..ring.len() - 1],
            [a, b, .., last] if turn(last, a, b) == 0.0 => &ring[1..],
            [_, _, _, ..] => break,
            _ => return Vec::new(),
        };
    }
    let area: f64 = ring.windows(2).map(|edge| turn(ring[0], edge[0], edge[1])).sum();
    if area < 0.0 { ring.iter().rev().copied().collect() } else { ring.to_vec() }
}

fn triangulate(rings: &[Ring]) -> Result<(Mesh, Steps)> {
    let sites = rings.iter().flat_map(|ring| &ring.points).map(|&point| Site(point)).collect();
    let mut mesh = Mesh::bulk_load(sites)
        .map_err(|fault| Error::invalid("outline", fault, "use finite coordinates"))?;
    let bits = |point: Vec2| point.to_array().map(f32::to_bits);
    let handles: HashMap<_, _> = mesh.vertices().map(|v| (bits(v.data().0), v.fix())).collect();
    let mut steps = Steps::new();
    for Ring { kind, points } in rings {
        for (&start, &end) in points.iter().zip(points.iter().cycle().skip(1)) {
            let (from, to) = (handles[&bits(start)], handles[&bits(end)]);
            // An edge comes back in pieces if it passes through other vertices.
            for piece in mesh.try_add_constraint(from, to) {
                let [a, b] = mesh.directed_edge(piece).vertices().map(|v| v.fix());
                steps.entry([a, b]).or_default()[*kind] += 1;
                steps.entry([b, a]).or_default()[*kind] -= 1;
            }
            if let Some(other) = mesh.get_conflicting_edges_between_vertices(from, to).next() {
                let [c, d] = other.vertices().map(|v| v.data().0);
                let (before, after) = (turn(c, d, start), turn(c, d, end));
                let at = start.as_dvec2().lerp(end.as_dvec2(), before / (before - after)).as_vec2();
                let fault = format!(
                    "self-intersecting at {at}, where the edge from {start} to {end} crosses that \
                     from {c} to {d}"
                );
                return Err(Error::invalid(FIELDS[*kind], fault, "move or reorder these points"));
            }
        }
    }
    Ok((mesh, steps))
}

/// For each face, whether it is inside the outline and outside the holes.
fn solid_faces(mesh: &Mesh, steps: &Steps) -> Result<Vec<bool>> {
    let mut windings: Vec<Option<Winding>> = vec![None; mesh.num_all_faces()];
    windings[mesh.outer_face().index()] = Some([0, 0]);
    // Edges to cross, each with the winding on its right.
    let mut frontier: Vec<_> = mesh.convex_hull().map(|edge| (edge.rev(), [0, 0])).collect();
    while let Some((edge, right)) = frontier.pop() {
        let slot = &mut windings[edge.face().index()];
        if slot.is_some() {
            continue;
        }
        let step = steps.get(&edge.vertices().map(|v| v.fix())).unwrap_or(&[0, 0]);
        let winding = [right[0] + step[0], right[1] + step[1]];
        if !matches!(winding, [0, 0] | [1, 0 | 1]) {
            let corners = [edge.from(), edge.to(), edge.next().to()];
            let at = (corners.iter().map(|v| v.data().0.as_dvec2()).sum::<DVec2>() / 3.0).as_vec2();
            let (field, fault, remedy) = match winding {
                [0, _] => {
                    ("holes", "outside the outline or intersecting it", "keep holes within it")
                }
                [1, _] => ("holes", "self-intersecting or overlapping", "join or separate them"),
                _ => ("outline", "self-intersecting", "move or reorder its points"),
            };
            return Err(Error::invalid(field, format!("{fault} around {at}"), remedy));
        }
        *slot = Some(winding);
        frontier.extend([edge.next(), edge.prev()].map(|side| (side.rev(), winding)));
    }
    Ok(windings.into_iter().map(|winding| winding == Some([1, 0])).collect())
}

/// Joins solid triangles into strictly convex polygons.
fn merge(mesh: &Mesh, solid: &[bool]) -> Vec<Vec<Vec2>> {
    let start = |edge: FixedDirectedEdgeHandle| mesh.directed_edge(edge).from().data().0;
    let count = mesh.num_directed_edges();
    let mut next: Vec<_> = mesh.fixed_directed_edges().collect();
    let mut previous = next.clone();
    let mut bounds_part = vec![false; count];
    for edge in mesh.directed_edges() {
        next[edge.index()] = edge.next().fix();
        previous[edge.index()] = edge.prev().fix();
        bounds_part[edge.index()] = solid[edge.face().index()];
    }

    let mut diagonals: Vec<_> = (mesh.undirected_edges())
        .map(|edge| (edge.length_2(), edge.as_directed().fix()))
        .filter(|(_, edge)| bounds_part[edge.index()] && bounds_part[edge.rev().index()])
        .collect();
    diagonals.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Angles only grow, so a diagonal that is needed once is needed for good.
    for (_, edge) in diagonals {
        let sides = [edge, edge.rev()];
        let joints = sides.map(|side| (previous[side.index()], next[side.rev().index()]));
        if joints.iter().all(|&(into, out)| turn(start(into), start(out), start(out.rev())) > 0.0) {
            for ((into, out), side) in joints.into_iter().zip(sides) {
                next[into.index()] = out;
                previous[out.index()] = into;
                bounds_part[side.index()] = false;
            }
        }
    }

    let trace = |mut edge: FixedDirectedEdgeHandle| {
        let mut part = Vec::new();
        while std::mem::take(&mut bounds_part[edge.index()]) {
            part.push(start(edge));
            edge = next[edge.index()];
        }
        part
    };
    mesh.fixed_directed_edges().map(trace).filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    fn ring(points: &[(i32, i32)]) -> Vec<Vec2> {
        points.iter().map(|&(x, y)| vec2(x as f32, y as f32)).collect()
    }

    fn square(low: i32, high: i32) -> Vec<Vec2> {
        ring(&[(low, low), (high, low), (high, high), (low, high)])
    }

    fn edges(ring: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
        ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
    }

    fn encloses(ring: &[Vec2], p: Vec2) -> bool {
        let crosses = |&(a, b): &(Vec2, Vec2)| {
            (a.y > p.y) != (b.y > p.y) && (turn(a, b, p) > 0.0) == (b.y > a.y)
        };
        edges(ring).filter(crosses).count() % 2 == 1
    }

    /// Checks that the parts are strictly convex and cover the polygon once.
    fn check(parts: &[Vec<Vec2>], outline: &[Vec2], holes: &[Vec<Vec2>]) {
        for part in parts {
            for (a, b) in edges(part) {
                assert!(part.iter().all(|&p| p == a || p == b || turn(a, b, p) > 0.0));
            }
        }
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let p = vec2(rng.f32(), rng.f32()) * 12.0 - 3.0;
            let solid = encloses(outline, p) && !holes.iter().any(|hole| encloses(hole, p));
            assert_eq!(parts.iter().filter(|part| encloses(part, p)).count(), usize::from(solid));
        }
    }

    #[test]
    fn a_convex_outline_with_repeated_and_collinear_points_is_one_part() {
        let mut outline = ring(&[(1, 0), (2, 0), (2, 0), (2, 1), (2, 2), (0, 2), (0, 0), (1, 0)]);
        for _ in 0..2 {
            let parts = decompose_polygon(&outline, &[]).unwrap();
            assert_eq!((parts.len(), parts[0].len()), (1, 4));
            outline.reverse();
        }
    }

    #[test]
    fn a_frame_has_four_parts_that_share_their_inner_edges() {
        let (outline, holes) = (square(0, 6), [square(2, 4)]);
        let parts = decompose_polygon(&outline, &holes).unwrap();
        check(&parts, &outline, &holes);
        let all: Vec<_> = parts.iter().flat_map(|part| edges(part)).collect();
        let shared = all.iter().filter(|&&(a, b)| all.contains(&(b, a))).count();
        assert_eq!((parts.len(), all.len() - shared), (4, 8));
    }

    #[test]
    fn holes_may_touch_the_outline_and_each_other() {
        let outline = square(0, 6);
        let holes = [ring(&[(0, 3), (2, 2), (2, 4)]), square(2, 3), square(4, 6), Vec::new()];
        check(&decompose_polygon(&outline, &holes).unwrap(), &outline, &holes);
    }

    #[test]
    fn random_lattice_rings_are_covered_or_refused() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut accepted = 0;
        for _ in 0..5000 {
            let mut random = |count| -> Vec<Vec2> {
                let count = rng.usize(0..count);
                (0..count).map(|_| vec2(rng.i32(0..6) as f32, rng.i32(0..6) as f32)).collect()
            };
            let (outline, holes) = (random(9), [random(4)]);
            if let Ok(parts) = decompose_polygon(&outline, &holes) {
                check(&parts, &outline, &holes);
                accepted += 1;
            }
        }
        assert!(accepted > 1000, "{accepted}");
    }

    #[test]
    fn faults_are_named_and_placed() {
        let message = |outline: &[Vec2], holes: &[Vec<Vec2>]| {
            decompose_polygon(outline, holes).unwrap_err().to_string()
        };
        let bow_tie = ring(&[(0, 0), (2, 2), (2, 0), (0, 2)]);
        assert!(message(&bow_tie, &[]).contains("self-intersecting at [1, 1]"));
        let knotted = ring(&[(0, 0), (2, 1), (5, 4), (5, 0), (2, 1), (0, 3)]);
        assert!(message(&knotted, &[]).contains("self-intersecting around"));
        assert!(message(&square(0, 2), &[square(3, 4)]).contains("outside"));
        assert!(message(&square(0, 6), &[square(1, 5), square(2, 3)]).contains("overlapping"));
        assert!(message(&ring(&[(0, 0), (1, 1), (2, 2)]), &[]).contains("without area"));
        assert!(message(&[Vec2::NAN], &[]).contains("NaN"));
    }
}
