//! A repaired polygon holds what its outline winds around and its holes do not.

use fastrand::Rng;
use jostle::Shape2;
use jostle::glam::{Vec2, vec2};

fn edges(ring: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn winds_around(ring: &[Vec2], point: Vec2) -> bool {
    let angle = |(from, to): (Vec2, Vec2)| {
        (from.as_dvec2() - point.as_dvec2()).angle_to(to.as_dvec2() - point.as_dvec2())
    };
    edges(ring).map(angle).sum::<f64>().abs() > 3.0
}

fn distance(ring: &[Vec2], point: Vec2) -> f64 {
    let to_edge = |(from, to): (Vec2, Vec2)| {
        let (edge, point) = (to.as_dvec2() - from.as_dvec2(), point.as_dvec2() - from.as_dvec2());
        point.distance(edge * (point.dot(edge) / edge.length_squared().max(1e-300)).clamp(0.0, 1.0))
    };
    edges(ring).map(to_edge).fold(f64::MAX, f64::min)
}

#[test]
fn tangled_rings_are_repaired_at_any_scale_and_place() {
    let (rng, mut repaired) = (&mut Rng::with_seed(1), 0);
    for trial in 0..1200 {
        let (size, middle) = [(1.0, 0.0), (1e-20, 0.0), (1e15, 0.0), (1.0, 1e3)][trial % 4];
        // Points near a lattice cross by a hair, and those on it touch and overlap.
        let noise = [0.0, 1e-6, 1.0][trial % 3];
        let point = |rng: &mut Rng, noise: f32| {
            let lattice = vec2(rng.i8(0..5).into(), rng.i8(0..5).into());
            (lattice + vec2(rng.f32(), rng.f32()) * noise + middle) * size
        };
        let mut ring =
            |most: usize| Vec::from_iter((0..rng.usize(3..most)).map(|_| point(rng, noise)));
        let (outline, holes) = (ring(30), [ring(6), ring(6)]);
        let shape = Shape2::repaired_polygon(&outline, &holes);
        if let Err(error) = &shape {
            assert!(error.to_string().starts_with("outline is without area"), "{trial}: {error}");
        }
        repaired += usize::from(shape.is_ok() && Shape2::polygon(&outline, &holes).is_err());
        let rounding = f64::from(8.0 * f32::EPSILON * (middle + 5.0) * size);
        for point in (0..30).map(|_| point(rng, 1.0)) {
            if holes.iter().chain([&outline]).all(|ring| distance(ring, point) > rounding) {
                let is_inside = winds_around(&outline, point)
                    && !holes.iter().any(|hole| winds_around(hole, point));
                let contains =
                    shape.as_ref().is_ok_and(|it| it.at(Vec2::ZERO).unwrap().contains(point));
                assert_eq!(contains, is_inside, "{trial} at {point}");
            }
        }
    }
    assert!(repaired > 1000, "{repaired}");
}

#[test]
fn sound_rings_are_kept_and_hopeless_ones_refused() {
    let outline = [vec2(0.1, 0.2), vec2(900.0, 0.3), vec2(0.7, 5.0)];
    let [plain, repaired] = [Shape2::polygon, Shape2::repaired_polygon]
        .map(|make| format!("{:?}", make(&outline, &[])));
    assert_eq!(plain, repaired);
    for (outline, hole, cause) in [
        (&[][..], &[][..], "outline is without area"),
        (&[Vec2::ZERO; 3], &[], "outline is without area"),
        (&outline, &outline, "outline is without area"),
        (&outline, &[Vec2::NAN], "holes is [NaN, NaN]"),
    ] {
        let error = Shape2::repaired_polygon(outline, &[hole.to_vec()]).unwrap_err();
        assert!(error.to_string().starts_with(cause), "{error}");
    }
}
