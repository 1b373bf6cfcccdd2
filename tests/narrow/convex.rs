//! Properties that hold for every pairing of bounded convex shapes.

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3};
use jostle::{Contact, Shape};

use crate::samples::*;

const ROUNDS: usize = 8;

in_both_dimensions!(
    contacts_are_attained_along_their_normal_and_by_their_points,
    no_other_axis_overlaps_less,
    swapping_keeps_the_distance_and_mirrors_the_normal,
    rigid_motion_changes_nothing,
    moving_by_the_depth_separates,
    overlap_distance_and_contact_agree,
    separating_axes_agree_with_gjk,
    bounds_are_tight_and_hold_the_shape,
    half_space_meets_the_lowest_point,
);

fn contact<V: Space>(a: &Sample<V>, b: &Sample<V>) -> Contact<V> {
    a.posed().contact(&b.posed(), f32::INFINITY).unwrap()
}

fn distance<V: Space>(a: &Sample<V>, b: &Sample<V>) -> f64 {
    contact(a, b).distance().into()
}

fn contacts_are_attained_along_their_normal_and_by_their_points<V: Space>() {
    for_all_pairs::<V>(1, ROUNDS, |a, b, _, name| {
        let found = contact(a, b);
        let (normal, distance) = (wide(found.normal()), f64::from(found.distance()));
        assert!((normal.length() - 1.0).abs() < 1e-6, "{name}: {found:?}");
        assert!((gap_along(a, b, normal) - distance).abs() <= tolerance(a, b), "{name}: {found:?}");
        let between = wide(found.point_b()) - wide(found.point_a());
        let off = a.off_surface(found.point_a()).max(b.off_surface(found.point_b()));
        let error = off.max(between.distance(normal * distance));
        assert!(error <= point_tolerance(a, b), "{name}: {error} in {found:?}");
    });
}

fn no_other_axis_overlaps_less<V: Space>() {
    for_all_pairs::<V>(2, ROUNDS, |a, b, rng, name| {
        let found = contact(a, b);
        let most = f64::from(found.distance()) + tolerance(a, b);
        for spread in [1e-2, 0.1, 1.0, 100.0].repeat(10) {
            let axis = (wide(found.normal()) + vector::<V>(rng) * spread).normalize();
            assert!(gap_along(a, b, axis) <= most, "{name}: {axis} beats {found:?}");
        }
    });
}

fn swapping_keeps_the_distance_and_mirrors_the_normal<V: Space>() {
    for_all_pairs::<V>(3, ROUNDS, |a, b, _, name| {
        let (expected, swapped) = (distance(a, b), contact(b, a));
        assert!((f64::from(swapped.distance()) - expected).abs() <= tolerance(a, b), "{name}");
        // In a tie the mirrored normal may be another one, but it must be as good.
        assert!(gap_along(a, b, -wide(swapped.normal())) >= expected - tolerance(a, b), "{name}");
    });
}

fn rigid_motion_changes_nothing<V: Space>() {
    for_all_pairs::<V>(4, ROUNDS, |a, b, rng, name| {
        let aligned = a.kind == Kind::Aabb || b.kind == Kind::Aabb;
        let turn = if aligned { DQuat::IDENTITY } else { turn::<V>(rng, 3.0) };
        let shift = vector::<V>(rng) * a.size() - turn * a.position();
        let carried = |body: &Sample<V>| {
            let mut body = body.clone();
            body.pose = pose(turn * body.position() + shift, turn * V::turn(body.pose.rotation()));
            body
        };
        let (expected, moved) = (distance(a, b), contact(&carried(a), &carried(b)));
        assert!((f64::from(moved.distance()) - expected).abs() <= tolerance(a, b), "{name}");
        let normal = turn.inverse() * wide(moved.normal());
        assert!(gap_along(a, b, normal) >= expected - 2.0 * tolerance(a, b), "{name}");
    });
}

fn moving_by_the_depth_separates<V: Space>() {
    for_all_pairs::<V>(5, ROUNDS, |a, b, _, name| {
        let Some(found) = a.posed().contact(&b.posed(), 0.0) else { return };
        let (depth, slack) = (-f64::from(found.distance()), point_tolerance(a, b));
        let overlaps = |by: f64| a.posed().overlaps(&b.moved(wide(found.normal()) * by).posed());
        assert!(!overlaps(depth + slack), "{name}: {found:?}");
        assert!(depth <= 2.0 * slack || overlaps(depth - slack), "{name}: {found:?}");
    });
}

fn overlap_distance_and_contact_agree<V: Space>() {
    for_all_pairs::<V>(6, ROUNDS, |a, b, rng, name| {
        let (p, q, truth) = (a.posed(), b.posed(), distance(a, b));
        let (overlaps, gap) = (p.overlaps(&q), p.distance(&q));
        assert_eq!(overlaps, p.contact(&q, 0.0).is_some(), "{name}");
        assert!(truth.abs() <= tolerance(a, b) || overlaps == (truth < 0.0), "{name}");
        assert!((f64::from(gap.distance()) - truth.max(0.0)).abs() <= tolerance(a, b), "{name}");
        assert_eq!(gap.closest_points().is_none(), gap.distance() == 0.0, "{name}");
        if let Some((on_a, on_b)) = gap.closest_points() {
            let error = (wide(on_a).distance(wide(on_b)) - truth).abs();
            let error = error.max(a.off_surface(on_a)).max(b.off_surface(on_b));
            assert!(error <= point_tolerance(a, b), "{name}: {gap:?}");
        }
        let margin = (rng.f64() * b.size()) as f32;
        let near = p.contact(&q, margin);
        assert!(near.is_none_or(|near| near.distance() <= margin), "{name}");
        let beyond = truth - f64::from(margin);
        assert!(beyond.abs() <= tolerance(a, b) || near.is_some() == (beyond < 0.0), "{name}");
    });
}

/// A custom shape with the same support function always goes through GJK and EPA.
fn separating_axes_agree_with_gjk<V: Space>() {
    for_all_pairs::<V>(7, ROUNDS, |a, b, _, name| {
        let disguised = |body: &Sample<V>| {
            let body = body.moved(-body.position());
            Shape::<V>::custom(Function(std::sync::Arc::new(move |d| body.support(d)))).unwrap()
        };
        let (p, q) = (disguised(a), disguised(b));
        let (p, q) = (p.at(a.pose.position()).unwrap(), q.at(b.pose.position()).unwrap());
        let general = f64::from(p.contact(&q, f32::MAX).unwrap().distance());
        let allowed = tolerance(a, b) + 1e-3 * a.size().min(b.size());
        // No polytope of bounded size follows two nearly concentric spheres this closely.
        let round = |body: &Sample<V>| body.kind == Kind::Sphere;
        let exempt = round(a) && round(b) && a.position().distance(b.position()) < 0.2 * a.size();
        let error = (general - distance(a, b)).abs();
        assert!(error <= allowed * if exempt { 10.0 } else { 1.0 }, "{name}: off by {error}");
    });
}

fn bounds_are_tight_and_hold_the_shape<V: Space>() {
    for_all_pairs::<V>(8, 1, |a, b, rng, name| {
        let (aabb, sphere) = (a.posed().aabb().unwrap(), a.posed().bounding_sphere().unwrap());
        let rounding = point_tolerance(a, b) / 2.0;
        for &axis in &DVec3::AXES[..V::DIM] {
            assert!((wide(aabb.max()) - a.support(axis)).dot(axis).abs() <= rounding, "{name}");
            assert!((wide(aabb.min()) - a.support(-axis)).dot(axis).abs() <= rounding, "{name}");
        }
        for _ in 0..20 {
            let out = a.support(vector::<V>(rng)).distance(wide(sphere.center()));
            assert!(out <= f64::from(sphere.radius()) + rounding, "{name}");
        }
    });
}

fn half_space_meets_the_lowest_point<V: Space>() {
    let rng = &mut Rng::with_seed(9);
    for &kind in V::KINDS.repeat(20).iter() {
        let body = Sample::<V>::new(rng, kind, 1.0, Style::Loose).moved(vector::<V>(rng));
        let (normal, turn, origin) = (vector::<V>(rng), turn::<V>(rng, 3.0), vector::<V>(rng));
        let ground = Shape::<V>::half_space(narrow(normal)).unwrap();
        let (ground, up) = (ground.at(pose(origin, turn)).unwrap(), turn * normal.normalize());
        let height = (body.support(-up) - origin).dot(up) as f32;
        let (below, above) =
            (ground.contact(&body.posed(), 9.0), body.posed().contact(&ground, 9.0));
        assert_close(below.unwrap().distance(), height, 1e-5);
        assert_near(below.unwrap().normal(), narrow(up), 1e-5);
        assert_near(above.unwrap().normal(), narrow(-up), 1e-5);
        assert_near(above.unwrap().point_a(), below.unwrap().point_b(), 1e-5);
        assert_eq!(ground.overlaps(&body.posed()), height <= 0.0);
        assert_close(ground.distance(&body.posed()).distance(), height.max(0.0), 1e-5);
    }
}
