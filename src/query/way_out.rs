//! The shortest way from a point inside a solid mesh, a polygon or a height field to its surface.

use glam::DVec3;

use super::convex::closed_form::{on_segment, on_triangle};
use super::walk::STOP;
use crate::math::by_value;
use crate::math::tolerance::{DEPTH_BOUND, FACE_INSET, RIM_INSET, TOUCH, WELD};
use crate::shape::{Composite, PartGeometry, Probe};

/// Of the triangles within a solid mesh, this many of the nearest are searched for creases.
const MAX_INNER_TRIANGLES: usize = 48;

/// The shortest way from a point in a solid to its surface, in the solid's frame.
#[derive(Clone, Copy)]
pub(crate) struct WayOut {
    /// The triangle that it leads to.
    pub index: u32,
    /// The point of the surface at which it ends.
    pub foot: DVec3,
    /// Its unit direction.
    pub outward: DVec3,
    pub depth: f64,
}

/// A triangle of a solid, and the way to its nearest point.
#[derive(Clone, Copy)]
struct Candidate {
    corners: [DVec3; 3],
    front: DVec3,
    way: WayOut,
}

impl WayOut {
    /// In a solid mesh it leads to the outside, past any wall or overlapping shell within.
    pub fn of(solid: &Composite, point: DVec3) -> Option<Self> {
        if !solid.is_closed() {
            // Across a hole in a height field, the point may be in front of a nearer triangle.
            let mut is_behind =
                |triangle: &Candidate| triangle.front.dot(triangle.way.outward) >= 0.0;
            return Self::nearest(solid, point, &mut is_behind);
        }
        let nudge = FACE_INSET * WELD * solid.extent.reach;
        if solid.has_holes() {
            Self::to_exposed_triangle(solid, point, nudge)
        } else {
            Self::to_outside(solid, point, nudge)
        }
    }

    /// The way out of a mesh with no holes. It counts only if a point `nudge` beyond its end is
    /// outside.
    fn to_outside(solid: &Composite, point: DVec3, nudge: f64) -> Option<Self> {
        let leads_out = |way: &Self, outward: DVec3| !solid.encloses(way.foot + outward * nudge);
        let nearest = Self::nearest(solid, point, &mut |_| true)?;
        if leads_out(&nearest, nearest.outward) {
            return Some(nearest);
        }
        let mut inner = Vec::new();
        let mut best = Self::nearest(solid, point, &mut |triangle| {
            let is_outer = leads_out(&triangle.way, triangle.way.outward);
            if !is_outer {
                inner.push(*triangle);
            }
            is_outer
        });
        inner.sort_by(|p, q| by_value(p.way.depth, q.way.depth));
        inner.truncate(MAX_INNER_TRIANGLES);
        // Where two shells cross, the nearest point of the outside may be on the crease between
        // them.
        for (index, first) in inner.iter().enumerate() {
            for second in &inner[..index] {
                let Some([from, to]) = crease(first, second) else { continue };
                let foot = on_segment(from, to, point);
                let way = Self::to(solid, point, foot, first.front, first.way.index);
                let is_shorter = best.is_none_or(|best| way.is_shorter_than(&best));
                if is_shorter && leads_out(&way, first.front + second.front) {
                    best = Some(way);
                }
            }
        }
        best.or(Some(nearest))
    }

    /// The way out of a mesh with holes. A way past the rim of a hole may stay inside, so a
    /// triangle counts if a point `nudge` in front of it is outside.
    fn to_exposed_triangle(solid: &Composite, point: DVec3, nudge: f64) -> Option<Self> {
        let mut is_exposed = |&Candidate { corners: [a, b, c], front, way }: &Candidate| {
            !solid.encloses(way.foot.lerp((a + b + c) / 3.0, RIM_INSET) + front * nudge)
        };
        let mut last = None;
        let nearest = Self::nearest(solid, point, &mut |triangle| {
            last = Some(*triangle);
            true
        });
        if is_exposed(&last?) {
            nearest
        } else {
            Self::nearest(solid, point, &mut is_exposed).or(nearest)
        }
    }

    /// The same as [`Self::of`], unless a wall of the ground is a much shorter way out.
    pub fn if_bounded(solid: &Composite, point: DVec3) -> Option<Self> {
        let way = Self::of(solid, point)?;
        (!has_wall_within(solid, point, way.depth / DEPTH_BOUND)).then_some(way)
    }

    /// The way to the nearest of the triangles that `accept` takes.
    fn nearest(
        solid: &Composite,
        point: DVec3,
        accept: &mut dyn FnMut(&Candidate) -> bool,
    ) -> Option<Self> {
        let mut best = None::<Self>;
        solid.near(&Probe::point(point), f64::INFINITY, &mut |part, index, _| {
            if let PartGeometry::Triangle { corners: corners @ [a, b, c], .. } = part
                && let Some(front) = (b - a).cross(c - a).try_normalize()
                && let way = Self::to(solid, point, on_triangle(&corners, point), front, index)
                && best.is_none_or(|best| way.is_shorter_than(&best))
                && accept(&Candidate { corners, front, way })
            {
                best = Some(way);
            }
            best.map_or(f64::INFINITY, |best| best.depth)
        });
        best
    }

    /// The number of the triangle of any mesh that is nearest a point.
    pub fn nearest_triangle(mesh: &Composite, point: DVec3) -> u32 {
        nearest_on_mesh(mesh, point, f64::INFINITY).map_or(0, |(index, _)| index)
    }

    /// The way out of a polygon, given its outline. The index is that of an edge.
    pub(super) fn to_outline(outline: &Composite, point: DVec3) -> Option<Self> {
        let mut best = None::<Self>;
        outline.near(&Probe::point(point), f64::INFINITY, &mut |edge, index, _| {
            if let PartGeometry::Segment { ends: [from, to], .. } = edge
                && let front = (to - from).cross(DVec3::Z).normalize_or(DVec3::Y)
                && let way = Self::to(outline, point, on_segment(from, to, point), front, index)
                && best.is_none_or(|best| way.is_shorter_than(&best))
            {
                best = Some(way);
            }
            best.map_or(f64::INFINITY, |best| best.depth)
        });
        best
    }

    /// The way from `point` to `foot`. For a point that is on the surface, it leads along `front`.
    fn to(solid: &Composite, point: DVec3, foot: DVec3, front: DVec3, index: u32) -> Self {
        let depth = foot.distance(point);
        let is_on_surface = depth <= TOUCH * solid.extent.reach;
        let outward = if is_on_surface { front } else { (foot - point) / depth };
        Self { index, foot, outward, depth }
    }

    fn is_shorter_than(&self, other: &Self) -> bool {
        (self.depth, self.index) < (other.depth, other.index)
    }
}

/// The ends of the segment in which two triangles cross.
fn crease(first: &Candidate, second: &Candidate) -> Option<[DVec3; 2]> {
    let along = first.front.cross(second.front).try_normalize()?;
    // Where the edges of one triangle pass through the plane of the other, in order along the line.
    let section = |own: &Candidate, other: &Candidate| {
        let height = |corner: DVec3| (corner - other.corners[0]).dot(other.front);
        let [a, b, c] = own.corners;
        let crossings = [(a, b), (b, c), (c, a)].into_iter().filter_map(|(p, q)| {
            let share = height(p) / (height(p) - height(q));
            (0.0..=1.0).contains(&share).then(|| p.lerp(q, share))
        });
        let order = |p: &DVec3, q: &DVec3| p.dot(along).total_cmp(&q.dot(along));
        Some([crossings.clone().min_by(order)?, crossings.max_by(order)?])
    };
    let [first_from, first_to] = section(first, second)?;
    let [second_from, second_to] = section(second, first)?;
    let from =
        if first_from.dot(along) > second_from.dot(along) { first_from } else { second_from };
    let to = if first_to.dot(along) < second_to.dot(along) { first_to } else { second_to };
    (from.dot(along) < to.dot(along)).then_some([from, to])
}

/// Whether a wall of a height field is nearer to `point` than `distance`.
pub(super) fn has_wall_within(ground: &Composite, point: DVec3, distance: f64) -> bool {
    if ground.is_closed() {
        return false;
    }
    let mut is_found = false;
    ground.near(&Probe::point(point), distance, &mut |part, _, _| {
        if let PartGeometry::Wall { corners, .. } = part {
            is_found |= on_triangle(&corners, point).distance(point) < distance;
        }
        if is_found { STOP } else { distance }
    });
    is_found
}

/// The triangle of any mesh that is nearest a point, if that is within `limit`, and its nearest
/// point.
pub(crate) fn nearest_on_mesh(mesh: &Composite, point: DVec3, limit: f64) -> Option<(u32, DVec3)> {
    let mut best_distance = limit;
    let mut best_index = u32::MAX;
    let mut nearest = None;
    mesh.near(&Probe::point(point), limit, &mut |part, index, _| {
        if let PartGeometry::Triangle { corners, .. } = part {
            let foot = on_triangle(&corners, point);
            let distance = foot.distance(point);
            if (distance, index) < (best_distance, best_index) {
                best_distance = distance;
                best_index = index;
                nearest = Some((index, foot));
            }
        }
        best_distance
    });
    nearest
}
