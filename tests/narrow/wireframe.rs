//! The lines that show a shape.

use jostle::glam::{Quat, Vec2, Vec3, ivec2, ivec3, vec2};
use jostle::{Pose3, Result, Shape, Shape2, Shape3, Vector};

/// Checks that the lines lie on the shape and reach as far as it does, and counts them.
#[track_caller]
fn count<V: Vector>(shape: Result<Shape<V>>) -> Result<usize> {
    let (shape, dot) = (shape?, Shape::sphere(0.0)?);
    let (lines, posed) = (shape.wireframe(16)?, shape.at(V::default())?);
    let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
    for &end in lines.as_flattened() {
        let distance = posed.contact(&dot.at(end)?, 1.0).unwrap().distance();
        assert!(distance.abs() < 1e-3, "{end} is {distance} from {shape:?}");
        (min, max) = (min.min(end.to_vec3()), max.max(end.to_vec3()));
    }
    let aabb = posed.aabb().unwrap();
    assert!(min.abs_diff_eq(aabb.min().to_vec3(), 0.02), "{shape:?}");
    assert!(max.abs_diff_eq(aabb.max().to_vec3(), 0.02), "{shape:?}");
    Ok(lines.len())
}

#[test]
fn lines_follow_edges_and_outlines() -> Result<()> {
    let cube = Shape3::cuboid(Vec3::ONE)?;
    let turned = Pose3::new(Vec3::X * 5.0, Quat::from_rotation_y(0.5));
    let pair = Shape3::compound([(cube.clone(), Pose3::default()), (cube.clone(), turned)])?;
    assert_eq!(count(pair.scaled(Vec3::splat(2.0)))?, 24);
    assert_eq!(count(Shape3::capsule(0.5, 1.0))?, 2 * 16 + 2 * 18);
    assert_eq!(count(Shape3::voxels(&[ivec3(0, 0, 0)], 1.0))?, 12);
    assert_eq!(count(Shape3::height_field(&[[0.0; 2]; 2], Vec2::ONE)?.with_ground_depth(0.0))?, 5);
    assert_eq!(count(Shape3::convex_hull(&[Vec3::ZERO, Vec3::ONE]))?, 1);
    for round in [Shape3::cylinder(0.5, 1.0), Shape3::cone(0.5, 1.0), cube.rounded(0.25)] {
        assert!(count(round)? >= 16 + 4);
    }

    let ell = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)].map(|(x, y)| ivec2(x, y).as_vec2());
    assert_eq!(count(Shape2::polygon(&ell, &[]))?, 6);
    assert_eq!(count(Shape2::polyline(&ell, false))?, 5);
    assert_eq!(count(Shape2::sphere(1.0)?.scaled(vec2(1.0, 2.0)))?, 16);
    assert_eq!(count(Shape2::voxels(&[ivec2(0, 0), ivec2(1, 0)], 1.0))?, 6);
    assert_eq!(Shape2::half_space(Vec2::Y)?.wireframe(16)?.len(), 2);
    assert_eq!(cube.wireframe(2).unwrap_err().field(), Some("segments"));
    Ok(())
}
