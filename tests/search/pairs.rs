use fastrand::Rng;
use jostle::glam::{Vec2, Vec3};
use jostle::{Aabb, Backend, Bounds, BroadPhase, BroadPhase3, ErrorKind, Sphere, Vector};

use crate::backends;
use crate::layouts::{Plain, awkward, brute_force, spread};

pub fn bounds<V: Vector>(bodies: &[Plain]) -> Vec<Bounds<V>> {
    bodies.iter().map(Plain::bounds).collect()
}

#[track_caller]
pub fn assert_same(name: impl std::fmt::Display, found: &[[u32; 2]], expected: &[[u32; 2]]) {
    let mut found = found.to_vec();
    found.sort_unstable();
    let differs = found.iter().zip(expected).find(|(a, b)| a != b);
    assert!(
        found == expected,
        "{name}: {} pairs for {}, first differing at {differs:?}",
        found.len(),
        expected.len()
    );
}

/// Each back end takes all the layouts in turn, so it also has to forget the one before.
fn check<V: Vector>(layouts: &[(&str, Vec<Plain>)]) {
    let mut phases: Vec<_> =
        backends().into_iter().map(|backend| BroadPhase::<V>::new(backend).unwrap()).collect();
    for (name, bodies) in layouts {
        let expected = brute_force::<V>(bodies);
        for broad in &mut phases {
            let name =
                format!("{name}, {} bodies in {}D on {}", bodies.len(), V::DIM, broad.backend());
            assert_same(name, broad.find_pairs(&bounds(bodies)).unwrap(), &expected);
        }
    }
}

#[test]
fn every_count_of_bodies() {
    let rng = &mut Rng::with_seed(1);
    let counts = [0, 1, 2, 3, 63, 64, 65, 0, 255, 257, 1025, 20_000, 4097, 9];
    check::<Vec2>(&counts.map(|count| ("spread", spread::<Vec2>(rng, count))));
    check::<Vec3>(&counts.map(|count| ("spread", spread::<Vec3>(rng, count))));
}

#[test]
fn sorted_pairs_are_in_order() {
    for backend in backends() {
        let mut broad = BroadPhase3::new(backend).unwrap();
        for count in [20_000, 0, 300] {
            let bodies = spread::<Vec3>(&mut Rng::with_seed(2), count);
            assert!(
                broad.find_sorted_pairs(&bounds(&bodies)).unwrap() == brute_force::<Vec3>(&bodies)
            );
        }
    }
}

#[test]
fn awkward_layouts() {
    for seed in 0..2 {
        check::<Vec2>(&awkward::<Vec2>(&mut Rng::with_seed(seed)));
        check::<Vec3>(&awkward::<Vec3>(&mut Rng::with_seed(seed)));
    }
}

#[test]
fn ground_under_more_bodies_than_a_thread_may_loop_over() {
    let mut bodies: Vec<_> =
        (0..80_000).map(|i| Plain::ball(Vec3::new(i as f32 * 2.0, 0.5, 0.0), 0.5)).collect();
    bodies[40_000] = Plain::cuboid(Vec3::NEG_Y, Vec3::new(1e6, 1.0, 1e6));
    check::<Vec3>(&[("ground", bodies)]);
}

#[test]
fn small_body_across_more_rods_than_a_thread_may_loop_over() {
    let rod = |i: u32| {
        Plain::cuboid(
            Vec3::new((i % 512) as f32, 0.0, (i / 512) as f32),
            Vec3::new(0.25, 1e5, 0.25),
        )
    };
    let mut bodies: Vec<_> = (0..80_000).map(rod).collect();
    bodies.push(Plain::cuboid(Vec3::ZERO, Vec3::new(600.0, 1.0, 600.0)));
    check::<Vec3>(&[("rods", bodies)]);
}

#[test]
fn few_changes_many_changes_and_static_bodies_that_move() {
    let rng = &mut Rng::with_seed(2);
    let mut bodies = spread::<Vec3>(rng, 9000);
    bodies.iter_mut().for_each(|body| body.is_static = rng.u8(..4) > 0);
    let frames = [0, 0, 1, 50, 3000, 5000, 20_000, 1, 0].map(|changes| {
        for _ in 0..changes {
            let body = &mut bodies[rng.usize(..9000)];
            body.center += crate::layouts::point(rng, -1.0..=1.0);
            body.is_static ^= rng.u8(..8) == 0;
        }
        ("changes", bodies[..if changes == 1 { 8000 } else { 9000 }].to_vec())
    });
    check::<Vec3>(&frames);
}

#[test]
fn bodies_that_drift_jump_and_trade_places_with_static_ones() {
    let rng = &mut Rng::with_seed(6);
    let mut bodies = spread::<Vec3>(rng, 2000);
    bodies.iter_mut().enumerate().for_each(|(index, body)| body.is_static = index % 8 == 0);
    let frames: [_; 24] = std::array::from_fn(|frame| {
        match frame {
            // As many bodies move as before, but other ones.
            1 | 5 => bodies.swap(8 * frame, 8 * frame + 1),
            3 => drop(bodies.remove(8)),
            12 => rng.shuffle(&mut bodies),
            _ => (bodies.iter_mut().filter(|body| !body.is_static))
                .for_each(|body| body.center += crate::layouts::point(rng, -0.125..=0.125)),
        }
        ("drift", bodies.clone())
    });
    check::<Vec3>(&frames);
}

#[test]
fn searches_in_flight_keep_their_own_bodies_through_overflow() {
    let rng = &mut Rng::with_seed(3);
    let frames = [
        spread::<Vec3>(rng, 900),
        vec![Plain::ball(Vec3::ZERO, 1.0); 400],
        spread::<Vec3>(rng, 3000),
    ];
    for backend in backends() {
        let mut broad = BroadPhase3::new(backend).unwrap();
        let [first, mut second, third] =
            frames.each_ref().map(|bodies| broad.begin(&bounds(bodies)).unwrap());
        drop(broad.begin(&bounds(&frames[1])));
        let mut other = BroadPhase3::new(Backend::cpu()).unwrap();
        assert_eq!(other.try_finish(&mut second).unwrap_err().kind(), ErrorKind::Stale);
        let found = loop {
            if let Some(found) = broad.try_finish(&mut second).unwrap() {
                break found;
            }
        };
        assert_same("polled", found, &brute_force::<Vec3>(&frames[1]));
        assert_eq!(broad.try_finish(&mut second).unwrap_err().kind(), ErrorKind::Stale);
        assert_same(
            "awaited",
            pollster::block_on(broad.finish_async(third)).unwrap(),
            &brute_force::<Vec3>(&frames[2]),
        );
        broad.set_backend(Backend::cpu()).unwrap();
        assert_same("taken over", broad.finish(first).unwrap(), &brute_force::<Vec3>(&frames[0]));
    }
}

#[test]
fn the_pair_limit_is_exact_and_the_next_search_works() {
    let heap = |count| bounds::<Vec3>(&vec![Plain::ball(Vec3::ZERO, 1.0); count]);
    for backend in backends() {
        let mut broad = BroadPhase3::new(backend.with_pair_limit(4950)).unwrap();
        for count in [101, 100_000] {
            let error = broad.find_pairs(&heap(count)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::PairLimit);
            assert!(
                error.to_string().contains("4950") && error.to_string().contains("with_pair_limit")
            );
            assert_eq!(broad.find_pairs(&heap(100)).unwrap().len(), 4950);
        }
    }
}

#[test]
fn bad_bounds_are_named() {
    let good = Bounds::from_sphere(Sphere::new(Vec3::ZERO, 1.0));
    let cases = [
        ("center", Bounds::from_sphere(Sphere::new(Vec3::NAN, 1.0))),
        ("radius", Bounds::from_sphere(Sphere::new(Vec3::ZERO, -1.0))),
        ("aabb", Bounds::from_aabb(Aabb::new(Vec3::ONE, Vec3::ZERO))),
        ("aabb", Bounds::from_aabb(Aabb::new(Vec3::ZERO, Vec3::INFINITY))),
    ];
    for backend in backends() {
        let mut broad = BroadPhase3::new(backend).unwrap();
        for (field, bad) in cases {
            let error = broad.find_pairs(&[good, good, bad, bad]).unwrap_err();
            assert_eq!((error.index(), error.field()), (Some(2), Some(field)));
            assert!(broad.find_pairs(&[good, good, bad, bad]).is_err(), "unchanged, and still bad");
            assert_eq!(broad.find_pairs(&[good; 4]).unwrap().len(), 6);
        }
    }
}

#[test]
fn bounds_give_back_what_they_were_given() {
    let (aabb, sphere) = (Aabb::new(-Vec2::ONE, Vec2::ONE), Sphere::new(Vec2::ZERO, 1.0));
    let plain = Bounds::from_aabb(aabb);
    assert_eq!((plain.aabb(), plain.sphere(), plain.owner()), (aabb, None, None));
    assert_eq!((plain.layers(), plain.mask(), plain.is_static()), (1, u32::MAX, false));
    let full = Bounds::from_sphere(sphere).with_layers(2).with_mask(4).with_static(true);
    assert_eq!((full.aabb(), full.sphere()), (aabb, Some(sphere)));
    assert_eq!((full.layers(), full.mask(), full.is_static()), (2, 4, true));
    assert_eq!(full.with_owner(0).owner(), Some(0));
}
