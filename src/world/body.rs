//! Bodies, and the handles and pairs that name them.

use glam::{Vec2, Vec3};

use super::flags::{Flag, Flags};
use crate::error::Result;
use crate::math::{Pose, Space, Vector, check_length, check_point};
use crate::shape::Shape;

/// Names a body in its world. Once the body is removed, the handle is refused for good.
///
/// Worlds with the same history give the same handles, so one world can't tell another's from its own.
#[doc(alias = "ColliderHandle", alias = "b2ShapeId")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct BodyId {
    pub(super) index: u32,
    /// It counts from 1, so that the default handle names no body.
    pub(super) generation: u32,
}

impl BodyId {
    /// A small number for indexing the caller's own lists. Bodies are numbered from 0 as they are
    /// inserted, and a removed body's number is used again.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The handle as one number, to store or send. The default handle is 0.
    ///
    /// ```
    /// use jostle::{Backend, Body, BodyId, Shape2, World2};
    ///
    /// let mut world = World2::new(Backend::cpu())?;
    /// let body = world.insert(Body::new(&Shape2::sphere(1.0)?))?;
    /// assert_eq!(BodyId::from_bits(body.to_bits()), body);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    /// The handle that gave these bits. A world refuses one that names none of its bodies.
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// Two bodies, the one with the lower index first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    a: BodyId,
    b: BodyId,
}

impl Pair {
    /// The pair of two bodies, given in either order.
    #[inline]
    pub fn new(one: BodyId, other: BodyId) -> Self {
        Self { a: one.min(other), b: one.max(other) }
    }

    /// The pair of two bodies that are in order already.
    #[inline]
    pub(super) fn ordered(a: BodyId, b: BodyId) -> Self {
        Self { a, b }
    }

    #[inline]
    pub(super) fn indices(self) -> [u32; 2] {
        [self.a.index, self.b.index]
    }

    /// The whole pair as one number, which is compared with no branch.
    #[inline(always)]
    pub(super) fn bits(self) -> u128 {
        bytemuck::cast([self.a.index, self.a.generation, self.b.index, self.b.generation])
    }

    /// The body that contact normals point away from.
    #[inline]
    pub fn a(self) -> BodyId {
        self.a
    }

    /// The body that contact normals point towards.
    #[inline]
    pub fn b(self) -> BodyId {
        self.b
    }

    /// The partner of `body`, if `body` is in the pair.
    #[inline]
    pub fn other(self, body: BodyId) -> Option<BodyId> {
        if body == self.a {
            Some(self.b)
        } else if body == self.b {
            Some(self.a)
        } else {
            None
        }
    }
}

/// Everything about a body but its shape and pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Settings {
    pub layers: u32,
    pub mask: u32,
    pub owner: Option<u32>,
    pub flags: Flags,
    pub user_value: u64,
    pub space: u32,
    pub margin: f32,
    /// In 2D, z is 0.
    pub expected_motion: Vec3,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            layers: 1,
            mask: u32::MAX,
            owner: None,
            flags: Flags::OF_NEW_BODY,
            user_value: 0,
            space: Space::EVERY.0,
            margin: 0.0,
            expected_motion: Vec3::ZERO,
        }
    }
}

/// A shape, its pose and how it takes part in a [`World`](crate::World).
#[doc(alias = "Collider", alias = "CollisionObject")]
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(
        deny_unknown_fields,
        bound(
            serialize = "Shape<V>: serde::Serialize, Pose<V>: serde::Serialize",
            deserialize = "Shape<V>: serde::Deserialize<'de>, Pose<V>: serde::Deserialize<'de>"
        )
    )
)]
pub struct Body<V: Vector> {
    pub(super) shape: Shape<V>,
    pub(super) pose: Pose<V>,
    pub(super) settings: Settings,
}

/// A [`Body`] in 2D.
pub type Body2 = Body<Vec2>;
/// A [`Body`] in 3D.
pub type Body3 = Body<Vec3>;

impl<V: Vector> Body<V> {
    /// A body at the origin, on layer 1, that pairs with every layer. It shares `shape`.
    pub fn new(shape: &Shape<V>) -> Self {
        Self { shape: shape.clone(), pose: Pose::default(), settings: Settings::default() }
    }

    /// Its pose, or just its position.
    #[doc(alias = "position", alias = "transform")]
    #[must_use]
    pub fn at(self, pose: impl Into<Pose<V>>) -> Self {
        Self { pose: pose.into(), ..self }
    }

    /// The layers that it is on, one to a bit.
    #[doc(alias = "memberships", alias = "collision_groups", alias = "categoryBits")]
    #[must_use]
    pub fn with_layers(mut self, layers: u32) -> Self {
        self.settings.layers = layers;
        self
    }

    /// The layers that it pairs with. Two bodies pair if each one's layers meet the other's mask.
    #[doc(alias = "maskBits")]
    #[must_use]
    pub fn with_mask(mut self, mask: u32) -> Self {
        self.settings.mask = mask;
        self
    }

    /// Bodies with the same owner never pair.
    #[doc(alias = "groupIndex", alias = "parent")]
    #[must_use]
    pub fn with_owner(mut self, owner: impl Into<Option<u32>>) -> Self {
        self.settings.owner = owner.into();
        self
    }

    /// Bodies in different spaces never meet, and cost nothing more for lying on top of each other. One
    /// with no space is in them all. `u32::MAX` stands for none, as it does in a GPU's buffer.
    #[doc(alias = "environment", alias = "room", alias = "world_index")]
    #[must_use]
    pub fn with_space(mut self, space: impl Into<Option<u32>>) -> Self {
        self.settings.space = Space::new(space).0;
        self
    }

    /// Two static bodies never pair. They can be moved, but cost least while they are not.
    #[doc(alias = "fixed")]
    #[must_use]
    pub fn with_static(mut self, is_static: bool) -> Self {
        self.settings.flags.set(Flag::Static, is_static);
        self
    }

    /// A sensor's pairs have overlaps, events and impacts, but no contacts or manifolds, and no margin.
    /// It stops no ray or cast, unless the query [asks for sensors](crate::Query::with_sensors).
    #[doc(alias = "trigger")]
    #[must_use]
    pub fn with_sensor(mut self, is_sensor: bool) -> Self {
        self.settings.flags.set(Flag::Sensor, is_sensor);
        self
    }

    /// A fast body is swept from its pose at the last step, and gives
    /// [`impacts`](crate::Step::impacts).
    #[doc(alias = "bullet", alias = "ccd", alias = "continuous")]
    #[must_use]
    pub fn with_fast(mut self, is_fast: bool) -> Self {
        self.settings.flags.set(Flag::Fast, is_fast);
        self
    }

    /// A margin of its own. Two bodies overlap, and have contacts, while their gap is at most the
    /// [world's margin](crate::World::set_margin) plus both of theirs. A world refuses one that is not
    /// from 0 to 1e17.
    #[doc(alias = "contact_offset", alias = "speculative_margin")]
    #[must_use]
    pub fn with_margin(mut self, margin: f32) -> Self {
        self.settings.margin = margin;
        self
    }

    /// How far it is about to move; see
    /// [`World::set_expected_motion`](crate::World::set_expected_motion).
    #[must_use]
    pub fn with_expected_motion(mut self, motion: V) -> Self {
        self.settings.expected_motion = motion.to_vec3();
        self
    }

    /// A body that is not enabled keeps its handle, but is in no pair and answers no query.
    #[must_use]
    pub fn with_enabled(mut self, is_enabled: bool) -> Self {
        self.settings.flags.set(Flag::Enabled, is_enabled);
        self
    }

    /// A number for the caller, such as an entity's bits.
    #[doc(alias = "user_data")]
    #[must_use]
    pub fn with_user_value(mut self, user_value: u64) -> Self {
        self.settings.user_value = user_value;
        self
    }

    /// Its shape.
    pub fn shape(&self) -> &Shape<V> {
        &self.shape
    }

    /// Its pose.
    pub fn pose(&self) -> Pose<V> {
        self.pose
    }

    /// See [`Self::with_layers`].
    pub fn layers(&self) -> u32 {
        self.settings.layers
    }

    /// See [`Self::with_mask`].
    pub fn mask(&self) -> u32 {
        self.settings.mask
    }

    /// See [`Self::with_owner`].
    pub fn owner(&self) -> Option<u32> {
        self.settings.owner
    }

    /// See [`Self::with_space`].
    pub fn space(&self) -> Option<u32> {
        Space(self.settings.space).get()
    }

    /// See [`Self::with_static`].
    pub fn is_static(&self) -> bool {
        self.settings.flags.has(Flag::Static)
    }

    /// See [`Self::with_sensor`].
    pub fn is_sensor(&self) -> bool {
        self.settings.flags.has(Flag::Sensor)
    }

    /// See [`Self::with_fast`].
    pub fn is_fast(&self) -> bool {
        self.settings.flags.has(Flag::Fast)
    }

    /// See [`Self::with_margin`].
    pub fn margin(&self) -> f32 {
        self.settings.margin
    }

    /// See [`Self::with_expected_motion`].
    pub fn expected_motion(&self) -> V {
        V::from_vec3(self.settings.expected_motion)
    }

    /// See [`Self::with_enabled`].
    pub fn is_enabled(&self) -> bool {
        self.settings.flags.has(Flag::Enabled)
    }

    /// See [`Self::with_user_value`].
    pub fn user_value(&self) -> u64 {
        self.settings.user_value
    }

    pub(super) fn check(&self) -> Result<()> {
        self.pose.check()?;
        check_length("margin", self.margin())?;
        check_point("expected_motion", self.expected_motion())
    }
}
