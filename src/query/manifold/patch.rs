//! The manifold of any two convex shapes, or of one on a plane, from their features.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

use super::clip::Clipper;
use super::edges::{self, Capsule, Edge, alongside};
use super::feature::{Corner, Feature};
use super::ids::is_corner_of;
use super::reduce::{self, Candidate, Choice};
use super::{ABSENT, ContactPoint, Limits, Points, WidePoint};
use crate::math::tolerance::{CLIP_ROUNDING, EDGE_ON, HYSTERESIS, REDUCTION_SKEW, SQUARE_ON};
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

    /// Takes a point from the view's coordinates to the query's.
    #[inline(always)]
    fn placed(&self, point: WidePoint<f64>) -> WidePoint<f64> {
        WidePoint { on_a: self.frame.vector(point.on_a.into()).into(), ..point }
    }

    /// The manifold of a patch that is a line, whose ends are in the query's coordinates.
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
    let center = shape.frame.position.into();
    let axis = shape.frame.rotation.y_axis.into();
    Some(Capsule { center, axis, half_height, radius: shape.convex.radius })
}

/// How far the surface is from a point of the core along `direction`.
#[inline(always)]
fn skin(shape: Placed, point: DVec3, direction: DVec3) -> f64 {
    capsule(shape)
        .map_or(shape.convex.radius, |capsule| capsule.skin(point.into(), direction.into()))
}

/// Moves a point from the cores of two shapes out to their surfaces.
#[inline(always)]
fn onto_surfaces(pair: &ConvexPair, normal: DVec3, mut point: WidePoint<f64>) -> WidePoint<f64> {
    if pair.radii > 0.0 && point.is_present() {
        let on_a = DVec3::from(point.on_a);
        let skin_a = skin(pair.a, on_a, normal);
        let skin_b = skin(pair.b, on_a + normal * point.distance, -normal);
        point.distance -= skin_a + skin_b;
        point.on_a = (on_a + normal * skin_a).into();
    }
    point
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
    if feature.is_polygon() { feature.normal.z.abs() } else { 0.0 }
}

impl Patch {
    /// The manifold of two convex shapes.
    pub fn between(&mut self, pair: &ConvexPair, view: &View) -> Points {
        self.a.find(pair.a, &view.frame, false);
        self.b.find(pair.b, &view.frame, true);
        let (a, b) = (&self.a, &self.b);
        let a_is_face = facing(a) > EDGE_ON;
        let b_is_face = facing(b) > EDGE_ON;
        let has_face = a_is_face || b_is_face;

        // The larger face clips the other feature, except that an ellipse is exact only if it
        // clips.
        let b_is_larger = b.area > a.area * HYSTERESIS;
        let prefers_b = if a.round == b.round { b_is_larger } else { b.round };
        let b_clips = b_is_face && (!a_is_face || prefers_b);
        let (face, other) = if b_clips { (b, a) } else { (a, b) };
        let clipper = Clipper {
            face,
            of_b: b_clips,
            reach: view.limits.margin + view.limits.slack + pair.radii / EDGE_ON,
            rounding: CLIP_ROUNDING * pair.scale,
            spacing: view.limits.for_breadth(a.breadth.min(b.breadth)).spacing,
        };
        self.points.clear();
        if has_face && other.is_polygon() {
            clipper.clip_edges(other, &mut self.points);
            if a_is_face && b_is_face {
                clipper.add_corners(other, &mut self.points);
            }
            return self.spanned(view, b_is_larger);
        }

        // The patch is a line. Along the rim of a face that is turned away, the least noise would
        // clip a segment off, so the edges are tried first.
        let mut ends = if facing(face) > SQUARE_ON {
            [NO_POINT.into(); 2]
        } else {
            self.along_edges(pair, &view.limits)
        };
        if has_face && !(ends[0].is_present() && ends[1].is_present()) {
            clipper.clip_edges(other, &mut self.points);
            if let [p, q] = self.points[..] {
                ends = self.named_ends([p, q], &view.limits, b_clips);
            }
        }
        view.line(ends.map(|end| onto_surfaces(pair, view.contact.normal, view.placed(end))))
    }

    /// Gives the ends of a line the ids of the corners that they are near, unless that is the same
    /// corner.
    #[inline]
    fn named_ends(
        &self,
        [p, q]: [ContactPoint; 2],
        limits: &Limits<f64>,
        a_first: bool,
    ) -> [WidePoint<f64>; 2] {
        let ids = [p, q].map(|end| self.corner_near(end, limits, a_first));
        let ids = if ids[0] == ids[1] { [p.id, q.id] } else { ids };
        [ContactPoint { id: ids[0], ..p }.into(), ContactPoint { id: ids[1], ..q }.into()]
    }

    /// The manifold of a shape on a plane. The plane is b if they are `swapped`.
    pub fn on_plane(&mut self, shape: Placed, swapped: bool, view: &View) -> Points {
        self.a.find(shape, &view.frame, !swapped);
        self.b.corners.clear();
        self.b.breadth = f64::INFINITY;
        let ClosestPoints { normal, on_a, distance } = view.contact;
        let sign = if swapped { 1.0 } else { -1.0 };
        let plane = normal.dot(on_a) + if swapped { distance } else { 0.0 };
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
        let (Some(a), Some(b)) = (edge(&self.a, 1.0), edge(&self.b, -1.0)) else {
            return [NO_POINT.into(); 2];
        };
        if pair.a.convex.planar {
            let [a, b] = [a, b].map(|side| side.reversed_if(side.along().x < 0.0));
            return edges::facing(a, b, limits);
        }
        let radius_a = side_radius(pair.a, &self.a);
        let radius_b = side_radius(pair.b, &self.b);
        if radius_a == 0.0 || radius_b > 0.0 {
            return alongside(a, b, DVec3::Z.into(), radius_b, limits);
        }
        // Only a is round, so it goes second, and the points are then moved back from b to a.
        alongside(b, a, DVec3::NEG_Z.into(), radius_a, limits).map(|mut end| {
            end.on_a.z -= if end.is_present() { end.distance } else { 0.0 };
            end
        })
    }

    /// The id of the corner that a point is at or near, or else its own. A corner of a is preferred
    /// if `a_first`, and otherwise one of b.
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
        let corner = if a_first { of_a().or_else(of_b) } else { of_b().or_else(of_a) };
        corner.unwrap_or(point.id)
    }

    /// The manifold of a patch with an area. The smaller feature names and chooses the points,
    /// which therefore stay with a small shape that moves on a large one.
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
        for (point, choice) in
            points.iter_mut().zip(choices.into_iter().take_while(Choice::is_present))
        {
            let found = self.points[choice.tag as u32 as usize];
            *point = view.placed(WidePoint { id: choice.id, ..found.into() });
        }
        Points::of_present(reduce::with_deepest(points, &view.contact.into(), &limits))
    }
}
