//! Triangles in the body's frame, one in each lane.

use crate::math::{Isometry, Lanes, Wide3};
use crate::shape::ListedTriangle;

/// The points `p` for which `normal · p + offset` is 0. That is positive on the side of the normal.
#[derive(Clone, Copy)]
pub(super) struct Plane<L> {
    pub normal: Wide3<L>,
    pub offset: L,
}

impl<L: Lanes> Plane<L> {
    #[inline(always)]
    pub fn through(point: Wide3<L>, normal: Wide3<L>) -> Self {
        Self { normal, offset: -normal.dot(point) }
    }

    #[inline(always)]
    pub fn height(&self, point: Wide3<L>) -> L {
        self.normal.dot(point) + self.offset
    }

    /// The plane of one lane, in every lane.
    #[inline(always)]
    pub fn broadcast(&self, lane: usize) -> Self {
        Self { normal: self.normal.broadcast(lane), offset: self.offset.broadcast(lane) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Triangle<L> {
    pub corners: [Wide3<L>; 3],
    /// Its unit normal points to the side that the body's middle is on, so its offset is the middle's height.
    pub face: Plane<L>,
    /// 1 if the corners run anticlockwise about that normal, and -1 if not.
    pub winding: L,
    /// The plane through each edge that is perpendicular to the face, with a unit normal that points inward.
    /// An edge runs from its own corner to the next.
    pub sides: [Plane<L>; 3],
    /// The lengths of the edges.
    pub lengths: [L; 3],
    /// The least of its three heights.
    pub width: L,
}

impl<L: Lanes> Triangle<L> {
    /// Spare lanes repeat the last of `nearby`.
    #[inline(always)]
    pub fn new(zero: L, nearby: &[ListedTriangle], body_in_ground: &Isometry) -> Self {
        debug_assert!((1..=L::LEN).contains(&nearby.len()));
        let Isometry { rotation, position } = body_in_ground;
        let mut corners = [Wide3::splat(zero); 3];
        for (k, corner) in corners.iter_mut().enumerate() {
            let from_body = Wide3::gather(
                zero,
                #[inline(always)]
                |lane| nearby[lane.min(nearby.len() - 1)].corners[k],
            ) - Wide3::uniform(zero, *position);
            *corner = Wide3::new(
                from_body.dot(Wide3::uniform(zero, rotation.x_axis)),
                from_body.dot(Wide3::uniform(zero, rotation.y_axis)),
                from_body.dot(Wide3::uniform(zero, rotation.z_axis)),
            );
        }
        let [a, b, c] = corners;
        let (twice_area, front) = (b - a).cross(c - b).length_and_direction();
        let winding = -front.dot(a).sign();
        let face = Plane::through(a, front * winding);
        let mut triangle =
            Self { corners, face, winding, sides: [face; 3], lengths: [zero; 3], width: zero };
        for (k, &corner) in corners.iter().enumerate() {
            let (length, along) = triangle.edge(k).length_and_direction();
            triangle.sides[k] = Plane::through(corner, front.cross(along));
            triangle.lengths[k] = length;
        }
        triangle.width = twice_area / triangle.longest();
        triangle
    }

    /// From a corner to the next.
    #[inline(always)]
    pub fn edge(&self, k: usize) -> Wide3<L> {
        self.corners[(k + 1) % 3] - self.corners[k]
    }

    #[inline(always)]
    pub fn longest(&self) -> L {
        self.lengths[0].max(self.lengths[1]).max(self.lengths[2])
    }

    /// How far it reaches along a unit vector.
    #[inline(always)]
    pub fn top(&self, direction: Wide3<L>) -> L {
        let [a, b, c] = self.corners;
        a.dot(direction).max(b.dot(direction)).max(c.dot(direction))
    }

    /// How far the foot of a point is within the line of the nearest edge.
    #[inline(always)]
    pub fn inset(&self, point: Wide3<L>) -> L {
        let [p, q, r] = &self.sides;
        p.height(point).min(q.height(point)).min(r.height(point))
    }

    /// The triangle of one lane, in every lane.
    #[inline(always)]
    pub fn broadcast(&self, lane: usize) -> Self {
        let [a, b, c] = &self.corners;
        let [p, q, r] = &self.sides;
        let [u, v, w] = &self.lengths;
        Self {
            corners: [a.broadcast(lane), b.broadcast(lane), c.broadcast(lane)],
            face: self.face.broadcast(lane),
            winding: self.winding.broadcast(lane),
            sides: [p.broadcast(lane), q.broadcast(lane), r.broadcast(lane)],
            lengths: [u.broadcast(lane), v.broadcast(lane), w.broadcast(lane)],
            width: self.width.broadcast(lane),
        }
    }
}
