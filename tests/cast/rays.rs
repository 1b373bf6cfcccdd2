//! Points and rays, against implicit functions and plain loops over triangles.

use jostle::glam::{DVec3, Quat, Vec2, Vec3, vec2, vec3};
use jostle::{Pose, Ray, Result, Shape, Shape3};
use jostle_scenes::Space;

use crate::chance::Chance;
use crate::zoo::{self, Field};

/// The least value of a convex function on `0..=end`, and where it first reaches 0 if it does.
fn first_zero(f: impl Fn(f64) -> f64, end: f64) -> (f64, f64) {
    let (mut low, mut high) = (0.0, end);
    for _ in 0..100 {
        let (a, b) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        (low, high) = if f(a) <= f(b) { (low, b) } else { (a, high) };
    }
    let (least, mut low) = (f(high), 0.0);
    for _ in 0..60 {
        let middle = f64::midpoint(low, high);
        (low, high) = if f(middle) <= 0.0 { (low, middle) } else { (middle, high) };
    }
    (least, high)
}

fn agree_with_fields<V: Space>(shapes: Vec<(Shape<V>, Field)>) -> Result<()> {
    let mut chance = Chance::new(1);
    for (shape, field) in shapes {
        let mut hits = 0;
        for round in 0..1000 {
            let pose = chance.pose::<V>([1.0, 1000.0][round % 2]);
            let near = |offset: V| pose.position() + offset;
            let (from, to) = (near(chance.point(2.0)), near(chance.point(0.8)));
            let to_local = V::quat(pose.rotation()).as_dquat().normalize().inverse();
            let wide = |v: V| v.to_vec3().as_dvec3();
            let [start, end] = [from, to].map(|p| to_local * (wide(p) - wide(pose.position())));
            let (direction, length) = (end - start).normalize_and_length();
            let (least, zero) = first_zero(|t| field(start + direction * t), length);
            if least.abs().min(field(start).abs()) < 1e-4 {
                continue;
            }

            let posed = shape.at(pose)?;
            assert_eq!(posed.contains(from), field(start) < 0.0, "{shape:?}");
            let hit = posed.cast_ray(&Ray::between(from, to)?);
            assert_eq!(hit.is_some(), least < 0.0, "{shape:?} at {pose:?}, {from} to {to}");
            let Some(hit) = hit else { continue };
            hits += 1;
            assert!((f64::from(hit.distance()) - zero).abs() < 2e-5, "{shape:?}: {hit:?}, {zero}");
            let along = wide(from).lerp(wide(to), zero / length);
            assert!(wide(hit.point()).distance(along) < 2e-5 + 1e-7 * along.length());
            if hit.distance() > 0.0 {
                let at = start + direction * zero;
                let slope =
                    DVec3::AXES.map(|axis| field(at + axis * 1e-7) - field(at - axis * 1e-7));
                let error = DVec3::from(slope).normalize().distance(to_local * wide(hit.normal()));
                assert!(error < 5e-3, "{shape:?}: {hit:?} is {error} off");
            }
        }
        assert!(hits > 50, "{shape:?}: {hits}");
    }
    Ok(())
}

#[test]
fn convex_shapes_agree_with_their_implicit_functions() -> Result<()> {
    agree_with_fields::<Vec2>(zoo::convex()?)?;
    agree_with_fields(zoo::convex_3d()?)
}

#[test]
fn a_scaled_mesh_agrees_with_a_loop_over_its_triangles() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(12, zoo::hills);
    let scale = vec3(0.5, 2.0, 3.0);
    let mesh = Shape::mesh(&vertices, &triangles)?.scaled(scale)?;
    let (mut chance, mut hits) = (Chance::new(2), 0);
    for _ in 0..2000 {
        let pose = chance.pose::<Vec3>(0.5);
        let ray = Ray::<Vec3>::new(chance.point(1.0), chance.point(1.0), f32::INFINITY)?;
        let (origin, direction) = (ray.origin().as_dvec3(), ray.direction().as_dvec3());
        let place = |v: u32| pose.rotation() * (vertices[v as usize] * scale) + pose.position();
        let crossing = |(corners, index): (&[u32; 3], u32)| {
            let [a, b, c] = corners.map(|v| place(v).as_dvec3());
            let system = jostle::glam::DMat3::from_cols(a - b, a - c, direction);
            let [u, v, t] = (system.inverse() * (a - origin)).to_array();
            let normal = (b - a).cross(c - a).normalize();
            let facing = normal * -normal.dot(direction).signum();
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t >= 0.0).then_some((t, index, facing))
        };
        let first =
            triangles.iter().zip(0..).filter_map(crossing).min_by(|a, b| a.0.total_cmp(&b.0));
        let hit = mesh.at(pose)?.cast_ray(&ray);
        assert_eq!(hit.map(|hit| hit.part()), first.map(|first| first.1));
        if let Some((hit, (distance, _, normal))) = hit.zip(first) {
            hits += 1;
            assert!((f64::from(hit.distance()) - distance).abs() * -normal.dot(direction) < 2e-6);
            assert!(hit.normal().as_dvec3().distance(normal) < 1e-5);
        }
    }
    assert!(hits > 300);
    Ok(())
}

/// A ray must agree with the overlap of a segment that ends just before its hit, and just after.
fn agree_with_segments<V: Space>(shapes: Vec<Shape<V>>) -> Result<()> {
    let mut chance = Chance::new(3);
    for shape in shapes {
        for _ in 0..300 {
            let posed = shape.at(chance.pose(0.5))?;
            let ray = Ray::between(chance.point(2.0), chance.point(1.0))?;
            let reaches = |length: f32| -> Result<bool> {
                let ends = [ray.origin(), ray.origin() + ray.direction() * length];
                Ok(Shape::convex_hull(&ends)?.at(V::default())?.overlaps(&posed))
            };
            let hit = posed.cast_ray(&ray).map(|hit| hit.distance());
            assert_eq!(hit == Some(0.0), posed.contains(ray.origin()), "{shape:?}");
            let clear = hit.unwrap_or(ray.max_distance()) - 1e-3;
            assert!(clear < 0.0 || !reaches(clear)?, "{shape:?}: {ray:?}");
            assert!(hit.is_none() || reaches(clear + 2e-3)?, "{shape:?}: {ray:?}");
        }
    }
    Ok(())
}

#[test]
fn every_shape_agrees_with_the_overlap_of_a_segment() -> Result<()> {
    agree_with_segments(zoo::all_2d()?)?;
    agree_with_segments(zoo::all_3d()?)
}

#[test]
fn no_ray_slips_through_the_edges_and_vertices_of_a_mesh() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(16, |_| 0.0);
    let (mesh, mut chance) = (Shape::mesh(&vertices, &triangles)?, Chance::new(4));
    for round in 0..5000 {
        // Half a cell apart, so on a vertex, a side or a diagonal.
        let target = vec3(chance.0.i32(-16..=16) as f32, 0.0, chance.0.i32(-16..=16) as f32) / 16.0;
        let side = if round % 2 == 0 { Vec3::Y } else { Vec3::NEG_Y };
        let offset = [Vec3::ZERO, chance.point(0.9)][round / 2 % 2];
        let from = target + (side + offset) * [1.0, 1e4, 1e-2][round % 3];
        let hit = mesh.at(Vec3::ZERO)?.cast_ray(&Ray::between(from, target)?).unwrap();
        assert_eq!(hit.normal(), side);
        assert!(hit.point().distance(target) < 1e-6);
    }
    Ok(())
}

#[test]
fn rays_along_axes_faces_and_edges_count_touching() -> Result<()> {
    let corners: Vec<_> = (0..8)
        .map(|i| vec3((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32) * 2.0 - 1.0)
        .collect();
    for cube in [Shape::cuboid(Vec3::ONE)?, Shape::convex_hull(&corners)?] {
        let cast = |y: f32, z: f32, length: f32| -> Result<_> {
            let hit = cube.at(Vec3::ZERO)?.cast_ray(&Ray::new(vec3(-3.0, y, z), Vec3::X, length)?);
            Ok(hit.map(|hit| (hit.distance(), hit.normal())))
        };
        for (y, z) in [(0.0, 0.0), (1.0, 0.0), (-1.0, 1.0)] {
            assert_eq!(cast(y, z, f32::INFINITY)?, Some((2.0, Vec3::NEG_X)));
            assert_eq!(cast(y, z, 2.0)?, Some((2.0, Vec3::NEG_X)));
            assert_eq!(cast(y, z, 2f32.next_down())?, None);
        }
        assert_eq!(cast(1f32.next_up(), 0.0, f32::INFINITY)?, None);
    }

    let skim = Ray::new(vec3(-3.0, 0.0, 0.25), Vec3::X, f32::INFINITY)?;
    let (vertices, triangles) = zoo::terrain(2, |_| 0.0);
    let distance = |shape: Shape3, at| Ok(shape.at(at)?.cast_ray(&skim).map(|hit| hit.distance()));
    assert_eq!(distance(Shape::mesh(&vertices, &triangles)?, Vec3::ZERO)?, Some(2.0));
    assert_eq!(distance(Shape::sphere(1.0)?, vec3(0.0, 1.0, 0.25))?, Some(3.0));
    assert_eq!(distance(Shape::sphere(0.0)?, vec3(0.0, 0.0, 0.25))?, Some(3.0));
    assert_eq!(distance(Shape::half_space(Vec3::Y)?, Vec3::NEG_Y)?, None);
    Ok(())
}

#[test]
fn a_ray_from_inside_or_of_no_length_hits_at_its_origin() -> Result<()> {
    let cup = zoo::cup()?;
    let cup = cup.at(Vec2::ZERO)?;
    let (solid, hole) = (vec2(0.0, -0.0625), vec2(0.0, -0.5));
    for ray in [Ray::new(solid, Vec2::X, 9.0)?, Ray::between(solid, solid)?] {
        let hit = cup.cast_ray(&ray).unwrap();
        assert_eq!((hit.distance(), hit.point(), hit.normal()), (0.0, solid, Vec2::Y));
    }
    assert_eq!(cup.cast_ray(&Ray::new(hole, Vec2::X, 0.0)?), None);
    let hit = cup.cast_ray(&Ray::new(hole, Vec2::X, 9.0)?).unwrap();
    assert_eq!((hit.distance(), hit.normal()), (0.5, Vec2::NEG_X));
    assert!(cup.contains(Vec2::ONE) && !cup.contains(hole) && !cup.contains(Vec2::NAN));
    Ok(())
}

#[test]
fn a_ray_finds_a_small_shape_from_far_away() -> Result<()> {
    let pose = Pose::new(Vec3::ZERO, Quat::from_rotation_y(0.5));
    for (shape, _) in zoo::convex_3d()? {
        let shape = shape.scaled(Vec3::splat(1e-3))?;
        let hit = shape.at(pose)?.cast_ray(&Ray::new(Vec3::X * 1e6, Vec3::NEG_X, f32::INFINITY)?);
        assert!((-1e-6..1.2e-3).contains(&hit.unwrap().point().x), "{shape:?}: {hit:?}");
    }
    Ok(())
}

#[test]
fn a_bad_ray_names_its_field() {
    let field = |ray: Result<Ray<Vec2>>| ray.unwrap_err().field().map(str::to_owned).unwrap();
    assert_eq!(field(Ray::new(Vec2::NAN, Vec2::X, 1.0)), "origin");
    assert_eq!(field(Ray::new(Vec2::ZERO, Vec2::ZERO, 1.0)), "direction");
    assert_eq!(field(Ray::new(Vec2::ZERO, Vec2::INFINITY, 1.0)), "direction");
    assert_eq!(field(Ray::new(Vec2::ZERO, Vec2::X, -1.0)), "max_distance");
    assert_eq!(field(Ray::new(Vec2::ZERO, Vec2::X, f32::NAN)), "max_distance");
    assert_eq!(field(Ray::between(Vec2::ZERO, Vec2::INFINITY)), "to");
}
