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

    fn extra_origin(extra: &Extra2) -> V {
        match *extra {}
    }
}

#[path = "."]
pub mod dim3 {
    use jostle::glam::{Quat, Vec3 as V};
    use parry::shape::{
        HeightField, HeightFieldCellStatus, HeightFieldFlags, SharedShape, TriMeshFlags,
    };
    use parry::utils::Array2;
    use {parry3d as parry, rapier3d as rp};

    pub mod broad;
    pub mod convert;
    pub mod rapier;
    pub mod routes;
    mod trees;

    use crate::geometry::Extra3;

    fn rotation(quaternion: Quat) -> parry::math::Rotation {
        quaternion
    }

    use rotation as our_rotation;

    /// Where parry has the shape's origin, in our frame of it.
    fn extra_origin(extra: &Extra3) -> V {
        match extra {
            Extra3::HeightField(field) => V::new(field.side(), 0.0, field.side()) / 2.0,
            _ => V::ZERO,
        }
    }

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
            Extra3::HeightField(field) => {
                let (count, scale) = (field.rows.len(), V::new(field.side(), 1.0, field.side()));
                let heights = Array2::from_fn(count, count, |z, x| field.rows[z][x]);
                let mut field =
                    HeightField::with_flags(heights, scale, HeightFieldFlags::FIX_INTERNAL_EDGES);
                for (z, x) in (0..count - 1).flat_map(|z| (0..count - 1).map(move |x| (z, x))) {
                    field.set_cell_status(z, x, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
                }
                Some(SharedShape::new(field))
            }
        }
    }
}
