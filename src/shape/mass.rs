//! Volume, centre of mass and inertia.
//!
//! All is worked out as second moments about the centre of mass, which an affine map transforms and
//! parts add up. A shape with flat faces is a sum of triangles or tetrahedra.

use std::collections::HashMap;
use std::f64::consts::PI;
use std::marker::PhantomData;

use glam::{DAffine3, DMat3, DVec3, Mat3, Vec2, Vec3};

use super::composite::{HeightField, Kind};
use super::{Shape, ShapeKind, TriangleMesh};
use crate::math::{Vector, round, widen};

/// A custom shape is measured by a mesh whose circles have this many sides.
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
    /// inside. Parts that overlap each count in full.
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
            ShapeKind::Sphere { radius } => Moments::capsule::<V>(radius.into(), 0.0),
            ShapeKind::Capsule { radius, half_height } => {
                Moments::capsule::<V>(radius.into(), half_height.into())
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
            ShapeKind::ConvexHull { .. }
            | ShapeKind::Polygon { .. }
            | ShapeKind::SolidMesh { .. }
            | ShapeKind::Custom => {
                let TriangleMesh { vertices, triangles } = self.triangle_mesh(SEGMENTS).ok()?;
                Moments::of_mesh(&vertices, &triangles)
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

#[derive(Clone, Copy, Debug, PartialEq)]
struct Moments {
    volume: f64,
    center: DVec3,
    /// The integral of the outer square of the offset from the centre.
    second: DMat3,
}

impl Moments {
    const NONE: Self = Self { volume: 0.0, center: DVec3::ZERO, second: DMat3::ZERO };

    /// From the mean squares of the offset along each axis.
    fn along_axes(volume: f64, center: DVec3, squares: DVec3) -> Self {
        Self { volume, center, second: DMat3::from_diagonal(squares * volume) }
    }

    fn cuboid<V: Vector>(half: DVec3) -> Self {
        let volume = (2.0 * half).to_array()[..V::DIM].iter().product();
        Self::along_axes(volume, DVec3::ZERO, half * half / 3.0)
    }

    fn cylinder(radius: f64, half_height: f64) -> Self {
        let squares = DVec3::splat(radius * radius / 4.0).with_y(half_height * half_height / 3.0);
        Self::along_axes(2.0 * PI * radius * radius * half_height, DVec3::ZERO, squares)
    }

    fn cone(radius: f64, half_height: f64) -> Self {
        let sizes = DVec3::new(radius, half_height, radius);
        let volume = 2.0 / 3.0 * PI * radius * radius * half_height;
        Self::along_axes(volume, DVec3::Y * (-0.5 * half_height), sizes * sizes * 0.15)
    }

    /// A shaft, and half a ball on each end.
    fn capsule<V: Vector>(radius: f64, half_height: f64) -> Self {
        let square = radius * radius;
        let (shaft, volume, mean_square, rise) = match V::DIM {
            2 => {
                let shaft = Self::cuboid::<V>(DVec3::new(radius, half_height, 0.0));
                (shaft, PI * square / 2.0, square / 4.0, 4.0 * radius / (3.0 * PI))
            }
            _ => {
                let shaft = Self::cylinder(radius, half_height);
                (shaft, 2.0 / 3.0 * PI * square * radius, square / 5.0, 3.0 / 8.0 * radius)
            }
        };
        let squares = DVec3::splat(mean_square).with_y(mean_square - rise * rise);
        let cap =
            |side| Self::along_axes(volume, DVec3::Y * ((half_height + rise) * side), squares);
        Self::sum([cap(1.0), cap(-1.0), shaft].into_iter())
    }

    /// Of triangles that fill a 2D shape, or enclose a 3D one and all run the same way round.
    fn of_mesh<V: Vector>(vertices: &[V], triangles: &[[u32; 3]]) -> Self {
        let corner = |index: u32| widen(vertices[index as usize]);
        let simplices = triangles.iter().map(|triangle| {
            let ([a, b, c], apex) = (triangle.map(corner), corner(triangles[0][0]));
            let area = (b - a).cross(c - a) / 2.0;
            match V::DIM {
                2 => Self::simplex(&[a, b, c], area.z),
                _ => Self::simplex(&[a, b, c, apex], area.dot(a - apex) / 3.0),
            }
        });
        let Self { volume, center, second } = Self::sum(simplices);
        Self { volume: volume.abs(), center, second: second * volume.signum() }
    }

    /// Each triangle, swept down by `depth`.
    fn of_ground(field: &HeightField, depth: f64) -> Self {
        let surface = Self::sum(field.triangles().map(|samples| {
            let corners @ [a, b, c] = samples.map(|sample| field.place(sample));
            Self::simplex(&corners, (b - a).cross(c - a).y / 2.0 * depth)
        }));
        let sweep = DMat3::from_diagonal(DVec3::Y * (surface.volume * depth * depth / 12.0));
        let center = surface.center - DVec3::Y * (depth / 2.0);
        Self { center, second: surface.second + sweep, ..surface }
    }

    fn simplex(corners: &[DVec3], volume: f64) -> Self {
        let count = corners.len() as f64;
        let center = corners.iter().sum::<DVec3>() / count;
        let squares: DMat3 = corners.iter().map(|corner| outer_square(corner - center)).sum();
        Self { volume, center, second: squares * (volume / (count * (count + 1.0))) }
    }

    fn sum(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let volume: f64 = parts.clone().map(|part| part.volume).sum();
        if volume == 0.0 {
            return Self::NONE;
        }
        let center = parts.clone().map(|part| part.center * part.volume).sum::<DVec3>() / volume;
        let moved = |part: Self| part.second + outer_square(part.center - center) * part.volume;
        Self { volume, center, second: parts.map(moved).sum() }
    }

    fn mapped(self, map: &DAffine3) -> Self {
        let (linear, growth) = (map.matrix3, map.matrix3.determinant().abs());
        Self {
            volume: self.volume * growth,
            center: map.transform_point3(self.center),
            second: linear * self.second * linear.transpose() * growth,
        }
    }
}

fn outer_square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}
