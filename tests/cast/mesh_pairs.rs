//! Two meshes, against every pair of their triangles.

use std::f32::consts::{PI, TAU};

use jostle::glam::{Vec3, vec3};
use jostle::{Pose3, Result, Shape3};

use crate::chance::Chance;

/// A closed, concave mesh that faces outward, with a radius of about 1.
pub fn lumpy_ball(rings: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let vertex = |index: u32| {
        let (ring, step) = (index / rings, index % rings);
        let (lean, turn) = (PI * ring as f32 / rings as f32, TAU * step as f32 / rings as f32);
        let out = if ring % rings == 0 { 0.0 } else { lean.sin() };
        let way = vec3(out * turn.cos(), lean.cos(), out * turn.sin());
        way * (1.0 + 0.3 * (5.0 * way.x).sin() * (4.0 * way.y + way.z).cos())
    };
    let quad = |index: u32| {
        let next = index - index % rings + (index + 1) % rings;
        [[index, next, index + rings], [next, next + rings, index + rings]]
    };
    ((0..rings * (rings + 1)).map(vertex).collect(), (0..rings * rings).flat_map(quad).collect())
}

#[test]
fn overlaps_and_distances_are_those_of_the_triangles() -> Result<()> {
    let (vertices, triangles) = lumpy_ball(9);
    let mut chance = Chance::new(2);
    let mut overlaps = 0;
    for unit in [1e-12, 1.0, 1e15] {
        let scale = vec3(-1.0, 0.5, 2.0) * unit;
        let mesh = Shape3::mesh(&vertices, &triangles)?.scaled(scale)?;
        let hull = |it: &[u32; 3]| Shape3::convex_hull(&it.map(|k| vertices[k as usize] * scale));
        let hulls = triangles.iter().map(|it| Ok((hull(it)?, Vec3::ZERO)));
        let soup = Shape3::compound(hulls.collect::<Result<Vec<_>>>()?)?;
        for _ in 0..60 {
            let poses: [Pose3; 2] = [chance.pose(1.8 * unit), chance.pose(1.8 * unit)];
            let (a, b) = (mesh.at(poses[0])?, mesh.at(poses[1])?);
            let (soup_a, soup_b) = (soup.at(poses[0])?, soup.at(poses[1])?);
            let expected = soup_a.distance(&soup_b).distance();
            assert!((a.distance(&b).distance() - expected).abs() <= 1e-5 * unit);
            assert_eq!(a.overlaps(&b), expected == 0.0);
            let margin = 0.1 * unit;
            assert_eq!(a.touching_parts(&b, margin), soup_a.touching_parts(&soup_b, margin));
            overlaps += usize::from(expected == 0.0);
        }
    }
    assert!((40..140).contains(&overlaps), "{overlaps} overlap");
    Ok(())
}

#[test]
fn any_piece_of_a_mesh_that_is_inside_a_solid_overlaps_it() -> Result<()> {
    let (vertices, triangles) = lumpy_ball(8);
    let solid = Shape3::solid_mesh_if_closed(&vertices, &triangles)?.unwrap();
    let grain = Shape3::mesh(&vertices, &triangles)?.scaled(Vec3::splat(0.1))?;
    let grains = Shape3::compound([0.0, 4.0, 8.0].map(|x| (grain.clone(), Vec3::X * x)))?;
    let pieces = grains.triangle_mesh(3)?;
    let pieces = Shape3::mesh(pieces.vertices(), pieces.triangles())?;
    for outer in [solid.clone(), Shape3::compound([(solid, Vec3::ZERO)])?] {
        for inner in [&grains, &pieces] {
            for step in 0..5 {
                let (a, b) = (outer.at(Vec3::X * 2.0 * step as f32)?, inner.at(Vec3::ZERO)?);
                let is_inside = step % 2 == 0;
                assert_eq!([a.overlaps(&b), b.overlaps(&a)], [is_inside; 2]);
                assert_eq!(a.distance(&b).distance() == 0.0, is_inside);
            }
        }
    }
    Ok(())
}
