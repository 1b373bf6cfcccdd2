//! Meshes, polygons and compounds against brute force over their parts.

use std::collections::HashSet;

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3, Vec2, Vec3};
use jostle::{Pose, Ray, Shape, Shape2, Shape3, decompose_polygon};

use crate::samples::*;

/// A shape, and the same as separate convex parts in its frame.
struct Whole<V: Space> {
    shape: Shape<V>,
    parts: Vec<(Shape<V>, DVec3, DQuat)>,
}

impl<V: Space> Whole<V> {
    fn of_hulls(shape: Shape<V>, hulls: impl Iterator<Item = Vec<V>>, scale: DVec3) -> Self {
        let part = |points: Vec<V>| {
            let points: Vec<V> = points.into_iter().map(|p| narrow(wide(p) * scale)).collect();
            (Shape::convex_hull(&points).unwrap(), DVec3::ZERO, DQuat::IDENTITY)
        };
        Self { shape: shape.scaled(narrow(scale)).unwrap(), parts: hulls.map(part).collect() }
    }

    fn single(shape: Shape<V>) -> Self {
        Self { parts: vec![(shape.clone(), DVec3::ZERO, DQuat::IDENTITY)], shape }
    }

    fn compound(rng: &mut Rng) -> Self {
        let kinds = V::KINDS.iter().filter(|&&kind| kind != Kind::Aabb);
        let part = |&kind: &Kind| {
            let shape = Sample::<V>::new(rng, kind, 0.4, Style::Loose).shape;
            (shape, vector::<V>(rng), turn::<V>(rng, 3.0))
        };
        let parts: Vec<_> = kinds.map(part).collect();
        let posed = parts.iter().map(|(shape, at, turn)| (shape.clone(), pose(*at, *turn)));
        Self { shape: Shape::compound(posed).unwrap(), parts }
    }

    fn part_poses(&self, at: DVec3, turn: DQuat) -> impl Iterator<Item = (&Shape<V>, Pose<V>)> {
        self.parts.iter().map(move |part| (&part.0, pose(at + turn * part.1, turn * part.2)))
    }
}

fn terrain(rng: &mut Rng, scale: DVec3) -> Whole<Vec3> {
    let vertex =
        |k: u8| Vec3::new(f32::from(k % 5) - 2.0, rng.f32() * 2.0, f32::from(k / 5) - 2.0) / 2.0;
    let vertices: Vec<Vec3> = (0..25).map(vertex).collect();
    let cells = (0..20).filter(|k| k % 5 != 4).flat_map(|k| [[k, k + 1, k + 6], [k, k + 6, k + 5]]);
    let triangles: Vec<[u32; 3]> = cells.chain([[3, 3, 3], [0, 24, 24]]).collect();
    let hulls = triangles.iter().map(|corners| corners.map(|k| vertices[k as usize]).to_vec());
    Whole::of_hulls(Shape3::mesh(&vertices, &triangles).unwrap(), hulls, scale)
}

fn star_with_a_hole(rng: &mut Rng, scale: DVec3) -> Whole<Vec2> {
    let mut ring = |count: u8, least: f32| -> Vec<Vec2> {
        let angle = |k: u8| f32::from(k) / f32::from(count) * std::f32::consts::TAU;
        (0..count).map(|k| Vec2::from_angle(angle(k)) * least * (1.0 + rng.f32())).collect()
    };
    let (outline, holes) = (ring(24, 0.7), [ring(7, 0.3)]);
    let pieces = decompose_polygon(&outline, &holes).unwrap();
    Whole::of_hulls(Shape2::polygon(&outline, &holes).unwrap(), pieces.into_iter(), scale)
}

fn assert_like_brute_force<V: Space>(rng: &mut Rng, mut wholes: Vec<Whole<V>>) {
    const TOLERANCE: f32 = 5e-4;
    wholes.push(Whole::compound(rng));
    let composites = wholes.len();
    wholes.push(Whole::single(Shape::half_space(narrow(vector::<V>(rng))).unwrap()));
    let kinds = V::KINDS.iter().map(|&kind| Sample::<V>::new(rng, kind, 0.6, Style::Loose).shape);
    wholes.extend(kinds.map(Whole::single));
    let count = wholes.len();
    let pairings = (0..count * count).map(|k| (k / count, k % count));
    for (i, j) in pairings.filter(|&(i, j)| i.min(j) < composites).flat_map(|pairing| [pairing; 6])
    {
        let [(at_a, turn_a), (at_b, turn_b)] =
            [(); 2].map(|()| (vector::<V>(rng) * 1.2, turn::<V>(rng, 3.0)));
        let a = wholes[i].shape.at(pose(at_a, turn_a)).unwrap();
        let b = wholes[j].shape.at(pose(at_b, turn_b)).unwrap();
        let row = |(p, at): (&Shape<V>, Pose<V>)| -> Vec<f32> {
            let between =
                |(q, to): (&Shape<V>, _)| p.at(at).unwrap().contact(&q.at(to).unwrap(), f32::MAX);
            wholes[j]
                .part_poses(at_b, turn_b)
                .map(|part| between(part).unwrap().distance())
                .collect()
        };
        let truths: Vec<Vec<f32>> = wholes[i].part_poses(at_a, turn_a).map(row).collect();
        let least = truths.iter().flatten().copied().fold(f32::MAX, f32::min);

        let deepest = a.contact(&b, f32::MAX).unwrap();
        // A part's own way out of an overlap may be buried, and the surface's is then longer.
        let own = truths[deepest.part_a() as usize][deepest.part_b() as usize];
        if least > 0.0 {
            assert_close(deepest.distance(), least, TOLERANCE);
            assert_close(own, least, TOLERANCE);
        } else {
            // A part that has passed through a mesh is apart from it, by no more than it is deep.
            assert!(deepest.distance() <= TOLERANCE && own <= TOLERANCE - deepest.distance());
        }
        assert_close(a.distance(&b).distance(), least.max(0.0), TOLERANCE);
        assert!(least.abs() < TOLERANCE || a.overlaps(&b) == (least < 0.0));
        assert_eq!(a.overlaps(&b), a.contact(&b, 0.0).is_some());

        let mut manifolds = Vec::new();
        a.manifolds(&b, 0.1, &mut manifolds);
        assert!(manifolds.iter().map(|m| (m.part_a(), m.part_b())).is_sorted_by(|p, q| p < q));
        let least_of_all = manifolds.iter().map(|m| m.distance()).reduce(f32::min);
        assert_eq!(least_of_all, a.contact(&b, 0.1).map(|contact| contact.distance()));
        let probe = Shape::sphere(0.02).unwrap();
        for point in manifolds.iter().flat_map(|manifold| manifold.points()) {
            assert!(probe.at(point.point_a()).unwrap().overlaps(&a), "{point:?} is off {a:?}");
            assert!(probe.at(point.point_b()).unwrap().overlaps(&b), "{point:?} is off {b:?}");
        }
        let touching = a.touching_parts(&b, 0.1);
        for (p, q) in (0..truths.len()).flat_map(|p| (0..truths[0].len()).map(move |q| (p, q))) {
            let is_listed = touching.iter().any(|pair| {
                pair.map(|index| [index.part(), index.subpart()]) == [[p as u32; 2], [q as u32; 2]]
            });
            assert!(is_listed == (truths[p][q] < 0.1) || (truths[p][q] - 0.1).abs() < TOLERANCE);
        }
        let boxes =
            wholes[i].part_poses(at_a, turn_a).filter_map(|(p, at)| p.at(at).unwrap().aabb());
        if let Some(expected) = boxes.reduce(|all, one| all.union(&one)) {
            assert_near(a.aabb().unwrap().min(), expected.min(), 1e-5);
            assert_near(a.aabb().unwrap().max(), expected.max(), 1e-5);
        }
    }
}

#[test]
fn meshes_and_compounds_agree_with_their_parts() {
    let rng = &mut Rng::with_seed(40);
    let meshes = vec![terrain(rng, DVec3::ONE), terrain(rng, DVec3::new(2.0, 0.3, 0.8))];
    assert_like_brute_force(rng, meshes);
}

#[test]
fn polygons_and_compounds_agree_with_their_parts() {
    let rng = &mut Rng::with_seed(41);
    let stars =
        vec![star_with_a_hole(rng, DVec3::ONE), star_with_a_hole(rng, DVec3::new(0.4, 2.0, 1.0))];
    assert_like_brute_force(rng, stars);
}

#[test]
fn nested_compound_names_its_outermost_part() {
    let ball = Shape3::sphere(0.5).unwrap();
    let row = |shape: &Shape3, step: Vec3| {
        Shape3::compound((0..3u8).map(|k| (shape.clone(), (step * f32::from(k))))).unwrap()
    };
    let grid = row(&row(&ball, Vec3::X * 2.0), Vec3::Z * 2.0).scaled(Vec3::splat(2.0)).unwrap();
    let probe = ball.at(Vec3::new(4.0, 1.25, 8.0)).unwrap();
    let contact = probe.contact(&grid.at(Vec3::ZERO).unwrap(), 0.0).unwrap();
    assert_eq!((contact.part_a(), contact.part_b(), contact.distance()), (0, 2, -0.25));
}

#[test]
fn two_half_spaces_never_pair() {
    let ground = Shape3::half_space(Vec3::Y).unwrap();
    let (a, b) = (ground.at(Vec3::ZERO).unwrap(), ground.at(Vec3::NEG_Y).unwrap());
    assert!(!a.overlaps(&b) && a.contact(&b, f32::INFINITY).is_none());
    assert_eq!(
        (a.distance(&b).distance(), a.aabb(), a.bounding_sphere()),
        (f32::INFINITY, None, None)
    );
}

#[test]
fn mesh_in_a_compound_names_its_triangles_and_keeps_its_keys_distinct() {
    let rng = &mut Rng::with_seed(42);
    let mesh = terrain(rng, DVec3::new(1.0, 1e-3, 1.0)).shape;
    let pair = Shape3::compound([0.0, 2.0].map(|x| (mesh.clone(), Vec3::X * x))).unwrap();
    let far = (Shape3::sphere(1.0).unwrap(), Vec3::Y * 9.0);
    let level = Shape3::compound([far, (pair, Vec3::ZERO)]).unwrap();
    let cube = Shape3::cuboid(Vec3::ONE).unwrap();
    let (level, cube) =
        (level.at(Vec3::ZERO).unwrap(), cube.at(Vec3::new(1.1, 0.99, 0.1)).unwrap());
    let (mut manifolds, mut keys) = (Vec::new(), HashSet::new());
    level.manifolds(&cube, 0.0, &mut manifolds);
    assert!(manifolds.len() > 16);
    for manifold in manifolds {
        assert_eq!((manifold.part_a(), manifold.part_b(), manifold.subpart_b()), (1, 0, 0));
        assert!(manifold.points().iter().all(|point| keys.insert(point.id())));
    }
    let down = Ray::new(Vec3::new(0.3, 1.0, 0.1), Vec3::NEG_Y, 9.0).unwrap();
    let (bare, nested) = (mesh.at(Vec3::ZERO).unwrap().cast_ray(&down), level.cast_ray(&down));
    assert_eq!(nested.map(|hit| (hit.part(), hit.subpart())), Some((1, bare.unwrap().part())));
}

#[test]
fn shared_compounds_are_built_bounded_and_scaled_without_visiting_each_leaf() {
    let tenfold = |part: Shape3, level: i32| {
        let step = Vec3::AXES[level as usize % 3] * 10f32.powi(level / 3);
        Shape3::compound((0..10u8).map(|k| (part.clone(), step * f32::from(k))))
    };
    let lattice = (0..12).try_fold(Shape3::sphere(0.25).unwrap(), tenfold).unwrap();
    let lattice = lattice.scaled(Vec3::new(-2.0, 2.0, 2.0)).unwrap();
    let aabb = lattice.at(Vec3::ZERO).unwrap().aabb().unwrap();
    assert_near(aabb.min(), Vec3::new(-19_998.5, -0.5, -0.5), 0.01);
    let turned = lattice.at(pose(DVec3::ZERO, DQuat::from_rotation_z(0.5))).unwrap();
    assert_close(turned.aabb().unwrap().max().y, 19_998.0 * 0.5f32.cos() + 0.5, 0.01);
    assert!(lattice.at(Vec3::ZERO).unwrap().contains(Vec3::new(-2468.0, 864.0, 18.0)));
}

fn mirrored_shapes_touch_as_their_images_do<V: Space>() {
    let rng = &mut Rng::with_seed(43);
    let mut shapes = vec![Whole::<V>::compound(rng).shape];
    shapes.extend(V::KINDS.iter().map(|&kind| Sample::new(rng, kind, 1.0, Style::Loose).shape));
    shapes.push(
        Shape::compound(
            shapes.iter().map(|part| (part.clone(), pose(vector::<V>(rng), turn::<V>(rng, 3.0)))),
        )
        .unwrap(),
    );
    shapes.push(Shape::half_space(narrow(vector::<V>(rng))).unwrap());
    let cube = Shape::<V>::cuboid(narrow(DVec3::splat(0.4))).unwrap();
    for (shape, trial) in shapes.iter().flat_map(|shape| (0..32).map(move |trial| (shape, trial))) {
        let signs =
            DVec3::from_array([1, 2, 4].map(|bit| if trial & bit == 0 { 1.0 } else { -1.0 }));
        let (image, at) = (shape.scaled(narrow(signs)).unwrap(), vector::<V>(rng) * 2.5);
        let touch = |shape: &Shape<V>, at: DVec3| {
            let (shape, cube) =
                (shape.at(V::default()).unwrap(), cube.at(narrow::<V>(at)).unwrap());
            let mut manifolds = Vec::new();
            shape.manifolds(&cube, 9.0, &mut manifolds);
            let probe = Shape::sphere(0.02).unwrap();
            let mut points = manifolds.iter().flat_map(|manifold| manifold.points());
            assert!(points.all(|point| probe.at(point.point_a()).unwrap().overlaps(&shape)));
            shape.distance(&cube).distance()
        };
        assert_close(touch(&image, at * signs), touch(shape, at), 1e-3);
    }
}

in_both_dimensions!(mirrored_shapes_touch_as_their_images_do);
