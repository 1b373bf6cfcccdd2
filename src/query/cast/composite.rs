//! The first touch of two moving shapes, as the first among their convex parts.

use glam::{DVec3, FloatExt};

use super::time_of_impact::{MovingSubShape, TimeOfImpact, first_touch};
use crate::math::tolerance::{PADDING, SWEEP_SLICE};
use crate::math::{DAabb, Isometry};
use crate::query::convex::pair::ClosestPoints;
use crate::query::internal_edges::InternalEdges;
use crate::shape::{Composite, Geometry, Placed};

/// A piece, and what it is a part of.
#[derive(Clone, Copy)]
struct Branch<'a> {
    piece: MovingSubShape<'a>,
    /// Its index in the outermost shape.
    part: Option<u32>,
    /// The innermost shape that holds it, and that shape's place within the body.
    parent: Option<(&'a Composite, &'a Isometry)>,
}

/// The earliest touch, and the parts that make it.
pub(crate) type Earliest = Option<(TimeOfImpact, [u32; 2])>;

/// The first touch of two whole shapes, from time 0 to 1.
pub(crate) fn earliest(a: MovingSubShape, b: MovingSubShape) -> Earliest {
    let [a, b] = [a, b].map(|piece| Branch { piece, part: None, parent: None });
    let mut best = None;
    walk(a, b, [0.0, 1.0], &mut best);
    best
}

/// Visits the parts that the box `start + t * motion` may touch for a `t` in `0..=limit`, in the
/// shape's own frame. `visit` returns the new limit, or `None` to end the walk.
pub(crate) fn along(
    whole: &Composite,
    start: DAabb,
    motion: DVec3,
    limit: f64,
    mut visit: impl FnMut(u32) -> Option<f64>,
) {
    let (tree, scale) = whole.tree();
    let unscaled = |aabb: DAabb| aabb.scaled(scale.recip());
    let (mut start, mut motion) = (unscaled(start), motion / scale);
    // A mesh scaled far down can put the path beyond single precision. Then every part is visited.
    if start.min.abs().max(start.max.abs()).max(motion.abs()).max_element() > f32::MAX.into() {
        (start, motion) = (unscaled(whole.local_aabb), DVec3::ZERO);
    }
    let up = |limit: f64| (limit as f32).next_up();
    tree.along(start.outward(), motion.as_vec3(), up(limit), |index| visit(index).map_or(-1.0, up));
}

fn walk(a: Branch, b: Branch, [start, end]: [f64; 2], best: &mut Earliest) {
    let until = |best: &Earliest, end: f64| best.map_or(end, |(touch, _)| touch.time.min(end));
    // The larger shape is opened first, so that the smaller one's box culls most of it.
    let (whole, open_a) = match (a.piece.geometry, b.piece.geometry) {
        (Geometry::Composite(_), Geometry::Composite(y)) if a.piece.size() < b.piece.size() => {
            (y, false)
        }
        (Geometry::Composite(whole), _) => (whole, true),
        (_, Geometry::Composite(whole)) => (whole, false),
        _ => {
            if let Some(touch) = first_touch(a.piece, b.piece, [start, until(best, end)]) {
                let touch = b.smoothed(&a, a.smoothed(&b, touch).flipped()).flipped();
                *best = Some((touch, [a, b].map(|branch| branch.part.unwrap_or(0))));
            }
            return;
        }
    };
    let (opened, other) = if open_a { (a, b) } else { (b, a) };

    // A box moves in a straight line, so a curved path is followed in slices.
    let turn = (a.piece.motion.spin.length() + b.piece.motion.spin.length()) * (end - start);
    let slices = (turn / SWEEP_SLICE).ceil().max(1.0);
    for slice in 0..slices as u32 {
        let [from, to] = [slice, slice + 1].map(|k| start.lerp(end, f64::from(k) / slices));
        let remaining = |best: &Earliest| match best {
            Some((touch, _)) if touch.time <= from => None,
            _ => Some((until(best, to) - from) / (to - from).max(f64::MIN_POSITIVE)),
        };
        let Some(limit) = remaining(best) else { return };
        let (aabb, motion) = path(other.piece, opened.piece, whole, [from, to]);
        along(whole, aabb, motion, limit, |index| {
            whole.with_part(index, opened.piece.local, |geometry, local| {
                let part = Branch {
                    piece: MovingSubShape { geometry, local, ..opened.piece },
                    part: opened.part.or(Some(index)),
                    parent: Some((whole, opened.piece.local)),
                };
                let (a, b) = if open_a { (part, b) } else { (a, part) };
                walk(a, b, [from, to], best);
            });
            remaining(best)
        });
    }
}

/// A box in the frame of `whole`, and a move of it, that keep `piece` inside during `times`.
fn path(
    piece: MovingSubShape,
    carrier: MovingSubShape,
    whole: &Composite,
    times: [f64; 2],
) -> (DAabb, DVec3) {
    let aabb = |time: f64| {
        let frame = carrier.frame(time).local(&piece.frame(time));
        match piece.geometry {
            Geometry::Composite(own) => Some(own.local_aabb.placed(&frame)),
            geometry => geometry.aabb(&frame),
        }
    };
    let [Some(first), Some(last)] = times.map(aabb) else { return (whole.local_aabb, DVec3::ZERO) };
    // No point strays further than this from the chord between its first and last place.
    let bend = piece.motion.acceleration(piece.arm(), carrier.motion, None, times);
    let sag = bend * (times[1] - times[0]).powi(2) / 8.0;
    let padding = PADDING * (whole.extent.reach + piece.geometry.extent().reach);
    let aabb = DAabb::around(first.center(), first.half().max(last.half()));
    (aabb.grown(sag + padding), last.center() - first.center())
}

impl Branch<'_> {
    /// The touch from this piece to `other`, with a normal that came from a seam put right.
    fn smoothed(&self, other: &Branch, touch: TimeOfImpact) -> TimeOfImpact {
        let normal = || {
            let (whole, local) = self.parent?;
            let surface = whole.surface()?;
            let (Geometry::Convex(own), Geometry::Convex(convex)) =
                (self.piece.geometry, other.piece.geometry)
            else {
                return None;
            };
            let frame = &self.piece.motion.at(touch.time).outer(local);
            let own = Placed { convex: own, frame: &self.piece.frame(touch.time) };
            let other = Placed { convex, frame: &other.piece.frame(touch.time) };
            InternalEdges::new(surface, whole, frame).normal(own, other, &touch.nearest)
        };
        let normal = normal().unwrap_or(touch.nearest.normal);
        TimeOfImpact { nearest: ClosestPoints { normal, ..touch.nearest }, ..touch }
    }
}
