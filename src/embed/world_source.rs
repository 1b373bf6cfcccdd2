//! Bodies with shapes, as they lie in the host's buffers.

use std::marker::PhantomData;

use super::Column;
use super::column::{
    FIRST, Field, LAYERS, MARGINS, MASKS, OWNERS, Rows, SCALES, SECOND, SHAPES, SPACES,
};
use crate::error::{Error, Result};
use crate::math::Vector;

const SCALE_RANGE: std::ops::RangeInclusive<f32> = 1e-9..=1e9;

/// Moving bodies in the host's buffers, for a [`GpuWorld`](super::GpuWorld).
///
/// A body is left out, and counted in the header, if its position is not finite or is beyond 1e17, its
/// rotation is not finite or is zero, its angle is beyond 100,000, its shape's index, scale or margin is out of
/// range, or its shape has a vertex that is not finite.
#[derive(Clone, Copy, Debug)]
pub struct BodySource<'a, V> {
    pub(super) rows: Rows<'a>,
    pub(super) is_recorded: bool,
    dim: PhantomData<V>,
}

impl<'a, V: Vector> BodySource<'a, V> {
    /// `count` bodies with no rotation, with one shape or one each. A shape is given by its index.
    pub fn new(count: usize, positions: Column<'a, V>, shapes: impl Into<Column<'a, u32>>) -> Self {
        let mut source = Self::none();
        source.rows = source
            .rows
            .with(FIRST, positions.field("positions"))
            .with(SHAPES, shapes.into().field("shapes"));
        source.rows.count = count;
        source
    }

    /// No bodies, for queries of the level alone.
    pub fn none() -> Self {
        let rows = Rows::new(0)
            .with(SCALES, Column::from(1.0).field("scales"))
            .with(OWNERS, Field::uniform("owners", u32::MAX));
        Self { rows, is_recorded: false, dim: PhantomData }
    }

    /// The bodies as the world's last step or queries took them in. They are not read again, so any number of
    /// queries share one tree. This is for queries only, and takes no columns.
    pub fn recorded() -> Self {
        Self { is_recorded: true, ..Self::none() }
    }

    /// A factor for each body's shape, from 1e-9 to 1e9. The default is 1.
    #[must_use]
    pub fn with_scales(self, scales: impl Into<Column<'a, f32>>) -> Self {
        Self { rows: self.rows.with(SCALES, scales.into().field("scales")), ..self }
    }

    /// A margin for each body, from 0 to 1e17, such as how far it may move in a step. Two bodies have contacts up to
    /// the sum of theirs and [the world's](super::GpuWorld::set_margin). The default is 0.
    #[must_use]
    pub fn with_margins(self, margins: impl Into<Column<'a, f32>>) -> Self {
        Self { rows: self.rows.with(MARGINS, margins.into().field("margins")), ..self }
    }

    /// Bodies with the same [owner](crate::Body::with_owner) never pair, in the level or not. With `u32::MAX`, which
    /// is the default, a body has none.
    #[must_use]
    pub fn with_owners(self, owners: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(OWNERS, owners.into().field("owners")), ..self }
    }

    /// In 3D a quaternion x, y, z, w of any length, and in 2D an anticlockwise angle in radians.
    #[must_use]
    pub fn with_rotations(self, rotations: Column<'a, V::Rotation>) -> Self {
        Self { rows: self.rows.with(SECOND, rotations.field("rotations")), ..self }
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

    /// Takes only as many of the bodies as the `u32` at `offset` says when the step runs. The step's work
    /// follows that number.
    #[must_use]
    pub fn with_live_count(self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self { rows: self.rows.with_live_count(buffer, offset), ..self }
    }

    /// Whether some body may have a scale or a margin.
    pub(super) fn has_sizes(&self) -> bool {
        !self.rows[SCALES].is_always(1f32.to_bits()) || !self.rows[MARGINS].is_always(0)
    }

    /// Checks the columns that are one number.
    pub(super) fn check(&self) -> Result<()> {
        if V::DIM == 2 && self.rows[SECOND].uniform_length().is_some_and(|angle| angle != 0.0) {
            return Err(Error::invalid("rotations", "one number", "give a column of a buffer"));
        }
        if let Some(scale) =
            self.rows[SCALES].uniform_length().filter(|it| !SCALE_RANGE.contains(it))
        {
            return Err(Error::invalid("scales", scale, "use a factor from 1e-9 to 1e9"));
        }
        self.rows.check_length(MARGINS)
    }
}
