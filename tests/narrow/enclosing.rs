//! Hulls with a limit on their corners.

use fastrand::Rng;
use jostle::glam::{DVec3, Vec2, Vec3, dvec3};
use jostle::{Pose, Shape, Shape2, Shape3, ShapeKind};

use crate::samples::*;

fn hold_round_flat_long_and_far_clouds<V: Space>(limits: [usize; 3]) {
    let rng = &mut Rng::with_seed(6);
    let stretches =
        [DVec3::ONE, dvec3(1.0, 0.0, 1.0), dvec3(1.0, 1e-6, 1.0), dvec3(1.0, 0.01, 0.01)];
    for round in 0..48 {
        let (stretch, most) = (stretches[round % 4], limits[round % 3]);
        let size = [1.0, 1e-20, 1e12, 1.0][round / 12];
        let shift = DVec3::X * if round >= 36 { 300.0 } else { 0.0 };
        let turn = turn::<V>(rng, (round / 4 % 2) as f64);
        let point = |_| narrow((turn * (vector::<V>(rng).normalize() * stretch) + shift) * size);
        let points: Vec<V> = (0..[60, 700][round / 8 % 2]).map(point).collect();
        let hull = Shape::enclosing_hull(&points, most).unwrap();
        let ShapeKind::ConvexHull { points: corners, .. } = hull.kind() else { panic!("{hull:?}") };
        assert!(corners.len() <= most, "{round}: {} corners", corners.len());
        let farthest =
            corners.iter().map(|&it| (wide(it) / size).distance(shift)).fold(0.0, f64::max);
        assert!(farthest < if most == limits[2] { 1.4 } else { 3.0 }, "{round}: {farthest}");
        let hull = hull.at(Pose::default()).unwrap();
        assert!(points.iter().all(|&point| hull.contains(point)), "{round}");
    }
}

#[test]
fn a_hull_of_few_corners_holds_its_points_and_has_no_spike() {
    hold_round_flat_long_and_far_clouds::<Vec2>([4, 5, 16]);
    hold_round_flat_long_and_far_clouds::<Vec3>([8, 13, 32]);
}

#[test]
fn it_is_little_larger_than_a_ball_or_a_disc() {
    let ball = Shape3::sphere(1.0).unwrap();
    let hull = Shape3::enclosing_hull(ball.triangle_mesh(64).unwrap().vertices(), 32).unwrap();
    let ratio = hull.mass_properties().unwrap().volume() / ball.mass_properties().unwrap().volume();
    assert!((1.0..1.15).contains(&ratio), "{ratio}");
    let disc = Shape2::sphere(1.0).unwrap().triangle_mesh(256).unwrap();
    let octagon = Shape2::enclosing_hull(disc.vertices(), 8).unwrap();
    assert_close(octagon.mass_properties().unwrap().volume(), 3.32, 0.04);
}

#[test]
fn a_hull_that_is_within_the_limit_is_left_alone() {
    let points = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(0.1)];
    let hull = Shape3::enclosing_hull(&points, 8).unwrap();
    let ShapeKind::ConvexHull { points: kept, .. } = hull.kind() else { panic!("{hull:?}") };
    assert!(kept.len() == 4 && points[..4].iter().all(|point| kept.contains(point)));
    assert_eq!(Shape3::enclosing_hull(&points, 7).unwrap_err().field(), Some("max_corners"));
    assert_eq!(Shape3::enclosing_hull(&[], 8).unwrap_err().field(), Some("points"));
    assert_eq!(Shape2::enclosing_hull(&[], 8).unwrap_err().field(), Some("points"));
}
