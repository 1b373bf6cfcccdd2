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

            #[inline(always)]
            pub fn splat(value: L) -> Self {
                Self { $($axis: value),* }
            }

            #[inline(always)]
            pub fn max_element(self) -> L {
                self.$first$(.max(self.$rest))*
            }

            #[inline(always)]
            pub fn abs(self) -> Self {
                Self { $($axis: self.$axis.abs()),* }
            }

            #[inline(always)]
            pub fn max(self, other: Self) -> Self {
                Self { $($axis: self.$axis.max(other.$axis)),* }
            }

            #[inline(always)]
            pub fn copysign(self, other: Self) -> Self {
                Self { $($axis: self.$axis.copysign(other.$axis)),* }
            }

            /// Element by element.
            #[inline(always)]
            pub fn times(self, other: Self) -> Self {
                Self { $($axis: self.$axis * other.$axis),* }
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

    #[inline(always)]
    pub fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The product as complex numbers.
    #[inline(always)]
    pub fn rotate(self, other: Self) -> Self {
        Self::new(self.x * other.x - self.y * other.y, self.x * other.y + self.y * other.x)
    }

    /// The same with the conjugate of `self`.
    #[inline(always)]
    pub fn unrotate(self, other: Self) -> Self {
        Self::new(self.dot(other), self.cross(other))
    }

    #[inline(always)]
    pub fn extend(self, z: L) -> Wide3<L> {
        Wide3::new(self.x, self.y, z)
    }
}

impl<L: Lanes> Wide3<L> {
    /// The same vector in every lane. `lanes` only vouches for the processor's instructions.
    #[inline(always)]
    pub fn uniform(lanes: L, vector: DVec3) -> Self {
        Self::new(lanes.splat(vector.x), lanes.splat(vector.y), lanes.splat(vector.z))
    }

    /// The same with a vector for each lane.
    #[inline(always)]
    pub fn gather(lanes: L, vector: impl Fn(usize) -> DVec3) -> Self {
        Self::new(
            lanes.gather(
                #[inline(always)]
                |lane| vector(lane).x,
            ),
            lanes.gather(
                #[inline(always)]
                |lane| vector(lane).y,
            ),
            lanes.gather(
                #[inline(always)]
                |lane| vector(lane).z,
            ),
        )
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> DVec3 {
        DVec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    /// The value of one lane, in every lane.
    #[inline(always)]
    pub fn broadcast(&self, lane: usize) -> Self {
        Self::uniform(self.x, self.lane(lane))
    }

    #[inline(always)]
    pub fn to_array(self) -> [L; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    #[inline(always)]
    pub fn xy(self) -> Wide2<L> {
        Wide2::new(self.x, self.y)
    }

    /// The root and the quotient are worked out side by side.
    #[inline(always)]
    pub fn length_and_direction(self) -> (L, Self) {
        let squared = self.length_squared();
        (squared.sqrt(), self * squared.recip() * squared.sqrt())
    }

    /// The nearest point of the box with these half extents.
    #[inline(always)]
    pub fn limited(self, half: Self) -> Self {
        Self::new(self.x.limited(half.x), self.y.limited(half.y), self.z.limited(half.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}
