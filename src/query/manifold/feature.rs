//! The face, edge or point with which a convex core meets something in a given direction.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::math::higher;
use crate::math::tolerance::{HYSTERESIS, PROBE_SPACING, PROBE_TILT};
use crate::query::convex::sat_boxes::greatest;
use crate::shape::{Convex, Core, Placed, Polytope, Side};

/// Clipping is quadratic, so a face with more corners stands in with this many of them.
const MOST_CORNERS: usize = 64;

const SIN_60: f64 = 0.866_025_403_784_438_6;

/// A quarter of the twelve-sided polygon that stands in for a disc.
const DISC: [[f64; 2]; 3] = [[1.0, 0.0], [SIN_60, 0.5], [0.5, SIN_60]];

/// A corner of a face, named by the edges that meet there.
#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub point: DVec3,
    /// The edge that ends here.
    pub before: u16,
    /// The edge that starts here.
    pub after: u16,
}

/// A convex polygon, in either winding, or two ends of a segment, or nothing for a point.
#[derive(Default)]
pub(crate) struct Feature {
    pub corners: Vec<Corner>,
    /// A polygon's outward unit normal.
    pub normal: DVec3,
}

impl Feature {
    /// Becomes the feature of `shape` that faces most nearly along the unit vector `direction`.
    /// Edge names start from `side`, which tells the two shapes' apart.
    #[inline]
    pub fn find(&mut self, shape: Placed, direction: DVec3, side: u16) {
        self.corners.clear();
        self.normal = DVec3::ZERO;
        self.collect(shape.convex, shape.frame.local_vector(direction));
        self.normal = shape.frame.vector(self.normal);
        let mut before = self.corners.last().map_or(0, |last| last.after | side);
        for corner in &mut self.corners {
            let after = corner.after | side;
            *corner = Corner { point: shape.frame.point(corner.point), before, after };
            before = after;
        }
    }

    /// Cuts a polygon down to its edge that lies farthest along `direction`.
    pub fn keep_edge(&mut self, direction: DVec3) {
        let count = self.corners.len();
        let ends = |k: usize| [self.corners[k], self.corners[(k + 1) % count]];
        let height =
            |&k: &usize| ends(k)[0].point.dot(direction).min(ends(k)[1].point.dot(direction));
        if let Some(best) = (0..count).max_by(|j, k| height(j).total_cmp(&height(k))) {
            let [from, to] = ends(best);
            self.corners.clear();
            self.corners.extend([from, to]);
        }
    }

    #[inline(always)]
    fn push(&mut self, point: DVec3, name: usize) {
        self.corners.push(Corner { point, before: 0, after: name as u16 & 0x7fff });
    }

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
                if direction.y.abs() > FRAC_1_SQRT_2 {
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
                let normal = (b - a).cross(c - a).normalize_or_zero();
                self.normal = normal * 1f64.copysign(normal.dot(direction));
                corners.into_iter().enumerate().for_each(|(k, corner)| self.push(corner, k));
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
        let face = 2 * axis + usize::from(direction[axis] < 0.0);
        self.normal = DVec3::AXES[axis] * 1f64.copysign(direction[axis]);
        let middle = self.normal * half;
        if planar {
            let along = self.normal.yxz() * half;
            self.push(middle - along, 2 * face);
            return self.push(middle + along, 2 * face + 1);
        }
        let (u, v) = (self.normal.yzx() * half, self.normal.zxy() * half);
        for (k, offset) in [u + v, v - u, -u - v, u - v].into_iter().enumerate() {
            self.push(middle + offset, 4 * face + k);
        }
    }

    fn disc(&mut self, radius: f64, y: f64) {
        self.normal = DVec3::Y * 1f64.copysign(y);
        let quarters = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
        let rim =
            quarters.into_iter().flat_map(|turn| DISC.map(|p| turn.rotate(p.into()) * radius));
        for (k, point) in rim.enumerate() {
            self.push(DVec3::new(point.x, y, point.y), if y < 0.0 { 16 + k } else { 32 + k });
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
            return points.iter().take(2).enumerate().for_each(|(k, p)| self.push(p * scale, k));
        };
        self.normal = tilted(face.normal);
        for k in face.corners().step_by(face.corners().len().div_ceil(MOST_CORNERS)) {
            self.push(points[polytope.corners[k] as usize] * scale, k);
        }
    }

    #[inline(never)]
    fn of_stretched(&mut self, base: &Convex, scale: DVec3, direction: DVec3) {
        self.collect(base, (direction * scale).normalize());
        self.normal = (self.normal / scale).normalize_or_zero();
        self.corners.iter_mut().for_each(|corner| corner.point *= scale);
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
        for k in 0..8 {
            let turn = crate::math::trig::direction((k as f64 + 0.5) * std::f64::consts::FRAC_PI_4)
                * PROBE_TILT;
            let point = convex.core.support(direction + u * turn.x + v * turn.y);
            if self.corners.iter().all(|corner| corner.point.distance(point) > spacing) {
                self.push(point, 8 * axis + k);
            }
        }
        match self.corners[..] {
            [] | [_] => self.corners.clear(),
            _ if convex.planar => self.corners.truncate(2),
            [first, ..] => {
                let spokes = self.corners.windows(2).map(|w| [w[0].point, w[1].point]);
                let area: DVec3 =
                    spokes.map(|[p, q]| (p - first.point).cross(q - first.point)).sum();
                self.normal = area.normalize_or_zero() * 1f64.copysign(area.dot(direction));
            }
        }
    }
}
