//! What a kernel is given: pairs of one kind, gathered into lanes.

use glam::DVec3;

use super::frame::Axes;
use crate::math::tolerance::{CONVERGED_FLAT, TOUCH};
use crate::math::{Lanes, Vector, Wide2, Wide3};
use crate::query::manifold::reduce::Limits;
use crate::query::manifold::{CORNER_STRIDE, corner_id};
use crate::shape::{Convex, Core};

/// A shape at a pose.
#[derive(Clone, Copy)]
pub(super) struct Body<'a, V> {
    pub convex: &'a Convex,
    pub position: V,
    /// As a pose has it, or no rotation for a shape that ignores that.
    pub turn: [f32; 4],
}

/// One of the two shapes of the pair in each lane.
#[derive(Clone, Copy)]
pub(super) struct Shapes<'a, L, V> {
    pub zero: L,
    pairs: &'a [[Body<'a, V>; 2]],
    is_second: bool,
}

impl<'a, L: Lanes, V: Vector> Shapes<'a, L, V> {
    #[inline(always)]
    pub fn body(&self, lane: usize) -> &'a Body<'a, V> {
        &self.pairs[lane][usize::from(self.is_second)]
    }

    #[inline(always)]
    fn gather(&self, field: impl Fn(&Body<V>) -> f64) -> L {
        self.zero.gather(
            #[inline(always)]
            |lane| field(self.body(lane)),
        )
    }

    #[inline(always)]
    fn gather_vector(&self, field: impl Fn(&Body<V>, usize) -> f64) -> Wide3<L> {
        let z = if V::DIM == 2 { self.zero } else { self.gather(|body| field(body, 2)) };
        Wide3::new(self.gather(|body| field(body, 0)), self.gather(|body| field(body, 1)), z)
    }

    #[inline(always)]
    fn position(&self) -> Wide3<L> {
        self.gather_vector(|body, axis| body.position.to_vec3()[axis].into())
    }

    /// In 2D, the rotation as a unit complex number.
    #[inline(always)]
    pub fn turn(&self) -> Wide2<L> {
        let turn = self.gather_vector(|body, k| body.turn[k].into()).xy();
        // One Newton step restores the unit length that single precision lost.
        turn * (turn.length_squared() * -0.5 + 1.5)
    }

    #[inline(always)]
    pub fn axes(&self) -> Axes<L> {
        if const { V::DIM == 2 } {
            return Axes::from_turn(self.turn());
        }
        let w = self.gather(|body| body.turn[3].into());
        Axes::from_quat(self.gather_vector(|body, k| body.turn[k].into()), w)
    }

    #[inline(always)]
    pub fn radius(&self) -> L {
        self.gather(|body| body.convex.radius)
    }

    /// Of a box.
    #[inline(always)]
    pub fn half(&self) -> Wide3<L> {
        self.gather_vector(|body, axis| match &body.convex.core {
            Core::Cuboid { half } => half,
            _ => &DVec3::ZERO,
        }[axis])
    }

    /// Of a capsule.
    #[inline(always)]
    pub fn half_height(&self) -> L {
        self.gather(|body| match body.convex.core {
            Core::Segment { half_height } => half_height,
            _ => 0.0,
        })
    }

    /// The id of one of the shape's vertices.
    #[inline(always)]
    pub fn corner_id(&self, vertex: L) -> L {
        vertex * f64::from(CORNER_STRIDE) + f64::from(corner_id(0, self.is_second))
    }
}

/// The lanes' pairs. A kernel's a is the shape with more corners, which may be the caller's second.
pub(super) struct Pairs<'a, L, V> {
    pub a: Shapes<'a, L, V>,
    pub b: Shapes<'a, L, V>,
    pub zero: L,
    pub margin: L,
    /// The position of a, from which a kernel measures.
    pub origin: Wide3<L>,
    /// The position of b.
    pub offset: Wide3<L>,
    /// A bound on every coordinate.
    pub scale: L,
    /// The widest gap that counts as touching.
    pub touch: L,
}

impl<'a, L: Lanes, V: Vector> Pairs<'a, L, V> {
    #[inline(always)]
    pub fn new(zero: L, pairs: &'a [[Body<'a, V>; 2]], is_swapped: bool, margin: f64) -> Self {
        let pairs = &pairs[..L::LEN];
        let a = Shapes { zero, pairs, is_second: is_swapped };
        let b = Shapes { zero, pairs, is_second: !is_swapped };
        let origin = a.position();
        let offset = b.position() - origin;
        let reach = |body: &Body<V>| body.convex.extent.reach;
        let scale =
            a.gather(reach) + b.gather(reach) + offset.x.abs() + offset.y.abs() + offset.z.abs();
        Self { a, b, zero, margin: zero.splat(margin), origin, offset, scale, touch: scale * TOUCH }
    }

    #[inline(always)]
    pub fn is_swapped(&self) -> bool {
        self.a.is_second
    }

    /// The smaller shape's size.
    #[inline(always)]
    fn size(&self) -> L {
        let size = |body: &Body<V>| body.convex.extent.size;
        self.a.gather(size).min(self.b.gather(size))
    }

    /// How far from the truth a distance may be.
    #[inline(always)]
    pub fn tolerance(&self) -> L {
        self.size() * CONVERGED_FLAT + self.touch
    }

    #[inline(always)]
    pub fn limits(&self) -> Limits<L> {
        Limits::new(self.margin, self.size(), self.tolerance(), false)
    }

    /// Whether a lower bound on the distance leaves in doubt that the shapes are beyond the margin.
    #[inline(always)]
    pub fn may_touch(&self, distance: L) -> L::Mask {
        !distance.above(self.margin + self.touch * 2.0)
    }
}
