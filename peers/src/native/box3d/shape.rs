//! Box3D's shapes.

use std::ptr::{NonNull, null_mut};

use anyhow::{Context, Result, bail};
use boxddd_sys::ffi::{self, b3BodyId, b3ShapeDef};
use jostle::glam::{Vec3, vec3};
use jostle_scenes::Form;

use super::vector;
use crate::geometry::{Extra3, Geometry, HeightField, Mesh};

/// A world borrows meshes and height fields, so a shape must outlive the worlds that use it.
pub enum Shape {
    Sphere(ffi::b3Sphere),
    Capsule(ffi::b3Capsule),
    Box(Box<ffi::b3BoxHull>),
    Hull(NonNull<ffi::b3HullData>),
    Mesh(NonNull<ffi::b3MeshData>),
    HeightField(NonNull<ffi::b3HeightFieldData>),
}

impl Shape {
    pub fn new(geometry: &Geometry<Vec3>) -> Result<Self> {
        match geometry {
            &Geometry::Form(Form::Sphere { radius }) => {
                Ok(Self::Sphere(ffi::b3Sphere { center: vector(Vec3::ZERO), radius }))
            }
            &Geometry::Form(Form::Capsule { radius, half_height }) => {
                let [center1, center2] = [-half_height, half_height].map(|y| vector(Vec3::Y * y));
                Ok(Self::Capsule(ffi::b3Capsule { center1, center2, radius }))
            }
            Geometry::Form(Form::Box { half_extents: half }) => {
                // SAFETY: it takes and gives plain values.
                Ok(Self::Box(Box::new(unsafe { ffi::b3MakeBoxHull(half.x, half.y, half.z) })))
            }
            Geometry::Form(Form::Convex { points }) => Self::hull(points),
            Geometry::Extra(Extra3::Mesh(mesh)) => Self::mesh(mesh),
            Geometry::Extra(Extra3::HeightField(field)) => Self::height_field(field),
            Geometry::Extra(Extra3::Cylinder { .. }) => bail!("no case gives Box3D a cylinder"),
        }
    }

    fn hull(points: &[Vec3]) -> Result<Self> {
        let points: Vec<_> = points.iter().copied().map(vector).collect();
        let count = points.len().try_into()?;
        // SAFETY: the pointer comes with its length.
        let hull = unsafe { ffi::b3CreateHull(points.as_ptr(), count, count) };
        NonNull::new(hull).map(Self::Hull).context("Box3D refuses a hull")
    }

    fn mesh(mesh: &Mesh) -> Result<Self> {
        let mut vertices: Vec<_> = mesh.vertices.iter().copied().map(vector).collect();
        let mut indices: Vec<_> = mesh.triangles.iter().flatten().map(|&at| at as i32).collect();
        let definition = ffi::b3MeshDef {
            vertices: vertices.as_mut_ptr(),
            indices: indices.as_mut_ptr(),
            materialIndices: null_mut(),
            weldTolerance: 0.0,
            vertexCount: vertices.len().try_into()?,
            triangleCount: mesh.triangles.len().try_into()?,
            weldVertices: false,
            useMedianSplit: false,
            // jostle and Jolt also keep inner edges from giving sideways normals.
            identifyEdges: true,
        };
        // SAFETY: each pointer comes with its length, and the triangles name the mesh's own vertices.
        let mesh = unsafe { ffi::b3CreateMesh(&definition, null_mut(), 0) };
        NonNull::new(mesh).map(Self::Mesh).context("Box3D refuses a mesh")
    }

    fn height_field(field: &HeightField) -> Result<Self> {
        let mut heights = field.rows.concat();
        let count = field.rows.len().try_into()?;
        let definition = ffi::b3HeightFieldDef {
            globalMinimumHeight: heights.iter().copied().fold(f32::MAX, f32::min),
            globalMaximumHeight: heights.iter().copied().fold(f32::MIN, f32::max),
            heights: heights.as_mut_ptr(),
            materialIndices: null_mut(),
            scale: vector(vec3(field.spacing, 1.0, field.spacing)),
            countX: count,
            countZ: count,
            clockwiseWinding: false,
        };
        // SAFETY: the field is square, so there are as many heights as the counts say.
        let field = unsafe { ffi::b3CreateHeightField(&definition) };
        NonNull::new(field).map(Self::HeightField).context("Box3D refuses a height field")
    }

    /// # Safety
    /// The body is alive, and its world is destroyed before this shape is dropped.
    pub unsafe fn attach(&self, body: b3BodyId, definition: &b3ShapeDef) {
        // SAFETY: the caller vouches for the body, and Box3D has made each of these shapes.
        unsafe {
            match self {
                Self::Sphere(sphere) => ffi::b3CreateSphereShape(body, definition, sphere),
                Self::Capsule(capsule) => ffi::b3CreateCapsuleShape(body, definition, capsule),
                Self::Box(hull) => {
                    ffi::b3CreateHullShape(body, definition, std::ptr::from_ref(&**hull).cast())
                }
                Self::Hull(hull) => ffi::b3CreateHullShape(body, definition, hull.as_ptr()),
                Self::Mesh(mesh) => {
                    ffi::b3CreateMeshShape(body, definition, mesh.as_ptr(), vector(Vec3::ONE))
                }
                Self::HeightField(field) => {
                    ffi::b3CreateHeightFieldShape(body, definition, field.as_ptr())
                }
            };
        }
    }
}

impl Drop for Shape {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of each pointer, and no world uses it any more.
        unsafe {
            match self {
                Self::Sphere(_) | Self::Capsule(_) | Self::Box(_) => {}
                Self::Hull(hull) => ffi::b3DestroyHull(hull.as_ptr()),
                Self::Mesh(mesh) => ffi::b3DestroyMesh(mesh.as_ptr()),
                Self::HeightField(field) => ffi::b3DestroyHeightField(field.as_ptr()),
            }
        }
    }
}
