//! How far a hull strays from the solid: the greatest distance of any of its points, inner ones included.
//!
//! It is found by branch and bound over boxes, as a distance changes no faster than the place does.

use std::collections::BinaryHeap;

use glam::DVec3;

use super::Ranked;
use super::fragment::Plane;
use super::solid::Solid;
use crate::math::tolerance::CELL_PADDING;
use crate::math::{DAabb, Hull};
use crate::query::on_triangle;
use crate::shape::triangle_mesh::fan;

/// A search takes what it has found for the answer after this many boxes.
const MAX_BOXES: usize = 8192;

/// A search that only reports the error stops after this many boxes.
const MAX_MEASURED_BOXES: usize = 1024;

/// A search ends when its upper bound is within this factor of its lower one.
const PRECISION: f64 = 1.02;

/// A point of the hull that is farther from the solid than `limit`, or nearly.
pub(super) fn beyond(hull: &Hull, solid: &Solid, limit: f64) -> Option<DVec3> {
    let mut search = Search::new(hull, solid);
    for _ in 0..MAX_BOXES / 2 {
        if search.farthest * PRECISION > limit || !search.refine(limit) {
            break;
        }
    }
    (search.farthest * PRECISION > limit).then_some(search.witness)
}

/// The greater of `least` and how far the hull strays.
pub(super) fn measure(hull: &Hull, solid: &Solid, least: f64) -> f64 {
    let mut search = Search::new(hull, solid);
    for _ in 0..MAX_MEASURED_BOXES / 2 {
        if !search.refine(search.farthest.max(least) * PRECISION) {
            break;
        }
    }
    search.farthest.max(least)
}

struct Facet {
    corners: [DVec3; 3],
    plane: Plane,
    bounds: DAabb,
}

struct Search<'a> {
    solid: &'a Solid,
    facets: Vec<Facet>,
    /// Boxes that meet the hull, ranked by the farthest that a point of the hull in each may stray.
    boxes: BinaryHeap<Ranked<DAabb>>,
    /// The number of boxes so far, which breaks ties in the heap.
    count: usize,
    /// The greatest distance so far, and the point that has it.
    farthest: f64,
    witness: DVec3,
}

impl<'a> Search<'a> {
    fn new(hull: &Hull, solid: &'a Solid) -> Self {
        let mut triangles: Vec<_> = hull.faces.iter().flat_map(|face| fan(face)).collect();
        if triangles.is_empty() {
            // The hull is a segment or a point.
            triangles.push([0, 0, hull.vertices.len() as u32 - 1]);
        }
        let facet = |triangle: [u32; 3]| {
            let corners @ [a, b, c] = triangle.map(|corner| hull.corner(corner));
            let plane = Plane::through(a, (b - a).cross(c - a).normalize_or_zero());
            Facet { corners, plane, bounds: DAabb::of(corners) }
        };
        let facets = triangles.into_iter().map(facet).collect();
        let corners = hull.vertices.iter().map(|vertex| vertex.as_dvec3());
        let mut search = Self {
            solid,
            facets,
            boxes: BinaryHeap::new(),
            count: 0,
            farthest: 0.0,
            witness: hull.corner(0),
        };
        for corner in corners.clone() {
            search.distance(corner);
        }
        search.add(DAabb::of(corners));
        search
    }

    /// Halves the box that may stray farthest. Returns `false` if no box may stray farther than `enough`.
    fn refine(&mut self, enough: f64) -> bool {
        let Some(Ranked { item: aabb, .. }) = self.boxes.pop().filter(|top| top.rank > enough)
        else {
            return false;
        };
        let axis = aabb.half().max_position();
        let (mut lower, mut upper) = (aabb, aabb);
        lower.max[axis] = aabb.center()[axis];
        upper.min[axis] = aabb.center()[axis];
        self.add(lower);
        self.add(upper);
        true
    }

    fn add(&mut self, aabb: DAabb) {
        let Some(point) = self.nearest_in_hull(aabb) else { return };
        // All of the hull is beyond the plane through its nearest point.
        let reach = (aabb.half().length_squared() - point.distance_squared(aabb.center())).max(0.0);
        let distance = self.distance(point);
        self.count += 1;
        self.boxes.push(Ranked { rank: distance + reach.sqrt(), order: self.count, item: aabb });
    }

    /// The signed distance of a point from the solid. The farthest point so far is recorded.
    fn distance(&mut self, point: DVec3) -> f64 {
        let distance = self.solid.signed_distance(point);
        if distance > self.farthest {
            (self.farthest, self.witness) = (distance, point);
        }
        distance
    }

    /// The point of the hull that is nearest a box's middle, or `None` if the box is found to miss the hull.
    fn nearest_in_hull(&self, aabb: DAabb) -> Option<DVec3> {
        let (center, half) = (aabb.center(), aabb.half());
        let near = aabb.grown(half.length());
        let mut is_inside = true;
        let mut nearest = None;
        let mut least_squared = half.length_squared();
        for Facet { corners, plane, bounds } in &self.facets {
            let height = plane.height(center);
            if height < 0.0 {
                continue;
            }
            if height > plane.normal.abs().dot(half) + CELL_PADDING * half.max_element() {
                return None;
            }
            is_inside = false;
            if bounds.meets(near)
                && let foot = on_triangle(corners, center)
                && foot.distance_squared(center) <= least_squared
            {
                least_squared = foot.distance_squared(center);
                nearest = Some(foot);
            }
        }
        if is_inside { Some(center) } else { nearest }
    }
}
