//! The shapes that levels are made of: height fields, polylines, voxels and solid meshes.

use glam::{UVec2, Vec2, Vec3};

use super::composite::{Composite, Form, HeightField, Voxels};
use super::kind::Recipe;
use super::{Geometry, Shape, Shape2, Shape3, check_mesh};
use crate::error::{Error, Result};
use crate::math::{MAX_LENGTH, Vector, check_point, widen};

/// With this many samples, the numbers of a height field's triangles still fit in 32 bits.
const MAX_SAMPLES: usize = 1 << 30;

/// The farthest voxel. Single precision places a body there to a sixteenth of a cell.
const MAX_CELL_COORDINATE: i32 = 1 << 20;

/// The largest voxel, which keeps the farthest within [`MAX_LENGTH`].
const MAX_VOXEL_SIZE: f32 = 1e10;

impl<V: Vector> Shape<V> {
    /// A sparse grid of solid cubes, or in 2D of square tiles. Cell `c` spans `c * size` to
    /// `(c + 1) * size`. Cells may come in any order, and more than once.
    ///
    /// [`Posed::voxel`](crate::Posed::voxel) gives the cell of a part.
    ///
    /// ```
    /// use jostle::{Shape3, glam::{Vec3, ivec3}};
    ///
    /// let steps = Shape3::voxels(&[ivec3(0, 0, 0), ivec3(1, 0, 0), ivec3(1, 1, 0)], 0.5)?;
    /// assert!(steps.at(Vec3::ZERO)?.contains(Vec3::new(0.7, 0.7, 0.2)));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a coordinate of a cell is beyond ±2²⁰, or `size` is 0 or over 1e10.
    #[doc(alias = "tiles", alias = "tilemap")]
    pub fn voxels(cells: &[V::Cell], size: f32) -> Result<Self> {
        if cells.is_empty() {
            return Err(Error::invalid("cells", "empty", "give at least one cell"));
        }
        Self::any_voxels(cells, size)
    }

    /// The same with any number of cells, as an edit may leave none.
    pub(super) fn any_voxels(cells: &[V::Cell], size: f32) -> Result<Self> {
        if !(size > 0.0 && size <= MAX_VOXEL_SIZE) {
            return Err(Error::invalid("size", size, "use a length above 0, and at most 1e10"));
        }
        cells.iter().try_for_each(|&cell| check_cell::<V>(cell))?;
        let grid = Voxels::new(widen(V::from_vec3(Vec3::splat(size))))
            .changed(cells.iter().map(|&cell| (V::cell_to_3d(cell), true)));
        Ok(Self::new(Geometry::Composite(grid), Recipe::Voxels))
    }
}

impl Shape2 {
    /// Segments through two or more points, and back to the first if it is `closed`. It has no inside.
    /// Part `k` is the segment that starts at point `k`.
    #[doc(alias = "chain", alias = "line_strip")]
    pub fn polyline(points: &[Vec2], closed: bool) -> Result<Self> {
        Self::of_segments(points, closed, false)
    }

    /// A [`polyline`](Self::polyline) that pushes only to its front, which is on the right of one
    /// who follows the points. So an anticlockwise loop faces outward, and a platform runs from
    /// right to left. It leaves a body alone while that body's middle is behind it, and rays and
    /// casts pass from there.
    ///
    /// ```
    /// use jostle::{Shape2, glam::Vec2};
    ///
    /// let platform = Shape2::one_sided_polyline(&[Vec2::X, -Vec2::X], false)?;
    /// let (platform, ball) = (platform.at(Vec2::ZERO)?, Shape2::sphere(0.5)?);
    /// assert!(ball.at(-Vec2::Y)?.cast_shape(Vec2::Y * 2.0, &platform)?.is_none());
    /// assert!(ball.at(Vec2::Y)?.cast_shape(Vec2::Y * -2.0, &platform)?.is_some());
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "one_way_platform")]
    pub fn one_sided_polyline(points: &[Vec2], closed: bool) -> Result<Self> {
        Self::of_segments(points, closed, true)
    }

    fn of_segments(points: &[Vec2], closed: bool, one_sided: bool) -> Result<Self> {
        let count = points.len() as u32;
        if count < 2 {
            return Err(Error::invalid(
                "points",
                format!("{points:?}"),
                "give at least two points",
            ));
        }
        points.iter().try_for_each(|&point| check_point("points", point))?;
        let segment = |k: u32| [k, (k + 1) % count, (k + 1) % count];
        let segments: Vec<_> = (0..count - u32::from(!closed)).map(segment).collect();
        let recipe = if one_sided { Recipe::OneSidedPolyline } else { Recipe::Polyline };
        Ok(Self::of_mesh(points, &segments, Form::Polyline { one_sided }, recipe))
    }
}

impl Shape3 {
    /// Ground whose sample `heights[j][i]` is at (`i * spacing.x`, height, `j * spacing.y`). A height is
    /// an `f32` or an `Option<f32>`, and `None` leaves out the cells around that sample.
    ///
    /// Cell (i, j) is cut from its sample (i, j) to (i + 1, j + 1). With `n` cells in a row its parts are
    /// `2 * (j * n + i)`, which has the sample (i + 1, j), and the next.
    ///
    /// The surface pushes only upward, and so does the [ground](Self::with_ground_depth) under it.
    /// That has walls at the rim and around each hole.
    ///
    /// ```
    /// use jostle::{Shape3, glam::{Vec2, Vec3}};
    ///
    /// let field = Shape3::height_field(&[[1.0; 9]; 9], Vec2::ONE)?;
    /// let ball = Shape3::sphere(0.5)?;
    /// let sunk = field.at(Vec3::ZERO)?.contact(&ball.at(Vec3::new(4.0, -2.0, 4.0))?, 0.0).unwrap();
    /// assert_eq!((sunk.distance(), sunk.normal()), (-3.5, Vec3::Y));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rows differ in length, there are fewer than 2 × 2 samples or more than 2³⁰, a height is not
    /// finite, or a spacing is not above 0.
    #[doc(alias = "heightfield", alias = "heightmap", alias = "terrain")]
    pub fn height_field<H: Copy + Into<Option<f32>>>(
        heights: &[impl AsRef<[H]>],
        spacing: Vec2,
    ) -> Result<Self> {
        let samples = check_heights(heights, 2)?;
        let sides = (samples - 1).as_vec2() * spacing;
        if !(spacing.cmpgt(Vec2::ZERO) & sides.cmple(Vec2::splat(MAX_LENGTH))).all() {
            let remedy = "use lengths above 0 that keep the field's sides within 1e17";
            return Err(Error::invalid("spacing", spacing, remedy));
        }
        let ground_depth = sides.max_element();
        let field = HeightField::new(samples, spacing.as_dvec2(), ground_depth.into())
            .changed([UVec2::ZERO, samples - 1], |sample| height_or_nan(heights, sample));
        Ok(Self::new(Geometry::Composite(field), Recipe::HeightField))
    }

    /// A [`mesh`](Self::mesh) with an inside. Vertices that only rounding parts are welded, and
    /// triangles may run either way. A shell that is wound against the one around it is a cavity. If the
    /// mesh has holes, the inside is what it winds around by more than a half, and spans each hole.
    ///
    /// ```
    /// use jostle::{Shape3, glam::Vec3};
    ///
    /// let corners = [Vec3::ZERO, Vec3::X * 9.0, Vec3::Y * 9.0, Vec3::Z * 9.0];
    /// let rock = Shape3::solid_mesh(&corners, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])?;
    /// let (rock, point) = (rock.at(Vec3::ZERO)?, Shape3::sphere(0.0)?);
    /// let inside = rock.contact(&point.at(Vec3::new(2.0, 1.0, 2.0))?, f32::INFINITY).unwrap();
    /// assert_eq!((inside.distance(), inside.normal()), (-1.0, -Vec3::Y));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "signed_distance", alias = "watertight", alias = "winding_number")]
    pub fn solid_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        check_mesh(vertices, triangles)?;
        let solid = Composite::solid_mesh(vertices.to_vec(), triangles);
        Ok(Self::new(Geometry::Composite(solid), Recipe::SolidMesh))
    }

    /// The [`solid_mesh`](Self::solid_mesh), or `None` if the mesh has holes.
    ///
    /// ```
    /// use jostle::{Shape3, glam::Vec3};
    ///
    /// let chest = Shape3::cuboid(Vec3::ONE)?.triangle_mesh(3)?;
    /// assert!(Shape3::solid_mesh_if_closed(chest.vertices(), chest.triangles())?.is_some());
    /// assert!(Shape3::solid_mesh_if_closed(chest.vertices(), &chest.triangles()[1..])?.is_none());
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "is_watertight")]
    pub fn solid_mesh_if_closed(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Option<Self>> {
        check_mesh(vertices, triangles)?;
        let solid = Composite::closed_mesh(vertices.to_vec(), triangles);
        Ok(solid.map(|solid| Self::new(Geometry::Composite(solid), Recipe::SolidMesh)))
    }
}

pub(super) fn check_cell<V: Vector>(cell: V::Cell) -> Result<()> {
    let is_near =
        |coordinate: &i32| (-MAX_CELL_COORDINATE..=MAX_CELL_COORDINATE).contains(coordinate);
    if V::cell_to_3d(cell).to_array().iter().all(is_near) {
        return Ok(());
    }
    Err(Error::invalid("cells", cell, &format!("use coordinates within ±{MAX_CELL_COORDINATE}")))
}

/// Gives the numbers of columns and of rows, which must each be at least `min_samples`.
pub(super) fn check_heights<H: Copy + Into<Option<f32>>>(
    rows: &[impl AsRef<[H]>],
    min_samples: usize,
) -> Result<UVec2> {
    let refuse = |value: String, remedy: &str| Err(Error::invalid("heights", value, remedy));
    let columns = rows.first().map_or(0, |row| row.as_ref().len());
    if let Some(j) = rows.iter().position(|row| row.as_ref().len() != columns) {
        let value = format!("ragged, with {} in row {j}", rows[j].as_ref().len());
        return refuse(value, &format!("give every row as many as the first, {columns}"));
    } else if columns.min(rows.len()) < min_samples
        || columns.saturating_mul(rows.len()) > MAX_SAMPLES
    {
        let remedy = format!(
            "give at least {min_samples} × {min_samples}, and at most {MAX_SAMPLES} in all"
        );
        return refuse(format!("{} × {columns} samples", rows.len()), &remedy);
    }
    for (j, row) in rows.iter().enumerate() {
        let mut heights =
            row.as_ref().iter().enumerate().filter_map(|(i, &h)| Some((i, h.into()?)));
        if let Some((i, height)) = heights.find(|(_, h)| !(0.0..=MAX_LENGTH).contains(&h.abs())) {
            let remedy = "use a finite height, at most 1e17 in size, or none for a hole";
            return refuse(format!("{height} in row {j}, column {i}"), remedy);
        }
    }
    Ok(UVec2::new(columns as u32, rows.len() as u32))
}

pub(super) fn height_or_nan<H: Copy + Into<Option<f32>>>(
    rows: &[impl AsRef<[H]>],
    at: UVec2,
) -> f32 {
    rows[at.y as usize].as_ref()[at.x as usize].into().unwrap_or(f32::NAN)
}
