//! An edited shape answers as one that is made anew, and its clones as they did.

use std::collections::HashSet;

use fastrand::Rng;
use jostle::glam::{IVec3, UVec2, Vec2, Vec3, ivec2, uvec2, vec3};
use jostle::{Backend, Body, Detail, Ray, Shape, Shape2, Shape3, World3};

use crate::levels::{assert_alike, rough_rows, scattered_cells};
use crate::samples::*;

/// Each edited shape beside one that was made anew at that time.
fn assert_versions_alike<V: Space>(rng: &mut Rng, versions: &[[Shape<V>; 2]]) {
    for shapes in versions {
        let [edited, fresh] = shapes.each_ref().map(|shape| shape.at(V::default()).unwrap().aabb());
        assert_eq!(edited, fresh);
        assert_alike(rng, shapes.each_ref(), 30, |_, _, ours, theirs| ours == theirs);
    }
}

#[test]
fn patches_of_heights_make_the_field_that_has_them() {
    let (rng, scale) = (&mut Rng::with_seed(80), vec3(-1.0, 2.0, 1.0));
    for size in [[33, 18], [275, 6]] {
        let make = |rows: &Vec<_>| {
            let field = Shape3::height_field::<Option<f32>>(rows, Vec2::splat(0.5)).unwrap();
            field.with_ground_depth(1.0).unwrap().scaled(scale).unwrap()
        };
        let mut rows = rough_rows(rng, size, 0.02);
        let (mut field, mut versions) = (make(&rows), Vec::new());
        for _ in 0..12 {
            let [i, j] = size.map(|count| rng.usize(..count));
            let sides = [rng.usize(1..=size[0] - i), rng.usize(1..=size[1] - j)];
            let patch = rough_rows(rng, sides, 0.1);
            field.set_heights(uvec2(i as u32, j as u32), &patch).unwrap();
            rows[j..]
                .iter_mut()
                .zip(&patch)
                .for_each(|(row, new)| row[i..][..sides[0]].copy_from_slice(new));
            versions.push([field.clone(), make(&rows)]);
        }
        for (i, j) in (0..size[0] + 40).flat_map(|i| (0..size[1] + 40).map(move |j| (i, j))) {
            assert_eq!(
                field.height(uvec2(i as u32, j as u32)),
                rows.get(j).and_then(|row| *row.get(i)?)
            );
        }
        assert_versions_alike(rng, &versions);
    }
}

#[test]
fn changed_voxels_make_the_grid_that_has_them() {
    let rng = &mut Rng::with_seed(81);
    let mut cells = HashSet::from([IVec3::ZERO]);
    let (mut grid, mut versions) = (Shape3::voxels(&[IVec3::ZERO], 0.5).unwrap(), Vec::new());
    for round in 0..20 {
        let mut old: Vec<_> = cells.iter().copied().collect();
        old.sort_by_key(IVec3::to_array);
        let gone = old.into_iter().filter(|_| rng.u8(..4) <= round % 4).map(|cell| (cell, false));
        let mut changes: Vec<_> = gone.collect();
        changes.extend(scattered_cells::<Vec3>(rng, 60, 9).into_iter().map(|cell| (cell, true)));
        changes.push((changes[changes.len() - 1].0, false));
        grid.set_voxels(changes.iter().copied()).unwrap();
        for &(cell, is_solid) in &changes {
            _ = if is_solid { cells.insert(cell) } else { cells.remove(&cell) };
        }
        assert!(changes.iter().all(|(cell, _)| grid.has_voxel(*cell) == cells.contains(cell)));
        versions.push([grid.clone(), Shape3::voxels(&Vec::from_iter(cells.clone()), 0.5).unwrap()]);
    }
    assert_versions_alike(rng, &versions);
}

#[test]
fn an_emptied_grid_touches_nothing() {
    let mut grid = Shape3::voxels(&[IVec3::ZERO], 1.0).unwrap();
    grid.set_voxels([(IVec3::ZERO, false)]).unwrap();
    let (holes, ball) =
        (Shape3::height_field(&[[None; 2]; 2], Vec2::ONE).unwrap(), Shape3::sphere(1.0).unwrap());
    for empty in [grid, holes] {
        let empty = Shape3::compound([(empty, Vec3::ZERO)]).unwrap();
        let empty =
            empty.at(pose(wide(Vec3::ZERO), turn::<Vec3>(&mut Rng::with_seed(1), 3.0))).unwrap();
        let ball = ball.at(Vec3::ZERO).unwrap();
        assert!(
            empty.aabb().is_some() && !empty.overlaps(&ball) && empty.contact(&ball, 9.0).is_none()
        );
        assert_eq!(empty.distance(&ball).distance(), f32::INFINITY);
        assert_eq!(empty.cast_ray(&Ray::between(Vec3::ONE, -Vec3::ONE).unwrap()), None);
        assert_eq!(ball.cast_shape(Vec3::ONE, &empty).unwrap(), None);
    }
}

#[test]
fn moved_vertices_make_the_mesh_and_the_polyline_that_have_them() {
    let rng = &mut Rng::with_seed(82);
    let mut points: Vec<Vec3> =
        (0..300).map(|k| vec3((k % 20) as f32, rng.f32(), (k / 20) as f32)).collect();
    let triangles: Vec<_> = (0..279).filter(|k| k % 20 < 19).map(|k| [k, k + 20, k + 1]).collect();
    let mesh =
        |points: &[Vec3]| Shape3::mesh(points, &triangles).unwrap().scaled(-Vec3::ONE).unwrap();
    let flat = |points: &[Vec3]| points.iter().map(|point| point.truncate()).collect::<Vec<_>>();
    let line = |points: &[Vec3]| Shape2::polyline(&flat(points), true).unwrap();
    let (mut shapes, mut meshes, mut lines) =
        ((mesh(&points), line(&points)), Vec::new(), Vec::new());
    for _ in 0..5 {
        points.iter_mut().for_each(|point| *point += narrow::<Vec3>(vector::<Vec3>(rng)) + 2.0);
        shapes.0.set_vertices(&points).unwrap();
        shapes.1.set_vertices(&flat(&points)).unwrap();
        meshes.push([shapes.0.clone(), mesh(&points)]);
        lines.push([shapes.1.clone(), line(&points)]);
    }
    assert_versions_alike(rng, &meshes);
    assert_versions_alike(rng, &lines);
}

#[test]
fn a_step_in_flight_keeps_the_old_ground_and_the_next_has_the_new() -> jostle::Result<()> {
    let mut field = Shape3::height_field(&[[0.0; 9]; 9], Vec2::ONE)?;
    let mut world = World3::new(Backend::cpu())?;
    world.set_detail(Detail::Manifolds);
    let ground = world.insert(Body::new(&field).with_static(true))?;
    world.insert(Body::new(&Shape3::sphere(0.5)?).at(vec3(4.25, -1.0, 4.5)))?;
    let depths =
        |step: &jostle::Step3| step.contacts().map(|(_, it)| -it.distance()).collect::<Vec<_>>();
    let mut before = vec![1.5];
    for (height, after) in [(-2.0, vec![]), (3.0, vec![4.5])] {
        let pending = world.begin_step()?;
        field.set_heights(UVec2::ZERO, &[[height; 9]; 9])?;
        world.set_shape(ground, &field)?;
        assert_eq!(depths(world.finish_step(pending)?), before);
        assert_eq!(depths(world.step()?), after);
        before = after;
    }
    Ok(())
}

#[test]
fn a_bad_edit_is_refused_by_name_and_changes_nothing() {
    let mut field = Shape3::height_field(&[[0.0; 3]; 3], Vec2::ONE).unwrap();
    let mut grid = Shape2::voxels(&[ivec2(0, 0)], 1.0).unwrap();
    let mut line = Shape2::polyline(&[Vec2::X, Vec2::Y], false).unwrap();
    for (result, cause) in [
        (field.set_heights(uvec2(2, 0), &[[1.0; 2]]), "first is [2, 0]"),
        (field.set_heights(UVec2::MAX, &[[1.0]]), "first is [4294967295,"),
        (
            field.set_heights(UVec2::ZERO, &[[1.0, f32::INFINITY]]),
            "heights is inf in row 0, column 1",
        ),
        (field.with_ground_depth(-1.0).map(drop), "depth is -1"),
        (field.set_vertices(&[]), "shape is not a mesh"),
        (
            grid.set_voxels([(ivec2(0, 0), false), (ivec2(1 << 21, 0), true)]),
            "cells is [2097152, 0]",
        ),
        (line.set_voxels([]), "shape is not a grid of voxels"),
        (line.set_vertices(&[Vec2::X]), "vertices is 1 long"),
        (line.set_vertices(&[Vec2::X, Vec2::NAN]), "vertices is [NaN, NaN]"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(field.height(UVec2::ZERO) == Some(0.0) && grid.has_voxel(ivec2(0, 0)));
}
