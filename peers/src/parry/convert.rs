//! Shapes and poses in parry's types.

use anyhow::{Context, Result};
use jostle_scenes::Form;

use super::V;
use super::parry::math::Pose;
use super::parry::shape::{Cuboid, SharedShape};
use crate::geometry::Geometry;

pub fn shape(geometry: &Geometry<V>) -> Result<SharedShape> {
    match geometry {
        Geometry::Form(Form::Sphere { radius }) => Some(SharedShape::ball(*radius)),
        Geometry::Form(Form::Box { half_extents }) => {
            Some(SharedShape::new(Cuboid::new(*half_extents)))
        }
        Geometry::Form(Form::Capsule { radius, half_height }) => {
            Some(SharedShape::capsule_y(*half_height, *radius))
        }
        Geometry::Form(Form::Convex { points }) => SharedShape::convex_hull(points),
        Geometry::Extra(extra) => super::extra_shape(extra),
    }
    .context("parry refuses a shape")
}

pub fn pose(pose: jostle::Pose<V>) -> Pose {
    Pose::from_parts(pose.position(), super::rotation(pose.rotation()))
}

pub fn our_pose(pose: &Pose) -> jostle::Pose<V> {
    jostle::Pose::new(pose.translation, super::our_rotation(pose.rotation))
}
