//! The contact of each triangle with the body, as if it stood alone.
//!
//! The closest points of a convex core and a triangle that are apart are the core's lowest corner and its
//! foot, or else lie on an edge of the triangle. A box that overlaps a triangle is first lifted along the
//! separating axis of least overlap until it only touches, and then the same holds for it.

use arrayvec::ArrayVec;

use super::triangle::Triangle;
use super::{Scene, Undecided};
use crate::math::tolerance::{FACE_INSET, PARALLEL};
use crate::math::{Lanes, Wide3};
use crate::query::convex::closed_form::{on_wide_segments, segment_nearest_box};
use crate::query::manifold::ABSENT;
use crate::shape::Primitive;

/// All that is within `radius` of a box about the origin, which may be a segment along Y or a point.
pub(super) struct Body<L> {
    pub half: Wide3<L>,
    pub radius: L,
    pub zero: L,
}

/// A triangle and its contact. It starts as the bare one, and the rule may then change it.
pub(super) struct Touch<L: Lanes> {
    pub triangle: Triangle<L>,
    /// Of the bare contact. It is [`ABSENT`] where there is no triangle, or it is beyond the limit.
    pub distance: L,
    /// From the triangle to the body.
    pub normal: Wide3<L>,
    /// The bare contact's point on the triangle.
    pub point: Wide3<L>,
    /// Whether the bare contact stands.
    pub stands: L::Mask,
    /// Whether it is buried, or leaves a one-sided triangle by its back.
    pub is_buried: L::Mask,
    pub is_backward: L::Mask,
    /// Whether it has been given a new normal.
    pub is_re_aimed: L::Mask,
    /// No distance along that normal is less than this.
    pub least: L,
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

    /// The triangles are in the first `count` lanes.
    #[inline(always)]
    pub fn add_touch<const PACKS: usize>(
        &self,
        scene: &Scene,
        triangle: Triangle<L>,
        count: usize,
        touches: &mut ArrayVec<Touch<L>, PACKS>,
    ) -> Result<(), Undecided> {
        let zero = self.zero;
        let touch = zero.splat(scene.touch());
        let tolerance = zero.splat(scene.tolerance());
        let (mut gap, mut axis) = (zero.splat(ABSENT), triangle.face.normal);
        if scene.kind == Primitive::Box {
            (gap, axis) = self.widest_axis(&triangle, touch);
        }
        let overlaps = gap.at_most(touch);
        let lift = axis * L::select(overlaps, -gap, zero);
        let Closest { on_triangle, to_core } = self.closest(scene, &triangle, lift);
        let (length, direction) = to_core.length_and_direction();
        let normal = Wide3::select(overlaps, axis, direction);
        let distance = L::select(overlaps, gap, length - self.radius);

        // The axis gives a lower bound of the distance and the points an upper one, which must agree.
        let is_apart =
            length.above(touch) & (distance - self.gap(&triangle, normal)).at_most(tolerance);
        let is_proven = (overlaps & length.at_most(tolerance)) | (!overlaps & is_apart);
        let is_present = zero.gather(|lane| lane as f64).below(zero.splat(count as f64));
        let is_near = is_present & !(is_proven & distance.above(zero.splat(scene.limit())));
        if L::any(is_near & !(is_proven & self.is_faced_by(scene, &triangle))) {
            return Err(Undecided);
        }
        let never = zero.below(zero);
        let is_backward = match scene.is_one_sided {
            true => is_near & normal.dot(triangle.face.normal).below(zero.splat(-PARALLEL)),
            false => never,
        };
        touches.push(Touch {
            triangle,
            distance: L::select(is_near, distance, zero.splat(ABSENT)),
            normal,
            point: on_triangle,
            stands: is_near & !is_backward,
            // There is no margin behind a one-sided triangle.
            is_buried: is_backward & distance.at_most(touch),
            is_backward,
            is_re_aimed: never,
            least: distance,
        });
        Ok(())
    }

    /// Whether the triangle is wide enough to have a face, and the body's middle is clearly before that.
    #[inline(always)]
    fn is_faced_by(&self, scene: &Scene, triangle: &Triangle<L>) -> L::Mask {
        let clear = self.zero.splat(FACE_INSET * (scene.weld + scene.tolerance()));
        let least_winding = self.zero.splat(if scene.is_one_sided { 1.0 } else { -1.0 });
        triangle.width.above(clear * 3.0)
            & triangle.face.offset.above(clear)
            & least_winding.at_most(triangle.winding)
    }

    /// With the core moved by `lift`, after which it is not in the triangle.
    #[inline(always)]
    fn closest(&self, scene: &Scene, triangle: &Triangle<L>, lift: Wide3<L>) -> Closest<L> {
        let zero = self.zero;
        let corner = self.lowest_corner(triangle.face.normal) + lift;
        let height = triangle.face.height(corner);
        let is_over =
            zero.at_most(triangle.inset(corner)) & height.above(zero.splat(-scene.touch()));
        let to_core = triangle.face.normal * height;
        let mut best = Closest { on_triangle: corner - to_core, to_core };
        if !L::any(!is_over) {
            return best;
        }
        let mut least = L::select(is_over, zero.splat(-1.0), zero.splat(f64::MAX));
        for k in 0..3 {
            let half_length = triangle.lengths[k] * 0.5;
            let along = triangle.edge(k) * triangle.lengths[k].recip();
            let middle = triangle.corners[k] + along * half_length - lift;
            let point = middle + along * self.nearest_along(scene, middle, along, half_length);
            let to_core = point.limited(self.half) - point;
            let is_nearer = to_core.length_squared().below(least);
            least = to_core.length_squared().min(least);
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
        // Gaps are compared as signed squares, so that only the winner's axis needs its length.
        let mut widest = zero.splat(f64::MIN);
        let mut axis = [zero; 3];
        for own in 0..3 {
            let [p, q, r] = [corners[0][own], corners[1][own], corners[2][own]];
            let (below, above) = (-p.max(q).max(r), p.min(q).min(r));
            let gap = below.max(above) - half[own];
            let mut candidate = [zero; 3];
            candidate[own] = (below - above).sign();
            keep_wider(&mut widest, &mut axis, gap * gap.abs(), candidate);
        }
        for k in 0..3 {
            let (start, end, opposite) = (corners[k], corners[(k + 1) % 3], corners[(k + 2) % 3]);
            let least_squared = triangle.lengths[k] * triangle.lengths[k] * (PARALLEL * PARALLEL);
            for (i, j, own) in [(1, 2, 0), (2, 0, 1), (0, 1, 2)] {
                let (u, v) = (end[j] - start[j], start[i] - end[i]);
                let level = u * start[i] + v * start[j];
                // Only on the side away from the third corner is this edge the triangle's farthest.
                let sign = (level - (u * opposite[i] + v * opposite[j])).sign();
                let gap = -level * sign - (u.abs() * half[i] + v.abs() * half[j]);
                let squared = u * u + v * v;
                let gap = gap * gap.abs() / squared;
                let gap = L::select(squared.above(least_squared), gap, zero.splat(f64::MIN));
                let mut candidate = [zero; 3];
                (candidate[i], candidate[j], candidate[own]) = (u * sign, v * sign, zero);
                keep_wider(&mut widest, &mut axis, gap, candidate);
            }
        }
        let gap = widest.abs().sqrt().copysign(widest);
        let (_, axis) = Wide3::new(axis[0], axis[1], axis[2]).length_and_direction();
        let face_gap = triangle.face.offset - self.top(triangle.face.normal);
        let is_wider = gap.above(face_gap + rounding);
        (L::select(is_wider, gap, face_gap), Wide3::select(is_wider, axis, triangle.face.normal))
    }
}

#[inline(always)]
fn keep_wider<L: Lanes>(widest: &mut L, axis: &mut [L; 3], gap: L, candidate: [L; 3]) {
    let is_wider = gap.above(*widest);
    *widest = gap.max(*widest);
    for k in 0..3 {
        axis[k] = L::select(is_wider, candidate[k], axis[k]);
    }
}
