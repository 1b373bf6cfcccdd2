//! The convex hull in space, by Quickhull (Barber, Dobkin and Huhdanpaa, "The Quickhull algorithm
//! for convex hulls", 1996).
//!
//! The paper merges facets to repair rounding. Here the predicates are exact, so the surface is
//! convex after every insertion and coplanar triangles are merged once, at the end. Triangles are
//! refined in the order they were made, which keeps the valence of rim vertices low.

use std::collections::VecDeque;
use std::mem;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::hull_2d::corners;
use super::predicates::{height, turn};

const NONE: u32 = u32::MAX;

/// A convex polyhedron. A flat one has two opposite faces, and a segment or a point has none.
#[derive(Clone, Debug)]
pub(crate) struct Hull {
    /// The extreme points, and no others.
    pub vertices: Vec<Vec3>,
    /// Strictly convex polygons, anticlockwise from outside.
    pub faces: Vec<Vec<u32>>,
}

impl Hull {
    #[inline]
    pub fn corner(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].as_dvec3()
    }

    /// Twice the area of a face, along its normal.
    pub fn area(&self, face: &[u32]) -> DVec3 {
        let spoke = |vertex: u32| self.corner(vertex) - self.corner(face[0]);
        face[1..].array_windows().map(|&[p, q]| spoke(p).cross(spoke(q))).sum()
    }

    pub fn volume(&self) -> f64 {
        let cone = |face: &Vec<u32>| self.area(face).dot(self.corner(face[0]) - self.corner(0));
        self.faces.iter().map(cone).sum::<f64>() / 6.0
    }

    /// Lists each edge once.
    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        let sides = self.faces.iter().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
        sides.filter(|(from, to)| from < to).map(|(&from, &to)| [from, to])
    }
}

/// The hull of finite points.
pub(crate) fn hull_3d(points: &[Vec3]) -> Hull {
    partial_hull_3d(points, usize::MAX)
}

/// The hull of those points that about the first `steps` steps take, which are spread all over it.
pub(crate) fn partial_hull_3d(points: &[Vec3], mut steps: usize) -> Hull {
    let faceless = |vertices| Hull { vertices, faces: Vec::new() };
    let order = |&i: &usize, &j: &usize| {
        let key = |i: usize| points[i].to_array();
        key(i).partial_cmp(&key(j)).unwrap_or(std::cmp::Ordering::Equal)
    };
    let all = || 0..points.len();
    let (Some(a), Some(b)) = (all().min_by(order), all().max_by(order)) else {
        return faceless(Vec::new());
    };
    if points[a] == points[b] {
        return faceless(vec![points[a]]);
    }

    // The first tetrahedron has the first and the last point in that order, the point that is
    // farthest from their line in any of three projections, and the point that is farthest from the
    // plane of those.
    let projections: [fn(Vec3) -> Vec2; 3] = [Vec3::xy, Vec3::yz, Vec3::zx];
    let mut area = 0.0;
    let mut c = a;
    let mut projection = projections[0];
    for next in projections {
        let (signed_area, index) =
            largest(points, |p| turn(next(points[a]), next(points[b]), next(p)));
        if signed_area.abs() > area {
            area = signed_area.abs();
            c = index;
            projection = next;
        }
    }
    if area == 0.0 {
        return faceless(vec![points[a], points[b]]);
    }

    let (volume, d) = largest(points, |p| height([points[a], points[b], points[c]], p));
    if volume == 0.0 {
        let vertices = corners(points, projection);
        let ring = 0..vertices.len() as u32;
        return Hull { vertices, faces: vec![ring.clone().collect(), ring.rev().collect()] };
    }

    let tetrahedron = if volume < 0.0 { [a, b, c, d] } else { [b, a, c, d] };
    let mut surface = Surface::new(points, tetrahedron.map(|i| i as u32));
    while steps > 0
        && let Some(triangle) = surface.waiting.pop_front()
    {
        steps -= usize::from(!surface.triangles[triangle as usize].is_removed);
        surface.add_farthest(triangle);
    }
    surface.into_hull()
}

/// The measure of largest magnitude, and the index of its point.
fn largest(points: &[Vec3], measure: impl Fn(Vec3) -> f64) -> (f64, usize) {
    let measures = points.iter().map(|&point| measure(point)).zip(0..);
    measures.fold((0.0, 0), |best, next| if next.0.abs() > best.0.abs() { next } else { best })
}

struct Triangle {
    corners: [u32; 3],
    /// The triangle beyond the edge from each corner to the next.
    neighbours: [u32; 3],
    /// The highest of the points assigned to this triangle, which heads their list.
    farthest: u32,
    farthest_height: f64,
    is_removed: bool,
}

/// A closed convex surface, and the points still strictly above it.
struct Surface<'a> {
    points: &'a [Vec3],
    triangles: Vec<Triangle>,
    /// For each point, the next one assigned to the same triangle.
    next_above: Vec<u32>,
    /// For each vertex of the horizon, the new triangle whose base starts there.
    cone_at: Vec<u32>,
    /// The triangles that have points above them.
    waiting: VecDeque<u32>,
    /// A buffer for the triangles that one point sees.
    visible: Vec<u32>,
}

impl<'a> Surface<'a> {
    /// `d` lies below the triangle `a`, `b`, `c`.
    fn new(points: &'a [Vec3], [a, b, c, d]: [u32; 4]) -> Self {
        let mut surface = Self {
            points,
            triangles: Vec::new(),
            next_above: vec![NONE; points.len()],
            cone_at: vec![NONE; points.len()],
            waiting: VecDeque::new(),
            visible: Vec::new(),
        };
        surface.add([a, b, c], [1, 2, 3]);
        surface.add([b, a, d], [0, 3, 2]);
        surface.add([c, b, d], [0, 1, 3]);
        surface.add([a, c, d], [0, 2, 1]);
        (0..points.len() as u32).for_each(|point| surface.assign(point, 0));
        surface
    }

    fn add(&mut self, corners: [u32; 3], neighbours: [u32; 3]) -> u32 {
        let triangle = Triangle {
            corners,
            neighbours,
            farthest: NONE,
            farthest_height: 0.0,
            is_removed: false,
        };
        self.triangles.push(triangle);
        self.triangles.len() as u32 - 1
    }

    fn height(&self, triangle: u32, point: u32) -> f64 {
        let place = |i: u32| self.points[i as usize];
        height(self.triangles[triangle as usize].corners.map(place), place(point))
    }

    /// Gives `point` to a triangle from `first` on that it is above. With none, it is inside.
    fn assign(&mut self, point: u32, first: u32) {
        let mut heights = (first..self.triangles.len() as u32).map(|t| (t, self.height(t, point)));
        let Some((index, height)) = heights.find(|&(_, height)| height > 0.0) else { return };
        let triangle = &mut self.triangles[index as usize];
        if triangle.farthest == NONE {
            self.waiting.push_back(index);
        }
        self.next_above[point as usize] = if height > triangle.farthest_height {
            triangle.farthest_height = height;
            mem::replace(&mut triangle.farthest, point)
        } else {
            mem::replace(&mut self.next_above[triangle.farthest as usize], point)
        };
    }

    /// Replaces all that the farthest point above `start` sees with a cone from the horizon to that
    /// point.
    fn add_farthest(&mut self, start: u32) {
        let triangle = &mut self.triangles[start as usize];
        if mem::replace(&mut triangle.is_removed, true) {
            return;
        }
        let apex = triangle.farthest;
        let first = self.triangles.len() as u32;
        let mut visible = mem::take(&mut self.visible);
        visible.push(start);
        let mut visited = 0;
        while let Some(&index) = visible.get(visited) {
            visited += 1;
            let Triangle { corners, neighbours, .. } = self.triangles[index as usize];
            for (k, beyond) in neighbours.into_iter().enumerate() {
                if self.triangles[beyond as usize].is_removed {
                    continue;
                }
                if self.height(beyond, apex) > 0.0 {
                    self.triangles[beyond as usize].is_removed = true;
                    visible.push(beyond);
                    continue;
                }
                let new = self.add([corners[k], corners[(k + 1) % 3], apex], [beyond, NONE, NONE]);
                self.cone_at[corners[k] as usize] = new;
                let links = &mut self.triangles[beyond as usize].neighbours;
                *links = links.map(|link| if link == index { new } else { link });
            }
        }
        self.link_cone(first);
        // A point above a removed triangle is now above the cone, or inside.
        for index in visible.drain(..) {
            let mut point = self.triangles[index as usize].farthest;
            while point != NONE {
                let next = self.next_above[point as usize];
                if point != apex {
                    self.assign(point, first);
                }
                point = next;
            }
        }
        self.visible = visible;
    }

    /// Joins the triangles from `first` on, which make a cone, to each other.
    fn link_cone(&mut self, first: u32) {
        for new in first..self.triangles.len() as u32 {
            let next = self.cone_at[self.triangles[new as usize].corners[1] as usize];
            self.triangles[new as usize].neighbours[1] = next;
            self.triangles[next as usize].neighbours[2] = new;
        }
    }

    /// The boundary of every maximal coplanar patch, with the vertices along its straight edges.
    fn outlines(&self) -> Vec<Vec<u32>> {
        let mut patch_of = vec![NONE; self.triangles.len()];
        let mut successor = vec![NONE; self.points.len()];
        let mut outlines = Vec::new();
        let mut stack = Vec::new();
        for seed in 0..self.triangles.len() as u32 {
            if self.triangles[seed as usize].is_removed || patch_of[seed as usize] != NONE {
                continue;
            }
            patch_of[seed as usize] = seed;
            stack.push(seed);
            let mut start = NONE;
            let mut length = 0;
            while let Some(index) = stack.pop() {
                let Triangle { corners, neighbours, .. } = self.triangles[index as usize];
                for (k, beyond) in neighbours.into_iter().enumerate() {
                    let is_coplanar =
                        |&v: &u32| corners.contains(&v) || self.height(index, v) == 0.0;
                    let patch = &mut patch_of[beyond as usize];
                    if *patch == NONE
                        && self.triangles[beyond as usize].corners.iter().all(is_coplanar)
                    {
                        *patch = seed;
                        stack.push(beyond);
                    } else if *patch != seed {
                        start = corners[k];
                        length += 1;
                        successor[start as usize] = corners[(k + 1) % 3];
                    }
                }
            }
            let ring = std::iter::successors(Some(start), |&v| Some(successor[v as usize]));
            outlines.push(ring.take(length).collect());
        }
        outlines
    }

    fn into_hull(self) -> Hull {
        let mut faces = self.outlines();
        // A vertex within an edge has two faces; an extreme one has three or more.
        let mut valence = vec![0u32; self.points.len()];
        faces.iter().flatten().for_each(|&v| valence[v as usize] += 1);
        let mut vertices = Vec::new();
        let mut renamed = vec![NONE; self.points.len()];
        for v in (0..self.points.len()).filter(|&v| valence[v] >= 3) {
            renamed[v] = vertices.len() as u32;
            vertices.push(self.points[v]);
        }
        for face in &mut faces {
            face.iter_mut().for_each(|v| *v = renamed[*v as usize]);
            face.retain(|&v| v != NONE);
        }
        Hull { vertices, faces }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::f32::consts::TAU;

    use glam::{Quat, vec3};

    use super::*;

    /// Checks that the hull is closed and strictly convex at every edge, and holds `points`.
    fn check(hull: &Hull, points: &[Vec3]) {
        let place = |v: u32| hull.vertices[v as usize];
        let mut edges = std::collections::HashMap::new();
        for face in &hull.faces {
            for i in 0..face.len() {
                let [a, b, c] = [0, 1, 2].map(|k| face[(i + k) % face.len()]);
                assert!(edges.insert((a, b), c).is_none());
            }
            let plane = [0, 1, 2].map(|k| place(face[k]));
            assert!(face.iter().all(|&v| height(plane, place(v)) == 0.0));
            assert!(points.iter().all(|&point| height(plane, point) <= 0.0));
        }
        for (&(a, b), &c) in &edges {
            let fold = height([a, b, c].map(place), place(edges[&(b, a)]));
            assert!(fold < 0.0 || hull.faces.len() == 2);
        }
        assert_eq!(hull.vertices.len() + hull.faces.len(), edges.len() / 2 + 2);
    }

    #[test]
    fn a_shuffled_lattice_with_duplicates_is_a_cube() {
        let site = |i: i32| vec3((i % 5) as f32, (i / 5 % 5) as f32, (i / 25 % 5) as f32);
        let mut points: Vec<_> = (0..250).map(site).collect();
        for seed in 0..20 {
            fastrand::Rng::with_seed(seed).shuffle(&mut points);
            let hull = hull_3d(&points);
            check(&hull, &points);
            assert_eq!((hull.vertices.len(), hull.faces.len()), (8, 6));
        }
    }

    #[test]
    fn degenerate_clouds_give_closed_convex_hulls_at_any_scale() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..2000 {
            let scale = [1.0, 1e-30, 1e16, 0.1][round % 4];
            let spin = Quat::from_rotation_x((round % 3) as f32)
                * Quat::from_rotation_y((round % 5) as f32);
            let depth = rng.i32(1..4);
            let points: Vec<_> = (0..rng.usize(8..40))
                .map(|_| vec3(rng.i32(0..4) as f32, rng.i32(0..4) as f32, rng.i32(0..depth) as f32))
                .map(|point| spin * point * scale)
                .collect();
            check(&hull_3d(&points), &points);
        }
    }

    #[test]
    fn flat_straight_and_single_sets_keep_their_dimension() {
        let counts = |points: &[Vec3]| {
            let hull = hull_3d(points);
            (hull.vertices.len(), hull.faces.len())
        };
        let slope = |i: i32| vec3((i % 3) as f32, (i % 3) as f32, (i / 3) as f32);
        assert_eq!(counts(&(0..9).map(slope).collect::<Vec<_>>()), (4, 2));
        assert_eq!(counts(&[1, 0, 2, 1].map(slope)), (2, 0));
        assert_eq!(counts(&[Vec3::ZERO, -Vec3::ZERO]), (1, 0));
    }

    #[test]
    fn large_spheres_rims_and_cones_are_closed_and_convex() {
        let n = 100_000;
        let around = |t: f32, radius: f32, y: f32| vec3(radius * t.cos(), y, radius * t.sin());
        let sphere = |i: usize| {
            let y = 2.0 * i as f32 / n as f32 - 1.0;
            around(i as f32 * 2.399_963, (1.0 - y * y).sqrt(), y)
        };
        let rims = |i: usize| around((i / 2) as f32 * 2.0 * TAU / n as f32, 1.0, (i % 2) as f32);
        let tilted = |i: usize| Quat::from_rotation_x(0.7) * rims(i);
        let cone = |i: usize| if i == 7 { Vec3::Y * 0.01 } else { rims(i).with_y(0.0) };
        for shape in [&sphere as &dyn Fn(usize) -> Vec3, &rims, &tilted, &cone] {
            let points: Vec<_> = (0..n).map(shape).collect();
            let hull = hull_3d(&points);
            check(&hull, &[points[1], points[n / 3], points[n - 1]]);
            let distinct: HashSet<_> = hull.faces.iter().flatten().collect();
            assert!(distinct.len() == hull.vertices.len() && distinct.len() > 5000);
        }
    }
}
