//! The point of a simplex that is nearest the origin.
//!
//! The regions are told apart by signed areas and volumes, after Montanari, Petrinic and Barbieri,
//! "Improving the GJK algorithm for faster and more reliable distance queries between convex
//! objects" (2017). Unlike the paper, only faces that hold the newest vertex are searched, and the
//! nearest point comes from cross products rather than from the weights: it is then square to its
//! edge or face however close the origin is, which keeps it a good search direction.

use glam::DVec3;

use crate::math::tolerance::NEEDLE;

/// A point of the difference of two shapes, a − b.
#[derive(Clone, Copy, Default)]
pub(crate) struct Vertex {
    pub point: DVec3,
    pub on_a: DVec3,
}

/// Up to four vertices, and the point between them that is nearest the origin.
#[derive(Clone, Copy)]
pub(crate) struct Simplex {
    pub vertices: [Vertex; 4],
    pub len: usize,
    pub nearest: DVec3,
    /// The square of the length of `nearest`.
    pub squared: f64,
    /// Parallel to `nearest`. It is ready before the division that gives that, so the next search
    /// need not wait for it.
    pub away: DVec3,
}

/// The nearest point of a face that holds the newest vertex.
#[derive(Clone, Copy)]
struct Candidate {
    away: DVec3,
    /// The nearest point is `away` times this.
    factor: f64,
    squared: f64,
    /// The first `kept_len` of these are the face's other vertices.
    kept: [u8; 2],
    kept_len: u8,
}

impl Candidate {
    const NONE: Self =
        Self { away: DVec3::ZERO, factor: 0.0, squared: f64::MAX, kept: [0; 2], kept_len: 0 };

    #[inline]
    fn new(away: DVec3, factor: f64, kept: [u8; 2], kept_len: u8) -> Self {
        Self { away, factor, squared: away.length_squared() * factor * factor, kept, kept_len }
    }

    #[inline]
    fn or_nearer(self, other: Self) -> Self {
        if other.squared < self.squared { other } else { self }
    }
}

impl Simplex {
    #[inline(always)]
    pub fn new(first: Vertex) -> Self {
        let nearest = first.point;
        Self {
            vertices: [first; 4],
            len: 1,
            nearest,
            squared: nearest.length_squared(),
            away: nearest,
        }
    }

    /// Adds a vertex and keeps the face nearest the origin. That is always nearer than before,
    /// but for rounding: `accept_farther` judges any other squared distance, and if it refuses,
    /// nothing changes and the result is false.
    #[inline(always)]
    pub fn advance(&mut self, new: Vertex, accept_farther: impl FnOnce(f64) -> bool) -> bool {
        let tip = new.point;
        let to = |k: usize| self.vertices[k].point - tip;
        let best = match self.len {
            1 => edge(tip, to(0), 0),
            2 => triangle(tip, [to(0), to(1)], [0, 1]),
            3 => match tetrahedron(tip, [to(0), to(1), to(2)]) {
                Some(face) => face,
                None => {
                    self.vertices[3] = new;
                    self.len = 4;
                    self.nearest = DVec3::ZERO;
                    self.squared = 0.0;
                    return true;
                }
            },
            _ => return false,
        };
        let accepted = best.squared < self.squared || accept_farther(best.squared);
        if accepted {
            // `kept` ascends, so no vertex is overwritten before it has moved. The masks only
            // spare the bounds checks.
            debug_assert!(best.kept_len < 2 || best.kept[0] < best.kept[1]);
            self.vertices[0] = self.vertices[usize::from(best.kept[0] & 3)];
            self.vertices[1] = self.vertices[usize::from(best.kept[1] & 3)];
            self.vertices[usize::from(best.kept_len & 3)] = new;
            self.len = usize::from(best.kept_len) + 1;
            self.away = best.away;
            self.nearest = best.away * best.factor;
            self.squared = best.squared;
        }
        accepted
    }

    /// The point of the first shape that `nearest` comes from.
    #[inline]
    pub fn on_a(&self) -> DVec3 {
        let [a, b, c, d] = &self.vertices;
        let (ab, ac) = (b.point - a.point, c.point - a.point);
        match self.len {
            1 => a.on_a,
            2 => a.on_a.lerp(b.on_a, (-a.point.dot(ab) / ab.length_squared()).clamp(0.0, 1.0)),
            3 => blend([a, b, c], weights(a.point, ab, ac)),
            _ => {
                let ad = d.point - a.point;
                let shares = [ac.cross(ad), ad.cross(ab), ab.cross(ac)].map(|n| -a.point.dot(n));
                let [s, t, u] = shares.map(|share| share / ab.dot(ac.cross(ad)));
                blend([a, b, c, d], [1.0 - s - t - u, s, t, u])
            }
        }
    }
}

/// `u × v` for a triangle with these sides. Two long sides of a needle would cancel and tilt the
/// result along its length, so its short side stands in for one.
#[inline(always)]
pub(crate) fn area(u: DVec3, v: DVec3) -> DVec3 {
    let needle = (v - u).length_squared() < NEEDLE * v.length_squared();
    if needle { u.cross(v - u) } else { u.cross(v) }
}

/// The barycentric coordinates of the origin's projection on a triangle's plane.
#[inline]
pub(crate) fn weights(a: DVec3, ab: DVec3, ac: DVec3) -> [f64; 3] {
    let normal = area(ab, ac);
    let per_area = normal.length_squared().recip();
    let (s, t) = (ac.cross(a).dot(normal) * per_area, a.cross(ab).dot(normal) * per_area);
    [1.0 - s - t, s, t]
}

/// The mean of the vertices' points on the first shape. It is within the shape whatever the weights.
#[inline]
pub(crate) fn blend<const N: usize>(vertices: [&Vertex; N], weights: [f64; N]) -> DVec3 {
    let weights = weights.map(|weight| if weight > 0.0 { weight.min(1e9) } else { 1e-30 });
    let sum: DVec3 = (0..N).map(|k| vertices[k].on_a * weights[k]).sum();
    sum * weights.iter().sum::<f64>().recip()
}

/// The nearest point of the edge from `tip` to `tip + along`, which is the vertex `end`. As `tip` was
/// found toward the origin, only rounding can make that other vertex the nearest, so it is no candidate.
#[inline(always)]
fn edge(tip: DVec3, along: DVec3, end: u8) -> Candidate {
    let ahead = -tip.dot(along);
    let length_squared = along.length_squared();
    if ahead <= 0.0 {
        Candidate::new(tip, 1.0, [0, 0], 0)
    } else if ahead < length_squared {
        Candidate::new(along.cross(tip.cross(along)), length_squared.recip(), [end, 0], 1)
    } else {
        Candidate::NONE
    }
}

/// The nearest point of the triangle whose sides `u` and `v` lead from `tip` to the vertices `ends`.
#[inline(always)]
fn triangle(tip: DVec3, [u, v]: [DVec3; 2], ends: [u8; 2]) -> Candidate {
    let normal = area(u, v);
    let across = tip.cross(normal);
    // The weights of the two ends in the origin's projection, times the square of the normal's length.
    let (s, t) = (v.dot(across), -u.dot(across));
    match (s > 0.0, t > 0.0) {
        (true, true) => {
            let squared = normal.length_squared();
            let height = normal.dot(tip);
            let inside =
                Candidate::new(normal * 1f64.copysign(height), height.abs() / squared, ends, 2);
            if s + t <= squared { inside } else { Candidate::NONE }
        }
        (true, false) => edge(tip, u, ends[0]),
        (false, true) => edge(tip, v, ends[1]),
        (false, false) => edge(tip, u, ends[0]).or_nearer(edge(tip, v, ends[1])),
    }
}

/// The nearest point of the tetrahedron whose edges `to` lead from `tip` to the three older
/// vertices. It is `None` if the origin is inside.
#[inline(always)]
fn tetrahedron(tip: DVec3, to: [DVec3; 3]) -> Option<Candidate> {
    let [u, v, w] = to;
    let normals = [v.cross(w), w.cross(u), u.cross(v)];
    let volume = u.dot(normals[0]);
    let shares = normals.map(|normal| -tip.dot(normal) * volume);
    // Bit `k` is set if the origin is beyond the face that lacks vertex `k`.
    let mut outside = (0..3).fold(0u8, |mask, k| mask | u8::from(shares[k] < 0.0) << k);
    if outside == 0 {
        if volume != 0.0 && shares[0] + shares[1] + shares[2] <= volume * volume {
            return None;
        }
        // Only rounding puts the origin beyond the old face, so the volume says nothing.
        outside = 0b111;
    }
    let mut best = Candidate::NONE;
    while outside != 0 {
        let ends = [[1, 2], [0, 2], [0, 1]][outside.trailing_zeros() as usize % 3];
        best = best.or_nearer(triangle(tip, ends.map(|end: u8| to[usize::from(end)]), ends));
        outside &= outside - 1;
    }
    Some(best)
}
