//! The manifold of any two convex shapes, or of one on a plane, from their features.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

use super::clip::Clipper;
use super::edges::{self, Capsule, Edge, alongside};
use super::feature::{Corner, Feature};
use super::ids::is_corner_of;
use super::reduce::{self, Candidate};
use super::{ABSENT, ContactPoint, Limits, Points, WidePoint};
use crate::math::tolerance::{ALONGSIDE, EDGE_ON, HYSTERESIS, REDUCTION_SKEW, ROUNDING};
use crate::math::{Isometry, higher};
use crate::query::convex::pair::{ClosestPoints, ConvexPair};
use crate::shape::{Core, Placed};

/// Working memory. Its coordinates are those of the `View`.
#[derive(Default)]
pub(super) struct Patch {
    a: Feature,
    b: Feature,
    points: Vec<ContactPoint>,
    candidates: Vec<Candidate<f64>>,
}

/// A contact, and the frame that has z along its normal.
pub(super) struct View {
    frame: Isometry,
    contact: ClosestPoints,
    limits: Limits<f64>,
    planar: bool,
}

impl View {
    #[inline(always)]
    pub fn new(contact: &ClosestPoints, limits: Limits<f64>, planar: bool) -> Self {
        let normal = contact.normal;
        let (x, y) =
            if planar { (DVec3::Z.cross(normal), DVec3::Z) } else { normal.any_orthonormal_pair() };
        let frame = Isometry { rotation: DMat3::from_cols(x, y, normal), position: DVec3::ZERO };
        Self { frame, contact: *contact, limits, planar }
    }

    #[inline(always)]
    fn placed(&self, point: WidePoint<f64>) -> WidePoint<f64> {
        WidePoint { on_a: self.frame.vector(point.on_a.into()).into(), ..point }
    }

    /// From ends that are `placed`.
    #[inline(always)]
    fn line(&self, [p, q]: [WidePoint<f64>; 2]) -> Points {
        // In 3D an edge's direction depends on which of its faces it came from.
        let ends = if !self.planar && q.id < p.id { [q, p] } else { [p, q] };
        Points::of_present(reduce::line(ends, &self.contact.into(), &self.limits, self.planar))
    }
}

const NO_POINT: ContactPoint = ContactPoint { on_a: DVec3::ZERO, distance: ABSENT, id: 0 };

#[inline(always)]
pub(super) fn capsule(shape: Placed) -> Option<Capsule<f64>> {
    let Core::Segment { half_height } = shape.convex.core else { return None };
    let (center, axis) = (shape.frame.position.into(), shape.frame.rotation.y_axis.into());
    Some(Capsule { center, axis, half_height, radius: shape.convex.radius })
}

/// How far the surface is from a point of the core along `direction`.
#[inline(always)]
fn skin(shape: Placed, point: DVec3, direction: DVec3) -> f64 {
    capsule(shape)
        .map_or(shape.convex.radius, |capsule| capsule.skin(point.into(), direction.into()))
}

/// The radius of the side that a shape's edge is the crest of.
fn side_radius(shape: Placed, feature: &Feature) -> f64 {
    match shape.convex.core {
        Core::Cylinder { radius, .. } if !feature.round => radius,
        _ => shape.convex.radius,
    }
}

/// The cosine between a polygon's normal and the contact's, and 0 for anything else.
#[inline(always)]
fn facing(feature: &Feature) -> f64 {
    if feature.corners.len() > 2 { feature.normal.z.abs() } else { 0.0 }
}

impl Patch {
    pub fn between(&mut self, pair: &ConvexPair, view: &View) -> Points {
        self.a.find(pair.a, &view.frame, false);
        self.b.find(pair.b, &view.frame, true);
        let (a, b) = (&self.a, &self.b);
        let (faces_a, faces_b) = (facing(a) > EDGE_ON, facing(b) > EDGE_ON);
        let b_is_larger = b.area > a.area * HYSTERESIS;
        // An ellipse is exact only as the face that clips.
        let by_b = faces_b && (!faces_a || if a.round == b.round { b_is_larger } else { b.round });
        let (face, other) = if by_b { (b, a) } else { (a, b) };
        let reach = view.limits.margin + view.limits.slack + pair.radii / EDGE_ON;
        let spacing = view.limits.for_breadth(a.breadth.min(b.breadth)).spacing;
        let rounding = 16.0 * ROUNDING * pair.scale;
        let clipper = Clipper { face, of_b: by_b, reach, rounding, spacing };
        self.points.clear();
        if (faces_a || faces_b) && other.corners.len() > 2 {
            clipper.clip_edges(other, &mut self.points);
            if faces_a && faces_b {
                clipper.add_corners(other, &mut self.points);
            }
            return self.spanned(view, b_is_larger);
        }
        // Along the rim of a face that is turned away, the least noise would clip a segment off.
        let is_square = facing(face) > 1.0 - ALONGSIDE * ALONGSIDE / 2.0;
        let mut ends =
            if is_square { [NO_POINT.into(); 2] } else { self.along_edges(pair, &view.limits) };
        if (faces_a || faces_b) && !(ends[0].is_present() && ends[1].is_present()) {
            clipper.clip_edges(other, &mut self.points);
            if let [p, q] = self.points[..] {
                let ids = [p, q].map(|end| self.corner_near(end, &view.limits, by_b));
                let ids = if ids[0] == ids[1] { [p.id, q.id] } else { ids };
                ends = [
                    ContactPoint { id: ids[0], ..p }.into(),
                    ContactPoint { id: ids[1], ..q }.into(),
                ];
            }
        }
        let normal = view.contact.normal;
        view.line(ends.map(|end| {
            let mut end = view.placed(end);
            if pair.radii > 0.0 && end.is_present() {
                let on_a = DVec3::from(end.on_a);
                let of_a = skin(pair.a, on_a, normal);
                end.distance -= of_a + skin(pair.b, on_a + normal * end.distance, -normal);
                end.on_a = (on_a + normal * of_a).into();
            }
            end
        }))
    }

    /// The plane is b if they are `swapped`.
    pub fn on_plane(&mut self, shape: Placed, swapped: bool, view: &View) -> Points {
        self.a.find(shape, &view.frame, !swapped);
        self.b.corners.clear();
        self.b.breadth = f64::INFINITY;
        let ClosestPoints { normal, on_a, distance } = view.contact;
        let (plane, sign) = if swapped { (distance, 1.0) } else { (0.0, -1.0) };
        let plane = plane + normal.dot(on_a);
        self.points.clear();
        self.points.extend(self.a.corners.iter().map(|&Corner { point, id }| {
            let height = point.z + sign * skin(shape, view.frame.vector(point), normal * sign);
            let on_a = point.with_z(if swapped { height } else { plane });
            ContactPoint { on_a, distance: (plane - height) * sign, id }
        }));
        match self.points[..] {
            [p, q] => view.line([p, q].map(|end| view.placed(end.into()))),
            _ => self.spanned(view, true),
        }
    }

    /// Where the two features' outermost edges lie along each other.
    fn along_edges(&self, pair: &ConvexPair, limits: &Limits<f64>) -> [WidePoint<f64>; 2] {
        let edge = |feature: &Feature, sign: f64| {
            let ends = feature.outermost_edge(sign)?;
            let ids = ends.map(|end| end.id.into());
            Some(Edge { ends: ends.map(|end| end.point.into()), ids })
        };
        let Some((a, b)) = edge(&self.a, 1.0).zip(edge(&self.b, -1.0)) else {
            return [NO_POINT.into(); 2];
        };
        let (radius_a, radius_b) = (side_radius(pair.a, &self.a), side_radius(pair.b, &self.b));
        if pair.a.convex.planar {
            let [a, b] = [a, b].map(|side| side.reversed_if(side.along().x < 0.0));
            return edges::facing(a, b, limits);
        } else if radius_a == 0.0 || radius_b > 0.0 {
            return alongside(a, b, DVec3::Z.into(), radius_b, limits);
        }
        alongside(b, a, DVec3::NEG_Z.into(), radius_a, limits).map(|mut end| {
            end.on_a.z -= if end.is_present() { end.distance } else { 0.0 };
            end
        })
    }

    /// The id of the corner that a point is at or near, or else its own.
    #[inline]
    fn corner_near(&self, point: ContactPoint, limits: &Limits<f64>, a_first: bool) -> u32 {
        if is_corner_of(point.id, !a_first) {
            return point.id;
        }
        let nearest = |feature: &Feature, height: f64| {
            let at = point.on_a.with_z(height);
            let nearness =
                feature.corners.iter().map(|c| (-c.point.distance_squared(at), Some(c.id)));
            nearness.fold((-limits.corner_reach * limits.corner_reach, None), higher).1
        };
        let of_a = || nearest(&self.a, point.on_a.z);
        let of_b = || nearest(&self.b, point.on_a.z + point.distance);
        if a_first { of_a().or_else(of_b) } else { of_b().or_else(of_a) }.unwrap_or(point.id)
    }

    /// The manifold of a patch with an area. The smaller feature names and chooses the points, which
    /// therefore stay with a small shape that moves on a large one.
    fn spanned(&mut self, view: &View, a_is_smaller: bool) -> Points {
        let limits = view.limits.for_breadth(self.a.breadth.min(self.b.breadth));
        self.points.retain(|point| limits.admits(point.distance));
        if let [point] = self.points[..] {
            let id = self.corner_near(point, &limits, a_is_smaller);
            let points = [view.placed(ContactPoint { id, ..point }.into()), NO_POINT.into()];
            return Points::of_present(reduce::with_deepest(points, &view.contact.into(), &limits));
        }
        let smaller = if a_is_smaller { &self.a } else { &self.b };
        let edge = smaller.edges().next().map(|[from, to]| (to.point - from.point).xy());
        let skew = edge.unwrap_or(DVec2::X).rotate(REDUCTION_SKEW.into());
        self.candidates.clear();
        self.candidates.extend(self.points.iter().zip(0..).map(|(point, index)| Candidate {
            at: point.on_a.xy().into(),
            tag: f64::from(index),
            weight: 1.0,
        }));
        let mut choices = reduce::span(&mut self.candidates, skew.into(), limits.spacing);
        for choice in choices.iter_mut().filter(|choice| choice.is_present()) {
            let point = self.points[choice.tag as u32 as usize];
            choice.id = self.corner_near(point, &limits, a_is_smaller).into();
        }
        reduce::sort(&mut choices);
        // Stacks of rounder faces settle sooner with one diagonal after the other.
        if smaller.corners.len() > 6 && choices[3].is_present() {
            choices = [choices[0], choices[3], choices[1], choices[2]];
        }
        let mut points = [NO_POINT.into(); 4];
        for (point, choice) in points.iter_mut().zip(choices).take_while(|it| it.1.is_present()) {
            let found = self.points[choice.tag as u32 as usize];
            *point = view.placed(WidePoint { id: choice.id, ..found.into() });
        }
        Points::of_present(reduce::with_deepest(points, &view.contact.into(), &limits))
    }
}
