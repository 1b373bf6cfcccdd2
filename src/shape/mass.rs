//! Volume, centre of mass and inertia.

use std::collections::HashMap;
use std::marker::PhantomData;

use glam::{DMat3, Mat3, Vec2, Vec3};

use super::composite::{Composite, Kind, Voxels};
use super::kind::Recipe;
use super::{Geometry, Moments, Shape, TriangleMesh};
use crate::math::{Vector, round, widen};

/// A shape with no formula for its moments is measured by a mesh whose circles have this many sides.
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

    /// `known` holds the moments of the shapes so far, as compounds may share them many times over.
    fn moments(&self, known: &mut HashMap<usize, Moments>) -> Option<Moments> {
        if let Some(moments) = known.get(&self.address()) {
            return Some(*moments);
        }
        let mut moments = match (&self.0.recipe, self.geometry()) {
            (Recipe::ConvexDecomposition { mass, .. }, _) => *mass,
            (Recipe::Compound { .. } | Recipe::Scaled { .. }, _) => {
                let parts = self.mapped_parts().into_iter();
                let parts = parts.map(|(part, map)| Some(part.moments(known)?.mapped(&map)));
                Moments::sum(parts.collect::<Option<Vec<_>>>()?.into_iter())
            }
            (Recipe::Rounded { .. }, Geometry::Convex(convex)) => match convex.core.as_box() {
                Some(half) => Moments::rounded_box::<V>(half, convex.radius),
                None => self.moments_of_mesh()?,
            },
            (_, Geometry::Convex(convex)) => {
                convex.exact_moments::<V>().or_else(|| self.moments_of_mesh())?
            }
            (_, Geometry::Composite(whole)) => self.moments_of_composite(whole)?,
            (_, Geometry::HalfSpace(_)) => return None,
        };
        if moments.volume <= 0.0 {
            moments = Moments { center: self.geometry().extent().center, ..Moments::NONE };
        }
        known.insert(self.address(), moments);
        Some(moments)
    }

    /// `whole` is the shape's geometry, and is not made of other shapes.
    fn moments_of_composite(&self, whole: &Composite) -> Option<Moments> {
        match &whole.kind {
            Kind::Mesh(mesh) => mesh.is_solid().then(|| Moments::of_solid(whole)),
            Kind::HeightField(field) => Some(Moments::of_ground(field)),
            Kind::Voxels(grid) => Some(moments_of_voxels::<V>(grid)),
            // The convex parts of a polygon.
            Kind::Compound(_) => self.moments_of_mesh(),
        }
    }

    fn moments_of_mesh(&self) -> Option<Moments> {
        let TriangleMesh { vertices, triangles } = self.triangle_mesh(SEGMENTS).ok()?;
        let corners = triangles.iter().map(|triangle| triangle.map(|k| vertices[k as usize]));
        Some(Moments::of_triangles(corners))
    }
}

fn moments_of_voxels<V: Vector>(grid: &Voxels) -> Moments {
    let sides = widen(V::from_vec3(Vec3::splat(grid.cell_size())));
    let voxel = Moments::cuboid::<V>(sides / 2.0);
    let cells = grid.cells();
    let voxels =
        cells.iter().map(|cell| Moments { center: (cell.as_dvec3() + 0.5) * sides, ..voxel });
    Moments::sum(voxels)
}
