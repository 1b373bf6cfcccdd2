//! `narrow`: one query on many pairs of two convex shapes, on one thread, beside parry.
//!
//! The second shape is scattered evenly through a ball around the first, of the size at which half
//! the pairs touch. Both are turned at random. Our time includes the check of each pose.

use anyhow::{Context, Result, ensure};
use jostle::glam::{Quat, Vec2, Vec3, Vec4};
use jostle::{Pose, Pose2, Pose3, Posed, Shape, Shape2, Shape3, Vector};

use crate::harness::{Bench, Run};

/// A frame is one batch, short enough that most are timed without an interruption.
const BATCH: usize = 500;
const WARM_UP: usize = PAIRS / BATCH;
const FRAMES: usize = 11 * WARM_UP;
/// Too many for a branch predictor to learn.
const PAIRS: usize = 10_000;
/// parry's iterations stop at about this error, on shapes of unit size.
const TOLERANCE: f32 = 5e-3;
/// In single precision parry misjudges a few grazing or deep pairs. The note gives the count.
const MOST_DISAGREEMENTS: usize = PAIRS / 200;

const SOLIDS: [&str; 5] = ["box", "capsule", "cylinder", "hull32", "hull256"];
const FLATS: [&str; 2] = ["rectangle", "octagon"];

#[derive(Clone, Copy)]
enum Query {
    Overlap,
    Distance,
    Contact,
}

pub fn cases(bench: &mut Bench) {
    let pairings = |names: &'static [&'static str]| {
        (0..names.len()).flat_map(move |i| names[i..].iter().map(move |&b| (names[i], b)))
    };
    let queries =
        [("overlap", Query::Overlap), ("distance", Query::Distance), ("contact", Query::Contact)];
    for (name, query) in queries {
        for (a, b) in pairings(&SOLIDS) {
            bench.case(&format!("narrow/{name}/{a}-{b}"), |run| compare::<Vec3>(run, query, a, b));
        }
        for (a, b) in pairings(&FLATS) {
            bench.case(&format!("narrow/{name}/{a}-{b}"), |run| compare::<Vec2>(run, query, a, b));
        }
    }
}

/// What differs between parry's two crates.
trait Peer: Vector {
    type Shape;
    type Pose;

    fn shapes(name: &str, rng: &mut fastrand::Rng) -> Result<(Shape<Self>, Self::Shape)>;
    fn poses(position: Vec3, turn: Vec4) -> (Pose<Self>, Self::Pose);
    fn ask(query: Query, a: (&Self::Pose, &Self::Shape), b: (&Self::Pose, &Self::Shape)) -> f32;
}

/// Every answer is a number: 0 or the distance for a hit, and 1 for a miss.
macro_rules! ask {
    ($parry:ident) => {
        #[inline(always)]
        fn ask(
            query: Query,
            a: (&Self::Pose, &Self::Shape),
            b: (&Self::Pose, &Self::Shape),
        ) -> f32 {
            use $parry::query::{contact, distance, intersection_test};
            match query {
                Query::Overlap => intersection_test(a.0, &**a.1, b.0, &**b.1)
                    .map(|found| f32::from(!found.intersecting)),
                Query::Distance => distance(a.0, &**a.1, b.0, &**b.1).map(|found| found.distance),
                Query::Contact => contact(a.0, &**a.1, b.0, &**b.1, 0.0)
                    .map(|found| std::hint::black_box(found).map_or(1.0, |found| found.dist)),
            }
            .unwrap_or(f32::NAN)
        }
    };
}

#[inline(always)]
fn ask<V: Vector>(query: Query, a: &Posed<V>, b: &Posed<V>) -> f32 {
    match query {
        Query::Overlap => f32::from(!a.overlaps(b)),
        Query::Distance => std::hint::black_box(a.distance(b)).distance(),
        Query::Contact => {
            std::hint::black_box(a.contact(b, 0.0)).map_or(1.0, |found| found.distance())
        }
    }
}

impl Peer for Vec3 {
    type Shape = parry3d::shape::SharedShape;
    type Pose = parry3d::math::Pose;

    fn shapes(name: &str, rng: &mut fastrand::Rng) -> Result<(Shape3, Self::Shape)> {
        Ok(match name {
            "box" => {
                (Shape3::cuboid(Vec3::new(0.5, 0.3, 0.4))?, Self::Shape::cuboid(0.5, 0.3, 0.4))
            }
            "capsule" => (Shape3::capsule(0.25, 0.4)?, Self::Shape::capsule_y(0.4, 0.25)),
            "cylinder" => (Shape3::cylinder(0.35, 0.5)?, Self::Shape::cylinder(0.5, 0.35)),
            _ => {
                let count = if name == "hull32" { 32 } else { 256 };
                let on_ellipsoid =
                    |_| in_ball(rng, 3).truncate().normalize() * Vec3::new(0.7, 0.4, 0.5);
                let points: Vec<Vec3> = (0..count).map(on_ellipsoid).collect();
                let theirs: Vec<_> = points.iter().map(|point| point.to_array().into()).collect();
                (
                    Shape3::convex_hull(&points)?,
                    Self::Shape::convex_hull(&theirs).context("no hull")?,
                )
            }
        })
    }

    fn poses(position: Vec3, turn: Vec4) -> (Pose3, Self::Pose) {
        let turn = turn.normalize().to_array();
        let rotation = parry3d::math::Rotation::from_array(turn);
        let theirs = Self::Pose::from_parts(position.to_array().into(), rotation);
        (Pose3::new(position, Quat::from_array(turn)), theirs)
    }

    ask!(parry3d);
}

impl Peer for Vec2 {
    type Shape = parry2d::shape::SharedShape;
    type Pose = parry2d::math::Pose;

    fn shapes(name: &str, rng: &mut fastrand::Rng) -> Result<(Shape2, Self::Shape)> {
        if name == "rectangle" {
            return Ok((Shape2::cuboid(Vec2::new(0.5, 0.3))?, Self::Shape::cuboid(0.5, 0.3)));
        }
        let angle = |k: u8| (f32::from(k) + 0.6 * rng.f32()) * std::f32::consts::FRAC_PI_4;
        let on_ellipse = |angle| Vec2::from_angle(angle) * Vec2::new(0.7, 0.4);
        let points: Vec<Vec2> = (0..8).map(angle).map(on_ellipse).collect();
        let theirs: Vec<_> = points.iter().map(|point| point.to_array().into()).collect();
        Ok((Shape2::convex_hull(&points)?, Self::Shape::convex_hull(&theirs).context("no hull")?))
    }

    fn poses(position: Vec3, turn: Vec4) -> (Pose2, Self::Pose) {
        let (position, angle) = (position.truncate(), turn.y.atan2(turn.x));
        (Pose2::new(position, angle), Self::Pose::new(position.to_array().into(), angle))
    }

    ask!(parry2d);
}

/// A point of the unit ball in the first `dim` coordinates.
fn in_ball(rng: &mut fastrand::Rng, dim: usize) -> Vec4 {
    loop {
        let coordinates =
            std::array::from_fn(|k| if k < dim { 2.0 * rng.f32() - 1.0 } else { 0.0 });
        let point = Vec4::from_array(coordinates);
        if (1e-4..1.0).contains(&point.length_squared()) {
            return point;
        }
    }
}

fn compare<V: Peer>(run: &mut Run, query: Query, first: &str, second: &str) -> Result<()> {
    let rng = &mut fastrand::Rng::with_seed(1);
    let ((a, their_a), (b, their_b)) = (V::shapes(first, rng)?, V::shapes(second, rng)?);
    let draws: Vec<_> =
        (0..PAIRS).map(|_| [V::DIM, V::DIM, 4, 4].map(|dim| in_ball(rng, dim))).collect();
    let scatter = |radius: f32| -> (Vec<_>, Vec<_>) {
        let place = |&[at, offset, turn_a, turn_b]: &[Vec4; 4]| {
            let (a, b) = (
                V::poses(at.truncate(), turn_a),
                V::poses((at + offset * radius).truncate(), turn_b),
            );
            ((a.0, b.0), (a.1, b.1))
        };
        draws.iter().map(place).unzip()
    };
    let answer = |query, poses: &[(Pose<V>, Pose<V>)], answers: &mut [f32]| -> Result<()> {
        for (&(pose_a, pose_b), answer) in poses.iter().zip(answers) {
            *answer = ask(query, &a.at(pose_a)?, &b.at(pose_b)?);
        }
        Ok(())
    };
    let touching = |answers: &[f32]| answers.iter().filter(|&&answer| answer <= 0.0).count();

    let (mut ours, mut theirs) = (vec![0.0; PAIRS], vec![0.0; PAIRS]);
    let mut radius = 2.0;
    for halving in 0..8 {
        answer(Query::Overlap, &scatter(radius).0, &mut ours)?;
        radius += if 2 * touching(&ours) > PAIRS { 1.0 } else { -1.0 } * 0.5f32.powi(halving);
    }
    let (poses, their_poses) = scatter(radius);
    let mut start = 0;
    while run.next_frame(WARM_UP, FRAMES) {
        let batch = || start..start + BATCH;
        run.ours(|| answer(query, &poses[batch()], &mut ours[batch()]))?;
        run.peer("parry", || {
            for ((pose_a, pose_b), answer) in their_poses[batch()].iter().zip(&mut theirs[batch()])
            {
                *answer = V::ask(query, (pose_a, &their_a), (pose_b, &their_b));
            }
        });
        start = (start + BATCH) % PAIRS;
    }
    let agree = ours.iter().zip(&theirs).filter(|(x, y)| (*x - *y).abs() <= TOLERANCE).count();
    let differ = PAIRS - agree;
    ensure!(differ <= MOST_DISAGREEMENTS, "the answers differ for {differ} of {PAIRS} pairs");
    run.note =
        format!("{BATCH} a frame; of {PAIRS} pairs {} touch, {differ} differ", touching(&ours));
    Ok(())
}
