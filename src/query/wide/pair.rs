//! What a kernel is given: pairs of one kind, gathered into lanes.

use std::marker::PhantomData;

use glam::DVec3;

use super::input::{Input, TURN};
use crate::math::Axes;
use crate::math::tolerance::{CONVERGED_FLAT, TOUCH};
use crate::math::{Lanes, MAX_LANES, Vector, Wide2, Wide3};
use crate::query::manifold::{CORNER_STRIDE, Limits, corner_id};
use crate::shape::{Convex, Core};

/// One of the two shapes of the pair in each lane.
#[derive(Clone, Copy)]
pub(super) struct Shapes<'a, L, V> {
    pub zero: L,
    /// One for each lane.
    pub lanes: &'a [&'a Convex],
    /// The columns of an [`Input`], from the first lane on.
    poses: &'a [f32],
    width: usize,
    is_second: bool,
    dimension: PhantomData<V>,
}

impl<'a, L: Lanes, V: Vector> Shapes<'a, L, V> {
    #[inline(always)]
    fn new<const WIDTH: usize>(
        zero: L,
        input: &'a Input<WIDTH>,
        first: usize,
        is_second: bool,
    ) -> Self {
        let side = usize::from(is_second);
        // Rounding down to whole packs shows the compiler that the slices are in bounds.
        let first = first % WIDTH / L::LEN * L::LEN;
        let lanes = &input.shapes[side][first..][..L::LEN];
        let poses = &input.poses[side].as_flattened()[first..];
        Self { zero, lanes, poses, width: WIDTH, is_second, dimension: PhantomData }
    }

    #[inline(always)]
    fn gather(&self, field: impl Fn(&Convex) -> f64) -> L {
        self.zero.gather(
            #[inline(always)]
            |lane| field(self.lanes[lane]),
        )
    }

    #[inline(always)]
    fn column(&self, index: usize) -> L {
        let column = &self.poses[index * self.width..][..L::LEN];
        self.zero.gather(
            #[inline(always)]
            |lane| column[lane].into(),
        )
    }

    /// The vector in the columns from `first` on.
    #[inline(always)]
    fn columns(&self, first: usize) -> Wide3<L> {
        let z = if V::DIM == 2 { self.zero } else { self.column(first + 2) };
        Wide3::new(self.column(first), self.column(first + 1), z)
    }

    /// In 2D, the rotation as a unit complex number.
    #[inline(always)]
    pub fn turn(&self) -> Wide2<L> {
        let turn = self.columns(TURN).xy();
        // One Newton step restores the unit length that single precision lost.
        turn * (turn.length_squared() * -0.5 + 1.5)
    }

    #[inline(always)]
    pub fn axes(&self) -> Axes<L> {
        if const { V::DIM == 2 } {
            return Axes::from_turn(self.turn());
        }
        let w = self.column(TURN + 3);
        Axes::from_quat(self.columns(TURN), w)
    }

    #[inline(always)]
    pub fn radius(&self) -> L {
        self.gather(|convex| convex.radius)
    }

    /// The half extents of a box.
    #[inline(always)]
    pub fn half(&self) -> Wide3<L> {
        let mut halves = [&DVec3::ZERO; MAX_LANES];
        for (place, convex) in halves.iter_mut().zip(self.lanes) {
            if let Core::Cuboid { half } = &convex.core {
                *place = half;
            }
        }
        let z = if V::DIM == 2 { self.zero } else { self.zero.gather(|lane| halves[lane].z) };
        Wide3::new(
            self.zero.gather(|lane| halves[lane].x),
            self.zero.gather(|lane| halves[lane].y),
            z,
        )
    }

    /// Half the length of a capsule's segment.
    #[inline(always)]
    pub fn half_height(&self) -> L {
        self.gather(|convex| match convex.core {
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
    /// The smaller shape's size.
    size: L,
}

impl<'a, L: Lanes, V: Vector> Pairs<'a, L, V> {
    #[inline(always)]
    pub fn new<const WIDTH: usize>(
        zero: L,
        input: &'a Input<WIDTH>,
        first: usize,
        is_swapped: bool,
        margin: f64,
    ) -> Self {
        let a = Shapes::new(zero, input, first, is_swapped);
        let b = Shapes::new(zero, input, first, !is_swapped);
        let margin = zero.splat(margin);
        let origin = a.columns(0);
        let offset = b.columns(0) - origin;
        let reach = |convex: &Convex| convex.extent.reach;
        let scale =
            a.gather(reach) + b.gather(reach) + offset.x.abs() + offset.y.abs() + offset.z.abs();
        let size = |convex: &Convex| convex.extent.size;
        let size = a.gather(size).min(b.gather(size));
        Self { a, b, zero, margin, origin, offset, scale, touch: scale * TOUCH, size }
    }

    #[inline(always)]
    pub fn is_swapped(&self) -> bool {
        self.a.is_second
    }

    /// How far from the truth a distance may be.
    #[inline(always)]
    pub fn tolerance(&self) -> L {
        self.size * CONVERGED_FLAT + self.touch
    }

    #[inline(always)]
    pub fn limits(&self) -> Limits<L> {
        Limits::new(self.margin, self.size, self.tolerance(), false)
    }

    /// Whether the shapes may be within the margin, given a lower bound of their `distance`.
    #[inline(always)]
    pub fn may_touch(&self, distance: L) -> L::Mask {
        !distance.above(self.margin + self.touch * 2.0)
    }
}
