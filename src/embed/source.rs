//! Bodies and agents as they lie in the host's buffers.

use std::marker::PhantomData;

use super::Column;
use super::column::{Field, no_spaces};
use crate::math::Vector;

/// Bodies in the host's buffers. A vector is two or three `f32`s in a row.
///
/// A body with a value that is not finite, a negative size, or a sphere beyond 1e17 pairs with
/// nothing and is counted in the header.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a, V> {
    pub(super) count: usize,
    pub(super) is_boxes: bool,
    /// Two for the shape, then layers, masks and the live count.
    pub(super) fields: [Field<'a>; 5],
    pub(super) spaces: Field<'a>,
    dim: PhantomData<V>,
}

pub(super) fn all_live() -> Field<'static> {
    Field::uniform("live_count", u32::MAX)
}

pub(super) fn live_count(buffer: &wgpu::Buffer, offset: u64) -> Field<'_> {
    Column::<u32>::new(buffer, offset, 0).field("live_count")
}

impl<'a, V: Vector> Source<'a, V> {
    fn new(count: usize, is_boxes: bool, first: Field<'a>, second: Field<'a>) -> Self {
        let fields = [
            first,
            second,
            Field::uniform("layers", 1),
            Field::uniform("masks", u32::MAX),
            all_live(),
        ];
        Self { count, is_boxes, fields, spaces: no_spaces(), dim: PhantomData }
    }

    /// `count` spheres, with one radius or one each.
    pub fn spheres(
        count: usize,
        centers: Column<'a, V>,
        radii: impl Into<Column<'a, f32>>,
    ) -> Self {
        Self::new(count, false, centers.field("centers"), radii.into().field("radii"))
    }

    /// `count` axis-aligned boxes, by their lowest and highest corners.
    pub fn boxes(count: usize, mins: Column<'a, V>, maxs: Column<'a, V>) -> Self {
        Self::new(count, true, mins.field("mins"), maxs.field("maxs"))
    }

    /// `count` points.
    pub fn points(count: usize, positions: Column<'a, V>) -> Self {
        Self::new(count, false, positions.field("positions"), Field::uniform("radii", 0))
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

    /// Takes only as many of the bodies as the `u32` at `offset` says when the search runs.
    #[must_use]
    pub fn with_live_count(mut self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        self.fields[4] = live_count(buffer, offset);
        self
    }
}

/// Agents in the host's buffers; see [`Agent`](crate::Agent) for what they see.
///
/// An agent with a value that is NaN, negative where it is a radius, or beyond 1e17 where it is
/// not, sees nothing and is counted in the header.
#[derive(Clone, Copy, Debug)]
pub struct AgentSource<'a, V> {
    pub(super) count: usize,
    pub(super) field_of_view: f32,
    pub(super) excludes_self: bool,
    /// Positions, headings, radii, masks and the live count.
    pub(super) fields: [Field<'a>; 5],
    pub(super) spaces: Field<'a>,
    dim: PhantomData<V>,
}

impl<'a, V: Vector> AgentSource<'a, V> {
    /// `count` agents that see all round, with one radius or one each.
    pub fn new(count: usize, positions: Column<'a, V>, radii: impl Into<Column<'a, f32>>) -> Self {
        let (headings, masks) = (Field::uniform("headings", 0), Field::uniform("masks", u32::MAX));
        let fields = [
            positions.field("positions"),
            headings,
            radii.into().field("radii"),
            masks,
            all_live(),
        ];
        Self {
            count,
            field_of_view: std::f32::consts::TAU,
            excludes_self: false,
            fields,
            spaces: no_spaces(),
            dim: PhantomData,
        }
    }

    /// The layers that each agent sees. The default is all.
    #[must_use]
    pub fn with_masks(mut self, masks: impl Into<Column<'a, u32>>) -> Self {
        self.fields[3] = masks.into().field("masks");
        self
    }

    /// Limits sight to a cone about each heading, `field_of_view` radians from edge to edge.
    #[must_use]
    pub fn facing(mut self, headings: Column<'a, V>, field_of_view: f32) -> Self {
        (self.fields[1], self.field_of_view) = (headings.field("headings"), field_of_view);
        self
    }

    /// Each agent leaves out the target that has its own index.
    #[must_use]
    pub fn excluding_self(self) -> Self {
        Self { excludes_self: true, ..self }
    }

    /// The [space](crate::Body::with_space) of each agent, or `u32::MAX` for one that is in them all, as all are
    /// by default.
    #[must_use]
    pub fn with_spaces(self, spaces: impl Into<Column<'a, u32>>) -> Self {
        Self { spaces: spaces.into().field("spaces"), ..self }
    }

    /// Takes only as many of the agents as the `u32` at `offset` says when the search runs.
    #[must_use]
    pub fn with_live_count(mut self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        self.fields[4] = live_count(buffer, offset);
        self
    }
}
