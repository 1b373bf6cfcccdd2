//! The kernel for a box and a capsule. In 2D the box is so deep that no way out leads along z.

use super::kernel::Kernel;
use super::output::Block;
use super::pair::Pairs;
use super::round::ends_or_lone;
use crate::math::tolerance::{CLIP_ROUNDING, SQUARE_ON};
use crate::math::{Lanes, Vector, Wide2, Wide3};
use crate::query::convex::closed_form::segment_nearest_box;
use crate::query::convex::pair::WideContact;
use crate::query::convex::sat_boxes::{BoxPair, RECTANGLE_DEPTH};
use crate::query::manifold::box_face::{BoxFace, crossing_id};
use crate::query::manifold::edges::{Capsule, Edge, alongside};
use crate::query::manifold::reduce;
use crate::query::manifold::{Limits, WidePoint};

pub(super) struct BoxCapsule;

impl Kernel for BoxCapsule {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        // All is in the box's frame until it is recorded.
        let axes = pairs.a.axes();
        let mut half = pairs.a.half();
        if V::DIM == 2 {
            half.z = pairs.scale * RECTANGLE_DEPTH;
        }
        let axes_b = pairs.b.axes();
        let offset = axes.local(pairs.offset);
        let capsule = pairs.b.capsule(offset, axes.local(axes_b.y));
        let face_gap =
            (offset.abs() - half - capsule.axis.abs() * capsule.half_height).max_element();
        if !block.any::<L>(pairs.may_touch(face_gap - capsule.radius)) {
            return;
        }
        let on_b = offset
            + capsule.axis * segment_nearest_box(offset, capsule.axis, capsule.half_height, half);
        let mut on_a = on_b.limited(half);
        let (mut gap, mut normal) = (on_b - on_a).length_and_direction();
        let mut is_sound = gap.above(pairs.touch);
        let lower_bound = gap - capsule.radius;
        let is_deep = !is_sound;
        if block.any::<L>(is_deep) {
            // A segment that reaches the box is treated as a box with no width.
            let half_b = Wide3::new(pairs.zero, capsule.half_height, pairs.zero);
            let boxes = BoxPair { half_a: half, half_b, axes_b: axes.local_axes(&axes_b), offset };
            let widest = boxes.widest(boxes.face_gaps(), pairs.tolerance(), pairs.scale);
            gap = L::select(is_deep, widest.gap, gap);
            normal = Wide3::select(is_deep, widest.normal, normal);
            on_a = Wide3::select(is_deep, widest.on_a, on_a);
            is_sound = is_sound | widest.miss.at_most(pairs.tolerance());
        }
        let distance = gap - capsule.radius;
        let world_normal = axes.vector(normal);
        let contact = WideContact { distance, on_a: axes.vector(on_a) };
        if !block.decide(pairs, [lower_bound, lower_bound.max(distance)], is_sound)
            || !block.contact(pairs, world_normal, contact)
        {
            return;
        }
        let is_steep = capsule.is_steep(normal);
        let id = pairs.b.end_id(&capsule, -normal);
        if !block.any::<L>(!is_steep) {
            let point = WidePoint { id, ..WidePoint::deepest(&contact) };
            return block.manifold::<L, 1>(pairs, world_normal, &[point]);
        }
        let face = BoxFace::new(half, normal, pairs.scale * CLIP_ROUNDING);
        let limits = pairs.limits();
        let mut ends = lying(&capsule, &face, &limits, pairs);
        let face_axes = face.axis.last_of_axes(&axes);
        for end in &mut ends {
            end.on_a = face_axes.vector(end.on_a);
        }
        let ends = ends_or_lone(ends, is_steep, &contact, id);
        block.line(pairs, world_normal, reduce::line(ends, &contact, &limits, V::DIM == 2));
    }
}

/// The ends of the line on which a capsule lies, in the face's coordinates.
#[inline(always)]
fn lying<L: Lanes, V: Vector>(
    capsule: &Capsule<L>,
    face: &BoxFace<L>,
    limits: &Limits<L>,
    pairs: &Pairs<L, V>,
) -> [WidePoint<L>; 2] {
    let normal = face.normal;
    let in_face = Capsule {
        center: face.axis.last(capsule.center),
        axis: face.axis.last(capsule.axis),
        ..*capsule
    };
    let segment = pairs.b.edge(&in_face);
    let mut ends = clipped(capsule, segment.ids, face, limits, pairs);
    // Along the rim of a face that is turned away, the least noise would clip the segment off.
    let is_turned = normal.z.abs().at_most(pairs.zero.splat(SQUARE_ON));
    if V::DIM == 3 && L::any(is_turned) {
        let [p, q] = alongside(rim(face, pairs), segment, normal, capsule.radius, limits);
        let is_along = is_turned & p.is_present() & q.is_present();
        ends = [WidePoint::select(is_along, p, ends[0]), WidePoint::select(is_along, q, ends[1])];
    }
    for end in &mut ends {
        let distance = end.distance - in_face.skin(end.on_a + normal * end.distance, -normal);
        *end = WidePoint { distance, ..*end }.only_if(end.is_present());
    }
    ends
}

/// The ends of the stretch of a capsule's segment that is over the face. The segment's own have
/// `ids`.
#[inline(always)]
fn clipped<L: Lanes, V: Vector>(
    capsule: &Capsule<L>,
    ids: [L; 2],
    face: &BoxFace<L>,
    limits: &Limits<L>,
    pairs: &Pairs<L, V>,
) -> [WidePoint<L>; 2] {
    let half = capsule.half_height;
    let reach = limits.corner_reach;
    let middle = face.project_point(capsule.center);
    let axis = face.project_vector(capsule.axis);
    let stretch = face.clip(middle.xy(), BoxFace::inverse(axis.xy()));
    let enter = stretch.enter.max(-half);
    let leave = stretch.leave.min(half);
    let mut ends = [WidePoint { on_a: middle, distance: half, id: half }; 2];
    for (k, (along, cut_off)) in
        [(enter, enter + half), (leave, half - leave)].into_iter().enumerate()
    {
        let point = middle + axis * along;
        // The point is named after the segment's end, or else a corner, or else the edge that cuts
        // it.
        let nearest = face.nearest(point.xy());
        let crossing = crossing_id(nearest.edge, half.splat(1.0));
        let is_near_corner = nearest.squared.at_most(reach * reach);
        let id = L::select(is_near_corner, pairs.a.corner_id(nearest.vertex), crossing);
        let id = L::select(cut_off.at_most(reach), ids[k], id + k as f64);
        let on_a = point.xy().extend(face.level);
        ends[k] = WidePoint { on_a, distance: point.z, id }.only_if(enter.at_most(leave));
    }
    ends
}

/// The edge of the face that is farthest along its contact's normal.
#[inline(always)]
fn rim<L: Lanes, V: Vector>(face: &BoxFace<L>, pairs: &Pairs<L, V>) -> Edge<L> {
    let corner = face.half.copysign(face.normal.xy());
    let at_x = face.normal.x.abs().above(face.normal.y.abs());
    let mut rim = Edge { ends: [Wide3::splat(pairs.zero); 2], ids: [pairs.zero; 2] };
    for (k, sign) in [-1.0, 1.0].into_iter().enumerate() {
        let end_at_x = Wide2::new(corner.x, face.half.y * sign);
        let end_at_y = Wide2::new(face.half.x * sign, corner.y);
        let end = Wide2::select(at_x, end_at_x, end_at_y);
        rim.ends[k] = end.extend(face.level);
        rim.ids[k] = pairs.a.corner_id(face.nearest(end).vertex);
    }
    rim
}
