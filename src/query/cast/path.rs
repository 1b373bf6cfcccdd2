//! The search for the parts of two moving shapes that may meet.

use glam::{DVec3, FloatExt};

use crate::math::tolerance::SWEEP_SLICE;
use crate::math::{DAabb, Isometry};
use crate::query::motion::Motion;
use crate::query::parts::Part;
use crate::query::time_of_impact::MovingPart;
use crate::query::walk::{Search, Span, VisitPart};
use crate::shape::{Composite, Geometry, Probe};

/// The motions of two bodies. In this search a span is of times, and a part's frame is within its
/// body.
pub(super) struct Paths {
    pub motions: [Motion; 2],
    /// The gap at which they count as touching.
    pub skin: f64,
}

impl Paths {
    #[inline(always)]
    pub fn moving<'s>(&'s self, pair: [&'s Part; 2]) -> [MovingPart<'s>; 2] {
        let moving = |side: usize| MovingPart {
            geometry: &pair[side].geometry,
            local: &pair[side].frame,
            motion: &self.motions[side],
        };
        [moving(0), moving(1)]
    }

    pub fn is_straight(&self) -> bool {
        self.motions.iter().all(|motion| motion.spin == DVec3::ZERO)
    }
}

impl Search for Paths {
    fn parts<'a>(
        &self,
        whole: &'a Composite,
        pair: [&Part<'a>; 2],
        side: usize,
        [start, mut limit]: Span,
        visit: &mut VisitPart<'_, 'a>,
    ) {
        // A probe moves in a straight line, so a curved path is followed in slices.
        let moving = self.moving(pair);
        let end = limit;
        let turn = (self.motions[0].spin.length() + self.motions[1].spin.length()) * (end - start);
        let slices = (turn / SWEEP_SLICE).ceil().max(1.0);
        for slice in 0..slices as u32 {
            let [from, to] = [slice, slice + 1].map(|k| start.lerp(end, f64::from(k) / slices));
            if limit < from {
                return;
            }
            let share = |limit: f64| (limit.min(to) - from) / (to - from).max(f64::MIN_POSITIVE);
            let (probe, motion) = probe(moving[1 - side], moving[side], whole, [from, to]);
            let probe = probe.grown(self.skin);
            whole.along(&probe, motion, share(limit), &mut |part, index, soonest| {
                let until = limit.min(to);
                let span = [from.lerp(to, soonest).min(until), until];
                limit = limit.min(visit(part, index, span));
                share(limit)
            });
        }
    }
}

/// A volume in the frame of `whole`, and a move of it, that keep `shape` inside during `times`.
#[inline]
fn probe(shape: MovingPart, carrier: MovingPart, whole: &Composite, times: Span) -> (Probe, DVec3) {
    let frame = |time: f64| carrier.frame(time).local(&shape.frame(time));
    let first = frame(times[0]);
    if shape.motion.spin == DVec3::ZERO && carrier.motion.spin == DVec3::ZERO {
        let shift = (shape.motion.velocity - carrier.motion.velocity) * (times[1] - times[0]);
        let shift = carrier.frame(times[0]).local_vector(shift);
        return (
            Probe::around(shape.geometry, &first, whole),
            effective_shift(shape.geometry, &first, shift),
        );
    }
    // No point strays further than this from the chord between its first and last place.
    let sag = |shape: MovingPart, carrier: MovingPart| {
        shape.acceleration(carrier.motion, None, times) * (times[1] - times[0]).powi(2) / 8.0
    };
    let last = frame(times[1]);
    if let Geometry::HalfSpace(outward) = *shape.geometry {
        let [from, to] = [first, last].map(|frame| frame.vector(outward));
        let center = whole.extent.center;
        let slack = from.distance(to) * whole.extent.size + sag(carrier, shape);
        let rise = from.dot(center - first.position) - to.dot(center - last.position);
        return (Probe::behind(from, from.dot(first.position) + slack, whole), from * rise);
    }
    let [first, last] =
        [first, last].map(|frame| Probe::around(shape.geometry, &frame, whole).aabb);
    let aabb = DAabb::around(first.center(), first.half().max(last.half()));
    let probe = Probe::oriented(aabb, &Isometry::IDENTITY).grown(sag(shape, carrier));
    (probe, last.center() - first.center())
}

/// As much of a shift as changes a shape: for a half-space, that along its normal.
fn effective_shift(geometry: &Geometry, frame: &Isometry, shift: DVec3) -> DVec3 {
    match *geometry {
        Geometry::HalfSpace(outward) => shift.project_onto_normalized(frame.vector(outward)),
        _ => shift,
    }
}
