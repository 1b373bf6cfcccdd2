//! The contact of each triangle with the body, as if it stood alone.
//!
//! The closest points of a convex core and a triangle that are apart are the core's lowest corner and its
//! foot, or else lie on an edge of the triangle. A box that overlaps a triangle is first lifted along the
//! separating axis of least overlap until it only touches, and then the same holds for it.

use arrayvec::ArrayVec;

use super::scene::{Scene, Undecided};
use super::triangle::Triangle;
use crate::math::tolerance::{FACE_INSET, PARALLEL};
use crate::math::{Lanes, Wide3};
use crate::query::convex::closed_form::{on_wide_segments, segment_nearest_box};
use crate::query::manifold::ABSENT;
use crate::shape::Primitive;

/// All that is within `radius` of a box about the origin, which may be a segment along Y or a point.
pub(super) struct Body<L> {
    pub half: Wide3<L>,
    pub radius: L,
    /// Lanes of zero, from which others are made at the same SIMD level.
    pub zero: L,
}

/// A triangle and its contact. It starts as the bare one, and the rule may then change it.
pub(super) struct Touch<L: Lanes> {
    pub triangle: Triangle<L>,
    /// The bare distance. It is [`ABSENT`] where there is no triangle, or that is too far to matter.
    pub distance: L,
    /// It points from the triangle to the body.
    pub normal: Wide3<L>,
    /// The bare contact's witness point on the triangle.
    pub point: Wide3<L>,
    /// Whether the bare contact is kept as it is.
    pub is_kept: L::Mask,
    /// Whether it needs a new normal: it is on an internal edge, or is backward and overlaps.
    pub is_buried: L::Mask,
    /// Whether it leaves a one-sided triangle by its back.
    pub is_backward: L::Mask,
    /// Whether it has been given a new normal.
    pub is_re_aimed: L::Mask,
    /// No distance along the normal is less than this.
    pub min_distance: L,
}

/// The closest points of the core and the triangle.
struct Closest<L> {
    on_triangle: Wide3<L>,
    to_core: Wide3<L>,
}

impl<L: Lanes> Body<L> {
    #[inline(always)]
    pub fn new(zero: L, scene: &Scene) -> Self {
        Self { half: Wide3::uniform(zero, scene.half), radius: zero.splat(scene.radius), zero }
    }

    /// How far it reaches along a unit vector, and so also against it.
    #[inline(always)]
    pub fn top(&self, direction: Wide3<L>) -> L {
        direction.abs().dot(self.half) + self.radius
    }

    /// The corner of the core that is farthest against a direction.
    #[inline(always)]
    pub fn lowest_corner(&self, up: Wide3<L>) -> Wide3<L> {
        self.half.copysign(-up)
    }

    /// How far it is clear of a triangle along a unit vector.
    #[inline(always)]
    pub fn gap(&self, triangle: &Triangle<L>, normal: Wide3<L>) -> L {
        -self.top(normal) - triangle.top(normal)
    }

    /// Whether the bare contact is on a corner of the core, and no other corner is within the margin. The
    /// edges from there cross seams on their way up, but bear on nothing.
    #[inline(always)]
    pub fn is_on_lone_corner(&self, scene: &Scene, touch: &Touch<L>) -> L::Mask {
        // The next corner is higher by twice this.
        let rises = touch.normal.abs().times(self.half);
        let rise = if scene.kind == Primitive::Box { -(-rises).max_element() } else { rises.y };
        let on_core = touch.point + touch.normal * (touch.distance + self.radius);
        let miss = (on_core - self.lowest_corner(touch.normal)).length_squared();
        miss.at_most(miss.splat(scene.weld * scene.weld))
            & (touch.distance + rise * 2.0).above(miss.splat(scene.margin + 2.0 * scene.weld))
    }

    /// Adds the bare contacts of a pack, whose triangles are in the first `count` lanes.
    #[inline(always)]
    pub fn add_touch<const PACKS: usize>(
        &self,
        scene: &Scene,
        triangle: Triangle<L>,
        count: usize,
        touches: &mut ArrayVec<Touch<L>, PACKS>,
    ) -> Result<(), Undecided> {
        let zero = self.zero;
        let touch_gap = zero.splat(scene.touch_gap());
        let tolerance = zero.splat(scene.tolerance());
        // Only a box's core is lifted. A round body whose core reaches the triangle is left undecided.
        let (gap, axis) = if scene.kind == Primitive::Box {
            self.widest_axis(&triangle, touch_gap)
        } else {
            (zero.splat(ABSENT), triangle.face.normal)
        };
        let overlaps = gap.at_most(touch_gap);
        let lift = axis * L::select(overlaps, -gap, zero);
        let Closest { on_triangle, to_core } = self.closest(scene, &triangle, lift);
        let (length, direction) = to_core.length_and_direction();
        let normal = Wide3::select(overlaps, axis, direction);
        let distance = L::select(overlaps, gap, length - self.radius);

        // The axis gives a lower bound of the distance and the points an upper one, which must agree.
        let is_apart =
            length.above(touch_gap) & (distance - self.gap(&triangle, normal)).at_most(tolerance);
        let is_proven = (overlaps & length.at_most(tolerance)) | (!overlaps & is_apart);
        let is_present = zero.gather(|lane| lane as f64).below(zero.splat(count as f64));
        let is_near =
            is_present & !(is_proven & distance.above(zero.splat(scene.gather_distance())));
        if L::any(is_near & !(is_proven & self.is_faced_by(scene, &triangle))) {
            return Err(Undecided);
        }
        let never = zero.below(zero);
        let is_backward = if scene.is_one_sided {
            is_near & normal.dot(triangle.face.normal).below(zero.splat(-PARALLEL))
        } else {
            never
        };
        touches.push(Touch {
            triangle,
            distance: L::select(is_near, distance, zero.splat(ABSENT)),
            normal,
            point: on_triangle,
            is_kept: is_near & !is_backward,
            // There is no margin behind a one-sided triangle.
            is_buried: is_backward & distance.at_most(touch_gap),
            is_backward,
            is_re_aimed: never,
            min_distance: distance,
        });
        Ok(())
    }

    /// Whether the triangle is wide enough to have a face, and the body's middle is clearly before that.
    #[inline(always)]
    fn is_faced_by(&self, scene: &Scene, triangle: &Triangle<L>) -> L::Mask {
        let inset = self.zero.splat(FACE_INSET * (scene.weld + scene.tolerance()));
        let min_winding = self.zero.splat(if scene.is_one_sided { 1.0 } else { -1.0 });
        triangle.width.above(inset * 3.0)
            & triangle.face.offset.above(inset)
            & min_winding.at_most(triangle.winding)
    }

    /// The closest points with the core moved by `lift`, after which it is not in the triangle.
    #[inline(always)]
    fn closest(&self, scene: &Scene, triangle: &Triangle<L>, lift: Wide3<L>) -> Closest<L> {
        let zero = self.zero;
        let corner = self.lowest_corner(triangle.face.normal) + lift;
        let height = triangle.face.height(corner);
        let is_over =
            zero.at_most(triangle.inset(corner)) & height.above(zero.splat(-scene.touch_gap()));
        let to_core = triangle.face.normal * height;
        let mut best = Closest { on_triangle: corner - to_core, to_core };
        if !L::any(!is_over) {
            return best;
        }
        // Where the lowest corner is over the face, no edge can be nearer.
        let mut best_squared = L::select(is_over, zero.splat(-1.0), zero.splat(f64::MAX));
        for k in 0..3 {
            let half_length = triangle.lengths[k] * 0.5;
            let along = triangle.edge(k) * triangle.lengths[k].recip();
            let middle = triangle.corners[k] + along * half_length - lift;
            let point = middle + along * self.nearest_along(scene, middle, along, half_length);
            let to_core = point.limited(self.half) - point;
            let is_nearer = to_core.length_squared().below(best_squared);
            best_squared = to_core.length_squared().min(best_squared);
            best.on_triangle = Wide3::select(is_nearer, point + lift, best.on_triangle);
            best.to_core = Wide3::select(is_nearer, to_core, best.to_core);
        }
        best
    }

    /// How far from its middle a segment is nearest the core.
    #[inline(always)]
    fn nearest_along(&self, scene: &Scene, middle: Wide3<L>, along: Wide3<L>, half_length: L) -> L {
        match scene.kind {
            Primitive::Sphere => (-middle.dot(along)).limited(half_length),
            Primitive::Capsule => {
                let axis = Wide3::new(self.zero, self.zero.splat(1.0), self.zero);
                on_wide_segments(-middle, along, half_length, axis, self.half.y).0
            }
            _ => segment_nearest_box(middle, along, half_length, self.half),
        }
    }

    /// Of the thirteen separating axes of a box and a triangle, the one with the widest gap. The
    /// triangle's own normal wins unless another is wider by `rounding`.
    #[inline(always)]
    fn widest_axis(&self, triangle: &Triangle<L>, rounding: L) -> (L, Wide3<L>) {
        let zero = self.zero;
        let half = self.half.to_array();
        let [a, b, c] = triangle.corners;
        let corners = [a.to_array(), b.to_array(), c.to_array()];
        let mut widest = WidestAxis { signed_square: zero.splat(f64::MIN), axis: [zero; 3] };

        // The three faces of the box.
        for own in 0..3 {
            let [p, q, r] = [corners[0][own], corners[1][own], corners[2][own]];
            let below = -p.max(q).max(r);
            let above = p.min(q).min(r);
            let gap = below.max(above) - half[own];
            let mut axis = [zero; 3];
            axis[own] = (below - above).sign();
            widest.keep_wider(gap * gap.abs(), axis);
        }

        // Each edge of the triangle, crossed with each axis of the box.
        for k in 0..3 {
            let start = corners[k];
            let end = corners[(k + 1) % 3];
            let opposite = corners[(k + 2) % 3];
            let min_squared = triangle.lengths[k] * triangle.lengths[k] * (PARALLEL * PARALLEL);
            for (i, j) in [(1, 2), (2, 0), (0, 1)] {
                // The cross product has only these two components, along `i` and `j`.
                let u = end[j] - start[j];
                let v = start[i] - end[i];
                let level = u * start[i] + v * start[j];
                // Only on the side away from the third corner is this edge the triangle's farthest.
                let sign = (level - (u * opposite[i] + v * opposite[j])).sign();
                let gap = -level * sign - (u.abs() * half[i] + v.abs() * half[j]);
                let squared = u * u + v * v;
                let signed_square = gap * gap.abs() / squared;
                // Parallel edges give no axis.
                let has_axis = squared.above(min_squared);
                let mut axis = [zero; 3];
                axis[i] = u * sign;
                axis[j] = v * sign;
                widest.keep_wider(L::select(has_axis, signed_square, zero.splat(f64::MIN)), axis);
            }
        }

        let WidestAxis { signed_square, axis: [x, y, z] } = widest;
        let gap = signed_square.abs().sqrt().copysign(signed_square);
        let (_, axis) = Wide3::new(x, y, z).length_and_direction();
        let face_gap = triangle.face.offset - self.top(triangle.face.normal);
        let is_wider = gap.above(face_gap + rounding);
        (L::select(is_wider, gap, face_gap), Wide3::select(is_wider, axis, triangle.face.normal))
    }
}

/// The best separating axis so far.
struct WidestAxis<L> {
    /// Gaps are compared as signed squares, so that only the winner's axis needs its length.
    signed_square: L,
    axis: [L; 3],
}

impl<L: Lanes> WidestAxis<L> {
    #[inline(always)]
    fn keep_wider(&mut self, signed_square: L, [x, y, z]: [L; 3]) {
        let is_wider = signed_square.above(self.signed_square);
        self.signed_square = signed_square.max(self.signed_square);
        self.axis[0] = L::select(is_wider, x, self.axis[0]);
        self.axis[1] = L::select(is_wider, y, self.axis[1]);
        self.axis[2] = L::select(is_wider, z, self.axis[2]);
    }
}
