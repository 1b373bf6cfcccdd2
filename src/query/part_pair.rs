//! Queries on two convex parts or half-spaces, each as if it stood alone.

use glam::{DVec2, DVec3};

use super::convex::pair::{ClosestPoints, ConvexPair};
use super::manifold::{self, ContactPoint, Points};
use super::parts::Part;
use super::triangle;
use super::walk::{Near, STOP, Search, any_part_near};
use crate::math::Isometry;
use crate::math::tolerance::{PARALLEL, TOUCH};
use crate::shape::{Core, Geometry, Placed};

/// Two convex parts, or one and a half-space.
pub(crate) struct PartPair<'a> {
    shapes: [&'a Part<'a>; 2],
    kind: Kind<'a>,
}

enum Kind<'a> {
    Convex(ConvexPair<'a>),
    /// `swapped` says that the half-space is b.
    Plane {
        normal: DVec3,
        origin: DVec3,
        shape: Placed<'a>,
        swapped: bool,
    },
}

/// Whether a normal from a to b comes out of the back of a one-sided triangle or segment.
#[inline]
pub(crate) fn exits_by_back(shapes: [&Part; 2], normal: DVec3) -> bool {
    let is_back = |shape: &Part, outward: DVec3| {
        shape.is_one_sided
            && !shape.is_triangle_facing(outward)
            && shape.front().is_some_and(|front| front.dot(outward) < -PARALLEL)
    };
    is_back(shapes[0], normal) || is_back(shapes[1], -normal)
}

/// The same for a contact. A sphere in a solid mesh has one only with its tangent, so a sphere that
/// has one with a triangle is outside, even where the mesh folds through itself and shows its back.
#[inline]
pub(crate) fn is_backward(shapes @ [a, b]: [&Part; 2], normal: DVec3) -> bool {
    let is_sphere = |shape: &Part| matches!(shape.core(), Some(Core::Point));
    let is_outside = (a.is_closed && is_sphere(b)) || (b.is_closed && is_sphere(a));
    !is_outside && exits_by_back(shapes, normal)
}

/// Whether one part is a one-sided segment that ignores the other's body. As with Box2D's chains,
/// it does so until the body's middle has passed to its front.
#[inline]
pub(crate) fn is_behind_line([a, b]: [&Part; 2]) -> bool {
    let is_behind = |line: &Part, body: &Part| {
        line.is_segment && line.is_one_sided && is_body_behind(line, body)
    };
    is_behind(a, b) || is_behind(b, a)
}

/// Whether the shape that `body` belongs to counts as behind a one-sided segment.
#[inline]
fn is_body_behind(line: &Part, body: &Part) -> bool {
    // The middle of a level says nothing of which side a smaller line is on.
    let is_level = body.is_thin() && body.root.extent().size > line.root.extent().size;
    let is_behind = |point: DVec3| is_point_behind(line, point);
    if is_level || !body.body_middle().is_some_and(is_behind) {
        return false;
    }
    // The middle of an arch is in the air, and may be behind a spike that its leg touches in front.
    body.is_thin() || body.middle().is_some_and(is_behind) || body.root.holds_its_middle()
}

/// Whether a point is behind a one-sided segment, and behind its neighbour at each convex corner.
#[inline]
fn is_point_behind(line: &Part, point: DVec3) -> bool {
    let point = line.frame.local_point(point).truncate();
    let end = DVec2::X * line.size();
    let [first, second] = line.corner_fronts.map(|front| front.as_dvec2());
    point.y.max(first.dot(point - end)).max(second.dot(point + end)) < -line.weld()
}

impl Geometry {
    /// Whether the middle of the shape's bounds is in one of its parts.
    pub(crate) fn holds_its_middle(&self) -> bool {
        let middle = self.extent().center;
        let whole = Part::whole(self, &Isometry::IDENTITY);
        any_part_near(&[whole], middle, 0.0, &mut |part| part.touches(middle, part.weld()))
    }
}

/// Whether any two convex parts of these shapes are within `margin`. A solid's interior is not a
/// part.
pub(crate) fn parts_within<'a>(pair: [&Part<'a>; 2], margin: f64) -> bool {
    let mut visit = |pair: [&Part; 2], _| match PartPair::new(pair) {
        Some(parts) if parts.within(margin) => STOP,
        _ => margin,
    };
    Near.walk(pair, [0.0, margin], &mut visit) < 0.0
}

impl<'a> PartPair<'a> {
    /// `None` for two half-spaces.
    #[inline(always)]
    pub fn new(shapes @ [a, b]: [&'a Part<'a>; 2]) -> Option<Self> {
        let plane = |normal: DVec3, own: &Part, shape, swapped| Kind::Plane {
            normal: own.frame.vector(normal),
            origin: own.frame.position,
            shape,
            swapped,
        };
        let kind = match (&*a.geometry, &*b.geometry) {
            (Geometry::HalfSpace(normal), _) => plane(*normal, a, b.placed()?, false),
            (_, Geometry::HalfSpace(normal)) => plane(*normal, b, a.placed()?, true),
            _ => Kind::Convex(ConvexPair::new(a.placed()?, b.placed()?)),
        };
        Some(Self { shapes, kind })
    }

    /// `None` with a half-space.
    #[inline(always)]
    pub fn convex(&self) -> Option<&ConvexPair<'a>> {
        let Kind::Convex(pair) = &self.kind else { return None };
        Some(pair)
    }

    /// Whether their contact is found by an iteration that only approaches it.
    #[inline]
    pub fn is_curved(&self) -> bool {
        self.convex().is_some_and(|pair| pair.a.convex.curved || pair.b.convex.curved)
    }

    /// Whether [`Self::contact`] finds anything.
    pub fn within(&self, margin: f64) -> bool {
        match &self.kind {
            Kind::Convex(_) if is_behind_line(self.shapes) => false,
            Kind::Convex(pair) if margin == 0.0 || !self.shapes.iter().any(|s| s.is_one_sided) => {
                pair.within(margin)
            }
            _ => self.contact(margin).is_some(),
        }
    }

    /// The closest points, if they are within `cutoff`.
    pub fn distance(&self, cutoff: f64) -> Option<ClosestPoints> {
        match &self.kind {
            Kind::Convex(pair) => pair.distance(cutoff),
            _ if self.two_sided_contact(0.0).is_some() => Some(ClosestPoints::TOUCHING),
            _ => self.two_sided_contact(cutoff),
        }
    }

    /// The contact within `margin`. There is no margin behind a one-sided triangle.
    #[inline]
    pub fn contact(&self, margin: f64) -> Option<ClosestPoints> {
        self.two_sided_contact(margin).filter(|found| !self.is_behind(found))
    }

    /// Whether the shapes are apart with one behind a one-sided triangle, or the middle of one is
    /// behind a one-sided segment.
    #[inline]
    pub fn is_behind(&self, nearest: &ClosestPoints) -> bool {
        let is_apart_behind =
            |pair: &ConvexPair| is_backward(self.shapes, nearest.normal) && !pair.within(0.0);
        is_behind_line(self.shapes) || self.convex().is_some_and(is_apart_behind)
    }

    /// The contact from either side, found the quickest way. At the very edge of the margin it may
    /// disagree with [`Self::within`].
    #[inline(always)]
    pub fn rough_contact(&self, margin: f64) -> Option<ClosestPoints> {
        match &self.kind {
            Kind::Convex(pair) => triangle::contact(pair, margin),
            Kind::Plane { .. } => self.two_sided_contact(margin),
        }
    }

    /// The contact as if both parts were two-sided.
    #[inline]
    fn two_sided_contact(&self, margin: f64) -> Option<ClosestPoints> {
        match self.kind {
            Kind::Convex(ref pair) => pair.contact(margin),
            Kind::Plane { normal, origin, shape, swapped } => {
                let lowest = shape.support(-normal) - normal * shape.convex.radius;
                let height = normal.dot(lowest - origin);
                let touch = TOUCH * (shape.scale() + origin.abs().element_sum());
                let distance = height.min(margin);
                let nearest = ClosestPoints { distance, normal, on_a: lowest - normal * height };
                (height <= margin + touch)
                    .then(|| if swapped { nearest.flipped() } else { nearest })
            }
        }
    }

    /// The points of the manifold around the contact `nearest`.
    #[inline]
    pub fn manifold(&self, nearest: &ClosestPoints, margin: f64) -> Points {
        let mut points = Points::NONE;
        let emit = |found: &[ContactPoint]| points = Points::new(found);
        match self.kind {
            Kind::Convex(ref pair) => manifold::between(pair, nearest, margin, emit),
            Kind::Plane { shape, swapped, .. } => {
                manifold::on_plane(shape, swapped, nearest, margin, emit);
            }
        }
        points
    }
}
