//! Vectors whose coordinates are [`Lanes`].

use std::ops::{Add, Mul, Neg, Sub};

use glam::{DVec2, DVec3};

use super::Lanes;

macro_rules! vector {
    ($name:ident, $glam:ident, $first:ident, $($rest:ident),*) => {
        vector!(@ $name, $glam, $first, $($rest),*; $first, $($rest),*);
    };
    (@ $name:ident, $glam:ident, $first:ident, $($rest:ident),*; $($axis:ident),*) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $name<L> {
            $(pub $axis: L),*
        }

        impl<L: Lanes> $name<L> {
            #[inline(always)]
            pub fn new($($axis: L),*) -> Self {
                Self { $($axis),* }
            }

            #[inline(always)]
            pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
                Self { $($axis: L::select(mask, yes.$axis, no.$axis)),* }
            }

            #[inline(always)]
            pub fn dot(self, other: Self) -> L {
                self.$first * other.$first $(+ self.$rest * other.$rest)*
            }

            #[inline(always)]
            pub fn length_squared(self) -> L {
                self.dot(self)
            }
        }

        impl<L: Lanes> Add for $name<L> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $($axis: self.$axis + other.$axis),* }
            }
        }

        impl<L: Lanes> Sub for $name<L> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $($axis: self.$axis - other.$axis),* }
            }
        }

        impl<L: Lanes> Mul<L> for $name<L> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: L) -> Self {
                Self { $($axis: self.$axis * factor),* }
            }
        }

        impl<L: Lanes> Neg for $name<L> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($axis: -self.$axis),* }
            }
        }

        impl From<$glam> for $name<f64> {
            #[inline(always)]
            fn from(vector: $glam) -> Self {
                Self { $($axis: vector.$axis),* }
            }
        }

        impl From<$name<f64>> for $glam {
            #[inline(always)]
            fn from(vector: $name<f64>) -> Self {
                Self { $($axis: vector.$axis),* }
            }
        }
    };
}

vector!(Wide2, DVec2, x, y);
vector!(Wide3, DVec3, x, y, z);

impl<L: Lanes> Wide2<L> {
    #[inline(always)]
    pub fn cross(self, other: Self) -> L {
        self.x * other.y - self.y * other.x
    }
}

impl<L: Lanes> Wide3<L> {
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}
