//! Shapes as plain data, from which each library builds its own.

use jostle::glam::{Vec2, Vec3};
use jostle::{Shape, Shape3};
use jostle_scenes::{Form, Space};

/// A shape of a scene, or one of the kinds that only the benchmark has.
pub enum Geometry<V: Dimension> {
    Form(Form<V>),
    Extra(V::Extra),
}

pub enum Extra3 {
    Cylinder { radius: f32, half_height: f32 },
    Mesh(Mesh),
    HeightField(HeightField),
}

/// The plane has no more kinds.
pub enum Extra2 {}

/// Seen from above, its triangles run anticlockwise.
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// Square, with its first sample at the origin.
#[derive(Clone)]
pub struct HeightField {
    pub rows: Vec<Vec<f32>>,
    pub spacing: f32,
}

impl HeightField {
    pub fn side(&self) -> f32 {
        (self.rows.len() - 1) as f32 * self.spacing
    }
}

pub trait Dimension: Space {
    type Extra;

    fn shape(extra: &Self::Extra) -> jostle::Result<Shape<Self>>;
}

impl Dimension for Vec2 {
    type Extra = Extra2;

    fn shape(extra: &Extra2) -> jostle::Result<Shape<Self>> {
        match *extra {}
    }
}

impl Dimension for Vec3 {
    type Extra = Extra3;

    fn shape(extra: &Extra3) -> jostle::Result<Shape3> {
        match extra {
            Extra3::Cylinder { radius, half_height } => Shape3::cylinder(*radius, *half_height),
            Extra3::Mesh(mesh) => Shape3::mesh(&mesh.vertices, &mesh.triangles),
            Extra3::HeightField(field) => {
                Shape3::height_field(&field.rows, Vec2::splat(field.spacing))
            }
        }
    }
}

impl<V: Dimension> Geometry<V> {
    pub fn shape(&self) -> jostle::Result<Shape<V>> {
        match self {
            Self::Form(form) => form.shape(),
            Self::Extra(extra) => V::shape(extra),
        }
    }
}
