//! The kernel for two boxes in 3D.

mod patch;

use self::patch::Faces;
use super::kernel::Kernel;
use super::output::Block;
use super::pair::Pairs;
use crate::math::{Lanes, Vector, Wide2, Wide3};
use crate::query::convex::pair::WideContact;
use crate::query::convex::sat_boxes::BoxPair;
use crate::query::manifold::reduce::{self, Candidate};

pub(super) struct Boxes;

impl Kernel for Boxes {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        let zero = pairs.zero;
        let axes = pairs.a.axes();
        let boxes = BoxPair {
            half_a: pairs.a.half(),
            half_b: pairs.b.half(),
            axes_b: axes.local_axes(&pairs.b.axes()),
            offset: axes.local(pairs.offset),
        };
        let face_gaps = boxes.face_gaps();
        if !block.any::<L>(pairs.may_touch(face_gaps.widest)) {
            return;
        }
        let widest = boxes.widest(face_gaps, pairs.tolerance(), pairs.scale);
        let gap = widest.gap;
        let near = pairs.may_touch(widest.least);
        let is_apart = gap.above(zero) | widest.edges_part;
        let normal = axes.vector(widest.normal);
        let has_witness = widest.miss.at_most(pairs.tolerance());
        // A witness that misses each box by little is near a point of each.
        let mut upper_bound = L::select(is_apart, gap.max(pairs.touch) + widest.miss * 4.0, gap);
        let mut contact = WideContact { distance: gap, on_a: axes.vector(widest.on_a) };
        let needs_patch = if block.wants_manifolds() { near } else { near & !has_witness };
        if !block.any::<L>(needs_patch) {
            if block.decide(pairs, [widest.least, upper_bound], has_witness) {
                block.contact(pairs, normal, contact);
            }
            return;
        }

        let faces = Faces::new(&boxes, widest.normal, pairs);
        let buffer = &mut [Candidate { at: Wide2::splat(zero), tag: zero, weight: zero }; _];
        let corners = faces.corners(buffer);
        let face_axes = faces.a.axis.last_of_axes(&axes);
        let mut on_face = faces.a.axis.last(widest.on_a);
        let mut is_sound = has_witness;
        if block.any::<L>(near & !has_witness) {
            // Parallel faces or edges tie, and the corner that set the gap is beside the patch.
            let (deepest, distance) = faces.deepest(corners);
            on_face = Wide3::select(has_witness, on_face, deepest);
            contact.on_a = Wide3::select(has_witness, contact.on_a, face_axes.vector(deepest));
            upper_bound =
                L::select(is_apart & !has_witness, distance.max(gap).max(pairs.touch), upper_bound);
            is_sound = has_witness | distance.at_most(gap + faces.limits.slack);
        }
        if block.decide(pairs, [widest.least, upper_bound], is_sound)
            && block.contact(pairs, normal, contact)
        {
            let contact = WideContact { distance: gap, on_a: on_face };
            let mut points =
                reduce::with_deepest(faces.reduce(corners, pairs), &contact, &faces.limits);
            for point in &mut points {
                point.on_a = face_axes.vector(point.on_a);
            }
            block.manifold::<L, 4>(pairs, normal, &points);
        }
    }
}
