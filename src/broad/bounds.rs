//! What the broad phase knows of a body.

use std::marker::PhantomData;

use bytemuck::TransparentWrapper;
use glam::{Vec2, Vec3};

use super::Volumes;
use crate::bvh::FilteredAabb;
use crate::error::Error;
use crate::math::{Aabb, Period, Space, Sphere, Vector};
use crate::protocol::proxy::{NO_RADIUS, Proxy, ProxySphere};

/// A body's box, sphere and collision filter.
///
/// Two bodies are a candidate pair when their boxes overlap, their spheres overlap, each one's
/// layers meet the other's mask, they are not both static, they have no owner in common, and they are
/// not in different spaces.
#[derive(Clone, Copy, Debug, PartialEq, TransparentWrapper)]
#[repr(transparent)]
#[transparent(Proxy)]
#[doc(alias("proxy"))]
pub struct Bounds<V>(Proxy, PhantomData<V>);

/// [`Bounds`] in 2D.
pub type Bounds2 = Bounds<Vec2>;
/// [`Bounds`] in 3D.
pub type Bounds3 = Bounds<Vec3>;

impl<V: Vector> Bounds<V> {
    /// A body inside both volumes, on layer 1, that pairs with every layer.
    #[inline]
    pub fn new(aabb: Aabb<V>, sphere: Sphere<V>) -> Self {
        let aabb = FilteredAabb { layers: 1, ..FilteredAabb::new(aabb.to_3d()) };
        let sphere = ProxySphere {
            center: sphere.center().to_vec3(),
            radius: sphere.radius(),
            owner: 0,
            flags: 0,
        };
        Self(Proxy { aabb, sphere, space: Space::EVERY }, PhantomData)
    }

    /// A body that is tested by its box alone.
    #[inline]
    pub fn from_aabb(aabb: Aabb<V>) -> Self {
        Self::new(aabb, Sphere::new(V::default(), NO_RADIUS))
    }

    /// A sphere, with the box around it.
    #[inline]
    pub fn from_sphere(sphere: Sphere<V>) -> Self {
        let reach = V::from_vec3(Vec3::splat(sphere.radius()));
        Self::new(Aabb::new(sphere.center() - reach, sphere.center() + reach), sphere)
    }

    /// The layers that the body is on, one to a bit.
    #[inline]
    #[must_use]
    pub fn with_layers(mut self, layers: u32) -> Self {
        self.0.aabb.layers = layers;
        self
    }

    /// The layers that the body pairs with.
    #[inline]
    #[must_use]
    pub fn with_mask(mut self, mask: u32) -> Self {
        self.0.aabb.mask = mask;
        self
    }

    /// Two static bodies never pair. They cost least while they stay as they are.
    #[inline]
    #[must_use]
    pub fn with_static(mut self, is_static: bool) -> Self {
        self.set_flag(ProxySphere::STATIC, is_static);
        self
    }

    /// Bodies with the same owner never pair.
    #[inline]
    #[must_use]
    pub fn with_owner(mut self, owner: impl Into<Option<u32>>) -> Self {
        let owner = owner.into();
        self.set_flag(ProxySphere::OWNED, owner.is_some());
        self.0.sphere.owner = owner.unwrap_or_default();
        self
    }

    /// As [`Body::with_space`](crate::Body::with_space).
    #[inline]
    #[must_use]
    pub fn with_space(mut self, space: impl Into<Option<u32>>) -> Self {
        self.0.space = Space::new(space);
        self
    }

    /// Its box.
    #[inline]
    pub fn aabb(&self) -> Aabb<V> {
        Aabb::new(V::from_vec3(self.0.aabb.min), V::from_vec3(self.0.aabb.max))
    }

    /// Its sphere, unless it is tested by its box alone.
    #[inline]
    pub fn sphere(&self) -> Option<Sphere<V>> {
        let ProxySphere { center, radius, .. } = self.0.sphere;
        (radius != NO_RADIUS).then(|| Sphere::new(V::from_vec3(center), radius))
    }

    /// See [`Self::with_layers`].
    #[inline]
    pub fn layers(&self) -> u32 {
        self.0.aabb.layers
    }

    /// See [`Self::with_mask`].
    #[inline]
    pub fn mask(&self) -> u32 {
        self.0.aabb.mask
    }

    /// See [`Self::with_static`].
    #[inline]
    pub fn is_static(&self) -> bool {
        self.0.is_static()
    }

    /// See [`Self::with_owner`].
    #[inline]
    pub fn owner(&self) -> Option<u32> {
        self.0.sphere.owner()
    }

    /// See [`Self::with_space`].
    #[inline]
    pub fn space(&self) -> Option<u32> {
        self.0.space.get()
    }

    #[inline]
    fn set_flag(&mut self, flag: u32, is_set: bool) {
        if is_set {
            self.0.sphere.flags |= flag;
        } else {
            self.0.sphere.flags &= !flag;
        }
    }

    /// Writes its image in the primary box. Returns false if it is not valid or is too wide.
    #[inline(always)]
    pub(super) fn wrap_into(&self, period: &Period<V>, image: &mut Proxy) -> bool {
        let volumes = Volumes::of(&self.0).wrapped(&period.to_3d(), 0.0);
        *image = self.0;
        volumes.write_to(image);
        self.0.is_valid() & period.fits(volumes.min, volumes.max)
    }

    fn fault(&self) -> Error {
        let Proxy { aabb, sphere, .. } = self.0;
        if !sphere.center.is_finite() {
            Error::invalid("center", V::from_vec3(sphere.center), "use finite coordinates")
        } else if !(0.0..=f32::MAX).contains(&sphere.radius) {
            Error::invalid("radius", sphere.radius, "use a finite length that is not negative")
        } else {
            let corners = format!("{} to {}", V::from_vec3(aabb.min), V::from_vec3(aabb.max));
            Error::invalid("aabb", corners, "use finite corners, the lowest first")
        }
    }

    /// The fault of the first body that has one.
    pub(super) fn first_fault(bodies: &[Self], period: &Period<V>) -> Option<Error> {
        let index =
            bodies.iter().position(|body| !body.wrap_into(period, &mut Proxy::default()))?;
        let body @ Self(proxy, _) = &bodies[index];
        let fault = if proxy.is_valid() {
            period.too_wide(proxy.aabb.min, proxy.aabb.max)
        } else {
            body.fault()
        };
        Some(fault.of("body", index))
    }
}
