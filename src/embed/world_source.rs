//! Bodies with shapes, and rays, as they lie in the host's buffers.

use std::marker::PhantomData;

use super::Column;
use super::column::{Field, no_spaces};
use super::source::{all_live, live_count};
use crate::math::Vector;

/// Moving bodies in the host's buffers, for a [`GpuWorld`](super::GpuWorld).
///
/// A body is left out, and counted in the header, if its position is not finite or is beyond 1e17, its
/// rotation is not finite or is zero, its angle is beyond 100,000, or its shape's index is out of range.
#[derive(Clone, Copy, Debug)]
pub struct BodySource<'a, V> {
    pub(super) count: usize,
    /// Positions, rotations, layers, masks, the live count and shapes.
    pub(super) fields: [Field<'a>; 6],
    pub(super) spaces: Field<'a>,
    dim: PhantomData<V>,
}

impl<'a, V: Vector> BodySource<'a, V> {
    /// `count` bodies that are not turned, with one shape or one each. A shape is given by its index.
    pub fn new(count: usize, positions: Column<'a, V>, shapes: impl Into<Column<'a, u32>>) -> Self {
        let mut source = Self { count, ..Self::none() };
        source.fields[0] = positions.field("positions");
        source.fields[5] = shapes.into().field("shapes");
        source
    }

    /// No bodies, for rays at the level alone.
    pub fn none() -> Self {
        let fields = [
            Field::uniform("positions", 0),
            Field::uniform("rotations", 0),
            Field::uniform("layers", 1),
            Field::uniform("masks", u32::MAX),
            all_live(),
            Field::uniform("shapes", 0),
        ];
        Self { count: 0, fields, spaces: no_spaces(), dim: PhantomData }
    }

    /// In 3D a quaternion x, y, z, w of any length, and in 2D an anticlockwise angle in radians.
    #[must_use]
    pub fn with_rotations(mut self, rotations: Column<'a, V::Rotation>) -> Self {
        self.fields[1] = rotations.field("rotations");
        self
    }

    /// The layers that each body is on. The default is layer 1.
    #[must_use]
    pub fn with_layers(mut self, layers: impl Into<Column<'a, u32>>) -> Self {
        self.fields[2] = layers.into().field("layers");
        self
    }

    /// The layers that each body pairs with. The default is all.
    #[must_use]
    pub fn with_masks(mut self, masks: impl Into<Column<'a, u32>>) -> Self {
        self.fields[3] = masks.into().field("masks");
        self
    }

    /// The [space](crate::Body::with_space) of each body, or `u32::MAX` for one that is in them all, as all are
    /// by default.
    #[must_use]
    pub fn with_spaces(self, spaces: impl Into<Column<'a, u32>>) -> Self {
        Self { spaces: spaces.into().field("spaces"), ..self }
    }

    /// Takes only as many of the bodies as the `u32` at `offset` says when the step runs.
    #[must_use]
    pub fn with_live_count(mut self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        self.fields[4] = live_count(buffer, offset);
        self
    }
}

/// Rays in the host's buffers. A direction may have any length but zero.
///
/// A ray with a vector that is not finite or is beyond 1e17, no direction, or a length that is negative
/// or NaN, hits nothing and is counted in the header.
#[derive(Clone, Copy, Debug)]
pub struct RaySource<'a, V> {
    pub(super) count: usize,
    /// Origins, directions, lengths, masks, the live count and excluded bodies.
    pub(super) fields: [Field<'a>; 6],
    pub(super) spaces: Field<'a>,
    dim: PhantomData<V>,
}

impl<'a, V: Vector> RaySource<'a, V> {
    /// `count` rays with one length or one each, which may be infinite. With a stride of 0 they share an
    /// origin or a direction.
    pub fn new(
        count: usize,
        origins: Column<'a, V>,
        directions: Column<'a, V>,
        max_distances: impl Into<Column<'a, f32>>,
    ) -> Self {
        let fields = [
            origins.field("origins").shared(),
            directions.field("directions").shared(),
            max_distances.into().field("max_distances"),
            Field::uniform("masks", u32::MAX),
            all_live(),
            Field::uniform("excluded", u32::MAX),
        ];
        Self { count, fields, spaces: no_spaces(), dim: PhantomData }
    }

    /// The layers that each ray hits. The default is all.
    #[must_use]
    pub fn with_masks(mut self, masks: impl Into<Column<'a, u32>>) -> Self {
        self.fields[3] = masks.into().field("masks");
        self
    }

    /// A body that each ray passes through, such as the one that carries a sensor.
    #[must_use]
    pub fn excluding(mut self, bodies: impl Into<Column<'a, u32>>) -> Self {
        self.fields[5] = bodies.into().field("excluded");
        self
    }

    /// The [space](crate::Body::with_space) of each ray, or `u32::MAX` for one that is in them all, as all are
    /// by default.
    #[must_use]
    pub fn with_spaces(self, spaces: impl Into<Column<'a, u32>>) -> Self {
        Self { spaces: spaces.into().field("spaces"), ..self }
    }

    /// Takes only as many of the rays as the `u32` at `offset` says when they are cast. The rest miss.
    #[must_use]
    pub fn with_live_count(mut self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        self.fields[4] = live_count(buffer, offset);
        self
    }
}
