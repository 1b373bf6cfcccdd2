//! parry and rapier. They have a crate for each dimension, so these files are compiled twice.

#![expect(clippy::duplicate_mod, reason = "the two crates have the same names for other types")]

#[path = "."]
pub mod dim2 {
    use jostle::glam::Vec2 as V;
    use {parry2d as parry, rapier2d as rp};

    pub mod broad;
    mod convert;
    pub mod rapier;
    pub mod routes;
    mod trees;

    use crate::geometry::Extra2;

    fn rotation(angle: f32) -> parry::math::Rotation {
        parry::math::Rotation::new(angle)
    }

    fn our_rotation(rotation: parry::math::Rotation) -> f32 {
        rotation.angle()
    }

    fn extra_shape(extra: &Extra2) -> Option<parry::shape::SharedShape> {
        match *extra {}
    }
}

#[path = "."]
pub mod dim3 {
    use jostle::glam::{Quat, Vec3 as V};
    use parry::shape::{SharedShape, TriMeshFlags};
    use {parry3d as parry, rapier3d as rp};

    pub mod broad;
    mod convert;
    pub mod rapier;
    pub mod routes;
    mod trees;

    use crate::geometry::Extra3;

    fn rotation(quaternion: Quat) -> parry::math::Rotation {
        quaternion
    }

    use rotation as our_rotation;

    fn extra_shape(extra: &Extra3) -> Option<SharedShape> {
        match extra {
            Extra3::Cylinder { radius, half_height } => {
                Some(SharedShape::cylinder(*half_height, *radius))
            }
            Extra3::Mesh(mesh) => {
                let (vertices, triangles) = (mesh.vertices.clone(), mesh.triangles.clone());
                // jostle and Jolt also keep inner edges from giving sideways normals.
                let flags = TriMeshFlags::FIX_INTERNAL_EDGES;
                SharedShape::trimesh_with_flags(vertices, triangles, flags).ok()
            }
        }
    }
}
