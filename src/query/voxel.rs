//! From the part that a query reports to the voxel that it stands for.

use super::posed::Posed;
use crate::math::{Vector, widen};
use crate::shape::Geometry;

impl<V: Vector> Posed<'_, V> {
    /// The cell of a grid of [`voxels`](crate::Shape::voxels) that a hit or a contact is with, from
    /// its part and its point. `None` if the shape is no such grid or has no such voxel.
    ///
    /// ```
    /// use jostle::{Ray, Shape2, glam::{Vec2, ivec2}};
    ///
    /// let wall = Shape2::voxels(&[ivec2(7, -1), ivec2(7, 0)], 0.5)?;
    /// let wall = wall.at(Vec2::ZERO)?;
    /// let hit = wall.cast_ray(&Ray::new(Vec2::Y * -0.2, Vec2::X, 9.0)?).unwrap();
    /// assert_eq!(wall.voxel(hit.part(), hit.point()), Some(ivec2(7, -1)));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn voxel(&self, part: u32, point: V) -> Option<V::Cell> {
        let Geometry::Composite(grid) = self.geometry() else { return None };
        let point = self.frame(glam::DVec3::ZERO).local_point(widen(point));
        grid.voxel(part, point).map(V::cell_from_3d)
    }
}
