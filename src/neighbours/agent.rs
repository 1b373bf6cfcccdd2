//! The agents of a neighbour search, and the targets that they look for.

use std::marker::PhantomData;

use glam::{Vec2, Vec3};

use crate::error::{Error, Result};
use crate::math::{Period, Space, Vector, check_point};
use crate::protocol::proxy::{ALL_ROUND, AgentProxy, NO_RADIUS, TargetProxy, cone_of};

/// The most nearest neighbours that the shaders find.
pub(super) const MAX_NEAREST: usize = 32;

/// A point that agents can see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target<V> {
    position: V,
    layers: u32,
    space: Space,
}

/// A [`Target`] in 2D.
pub type Target2 = Target<Vec2>;
/// A [`Target`] in 3D.
pub type Target3 = Target<Vec3>;

impl<V: Vector> Target<V> {
    /// A target on layer 1.
    #[inline]
    pub fn new(position: V) -> Self {
        Self { position, layers: 1, space: Space::EVERY }
    }

    /// The layers that the target is on, one to a bit.
    #[inline]
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Only agents in this space, or in none, see it; see
    /// [`Body::with_space`](crate::Body::with_space).
    #[inline]
    #[must_use]
    pub fn with_space(self, space: impl Into<Option<u32>>) -> Self {
        Self { space: Space::new(space), ..self }
    }

    /// See [`Self::with_space`].
    #[inline]
    pub fn space(&self) -> Option<u32> {
        self.space.get()
    }

    /// Where it is.
    #[inline]
    pub fn position(&self) -> V {
        self.position
    }

    /// See [`Self::with_layers`].
    #[inline]
    pub fn layers(&self) -> u32 {
        self.layers
    }

    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        check_point("position", self.position)
    }

    #[inline]
    pub(super) fn proxy(&self, period: &Period<V>) -> TargetProxy {
        let position = self.position.to_vec3();
        let position = if period.is_open() { position } else { period.centered(position) };
        TargetProxy { position, layers: self.layers, space: self.space }
    }
}

/// A place to look from, and what can be seen from there.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::TransparentWrapper)]
#[repr(transparent)]
#[transparent(AgentProxy)]
pub struct Agent<V>(AgentProxy, PhantomData<V>);

/// An [`Agent`] in 2D.
pub type Agent2 = Agent<Vec2>;
/// An [`Agent`] in 3D.
pub type Agent3 = Agent<Vec3>;

impl<V: Vector> Agent<V> {
    /// An agent that sees every target at most `radius` away, which may be infinite.
    #[inline]
    pub fn new(position: V, radius: f32) -> Self {
        let proxy = AgentProxy {
            position: position.to_vec3(),
            radius: if radius > NO_RADIUS { NO_RADIUS } else { radius },
            cone: ALL_ROUND,
            mask: u32::MAX,
            excluded: u32::MAX,
            ..AgentProxy::default()
        };
        Self(proxy, PhantomData)
    }

    /// The layers that the agent sees.
    #[inline]
    #[must_use]
    pub fn with_mask(mut self, mask: u32) -> Self {
        self.0.mask = mask;
        self
    }

    /// Limits sight to a cone about `heading`, `field_of_view` radians from edge to edge.
    ///
    /// The heading may have any length, so a velocity will do; with a zero one the agent sees all
    /// round. A target at the agent's very position is always in view.
    #[doc(alias = "field_of_view", alias = "cone")]
    #[inline]
    #[must_use]
    pub fn facing(mut self, heading: V, field_of_view: f32) -> Self {
        let heading = heading.to_vec3();
        // A power of two scales the heading to about unit size, with no rounding.
        let exponent = (heading.abs().max_element().to_bits() >> 23).min(253);
        self.0.heading = heading * f32::from_bits((254 - exponent) << 23);
        self.0.cone = cone_of(field_of_view);
        self.0.field_of_view = field_of_view;
        self
    }

    /// Leaves out the target with this index, usually the agent itself, in place of any given before.
    #[inline]
    #[must_use]
    pub fn excluding(mut self, target: u32) -> Self {
        self.0.excluded = target;
        self
    }

    /// It sees only targets in this space, or in none; see
    /// [`Body::with_space`](crate::Body::with_space).
    #[inline]
    #[must_use]
    pub fn with_space(mut self, space: impl Into<Option<u32>>) -> Self {
        self.0.space = Space::new(space);
        self
    }

    /// See [`Self::with_space`].
    #[inline]
    pub fn space(&self) -> Option<u32> {
        self.0.space.get()
    }

    /// Where it looks from.
    #[inline]
    pub fn position(&self) -> V {
        V::from_vec3(self.0.position)
    }

    /// How far it sees. A radius of 1e18 or more is infinite.
    #[inline]
    pub fn radius(&self) -> f32 {
        if self.0.radius == NO_RADIUS { f32::INFINITY } else { self.0.radius }
    }

    /// See [`Self::with_mask`].
    #[inline]
    pub fn mask(&self) -> u32 {
        self.0.mask
    }

    /// The unit vector along which it is [`facing`](Self::facing), or zero if it has no heading.
    #[inline]
    pub fn heading(&self) -> V {
        V::from_vec3(self.0.heading.normalize_or_zero())
    }

    /// The angle that it sees from edge to edge, which is a whole turn if it sees all round.
    #[inline]
    pub fn field_of_view(&self) -> f32 {
        let sees_all = self.0.cone == ALL_ROUND || self.0.heading == Vec3::ZERO;
        if sees_all { std::f32::consts::TAU } else { self.0.field_of_view }
    }

    /// See [`Self::excluding`].
    #[inline]
    pub fn excluded(&self) -> Option<u32> {
        (self.0.excluded != u32::MAX).then_some(self.0.excluded)
    }

    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        check_point("position", V::from_vec3(self.0.position))?;
        check_point("heading", V::from_vec3(self.0.heading))?;
        check_field_of_view(self.0.field_of_view)?;
        if self.0.radius >= 0.0 {
            Ok(())
        } else {
            Err(Error::invalid("radius", self.0.radius, "use 0 or more"))
        }
    }
}

#[inline]
pub(crate) fn check_field_of_view(angle: f32) -> Result<()> {
    if angle >= 0.0 {
        Ok(())
    } else {
        Err(Error::invalid("field_of_view", angle, "use an angle of 0 or more, in radians"))
    }
}

#[cfg(feature = "gpu")]
pub(crate) fn check_k(k: usize) -> Result<usize> {
    if (1..=MAX_NEAREST).contains(&k) {
        Ok(k)
    } else {
        Err(Error::invalid("k", k, "ask for 1 to 32 neighbours"))
    }
}
