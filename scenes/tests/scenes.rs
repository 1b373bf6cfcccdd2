//! The scenes are what their descriptions say.

use jostle_scenes::{AnyScene, Body, Kind, Scene, Space};

/// Box pairs and candidate pairs a body, by sweeping along x.
fn pairs_per_body<V: Space>(scene: &Scene<V>) -> [f32; 2] {
    let mut bodies: Vec<_> = scene
        .bodies
        .iter()
        .map(|body| (scene.aabb(body), scene.sphere(body), body.is_static))
        .collect();
    bodies.sort_by(|a, b| a.0.min().to_vec3().x.total_cmp(&b.0.min().to_vec3().x));
    let mut counts = [0, 0];
    for (i, a) in bodies.iter().enumerate() {
        let ahead =
            bodies[i + 1..].iter().take_while(|b| b.0.min().to_vec3().x <= a.0.max().to_vec3().x);
        for b in ahead.filter(|b| a.0.overlaps(&b.0) && !(a.2 && b.2)) {
            let apart = (a.1.center() - b.1.center()).to_vec3().length();
            counts[0] += 1;
            counts[1] += usize::from(apart <= a.1.radius() + b.1.radius());
        }
    }
    counts.map(|count| count as f32 / bodies.len() as f32)
}

fn pairs_after<V: Space>(mut scene: Scene<V>, frames: usize) -> [f32; 2] {
    (0..frames).for_each(|_| scene.advance());
    pairs_per_body(&scene)
}

#[test]
fn pair_counts_hold_for_any_size_and_age() {
    let (boxes, candidates) = (0, 1);
    for (kind, measure, expected) in [
        (Kind::Gas, boxes, 1.0),
        (Kind::Crowd, candidates, 2.2),
        (Kind::Plaza, candidates, 2.0),
        (Kind::Pile, candidates, 6.0),
        (Kind::Mixed, candidates, 2.0),
        (Kind::Clusters, boxes, 2.6),
        (Kind::Resting, candidates, 0.585),
        (Kind::Grains, candidates, 0.4),
    ] {
        for (count, frames) in [(8000, 0), (8000, 300), (24_000, 0)] {
            let found = match kind.build(count) {
                AnyScene::Dim2(scene) => pairs_after(scene, frames),
                AnyScene::Dim3(scene) => pairs_after(scene, frames),
            }[measure];
            assert!((found / expected - 1.0).abs() < 0.08, "{kind}, {count}, {frames}: {found}");
        }
    }
}

#[test]
fn scenes_are_seeded_named_and_of_the_size_asked() {
    for kind in Kind::named() {
        assert_eq!(kind.to_string().parse(), Ok(kind));
        for count in [0, 1, 2, 101, 1000] {
            let scene = kind.build(count);
            assert_eq!(scene, kind.build(count));
            match scene {
                AnyScene::Dim2(scene) => assert_eq!(scene.bodies.len(), count),
                AnyScene::Dim3(scene) => assert_eq!(scene.bodies.len(), count),
            }
        }
    }
    assert!("fog".parse::<Kind>().unwrap_err().contains("gas, crowd"));
}

#[test]
fn moving_bodies_never_stop_and_static_ones_never_start() {
    for mut scene in [jostle_scenes::crowd(300), jostle_scenes::resting(300)] {
        for _ in 0..1000 {
            let before = scene.bodies.clone();
            scene.advance();
            for (old, new) in before.iter().zip(&scene.bodies) {
                let step = old.pose.position().distance(new.pose.position());
                assert_eq!(step == 0.0, old.is_static);
                assert!(step <= 0.0501 * 2.0 * scene.sphere(old).radius());
            }
        }
    }
}

#[test]
fn a_nudged_walker_stays_on_the_ground() {
    let mut scene = jostle_scenes::crowd(100);
    let walker = scene.bodies.iter().position(|body| !body.is_static).unwrap();
    let before = scene.bodies[walker].pose.position();
    scene.nudge(walker, -before);
    assert_eq!(scene.bodies[walker].pose.position().to_array(), [0.0, before.y, 0.0]);
}

/// How many bodies move, after checking that each keeps in shallow contact with a static one.
fn traffic<V: Space>(mut scene: Scene<V>) -> usize {
    (0..500).for_each(|_| scene.advance());
    let (fixed, carts) = scene.bodies.iter().partition::<Vec<&Body<V>>, _>(|body| body.is_static);
    for cart in carts.iter().map(|cart| scene.aabb(cart)) {
        let touched = fixed.iter().map(|body| scene.aabb(body)).filter(|lot| lot.overlaps(&cart));
        let depths: Vec<_> = touched.map(|lot| (lot.max() - cart.min()).to_vec3().y).collect();
        assert!(!depths.is_empty() && depths.iter().all(|depth| (depth - 0.01).abs() < 1e-3));
    }
    carts.len()
}

#[test]
fn the_traffic_of_a_town_keeps_to_its_streets() {
    for (count, carts) in [(10, 1), (333, 33), (5000, 100)] {
        assert_eq!(traffic(jostle_scenes::town2(count)), carts);
        assert_eq!(traffic(jostle_scenes::town3(count)), carts);
    }
}

#[test]
fn mixed_spans_a_factor_of_a_thousand() {
    let scene = jostle_scenes::mixed(100_000);
    let radii = || scene.bodies.iter().filter(|b| !b.is_static).map(|b| scene.sphere(b).radius());
    let ratio = radii().fold(0.0, f32::max) / radii().fold(f32::MAX, f32::min);
    assert!((990.0..1020.0).contains(&ratio), "{ratio}");
}

#[test]
fn bounds_are_those_of_the_shapes() -> jostle::Result<()> {
    for scene in [jostle_scenes::pile(200), jostle_scenes::mixed(200)] {
        let shapes = scene.shapes()?;
        for body in &scene.bodies {
            let (ours, exact) =
                (scene.aabb(body), shapes[body.form].at(body.pose)?.aabb().unwrap());
            assert!(ours.min().abs_diff_eq(exact.min(), 1e-5));
            assert!(ours.max().abs_diff_eq(exact.max(), 1e-5));
        }
    }
    Ok(())
}
