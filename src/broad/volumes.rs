//! A proxy's box and sphere, each in one register.

use glam::{Vec3A, Vec4};

use crate::math::{Aabb3, Period3};
use crate::protocol::proxy::Proxy;

#[derive(Clone, Copy)]
pub(crate) struct Volumes {
    pub min: Vec3A,
    pub max: Vec3A,
    /// The centre and the radius.
    pub sphere: Vec4,
}

impl Volumes {
    #[inline(always)]
    pub(super) fn of(proxy: &Proxy) -> Self {
        let [min, max, center] = proxy.vectors();
        Self { min, max, sphere: center.extend(proxy.sphere.radius) }
    }

    #[inline(always)]
    pub(crate) fn aabb(self) -> Aabb3 {
        Aabb3::new(self.min.into(), self.max.into())
    }

    #[inline(always)]
    pub(super) fn is_inside(self, aabb: &Aabb3) -> bool {
        (Vec3A::from(aabb.min()).cmple(self.min) & self.max.cmple(aabb.max().into())).all()
    }

    #[inline(always)]
    pub(super) fn write_to(self, Proxy { aabb, sphere, .. }: &mut Proxy) {
        (aabb.min, aabb.max) = (self.min.into(), self.max.into());
        sphere.center = self.sphere.truncate();
        sphere.radius = self.sphere.w;
    }

    /// The image of these volumes whose box has its middle in the primary box. It is padded for the
    /// rounding of that shift, and of the images of any pose within `reach` of the volumes.
    #[inline(always)]
    pub(crate) fn wrapped(self, period: &Period3, reach: f32) -> Self {
        let Self { min, max, sphere } = self;
        let center = Vec3A::from_vec4(sphere);
        let shift = period.whole(min * 0.5 + max * 0.5);
        let padding = period.padding(shift.abs().max(center.abs()) + reach);
        // A box about the sphere's centre stays so, which the shaders hold exactly.
        let moved = center - shift;
        Self {
            min: Vec3A::select(period.axes(), moved - (center - min + padding), min),
            max: Vec3A::select(period.axes(), moved + (max - center + padding), max),
            sphere: moved.extend(sphere.w + padding.element_sum()),
        }
    }
}
