//! Clips the body and each triangle to each other, as seen along their contact's normal.
//!
//! The points are those that `manifold/patch.rs` finds, and have the same ids.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::bare::{Body, Touch};
use super::scene::Scene;
use super::triangle::{Plane, Triangle};
use crate::math::tolerance::{ALONGSIDE, EDGE_ON, FLUSH};
use crate::math::{AxisChoice, Lanes, Wide3};
use crate::query::manifold::box_face::{BoxFace, crossing_id};
use crate::query::manifold::edges::{Capsule, Edge, alongside};
use crate::query::manifold::{CORNER_STRIDE, DEEPEST, EDGE_STRIDE, Limits, WidePoint, corner_id};
use crate::shape::Primitive;

/// There is a slot for each corner that a patch may have: the bare contact's own point, the four corners
/// of a box's face, and two points on each edge of the triangle.
const SLOTS: usize = 11;
pub(super) const OWN_POINT: usize = 0;
pub(super) const BOX_CORNERS: Range<usize> = 1..5;

/// The points of one pack of triangles, on those triangles.
pub(super) type Slots<L> = ArrayVec<WidePoint<L>, SLOTS>;

/// The key of the triangle's edge `k`, for a crossing's id.
const fn edge_key(k: usize) -> f64 {
    [1, EDGE_STRIDE + 2, 2][k] as f64
}

/// The ids of points, which depend on which shape is a.
impl Scene<'_, '_> {
    #[inline(always)]
    fn body_corner_id<L: Lanes>(&self, vertex: L) -> L {
        vertex * f64::from(CORNER_STRIDE) + f64::from(corner_id(0, self.is_ground_first))
    }

    #[inline(always)]
    fn triangle_corner_id<L: Lanes>(&self, zero: L, corner: usize) -> L {
        zero.splat(corner_id(corner as u32 % 3, !self.is_ground_first).into())
    }

    #[inline(always)]
    fn crossing_id<L: Lanes>(&self, triangle_edge: L, body_edge: L) -> L {
        if self.is_ground_first {
            crossing_id(triangle_edge, body_edge)
        } else {
            crossing_id(body_edge, triangle_edge)
        }
    }
}

/// Where the sides of a triangle's prism cut one end off a capsule's segment.
#[derive(Clone, Copy)]
struct Cut<L> {
    /// The share of the segment that is cut off.
    share: L,
    /// The key of the edge that cuts it.
    edge: L,
}

impl<L: Lanes> Body<L> {
    /// Fills the slots, and returns the lanes in which more than the contact's own point count.
    #[inline(always)]
    pub fn add_points(
        &self,
        scene: &Scene,
        touch: &Touch<L>,
        limits: &Limits<L>,
        wants_points: bool,
        slots: &mut Slots<L>,
    ) -> L::Mask {
        debug_assert_eq!(slots.len(), OWN_POINT);
        let id = self.zero.splat(DEEPEST.into());
        slots.push(WidePoint { on_a: touch.point, distance: touch.distance, id });
        let mut is_clipped = touch.is_re_aimed;
        if scene.kind != Primitive::Sphere && wants_points {
            // A body on one corner, or a capsule that stands on its end, has only its own point.
            let mut is_lone = self.is_on_lone_corner(scene, touch);
            if scene.kind == Primitive::Capsule {
                is_lone = is_lone | self.capsule().is_steep(touch.normal);
            }
            let lone_id = scene.body_corner_id(self.lowest_vertex(scene, touch.normal));
            slots[OWN_POINT].id = L::select(is_lone, lone_id, id);
            is_clipped = is_clipped | (touch.is_kept & !is_lone);
        }
        if L::any(is_clipped) {
            match scene.kind {
                Primitive::Box => self.clip_box(scene, touch, limits, slots),
                _ => slots.extend(self.clip_capsule(scene, touch, limits)),
            }
        }
        is_clipped
    }

    /// The number of the core's corner that is farthest against a direction.
    #[inline(always)]
    fn lowest_vertex(&self, scene: &Scene, up: Wide3<L>) -> L {
        let corner = self.lowest_corner(up);
        let zero = self.zero;
        if scene.kind == Primitive::Capsule {
            return L::select(corner.y.above(zero), zero.splat(1.0), zero);
        }
        L::select(corner.x.above(zero), zero.splat(1.0), zero)
            + L::select(corner.y.above(zero), zero.splat(2.0), zero)
            + L::select(corner.z.above(zero), zero.splat(4.0), zero)
    }

    #[inline(always)]
    fn capsule(&self) -> Capsule<L> {
        let zero = self.zero;
        let axis = Wide3::new(zero, zero.splat(1.0), zero);
        Capsule { center: Wide3::splat(zero), axis, half_height: self.half.y, radius: self.radius }
    }

    /// The ends of the line on which a capsule lies. A steep one has only its lower end.
    #[inline(always)]
    fn clip_capsule(
        &self,
        scene: &Scene,
        touch: &Touch<L>,
        limits: &Limits<L>,
    ) -> [WidePoint<L>; 2] {
        debug_assert!(scene.kind == Primitive::Capsule, "a sphere has only its own point");
        let zero = self.zero;
        let one = zero.splat(1.0);
        let triangle = &touch.triangle;
        let normal = touch.normal;
        let capsule = self.capsule();
        let segment = Edge {
            ends: [-self.half, self.half],
            ids: [scene.body_corner_id(zero), scene.body_corner_id(one)],
        };
        let prism = Prism::new(scene, triangle, normal);
        let cuts = prism.cut(segment.ends, zero);
        let is_over = prism.is_facing & (cuts[0].share + cuts[1].share).at_most(one);
        let mut ends = [WidePoint { on_a: normal, distance: zero, id: zero }; 2];
        for (end, Cut { share, edge }) in cuts.into_iter().enumerate() {
            let on_core = segment.ends[end] * (one - share * 2.0);
            let is_at_end = (share * self.half.y * 2.0).at_most(limits.corner_reach);
            let id = L::select(is_at_end, segment.ids[end], scene.crossing_id(edge, one));
            ends[end] = prism.foot(on_core, id).only_if(is_over);
        }
        let is_uncut = [cuts[0].share.at_most(zero), cuts[1].share.at_most(zero)];

        // Along the rim of a face that is turned away, the least noise would clip the segment off.
        let is_steep = capsule.is_steep(normal);
        let is_turned =
            prism.cosine.at_most(zero.splat(1.0 - ALONGSIDE * ALONGSIDE / 2.0)) & !is_steep;
        if L::any(is_turned) {
            let rim = outermost_edge(scene, triangle, normal);
            let [p, q] = alongside(rim, segment, normal, self.radius, limits);
            let is_along = is_turned & p.is_present() & q.is_present();
            ends =
                [WidePoint::select(is_along, p, ends[0]), WidePoint::select(is_along, q, ends[1])];
        }
        // So far the distances are those of the core. A steep capsule keeps only its lower end.
        let lowest = self.gap(triangle, normal) + scene.weld;
        for (end, point) in ends.iter_mut().enumerate() {
            let skin = capsule.skin(point.on_a + normal * point.distance, -normal);
            let distance = point.distance - L::select(is_steep, self.radius, skin);
            let bears = !is_steep | (is_uncut[end] & distance.at_most(lowest));
            *point = WidePoint { distance, ..*point }.only_if(point.is_present() & bears);
        }
        ends
    }

    /// The corners of the box's face that are over the triangle, and the triangle's edges clipped to it.
    #[inline(always)]
    fn clip_box(&self, scene: &Scene, touch: &Touch<L>, limits: &Limits<L>, slots: &mut Slots<L>) {
        let face = BoxFace::new(self.half, -touch.normal, self.zero.splat(scene.rounding()));
        self.add_box_corners(scene, touch, &face, slots);
        self.add_clipped_edges(scene, &touch.triangle, &face, limits, slots);
        debug_assert!(slots.is_full());
    }

    #[inline(always)]
    fn add_box_corners(
        &self,
        scene: &Scene,
        touch: &Touch<L>,
        face: &BoxFace<L>,
        slots: &mut Slots<L>,
    ) {
        let zero = self.zero;
        let one = zero.splat(1.0);
        let prism = Prism::new(scene, &touch.triangle, touch.normal);
        let lowest = self.lowest_corner(touch.normal);
        debug_assert_eq!(slots.len(), BOX_CORNERS.start);
        for [x, y] in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
            let signs = face.axis.restored(Wide3::new(zero.splat(x), zero.splat(y), one));
            let corner = lowest.times(signs);
            let [p, q, r] = &prism.sides;
            let is_over =
                zero.at_most(p.height(corner).min(q.height(corner)).min(r.height(corner)));
            let id = scene.body_corner_id(self.lowest_vertex(scene, -corner));
            slots.push(prism.foot(corner, id).only_if(prism.is_facing & is_over));
        }
    }

    /// Adds both ends of the stretch of each of the triangle's edges that is under the box's `face`.
    #[inline(always)]
    fn add_clipped_edges(
        &self,
        scene: &Scene,
        triangle: &Triangle<L>,
        face: &BoxFace<L>,
        limits: &Limits<L>,
        slots: &mut Slots<L>,
    ) {
        let zero = self.zero;
        let one = zero.splat(1.0);
        let [a, b, c] = triangle.corners;
        // X and Y are along the face, and Z is the distance from it.
        let seen = [face.project_point(a), face.project_point(b), face.project_point(c)];
        let reach = limits.corner_reach;
        for k in 0..3 {
            let along = seen[(k + 1) % 3] - seen[k];
            let stretch = face.clip(seen[k].xy(), BoxFace::inverse(along.xy()));
            let shares = [stretch.enter.max(zero), stretch.leave.min(one)];
            let is_over = shares[0].at_most(shares[1]);
            let is_cut = [shares[0].above(zero), shares[1].below(one)];
            let to_third = (seen[(k + 2) % 3] - seen[k]).xy();
            for (end, share) in shares.into_iter().enumerate() {
                let point = seen[k] + along * share;
                let nearest = face.nearest(point.xy());
                // A point that is near a corner takes that corner's id, and the box's before the triangle's.
                let cut_off = if end == 0 { share } else { one - share };
                let id = L::select(
                    (cut_off * triangle.lengths[k]).at_most(reach),
                    scene.triangle_corner_id(zero, k + end),
                    scene.crossing_id(zero.splat(edge_key(k)), nearest.edge),
                );
                let is_at_corner = nearest.squared.at_most(reach * reach);
                let id = L::select(is_at_corner, scene.body_corner_id(nearest.vertex), id);

                // Noise decides where an edge crosses one that it is flush with, so that is no corner.
                let at_x = stretch.at_x[end];
                let across = L::select(at_x, along.x, along.y).abs();
                let lengthwise = L::select(at_x, along.y, along.x).abs();
                let half_length = L::select(at_x, face.half.y, face.half.x);
                let outward = L::select(at_x, to_third.x * point.x, to_third.y * point.y);
                let is_flush = is_cut[end]
                    & outward.below(zero)
                    & across.below(lengthwise * FLUSH)
                    & (across * half_length * 2.0).below(lengthwise * limits.spacing);
                // The next edge starts with this one's end.
                let counts = if end == 0 { is_over } else { is_over & is_cut[end] };
                let on_a = triangle.corners[k] + triangle.edge(k) * share;
                slots.push(WidePoint { on_a, distance: point.z, id }.only_if(counts & !is_flush));
            }
        }
    }
}

/// All that is over a triangle along a normal.
struct Prism<L: Lanes> {
    /// Their normals point inward, and are not of unit length.
    sides: [Plane<L>; 3],
    face: Plane<L>,
    normal: Wide3<L>,
    /// The cosine between that normal and the triangle's, without its sign.
    cosine: L,
    /// Whether the triangle is not edge-on.
    is_facing: L::Mask,
    /// The reciprocal of the signed cosine.
    per_cosine: L,
}

impl<L: Lanes> Prism<L> {
    #[inline(always)]
    fn new(scene: &Scene, triangle: &Triangle<L>, normal: Wide3<L>) -> Self {
        let cosine = triangle.face.normal.dot(normal);
        let up = normal * (triangle.winding * cosine.sign());
        let mut sides = triangle.sides;
        for (k, side) in sides.iter_mut().enumerate() {
            *side = Plane::through(triangle.corners[k], up.cross(triangle.edge(k)));
            side.offset = side.offset + triangle.lengths[k] * scene.rounding();
        }
        Self {
            sides,
            face: triangle.face,
            normal,
            cosine: cosine.abs(),
            is_facing: cosine.abs().above(cosine.splat(EDGE_ON)),
            per_cosine: cosine.recip(),
        }
    }

    /// How the sides cut each of a segment's `ends`.
    #[inline(always)]
    fn cut(&self, ends: [Wide3<L>; 2], zero: L) -> [Cut<L>; 2] {
        let mut cuts = [Cut { share: zero, edge: zero }; 2];
        for (k, side) in self.sides.iter().enumerate() {
            let heights = [side.height(ends[0]), side.height(ends[1])];
            for (end, cut) in cuts.iter_mut().enumerate() {
                // With both ends outside, this is more than all of it.
                let share = -heights[end] / (heights[1 - end] - heights[end]).max(zero);
                let cuts_more = heights[end].below(zero) & share.above(cut.share);
                cut.share = L::select(cuts_more, share, cut.share);
                cut.edge = L::select(cuts_more, zero.splat(edge_key(k)), cut.edge);
            }
        }
        cuts
    }

    /// The point of the triangle's plane that is under `point`, and the distance between them.
    #[inline(always)]
    fn foot(&self, point: Wide3<L>, id: L) -> WidePoint<L> {
        let distance = self.face.height(point) * self.per_cosine;
        WidePoint { on_a: point - self.normal * distance, distance, id }
    }
}

/// The edge that does not have the lowest corner.
#[inline(always)]
fn outermost_edge<L: Lanes>(scene: &Scene, triangle: &Triangle<L>, up: Wide3<L>) -> Edge<L> {
    let [a, b, c] = triangle.corners;
    let lowest = AxisChoice::of_greatest(-Wide3::new(a.dot(up), b.dot(up), c.dot(up)));
    let [i, j, k] = [
        scene.triangle_corner_id(up.x, 0),
        scene.triangle_corner_id(up.x, 1),
        scene.triangle_corner_id(up.x, 2),
    ];
    Edge {
        ends: [lowest.pick_vector(b, c, a), lowest.pick_vector(c, a, b)],
        ids: [lowest.pick(j, k, i), lowest.pick(k, i, j)],
    }
}
