//! A few points and edges that stand for a part while planes are tried on it.

use std::collections::HashMap;

use glam::{DVec3, IVec3, Vec3};

use super::estimate::Frame;
use super::fragment::Plane;
use super::part::{Part, volume_with_skin};
use crate::math::hull_3d;
use crate::math::tolerance::ON_CUT;

/// A part with more vertices has them clustered on a grid that leaves about this many.
const MAX_POINTS: usize = 320;

pub(super) struct Sketch {
    pub frame: Frame,
    /// The points, in that frame.
    points: Vec<Vec3>,
    edges: Vec<[u32; 2]>,
    diagonal: f64,
    /// See [`volume_with_skin`].
    skin: f64,
    /// Working memory: the points' heights above a plane, the edges that meet it, and the points on each
    /// side of it.
    heights: Vec<f32>,
    met: Vec<[u32; 2]>,
    sides: [Vec<Vec3>; 2],
}

impl Sketch {
    pub fn of(part: &Part, diagonal: f64, skin: f64) -> Self {
        let frame = Frame::of(&part.corners().collect::<Vec<_>>(), skin);
        let vertices = part.fragments.iter().flat_map(|fragment| &fragment.vertices);
        let vertices: Vec<_> = vertices.map(|&vertex| frame.local(vertex)).collect();
        let (points, places) = clustered(&vertices);
        let mut edges = Vec::new();
        // The places of this fragment's vertices come first in `rest`.
        let mut rest = &places[..];
        for fragment in &part.fragments {
            for polygon in fragment.polygons() {
                let sides = polygon.iter().zip(polygon[1..].iter().chain(polygon));
                let sides = sides.map(|(&p, &q)| [rest[p as usize], rest[q as usize]]);
                edges.extend(sides.filter(|[p, q]| p != q).map(|[p, q]| [p.min(q), p.max(q)]));
            }
            rest = &rest[fragment.vertices.len()..];
        }
        edges.sort_unstable();
        edges.dedup();
        Self::new(frame, points, edges, diagonal, skin)
    }

    fn new(
        frame: Frame,
        points: Vec<Vec3>,
        edges: Vec<[u32; 2]>,
        diagonal: f64,
        skin: f64,
    ) -> Self {
        let sides = [Vec::new(), Vec::new()];
        Self { frame, points, edges, diagonal, skin, heights: Vec::new(), met: Vec::new(), sides }
    }

    /// The least and greatest heights along a local direction.
    pub fn span(&self, normal: DVec3) -> [f64; 2] {
        let heights = self.points.iter().map(|point| point.dot(normal.as_vec3()));
        heights
            .fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(height), high.max(height)])
            .map(f64::from)
    }

    /// An estimate of the volume of its hull.
    pub fn volume(&self) -> f64 {
        self.frame.hull_volume(&self.points)
    }

    /// An estimate of the volume of the hulls on both sides of a local plane, or infinity if the plane misses.
    pub fn volume_after(&mut self, plane: Plane) -> f64 {
        if !self.divide(plane) {
            return f64::INFINITY;
        }
        self.sides.iter().map(|side| self.frame.hull_volume(side)).sum()
    }

    /// The volume of its hull.
    pub fn exact_volume(&self) -> f64 {
        self.exact_volume_of(&self.points)
    }

    /// The volume of the hulls on both sides of a local plane, which must not miss.
    pub fn exact_volume_after(&mut self, plane: Plane) -> f64 {
        self.divide(plane);
        self.sides.iter().map(|side| self.exact_volume_of(side)).sum()
    }

    fn exact_volume_of(&self, points: &[Vec3]) -> f64 {
        let points: Vec<_> =
            points.iter().map(|&point| self.frame.offset(point).as_vec3()).collect();
        volume_with_skin(&hull_3d(&points), self.skin)
    }

    /// Fills `sides` with the points on each side of a plane. Returns `false` if the plane misses.
    fn divide(&mut self, plane: Plane) -> bool {
        self.measure_heights(plane);
        let [below, above] = &mut self.sides;
        keep(below, &self.points, |point| self.heights[point] < 0.0);
        keep(above, &self.points, |point| self.heights[point] > 0.0);
        if below.is_empty() || above.is_empty() {
            return false;
        }
        let heights = |[p, q]: [u32; 2]| (self.heights[p as usize], self.heights[q as usize]);
        keep(&mut self.met, &self.edges, |edge| {
            let (above_p, above_q) = heights(self.edges[edge]);
            (above_p * above_q <= 0.0) & (above_p != above_q)
        });
        for &ends @ [p, q] in &self.met {
            let (above_p, above_q) = heights(ends);
            let share = above_p / (above_p - above_q);
            let crossing = self.points[p as usize].lerp(self.points[q as usize], share);
            if above_p.min(above_q) < 0.0 {
                below.push(crossing);
            }
            if above_p.max(above_q) > 0.0 {
                above.push(crossing);
            }
        }
        true
    }

    /// A sketch of what is behind a local plane, which must not miss.
    pub fn behind(&mut self, plane: Plane) -> Self {
        self.measure_heights(plane);
        let mut points = Vec::new();
        let mut add = |point: Vec3| {
            points.push(self.frame.global(point));
            points.len() as u32 - 1
        };
        let place = |(&point, &height): (&Vec3, &f32)| (height < 0.0).then(|| add(point));
        let places: Vec<_> = self.points.iter().zip(&self.heights).map(place).collect();
        let mut edges = Vec::new();
        for ends in &self.edges {
            let [p, q] = ends.map(|end| end as usize);
            match (places[p], places[q]) {
                (Some(p), Some(q)) => edges.push([p, q]),
                (Some(kept), None) | (None, Some(kept)) => {
                    let share = self.heights[p] / (self.heights[p] - self.heights[q]);
                    edges.push([kept, add(self.points[p].lerp(self.points[q], share))]);
                }
                (None, None) => {}
            }
        }
        let frame = Frame::of(&points, self.skin);
        let points = points.into_iter().map(|point| frame.local(point)).collect();
        Self::new(frame, points, edges, self.diagonal, self.skin)
    }

    fn measure_heights(&mut self, plane: Plane) {
        let tolerance = (ON_CUT * self.diagonal / self.frame.global_plane(plane).1) as f32;
        let (normal, offset) = (plane.normal.as_vec3(), plane.offset as f32);
        let snapped = |height: f32| if height.abs() <= tolerance { 0.0 } else { height };
        self.heights.clear();
        self.heights.extend(self.points.iter().map(|point| snapped(point.dot(normal) - offset)));
    }
}

/// Makes `kept` the items whose indices pass a test. It has no branch, as that would be mispredicted.
#[inline]
fn keep<T: Copy + Default>(kept: &mut Vec<T>, items: &[T], test: impl Fn(usize) -> bool) {
    kept.resize(items.len(), T::default());
    let mut count = 0;
    for (index, &item) in items.iter().enumerate() {
        kept[count] = item;
        count += usize::from(test(index));
    }
    kept.truncate(count);
}

/// Vertex clustering: returns the points that are kept, and for each vertex the index of the point that stands
/// for it. Each cell of a grid keeps its vertex that is farthest from the middle, as that one is the
/// likeliest to be on a hull.
fn clustered(vertices: &[Vec3]) -> (Vec<Vec3>, Vec<u32>) {
    if vertices.len() <= MAX_POINTS {
        return (vertices.to_vec(), (0..vertices.len() as u32).collect());
    }
    let mut cells_per_unit = (MAX_POINTS as f32).sqrt();
    loop {
        let mut cells = HashMap::<IVec3, u32>::new();
        let mut points = Vec::<Vec3>::new();
        let mut places = Vec::with_capacity(vertices.len());
        for &vertex in vertices {
            let cell = (vertex * cells_per_unit).floor().as_ivec3();
            let place = *cells.entry(cell).or_insert(points.len() as u32);
            match points.get_mut(place as usize) {
                Some(point) if vertex.length_squared() > point.length_squared() => *point = vertex,
                Some(_) => {}
                None => points.push(vertex),
            }
            places.push(place);
        }
        if points.len() <= MAX_POINTS {
            return (points, places);
        }
        // The number of cells that a surface passes through grows with the square of the resolution.
        cells_per_unit *= 0.9 * (MAX_POINTS as f32 / points.len() as f32).sqrt();
    }
}
