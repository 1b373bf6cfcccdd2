//! The kernel for a box and a capsule. A rectangle is a box too deep to be left by its ends.

use super::kernel::Kernel;
use super::output::Block;
use super::pair::Pairs;
use super::round::ends_or_lone;
use crate::math::tolerance::{ALONGSIDE, ROUNDING};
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
        let (axes, mut half) = (pairs.a.axes(), pairs.a.half());
        if V::DIM == 2 {
            half.z = pairs.scale * RECTANGLE_DEPTH;
        }
        let (axes_b, offset) = (pairs.b.axes(), axes.local(pairs.offset));
        let capsule = pairs.b.capsule(offset, axes.local(axes_b.y));
        let faces = (offset.abs() - half - capsule.axis.abs() * capsule.half_height).max_element();
        if !block.any::<L>(pairs.may_touch(faces - capsule.radius)) {
            return;
        }
        let on_b = offset
            + capsule.axis * segment_nearest_box(offset, capsule.axis, capsule.half_height, half);
        let mut on_a = on_b.limited(half);
        let (mut gap, mut normal) = (on_b - on_a).length_and_direction();
        let mut is_sound = gap.above(pairs.touch);
        let (least, is_deep) = (gap - capsule.radius, !is_sound);
        if block.any::<L>(is_deep) {
            let half_b = Wide3::new(pairs.zero, capsule.half_height, pairs.zero);
            let boxes = BoxPair { half_a: half, half_b, axes_b: axes.local_axes(&axes_b), offset };
            let widest = boxes.widest(boxes.face_gaps(), pairs.tolerance(), pairs.scale);
            gap = L::select(is_deep, widest.gap, gap);
            normal = Wide3::select(is_deep, widest.normal, normal);
            on_a = Wide3::select(is_deep, widest.on_a, on_a);
            is_sound = is_sound | widest.miss.at_most(pairs.tolerance());
        }
        let (distance, world_normal) = (gap - capsule.radius, axes.vector(normal));
        let contact = WideContact { distance, on_a: axes.vector(on_a) };
        if !block.decide(pairs, [least, least.max(distance)], is_sound)
            || !block.contact(pairs, world_normal, contact)
        {
            return;
        }
        let (is_steep, id) = (capsule.is_steep(normal), pairs.b.end_id(&capsule, -normal));
        if !block.any::<L>(!is_steep) {
            let point = WidePoint { id, ..WidePoint::deepest(&contact) };
            return block.manifold::<L, 1>(pairs, world_normal, &[point]);
        }
        let (face, limits) =
            (BoxFace::new(half, normal, pairs.scale * (16.0 * ROUNDING)), pairs.limits());
        let (mut ends, axes) =
            (lying(&capsule, &face, &limits, pairs), face.axis.last_of_axes(&axes));
        for end in &mut ends {
            end.on_a = axes.vector(end.on_a);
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
    let (normal, end) = (face.normal, capsule.half_height);
    let (middle, axis) = (face.project_point(capsule.center), face.project_vector(capsule.axis));
    let (center, own_axis) = (face.axis.last(capsule.center), face.axis.last(capsule.axis));
    let capsule = Capsule { center, axis: own_axis, ..*capsule };
    let (segment, stretch) =
        (pairs.b.edge(&capsule), face.clip(middle.xy(), BoxFace::inverse(axis.xy())));
    let (enter, leave) = (stretch.enter.max(-end), stretch.leave.min(end));
    let mut ends = [WidePoint { on_a: middle, distance: end, id: end }; 2];
    for (k, (along, cut_off)) in
        [(enter, enter + end), (leave, end - leave)].into_iter().enumerate()
    {
        let point = middle + axis * along;
        let (nearest, reach) = (face.nearest(point.xy()), limits.corner_reach);
        let crossing = crossing_id(nearest.edge, end.splat(1.0));
        let id = L::select(
            nearest.squared.at_most(reach * reach),
            pairs.a.corner_id(nearest.vertex),
            crossing,
        );
        let id = L::select(cut_off.at_most(reach), segment.ids[k], id + k as f64);
        let on_a = point.xy().extend(face.level);
        ends[k] = WidePoint { on_a, distance: point.z, id }.only_if(enter.at_most(leave));
    }
    // Along the rim of a face that is turned away, the least noise would clip the segment off.
    let is_turned = normal.z.abs().at_most(end.splat(1.0 - ALONGSIDE * ALONGSIDE / 2.0));
    if V::DIM == 3 && L::any(is_turned) {
        let (corner, at_x) =
            (face.half.copysign(normal.xy()), normal.x.abs().above(normal.y.abs()));
        let mut rim = Edge { ends: segment.ends, ids: segment.ids };
        for (k, sign) in [-1.0, 1.0].into_iter().enumerate() {
            let (x, y) = (
                Wide2::new(corner.x, face.half.y * sign),
                Wide2::new(face.half.x * sign, corner.y),
            );
            let at = Wide2::select(at_x, x, y);
            (rim.ends[k], rim.ids[k]) =
                (at.extend(face.level), pairs.a.corner_id(face.nearest(at).vertex));
        }
        let [p, q] = alongside(rim, segment, normal, capsule.radius, limits);
        let is_along = is_turned & p.is_present() & q.is_present();
        ends = [WidePoint::select(is_along, p, ends[0]), WidePoint::select(is_along, q, ends[1])];
    }
    for end in &mut ends {
        let distance = end.distance - capsule.skin(end.on_a + normal * end.distance, -normal);
        *end = WidePoint { distance, ..*end }.only_if(end.is_present());
    }
    ends
}
