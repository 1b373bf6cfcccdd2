//! `narrow` and `manifold`: queries on two convex shapes.

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use jostle::glam::Vec3;
use jostle::{Backend, Body, BodyId, Pair, Pose, Shape, World};
use jostle_scenes::Form;

use super::shapes::{FLATS, HULL, Named, SOLIDS};
use super::{Peer, Query, SAMPLES, Sample, Task, compare};
use crate::geometry::{Dimension, Geometry};
use crate::harness::Bench;
use crate::parry::dim3;
use crate::step::layouts;
use crate::{chance, peers};

/// More than the distance between the origins of any two shapes that touch.
const CLEAR: f32 = 4.0;

pub fn cases(bench: &mut Bench) {
    for (name, query) in [
        ("narrow/overlap", Query::Overlap),
        ("narrow/distance", Query::Distance),
        ("narrow/contact", Query::Contact),
        ("manifold", Query::Manifolds),
    ] {
        pairings(bench, name, query, &SOLIDS, peers::QUERIES_3D);
        pairings(bench, name, query, &FLATS, peers::QUERIES_2D);
    }
    bench.case("manifold/heaped/hull32", |run| {
        let rng = &mut Rng::with_seed(1);
        let Geometry::Form(form) = HULL.1(rng) else { bail!("a hull is a shape of the scenes") };
        let samples = heaped(rng, &form)?;
        let [a, b] = [form.clone(), form].map(Geometry::Form);
        compare(run, &Task { query: Query::Manifolds, a, b, samples }, peers::QUERIES_3D)
    });
}

/// The pairs that touch once rapier's solver has let a heap of one shape settle in a bin.
fn heaped(rng: &mut Rng, form: &Form<Vec3>) -> Result<Vec<Sample<Vec3>>> {
    let shape = form.shape()?;
    let setup = layouts::in_bin(rng, vec![form.clone()], SAMPLES / 2);
    let poses = setup.settled(dim3::rapier::start)?;
    let mut world = World::new(Backend::cpu())?;
    world.set_margin(crate::MARGIN)?;
    for &(_, pose) in &poses {
        world.insert(Body::new(&shape).at(pose))?;
    }
    let pose = |body: BodyId| poses[body.index()].1;
    let sample = |pair: &Pair| Sample { a: pose(pair.a()), b: pose(pair.b()), motion: Vec3::ZERO };
    let mut samples: Vec<_> = world.step()?.overlaps().iter().map(sample).collect();
    ensure!(samples.len() >= SAMPLES, "only {} pairs of the heap touch", samples.len());
    rng.shuffle(&mut samples);
    samples.truncate(SAMPLES);
    Ok(samples)
}

fn pairings<V: Dimension>(
    bench: &mut Bench,
    name: &str,
    query: Query,
    shapes: &[Named<V>],
    peers: &[Peer<V>],
) {
    for (i, first) in shapes.iter().enumerate() {
        for second in &shapes[i..] {
            bench.case(&format!("{name}/{}-{}", first.0, second.0), |run| {
                let rng = &mut Rng::with_seed(1);
                let (a, b) = (first.1(rng), second.1(rng));
                let place = if query == Query::Manifolds { resting } else { scattered };
                let samples = place(rng, &a.shape()?, &b.shape()?)?;
                compare(run, &Task { query, a, b, samples }, peers)
            });
        }
    }
}

/// Poses at any rotation, with b spread through the ball about a in which half of them touch.
fn scattered<V: Dimension>(rng: &mut Rng, a: &Shape<V>, b: &Shape<V>) -> Result<Vec<Sample<V>>> {
    let draw = |_| (anywhere(rng), chance::rotation::<V>(rng), chance::in_ball::<V>(rng));
    let draws: Vec<_> = (0..SAMPLES).map(draw).collect();
    let scatter = |radius: f32| {
        draws.iter().map(move |&(a, rotation, offset)| beside(a, offset * radius, rotation))
    };
    let radius = bisect(CLEAR, 8, |radius| {
        let mut touching = 0;
        for sample in scatter(radius) {
            touching += usize::from(a.at(sample.a)?.overlaps(&b.at(sample.b)?));
        }
        Ok(2 * touching > SAMPLES)
    })?;
    Ok(scatter(radius).collect())
}

/// Poses in shallow contact, as a solver leaves them. In half of them b is stacked almost squarely
/// on a, and in the rest it comes from any side at any rotation.
fn resting<V: Dimension>(rng: &mut Rng, a: &Shape<V>, b: &Shape<V>) -> Result<Vec<Sample<V>>> {
    let place = |_| {
        let pose = anywhere::<V>(rng);
        let (direction, rotation) = if rng.bool() {
            let axes = V::quat(pose.rotation());
            let up = axes * (Vec3::Y + 0.3 * chance::in_ball::<V>(rng).to_vec3());
            let twist = if V::DIM == 3 { axes * Vec3::Y * rng.f32() } else { Vec3::ZERO };
            let tilt = 0.01 * chance::in_ball::<Vec3>(rng);
            (V::from_vec3(up), V::turned(V::turned(pose.rotation(), twist), tilt))
        } else {
            (chance::direction(rng), chance::rotation::<V>(rng))
        };
        touching(rng, [a, b], CLEAR, |along| beside(pose, direction * along, rotation))
    };
    (0..SAMPLES).map(place).collect()
}

/// The sample in shallow contact on a path that starts in an overlap and is clear at `end`.
fn touching<V: Dimension>(
    rng: &mut Rng,
    [a, b]: [&Shape<V>; 2],
    end: f32,
    path: impl Fn(f32) -> Sample<V>,
) -> Result<Sample<V>> {
    let distance = crate::MARGIN * chance::between(rng, -1.0, 0.5);
    let along = bisect(end, 12, |along| {
        let sample = path(along);
        let contact = a.at(sample.a)?.contact(&b.at(sample.b)?, crate::MARGIN);
        Ok(contact.is_some_and(|contact| contact.distance() < distance))
    })?;
    Ok(path(along))
}

/// Where, between 0 and `end`, `is_short` turns false.
fn bisect(end: f32, steps: usize, is_short: impl Fn(f32) -> Result<bool>) -> Result<f32> {
    let (mut middle, mut step) = (end / 2.0, end / 4.0);
    for _ in 0..steps {
        middle += if is_short(middle)? { step } else { -step };
        step /= 2.0;
    }
    Ok(middle)
}

fn anywhere<V: Dimension>(rng: &mut Rng) -> Pose<V> {
    Pose::new(chance::in_ball(rng), chance::rotation::<V>(rng))
}

fn beside<V: Dimension>(a: Pose<V>, offset: V, rotation: V::Rotation) -> Sample<V> {
    Sample { a, b: Pose::new(a.position() + offset, rotation), motion: V::default() }
}
