//! Rays and points, as they lie in the host's buffers.

use std::marker::PhantomData;

use super::Column;
use super::column::{EXCLUDED, FIRST, Field, MASKS, RADII, REACHES, Rows, SECOND, SPACES};
use crate::math::Vector;

fn rows_of<'a>(count: usize, points: Field<'a>, max_distances: Column<'a, f32>) -> Rows<'a> {
    Rows::new(count)
        .with(FIRST, points)
        .with(REACHES, max_distances.field("max_distances"))
        .with(EXCLUDED, Field::uniform("excluded", u32::MAX))
}

/// Rays in the host's buffers. A direction may have any length but zero.
///
/// A ray with a vector that is not finite or is beyond 1e17, no direction, or a length or radius that is
/// negative or NaN, hits nothing and is counted in the header.
#[derive(Clone, Copy, Debug)]
pub struct RaySource<'a, V> {
    pub(super) rows: Rows<'a>,
    pub(super) stops_at_any: bool,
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
        let rows = rows_of(count, origins.field("origins").shared(), max_distances.into())
            .with(SECOND, directions.field("directions").shared());
        Self { rows, stops_at_any: false, dim: PhantomData }
    }

    /// Casts a sphere along each ray. A hit's distance is then how far its centre goes before it touches.
    #[doc(alias("sweep", "shape_cast"))]
    #[must_use]
    pub fn with_radii(self, radii: impl Into<Column<'a, f32>>) -> Self {
        Self { rows: self.rows.with(RADII, radii.into().field("radii")), ..self }
    }

    /// Gives each ray some hit, which need not be its first. That is quicker, for shadows and lines of sight.
    #[must_use]
    pub fn stopping_at_any_hit(self) -> Self {
        Self { stops_at_any: true, ..self }
    }

    /// The layers that each ray hits. The default is all.
    #[must_use]
    pub fn with_masks(self, masks: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(MASKS, masks.into().field("masks")), ..self }
    }

    /// A body that each ray passes through, such as the one that carries a sensor.
    #[must_use]
    pub fn excluding(self, bodies: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(EXCLUDED, bodies.into().field("excluded")), ..self }
    }

    /// The [space](crate::Body::with_space) of each ray, or `u32::MAX` for one that is in them all, as all are
    /// by default.
    #[must_use]
    pub fn with_spaces(self, spaces: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(SPACES, spaces.into().field("spaces")), ..self }
    }

    /// Takes only as many of the rays as the `u32` at `offset` says when they are cast. The rest miss.
    #[must_use]
    pub fn with_live_count(self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self { rows: self.rows.with_live_count(buffer, offset), ..self }
    }
}

/// Points in the host's buffers, each of which asks for the nearest surface.
///
/// A point that is not finite or is beyond 1e17, or whose greatest distance is negative or NaN, finds nothing and is
/// counted in the header.
#[derive(Clone, Copy, Debug)]
pub struct PointSource<'a, V> {
    pub(super) rows: Rows<'a>,
    dim: PhantomData<V>,
}

impl<'a, V: Vector> PointSource<'a, V> {
    /// `count` points that look as far as one distance or one each, which may be infinite.
    pub fn new(
        count: usize,
        points: Column<'a, V>,
        max_distances: impl Into<Column<'a, f32>>,
    ) -> Self {
        Self {
            rows: rows_of(count, points.field("points"), max_distances.into()),
            dim: PhantomData,
        }
    }

    /// The layers that each point sees. The default is all.
    #[must_use]
    pub fn with_masks(self, masks: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(MASKS, masks.into().field("masks")), ..self }
    }

    /// A body that each point passes over, such as its own.
    #[must_use]
    pub fn excluding(self, bodies: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(EXCLUDED, bodies.into().field("excluded")), ..self }
    }

    /// As [`RaySource::with_spaces`].
    #[must_use]
    pub fn with_spaces(self, spaces: impl Into<Column<'a, u32>>) -> Self {
        Self { rows: self.rows.with(SPACES, spaces.into().field("spaces")), ..self }
    }

    /// Takes only as many of the points as the `u32` at `offset` says when they ask. The rest find nothing.
    #[must_use]
    pub fn with_live_count(self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self { rows: self.rows.with_live_count(buffer, offset), ..self }
    }
}
