use bevy_jostle::jostle::Shape;
use bevy_mesh::{Indices, Mesh, PrimitiveTopology};

use crate::*;

/// By their distances from points all around.
#[track_caller]
fn assert_alike<V: Vector>(one: &Collider<V>, other: &Collider<V>, tolerance: f32) {
    let (dot, mut rng) = (Shape::sphere(0.0).unwrap(), fastrand::Rng::with_seed(0));
    for _ in 0..200 {
        let point = dot
            .at(V::from_vec3(Vec3::from_array([(); 3].map(|()| rng.f32() * 8.0 - 4.0))))
            .unwrap();
        let [a, b] = [one, other]
            .map(|it| it.body().shape().at(V::default()).unwrap().distance(&point).distance());
        assert!((a - b).abs() <= tolerance, "{a} and {b} from {:?}", point.pose());
    }
}

#[test]
fn primitives_are_what_bevy_draws() -> Result {
    macro_rules! check {
        ($make:path, $tolerance:expr, $($primitive:expr),*) => {$(
            assert_alike(&Collider::new($primitive)?, &$make(&Mesh::from($primitive))?, $tolerance);
        )*};
    }
    let (corners, flat) =
        ([Vec3::X, Vec3::Y * 2.0, Vec3::Z * 3.0, -Vec3::ONE], [Vec2::X, Vec2::Y * 2.0, -Vec2::ONE]);
    check!(
        Collider2::from_mesh,
        0.02,
        Capsule2d::new(1.0, 3.0),
        Circle::new(2.0),
        Ellipse::new(2.0, 1.0)
    );
    check!(
        Collider2::from_mesh,
        1e-5,
        Rectangle::new(2.0, 3.0),
        RegularPolygon::new(2.0, 5),
        Rhombus::new(2.0, 3.0)
    );
    check!(Collider2::from_mesh, 1e-5, Triangle2d { vertices: flat }, ConvexPolygon::new(flat)?);
    check!(
        Collider2::from_convex_hull,
        1e-5,
        Segment2d::new(Vec2::X, Vec2::Y),
        Polyline2d::new([Vec2::X, Vec2::Y])
    );
    check!(
        Collider3::from_convex_hull,
        0.02,
        Capsule3d::new(1.0, 3.0),
        Cone::new(1.0, 3.0),
        Cylinder::new(1.0, 3.0),
        Sphere::new(2.0)
    );
    check!(Collider3::from_convex_hull, 1e-5, Segment3d::new(Vec3::X, Vec3::Y));
    check!(
        Collider3::from_solid_mesh,
        1e-5,
        Cuboid::new(1.0, 2.0, 3.0),
        Tetrahedron { vertices: corners }
    );
    check!(Collider3::from_mesh, 1e-5, Plane3d::new(Vec3::new(1.0, 2.0, 3.0), Vec2::new(1.0, 2.0)));
    check!(Collider3::from_mesh, 1e-5, Triangle3d::new(corners[0], corners[1], corners[2]));
    assert_alike(
        &Collider::new(Polygon::new(flat))?,
        &Collider::new(Triangle2d { vertices: flat })?,
        1e-5,
    );
    Ok(())
}

#[test]
fn a_2d_mesh_keeps_its_hole() -> Result {
    let ring = Collider2::from_mesh(&Mesh::from(Annulus::new(1.0, 2.0)))?;
    let ring = ring.body().shape().at(Vec2::ZERO)?;
    assert!(ring.contains(Vec2::X * 1.5) && !ring.contains(Vec2::ZERO));
    Ok(())
}

#[test]
fn strips_are_read_and_bad_meshes_name_their_fault() -> Result {
    let square = vec![[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0f32, 0.0, 1.0]];
    let empty = |topology| Mesh::new(topology, Default::default());
    let mesh = |topology| {
        empty(topology).with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, square.clone())
    };
    let strip = Collider3::from_mesh(&mesh(PrimitiveTopology::TriangleStrip))?;
    assert_alike(&strip, &Collider::new(Plane3d::new(Vec3::Y, Vec2::ONE))?, 1e-5);
    let list = PrimitiveTopology::TriangleList;
    for (mesh, cause) in [
        (mesh(list), "whole triangles"),
        (mesh(list).with_inserted_indices(Indices::U16(vec![0, 1, 7])), "index 7"),
        (mesh(PrimitiveTopology::LineList), "LineList"),
        (empty(list), "positions"),
    ] {
        let error = Collider2::from_mesh(&mesh).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Collider::new(Sphere::new(-1.0)).is_err());
    Ok(())
}
