//! Rotations in lanes, and the choice of one of three axes.

use super::{Lanes, Wide2, Wide3};

/// A shape's axes. Those of a `planar` one turn about z, and what they turn has no z.
#[derive(Clone, Copy)]
pub(crate) struct Axes<L> {
    pub x: Wide3<L>,
    pub y: Wide3<L>,
    pub z: Wide3<L>,
    planar: bool,
}

impl<L: Lanes> Axes<L> {
    #[inline(always)]
    pub fn new(x: Wide3<L>, y: Wide3<L>, z: Wide3<L>) -> Self {
        Self { x, y, z, planar: false }
    }

    /// From a unit complex number.
    #[inline(always)]
    pub fn from_turn(turn: Wide2<L>) -> Self {
        let zero = turn.x.splat(0.0);
        let z = Wide3::new(zero, zero, zero.splat(1.0));
        Self { x: turn.extend(zero), y: turn.perp().extend(zero), z, planar: true }
    }

    /// From a quaternion of any length.
    #[inline(always)]
    pub fn from_quat(Wide3 { x, y, z }: Wide3<L>, w: L) -> Self {
        let one = w.splat(1.0);
        let (xx, yy, zz) = (x * x, y * y, z * z);
        let (xy, xz, yz) = (x * y, x * z, y * z);
        let (wx, wy, wz) = (w * x, w * y, w * z);
        let k = w.splat(2.0) / (xx + yy + (zz + w * w));
        Self::new(
            Wide3::new(one - k * (yy + zz), k * (xy + wz), k * (xz - wy)),
            Wide3::new(k * (xy - wz), one - k * (xx + zz), k * (yz + wx)),
            Wide3::new(k * (xz + wy), k * (yz - wx), one - k * (xx + yy)),
        )
    }

    #[inline(always)]
    pub fn vector(&self, local: Wide3<L>) -> Wide3<L> {
        if self.planar {
            return self.x.xy().rotate(local.xy()).extend(local.x.splat(0.0));
        }
        self.x * local.x + self.y * local.y + self.z * local.z
    }

    #[inline(always)]
    pub fn local(&self, vector: Wide3<L>) -> Wide3<L> {
        if self.planar {
            return self.x.xy().unrotate(vector.xy()).extend(vector.x.splat(0.0));
        }
        Wide3::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }

    /// `other` as seen from these.
    #[inline(always)]
    pub fn local_axes(&self, other: &Self) -> Self {
        let z = if self.planar { other.z } else { self.local(other.z) };
        Self::new(self.local(other.x), self.local(other.y), z)
    }
}

/// One of x, y and z in each lane.
#[derive(Clone, Copy)]
pub(crate) struct AxisChoice<L: Lanes> {
    is_y: L::Mask,
    /// This overrides `is_y`.
    is_z: L::Mask,
}

impl<L: Lanes> AxisChoice<L> {
    /// The axis of the greatest element, or the first such axis in a tie.
    #[inline(always)]
    pub fn of_greatest(v: Wide3<L>) -> Self {
        Self { is_y: v.y.above(v.x), is_z: v.z.above(v.x.max(v.y)) }
    }

    /// From 0, 1 or 2.
    #[inline(always)]
    pub fn numbered(index: L) -> Self {
        Self { is_y: index.above(index.splat(0.5)), is_z: index.above(index.splat(1.5)) }
    }

    #[inline(always)]
    pub fn pick(self, x: L, y: L, z: L) -> L {
        L::select(self.is_z, z, L::select(self.is_y, y, x))
    }

    #[inline(always)]
    pub fn pick_vector(self, x: Wide3<L>, y: Wide3<L>, z: Wide3<L>) -> Wide3<L> {
        Wide3::select(self.is_z, z, Wide3::select(self.is_y, y, x))
    }

    /// `v` with its other two elements zero.
    #[inline(always)]
    pub fn only(self, v: Wide3<L>) -> Wide3<L> {
        let zero = v.x.splat(0.0);
        Wide3::new(
            self.pick(v.x, zero, zero),
            self.pick(zero, v.y, zero),
            self.pick(zero, zero, v.z),
        )
    }

    /// The elements in their cyclic order, with this axis's last.
    #[inline(always)]
    pub fn last(self, Wide3 { x, y, z }: Wide3<L>) -> Wide3<L> {
        Wide3::new(self.pick(y, z, x), self.pick(z, x, y), self.pick(x, y, z))
    }

    /// Undoes [`Self::last`].
    #[inline(always)]
    pub fn restored(self, Wide3 { x, y, z }: Wide3<L>) -> Wide3<L> {
        Wide3::new(self.pick(z, y, x), self.pick(x, z, y), self.pick(y, x, z))
    }

    /// As [`Self::last`], for axes.
    #[inline(always)]
    pub fn last_of_axes(self, &Axes { x, y, z, .. }: &Axes<L>) -> Axes<L> {
        Axes::new(self.pick_vector(y, z, x), self.pick_vector(z, x, y), self.pick_vector(x, y, z))
    }
}
