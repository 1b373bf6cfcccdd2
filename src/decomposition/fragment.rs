//! The piece of a solid that lies within a convex cell.
//!
//! Its hull is that of the triangles, clipped to the cell, and of the stretches of the cell's edges that
//! are inside the solid. So no cut needs a cap, and the triangles need not join.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use crate::math::DAabb;
use crate::math::tolerance::{CELL_EDGE_INSET, PARALLEL_CUTS};
use crate::shape::Composite;

/// A cut along a plane keeps what is behind it.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// A unit vector.
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    #[inline]
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }
}

#[derive(Clone)]
pub(super) struct Fragment {
    pub vertices: Vec<DVec3>,
    /// The corners of convex polygons, one polygon after another. A stretch of an edge of the cell counts
    /// as a polygon with two corners.
    corners: Vec<u32>,
    /// Where each polygon starts in `corners`, and where the last ends.
    starts: Vec<u32>,
    cell: Vec<Plane>,
    /// The solid that it is a fragment of. A sheet has none.
    solid: Option<Composite>,
}

impl Fragment {
    pub fn new(triangles: &[[Vec3; 3]], solid: Option<Composite>) -> Self {
        let mut vertices = Vec::new();
        let mut places = HashMap::new();
        let index = |corner: &Vec3| {
            *places.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(corner.as_dvec3());
                vertices.len() as u32 - 1
            })
        };
        let corners = triangles.as_flattened().iter().map(index).collect();
        let starts = (0..=triangles.len() as u32).map(|triangle| 3 * triangle).collect();
        Self { vertices, corners, starts, cell: Vec::new(), solid }
    }

    pub fn polygons(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.array_windows().map(|&[start, end]| &self.corners[start as usize..end as usize])
    }

    /// Twice the area of a polygon, along its outward normal.
    pub fn area(&self, polygon: &[u32]) -> DVec3 {
        let spoke =
            |corner: u32| self.vertices[corner as usize] - self.vertices[polygon[0] as usize];
        polygon[1..].array_windows().map(|&[p, q]| spoke(p).cross(spoke(q))).sum()
    }

    /// The piece that is behind a plane. A polygon that lies in the plane stays with the solid that it bounds.
    pub fn behind(&self, plane: Plane, tolerance: f64) -> Self {
        let snapped = |height: f64| if height.abs() <= tolerance { 0.0 } else { height };
        let heights: Vec<_> =
            self.vertices.iter().map(|&vertex| snapped(plane.height(vertex))).collect();
        let mut kept = Self {
            vertices: Vec::new(),
            corners: Vec::new(),
            starts: vec![0],
            cell: self.cell.clone(),
            solid: self.solid.clone(),
        };
        let mut places = vec![None; self.vertices.len()];
        let mut crossings = HashMap::new();
        for polygon in self.polygons() {
            let height = |&corner: &u32| heights[corner as usize];
            let is_kept = if polygon.iter().all(|corner| height(corner) == 0.0) {
                self.faces_along(polygon, plane.normal)
            } else {
                polygon.iter().any(|corner| height(corner) < 0.0)
            };
            if !is_kept {
                continue;
            }
            for (from, to) in polygon.iter().zip(polygon[1..].iter().chain(polygon)) {
                if height(from) <= 0.0 {
                    let add = || kept.add_vertex(self.vertices[*from as usize]);
                    let corner = *places[*from as usize].get_or_insert_with(add);
                    kept.corners.push(corner);
                }
                if height(from).min(height(to)) < 0.0 && height(from).max(height(to)) > 0.0 {
                    // The ends are sorted, so that both sides of the cut compute the same point.
                    let ends = [*from.min(to), *from.max(to)];
                    let [(p, above_p), (q, above_q)] =
                        ends.map(|end| (self.vertices[end as usize], height(&end)));
                    let add = || kept.add_vertex(p.lerp(q, above_p / (above_p - above_q)));
                    let corner = *crossings.entry(ends).or_insert_with(add);
                    kept.corners.push(corner);
                }
            }
            kept.starts.push(kept.corners.len() as u32);
        }
        let bounds = DAabb::of(self.vertices.iter().copied());
        kept.add_edges(plane, bounds, CELL_EDGE_INSET * tolerance);
        kept.cell.push(plane);
        kept
    }

    /// Whether a polygon faces along a normal. Exactly one of a normal and its opposite passes, even for a
    /// polygon of no area.
    fn faces_along(&self, polygon: &[u32], normal: DVec3) -> bool {
        let facing = self.area(polygon).dot(normal);
        if facing == 0.0 { normal.to_array() > [0.0; 3] } else { facing > 0.0 }
    }

    fn add_vertex(&mut self, vertex: DVec3) -> u32 {
        self.vertices.push(vertex);
        self.vertices.len() as u32 - 1
    }

    /// A new plane gives the cell new edges. This adds the stretches of them that are inside the solid.
    fn add_edges(&mut self, plane: Plane, bounds: DAabb, inset: f64) {
        let Some(whole) = self.solid.clone() else { return };
        let (origin, solid) = whole.recentred();
        for index in 0..self.cell.len() {
            let Some((ends, outward)) = self.edge(plane, index, bounds, inset) else { continue };
            for stretch in solid.stretches_inside(ends[0] - origin, ends[1] - origin) {
                for share in stretch {
                    let corner = self.add_vertex(ends[0].lerp(ends[1], share) + outward);
                    self.corners.push(corner);
                }
                self.starts.push(self.corners.len() as u32);
            }
        }
    }

    /// The ends of the edge between a new plane and one of the cell's, moved in by `inset` from both, and
    /// the step that moves them back.
    fn edge(
        &self,
        plane: Plane,
        index: usize,
        bounds: DAabb,
        inset: f64,
    ) -> Option<([DVec3; 2], DVec3)> {
        let other = self.cell[index];
        let along = plane.normal.cross(other.normal);
        let sine_squared = along.length_squared();
        if sine_squared <= PARALLEL_CUTS {
            return None;
        }
        // Each of these steps raises a point by 1 above one plane, and keeps its height above the other.
        let off_plane = other.normal.cross(along) / sine_squared;
        let off_other = along.cross(plane.normal) / sine_squared;
        let outward = (off_plane + off_other) * inset;
        let center = bounds.center();
        let point =
            center - off_plane * plane.height(center) - off_other * other.height(center) - outward;
        let along = along.normalize();
        let reach = bounds.half().length();
        // The line through `point` is clipped to each plane of the cell.
        let (mut first, mut last) = (-reach, reach);
        for bound in &self.cell {
            let height = bound.height(point);
            let rise = bound.normal.dot(along);
            if rise * rise > PARALLEL_CUTS {
                let meets = -height / rise;
                if rise > 0.0 {
                    last = last.min(meets);
                } else {
                    first = first.max(meets);
                }
            } else if height > 0.0 {
                return None;
            }
        }
        let is_near = point.distance(center) <= reach + inset;
        let ends = [first, last].map(|distance| point + along * distance);
        (is_near && first < last).then_some((ends, outward))
    }
}
