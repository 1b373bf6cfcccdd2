//! What a part tells its neighbours: its flat faces, how high it reaches, and what it touches.

use glam::{DVec2, DVec3};

use crate::math::tolerance::{COPLANAR, FACE_INSET, PARALLEL, TOUCH};
use crate::math::{Isometry, higher, signed_square};
use crate::query::convex::closed_form::{nearest_to_point, on_triangle};
use crate::query::convex::pair::ConvexPair;
use crate::query::parts::Part;
use crate::shape::{Convex, Core, Geometry, Placed, Polytope};

/// A flat face, or in 2D a straight side.
#[derive(Clone, Copy)]
pub(crate) struct Face {
    /// Outward and of unit length.
    pub normal: DVec3,
    pub center: DVec3,
    /// How far the nearest edge is from the centre.
    pub inradius: f64,
}

impl Face {
    /// A point of the face, moved so that it is several `weld`s within every edge.
    pub fn inset(&self, point: DVec3, weld: f64) -> DVec3 {
        point.lerp(self.center, (FACE_INSET * weld / self.inradius).min(1.0))
    }

    /// The nearest point of its plane.
    pub fn foot(&self, point: DVec3) -> DVec3 {
        point - self.normal * (point - self.center).dot(self.normal)
    }

    pub fn is_along(&self, direction: DVec3) -> bool {
        self.normal.dot(direction) > COPLANAR
    }

    fn of_triangle([a, b, c]: [DVec3; 3]) -> Self {
        let [bc, ca, ab] = [b.distance(c), c.distance(a), a.distance(b)];
        let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
        let per_perimeter = (bc + ca + ab).recip();
        let incenter = (a * bc + b * ca + c * ab) * per_perimeter;
        Self { normal, center: incenter, inradius: twice_area * per_perimeter }
    }

    fn of_side(from: DVec2, to: DVec2, normal: DVec2) -> Self {
        let center = from.midpoint(to).extend(0.0);
        let inradius = from.distance(to) / 2.0;
        Self { normal: normal.extend(0.0), center, inradius }
    }
}

/// Most points are ruled out by the triangle's box, which costs much less than its nearest point.
#[inline]
fn is_near_triangle(corners @ &[a, b, c]: &[DVec3; 3], point: DVec3, distance: f64) -> bool {
    let outside = (a.min(b).min(c) - point).max(point - a.max(b).max(c));
    outside.max_element() <= distance
        && on_triangle(corners, point).distance_squared(point) <= distance * distance
}

fn hull_faces(polytope: &Polytope, scale: DVec3, visit: &mut dyn FnMut(Face)) {
    for face in &polytope.faces {
        let place = |&vertex: &u32| polytope.map.points()[vertex as usize] * scale;
        let corners = polytope.corners[face.corners()].iter().map(place);
        let center = corners.clone().sum::<DVec3>() / corners.len() as f64;
        let from_edge = |(p, q): (DVec3, DVec3)| (q - p).cross(center - p).length() / p.distance(q);
        let edges = corners.clone().zip(corners.cycle().skip(1));
        let inradius = edges.map(from_edge).fold(f64::MAX, f64::min);
        visit(Face { normal: (face.normal / scale).normalize(), center, inradius });
    }
}

/// Visits the faces in the shape's own frame. A triangle has only its front.
fn local_faces(convex: &Convex, visit: &mut dyn FnMut(Face)) {
    let visit = &mut |face: Face| {
        visit(Face { center: face.center + face.normal * convex.radius, ..face });
    };
    let mut centered_face = |normal: DVec3, height: f64, inradius: f64| {
        visit(Face { normal, center: normal * height, inradius });
    };
    match convex.core {
        Core::Point | Core::Segment { .. } | Core::Custom(_) => {}
        Core::Cuboid { half } => {
            let axes = if convex.planar { 0..2 } else { 0..3 };
            for axis in axes.clone() {
                let others = axes.clone().filter(|&other| other != axis);
                let inradius = others.map(|other| half[other]).fold(f64::MAX, f64::min);
                centered_face(DVec3::AXES[axis], half[axis], inradius);
                centered_face(DVec3::ZERO - DVec3::AXES[axis], half[axis], inradius);
            }
        }
        Core::Cylinder { radius, half_height } => {
            centered_face(DVec3::Y, half_height, radius);
            centered_face(DVec3::NEG_Y, half_height, radius);
        }
        Core::Cone { radius, half_height } => centered_face(DVec3::NEG_Y, half_height, radius),
        Core::Triangle(corners) => visit(Face::of_triangle(corners)),
        Core::Polygon(ref sides) => {
            for (side, next) in sides.iter().zip(sides.iter().cycle().skip(1)) {
                visit(Face::of_side(side.start, next.start, side.normal));
            }
        }
        Core::Hull { ref polytope, scale } => {
            hull_faces(polytope, scale.unwrap_or(DVec3::ONE), visit)
        }
        Core::Stretched { ref base, scale } => local_faces(base, &mut |face| {
            let inradius = face.inradius * scale.abs().min_element();
            visit(Face {
                normal: (face.normal / scale).normalize(),
                center: face.center * scale,
                inradius,
            });
        }),
    }
}

impl Part<'_> {
    /// Visits the faces that are wide enough for rounding to have left them a normal.
    pub fn faces(&self, mut visit: impl FnMut(Face)) {
        let weld = self.weld();
        let has_back = self.is_thin() && !self.is_one_sided;
        let mut place = |Face { normal, center, inradius }| {
            if inradius > weld {
                let normal = self.frame.vector(normal);
                let center = self.frame.point(center);
                visit(Face { normal, center, inradius });
                if has_back {
                    visit(Face { normal: DVec3::ZERO - normal, center, inradius });
                }
            }
        };
        match &*self.geometry {
            Geometry::Convex(_) if self.is_segment => {
                place(Face { normal: DVec3::Y, center: DVec3::ZERO, inradius: self.size() });
            }
            Geometry::Convex(convex) => local_faces(convex, &mut place),
            &Geometry::HalfSpace(normal) => {
                place(Face { normal, center: DVec3::ZERO, inradius: f64::INFINITY });
            }
            Geometry::Composite(_) => {}
        }
    }

    /// The face that looks most nearly along `direction`.
    pub fn face_toward(&self, direction: DVec3) -> Option<Face> {
        if let Some(&corners) = self.triangle() {
            let face = Face::of_triangle(corners);
            let front = self.frame.vector(face.normal);
            let is_back = !self.is_one_sided && front.dot(direction) < 0.0;
            let normal = if is_back { DVec3::ZERO - front } else { front };
            let face = Face { normal, center: self.frame.point(face.center), ..face };
            return (face.inradius > self.weld()).then_some(face);
        }
        let mut best = (f64::MIN, None);
        self.faces(|face| best = higher(best, (face.normal.dot(direction), Some(face))));
        best.1
    }

    /// Whether one of its faces has `direction` as its normal.
    pub fn has_face_along(&self, direction: DVec3) -> bool {
        let Some(&[a, b, c]) = self.triangle() else {
            return self.face_toward(direction).is_some_and(|face| face.is_along(direction));
        };
        let area = (b - a).cross(c - a);
        // Below this area, rounding may have given the triangle any normal.
        let min_area = ((b - a).abs() + (c - a).abs()).element_sum() * self.weld();
        let facing = area.dot(self.frame.local_vector(direction));
        let facing = if self.is_one_sided { signed_square(facing) } else { facing * facing };
        facing > COPLANAR * COPLANAR * area.length_squared() && facing > min_area * min_area
    }

    /// Whether it is a triangle whose front looks at all along `direction`.
    #[inline(always)]
    pub fn is_triangle_facing(&self, direction: DVec3) -> bool {
        self.triangle().is_some_and(|&[a, b, c]| {
            (b - a).cross(c - a).dot(self.frame.local_vector(direction)) > 0.0
        })
    }

    /// The normal of a one-sided triangle or segment that has one.
    #[inline]
    pub fn front(&self) -> Option<DVec3> {
        if !self.is_one_sided {
            return None;
        }
        self.face_toward(DVec3::ZERO).map(|face| face.normal)
    }

    /// Whether it is a triangle with this normal, and `point` is clear of its edges.
    pub fn is_amid_triangle(&self, point: DVec3, normal: DVec3) -> bool {
        let Some(&[a, b, c]) = self.triangle() else { return false };
        let point = self.frame.local_point(point);
        let normal = self.frame.local_vector(normal);
        let area = (b - a).cross(c - a);
        let sign = 1f64.copysign(area.dot(normal));
        let inset = FACE_INSET * self.weld();
        let is_within = |(p, q): (DVec3, DVec3)| {
            (q - p).cross(point - p).dot(normal) * sign > inset * (q - p).abs().element_sum()
        };
        area.cross(normal).length_squared() < PARALLEL * area.length_squared()
            && [(a, b), (b, c), (c, a)].into_iter().all(is_within)
    }

    /// How far it reaches along a unit vector.
    #[inline]
    pub fn top(&self, direction: DVec3) -> f64 {
        if let Some([a, b, c]) = self.triangle() {
            let local = self.frame.local_vector(direction);
            return DVec3::new(a.dot(local), b.dot(local), c.dot(local)).max_element()
                + self.frame.position.dot(direction);
        }
        match (self.placed(), &*self.geometry) {
            (Some(shape), _) => shape.support(direction).dot(direction) + shape.convex.radius,
            (_, &Geometry::HalfSpace(up)) if self.frame.vector(up).dot(direction) > 1.0 - TOUCH => {
                self.frame.position.dot(direction)
            }
            _ => f64::INFINITY,
        }
    }

    /// The point of a convex part that is farthest against a unit vector.
    #[inline]
    pub fn lowest(&self, up: DVec3) -> Option<DVec3> {
        let shape = self.placed()?;
        Some(shape.support(-up) - up * shape.convex.radius)
    }

    /// Whether `point` is in it, or within `distance` of it.
    pub fn touches(&self, point: DVec3, distance: f64) -> bool {
        if let Some(corners) = self.triangle() {
            return is_near_triangle(corners, self.frame.local_point(point), distance);
        }
        let Some(shape) = self.placed() else {
            let Geometry::HalfSpace(up) = *self.geometry else { return false };
            return self.frame.local_point(point).dot(up) <= distance;
        };
        if let Some(nearest) = nearest_to_point(shape, point) {
            let reach = distance + shape.convex.radius;
            return nearest.distance_squared(point) <= reach * reach;
        }
        let convex = &Convex::new(Core::Point, 0.0, shape.convex.planar);
        ConvexPair::new(Placed { convex, frame: &Isometry::at(point) }, shape).within(distance)
    }

    /// Whether it is a triangle or a segment that stands between `point` and `viewpoint`.
    pub fn hides(&self, point: DVec3, viewpoint: DVec3, weld: f64) -> bool {
        let (corners, area) = match self.triangle() {
            Some(&[a, b, c]) => ([a, b, c], (b - a).cross(c - a)),
            None if self.is_segment => {
                ([-1.0, 1.0, 1.0].map(|x| DVec3::X * x * self.size()), DVec3::Y)
            }
            None => return false,
        };
        let point = self.frame.local_point(point);
        let viewpoint = self.frame.local_point(viewpoint);
        let depth = area.dot(corners[0] - point);
        let height = area.dot(viewpoint - corners[0]);
        let are_on_one_side = depth * height <= 0.0;
        let is_in_plane = depth * depth <= weld * weld * area.length_squared();
        if are_on_one_side || is_in_plane || (self.is_one_sided && height < 0.0) {
            return false;
        }
        let crossing = point.lerp(viewpoint, depth / (depth + height));
        is_near_triangle(&corners, crossing, weld)
    }
}
