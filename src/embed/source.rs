//! Bodies and agents as they lie in the host's buffers.

use std::marker::PhantomData;

use super::Column;
use super::column::{FIRST, Field, LAYERS, MASKS, REACHES, Rows, SECOND, SPACES};
use crate::math::Vector;

/// Bodies in the host's buffers. A vector is two or three `f32`s in a row.
///
/// A body with a value that is not finite, a negative size, or a sphere beyond 1e17 pairs with
/// nothing and is counted in the header.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a, V> {
    pub(super) rows: Rows<'a>,
    pub(super) is_boxes: bool,
    dim: PhantomData<V>,
}

impl<'a, V: Vector> Source<'a, V> {
    fn new(count: usize, is_boxes: bool, first: Field<'a>, second: Field<'a>) -> Self {
        let rows = Rows::new(count).with(FIRST, first).with(SECOND, second);
        Self { rows, is_boxes, dim: PhantomData }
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
    pub fn with_layers(self, layers: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(LAYERS, layers.into().field("layers")), ..self }
    }

    /// The layers that each body pairs with. The default is all.
    #[must_use]
    pub fn with_masks(self, masks: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(MASKS, masks.into().field("masks")), ..self }
    }

    /// The [space](crate::Body::with_space) of each body, or `u32::MAX` for one that is in them all, as all are
    /// by default.
    #[must_use]
    pub fn with_spaces(self, spaces: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(SPACES, spaces.into().field("spaces")), ..self }
    }

    /// Takes only as many of the bodies as the `u32` at `offset` says when the search runs.
    #[must_use]
    pub fn with_live_count(self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self { rows: self.rows.with_live_count(buffer, offset), ..self }
    }
}

/// Agents in the host's buffers; see [`Agent`](crate::Agent) for what they see.
///
/// An agent with a value that is NaN, negative where it is a radius, or beyond 1e17 where it is
/// not, sees nothing and is counted in the header.
#[derive(Clone, Copy, Debug)]
pub struct AgentSource<'a, V> {
    pub(super) rows: Rows<'a>,
    pub(super) field_of_view: f32,
    pub(super) excludes_self: bool,
    dim: PhantomData<V>,
}

impl<'a, V: Vector> AgentSource<'a, V> {
    /// `count` agents that see all round, with one radius or one each.
    pub fn new(count: usize, positions: Column<'a, V>, radii: impl Into<Column<'a, f32>>) -> Self {
        let rows = Rows::new(count)
            .with(FIRST, positions.field("positions"))
            .with(REACHES, radii.into().field("radii"));
        Self { rows, field_of_view: std::f32::consts::TAU, excludes_self: false, dim: PhantomData }
    }

    /// The layers that each agent sees. The default is all.
    #[must_use]
    pub fn with_masks(self, masks: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(MASKS, masks.into().field("masks")), ..self }
    }

    /// Limits sight to a cone about each heading, `field_of_view` radians from edge to edge.
    #[must_use]
    pub fn facing(self, headings: Column<'a, V>, field_of_view: f32) -> Self {
        Self { rows: self.rows.with(SECOND, headings.field("headings")), field_of_view, ..self }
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
        Self { rows: self.rows.with(SPACES, spaces.into().field("spaces")), ..self }
    }

    /// Takes only as many of the agents as the `u32` at `offset` says when the search runs.
    #[must_use]
    pub fn with_live_count(self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self { rows: self.rows.with_live_count(buffer, offset), ..self }
    }
}
