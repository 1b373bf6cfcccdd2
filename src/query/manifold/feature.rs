//! The face, edge or point with which a convex core meets something in a given direction.

use std::f64::consts::TAU;
use std::hint::select_unpredictable;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::corner_id;
use crate::math::tolerance::{END_ON, HYSTERESIS, PROBE_SPACING, PROBE_TILT, WELD};
use crate::math::{Isometry, greatest, higher, trig};
use crate::shape::{Convex, Core, Placed, Polytope, Side};

/// Clipping is quadratic, so a face with more corners stands in with this many of them.
const MAX_CORNERS: usize = 64;

/// A shape that has only a support function is asked in this many directions around the normal.
const PROBES: usize = 8;

const SIN_60: f64 = 0.866_025_403_784_438_6;

/// A quarter of the twelve-sided polygon that stands in for a disc.
const DISC: [[f64; 2]; 3] = [[1.0, 0.0], [SIN_60, 0.5], [0.5, SIN_60]];

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: DVec3,
    /// The same in every feature that the corner is part of.
    pub id: u32,
}

/// A convex polygon, or two ends of a segment, or nothing for a point. Its coordinates have z along
/// the contact's normal, and a polygon is anticlockwise about that.
#[derive(Default)]
pub(super) struct Feature {
    pub corners: Vec<Corner>,
    /// A polygon's unit normal.
    pub normal: DVec3,
    /// How its z changes with x and y.
    slope: DVec2,
    pub area: f64,
    /// About a polygon's least width, and infinite for anything else.
    pub breadth: f64,
    /// The twelve corners are points of an ellipse, which is the true outline.
    pub round: bool,
}

impl Feature {
    /// Becomes the feature of `shape` that faces most nearly along the z axis of `view`, or against
    /// it if the shape is the `second`.
    #[inline]
    pub fn find(&mut self, shape: Placed, view: &Isometry, second: bool) {
        self.corners.clear();
        self.normal = DVec3::ZERO;
        self.area = 0.0;
        self.breadth = f64::INFINITY;
        self.round = false;
        let direction = shape.frame.local_vector(view.rotation.z_axis);
        self.collect(shape.convex, direction * if second { -1.0 } else { 1.0 });
        let frame = view.local(shape.frame);
        self.normal = frame.vector(self.normal);
        for corner in &mut self.corners {
            *corner = Corner { point: frame.point(corner.point), id: corner_id(corner.id, second) };
        }
        if self.is_polygon() {
            self.measure();
        }
    }

    #[inline(always)]
    pub fn is_polygon(&self) -> bool {
        self.corners.len() > 2
    }

    /// Finds a polygon's area, breadth and slope, and makes it anticlockwise.
    #[inline(always)]
    fn measure(&mut self) {
        let first = &self.corners[0];
        let mut twice_area = DVec3::ZERO;
        let mut farthest = (0.0, first);
        let mut last_spoke = DVec3::ZERO;
        for corner in &self.corners[1..] {
            let spoke = corner.point - first.point;
            twice_area += last_spoke.cross(spoke);
            farthest = higher(farthest, (spoke.length_squared(), corner));
            last_spoke = spoke;
        }
        let (length_squared, &farthest) = farthest;
        self.area = twice_area.dot(self.normal).abs() / 2.0;
        if self.area > WELD * length_squared {
            self.breadth = self.area / length_squared.sqrt();
            self.slope = self.normal.xy() / -self.normal.z;
            if twice_area.z < 0.0 {
                self.corners[1..].reverse();
            }
        } else {
            self.collapse(farthest);
        }
    }

    /// A polygon with no area bounds nothing along its length, so it becomes a segment with this
    /// `end`.
    fn collapse(&mut self, end: Corner) {
        let from_end =
            self.corners.iter().map(|corner| (corner.point.distance_squared(end.point), *corner));
        let (length_squared, start) = from_end.fold((0.0, end), higher);
        self.corners.clear();
        if length_squared > 0.0 {
            self.corners.extend([start, end]);
        }
        self.area = 0.0;
        self.round = false;
    }

    /// The z at which the plane of a polygon passes `at`.
    #[inline(always)]
    pub fn height(&self, at: DVec2) -> f64 {
        let origin = &self.corners[0].point;
        origin.z + self.slope.dot(at - origin.xy())
    }

    #[inline(always)]
    pub fn edge(&self, k: usize) -> [&Corner; 2] {
        let next = select_unpredictable(k + 1 < self.corners.len(), k + 1, 0);
        [&self.corners[k], &self.corners[next]]
    }

    /// Each side of a polygon, or a segment once.
    #[inline(always)]
    pub fn edges(&self) -> impl Iterator<Item = [&Corner; 2]> {
        let count = self.corners.len();
        (0..count - usize::from(count == 2)).map(|k| self.edge(k))
    }

    /// The edge that lies farthest along z times `sign`.
    pub fn outermost_edge(&self, sign: f64) -> Option<[&Corner; 2]> {
        let height = |[from, to]: [&Corner; 2]| (from.point.z * sign).min(to.point.z * sign);
        self.edges().map(|edge| (height(edge), Some(edge))).fold((f64::MIN, None), higher).1
    }

    #[inline(always)]
    fn push(&mut self, point: DVec3, vertex: usize) {
        self.corners.push(Corner { point, id: vertex as u32 });
    }

    /// Lists the corners in the shape's own frame, each with its vertex's number as its id.
    #[inline(always)]
    fn collect(&mut self, convex: &Convex, direction: DVec3) {
        match convex.core {
            Core::Point => {}
            Core::Segment { half_height } => {
                self.push(DVec3::NEG_Y * half_height, 0);
                self.push(DVec3::Y * half_height, 1);
            }
            Core::Cuboid { half } => self.of_box(half, direction, convex.planar),
            Core::Cylinder { radius, half_height } => {
                if direction.y.abs() > END_ON {
                    self.disc(radius, half_height.copysign(direction.y));
                } else {
                    let rim = convex.core.support(direction);
                    self.push(rim.with_y(-half_height), 0);
                    self.push(rim.with_y(half_height), 1);
                }
            }
            Core::Cone { radius, half_height } => {
                let slant = DVec2::new(2.0 * half_height, radius).normalize_or(DVec2::Y);
                if -direction.y > slant.dot(DVec2::new(direction.xz().length(), direction.y)) {
                    self.disc(radius, -half_height);
                } else {
                    let rim = direction.xz().normalize_or(DVec2::X) * radius;
                    self.push(DVec3::new(rim.x, -half_height, rim.y), 0);
                    self.push(DVec3::Y * half_height, 1);
                }
            }
            Core::Triangle(corners @ [a, b, c]) => {
                self.normal = (b - a).cross(c - a).normalize_or_zero();
                for (vertex, corner) in corners.into_iter().enumerate() {
                    self.push(corner, vertex);
                }
            }
            Core::Polygon(ref sides) => {
                let vertex = Side::farthest(sides, direction.xy());
                let previous = vertex.checked_sub(1).unwrap_or(sides.len() - 1);
                let facing = |k: usize| sides[k].normal.dot(direction.xy());
                let first = if facing(previous) > facing(vertex) { previous } else { vertex };
                for k in [first, if first + 1 < sides.len() { first + 1 } else { 0 }] {
                    self.push(sides[k].start.extend(0.0), k);
                }
            }
            Core::Hull { ref polytope, scale: None } => {
                self.of_hull(polytope, DVec3::ONE, direction, |normal| normal);
            }
            Core::Hull { ref polytope, scale: Some(scale) } => {
                self.of_hull(polytope, scale, direction, |normal| (normal / scale).normalize());
            }
            Core::Stretched { ref base, scale } if !base.is_custom() && base.radius == 0.0 => {
                self.of_stretched(base, scale, direction);
            }
            Core::Custom(_) | Core::Stretched { .. } => self.probe(convex, direction),
        }
    }

    #[inline(always)]
    fn of_box(&mut self, half: DVec3, direction: DVec3, planar: bool) {
        let axis = greatest(direction.abs());
        self.normal = DVec3::AXES[axis] * 1f64.copysign(direction[axis]);
        let middle = self.normal * half;
        if planar {
            // Numbered as the vertices of a polygon are.
            let side = axis + 2 * usize::from(direction[axis] < 0.0);
            let along = self.normal.xy().perp().extend(0.0) * half;
            self.push(middle - along, side);
            self.push(middle + along, (side + 1) % 4);
            return;
        }
        let (u, v) = (self.normal.yzx() * half, self.normal.zxy() * half);
        let corner = |point: DVec3| Corner { point, id: point.cmpgt(DVec3::ZERO).bitmask() };
        let (p, q) = (middle + u, middle - u);
        self.corners.extend([corner(p + v), corner(q + v), corner(q - v), corner(p - v)]);
    }

    fn disc(&mut self, radius: f64, y: f64) {
        self.normal = DVec3::Y * 1f64.copysign(y);
        self.round = true;
        let first_vertex = if y < 0.0 { 16 } else { 32 };
        let quarters = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
        let rim =
            quarters.into_iter().flat_map(|turn| DISC.map(|p| turn.rotate(p.into()) * radius));
        for (k, point) in rim.enumerate() {
            self.push(DVec3::new(point.x, y, point.y), first_vertex + k);
        }
    }

    /// `tilted` gives the unit normal that a face has once it is scaled.
    #[inline(always)]
    fn of_hull(
        &mut self,
        polytope: &Polytope,
        scale: DVec3,
        direction: DVec3,
        tilted: impl Fn(DVec3) -> DVec3,
    ) {
        let points = polytope.map.points();
        let mut best = (f64::MIN, None);
        for face in polytope.fan(polytope.map.farthest(direction * scale)) {
            best = higher(best, (tilted(face.normal).dot(direction), Some(face)));
        }
        let Some(face) = best.1 else {
            // A hull with no faces is a point or a segment.
            for (vertex, point) in points.iter().take(2).enumerate() {
                self.push(point * scale, vertex);
            }
            return;
        };
        self.normal = tilted(face.normal);
        let vertices = &polytope.corners[face.corners()];
        let corner = |&id: &u32| Corner { point: points[id as usize] * scale, id };
        match vertices.len().div_ceil(MAX_CORNERS) {
            1 => self.corners.extend(vertices.iter().map(corner)),
            step => self.corners.extend(vertices.iter().step_by(step).map(corner)),
        }
    }

    #[inline(never)]
    fn of_stretched(&mut self, base: &Convex, scale: DVec3, direction: DVec3) {
        self.collect(base, (direction * scale).normalize());
        self.normal = (self.normal / scale).normalize_or_zero();
        for corner in &mut self.corners {
            corner.point *= scale;
        }
    }

    /// Finds the corners by asking for support all around the direction.
    #[inline(never)]
    fn probe(&mut self, convex: &Convex, direction: DVec3) {
        // The ring is fixed to the shape's axes, so that its corners keep their names.
        let axis =
            (direction.abs() * DVec3::new(HYSTERESIS, 1.0, HYSTERESIS.recip())).max_position();
        let across = if convex.planar { DVec3::Z } else { DVec3::AXES[(axis + 1) % 3] };
        let u = direction.cross(across).normalize_or(DVec3::X);
        let v = if convex.planar { DVec3::ZERO } else { direction.cross(u) };
        let spacing = PROBE_SPACING * convex.extent.size;
        for k in 0..PROBES {
            let turn = trig::direction((k as f64 + 0.5) * (TAU / PROBES as f64)) * PROBE_TILT;
            let point = convex.core.support(direction + u * turn.x + v * turn.y);
            if self.corners.iter().all(|corner| corner.point.distance(point) > spacing) {
                self.push(point, PROBES * axis + k);
            }
        }
        match self.corners[..] {
            [] | [_] => self.corners.clear(),
            _ if convex.planar => self.corners.truncate(2),
            [first, ..] => {
                let spokes = self.corners.windows(2).map(|w| [w[0].point, w[1].point]);
                let area: DVec3 =
                    spokes.map(|[p, q]| (p - first.point).cross(q - first.point)).sum();
                self.normal = area.normalize_or_zero();
            }
        }
    }
}
