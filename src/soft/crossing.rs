//! The edges that pass through triangles, or in 2D through each other, by exact signs.

use glam::{Vec3, Vec3Swizzles};

use super::candidates::{Candidate, Test};
use super::elements::Element;
use crate::math::predicates::{height, turn};
use crate::protocol::proxy::{ElementQuery, Path};

pub(super) struct Crossings<'p> {
    pub paths: &'p [Path],
}

impl Test for Crossings<'_> {
    type Found = [Element; 2];

    fn paths(&self) -> &[Path] {
        self.paths
    }

    fn reach(&self) -> f64 {
        0.0
    }

    fn query(&self) -> ElementQuery {
        ElementQuery::Crossings
    }

    fn run(&self, candidates: &[Candidate], found: &mut Vec<[Element; 2]>) {
        for pair in candidates {
            let [[from, to, _], other] = pair
                .map(|simplex| simplex.vertices.map(|vertex| self.paths[vertex as usize].start));
            let crosses = if pair[1].is_triangle() {
                passes_through([from, to], other)
            } else {
                edges_cross([from, to], [other[0], other[1]])
            };
            if crosses {
                found.push(pair.map(|simplex| simplex.element()));
            }
        }
    }

    fn elements(found: &[Element; 2]) -> [Element; 2] {
        *found
    }
}

fn are_opposite([first, second]: [f64; 2]) -> bool {
    first.min(second) < 0.0 && first.max(second) > 0.0
}

/// The rim counts as part of the triangle, so that no edge slips through a seam.
fn passes_through(ends @ [from, to]: [Vec3; 2], triangle @ [a, b, c]: [Vec3; 3]) -> bool {
    if !are_opposite(ends.map(|end| height(triangle, end))) {
        return false;
    }
    let [p, q, r] = [[a, b], [b, c], [c, a]].map(|[start, end]| height([from, start, end], to));
    !are_opposite([p.min(q).min(r), p.max(q).max(r)])
}

/// Whether, in the plane z = 0, one edge has its ends on both sides of the other and meets it. They may meet at the other's
/// end, so that no edge slips through a corner.
fn edges_cross(first: [Vec3; 2], second: [Vec3; 2]) -> bool {
    let sides =
        |ends: [Vec3; 2], [from, to]: [Vec3; 2]| ends.map(|end| turn(from.xy(), to.xy(), end.xy()));
    let reaches = |[p, q]: [f64; 2]| p.min(q) <= 0.0 && p.max(q) >= 0.0 && p != q;
    let (ours, theirs) = (sides(first, second), sides(second, first));
    (are_opposite(ours) && reaches(theirs)) || (are_opposite(theirs) && reaches(ours))
}
