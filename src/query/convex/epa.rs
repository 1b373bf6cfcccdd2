//! The penetration depth of two convex cores: the expanding polytope algorithm.
//!
//! Van den Bergen, "Proximity queries and penetration depth computation on 3D game objects" (2001).
//! It departs from the paper in three ways. A simplex that touches the origin is grown one perpendicular
//! direction at a time, which also settles flat and barely touching shapes. Facets have signed
//! distances, so the origin may lie on one. The depth reported is the overlap measured along the
//! normal, an upper bound, so moving by it separates the shapes even if the search was cut short.

use glam::DVec3;

use super::pair::{Axis, ConvexPair};
use super::simplex::{Simplex, Vertex, area, blend, weights};
use crate::math::tolerance::{EPA_POINTS, EPA_SAME_PLANE, ROUNDING};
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
        // A full simplex is a triangle in 2D, and a tetrahedron in 3D.
        let full = if self.a.convex.planar { 3 } else { 4 };
        for count in len..full {
            let normal = perpendicular_to(&vertices[..count], a_to_b, self.a.convex.planar);
            vertices[count] = self.support(normal);
            let depth = vertices[count].point.dot(normal);
            if depth <= 4.0 * self.touch {
                return Axis { gap: -depth, normal, on_a: Some(simplex.on_a()) };
            }
        }
        scratch::with(&POLYTOPE, |polytope| {
            polytope.vertices.clear();
            polytope.vertices.extend_from_slice(&vertices[..full]);
            let found = if self.a.convex.planar {
                expand_polygon(self, &mut polytope.vertices)
            } else {
                polytope.expand(self)
            };
            found.unwrap_or_else(|| {
                let normal = a_to_b.normalize_or(DVec3::X);
                Axis { gap: -self.support(normal).point.dot(normal), normal, on_a: None }
            })
        })
    }
}

/// A unit vector perpendicular to a point, segment or triangle, on the side of `preferred`.
fn perpendicular_to(vertices: &[Vertex], preferred: DVec3, planar: bool) -> DVec3 {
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
        let Foot { side, share, .. } = nearest_foot(ring)?;
        let (p, q) = (ring[side], ring[(side + 1) % ring.len()]);
        let normal = (q.point - p.point).cross(DVec3::Z).try_normalize()?;
        let new = pair.support(normal);
        let depth = new.point.dot(normal);
        if depth - p.point.dot(normal) <= tolerance {
            return Some(Axis { gap: -depth, normal, on_a: Some(p.on_a.lerp(q.on_a, share)) });
        }
        if !best.as_ref().is_some_and(|best| best.gap >= -depth) {
            best = Some(Axis { gap: -depth, normal, on_a: None });
        }
        ring.insert(side + 1, new);
    }
    best
}

/// The point of one side of a ring that is nearest the origin.
struct Foot {
    side: usize,
    /// How far along the side it is, from 0 to 1.
    share: f64,
    distance_squared: f64,
}

/// Sides in line with each other tie as lines, so they are ranked as segments. Those of no length are
/// passed over.
#[inline]
fn nearest_foot(ring: &[Vertex]) -> Option<Foot> {
    let foot = |side: usize| {
        let start = ring[side].point;
        let along = ring[(side + 1) % ring.len()].point - start;
        let share = (-start.dot(along) / along.length_squared()).clamp(0.0, 1.0);
        Foot { side, share, distance_squared: (start + along * share).length_squared() }
    };
    let feet = (0..ring.len()).map(foot).filter(|foot| !foot.distance_squared.is_nan());
    feet.min_by(|p, q| p.distance_squared.total_cmp(&q.distance_squared))
}

/// An array that any `u16` can index with no bounds check, as the index wraps.
struct Table<T>(Box<[T; TABLE_LEN]>);

/// More than the facets of `EPA_POINTS` vertices, and a power of two.
const TABLE_LEN: usize = (2 * EPA_POINTS).next_power_of_two();

impl<T: Copy + Default> Default for Table<T> {
    fn default() -> Self {
        // `Box::new` would build the array on the stack first.
        Self(vec![T::default(); TABLE_LEN].try_into().unwrap_or_else(|_| unreachable!()))
    }
}

impl<T> std::ops::Index<u16> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u16) -> &T {
        &self.0[usize::from(index) % TABLE_LEN]
    }
}

impl<T> std::ops::IndexMut<u16> for Table<T> {
    #[inline]
    fn index_mut(&mut self, index: u16) -> &mut T {
        &mut self.0[usize::from(index) % TABLE_LEN]
    }
}

/// A side of a facet: four times the facet's index, plus the corner at which the side starts.
type Side = u16;

#[inline]
fn facet_and_corner(side: Side) -> (u16, usize) {
    (side / 4, usize::from(side % 4))
}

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
    /// `tip` is the third corner, and `u` and `v` lead from there to the first two.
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
    /// The sides that the search for the horizon has yet to cross.
    stack: Table<Side>,
}

const REMOVED: f64 = f64::INFINITY;

impl ExpandingPolytope {
    /// Starts from the four `vertices`. `None` if they have no volume.
    #[inline(always)]
    fn expand(&mut self, pair: &ConvexPair) -> Option<Axis> {
        self.start()?;
        let tolerance = pair.tolerance();
        let rounding = 100.0 * ROUNDING * pair.scale;
        let mut best_depth = f64::INFINITY;
        let mut best_normal = DVec3::X;
        while self.vertices.len() < EPA_POINTS {
            let index = self.closest();
            let facet = &self.facets[index];
            let new = pair.support(facet.area);
            let per_length = facet.squared.sqrt().recip();
            let normal = facet.area * per_length;
            let distance = facet.offset * per_length;
            let depth = new.point.dot(normal);
            if depth - distance <= tolerance {
                let on_a = Some(self.witness(facet, distance + tolerance));
                return Some(Axis { gap: -depth, normal, on_a });
            }
            if depth < best_depth {
                best_depth = depth;
                best_normal = normal;
            }
            let sides = self.remove_visible(index, new.point, rounding);
            if self.fill_hole(new, sides).is_none() {
                break;
            }
        }
        let (gap, normal) = pair.widest_gap_of_revolved(-best_depth, best_normal);
        Some(Axis { gap, normal, on_a: None })
    }

    /// Makes the facets of the first tetrahedron. `None` if one has no area.
    #[inline(always)]
    fn start(&mut self) -> Option<()> {
        let to = |k: usize| self.vertices[k].point - self.vertices[0].point;
        let inside_out = to(1).cross(to(2)).dot(to(3)) > 0.0;
        self.vertices.swap(1, 1 + usize::from(inside_out));
        // The `corners` and the `across` of each.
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

    /// The ranks of the facets in use, of which `n` vertices have `2n - 4`.
    #[inline]
    fn ranks(&self) -> &[f64] {
        &self.ranks.0[..2 * self.vertices.len() - 4]
    }

    #[inline]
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
    fn remove_visible(&mut self, first: u16, point: DVec3, rounding: f64) -> u16 {
        // The new facets take the places of the removed ones, and the first two that are unused.
        let unused = self.ranks().len() as u16;
        for (k, index) in [first, unused, unused + 1].into_iter().enumerate() {
            self.free[k as u16] = index;
            self.ranks[index] = REMOVED;
            self.stack[k as u16] = self.facets[first].across[2 - k];
        }
        let mut free_len = 3;
        let mut stack_len = 3;
        let mut horizon_len = 0;
        while stack_len > 0 {
            stack_len -= 1;
            let side = self.stack[stack_len];
            let (index, corner) = facet_and_corner(side);
            let facet = &self.facets[index];
            let above = facet.area.dot(point) - facet.offset;
            let remains = self.ranks[index] != REMOVED;
            if remains & (signed_square(above) > rounding * rounding * facet.squared) {
                self.free[free_len] = index;
                free_len += 1;
                self.ranks[index] = REMOVED;
                // The side before this one waits, and the side after it is crossed next.
                self.stack[stack_len] = facet.across[[2, 0, 1, 2][corner]];
                self.stack[stack_len + 1] = facet.across[[1, 2, 0, 1][corner]];
                stack_len += 2;
            } else {
                self.horizon[horizon_len] = side;
                horizon_len += u16::from(remains);
            }
        }
        horizon_len
    }

    /// Joins the horizon to a new vertex. `None` if rounding has left it no single loop.
    #[inline(always)]
    fn fill_hole(&mut self, new: Vertex, sides: u16) -> Option<()> {
        if sides < 3 {
            return None;
        }
        let tip = self.vertices.len() as u16;
        self.vertices.push(new);
        // The facet after the last is the first.
        self.free[sides] = self.free[0];
        let mut before = self.free[sides - 1];
        let (last_outer, last_corner) = facet_and_corner(self.horizon[sides - 1]);
        let mut from = self.facets[last_outer].corners[last_corner];
        let mut spoke = self.vertices[usize::from(from)].point - new.point;
        for k in 0..sides {
            let side = self.horizon[k];
            let index = self.free[k];
            let after = self.free[k + 1];
            let (outer, corner) = facet_and_corner(side);
            let outer = &mut self.facets[outer];
            let to = outer.corners[corner];
            if outer.corners[(corner + 1) % 4] != from {
                return None;
            }
            outer.across[corner] = 4 * index;
            let spokes = [spoke, self.vertices[usize::from(to)].point - new.point];
            let across = [side, 4 * after + 2, 4 * before + 1, 0];
            self.set(index, Facet::new(new.point, spokes, [from, to, tip, from], across))?;
            from = to;
            spoke = spokes[1];
            before = index;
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
        let mut best_facet = closest;
        let mut best_weights = self.weights(closest, DVec3::ZERO);
        if least(best_weights) < 0.0 {
            let foot = closest.area * (closest.offset / closest.squared);
            let normal = |facet: &Facet| facet.area / facet.squared.sqrt();
            for (facet, &rank) in self.facets.0.iter().zip(self.ranks()) {
                if rank <= signed_square(within)
                    && normal(facet).dot(normal(closest)) > EPA_SAME_PLANE
                {
                    let weights = self.weights(facet, foot);
                    if least(weights) > least(best_weights) {
                        best_facet = facet;
                        best_weights = weights;
                    }
                }
            }
        }
        blend(self.corners(best_facet.corners), best_weights)
    }
}
