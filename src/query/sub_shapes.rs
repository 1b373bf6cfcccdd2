//! Queries on any two shapes, as queries on their convex parts and half-spaces.

use glam::DVec3;

use super::convex::pair::{ClosestPoints, ConvexPair};
use super::internal_edges::InternalEdges;
use super::manifold;
use super::manifold::ContactPoint;
use crate::math::tolerance::{PADDING, PADDING_CUSTOM, TOUCH};
use crate::math::{DAabb, Isometry};
use crate::shape::{Composite, Geometry, Placed};

/// A shape, or a part of one, in the coordinates of a query.
#[derive(Clone, Copy)]
pub(crate) struct SubShape<'a> {
    geometry: &'a Geometry,
    frame: &'a Isometry,
    /// Its index in the outermost shape.
    part: Option<u32>,
    seams: Option<InternalEdges<'a>>,
}

impl<'a> SubShape<'a> {
    pub fn whole(geometry: &'a Geometry, frame: &'a Isometry) -> Self {
        Self { geometry, frame, part: None, seams: None }
    }

    fn placed(&self) -> Option<Placed<'a>> {
        let Geometry::Convex(convex) = self.geometry else { return None };
        Some(Placed { convex, frame: self.frame })
    }

    /// A box in the frame of `whole` that holds all of this piece within `limit` of it.
    fn aabb_in(&self, whole: &Composite, frame: &Isometry, limit: f64) -> DAabb {
        let local = frame.local(self.frame);
        let slack = PADDING * (whole.extent.reach + local.position.abs().element_sum());
        match self.geometry {
            Geometry::Convex(convex) => {
                let share = if convex.is_custom() { PADDING_CUSTOM } else { PADDING };
                convex.aabb(&local).grown(slack + share * convex.extent.reach)
            }
            Geometry::Composite(own) => {
                own.local_aabb.placed(&local).grown(slack + PADDING_CUSTOM * own.extent.reach)
            }
            Geometry::HalfSpace(normal) => {
                // The plane cuts the box short where it crosses the edges from the lowest corner.
                let (normal, aabb) = (local.vector(*normal), whole.local_aabb.grown(slack));
                let lowest = aabb.center() - aabb.half().copysign(normal);
                let room = (limit + slack - normal.dot(lowest - local.position)).max(0.0);
                let runs = (room / normal.abs()).min(aabb.half() * 2.0);
                DAabb::of([lowest, lowest + runs.copysign(normal)])
            }
        }
    }
}

/// Two pieces that have no parts.
enum Leaves<'a> {
    Convex(ConvexPair<'a>),
    /// `swapped` says that the half-space is b.
    Plane {
        normal: DVec3,
        origin: DVec3,
        shape: Placed<'a>,
        swapped: bool,
    },
}

impl<'a> Leaves<'a> {
    /// `None` for two half-spaces.
    fn new(a: &SubShape<'a>, b: &SubShape<'a>) -> Option<Self> {
        let plane = |normal: DVec3, frame: &Isometry, shape, swapped| Self::Plane {
            normal: frame.vector(normal),
            origin: frame.position,
            shape,
            swapped,
        };
        Some(match (a.geometry, b.geometry) {
            (Geometry::HalfSpace(normal), _) => plane(*normal, a.frame, b.placed()?, false),
            (_, Geometry::HalfSpace(normal)) => plane(*normal, b.frame, a.placed()?, true),
            _ => Self::Convex(ConvexPair::new(a.placed()?, b.placed()?)),
        })
    }

    fn within(&self, margin: f64) -> bool {
        match self {
            Self::Convex(pair) => pair.within(margin),
            Self::Plane { .. } => self.contact(margin).is_some(),
        }
    }

    fn distance(&self, cutoff: f64) -> Option<ClosestPoints> {
        match self {
            Self::Convex(pair) => pair.distance(cutoff),
            Self::Plane { .. } if self.within(0.0) => Some(ClosestPoints::TOUCHING),
            Self::Plane { .. } => self.contact(cutoff),
        }
    }

    fn contact(&self, margin: f64) -> Option<ClosestPoints> {
        match *self {
            Self::Convex(ref pair) => pair.contact(margin),
            Self::Plane { normal, origin, shape, swapped } => {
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

    fn manifold(&self, nearest: &ClosestPoints, margin: f64, emit: impl FnOnce(&[ContactPoint])) {
        match *self {
            Self::Convex(ref pair) => manifold::between(pair, nearest, margin, emit),
            Self::Plane { shape, swapped, .. } => {
                manifold::on_plane(shape, swapped, nearest, margin, emit);
            }
        }
    }
}

/// Takes two pieces and returns how near the next ones must be, or [`STOP`].
type Visit<'v> = dyn FnMut(&SubShape, &SubShape, &Leaves) -> f64 + 'v;

const STOP: f64 = -1.0;

/// Visits every pair of leaves that may be within the limit, and returns the last limit.
fn walk(a: &SubShape, b: &SubShape, mut limit: f64, visit: &mut Visit) -> f64 {
    // The larger shape is opened first, so that the smaller one's box culls most of it.
    let (whole, open_a) = match (a.geometry, b.geometry) {
        (Geometry::Composite(x), Geometry::Composite(y)) if x.extent.size < y.extent.size => {
            (y, false)
        }
        (Geometry::Composite(whole), _) => (whole, true),
        (_, Geometry::Composite(whole)) => (whole, false),
        _ => return Leaves::new(a, b).map_or(limit, |leaves| visit(a, b, &leaves)),
    };
    let (opened, other) = if open_a { (a, b) } else { (b, a) };
    whole.near(other.aabb_in(whole, opened.frame, limit), limit, |index| {
        limit = whole.with_part(index, opened.frame, |geometry, frame| {
            let seams =
                whole.surface().map(|surface| InternalEdges::new(surface, whole, opened.frame));
            let piece = SubShape { geometry, frame, part: opened.part.or(Some(index)), seams };
            if open_a { walk(&piece, b, limit, visit) } else { walk(a, &piece, limit, visit) }
        });
        limit
    });
    limit
}

pub(crate) fn within(a: SubShape, b: SubShape, margin: f64) -> bool {
    walk(&a, &b, margin, &mut |_, _, leaves| if leaves.within(margin) { STOP } else { margin })
        < 0.0
}

/// `None` for two half-spaces.
pub(crate) fn distance(a: SubShape, b: SubShape) -> Option<ClosestPoints> {
    let (mut best, mut cutoff) = (None, f64::INFINITY);
    walk(&a, &b, cutoff, &mut |_, _, leaves| {
        if let Some(found) = leaves.distance(cutoff) {
            (best, cutoff) = (Some(found), found.distance);
        }
        if cutoff > 0.0 { cutoff } else { STOP }
    });
    best
}

/// Takes a manifold's normal, parts and points.
pub(crate) type Emit<'e> = dyn FnMut(DVec3, [u32; 2], &[ContactPoint]) + 'e;

/// The deepest contact and its parts, the lowest of them in a tie. It is the same with or without
/// `manifolds`, which is given every contact's.
pub(crate) fn contact(
    a: SubShape,
    b: SubShape,
    margin: f64,
    mut manifolds: Option<&mut Emit>,
) -> Option<(ClosestPoints, [u32; 2])> {
    let mut best: Option<(ClosestPoints, [u32; 2])> = None;
    walk(&a, &b, margin, &mut |a, b, leaves| {
        if let Some(found) = leaves.contact(margin) {
            let parts = [a.part.unwrap_or(0), b.part.unwrap_or(0)];
            let deepest =
                best.is_none_or(|(best, at)| (found.distance, parts) < (best.distance, at));
            if deepest || manifolds.is_some() {
                let found = smoothed(a, b, found);
                if let Some(emit) = &mut manifolds {
                    leaves.manifold(&found, margin, |spots| emit(found.normal, parts, spots));
                }
                if deepest {
                    best = Some((found, parts));
                }
            }
        }
        best.filter(|_| manifolds.is_none()).map_or(margin, |(best, _)| best.distance.max(0.0))
    });
    best
}

/// The contact with any normal that came from a seam put right.
fn smoothed(a: &SubShape, b: &SubShape, mut contact: ClosestPoints) -> ClosestPoints {
    let (Some(shape_a), Some(shape_b)) = (a.placed(), b.placed()) else { return contact };
    if let Some(normal) = a.seams.and_then(|seams| seams.normal(shape_a, shape_b, &contact)) {
        contact.normal = normal;
    }
    let flipped = contact.flipped();
    match b.seams.and_then(|seams| seams.normal(shape_b, shape_a, &flipped)) {
        Some(normal) => ClosestPoints { normal, ..flipped }.flipped(),
        None => contact,
    }
}
