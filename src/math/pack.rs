//! [`Lanes`] in a SIMD register.

use std::marker::PhantomData;
use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{Select, Simd, SimdFloat, SimdMask, f64x4};

use super::lanes::Lanes;
use crate::util::simd;

/// The numbers of `F`. If it is `SINGLE` they are all one pair's, which can then choose between
/// values with no branch: x86 has no such instruction for a lone `f64`.
#[derive(Clone, Copy)]
pub(crate) struct Pack<S, F, const SINGLE: bool = false>(F, PhantomData<S>);

impl<S: Simd, F: SimdFloat<S, Element = f64>, const SINGLE: bool> Pack<S, F, SINGLE> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::new(F::splat(simd, 0.0))
    }

    #[inline(always)]
    fn new(numbers: F) -> Self {
        Self(numbers, PhantomData)
    }
}

/// Work that is written once over [`Lanes`], and gives the same bits in one lane as in four.
pub(crate) trait LaneJob: Sized {
    type Output;

    /// It must be inlined, with all that it calls on lanes.
    fn run<L: Lanes>(self, zero: L) -> Self::Output;

    /// Two lanes with no blend instruction would gain little, so below AVX2 there is one.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[inline(always)]
    fn in_best_lanes(self) -> Self::Output {
        match simd::level().as_avx2() {
            Some(avx2) => in_four_lanes(avx2, self),
            None => in_one_lane(self),
        }
    }

    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    #[inline(always)]
    fn in_best_lanes(self) -> Self::Output {
        fearless_simd::dispatch!(simd::level(), simd => in_four_lanes(simd, self))
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[inline(never)]
fn in_one_lane<J: LaneJob>(job: J) -> J::Output {
    job.run(0.0)
}

#[inline(always)]
fn in_four_lanes<S: Simd, J: LaneJob>(simd: S, job: J) -> J::Output {
    simd.vectorize(
        #[inline(always)]
        || job.run(Pack::<S, f64x4<S>>::zero(simd)),
    )
}

macro_rules! operators {
    ($($name:ident::$method:ident($other:ident: $type:ty) $value:expr;)*) => {$(
        impl<S: Simd, F: SimdFloat<S, Element = f64>, const SINGLE: bool> $name<$type>
            for Pack<S, F, SINGLE>
        {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $other: $type) -> Self {
                Self::new(self.0.$method($value))
            }
        }
    )*};
}

operators! {
    Add::add(other: Self) other.0;
    Sub::sub(other: Self) other.0;
    Mul::mul(other: Self) other.0;
    Div::div(other: Self) other.0;
    Add::add(other: f64) other;
    Mul::mul(other: f64) other;
}

impl<S: Simd, F: SimdFloat<S, Element = f64>, const SINGLE: bool> Neg for Pack<S, F, SINGLE> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.0)
    }
}

impl<S: Simd, F: SimdFloat<S, Element = f64>, const SINGLE: bool> Lanes for Pack<S, F, SINGLE> {
    type Mask = F::Mask;
    const LEN: usize = if SINGLE { 1 } else { F::LEN };

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        Self::new(F::splat(self.0.token(), value))
    }

    #[inline(always)]
    fn gather(self, value: impl Fn(usize) -> f64) -> Self {
        if SINGLE { self.splat(value(0)) } else { Self::new(F::from_fn(self.0.token(), value)) }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        self.0.as_slice()[lane]
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self::new(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::new(self.0.sqrt())
    }

    #[inline(always)]
    fn copysign(self, sign: Self) -> Self {
        Self::new(self.0.copysign(sign.0))
    }

    #[inline(always)]
    fn below(self, other: Self) -> F::Mask {
        self.0.simd_lt(other.0)
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> F::Mask {
        self.0.simd_le(other.0)
    }

    #[inline(always)]
    fn select(mask: F::Mask, yes: Self, no: Self) -> Self {
        Self::new(mask.select(yes.0, no.0))
    }

    #[inline(always)]
    fn bits(mask: F::Mask) -> u32 {
        mask.to_bitmask() as u32 & ((1 << Self::LEN) - 1)
    }

    // Only there do the instructions treat ties and NaNs as `Lanes` does.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::new(self.0.min(other.0))
    }

    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::new(self.0.max(other.0))
    }
}
