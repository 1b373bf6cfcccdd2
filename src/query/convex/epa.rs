//! The penetration depth of two convex cores: the expanding polytope algorithm.
//!
//! Van den Bergen, "Proximity queries and penetration depth computation on 3D game objects" (2001).
//! It departs from the paper in three ways. A simplex that touches the origin is grown one square
//! direction at a time, which also settles flat and barely touching shapes. Facets have signed
//! distances, so the origin may lie on one. The depth reported is the overlap measured along the
//! normal, an upper bound, so moving by it separates the shapes even if the search was cut short.

use glam::DVec3;

use super::pair::{Axis, ConvexPair};
use super::simplex::{Simplex, Vertex, area, blend, weights};
use crate::math::tolerance::{EPA_POINTS, ROUNDING};
use crate::math::{higher, signed_square};
use crate::util::scratch;
use crate::util::scratch::Slot;

thread_local! {
    static POLYTOPE: Slot<ExpandingPolytope> = const { Slot::new(None) };
}

impl ConvexPair<'_> {
    /// The least motion that parts the cores, given a simplex that holds or touches the origin.
    pub fn epa(&self, simplex: &Simplex) -> Axis {
        let Simplex { mut vertices, len, .. } = *simplex;
        let a_to_b = self.b.center() - self.a.center();
        let full = if self.a.convex.planar { 3 } else { 4 };
        for count in len..full {
            let normal = square_to(&vertices[..count], a_to_b, self.a.convex.planar);
            vertices[count] = self.support(normal);
            let depth = vertices[count].point.dot(normal);
            if depth <= 4.0 * self.touch {
                return Axis { gap: -depth, normal, on_a: Some(simplex.on_a()) };
            }
        }
        scratch::with(&POLYTOPE, |polytope| {
            polytope.vertices.clear();
            polytope.vertices.extend_from_slice(&vertices[..full]);
            let found = match full {
                3 => expand_polygon(self, &mut polytope.vertices),
                _ => polytope.expand(self),
            };
            found.unwrap_or_else(|| {
                let normal = a_to_b.normalize_or(DVec3::X);
                Axis { gap: -self.support(normal).point.dot(normal), normal, on_a: None }
            })
        })
    }
}

/// A unit vector square to a point, segment or triangle, on the side of `preferred`.
fn square_to(vertices: &[Vertex], preferred: DVec3, planar: bool) -> DVec3 {
    let to = |k: usize| vertices[k].point - vertices[0].point;
    let normal = match vertices.len() {
        1 => preferred,
        2 if planar => to(1).cross(DVec3::Z),
        2 => to(1).normalize_or(DVec3::Y).any_orthonormal_vector(),
        _ => area(to(1), to(2)),
    };
    normal.normalize_or(DVec3::X) * 1f64.copysign(normal.dot(preferred))
}

/// The 2D case, where the polytope is a ring of vertices.
fn expand_polygon(pair: &ConvexPair, ring: &mut Vec<Vertex>) -> Option<Axis> {
    if (ring[1].point - ring[0].point).cross(ring[2].point - ring[0].point).z < 0.0 {
        ring.swap(1, 2);
    }
    let tolerance = pair.tolerance();
    let mut best: Option<Axis> = None;
    for _ in 0..EPA_POINTS {
        let ends = |k: usize| (ring[k], ring[(k + 1) % ring.len()]);
        // Sides in line with each other tie as lines, so they are ranked as segments.
        let foot = |k: usize| {
            let (p, q) = ends(k);
            let along = q.point - p.point;
            let share = (-p.point.dot(along) / along.length_squared()).clamp(0.0, 1.0);
            ((p.point + along * share).length_squared(), share, k)
        };
        let feet = (0..ring.len()).map(foot).filter(|foot| !foot.0.is_nan());
        let (_, share, side) = feet.min_by(|x, y| x.0.total_cmp(&y.0))?;
        let (p, q) = ends(side);
        let normal = (q.point - p.point).cross(DVec3::Z).try_normalize()?;
        let new = pair.support(normal);
        let depth = new.point.dot(normal);
        if depth - p.point.dot(normal) <= tolerance {
            return Some(Axis { gap: -depth, normal, on_a: Some(p.on_a.lerp(q.on_a, share)) });
        }
        best = best.filter(|best| best.gap >= -depth).or(Some(Axis {
            gap: -depth,
            normal,
            on_a: None,
        }));
        ring.insert(side + 1, new);
    }
    best
}

/// An array that any `u16` can index with no bounds check, as the index wraps.
struct Table<T>(Box<[T; ROOM]>);

/// More than the facets of `EPA_POINTS` vertices, and a power of two.
const ROOM: usize = (2 * EPA_POINTS).next_power_of_two();

impl<T: Copy + Default> Default for Table<T> {
    fn default() -> Self {
        // `Box::new` would build the array on the stack first.
        Self(vec![T::default(); ROOM].try_into().unwrap_or_else(|_| unreachable!()))
    }
}

impl<T> std::ops::Index<u16> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u16) -> &T {
        &self.0[usize::from(index) % ROOM]
    }
}

impl<T> std::ops::IndexMut<u16> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u16) -> &mut T {
        &mut self.0[usize::from(index) % ROOM]
    }
}

/// A side of a facet: four times the facet's index, plus the corner at which the side starts.
type Side = u16;

/// A triangle in the plane where `area · x = offset`. Few facets ever need a unit normal.
#[derive(Clone, Copy, Default)]
struct Facet {
    area: DVec3,
    /// The square of the length of `area`.
    squared: f64,
    offset: f64,
    /// Anticlockwise from outside, and then the first again.
    corners: [u16; 4],
    /// The same side of the facet beyond, for the side that starts at each corner.
    across: [Side; 4],
}

impl Facet {
    /// From its third corner, and the ways from there to the first two.
    #[inline(always)]
    fn new(tip: DVec3, [u, v]: [DVec3; 2], corners: [u16; 4], across: [Side; 4]) -> Self {
        let area = area(u, v);
        Self { area, squared: area.length_squared(), offset: area.dot(tip), corners, across }
    }
}

#[derive(Default)]
struct ExpandingPolytope {
    vertices: Vec<Vertex>,
    /// Each new vertex adds two to those in use.
    facets: Table<Facet>,
    /// Each facet's distance from the origin, as a signed square, or `REMOVED`.
    ranks: Table<f64>,
    /// The sides that remain around the hole that a new vertex opens, in order.
    horizon: Table<Side>,
    /// The places of the facets that will close the hole.
    free: Table<u16>,
    stack: Table<Side>,
}

const REMOVED: f64 = f64::INFINITY;

impl ExpandingPolytope {
    /// Starts from the four `vertices`. `None` if they have no volume.
    #[inline(always)]
    fn expand(&mut self, pair: &ConvexPair) -> Option<Axis> {
        self.start()?;
        let (tolerance, rounding) = (pair.tolerance(), 100.0 * ROUNDING * pair.scale);
        let mut best = (f64::INFINITY, DVec3::X);
        while self.vertices.len() < EPA_POINTS {
            let index = self.closest();
            let facet = &self.facets[index];
            let (new, per_length) = (pair.support(facet.area), facet.squared.sqrt().recip());
            let (normal, distance) = (facet.area * per_length, facet.offset * per_length);
            let depth = new.point.dot(normal);
            if depth - distance <= tolerance {
                let on_a = Some(self.witness(facet, distance + tolerance));
                return Some(Axis { gap: -depth, normal, on_a });
            }
            if depth < best.0 {
                best = (depth, normal);
            }
            let sides = self.open(index, new.point, rounding);
            if self.close(new, sides).is_none() {
                break;
            }
        }
        let (gap, normal) = pair.widest_gap_of_revolved(-best.0, best.1);
        Some(Axis { gap, normal, on_a: None })
    }

    #[inline(always)]
    fn start(&mut self) -> Option<()> {
        let to = |k: usize| self.vertices[k].point - self.vertices[0].point;
        let inside_out = to(1).cross(to(2)).dot(to(3)) > 0.0;
        self.vertices.swap(1, 1 + usize::from(inside_out));
        let facets = [
            ([0, 1, 2, 0], [4, 8, 12, 0]),
            ([1, 0, 3, 1], [0, 14, 9, 0]),
            ([2, 1, 3, 2], [1, 6, 13, 0]),
            ([0, 2, 3, 0], [2, 10, 5, 0]),
        ];
        for (index, (corners, across)) in (0..).zip(facets) {
            let [a, b, tip] = self.corners(corners).map(|vertex| vertex.point);
            self.set(index, Facet::new(tip, [a - tip, b - tip], corners, across))?;
        }
        Some(())
    }

    #[inline(always)]
    fn ranks(&self) -> &[f64] {
        &self.ranks.0[..2 * self.vertices.len() - 4]
    }

    #[inline(always)]
    fn corners(&self, [a, b, c, _]: [u16; 4]) -> [&Vertex; 3] {
        let at = |corner: u16| &self.vertices[usize::from(corner)];
        [at(a), at(b), at(c)]
    }

    /// `None` if the facet has no area.
    #[inline(always)]
    fn set(&mut self, index: u16, facet: Facet) -> Option<()> {
        self.facets[index] = facet;
        self.ranks[index] = signed_square(facet.offset) / facet.squared;
        (facet.squared >= f64::MIN_POSITIVE).then_some(())
    }

    #[inline(always)]
    fn closest(&self) -> u16 {
        let nearness = self.ranks().iter().enumerate().map(|(index, rank)| (-rank, index));
        nearness.fold((-REMOVED, 0), higher).1 as u16
    }

    /// Removes the connected facets that `point` sees, from `first` on, and returns the length of
    /// the horizon. A depth-first search meets its sides in order.
    #[inline(always)]
    fn open(&mut self, first: u16, point: DVec3, rounding: f64) -> u16 {
        let unused = self.ranks().len() as u16;
        for (k, index) in [first, unused, unused + 1].into_iter().enumerate() {
            (self.free[k as u16], self.ranks[index]) = (index, REMOVED);
            self.stack[k as u16] = self.facets[first].across[2 - k];
        }
        let (mut freed, mut depth, mut sides) = (3, 3, 0);
        while depth > 0 {
            depth -= 1;
            let side = self.stack[depth];
            let (index, corner) = (side / 4, usize::from(side % 4));
            let facet = &self.facets[index];
            let above = facet.area.dot(point) - facet.offset;
            let remains = self.ranks[index] != REMOVED;
            if remains & (signed_square(above) > rounding * rounding * facet.squared) {
                (self.free[freed], self.ranks[index]) = (index, REMOVED);
                self.stack[depth] = facet.across[[2, 0, 1, 2][corner]];
                self.stack[depth + 1] = facet.across[[1, 2, 0, 1][corner]];
                (freed, depth) = (freed + 1, depth + 2);
            } else {
                self.horizon[sides] = side;
                sides += u16::from(remains);
            }
        }
        sides
    }

    /// Joins the horizon to a new vertex. `None` if rounding has left it no single loop.
    #[inline(always)]
    fn close(&mut self, new: Vertex, sides: u16) -> Option<()> {
        let (tip, last) = (self.vertices.len() as u16, sides.checked_sub(3)? + 2);
        self.vertices.push(new);
        self.free[sides] = self.free[0];
        let (side, mut before) = (self.horizon[last], self.free[last]);
        let mut from = self.facets[side / 4].corners[usize::from(side % 4)];
        let mut spoke = self.vertices[usize::from(from)].point - new.point;
        for k in 0..sides {
            let (side, index, after) = (self.horizon[k], self.free[k], self.free[k + 1]);
            let (outer, corner) = (&mut self.facets[side / 4], usize::from(side % 4));
            let to = outer.corners[corner];
            if outer.corners[(corner + 1) % 4] != from {
                return None;
            }
            outer.across[corner] = 4 * index;
            let spokes = [spoke, self.vertices[usize::from(to)].point - new.point];
            let across = [side, 4 * after + 2, 4 * before + 1, 0];
            self.set(index, Facet::new(new.point, spokes, [from, to, tip, from], across))?;
            (from, spoke, before) = (to, spokes[1], index);
        }
        Some(())
    }

    fn weights(&self, facet: &Facet, point: DVec3) -> [f64; 3] {
        let [a, b, c] = self.corners(facet.corners);
        weights(a.point - point, b.point - a.point, c.point - a.point)
    }

    /// The point of the first shape under the origin's projection on the `closest` facet's plane.
    /// That may fall in any facet of the plane; all of them are nearer than `within`.
    fn witness(&self, closest: &Facet, within: f64) -> DVec3 {
        let least = |[u, v, w]: [f64; 3]| u.min(v).min(w);
        let mut best = (closest, self.weights(closest, DVec3::ZERO));
        if least(best.1) < 0.0 {
            let foot = closest.area * (closest.offset / closest.squared);
            let normal = |facet: &Facet| facet.area / facet.squared.sqrt();
            for (facet, &rank) in self.facets.0.iter().zip(self.ranks()) {
                if rank <= signed_square(within) && normal(facet).dot(normal(closest)) > 0.99 {
                    let weights = self.weights(facet, foot);
                    if least(weights) > least(best.1) {
                        best = (facet, weights);
                    }
                }
            }
        }
        blend(self.corners(best.0.corners), best.1)
    }
}
