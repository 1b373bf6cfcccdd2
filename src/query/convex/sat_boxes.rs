//! The separating axis test for oriented boxes, on 15 axes, of which 4 apply in 2D.
//!
//! Gottschalk, Lin and Manocha, "OBBTree" (1996). The usual epsilon on the rotation matrix is left
//! out, since it fattens long boxes: in double precision an allowance for rounding on each edge
//! axis is enough to keep parallel edges sound. A box may be flat, a segment or a point.

use std::hint::select_unpredictable;

use glam::DVec3;

use super::closed_form::on_segments;
use super::pair::{Axis, ClosestPoints, ConvexPair};
use crate::math::tolerance::{PARALLEL, ROUNDING};
use crate::math::{Isometry, higher};

/// The index of the greatest element, the first in a tie, without a branch.
#[inline(always)]
pub(crate) fn greatest(v: DVec3) -> usize {
    select_unpredictable((v.z > v.x) & (v.z > v.y), 2, usize::from(v.y > v.x))
}

/// Two boxes, in the frame of the first.
pub(crate) struct Boxes<'a> {
    pair: &'a ConvexPair<'a>,
    half_a: DVec3,
    half_b: DVec3,
    b_in_a: Isometry,
}

impl<'a> Boxes<'a> {
    #[inline(always)]
    pub fn new(pair: &'a ConvexPair<'a>, half_a: DVec3, half_b: DVec3) -> Self {
        Self { pair, half_a, half_b, b_in_a: pair.a.frame.local(pair.b.frame) }
    }

    /// The gaps along the axes of a, and along those of b.
    #[inline(always)]
    fn face_gaps(&self) -> [DVec3; 2] {
        let spread = Isometry { rotation: self.b_in_a.rotation.abs(), position: DVec3::ZERO };
        let offset = self.b_in_a.position;
        [
            offset.abs() - self.half_a - spread.vector(self.half_b),
            self.b_in_a.local_vector(offset).abs() - self.half_b - spread.local_vector(self.half_a),
        ]
    }

    /// The gaps along the cross products of each axis of a with axis `j` of b, times their lengths.
    #[inline(always)]
    fn edge_gaps(&self, j: usize) -> DVec3 {
        let (k, l) = ((j + 1) % 3, (j + 2) % 3);
        let axis = |index: usize| self.b_in_a.rotation.col(index);
        let (e, a) = (axis(j).abs(), self.half_a);
        let of_a = DVec3::new(a.y * e.z + a.z * e.y, a.z * e.x + a.x * e.z, a.x * e.y + a.y * e.x);
        let of_b = axis(l).abs() * self.half_b[k] + axis(k).abs() * self.half_b[l];
        axis(j).cross(self.b_in_a.position).abs() - of_a - of_b
    }

    /// A lower bound on the distance that is positive exactly when 3D boxes are apart. It stops at
    /// the faces if they show more than `enough`.
    #[inline(always)]
    pub fn clearance(&self, enough: f64) -> f64 {
        let [of_a, of_b] = self.face_gaps();
        let most = |gaps: DVec3| gaps.max_element();
        let faces = most(of_a.max(of_b)) - self.pair.touch;
        if faces > enough {
            return faces;
        }
        let edges = most(self.edge_gaps(0).max(self.edge_gaps(1)).max(self.edge_gaps(2)));
        faces.max(edges - ROUNDING * self.pair.scale)
    }

    /// The axis of least overlap.
    #[inline]
    pub fn best_axis(&self) -> Axis {
        let (gap, normal, on_a) = self.widest_gap();
        let on_b = self.b_in_a.local_point(on_a + normal * gap);
        let outside = (on_a.abs() - self.half_a).max(on_b.abs() - self.half_b).max_element();
        let frame = self.pair.a.frame;
        let on_a = (outside <= self.pair.tolerance()).then(|| frame.point(on_a));
        Axis { gap, normal: frame.vector(normal), on_a }
    }

    /// The closest points of boxes that are apart, if they are on the features that set the widest
    /// gap, as most are.
    #[inline]
    pub fn gap(&self) -> Option<ClosestPoints> {
        let in_a = |point: DVec3| point.max(-self.half_a).min(self.half_a);
        let in_b =
            self.b_in_a.local_point(in_a(self.widest_gap().2)).max(-self.half_b).min(self.half_b);
        let on_b = self.b_in_a.point(in_b);
        let (on_a, a_to_b) = (in_a(on_b), on_b - in_a(on_b));
        // No point of a is nearer to `on_b`. It remains that no point of b lies behind it.
        let towards_a = self.b_in_a.local_vector(-a_to_b);
        let behind = self.half_b.dot(towards_a.abs()) - in_b.dot(towards_a);
        let (frame, tolerance) = (self.pair.a.frame, self.pair.tolerance());
        (behind * behind < tolerance * tolerance * a_to_b.length_squared())
            .then(|| ClosestPoints::between(frame.point(on_a), frame.vector(a_to_b)))
    }

    /// The gap, its axis, and where the corner or edge that sets it meets the plane of a. A face
    /// wins a tie with a pair of edges.
    #[inline(always)]
    fn widest_gap(&self) -> (f64, DVec3, DVec3) {
        let planar = self.pair.a.convex.planar;
        let [of_a, of_b] = self.face_gaps().map(|g| if planar { g.with_z(f64::MIN) } else { g });
        let (gap_a, gap_b) = (of_a.max_element(), of_b.max_element());
        let (mut gap, mut edges) = (gap_a.max(gap_b) + self.pair.tolerance(), usize::MAX);
        for j in 0..if planar { 0 } else { 3 } {
            let e = self.b_in_a.rotation.col(j) * self.b_in_a.rotation.col(j);
            let lengths = DVec3::new(e.y + e.z, e.z + e.x, e.x + e.y).map(f64::sqrt);
            let gaps = self.edge_gaps(j) / lengths;
            for i in 0..3 {
                let wider = if lengths[i] > PARALLEL { gaps[i] } else { f64::MIN };
                (gap, edges) = higher((gap, edges), (wider, 4 * j + i));
            }
        }
        let towards_b = |axis: DVec3| axis * 1f64.copysign(axis.dot(self.b_in_a.position));
        let corner_a = |normal: DVec3| self.half_a.copysign(normal);
        let corner_b = |normal: DVec3| self.half_b.copysign(-self.b_in_a.local_vector(normal));
        if edges != usize::MAX {
            let (i, j) = (edges % 4, edges / 4);
            let (u, v) = (DVec3::AXES[i], self.b_in_a.rotation.col(j));
            let normal = towards_b(u.cross(v).normalize());
            let middle_a = corner_a(normal) * (1.0 - u);
            let middle_b = self.b_in_a.point(corner_b(normal) * (1.0 - DVec3::AXES[j]));
            let (s, _) = on_segments(middle_b - middle_a, u, self.half_a[i], v, self.half_b[j]);
            (gap, normal, middle_a + u * s)
        } else if gap_a >= gap_b {
            let normal = towards_b(DVec3::AXES[greatest(of_a)]);
            (gap_a, normal, self.b_in_a.point(corner_b(normal)) - normal * gap_a)
        } else {
            let normal = towards_b(self.b_in_a.rotation.col(greatest(of_b)));
            (gap_b, normal, corner_a(normal))
        }
    }
}
