//! What commit e3dd645 added: the shapes of levels, and a body's space.

use jostle::glam::{ivec2, ivec3, vec2};
use jostle::{Body, Result, Shape2, Shape3};

use super::Bodies;
use super::first::{CORNERS, FACES};

pub fn bodies() -> Result<Bodies> {
    let points = [vec2(0.0, 0.0), vec2(3.0, 1.0), vec2(1.0, 2.0)];
    let shapes_2d = [
        Shape2::polyline(&points, true)?,
        Shape2::one_sided_polyline(&points, false)?,
        Shape2::voxels(&[ivec2(-3, 2), ivec2(1, 70)], 0.5)?,
    ];
    let heights = [[Some(0.5), Some(1.0), None], [Some(-0.25), Some(0.75), Some(1.5)]];
    let shapes_3d = [
        Shape3::one_sided_mesh(&CORNERS, &FACES[..3])?,
        Shape3::solid_mesh(&CORNERS, &FACES)?,
        Shape3::height_field(&heights, vec2(2.0, 3.0))?.with_ground_depth(4.0)?,
        Shape3::voxels(&[ivec3(-3, 2, 1), ivec3(1, 70, -4)], 0.25)?,
    ];
    let in_a_space = Body::new(&Shape3::sphere(0.5)?).with_space(300);
    Ok((
        shapes_2d.iter().map(Body::new).collect(),
        shapes_3d.iter().map(Body::new).chain([in_a_space]).collect(),
    ))
}
