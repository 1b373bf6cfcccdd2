//! All the places where a ray passes through a surface, against `contains`.

use jostle::glam::{Vec2, Vec3, ivec3, vec3};
use jostle::{Ray, Result, Shape, Shape3, ShapeKind};
use jostle_scenes::Space;

use crate::chance::Chance;
use crate::mesh_pairs::lumpy_ball;
use crate::zoo;

const LENGTH: f32 = 5.0;

/// A ray is inside and outside by turns, and each normal says which way it passes.
fn crossings_part_inside_from_outside<V: Space>(solids: &[Shape<V>]) -> Result<()> {
    let mut chance = Chance::new(3);
    for solid in solids {
        let mut crossings = 0;
        for _ in 0..150 {
            let posed = solid.at(chance.pose::<V>(0.2))?;
            let origin = chance.point::<V>(1.2);
            let ray = Ray::new(origin, chance.point::<V>(0.5) - origin, LENGTH)?;
            let hits = posed.ray_crossings(&ray);
            let first = posed.cast_ray_at_surface(&ray).map(|hit| hit.distance());
            assert_eq!(first, hits.first().map(|hit| hit.distance()), "{solid:?}");
            let mut is_inside = posed.contains(origin);
            let mut from = 0.0;
            for hit in hits.iter().map(Some).chain([None]) {
                let to = hit.map_or(LENGTH, |hit| hit.distance());
                let between = origin + ray.direction() * f32::midpoint(from, to);
                assert!(
                    to - from < 1e-2 || posed.contains(between) == is_inside,
                    "{solid:?}: {hits:?}"
                );
                if let Some(hit) = hit {
                    let rise = hit.normal().to_vec3().dot(ray.direction().to_vec3());
                    assert!(rise.abs() < 0.05 || (rise > 0.0) == is_inside, "{solid:?}: {hits:?}");
                }
                (from, is_inside) = (to, !is_inside);
            }
            crossings += hits.len();
        }
        assert!(crossings > 5, "{solid:?} has {crossings}");
    }
    Ok(())
}

#[test]
fn crossings_part_inside_from_outside_in_2d() -> Result<()> {
    let mut solids: Vec<_> = zoo::convex::<Vec2>()?.into_iter().map(|(shape, _)| shape).collect();
    solids.push(zoo::cup()?);
    crossings_part_inside_from_outside(&solids)
}

#[test]
fn crossings_part_inside_from_outside_in_3d() -> Result<()> {
    let (vertices, triangles) = lumpy_ball(12);
    let mut solids: Vec<_> = zoo::convex_3d()?.into_iter().map(|(shape, _)| shape).collect();
    let beads = solids.iter().filter(|it| !matches!(it.kind(), ShapeKind::HalfSpace { .. }));
    let beads = beads.zip(-4..).map(|(shape, place)| (shape.clone(), Vec3::Z * 0.4 * place as f32));
    solids.push(Shape3::compound(beads)?);
    solids.push(Shape3::solid_mesh(&vertices, &triangles)?);
    solids.push(Shape3::voxels(&[ivec3(0, 0, 0), ivec3(-1, 0, 0), ivec3(-1, -2, -1)], 0.5)?);
    let field = Shape3::height_field(&[[0.0, 0.3, 0.1], [0.2, -0.1, 0.4]], Vec2::splat(0.5))?;
    solids.push(field.with_ground_depth(2.0 * LENGTH)?);
    crossings_part_inside_from_outside(&solids)
}

#[test]
fn an_edge_counts_once_and_a_ray_from_the_surface_hits_at_once() -> Result<()> {
    let cube = Shape3::cuboid(Vec3::ONE)?;
    let mesh = cube.triangle_mesh(3)?;
    let solid = Shape3::solid_mesh(mesh.vertices(), mesh.triangles())?;
    for shape in [cube, solid, Shape3::mesh(mesh.vertices(), mesh.triangles())?] {
        let distances = |origin: Vec3, direction: Vec3| -> Result<Vec<f32>> {
            let hits = shape.at(Vec3::ZERO)?.ray_crossings(&Ray::new(origin, direction, 9.0)?);
            Ok(hits.iter().map(|hit| hit.distance()).collect())
        };
        assert_eq!(distances(Vec3::X * -3.0, Vec3::X)?, [2.0, 4.0], "{shape:?}");
        assert_eq!(distances(Vec3::ZERO, Vec3::ONE)?, [3_f32.sqrt()], "{shape:?}");
        assert_eq!(distances(vec3(-1.0, 0.2, 0.3), Vec3::X)?, [0.0, 2.0], "{shape:?}");
        assert_eq!(distances(vec3(1.0, 0.2, 0.3), Vec3::X)?, [0.0], "{shape:?}");
    }
    Ok(())
}
