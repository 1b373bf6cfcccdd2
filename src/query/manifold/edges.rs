//! Patches that are lines: two edges that lie along each other, either of which may be a capsule's.

use super::{Limits, WidePoint};
use crate::math::tolerance::{ALONGSIDE, CAPSULE_SLOPE};
use crate::math::{Lanes, Wide3};

/// A segment, with the ids of its ends.
#[derive(Clone, Copy)]
pub(crate) struct Edge<L> {
    pub ends: [Wide3<L>; 2],
    pub ids: [L; 2],
}

impl<L: Lanes> Edge<L> {
    #[inline(always)]
    pub fn along(&self) -> Wide3<L> {
        self.ends[1] - self.ends[0]
    }

    #[inline(always)]
    pub fn reversed_if(self, mask: L::Mask) -> Self {
        let Self { ends: [p, q], ids: [j, k] } = self;
        Self {
            ends: [Wide3::select(mask, q, p), Wide3::select(mask, p, q)],
            ids: [L::select(mask, k, j), L::select(mask, j, k)],
        }
    }
}

/// An edge as it is seen along some direction. Its ends are in ascending order.
struct Interval<L> {
    ends: [L; 2],
    ids: [L; 2],
}

/// An end of the stretch that two intervals share.
#[derive(Clone, Copy)]
struct SharedEnd<L> {
    /// How far it is from the start of each interval, as a share of that.
    shares: [L; 2],
    id: L,
}

impl<L: Lanes> SharedEnd<L> {
    /// The point at this end of two sides in 2D, which run along x and have z as their normal.
    #[inline(always)]
    fn between(self, a: Edge<L>, b: Edge<L>) -> WidePoint<L> {
        let on_a = a.ends[0] + a.along() * self.shares[0];
        let distance = b.ends[0].z + b.along().z * self.shares[1] - on_a.z;
        WidePoint { on_a: Wide3::new(on_a.x, distance.splat(0.0), on_a.z), distance, id: self.id }
    }
}

/// The ends of the stretch that two ascending intervals share, and whether there is one. An end has
/// the id of the first interval's if that is near.
#[inline(always)]
fn shared_stretch<L: Lanes>(
    Interval { ends: a, ids: ids_a }: Interval<L>,
    Interval { ends: b, ids: ids_b }: Interval<L>,
    limits: &Limits<L>,
) -> ([SharedEnd<L>; 2], L::Mask) {
    let reach = limits.corner_reach;
    let zero = reach.splat(0.0);
    let one = reach.splat(1.0);
    let min_length = reach.splat(1e-150);
    let low = a[0].max(b[0]);
    let high = a[1].min(b[1]);
    let per_a = (a[1] - a[0]).max(min_length).recip();
    let per_b = (b[1] - b[0]).max(min_length).recip();
    let start = SharedEnd {
        shares: [((low - a[0]) * per_a).min(one), ((low - b[0]) * per_b).min(one)],
        id: L::select((low - a[0]).at_most(reach), ids_a[0], ids_b[0]),
    };
    let end = SharedEnd {
        shares: [(one - (a[1] - high) * per_a).max(zero), (one - (b[1] - high) * per_b).max(zero)],
        id: L::select((a[1] - high).at_most(reach), ids_a[1], ids_b[1]),
    };
    ([start, end], low.at_most(high + limits.slack))
}

/// The ends of the stretch where two sides face each other in 2D. They run along x, and the normal
/// is z.
#[inline(always)]
pub(crate) fn facing<L: Lanes>(a: Edge<L>, b: Edge<L>, limits: &Limits<L>) -> [WidePoint<L>; 2] {
    let ([start, end], meet) = shared_stretch(
        Interval { ends: [a.ends[0].x, a.ends[1].x], ids: a.ids },
        Interval { ends: [b.ends[0].x, b.ends[1].x], ids: b.ids },
        limits,
    );
    [start.between(a, b).only_if(meet), end.between(a, b).only_if(meet)]
}

/// The ends of the stretch where two edges lie along each other, as seen along `normal`. The second
/// is the crest of a round side of this `radius`, which may be 0.
#[inline(always)]
pub(crate) fn alongside<L: Lanes>(
    a: Edge<L>,
    b: Edge<L>,
    normal: Wide3<L>,
    radius: L,
    limits: &Limits<L>,
) -> [WidePoint<L>; 2] {
    let zero = radius.splat(0.0);
    let slack = limits.slack;
    let across_a = normal.cross(a.along());
    let across_b = normal.cross(b.along());
    let cosine = across_a.dot(across_b);
    let sine = across_a.cross(across_b).dot(normal);
    let parallel = sine.abs().below(cosine.abs() * ALONGSIDE);
    let mut points = [WidePoint { on_a: a.ends[0], distance: zero, id: zero }.only_if(parallel); 2];
    if !L::any(parallel) {
        return points;
    }
    let b = b.reversed_if(cosine.below(zero));
    let across = across_a * across_a.length_squared().sqrt().recip();
    let tangent = across.cross(normal);
    let (ends, meet) = shared_stretch(
        Interval { ends: [tangent.dot(a.ends[0]), tangent.dot(a.ends[1])], ids: a.ids },
        Interval { ends: [tangent.dot(b.ends[0]), tangent.dot(b.ends[1])], ids: b.ids },
        limits,
    );
    for (point, SharedEnd { shares, id }) in points.iter_mut().zip(ends) {
        let on_a = a.ends[0] + a.along() * shares[0];
        let to_b = b.ends[0] + b.along() * shares[1] - on_a;
        let aside = across.dot(to_b);
        // How far the round side has curved away from its crest there.
        let sag = radius - (radius * radius - aside * aside).max(zero).sqrt();
        // That formula is for a level side, so it is exact enough only if b slopes little.
        let is_exact = (sag * normal.dot(b.along())).abs().at_most(slack * tangent.dot(b.along()));
        let is_under_b =
            aside.abs().at_most(slack) | (sag.below(radius * (1.0 - CAPSULE_SLOPE)) & is_exact);
        let distance = normal.dot(to_b) + sag;
        *point = WidePoint { on_a, distance, id }.only_if(parallel & meet & is_under_b);
    }
    points
}

/// Everything within `radius` of a segment.
#[derive(Clone, Copy)]
pub(crate) struct Capsule<L> {
    pub center: Wide3<L>,
    pub axis: Wide3<L>,
    pub half_height: L,
    pub radius: L,
}

impl<L: Lanes> Capsule<L> {
    /// Whether it slopes so much that it meets something along `direction` with one end alone.
    #[inline(always)]
    pub fn is_steep(&self, direction: Wide3<L>) -> L::Mask {
        let cosine = self.axis.dot(direction);
        (cosine * cosine).above(cosine.splat(1.0 - CAPSULE_SLOPE * CAPSULE_SLOPE))
    }

    /// How far the surface is from a point of the segment along `direction`, if that is not steep.
    #[inline(always)]
    pub fn skin(&self, point: Wide3<L>, direction: Wide3<L>) -> L {
        let cosine = self.axis.dot(direction);
        let radius = self.radius;
        let to_end = self.half_height - self.axis.dot(point - self.center) * cosine.sign();
        let sine_squared = cosine.splat(1.0) - cosine * cosine;
        let aside = to_end * to_end * sine_squared;
        let in_cap = aside.at_most(radius * radius * cosine * cosine);
        let root = L::select(in_cap, radius * radius - aside, sine_squared).sqrt();
        L::select(in_cap, to_end * cosine.abs() + root, radius / root)
    }
}
