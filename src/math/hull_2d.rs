//! The convex hull in the plane, by the monotone chain (Andrew, "Another efficient algorithm for
//! convex hulls in two dimensions", 1979).

use glam::Vec2;

use super::predicates::turn;

/// The corners of the hull of finite points, anticlockwise and strictly convex. A segment has two
/// and a point one.
pub(crate) fn hull_2d(points: &[Vec2]) -> Vec<Vec2> {
    corners(points, |point| point)
}

/// [`hull_2d`] of points that `place` puts in the plane.
pub(super) fn corners<T: Copy>(points: &[T], place: impl Fn(T) -> Vec2) -> Vec<T> {
    // Adding zero makes -0 and +0 sort as one value.
    let mut sorted: Vec<_> = points.iter().map(|&point| (place(point) + 0.0, point)).collect();
    sorted.sort_unstable_by(|(a, _), (b, _)| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    sorted.dedup_by_key(|(point, _)| *point);
    if sorted.len() > 2 {
        sorted = [chain(sorted.iter()), chain(sorted.iter().rev())].concat();
    }
    sorted.into_iter().map(|(_, point)| point).collect()
}

/// The half of the hull to the right of sorted points, without its last corner.
fn chain<'a, T: Copy + 'a>(sorted: impl Iterator<Item = &'a (Vec2, T)>) -> Vec<(Vec2, T)> {
    let mut chain: Vec<(Vec2, T)> = Vec::new();
    for &next in sorted {
        while matches!(chain[..], [.., a, b] if turn(a.0, b.0, next.0) <= 0.0) {
            chain.pop();
        }
        chain.push(next);
    }
    chain.pop();
    chain
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn lattice_points_lie_within_a_strictly_convex_ring() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let points: Vec<_> = (0..rng.usize(1..30))
                .map(|_| vec2(rng.i32(-2..3) as f32, -(rng.i32(-2..3) as f32)))
                .collect();
            let hull = hull_2d(&points);
            assert!(hull.iter().all(|corner| points.contains(corner)));
            for i in 0..hull.len() {
                let [a, b, c] = [0, 1, 2].map(|k| hull[(i + k) % hull.len()]);
                assert!(hull.len() < 3 || turn(a, b, c) > 0.0);
                assert!(points.iter().all(|&point| turn(a, b, point) >= 0.0));
            }
        }
    }

    #[test]
    fn a_segment_keeps_its_ends_and_a_point_itself() {
        let line = [1.0, 3.0, 0.0, 2.0, 3.0].map(|t| vec2(t, 2.0 * t));
        assert_eq!(hull_2d(&line), [Vec2::ZERO, vec2(3.0, 6.0)]);
        assert_eq!(hull_2d(&[Vec2::ZERO, -Vec2::ZERO, Vec2::ZERO]), [Vec2::ZERO]);
    }
}
