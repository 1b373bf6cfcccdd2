//! Volume, centre of mass and inertia.

use std::collections::HashMap;
use std::marker::PhantomData;

use glam::{DMat3, DVec3, Mat3, Vec2, Vec3};

use super::composite::Kind;
use super::recipe::Recipe;
use super::{Geometry, Moments, Shape, ShapeKind, TriangleMesh};
use crate::math::{Vector, round, widen};

/// A custom or rounded shape is measured by a mesh whose circles have this many sides.
const SEGMENTS: u32 = 256;

/// How the mass of a shape of density 1 lies, in the shape's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties<V>(Moments, PhantomData<V>);

/// [`MassProperties`] in 2D.
pub type MassProperties2 = MassProperties<Vec2>;
/// [`MassProperties`] in 3D.
pub type MassProperties3 = MassProperties<Vec3>;

impl<V: Vector> MassProperties<V> {
    /// The volume, or in 2D the area. Times a density it is the mass.
    #[doc(alias = "area", alias = "mass")]
    pub fn volume(&self) -> f32 {
        self.0.volume as f32
    }

    /// The centre of mass. For a shape with no volume it is the middle of the bounding sphere.
    #[doc(alias = "centroid")]
    pub fn center(&self) -> V {
        round(self.0.center)
    }
}

impl MassProperties2 {
    /// The moment of inertia about the centre of mass. Multiply it by the density.
    pub fn inertia(&self) -> f32 {
        (self.0.second.x_axis.x + self.0.second.y_axis.y) as f32
    }
}

impl MassProperties3 {
    /// The inertia tensor about the centre of mass. Multiply it by the density.
    pub fn inertia(&self) -> Mat3 {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.0.second;
        let columns = [[y.y + z.z, -x.y, -x.z], [-x.y, x.x + z.z, -y.z], [-x.z, -y.z, x.x + y.y]];
        DMat3::from_cols_array_2d(&columns).as_mat3()
    }
}

impl<V: Vector> Shape<V> {
    /// Its volume, centre of mass and inertia. `None` if it is unbounded, or it or a part has no
    /// inside. Parts of a [`compound`](Self::compound) that overlap each count in full.
    ///
    /// ```
    /// use jostle::{Shape2, glam::Vec2};
    ///
    /// let (plank, density) = (Shape2::cuboid(Vec2::new(1.5, 0.5))?, 2.0);
    /// let unit = plank.mass_properties().unwrap();
    /// assert_eq!((unit.volume() * density, unit.inertia() * density), (6.0, 5.0));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn mass_properties(&self) -> Option<MassProperties<V>> {
        Some(MassProperties(self.moments(&mut HashMap::new())?, PhantomData))
    }

    /// `known` holds those of the shapes so far, as compounds may share them many times over.
    fn moments(&self, known: &mut HashMap<usize, Moments>) -> Option<Moments> {
        if let Some(moments) = known.get(&self.address()) {
            return Some(*moments);
        }
        let mut moments = match self.kind() {
            _ if let Some(Recipe::ConvexDecomposition { mass, .. }) = self.0.recipe => mass,
            ShapeKind::Sphere { radius } => Moments::rounded_box::<V>(DVec3::ZERO, radius.into()),
            ShapeKind::Capsule { radius, half_height } => {
                Moments::rounded_box::<V>(DVec3::Y * f64::from(half_height), radius.into())
            }
            ShapeKind::Aabb { half_extents } | ShapeKind::Cuboid { half_extents } => {
                Moments::cuboid::<V>(widen(half_extents))
            }
            ShapeKind::Cylinder { radius, half_height } => {
                Moments::cylinder(radius.into(), half_height.into())
            }
            ShapeKind::Cone { radius, half_height } => {
                Moments::cone(radius.into(), half_height.into())
            }
            ShapeKind::Rounded { .. }
                if let Geometry::Convex(convex) = self.geometry()
                    && let Some(half) = convex.core.as_box() =>
            {
                Moments::rounded_box::<V>(half, convex.radius)
            }
            ShapeKind::SolidMesh { .. } => {
                let Geometry::Composite(solid) = self.geometry() else { return None };
                Moments::of_solid(solid)
            }
            ShapeKind::ConvexHull { .. }
            | ShapeKind::Polygon { .. }
            | ShapeKind::Rounded { .. }
            | ShapeKind::Custom => {
                let TriangleMesh { vertices, triangles } = self.triangle_mesh(SEGMENTS).ok()?;
                Moments::of_triangles(triangles.iter().map(|it| it.map(|k| vertices[k as usize])))
            }
            ShapeKind::HeightField { ground_depth, .. } => {
                let Kind::HeightField(field) = self.unscaled_kind()? else { return None };
                Moments::of_ground(field, ground_depth.into())
            }
            ShapeKind::Voxels { size } => {
                let (sides, cells) = (widen(V::from_vec3(Vec3::splat(size))), self.voxel_cells());
                let voxel = Moments::cuboid::<V>(sides / 2.0);
                let center = |cell| (V::cell_to_3d(cell).as_dvec3() + 0.5) * sides;
                Moments::sum(cells.iter().map(|&cell| Moments { center: center(cell), ..voxel }))
            }
            ShapeKind::Compound { .. } | ShapeKind::Scaled { .. } => {
                let parts = self.mapped_parts().into_iter();
                let parts = parts.map(|(part, map)| Some(part.moments(known)?.mapped(&map)));
                Moments::sum(parts.collect::<Option<Vec<_>>>()?.into_iter())
            }
            ShapeKind::HalfSpace { .. }
            | ShapeKind::Mesh { .. }
            | ShapeKind::OneSidedMesh { .. }
            | ShapeKind::Polyline { .. }
            | ShapeKind::OneSidedPolyline { .. } => return None,
        };
        if moments.volume <= 0.0 {
            moments = Moments { center: self.geometry().extent().center, ..Moments::NONE };
        }
        known.insert(self.address(), moments);
        Some(moments)
    }
}
