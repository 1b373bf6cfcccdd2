//! `mesh` and `heights`: manifolds, shape casts and rays on a terrain of 500,000 triangles.

use anyhow::{Result, bail};
use fastrand::Rng;
use jostle::glam::{Vec2, Vec3, vec2, vec3};
use jostle::{Pose, Pose3};

use super::shapes::{BOX, CAPSULE, Named, SPHERE};
use super::{Peer, Query, Route, SAMPLES, Sample, Task, compare};
use crate::geometry::{Extra3, Geometry};
use crate::harness::{Bench, Run};
use crate::parry::dim3;
use crate::step::layouts;
use crate::terrain::Ground;
use crate::{chance, peers, terrain};

/// A motion from above the ground, in any compass direction.
#[derive(Clone, Copy)]
struct Flight {
    /// How far from the middle of the terrain it may start, along each axis.
    spread: f32,
    height: f32,
    across: f32,
    down: f32,
}

/// Keeps a shape, and any flight but a shallow one, over the terrain.
const ANYWHERE: f32 = terrain::HALF_WIDTH - 11.0;

/// The middle of the height field.
const MIDDLE: Vec3 = vec3(terrain::HALF_WIDTH, 0.0, terrain::HALF_WIDTH);

/// A character's step and fall.
const STRIDE: Flight = Flight { spread: ANYWHERE, height: 1.0, across: 1.0, down: 1.0 };
const STEEP: Flight = Flight { spread: ANYWHERE, height: 10.0, across: 10.0, down: 20.0 };
const RAYS: [(&str, Flight); 3] = [
    ("steep", STEEP),
    // A line of sight.
    ("shallow", Flight { spread: ANYWHERE - 40.0, height: 2.0, across: 50.0, down: 3.0 }),
    // The others mostly wait for memory. The triangles that these meet stay in the caches.
    ("local", Flight { spread: 5.0, ..STEEP }),
];

pub fn cases(bench: &mut Bench) {
    for (group, ground) in [("mesh", Ground::Mesh), ("heights", Ground::HeightField)] {
        let mut case = |name: String, query, shape, flight| {
            bench.case(&format!("{group}/{name}"), |run| ask(run, ground, query, shape, flight));
        };
        for shape in [SPHERE, BOX, CAPSULE] {
            case(format!("manifolds/{}", shape.0), Query::Manifolds, shape, None);
            case(format!("cast/{}", shape.0), Query::Cast, shape, Some(STRIDE));
        }
        for (name, flight) in RAYS {
            case(format!("ray/{name}"), Query::Ray, SPHERE, Some(flight));
        }
    }
}

/// With no flight, the shape rests on the ground.
fn ask(
    run: &mut Run,
    ground: Ground,
    query: Query,
    shape: Named<Vec3>,
    flight: Option<Flight>,
) -> Result<()> {
    let rng = &mut Rng::with_seed(1);
    let (a, middle) = ground.build(terrain::HALF_WIDTH);
    let b = shape.1(rng);
    let peers: &[Peer<Vec3>] = match ground {
        Ground::Mesh => peers::QUERIES_3D,
        Ground::HeightField => &[centred],
    };
    let on_ground = |rng: &mut Rng, half: f32| moved(on_ground(rng, half), middle);
    let samples = match flight {
        Some(Flight { spread, height, across, down }) => (0..SAMPLES)
            .map(|_| {
                let heading = chance::direction::<Vec2>(rng) * across;
                raised(on_ground(rng, spread), height, vec3(heading.x, -down, heading.y))
            })
            .collect(),
        None => {
            let poses = resting(rng, &b, ground)?.into_iter();
            poses.map(|pose| raised(moved(pose, middle), 0.0, Vec3::ZERO)).collect()
        }
    };
    compare(run, &Task { query, a, b, samples }, peers)
}

/// The poses in which rapier's solver leaves bodies that drop all over the terrain, in any order.
fn resting(rng: &mut Rng, shape: &Geometry<Vec3>, ground: Ground) -> Result<Vec<Pose3>> {
    let Geometry::Form(form) = shape else { bail!("only the shapes of the scenes can be dropped") };
    let spacing = 2.0 * ANYWHERE / SAMPLES.isqrt() as f32;
    let setup = layouts::on_terrain(rng, vec![form.clone()], ground, SAMPLES, spacing);
    let settled = setup.settled(dim3::rapier::start)?;
    let mut poses: Vec<_> = settled.into_iter().map(|(_, pose)| pose).collect();
    rng.shuffle(&mut poses);
    Ok(poses)
}

/// parry's routes on a height field, whose origin it puts in the middle.
fn centred(task: &Task<Vec3>) -> Result<Vec<Route>> {
    let (Geometry::Extra(Extra3::HeightField(field)), Geometry::Form(form)) = (&task.a, &task.b)
    else {
        return Ok(Vec::new());
    };
    let samples =
        task.samples.iter().map(|&sample| Sample { b: moved(sample.b, -MIDDLE), ..sample });
    let (a, b) =
        (Geometry::Extra(Extra3::HeightField(field.clone())), Geometry::Form(form.clone()));
    dim3::routes::routes(&Task { query: task.query, a, b, samples: samples.collect() })
}

fn moved(pose: Pose3, by: Vec3) -> Pose3 {
    pose.with_position(pose.position() + by)
}

/// A pose at any rotation, at most `half` from the middle along each axis.
fn on_ground(rng: &mut Rng, half: f32) -> Pose3 {
    let place = vec2(chance::between(rng, -half, half), chance::between(rng, -half, half));
    Pose::new(vec3(place.x, terrain::height(place), place.y), chance::rotation::<Vec3>(rng))
}

fn raised(pose: Pose3, height: f32, motion: Vec3) -> Sample<Vec3> {
    Sample { a: Vec3::ZERO.into(), b: moved(pose, Vec3::Y * height), motion }
}
