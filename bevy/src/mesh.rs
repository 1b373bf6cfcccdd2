//! Colliders from Bevy's meshes.

use bevy_ecs::error::Result;
use bevy_mesh::{Mesh, PrimitiveTopology};
use jostle::glam::{Vec2, Vec3};
use jostle::{Shape, Vector};

use crate::{Collider, Collider2, Collider3};

impl<V: Vector> Collider<V> {
    /// The convex hull of a mesh's vertices.
    ///
    /// # Errors
    /// If the mesh has no positions in the main world, or one is not finite.
    pub fn from_convex_hull(mesh: &Mesh) -> Result<Self> {
        Ok(Shape::convex_hull(&vertices(mesh)?)?.into())
    }
}

impl Collider2 {
    /// The area that a mesh's triangles cover.
    ///
    /// # Errors
    /// As [`Self::from_convex_hull`], and unless it is a list or strip of triangles.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self> {
        let vertices = vertices(mesh)?;
        let parts = triangles(mesh, vertices.len())?.into_iter().map(|corners| {
            Ok((Shape::convex_hull(&corners.map(|corner| vertices[corner as usize]))?, Vec2::ZERO))
        });
        Ok(Shape::compound(parts.collect::<jostle::Result<Vec<_>>>()?)?.into())
    }
}

impl Collider3 {
    /// The surface of a mesh; see [`Shape::mesh`].
    ///
    /// # Errors
    /// As [`Self::from_convex_hull`], and unless it is a list or strip of triangles.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self> {
        let vertices = vertices(mesh)?;
        Ok(Shape::mesh(&vertices, &triangles(mesh, vertices.len())?)?.into())
    }

    /// A mesh and its inside; see [`Shape::solid_mesh`].
    ///
    /// # Errors
    /// As [`Collider3::from_mesh`].
    pub fn from_solid_mesh(mesh: &Mesh) -> Result<Self> {
        let vertices = vertices(mesh)?;
        Ok(Shape::solid_mesh(&vertices, &triangles(mesh, vertices.len())?)?.into())
    }

    /// Convex parts that fill a mesh, for a concave body that moves; see [`Shape::convex_decomposition`].
    ///
    /// # Errors
    /// As [`Collider3::from_mesh`].
    #[doc(alias = "convex_decomposition")]
    pub fn from_convex_parts(mesh: &Mesh) -> Result<Self> {
        let vertices = vertices(mesh)?;
        Ok(Shape::convex_decomposition(&vertices, &triangles(mesh, vertices.len())?)?.into())
    }
}

fn vertices<V: Vector>(mesh: &Mesh) -> Result<Vec<V>> {
    let positions = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION)?;
    let positions = positions.and_then(|positions| positions.as_float3());
    let positions = positions.ok_or("the mesh has no Float32x3 positions")?;
    Ok(positions.iter().map(|&position| V::from_vec3(Vec3::from(position))).collect())
}

/// `Mesh::triangles` would drop a triangle with a bad index, and renumber the rest.
fn triangles(mesh: &Mesh, vertices: usize) -> Result<Vec<[u32; 3]>> {
    let indices: Vec<u32> = match mesh.try_indices_option()? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertices as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
        return Err(format!("the mesh has index {index} but only {vertices} vertices").into());
    }
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => match indices.as_chunks() {
            (triangles, []) => Ok(triangles.to_vec()),
            _ => {
                Err(format!("the mesh's {} corners are not whole triangles", indices.len()).into())
            }
        },
        PrimitiveTopology::TriangleStrip => {
            let wound = |(n, &[a, b, c]): (usize, &[u32; 3])| {
                if n % 2 == 0 { [a, b, c] } else { [b, a, c] }
            };
            Ok(indices.array_windows().enumerate().map(wound).collect())
        }
        other => Err(format!("the mesh is a {other:?}; use a list or strip of triangles").into()),
    }
}
