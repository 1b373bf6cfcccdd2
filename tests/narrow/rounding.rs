//! Rounded shapes, judged by the sharp ones that they are made from.

use std::f32::consts::PI;

use fastrand::Rng;
use jostle::glam::{Quat, Vec2, Vec3, vec3};
use jostle::{CastOptions, Pose3, Ray, Shape2, Shape3};

use crate::models::{Model, signed_distance, volume};
use crate::samples::*;

const SHARP: [Kind; 5] = [Kind::Cuboid, Kind::Hull, Kind::ScaledHull, Kind::Aabb, Kind::Cylinder];

fn queries_are_those_of_the_core_less_the_radius<V: Space>() {
    let rng = &mut Rng::with_seed(7);
    let mut manifolds = Vec::new();
    for trial in 0..3000 {
        let (kind, radius) = (SHARP[rng.usize(..V::DIM + 2)], 0.05 + 0.4 * rng.f32());
        let core = Sample::<V>::new(rng, kind, 1.0, Style::Loose).shape;
        let kind = [Kind::Sphere, Kind::Capsule, Kind::Cuboid, Kind::Hull][trial % 4];
        let other = Sample::<V>::new(rng, kind, 1.0, Style::Loose).shape;
        let other = if trial % 3 == 0 { other.rounded(0.1).unwrap() } else { other };
        let round = core.rounded(radius).unwrap();
        let most = [3.0, 0.02, 0.0][trial / 4 % 3];
        let [here, there] =
            [0.0, 2.0].map(|far| pose(vector::<V>(rng) * far, turn::<V>(rng, most)));
        let (sharp, round) = (core.at(here).unwrap(), round.at(here).unwrap());
        let other = other.at(there).unwrap();

        let wanted = sharp.contact(&other, 9.0).unwrap().distance() - radius;
        assert_close(round.contact(&other, 9.0).unwrap().distance(), wanted, 2e-3);
        assert_close(other.distance(&round).distance(), wanted.max(0.0), 2e-3);
        assert!(wanted.abs() < 2e-3 || round.overlaps(&other) == (wanted < 0.0), "{trial}");
        let growth = wide(round.aabb().unwrap().max()) - wide(sharp.aabb().unwrap().max());
        assert_close(growth.y as f32, radius, 1e-4);

        manifolds.clear();
        round.manifolds(&other, wanted.max(0.0) + 0.01, &mut manifolds);
        let points = manifolds[0].points();
        assert_close(points.iter().map(|it| it.distance()).fold(9.0, f32::min), wanted, 2e-3);
        let dot = jostle::Shape::<V>::sphere(0.0).unwrap();
        for point in points.iter().filter(|_| wanted > -0.05) {
            let on_round = round.contact(&dot.at(point.point_a()).unwrap(), 9.0).unwrap();
            assert!(on_round.distance().abs() < 0.01, "{trial}: {point:?}, {on_round:?}");
        }

        let motion = narrow((vector::<V>(rng) * 0.2 - wide(there.position())) * 2.0);
        let skin = CastOptions::default().with_skin(radius);
        let found = other.cast_shape(motion, &round).unwrap();
        if let Some(hit) = other.cast_shape_with(motion, &sharp, skin).unwrap() {
            let is_square = wide(hit.normal()).dot(wide(motion).normalize()) < -0.3;
            assert!(
                !is_square || (found.unwrap().distance() - hit.distance()).abs() < 0.01,
                "{trial}"
            );
        }
    }
}

#[test]
fn a_rounded_shape_is_its_core_grown_by_the_radius() {
    queries_are_those_of_the_core_less_the_radius::<Vec2>();
    queries_are_those_of_the_core_less_the_radius::<Vec3>();
}

#[test]
fn a_rounded_shape_rests_on_its_flat_face_on_any_floor() {
    let tile = Shape3::cuboid(vec3(2.0, 1.0, 2.0)).unwrap();
    let tiles = [-2.0, 2.0].map(|x| (tile.clone(), vec3(x, -1.0, 0.0)));
    let floors = [
        (Shape3::half_space(Vec3::Y).unwrap(), Vec3::ZERO),
        (tile.clone(), -Vec3::Y),
        (tile.scaled(Vec3::splat(0.9)).unwrap().rounded(0.1).unwrap(), -Vec3::Y),
        (Shape3::compound(tiles).unwrap(), Vec3::ZERO),
        (Shape3::height_field(&[[0.0; 21]; 21], Vec2::splat(0.2)).unwrap(), vec3(-2.0, 0.0, -2.0)),
        (Model::of(&tile).shape(Shape3::mesh), -Vec3::Y),
    ];
    let cube = Shape3::cuboid(Vec3::splat(0.4)).unwrap();
    let hull = Shape3::convex_hull(&Model::of(&cube).vertices).unwrap();
    for core in [cube, hull, Shape3::cylinder(0.4, 0.4).unwrap()] {
        let body = core.rounded(0.1).unwrap();
        let body = body.at(Pose3::new(vec3(0.03, 0.49, 0.01), Quat::from_rotation_y(0.3))).unwrap();
        for (floor, place) in &floors {
            let (floor, mut manifolds) = (floor.at(*place).unwrap(), Vec::new());
            floor.merged_manifolds(&body, 0.0, &mut manifolds);
            assert_eq!(manifolds.len(), 1, "{core:?} on {place}: {manifolds:?}");
            assert_near(manifolds[0].normal(), Vec3::Y, 1e-3);
            assert!(manifolds[0].points().len() >= 3, "{manifolds:?}");
            for point in manifolds[0].points() {
                assert_close(point.point_a().y, 0.0, 1e-3);
                assert_close(point.distance(), -0.01, 0.011);
            }
        }
    }
}

#[test]
fn a_ray_meets_a_rounded_corner() {
    let square = Shape2::cuboid(Vec2::ONE).unwrap().rounded(0.25).unwrap().rounded(0.25).unwrap();
    let ray = Ray::new(Vec2::splat(3.0), -Vec2::ONE, 9.0).unwrap();
    let hit = square.at(Vec2::ZERO).unwrap().cast_ray(&ray).unwrap();
    assert_close(hit.distance(), 8f32.sqrt() - 0.5, 1e-4);
}

#[test]
fn a_rounded_shape_has_the_volume_of_steiners_formula_and_can_be_scaled() {
    let brick = Shape3::cuboid(vec3(1.0, 2.0, 3.0)).unwrap();
    let hull = Shape3::convex_hull(&Model::of(&brick).vertices).unwrap();
    let [brick, hull] = [brick, hull].map(|core| core.rounded(0.5).unwrap());
    let wanted = 48.0 + 88.0 * 0.5 + PI * 12.0 * 0.25 + 4.0 / 3.0 * PI * 0.125;
    assert_close(volume(&brick), wanted, 1e-4);
    let [exact, meshed] = [&brick, &hull].map(|it| it.mass_properties().unwrap().inertia());
    assert!(exact.abs_diff_eq(meshed, 0.1), "{exact}, {meshed}");
    for scale in [Vec3::splat(2.0), vec3(-2.0, 1.0, 3.0)] {
        let scaled = brick.scaled(scale).unwrap();
        assert_close(signed_distance(&scaled, Vec3::X * 4.0), 1.0, 2e-3);
        assert_close(signed_distance(&scaled, Vec3::Y * 9.0), 9.0 - 2.5 * scale.y, 2e-3);
    }
}

#[test]
fn only_a_plain_convex_shape_can_be_rounded() {
    let ball = Shape3::sphere(1.0).unwrap();
    assert_eq!(ball.rounded(-1.0).unwrap_err().field(), Some("radius"));
    for shape in [Model::ring().shape(Shape3::mesh), ball.scaled(vec3(1.0, 2.0, 1.0)).unwrap()] {
        assert_eq!(shape.rounded(1.0).unwrap_err().field(), Some("shape"));
    }
}
