//! Changes to a shape. Each makes a new one that shares all it can with the old, which clones keep.

use glam::UVec2;

use super::composite::{Composite, HeightField, Kind, Voxels};
use super::levels::{check_cell, check_heights, height_or_nan};
use super::{Geometry, Shape, Shape3};
use crate::error::{Error, Result};
use crate::math::{Vector, check_length, check_point};

impl<V: Vector> Shape<V> {
    /// Fills or empties cells of a grid of [`voxels`](Self::voxels), in a time that follows their number.
    /// The grid may be left with none.
    ///
    /// Clones keep the old shape, and so does a body until it is given the new one with
    /// [`World::set_shape`](crate::World::set_shape).
    ///
    /// ```
    /// use jostle::{Shape2, glam::ivec2};
    ///
    /// let old = Shape2::voxels(&[ivec2(0, 0), ivec2(1, 0)], 1.0)?;
    /// let mut new = old.clone();
    /// new.set_voxels([(ivec2(1, 0), false), (ivec2(0, 1), true)])?;
    /// assert!(old.has_voxel(ivec2(1, 0)) && !new.has_voxel(ivec2(1, 0)));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shape is of another kind, or a cell is out of range. Nothing is changed then.
    pub fn set_voxels(&mut self, changes: impl IntoIterator<Item = (V::Cell, bool)>) -> Result<()> {
        let grid = self.as_voxels().ok_or_else(|| wrong_kind("a grid of voxels", "`voxels`"))?;
        let checked =
            |(cell, is_solid)| check_cell::<V>(cell).map(|()| (V::cell_to_3d(cell), is_solid));
        let changes = changes.into_iter().map(checked).collect::<Result<Vec<_>>>()?;
        *self = self.with_parts(grid.changed(changes.into_iter()))?;
        Ok(())
    }

    /// Whether the shape is a grid of [`voxels`](Self::voxels) in which this cell is filled.
    pub fn has_voxel(&self, cell: V::Cell) -> bool {
        self.as_voxels().is_some_and(|grid| grid.contains(V::cell_to_3d(cell)))
    }

    /// The filled cells of a grid of [`voxels`](Self::voxels), and none if it is of another kind.
    ///
    /// ```
    /// use jostle::{Shape2, glam::ivec2};
    ///
    /// assert_eq!(Shape2::voxels(&[ivec2(7, -1); 2], 1.0)?.voxel_cells(), [ivec2(7, -1)]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn voxel_cells(&self) -> Vec<V::Cell> {
        self.as_voxels().into_iter().flat_map(Voxels::cells).map(V::cell_from_3d).collect()
    }

    /// Moves all the vertices of a mesh, or the points of a polyline. Clones keep the old shape.
    ///
    /// Its tree is refitted, which is quicker than building one. Queries slow down once triangles are
    /// far from their old neighbours: make a new shape then.
    ///
    /// # Errors
    /// If the shape is of another kind, the number of vertices differs, or one is not finite.
    /// Nothing is changed then.
    #[doc(alias = "refit", alias = "deform")]
    pub fn set_vertices(&mut self, vertices: &[V]) -> Result<()> {
        let Some(Kind::Mesh(mesh)) = self.unscaled_kind() else {
            return Err(wrong_kind("a mesh or a polyline", "one of their constructors"));
        };
        let count = mesh.lists().0.len();
        if vertices.len() != count {
            let remedy = format!("give as many as the shape has, {count}");
            return Err(Error::invalid("vertices", format!("{} long", vertices.len()), &remedy));
        }
        vertices.iter().try_for_each(|&vertex| check_point("vertices", vertex))?;
        let moved = mesh.refitted(vertices.iter().map(|vertex| vertex.to_vec3()).collect());
        *self = self.with_parts(moved)?;
        Ok(())
    }

    /// The same kind of shape at the same scale, made of other parts.
    fn with_parts(&self, parts: Composite) -> Result<Self> {
        let (old, scale) = self.unscaled();
        let new = Self::new(Geometry::Composite(parts), old.0.recipe.clone());
        match scale {
            Some(scale) => new.scaled(scale),
            None => Ok(new),
        }
    }
}

impl Shape3 {
    /// Replaces a patch of a [`height_field`](Self::height_field), in a time that follows its size.
    /// `heights[0][0]` goes to the column and row `first`.
    ///
    /// Clones keep the old shape, and so does a body until it is given the new one with
    /// [`World::set_shape`](crate::World::set_shape).
    ///
    /// ```
    /// use jostle::{Shape3, glam::{Vec2, uvec2}};
    ///
    /// let mut field = Shape3::height_field(&[[0.0; 9]; 9], Vec2::ONE)?;
    /// field.set_heights(uvec2(3, 5), &[[Some(-1.0), None]])?;
    /// assert_eq!([3, 4, 5].map(|i| field.height(uvec2(i, 5))), [Some(-1.0), None, Some(0.0)]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shape is of another kind, or the patch is empty, ragged, not finite or not within the
    /// field. Nothing is changed then.
    pub fn set_heights<H: Copy + Into<Option<f32>>>(
        &mut self,
        first: UVec2,
        heights: &[impl AsRef<[H]>],
    ) -> Result<()> {
        let field = self.height_field_to_edit()?;
        let size = check_heights(heights, 1)?;
        if first.saturating_add(size).cmpgt(field.samples()).any() {
            let remedy = format!(
                "keep the patch's {size} columns and rows within the field's {}",
                field.samples()
            );
            return Err(Error::invalid("first", first, &remedy));
        }
        let height = |sample| height_or_nan(heights, sample - first);
        *self = self.with_parts(field.changed([first, first + size - 1], height))?;
        Ok(())
    }

    /// The height, before scaling, at a column and row of a [`height_field`](Self::height_field). `None`
    /// for a hole, beyond the field, or if the shape is of another kind.
    pub fn height(&self, sample: UVec2) -> Option<f32> {
        self.as_height_field()?.height(sample)
    }

    /// A [`height_field`](Self::height_field) whose ground reaches this far under its surface, before
    /// scaling. A body whose middle is in the ground is pushed up. It starts as deep as the field's
    /// longer side; make it shallow to have caves beneath.
    ///
    /// # Errors
    /// If the shape is of another kind, or `depth` is not from 0 to 1e17.
    #[doc(alias = "thickness")]
    pub fn with_ground_depth(&self, depth: f32) -> Result<Self> {
        check_length("depth", depth)?;
        self.with_parts(self.height_field_to_edit()?.with_depth(depth.into()))
    }

    fn height_field_to_edit(&self) -> Result<&HeightField> {
        self.as_height_field().ok_or_else(|| wrong_kind("a height field", "`height_field`"))
    }
}

fn wrong_kind(kind: &str, constructor: &str) -> Error {
    Error::invalid("shape", format!("not {kind}"), &format!("make it with {constructor}"))
}
