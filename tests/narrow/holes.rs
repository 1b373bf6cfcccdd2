//! The inside of a solid mesh that has cracks, holes, overlaps or triangles that run the wrong way.

use std::f64::consts::TAU;

use fastrand::Rng;
use jostle::glam::{Vec3, vec3};
use jostle::{Pose3, Shape3};

use crate::models::{Model, signed_distance, volume};
use crate::samples::*;

/// By the definition.
fn winding_number(model: &Model, point: Vec3) -> f64 {
    let half_angle = |corners: [Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| wide(corner - point).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    model.corners().map(half_angle).sum::<f64>() / TAU
}

fn cube() -> Model {
    Model::of(&Shape3::cuboid(Vec3::ONE).unwrap())
}

#[test]
fn a_seam_that_only_rounding_opens_is_welded() {
    let ring = Model::ring();
    assert_ne!(ring.vertices[0], ring.vertices[20 * 9]);
    let solid = ring.shape(Shape3::solid_mesh);
    let welded = Model::of(&solid);
    assert_eq!(welded.vertices[0], welded.vertices[20 * 9]);
    // An octagon, swept around a polygon of twenty sides.
    let wanted = 8f32.sqrt() * 0.09 * 20.0 * (TAU as f32 / 20.0).sin();
    assert_close(volume(&solid), wanted, 1e-5);
}

#[test]
fn triangles_that_run_the_wrong_way_are_turned() {
    let rng = &mut Rng::with_seed(1);
    let wanted = Model::cup().shape(Shape3::solid_mesh);
    for share in [0.1, 0.5, 0.9] {
        let mut cup = Model::cup();
        cup.triangles.iter_mut().filter(|_| rng.f32() < share).for_each(|it| it.reverse());
        let solid = cup.shape(Shape3::solid_mesh);
        assert_close(volume(&solid), volume(&wanted), 1e-5);
        for point in (0..100).map(|_| vector::<Vec3>(rng).as_vec3() + Vec3::Y) {
            assert_close(signed_distance(&solid, point), signed_distance(&wanted, point), 1e-5);
        }
    }
}

#[test]
fn a_mesh_with_holes_has_inside_it_what_it_winds_around() {
    let rng = &mut Rng::with_seed(2);
    for round in 0..4 {
        let mut model = [Model::ring(), Model::cup().moved(|it| it - Vec3::Y)][round % 2].clone();
        model.triangles.retain(|_| rng.f32() > 0.08);
        let mut given = model.clone();
        given.triangles.iter_mut().filter(|_| round >= 2).for_each(|it| it.reverse());
        let (solid, surface) = (given.shape(Shape3::solid_mesh), given.shape(Shape3::mesh));
        let mut inside = 0;
        for point in (0..500).map(|_| vector::<Vec3>(rng).as_vec3() * 1.2) {
            let winding = winding_number(&model, point);
            if (winding - 0.5).abs() < 0.05 {
                continue;
            }
            let (found, gap) = (signed_distance(&solid, point), signed_distance(&surface, point));
            assert_eq!(solid.at(Vec3::ZERO).unwrap().contains(point), winding > 0.5, "{point}");
            assert_close(found, if winding > 0.5 { -gap } else { gap }, 1e-5);
            inside += usize::from(winding > 0.5);
        }
        assert!(inside > 20);
    }
}

#[test]
fn a_box_with_no_lid_has_the_mass_of_the_whole_box() {
    let rng = &mut Rng::with_seed(3);
    let mut open = cube();
    let vertices = open.vertices.clone();
    open.triangles.retain(|it| it.iter().any(|&vertex| vertices[vertex as usize].y < 0.0));
    for most in [0.0, 3.0, 3.0] {
        let (turn, shift) = (turn::<Vec3>(rng, most).as_quat(), vec3(5.0, 900.0, -2.0));
        let solid = open.moved(|it| turn * it + shift).shape(Shape3::solid_mesh);
        let mass = solid.mass_properties().unwrap();
        assert_close(mass.volume(), 8.0, 0.08);
        assert_near(mass.center(), shift, 0.01);
        assert_close(mass.inertia().x_axis.x, 16.0 / 3.0, 0.08);
    }
}

#[test]
fn shells_that_overlap_count_once() {
    let cube = Shape3::cuboid(Vec3::ONE).unwrap();
    let two = Shape3::compound([(cube.clone(), Vec3::ZERO), (cube, Vec3::ONE)]).unwrap();
    assert_close(volume(&Model::of(&two).shape(Shape3::solid_mesh)), 15.0, 0.02);
}

#[test]
fn a_solid_may_come_open_when_its_vertices_move() {
    let (mut vertices, triangles) =
        crate::floors::unwelded(cube().corners().map(|it| it.map(wide)));
    let mut solid = Shape3::solid_mesh(&vertices, &triangles).unwrap();
    vertices[0] *= 1.1;
    solid.set_vertices(&vertices).unwrap();
    assert_close(signed_distance(&solid, Vec3::ZERO), -1.0, 1e-5);
}

#[test]
fn a_mesh_far_from_its_origin_has_the_distances_that_it_has_near_it() {
    let rng = &mut Rng::with_seed(4);
    let on_grid = |point: Vec3| (point * 256.0).round() / 256.0;
    let (shift, scale) = (vec3(30_000.0, 0.0, -20_000.0), vec3(1.0, -2.0, 1.0));
    for first in [0, 3] {
        let mut cup = Model::cup().moved(on_grid);
        cup.triangles.drain(2..2 + first);
        let [near, far] = [cup.clone(), cup.moved(|it| it + shift)]
            .map(|it| it.shape(Shape3::solid_mesh).scaled(scale).unwrap());
        for _ in 0..200 {
            let point = on_grid((vector::<Vec3>(rng).as_vec3() + Vec3::Y) * scale);
            assert_close(signed_distance(&far, point + shift), signed_distance(&near, point), 1e-5);
        }
    }
}

#[test]
fn a_point_has_the_contact_that_a_small_ball_has() {
    let rng = &mut Rng::with_seed(5);
    let solid = Model::ring().shape(Shape3::solid_mesh);
    let [dot, ball] = [0.0, 1e-4].map(|radius| Shape3::sphere(radius).unwrap());
    for _ in 0..300 {
        let pose: Pose3 = pose(vector::<Vec3>(rng) * 0.3, turn::<Vec3>(rng, 3.0));
        let (solid, point) = (solid.at(pose).unwrap(), vector::<Vec3>(rng).as_vec3());
        let (dot, ball) = (dot.at(point).unwrap(), ball.at(point).unwrap());
        assert_eq!(solid.contact(&dot, 0.0).is_some(), solid.overlaps(&dot));
        let (found, wanted) =
            (dot.contact(&solid, 9.0).unwrap(), ball.contact(&solid, 9.0).unwrap());
        assert_close(found.distance(), wanted.distance(), 2e-4);
        assert_near(found.point_b(), wanted.point_b(), 1e-3);
        assert_near(found.normal(), wanted.normal(), 1e-3);
        assert_eq!(solid.contact(&dot, 9.0).unwrap().normal(), -found.normal());
    }
}
