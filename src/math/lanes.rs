//! Numbers that stand for one pair of shapes, or for one pair in each SIMD lane.
//!
//! Every operation is exactly rounded, so code that is written over [`Lanes`] gives the same bits in
//! a lane of any width as in an `f64`. All of it must be inlined into the function that enables the
//! processor's instructions, closures included.

use std::hint::select_unpredictable;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// The lanes of the widest register.
pub(crate) const MAX_LANES: usize = 8;

/// One `f64`, or several that are worked on together.
pub(crate) trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// A `bool` for each lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;
    const LEN: usize;

    /// `self` only vouches for the processor's instructions.
    fn splat(self, value: f64) -> Self;
    /// The same with a value for each lane.
    fn gather(self, value: impl Fn(usize) -> f64) -> Self;
    fn lane(&self, lane: usize) -> f64;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn below(self, other: Self) -> Self::Mask;
    fn at_most(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// The first lane's is the lowest.
    fn bits(mask: Self::Mask) -> u32;

    /// The number of one lane, in every lane.
    #[inline(always)]
    fn broadcast(&self, lane: usize) -> Self {
        self.splat(self.lane(lane))
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        Self::bits(mask) != 0
    }

    #[inline(always)]
    fn above(self, other: Self) -> Self::Mask {
        other.below(self)
    }

    /// `other` in a tie or with a NaN.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(self.below(other), self, other)
    }

    /// `other` in a tie or with a NaN.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(self.above(other), self, other)
    }

    /// Within ±`limit`, and `-limit` for a NaN.
    #[inline(always)]
    fn limited(self, limit: Self) -> Self {
        self.max(-limit).min(limit)
    }

    /// 1 or -1.
    #[inline(always)]
    fn sign(self) -> Self {
        self.splat(1.0).copysign(self)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        self.splat(1.0) / self
    }
}

impl Lanes for f64 {
    type Mask = bool;
    const LEN: usize = 1;

    #[inline(always)]
    fn gather(self, value: impl Fn(usize) -> f64) -> Self {
        value(0)
    }

    #[inline(always)]
    fn lane(&self, _: usize) -> f64 {
        *self
    }

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn copysign(self, sign: Self) -> Self {
        self.copysign(sign)
    }

    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        select_unpredictable(mask, yes, no)
    }

    // Written so, each is one instruction on x86.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn bits(mask: bool) -> u32 {
        mask.into()
    }
}
