//! The penetration depth of two convex cores: the expanding polytope algorithm.
//!
//! Van den Bergen, "Proximity queries and penetration depth computation on 3D game objects" (2001).
//! It departs from the paper in three ways. A simplex that touches the origin is grown one square
//! direction at a time, which also settles flat and barely touching shapes. Facets have signed
//! distances, so the origin may lie on one. The depth reported is the overlap measured along the
//! normal, an upper bound, so moving by it separates the shapes even if the search was cut short.

use glam::DVec3;

use super::pair::{Axis, Pair};
use super::scratch::{self, Slot};
use super::simplex::{Simplex, Vertex, area, blend, weights};
use crate::tolerance::{EPA_POINTS, ROUNDING};

thread_local! {
    static POLYTOPE: Slot<Polytope> = const { Slot::new(None) };
}

impl Pair<'_> {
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
fn expand_polygon(pair: &Pair, ring: &mut Vec<Vertex>) -> Option<Axis> {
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

#[derive(Clone, Copy, Default)]
struct Facet {
    normal: DVec3,
    /// Anticlockwise from outside.
    corners: [u16; 3],
    /// The facet beyond the side that starts at each corner.
    across: [u16; 3],
}

/// A side of the hole that a new vertex opens, and the facet that remains beyond it.
#[derive(Clone, Copy)]
struct Rim {
    from: u16,
    to: u16,
    beyond: u16,
}

#[derive(Default)]
struct Polytope {
    vertices: Vec<Vertex>,
    facets: Vec<Facet>,
    /// Each facet's signed distance from the origin, or `REMOVED`.
    distances: Vec<f64>,
    /// Removed facets, whose places the new ones take.
    free: Vec<u16>,
    horizon: Vec<Rim>,
    /// For each vertex, the newest vertex that it was joined to, and the facet made there.
    joins: Vec<(u16, u16)>,
}

const REMOVED: f64 = f64::INFINITY;

impl Polytope {
    /// Starts from the four `vertices`. `None` if they have no volume.
    fn expand(&mut self, pair: &Pair) -> Option<Axis> {
        self.start()?;
        let (tolerance, rounding) = (pair.tolerance(), 100.0 * ROUNDING * pair.scale);
        let mut best = (f64::INFINITY, self.facets[0].normal);
        while self.vertices.len() < EPA_POINTS {
            let (index, distance) = self.closest();
            let facet = self.facets[index];
            let new = pair.support(facet.normal);
            let depth = new.point.dot(facet.normal);
            if depth - distance <= tolerance {
                let on_a = Some(self.witness(&facet, distance + tolerance));
                return Some(Axis { gap: -depth, normal: facet.normal, on_a });
            }
            if depth < best.0 {
                best = (depth, facet.normal);
            }
            self.open(index, new.point, rounding);
            if self.close(new).is_none() {
                break;
            }
        }
        Some(Axis { gap: -best.0, normal: best.1, on_a: None })
    }

    fn start(&mut self) -> Option<()> {
        let to = |k: usize| self.vertices[k].point - self.vertices[0].point;
        if to(1).cross(to(2)).dot(to(3)) > 0.0 {
            self.vertices.swap(1, 2);
        }
        self.facets.clear();
        self.distances.clear();
        self.free.clear();
        self.joins.clear();
        self.joins.resize(4, (0, 0));
        self.add([0, 1, 2], [1, 2, 3])?;
        self.add([1, 0, 3], [0, 3, 2])?;
        self.add([2, 1, 3], [0, 1, 3])?;
        self.add([0, 2, 3], [0, 2, 1]).map(drop)
    }

    #[inline(always)]
    fn corners(&self, facet: &Facet) -> [&Vertex; 3] {
        let at = |k: usize| &self.vertices[usize::from(facet.corners[k])];
        [at(0), at(1), at(2)]
    }

    /// `None` if the facet has no area.
    #[inline(always)]
    fn add(&mut self, corners: [u16; 3], across: [u16; 3]) -> Option<u16> {
        let mut facet = Facet { normal: DVec3::ZERO, corners, across };
        let [a, b, c] = self.corners(&facet);
        let area = area(b.point - a.point, c.point - a.point);
        let squared = area.length_squared();
        if squared < f64::MIN_POSITIVE {
            return None;
        }
        facet.normal = area * squared.sqrt().recip();
        let distance = facet.normal.dot(a.point);
        if let Some(index) = self.free.pop() {
            self.facets[usize::from(index)] = facet;
            self.distances[usize::from(index)] = distance;
            return Some(index);
        }
        self.facets.push(facet);
        self.distances.push(distance);
        Some(self.facets.len() as u16 - 1)
    }

    #[inline(always)]
    fn closest(&self) -> (usize, f64) {
        let (mut best, mut least) = (0, REMOVED);
        for (index, &distance) in self.distances.iter().enumerate() {
            best = std::hint::select_unpredictable(distance < least, index, best);
            least = if distance < least { distance } else { least };
        }
        (best, least)
    }

    /// Removes the connected facets that `point` sees, from `first` on, and notes the horizon.
    #[inline(always)]
    fn open(&mut self, first: usize, point: DVec3, rounding: f64) {
        self.horizon.clear();
        let mut next = self.free.len();
        self.free.push(first as u16);
        self.distances[first] = REMOVED;
        while let Some(&index) = self.free.get(next) {
            next += 1;
            let Facet { corners: [a, b, c], across, .. } = self.facets[usize::from(index)];
            for (from, to, beyond) in [(a, b, across[0]), (b, c, across[1]), (c, a, across[2])] {
                let distance = &mut self.distances[usize::from(beyond)];
                if self.facets[usize::from(beyond)].normal.dot(point) - *distance > rounding {
                    *distance = REMOVED;
                    self.free.push(beyond);
                } else if *distance != REMOVED {
                    self.horizon.push(Rim { from, to, beyond });
                }
            }
        }
    }

    /// Joins the horizon to a new vertex. `None` if rounding has left it no simple loop.
    #[inline(always)]
    fn close(&mut self, new: Vertex) -> Option<()> {
        let tip = self.vertices.len() as u16;
        self.vertices.push(new);
        self.joins.push((0, 0));
        for k in 0..self.horizon.len() {
            let Rim { from, to, beyond } = self.horizon[k];
            let index = self.add([from, to, tip], [beyond, 0, 0])?;
            let outer = &mut self.facets[usize::from(beyond)];
            let side =
                usize::from(outer.corners[1] == to) + 2 * usize::from(outer.corners[2] == to);
            outer.across[side % 3] = index;
            if std::mem::replace(&mut self.joins[usize::from(from)], (tip, index)).0 == tip {
                return None;
            }
        }
        for &Rim { from, to, .. } in &self.horizon {
            let (this, following) =
                (self.joins[usize::from(from)].1, self.joins[usize::from(to)].1);
            self.facets[usize::from(this)].across[1] = following;
            self.facets[usize::from(following)].across[2] = this;
        }
        (self.horizon.len() >= 3).then_some(())
    }

    fn weights(&self, facet: &Facet, point: DVec3) -> [f64; 3] {
        let [a, b, c] = self.corners(facet);
        weights(a.point - point, b.point - a.point, c.point - a.point)
    }

    /// The point of the first shape under the origin's projection on the `closest` facet's plane.
    /// That may fall in any facet of the plane; all of them are nearer than `within`.
    fn witness(&self, closest: &Facet, within: f64) -> DVec3 {
        let least = |[u, v, w]: [f64; 3]| u.min(v).min(w);
        let mut best = (closest, self.weights(closest, DVec3::ZERO));
        if least(best.1) < 0.0 {
            let foot = closest.normal * closest.normal.dot(self.corners(closest)[0].point);
            for (facet, &distance) in self.facets.iter().zip(&self.distances) {
                if distance <= within && facet.normal.dot(closest.normal) > 0.99 {
                    let weights = self.weights(facet, foot);
                    if least(weights) > least(best.1) {
                        best = (facet, weights);
                    }
                }
            }
        }
        blend(self.corners(best.0), best.1)
    }
}
