//! The inside of a solid mesh, and the ground of a height field.

use fastrand::Rng;
use jostle::glam::{DVec3, IVec3, Vec2, Vec3, vec2, vec3};
use jostle::{CastOptions, Ray, Shape3};

use crate::floors::{box_triangles, unwelded};
use crate::levels::{rough_rows, scattered_cells};
use crate::samples::*;

/// The faces of unit cells that no other cell covers.
fn skin(cells: &[IVec3]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let outer = |&cell: &IVec3| {
        box_triangles(cell.as_dvec3(), cell.as_dvec3() + 1.0)
            .filter(move |&[a, b, c]| !cells.contains(&(cell + (b - a).cross(c - a).as_ivec3())))
    };
    unwelded(cells.iter().flat_map(outer))
}

#[test]
fn a_solid_mesh_has_the_inside_and_the_signed_distance_of_the_cells_that_it_wraps() {
    let rng = &mut Rng::with_seed(70);
    for round in 0..8 {
        let cells = scattered_cells::<Vec3>(rng, 250, 5);
        let (vertices, mut triangles) = skin(&cells);
        triangles.iter_mut().filter(|_| round % 2 == 1).for_each(|corners| corners.reverse());
        let scale = [Vec3::ONE, vec3(1.0, -0.0625, 2.0)][round / 2 % 2];
        let [solid, surface, grid] = [
            Shape3::solid_mesh(&vertices, &triangles),
            Shape3::mesh(&vertices, &triangles),
            Shape3::voxels(&cells, 1.0),
        ]
        .map(|shape| shape.unwrap().scaled(scale).unwrap());
        let solid =
            if round < 4 { solid } else { Shape3::compound([(solid, Vec3::ZERO)]).unwrap() };
        let [solid, surface, grid] =
            [&solid, &surface, &grid].map(|shape| shape.at(Vec3::ZERO).unwrap());
        for trial in 0..300 {
            // Rays from points of a lattice pass through edges and vertices.
            let offset = vector::<Vec3>(rng).as_vec3() * 1.5;
            let offset =
                if trial % 2 == 0 { (offset * 2.0).round().with_z(offset.z) / 2.0 } else { offset };
            let point = (cells[rng.usize(..cells.len())].as_vec3() + offset) * scale;
            let (is_inside, case) = (grid.contains(point), format!("{round}.{trial} at {point}"));
            assert_eq!(solid.contains(point), is_inside, "{case}");
            if trial % 2 == 0 {
                continue;
            }
            let radius = [0.0, 0.3][rng.usize(..2)];
            let (dot, ball) = (Shape3::sphere(0.0).unwrap(), Shape3::sphere(radius).unwrap());
            let gap = surface.distance(&dot.at(point).unwrap()).distance();
            let contact = solid.contact(&ball.at(point).unwrap(), f32::INFINITY).unwrap();
            let wanted = if is_inside { -gap } else { gap } - radius;
            assert!(
                (contact.distance() - wanted).abs() < 1e-4,
                "{case}: {contact:?}, not {wanted}"
            );

            let ray = Ray::new(point, vector::<Vec3>(rng).as_vec3(), 99.0).unwrap();
            let chest = Shape3::cuboid(Vec3::splat(0.01 + radius)).unwrap();
            let chest = chest.at(pose(wide(point), turn::<Vec3>(rng, 3.0))).unwrap();
            assert_eq!(chest.overlaps(&solid), chest.overlaps(&grid), "{case}");
            assert_eq!(chest.contact(&solid, 0.0).is_some(), chest.overlaps(&grid), "{case}");
            let [ours, theirs] = [solid, grid].map(|shape| {
                let cast = chest.cast_shape(ray.direction() * 3.0, &shape).unwrap();
                let hits = [shape.cast_ray(&ray), shape.ray_exit(&ray), cast];
                Vec3::from(hits.map(|hit| hit.map_or(-1.0, |hit| hit.distance())))
                    .extend(chest.distance(&shape).distance())
            });
            assert!(ours.abs_diff_eq(theirs, 1e-3), "{case}: {ours}, not {theirs}");
        }
    }
}

#[test]
fn any_shape_that_is_wholly_in_a_solid_overlaps_it() {
    let (vertices, triangles) = unwelded(box_triangles(DVec3::splat(-9.0), DVec3::splat(9.0)));
    let rock = Shape3::solid_mesh(&vertices, &triangles).unwrap();
    let (pebble, ball) = (rock.scaled(Vec3::splat(0.1)).unwrap(), Shape3::sphere(1.0).unwrap());
    let pair = Shape3::compound([(ball.clone(), Vec3::X * 40.0), (ball, Vec3::ZERO)]).unwrap();
    for shape in [pebble, pair, Shape3::voxels(&[IVec3::ZERO], 1.0).unwrap()] {
        let (rock, shape) = (rock.at(Vec3::ZERO).unwrap(), shape.at(Vec3::Y * 5.0).unwrap());
        let wanted = shape.aabb().unwrap().min().y - 9.0;
        for (a, b, normal) in [(rock, shape, Vec3::Y), (shape, rock, -Vec3::Y)] {
            let contact = a.contact(&b, 0.0).unwrap();
            assert!(
                (contact.distance() - wanted).abs() < 1e-5
                    && contact.normal().distance(normal) < 1e-6,
                "{contact:?}"
            );
            assert!(
                a.overlaps(&b)
                    && a.distance(&b).distance() == 0.0
                    && !a.touching_parts(&b, 0.0).is_empty()
            );
            assert_eq!(a.cast_shape(Vec3::X, &b).unwrap().unwrap().normal(), -contact.normal());
        }
    }
}

#[test]
fn a_body_that_has_sunk_any_way_into_a_height_field_is_pushed_up_and_out() {
    let rng = &mut Rng::with_seed(71);
    let field = Shape3::height_field(&rough_rows(rng, [40, 40], 0.0), Vec2::splat(0.7)).unwrap();
    let (field, mut manifolds) = (field.at(Vec3::ZERO).unwrap(), Vec::new());
    for trial in 0..1000 {
        let kind =
            [Kind::Sphere, Kind::Cuboid, Kind::Capsule, Kind::Hull, Kind::Cylinder][trial % 5];
        let shape = Sample::<Vec3>::new(rng, kind, 1.0, Style::Loose).shape;
        let above = vec3(9.0 + rng.f32() * 9.0, 9.0, 9.0 + rng.f32() * 9.0);
        let surface = field.cast_ray(&Ray::new(above, -Vec3::Y, 99.0).unwrap()).unwrap().point();
        let (mut place, turn) = (
            wide(surface) - DVec3::Y * (1.0 + 3.0 * rng.f64()).powi(2) / 3.0 + DVec3::Y / 3.0,
            turn::<Vec3>(rng, 3.0),
        );
        let at = |place: DVec3| shape.at(pose(place, turn)).unwrap();
        let case = format!("{trial}: {shape:?} at {place}");
        assert!(field.contains(narrow(place)), "{case}");
        manifolds.clear();
        field.manifolds(&at(place), 0.0, &mut manifolds);
        assert!(
            manifolds.iter().all(|manifold| manifold.normal().y > 0.0),
            "{case}: {manifolds:?}"
        );
        assert!(kind == Kind::Hull || !manifolds.is_empty(), "{case}");
        for _ in 0..8 {
            let Some(contact) = field.contact(&at(place), 0.0) else { break };
            place += wide(contact.normal()) * f64::from(0.01 - contact.distance());
        }
        let is_clear = at(place)
            .cast_shape(Vec3::Y * -9.0, &field)
            .unwrap()
            .is_some_and(|hit| hit.distance() > 0.0);
        assert!(is_clear, "{case} ends at {place}");
    }
}

#[test]
fn the_ground_has_a_depth_and_holes() {
    let mut rows = [[Some(0.0); 9]; 9];
    rows[2][2] = None;
    let (field, ball) =
        (Shape3::height_field(&rows, vec2(1.0, 2.0)).unwrap(), Shape3::sphere(0.5).unwrap());
    let depth = |field: &Shape3, place| {
        field
            .at(Vec3::ZERO)
            .unwrap()
            .contact(&ball.at(place).unwrap(), 0.1)
            .map(|contact| -contact.distance())
    };
    let (thin, ceiling) =
        (field.with_ground_depth(2.0).unwrap(), field.scaled(vec3(1.0, -1.0, 1.0)).unwrap());
    assert_eq!([-15.0, -17.0].map(|y| depth(&field, vec3(6.0, y, 9.0))), [Some(15.5), None]);
    assert_eq!([-1.0, -3.0].map(|y| depth(&thin, vec3(6.0, y, 9.0))), [Some(1.5), None]);
    assert_eq!([3.0, -3.0].map(|y| depth(&ceiling, vec3(6.0, y, 9.0))), [Some(3.5), None]);
    assert_eq!([0.0, -3.0].map(|y| depth(&field, vec3(2.0, y, 4.0))), [None; 2]);

    let (field, sunk) = (field.at(Vec3::ZERO).unwrap(), vec3(6.0, -3.0, 9.5));
    let ray = Ray::new(sunk, Vec3::Y, 9.0).unwrap();
    let hits = [field.cast_ray(&ray), field.ray_exit(&ray)]
        .map(|hit| hit.map(|hit| (hit.distance(), hit.normal())));
    assert_eq!(hits, [Some((0.0, Vec3::Y)), Some((3.0, Vec3::Y))]);
    let slides = |motion| {
        let options = CastOptions::default().with_sliding(true);
        ball.at(sunk).unwrap().cast_shape_with(motion, &field, options).unwrap().is_none()
    };
    assert_eq!([Vec3::Y * 9.0, Vec3::X, -Vec3::Y].map(slides), [true, true, false]);
}

#[test]
fn the_signed_distance_follows_the_inside_where_a_mesh_is_wound_the_wrong_way() {
    let cube = Shape3::cuboid(Vec3::ONE).unwrap().triangle_mesh(3).unwrap();
    let (mut vertices, mut triangles) = (cube.vertices().to_vec(), cube.triangles().to_vec());
    let first = vertices.len() as u32;
    vertices.extend(cube.vertices().iter().map(|vertex| vertex * 0.5 + Vec3::X * 3.0));
    triangles.extend(cube.triangles().iter().map(|&[a, b, c]| [a, c, b].map(|k| first + k)));
    let solid = Shape3::solid_mesh(&vertices, &triangles).unwrap();
    for (radius, height) in [(0.0, 0.125), (0.25, 0.125), (0.0, -0.125), (0.25, -0.125)] {
        let ball = Shape3::sphere(radius).unwrap();
        let ball = ball.at(Vec3::new(3.1, 0.5 + height, 0.2)).unwrap();
        let contact = solid.at(Vec3::ZERO).unwrap().contact(&ball, 0.5).unwrap();
        assert_eq!((contact.distance(), contact.normal()), (height - radius, Vec3::Y));
    }
}
