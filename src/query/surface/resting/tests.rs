//! Holds the kernels to the general code, on bodies that have been let down onto rough ground.

use fastrand::Rng;
use glam::{DVec3, Quat, Vec2, Vec3};

use super::super::touches::Wanted;
use super::super::{ManifoldRequest, Merging, SurfaceContact};
use super::Request;
use crate::math::Pose3;
use crate::query::parts::Part;
use crate::shape::Shape3;

const MARGIN: f64 = 0.02;
const SAMPLES: u32 = 12;
const CELL: f32 = 0.5;

/// A two-sided mesh and a height field with the same random heights.
fn grounds(rng: &mut Rng, roughness: f32) -> [Shape3; 2] {
    let mut row = |_| (0..SAMPLES).map(|_| rng.f32() * roughness).collect::<Vec<_>>();
    let rows: Vec<_> = (0..SAMPLES).map(&mut row).collect();
    let field = Shape3::height_field(&rows, Vec2::splat(CELL)).unwrap();
    let place = |k: u32| {
        let (x, z) = (k % SAMPLES, k / SAMPLES);
        Vec3::new(x as f32 * CELL, rows[z as usize][x as usize], z as f32 * CELL)
    };
    let vertices: Vec<_> = (0..SAMPLES * SAMPLES).map(place).collect();
    let cells = (0..SAMPLES * (SAMPLES - 1)).filter(|k| k % SAMPLES != SAMPLES - 1);
    let halves = |a: u32| [[a, a + SAMPLES + 1, a + 1], [a, a + SAMPLES, a + SAMPLES + 1]];
    [Shape3::mesh(&vertices, &cells.flat_map(halves).collect::<Vec<_>>()).unwrap(), field]
}

/// Lying, standing or at any rotation, and from 3 cm deep to 1 cm above the ground.
fn let_down(rng: &mut Rng, ground: &Shape3, body: &Shape3) -> Pose3 {
    let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    let place = vector() + 2.5;
    let tilt = vector();
    let turn = vector().x * 3.0;
    let tilt = Quat::from_scaled_axis(tilt * [0.0, 0.03, 0.1, 3.0][rng.usize(..4)]);
    let lying = Quat::from_rotation_z([std::f32::consts::FRAC_PI_2, 0.0][rng.usize(..3) / 2]);
    let start = Pose3::new(place.with_y(2.0), tilt * Quat::from_rotation_y(turn) * lying);
    let hit =
        body.at(start).unwrap().cast_shape(Vec3::NEG_Y * 3.0, &ground.at(Vec3::ZERO).unwrap());
    let fall = hit.unwrap().unwrap().distance() + rng.f32() * 0.04 - 0.01;
    start.with_position(start.position() - Vec3::Y * fall)
}

/// The manifolds of the kernels, unless they are undecided, and those of the general code.
fn by_kernels_and_general_code(
    pair: [Part; 2],
    merging: Merging,
) -> Option<[Vec<SurfaceContact>; 2]> {
    let shapes = [&pair[..1], &pair[1..]];
    let mut ours = Vec::new();
    let emit: &mut dyn FnMut(&SurfaceContact) = &mut |manifold| ours.push(*manifold);
    let manifolds = Some((merging, emit));
    super::find(shapes, MARGIN, Request { emit_deepest: &mut |_| (), manifolds }).ok()?;
    let request = ManifoldRequest { merging, emit_contact: &mut |_| () };
    Some([ours, super::super::find(shapes, MARGIN, Wanted::All, Some(request))])
}

/// How much deeper than by the `others` a point of `manifolds` is, with the body tilted by a few small turns.
fn unmatched_depth(manifolds: &[SurfaceContact], others: &[SurfaceContact]) -> f64 {
    let turns = [DVec3::ZERO, DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].map(|it| it * 0.02);
    let least = |manifolds: &[SurfaceContact], turn: DVec3| {
        let distances = manifolds.iter().flat_map(|manifold| {
            let normal = manifold.nearest.normal;
            manifold.points.iter().map(move |it| it.distance + turn.cross(it.on_a).dot(normal))
        });
        distances.fold(0.0, f64::min)
    };
    turns.into_iter().map(|turn| least(others, turn) - least(manifolds, turn)).fold(0.0, f64::max)
}

#[test]
fn the_kernels_decide_most_poses_of_rest_as_the_general_code_does() {
    let rng = &mut Rng::with_seed(1);
    let half = Vec3::new(0.3, 0.25, 0.4);
    let bodies = [Shape3::sphere(0.4), Shape3::capsule(0.25, 0.35), Shape3::cuboid(half)];
    for (roughness, body) in
        [0.0, 0.02, 0.15].into_iter().flat_map(|r| bodies.iter().map(move |b| (r, b)))
    {
        let body = body.as_ref().unwrap();
        for ground in grounds(rng, roughness) {
            const TRIALS: usize = 400;
            let mut undecided = 0;
            let mut differing = 0;
            for trial in 0..TRIALS {
                let posed = [ground.at(Vec3::ZERO), body.at(let_down(rng, &ground, body))]
                    .map(Result::unwrap);
                let mut pair =
                    posed.map(|it| Part::whole(it.geometry(), &it.frame(posed[1].position())));
                pair.rotate_left(trial % 2);
                let merging = [Merging::ByPart, Merging::ByNormal][trial / 2 % 2];
                let Some([ours, general]) = by_kernels_and_general_code(pair, merging) else {
                    undecided += 1;
                    continue;
                };
                let difference =
                    unmatched_depth(&ours, &general).max(unmatched_depth(&general, &ours));
                let [our_depth, general_depth] = [&ours, &general].map(|manifolds| {
                    manifolds.iter().map(|it| it.nearest.distance).fold(MARGIN, f64::min)
                });
                differing +=
                    usize::from(difference > 1e-3 || (our_depth - general_depth).abs() > 1e-4);
                assert_eq!(ours.is_empty(), general.is_empty());
            }
            // On rough ground, merged patches are not flat, and the two may choose different points.
            let max_differing = if roughness == 0.0 { 0 } else { TRIALS / 50 };
            let name =
                format!("{body:?} on {roughness}: {undecided} undecided, {differing} differ");
            assert!(10 * undecided < TRIALS && differing <= max_differing, "{name}");
        }
    }
}
