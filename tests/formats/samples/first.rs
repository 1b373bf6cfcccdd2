//! Every shape and every setting of a body that commit 7050c73 could store.

use jostle::glam::{Quat, Vec3, vec2, vec3};
use jostle::{Body, Pose2, Pose3, Result, Shape2, Shape3};

use super::Bodies;

pub const CORNERS: [Vec3; 4] =
    [Vec3::ZERO, vec3(1.0, 0.0, 0.0), vec3(0.0, 2.0, 0.0), vec3(0.0, 0.0, 3.0)];
pub const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

pub fn bodies() -> Result<Bodies> {
    let pose_2d = Pose2::new(vec2(1.5, -2.5), 0.75);
    let pose_3d = Pose3::new(vec3(1.5, -2.5, 3.5), Quat::from_xyzw(0.1, 0.3, -0.3, 0.9));

    let disc = Shape2::sphere(0.5)?;
    let rectangle = Shape2::cuboid(vec2(0.25, 1.5))?;
    let outline = [vec2(0.0, 0.0), vec2(9.0, 0.0), vec2(4.0, 4.0), vec2(0.0, 9.0)];
    let hole = vec![vec2(1.0, 1.0), vec2(1.0, 3.0), vec2(2.0, 1.0)];
    let shapes_2d = [
        disc.clone(),
        Shape2::aabb(vec2(1.0, 2.0))?,
        rectangle.clone(),
        Shape2::capsule(0.25, 1.5)?,
        Shape2::convex_hull(&[vec2(0.0, 0.0), vec2(2.0, 0.0), vec2(0.5, 3.0)])?,
        Shape2::half_space(vec2(0.0, -1.0))?,
        Shape2::polygon(&outline, &[hole])?,
        Shape2::compound([(disc.clone(), Pose2::default()), (rectangle, pose_2d)])?,
        disc.scaled(vec2(2.0, 3.0))?,
    ];

    let ball = Shape3::sphere(0.5)?;
    let cone = Shape3::cone(0.75, 1.25)?;
    let shapes_3d = [
        ball.clone(),
        Shape3::aabb(vec3(1.0, 2.0, 3.0))?,
        Shape3::cuboid(vec3(0.25, 1.5, 0.75))?,
        Shape3::capsule(0.25, 1.5)?,
        Shape3::cylinder(0.5, 1.75)?,
        cone.clone(),
        Shape3::convex_hull(&CORNERS)?,
        Shape3::half_space(vec3(0.0, 0.0, -1.0))?,
        Shape3::mesh(&CORNERS, &FACES[..3])?,
        Shape3::compound([(ball.clone(), Pose3::default()), (cone.clone(), pose_3d)])?,
        cone.scaled(vec3(2.0, 3.0, 4.0))?,
    ];

    let bodies_2d = shapes_2d.iter().map(|shape| Body::new(shape).at(pose_2d));
    let bodies_3d = shapes_3d.iter().map(|shape| Body::new(shape).at(pose_3d));
    let plain = Body::new(&ball);
    let with_settings = [
        plain.clone().with_layers(6).with_mask(9).with_owner(70_000).with_user_value(1 << 40),
        plain.clone().with_static(true),
        plain.clone().with_sensor(true),
        plain.clone().with_fast(true),
        plain.with_enabled(false),
    ];
    Ok((bodies_2d.collect(), bodies_3d.chain(with_settings).collect()))
}
