//! The kernels for spheres, capsules, boxes and small polygons, against the general algorithms and
//! in every lane.

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3};
use jostle::{Backend, Body, Detail, Manifold, Pose, Posed, Shape, Vector, World};

use crate::samples::*;

in_both_dimensions!(
    kernels_agree_with_the_general_algorithms,
    step_gives_the_bits_of_single_queries,
);

/// Some have a length of 0, and some polygons have vertices that are all but in line.
fn primitive<V: Space>(rng: &mut Rng) -> Shape<V> {
    let is_round_number = rng.bool();
    let half = DVec3::from([(); 3].map(|()| match rng.u8(..30) {
        0 => 0.0,
        _ if is_round_number => [0.25, 0.5][rng.usize(..2)],
        _ => 0.05 + 0.6 * rng.f64(),
    }));
    let shape = match rng.usize(..if V::DIM == 2 { 8 } else { 6 }) {
        0 => Shape::sphere(half.x as f32),
        1 | 2 => Shape::capsule(half.x as f32 / 2.0, half.y as f32),
        3 => Shape::aabb(narrow(half)),
        4 | 5 => Shape::cuboid(narrow(half)),
        _ => {
            let corner = |_| vector::<V>(rng).normalize() * half;
            let mut points: Vec<_> = (0..8).map(corner).collect();
            points.truncate(rng.usize(3..=8));
            points.push(points[0].lerp(points[1], 0.4));
            Shape::convex_hull(&points.into_iter().map(narrow).collect::<Vec<V>>())
        }
    };
    shape.unwrap()
}

/// On a lattice, on it but for noise, or anywhere.
fn place<V: Space>(rng: &mut Rng, style: usize, range: f64) -> Pose<V> {
    let (at, noise) = (vector::<V>(rng) * range, [0.0, 1e-7, 1e-4, 1e-2, 3.0][style % 5]);
    let quarter = DQuat::from_rotation_z(f64::from(rng.u8(..2)) * std::f64::consts::FRAC_PI_2);
    let at = (at * 4.0).round() / 4.0 + vector::<V>(rng) * f64::min(noise, 0.125);
    pose(at, turn::<V>(rng, noise) * quarter)
}

fn manifolds<V: Vector>(a: &Posed<V>, b: &Posed<V>, margin: f32) -> Vec<Manifold<V>> {
    let mut all = Vec::new();
    a.manifolds(b, margin, &mut all);
    all
}

/// A part of a compound never goes to a kernel.
fn kernels_agree_with_the_general_algorithms<V: Space>() {
    let (rng, probe) = (&mut Rng::with_seed(60), Shape::<V>::sphere(0.0).unwrap());
    for trial in 0..40_000 {
        let (a, b) = (primitive::<V>(rng), primitive::<V>(rng));
        let (p, q) = (a.at(place(rng, trial, 0.0)).unwrap(), b.at(place(rng, trial, 0.8)).unwrap());
        let (margin, name) = ([0.0, 0.02, 0.25][trial % 3], || format!("{trial}: {p:?} and {q:?}"));
        let whole = Shape::compound([(a.clone(), p.pose())]).unwrap();
        let general = whole.at(V::default()).unwrap().contact(&q, margin);
        let (contact, found) = (p.contact(&q, margin), manifolds(&p, &q, margin));
        assert_eq!(
            (contact.is_some(), found.len()),
            (general.is_some(), general.iter().len()),
            "{}",
            name()
        );
        assert!(margin > 0.0 || p.overlaps(&q) == contact.is_some(), "{}", name());
        let Some((contact, general)) = contact.zip(general) else { continue };
        assert!((contact.distance() - general.distance()).abs() < 1e-5, "{}", name());
        assert_eq!(
            (found[0].distance(), found[0].normal()),
            (contact.distance(), contact.normal())
        );

        let points = found[0].points();
        let witnesses = points.iter().map(|it| (it.point_a(), it.point_b()));
        for (on_a, on_b) in witnesses.chain([(contact.point_a(), contact.point_b())]) {
            for (shape, point) in [(&p, on_a), (&q, on_b)] {
                let off = shape.contact(&probe.at(point).unwrap(), 9.0).unwrap().distance();
                assert!(off.abs() < 1e-4, "{}: {off} in {contact:?}, {found:?}", name());
            }
        }
        let is_new = |k: usize| points[..k].iter().all(|it| it.id() != points[k].id());
        assert!((0..points.len()).all(is_new), "{}: {found:?}", name());
    }
}

fn step_gives_the_bits_of_single_queries<V: Space>() {
    let rng = &mut Rng::with_seed(61);
    for style in 0..10 {
        let (margin, range) = ([0.0, 0.05][style % 2], if V::DIM == 2 { 4.0 } else { 2.0 });
        let bodies: Vec<_> =
            (0..300).map(|_| (primitive::<V>(rng), place(rng, style, range))).collect();
        let posed: Vec<_> = bodies.iter().map(|(shape, pose)| shape.at(*pose).unwrap()).collect();
        let (mut contacts, mut all) = (Vec::new(), Vec::new());
        for (a, b) in (0..posed.len()).flat_map(|a| (a + 1..posed.len()).map(move |b| (a, b))) {
            contacts.extend(posed[a].contact(&posed[b], margin).map(|it| ([a, b], it)));
            all.extend(manifolds(&posed[a], &posed[b], margin));
        }
        assert!(contacts.len() > 500);
        let mut world = World::new(Backend::cpu()).unwrap();
        world.set_margin(margin).unwrap();
        for (shape, pose) in &bodies {
            world.insert(Body::new(shape).at(*pose)).unwrap();
        }
        for detail in [Detail::Overlaps, Detail::Contacts, Detail::Manifolds] {
            world.set_detail(detail);
            let step = world.step().unwrap();
            let pairs = step.overlaps().iter().map(|pair| [pair.a().index(), pair.b().index()]);
            assert!(pairs.eq(contacts.iter().map(|it| it.0)), "{style}, {detail:?}");
            // Printed, so that the sign of a zero counts.
            for ((_, found), (_, expected)) in step.contacts().zip(&contacts) {
                assert_eq!(format!("{found:?}"), format!("{expected:?}"));
            }
            for ((_, found), expected) in step.manifolds().zip(&all) {
                assert_eq!(format!("{found:?}"), format!("{expected:?}"));
            }
        }
        let step = world.last_step();
        assert_eq!(
            (step.contacts().count(), step.manifolds().count()),
            (contacts.len(), all.len())
        );
    }
}
