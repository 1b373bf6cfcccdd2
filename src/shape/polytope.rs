//! Convex hulls as the narrow phase reads them: a polytope in 3D and a polygon in 2D.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec3};

use super::hull_planes::HullPlanes;
use super::support_map::SupportMap;
use crate::math::tolerance::{COPLANAR, WELD};
use crate::math::{higher, hull_3d};

/// A polygon with more sides is searched by bisection.
const MAX_SCANNED_SIDES: usize = 64;

/// A 3D hull. A flat one has two faces, and a segment or a point has none.
#[derive(Debug)]
pub(crate) struct Polytope {
    pub map: SupportMap,
    /// The mean of the vertices.
    pub middle: DVec3,
    pub faces: Vec<Face>,
    /// The vertices of all faces, each face anticlockwise from outside.
    pub corners: Vec<u32>,
    /// The faces at vertex `v` are `fans[fan_starts[v]..fan_starts[v + 1]]`.
    fans: Vec<u32>,
    fan_starts: Vec<u32>,
    /// They are made when the hull first meets a box or a capsule.
    planes: OnceLock<Option<HullPlanes>>,
}

/// A face is aligned so that it lies within one cache line.
#[derive(Debug)]
#[repr(align(32))]
pub(crate) struct Face {
    /// Outward and of unit length.
    pub normal: DVec3,
    corners: Range<u32>,
}

impl Face {
    /// Its run of `Polytope::corners`.
    #[inline]
    pub fn corners(&self) -> Range<usize> {
        self.corners.start as usize..self.corners.end as usize
    }
}

impl Polytope {
    /// `points` is checked and not empty.
    pub fn new(points: &[Vec3]) -> Self {
        let mut hull = hull_3d(points);
        // The order of the faces must not depend on points inside, as a stored hull has none.
        for face in &mut hull.faces {
            let lowest = (0..face.len()).min_by_key(|&corner| face[corner]);
            face.rotate_left(lowest.unwrap_or(0));
        }
        hull.faces.sort_unstable();
        let vertices: Vec<DVec3> = hull.vertices.iter().map(|v| v.as_dvec3()).collect();
        let mut faces = Vec::new();
        let mut corners = Vec::new();
        // Each vertex, with each face that meets it.
        let mut incidences = Vec::new();
        for MergedFace { normal, rim, members } in merge_coplanar(&vertices, &hull.faces) {
            let touched = members.iter().flat_map(|&member| &hull.faces[member]);
            incidences.extend(touched.map(|&vertex| (vertex, faces.len() as u32)));
            let first = corners.len() as u32;
            corners.extend(rim);
            faces.push(Face { normal, corners: first..corners.len() as u32 });
        }
        incidences.sort_unstable();
        incidences.dedup();
        let start = |vertex| incidences.partition_point(|&(v, _)| v < vertex) as u32;
        let fan_starts = (0..=vertices.len() as u32).map(start).collect();
        let fans = incidences.iter().map(|&(_, face)| face).collect();
        let middle = vertices.iter().sum::<DVec3>() / vertices.len() as f64;
        let map = SupportMap::new(vertices);
        Self { map, middle, faces, corners, fans, fan_starts, planes: OnceLock::new() }
    }

    /// `None` for a hull that the separating axis test does not suit.
    #[inline]
    pub fn planes(&self) -> Option<&HullPlanes> {
        let make = || {
            let rim = |face: &Face| (face.normal, &self.corners[face.corners()]);
            HullPlanes::new(&self.map, &self.faces.iter().map(rim).collect::<Vec<_>>())
        };
        self.planes.get_or_init(make).as_ref()
    }

    /// The faces that meet at a vertex.
    #[inline]
    pub fn fan(&self, vertex: usize) -> impl Iterator<Item = &Face> {
        let run = self.fan_starts[vertex] as usize..self.fan_starts[vertex + 1] as usize;
        self.fans[run].iter().map(|&face| &self.faces[face as usize])
    }

    /// How deep the origin lies in the scaled hull; negative if it is outside.
    pub fn depth_of_origin(&self, scale: DVec3) -> f64 {
        if self.faces.len() < 4 {
            return f64::NEG_INFINITY;
        }
        let depth = |face: &Face| {
            let corners = self.corners[face.corners()].iter();
            let heights = corners.map(|&v| self.map.points()[v as usize].dot(face.normal));
            heights.fold(f64::INFINITY, f64::min) / (face.normal / scale).length()
        };
        self.faces.iter().map(depth).fold(f64::INFINITY, f64::min)
    }
}

/// Faces of the exact hull that count as one.
struct MergedFace {
    normal: DVec3,
    rim: Vec<u32>,
    members: Vec<usize>,
}

fn sides(face: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    face.iter().copied().zip(face.iter().copied().cycle().skip(1))
}

/// Joins faces that only rounding tells apart, so that a hull can rest on the whole of a side.
fn merge_coplanar(vertices: &[DVec3], faces: &[Vec<u32>]) -> Vec<MergedFace> {
    let at = |vertex: u32| vertices[vertex as usize];
    let area = |face: &Vec<u32>| -> DVec3 {
        sides(face).map(|(p, q)| (at(p) - at(face[0])).cross(at(q) - at(face[0]))).sum()
    };
    let areas: Vec<DVec3> = faces.iter().map(area).collect();
    let owners: HashMap<(u32, u32), usize> =
        faces.iter().enumerate().flat_map(|(f, face)| sides(face).map(move |s| (s, f))).collect();
    let weld = WELD * vertices.iter().map(|v| v.length()).fold(0.0, f64::max);
    // The largest faces have the most reliable planes, so they gather the others.
    let mut order: Vec<usize> = (0..faces.len()).collect();
    order.sort_by(|&f, &g| areas[g].length_squared().total_cmp(&areas[f].length_squared()));
    // For each face that has been gathered, the face that gathered it.
    let mut seeds = vec![None; faces.len()];
    let mut patches = Vec::new();
    for seed in order {
        if seeds[seed].is_some() {
            continue;
        }
        seeds[seed] = Some(seed);
        let normal = areas[seed].normalize_or(DVec3::Y);
        let origin = at(faces[seed][0]);
        let is_coplanar = |f: usize| {
            areas[f].dot(normal) >= COPLANAR * areas[f].length()
                && faces[f].iter().all(|&v| (at(v) - origin).dot(normal).abs() <= weld)
        };
        let mut members = vec![seed];
        let mut border = Vec::new();
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            next += 1;
            for (p, q) in sides(&faces[member]) {
                match owners.get(&(q, p)) {
                    Some(&f) if seeds[f] == Some(seed) => {}
                    Some(&f) if seeds[f].is_none() && is_coplanar(f) => {
                        seeds[f] = Some(seed);
                        members.push(f);
                    }
                    _ => border.push((p, q)),
                }
            }
        }
        match single_loop(border) {
            Some(rim) => patches.push(MergedFace { normal, rim, members }),
            None => patches.extend(members.into_iter().map(|f| MergedFace {
                normal: areas[f].normalize_or(normal),
                rim: faces[f].clone(),
                members: vec![f],
            })),
        }
    }
    patches
}

/// The vertices in order, if the edges make exactly one loop.
fn single_loop(mut edges: Vec<(u32, u32)>) -> Option<Vec<u32>> {
    edges.sort_unstable();
    let (first, mut vertex) = *edges.first()?;
    let mut rim = vec![first];
    while vertex != first && rim.len() < edges.len() {
        rim.push(vertex);
        vertex = edges[edges.binary_search_by_key(&vertex, |edge| edge.0).ok()?].1;
    }
    (vertex == first && rim.len() == edges.len()).then_some(rim)
}

/// A vertex of an anticlockwise convex polygon, with the outward unit normal of the side after it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub start: DVec2,
    pub normal: DVec2,
}

impl Side {
    pub fn around(vertices: &[DVec2]) -> impl Iterator<Item = Self> {
        let ends = vertices.iter().cycle().skip(1);
        let normal = |along: DVec2| -along.perp().normalize_or(DVec2::X);
        vertices
            .iter()
            .zip(ends)
            .map(move |(&start, &end)| Self { start, normal: normal(end - start) })
    }

    /// The index of a vertex that is farthest along `direction`.
    #[inline(always)]
    pub fn farthest(sides: &[Self], direction: DVec2) -> usize {
        if sides.len() > MAX_SCANNED_SIDES {
            return Self::farthest_of_many(sides, direction);
        }
        let heights = sides.iter().map(|side| side.start.dot(direction));
        heights.zip(0..).fold((f64::NEG_INFINITY, 0), higher).1
    }

    /// Finds that vertex by bisecting the normals, which turn anticlockwise from the first.
    #[inline(never)]
    fn farthest_of_many(sides: &[Self], direction: DVec2) -> usize {
        // A pseudo-angle: it grows with the angle from the first normal, from 0 to 4.
        let pseudo_angle = |vector: DVec2| {
            let cosine = sides[0].normal.dot(vector);
            let sine = sides[0].normal.perp_dot(vector);
            let share = cosine / (cosine.abs() + sine.abs());
            if sine >= 0.0 { 1.0 - share } else { 3.0 + share }
        };
        let wanted = pseudo_angle(direction);
        let mut vertex =
            sides.partition_point(|side| pseudo_angle(side.normal) < wanted) % sides.len();
        // Rounding may have put normals that are nearly equal out of order.
        let height = |vertex: usize| sides[vertex % sides.len()].start.dot(direction);
        for step in [1, sides.len() - 1] {
            while height(vertex + step) > height(vertex) {
                vertex = (vertex + step) % sides.len();
            }
        }
        vertex
    }
}
