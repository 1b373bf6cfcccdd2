//! Convex parts of meshes.

use fastrand::Rng;
use jostle::glam::{Vec2, Vec3, ivec3, vec3};
use jostle::{Aabb3, ConvexDecomposition, DecompositionOptions, Shape3, ShapeKind};

use crate::models::{Model, signed_distance, volume};
use crate::samples::*;

fn decompose(model: &Model, options: DecompositionOptions) -> ConvexDecomposition {
    ConvexDecomposition::new(&model.vertices, &model.triangles, options).unwrap()
}

fn corners(shape: &Shape3) -> Vec<Vec<Vec3>> {
    let ShapeKind::Compound { parts, .. } = shape.kind() else { panic!("{shape:?}") };
    let of_hull = |(part, _): &(Shape3, _)| match part.kind() {
        ShapeKind::ConvexHull { points, .. } => points,
        other => panic!("{other:?}"),
    };
    parts.iter().map(of_hull).collect()
}

/// Checks that the parts hold the triangles of `model` and the inside of `truth`, and stray no farther
/// from `truth` than they say. Gives their number.
fn check(model: &Model, truth: &Shape3, found: &ConvexDecomposition) -> usize {
    let rng = &mut Rng::with_seed(8);
    let bounds = Aabb3::from_points(&model.vertices).unwrap();
    let diagonal = wide(bounds.max() - bounds.min()).length() as f32;
    let slack = 1e-4 * diagonal + 1e-6 * bounds.max().abs().max_element();
    let (parts, dot) = (found.shape().at(Vec3::ZERO).unwrap(), Shape3::sphere(0.0).unwrap());
    let is_held = |point: Vec3| parts.distance(&dot.at(point).unwrap()).distance() <= slack;
    for [a, b, c] in model.corners() {
        assert!([a, b, c, a.lerp(b, rng.f32()).lerp(c, rng.f32())].into_iter().all(is_held));
    }
    let is_near = |point| signed_distance(truth, point) <= 1.1 * found.error() * diagonal + slack;
    let all = corners(found.shape());
    assert!(all.iter().flatten().copied().all(is_near));
    for _ in 0..2000 {
        let point =
            bounds.min() + (bounds.max() - bounds.min()) * vector::<Vec3>(rng).abs().as_vec3();
        assert!(is_held(point) || signed_distance(truth, point) > 0.0, "{point} is left out");
        assert!(!parts.contains(point) || is_near(point), "{point} strays");
    }
    assert!(all.iter().all(|corners| corners.len() <= 32));
    all.len()
}

#[test]
fn parts_enclose_a_mesh_in_any_pose_and_keep_its_hollows() {
    let rng = &mut Rng::with_seed(9);
    let bottle = [
        [0.0, 0.0],
        [1.0, 0.0],
        [1.0, 2.0],
        [0.2, 3.0],
        [0.1, 3.0],
        [0.8, 2.0],
        [0.8, 0.2],
        [0.0, 0.2],
    ];
    let bottle = Model::revolved(&bottle.map(Vec2::from), 8);
    for (model, hollow) in [(Model::ring(), Vec3::ZERO), (Model::cup(), Vec3::Y), (bottle, Vec3::Y)]
    {
        let turn = turn::<Vec3>(rng, 3.0).as_quat();
        let model = model.moved(|it| turn * it);
        let (solid, found) =
            (model.shape(Shape3::solid_mesh), decompose(&model, Default::default()));
        assert!(found.error() <= 0.03, "{}", found.error());
        assert!(check(&model, &solid, &found) <= 24);
        assert!(signed_distance(found.shape(), turn * hollow) > 0.5);
        assert_eq!(found.shape().mass_properties(), solid.mass_properties());
    }
}

#[test]
fn a_soup_is_decomposed_as_the_solid_that_it_stands_for() {
    let rng = &mut Rng::with_seed(10);
    let (ring, whole) = (Model::ring(), Model::ring().shape(Shape3::solid_mesh));
    let mut soup = ring.clone();
    (soup.vertices, soup.triangles) =
        crate::floors::unwelded(ring.corners().map(|it| it.map(wide)));
    soup.triangles.retain(|_| rng.f32() > 0.03);
    soup.triangles.iter_mut().filter(|_| rng.f32() < 0.2).for_each(|it| it.reverse());
    rng.shuffle(&mut soup.triangles);
    let found = decompose(&soup, Default::default());
    assert!(found.error() <= 0.03 && corners(found.shape()).len() <= 12);
    assert_close(volume(found.shape()), volume(&whole), 0.03);
    for point in (0..1000).map(|_| vector::<Vec3>(rng).as_vec3() * vec3(1.3, 0.3, 1.3)) {
        let depth = -signed_distance(&whole, point);
        let is_held = found.shape().at(Vec3::ZERO).unwrap().contains(point);
        assert!(if is_held { depth > -0.12 } else { depth < 0.05 }, "{point}");
    }
}

#[test]
fn shapes_that_cross_become_a_part_each_and_weigh_as_their_union() {
    let bar = |half: Vec3| (Shape3::cuboid(half).unwrap(), Vec3::ZERO);
    let jack = Model::of(&Shape3::compound(Vec3::AXES.map(|it| bar(it * 4.0 + 1.0))).unwrap());
    let found = decompose(&jack, Default::default());
    assert_eq!(check(&jack, &jack.shape(Shape3::solid_mesh), &found), 3);
    assert!(found.error() < 1e-5);
    assert_close(volume(found.shape()), 3.0 * 40.0 - 2.0 * 8.0, 0.5);
}

#[test]
fn a_cavity_stays_empty_and_so_does_a_cup_of_no_thickness() {
    let cells = (0..27).filter(|&k| k != 13).map(|k| ivec3(k % 3, k / 3 % 3, k / 9));
    let safe = Model::of(&Shape3::voxels(&cells.collect::<Vec<_>>(), 1.0).unwrap());
    let found = decompose(&safe, Default::default());
    let parts = check(&safe, &safe.shape(Shape3::solid_mesh), &found);
    assert!(parts <= 12, "{parts}");
    assert!(signed_distance(found.shape(), Vec3::splat(1.5)) > 0.3);

    let cup = Model::revolved(&[Vec2::ZERO, Vec2::X, Vec2::new(1.0, 2.0)], 8);
    let found = decompose(&cup, Default::default());
    assert!(check(&cup, &cup.shape(Shape3::mesh), &found) <= 12 && found.error() <= 0.03);
    assert!(volume(found.shape()) > 5.0);
}

#[test]
fn any_scale_and_place_and_any_flat_mesh_will_do() {
    let cells = [ivec3(0, 0, 0), ivec3(1, 0, 0), ivec3(0, 1, 0)];
    let step = Model::of(&Shape3::voxels(&cells, 1.0).unwrap());
    for (scale, shift, parts) in [
        (Vec3::splat(1e-12), 0.0, 2),
        (Vec3::splat(1e15), 0.0, 2),
        (Vec3::ONE, 9000.0, 2),
        (vec3(1.0, 1.0, 0.0), 0.0, 2),
        (Vec3::X, 0.0, 1),
        (Vec3::ZERO, 1.0, 1),
    ] {
        let model = step.moved(|it| it * scale + shift);
        let found = decompose(&model, Default::default());
        let truth = model.shape(if scale.z > 0.0 { Shape3::solid_mesh } else { Shape3::mesh });
        assert_eq!(check(&model, &truth, &found), parts, "{scale}");
        assert!(found.error() <= 0.03, "{scale}: {}", found.error());
    }
}

#[test]
fn options_set_the_error_or_the_count() {
    let (ring, default) = (Model::ring(), DecompositionOptions::default());
    let solid = ring.shape(Shape3::solid_mesh);
    let coarse = decompose(&ring, default.with_max_error(0.1));
    assert!(check(&ring, &solid, &coarse) <= 4 && (0.03..=0.1).contains(&coarse.error()));
    for count in [1, 2, 5] {
        let found = decompose(&ring, default.with_max_parts(count));
        assert!(check(&ring, &solid, &found) == count && found.error() > 0.03);
    }
    let counted =
        decompose(&ring, default.with_max_error(0.0).with_max_parts(12).with_max_corners(12));
    assert_eq!(check(&ring, &solid, &counted), 12);
    assert!(corners(counted.shape()).iter().all(|corners| corners.len() <= 12));
    for (options, field) in [
        (default.with_max_error(f32::NAN), "max_error"),
        (default.with_max_parts(0), "max_parts"),
        (default.with_max_corners(7), "max_corners"),
    ] {
        let error = ConvexDecomposition::new(&ring.vertices, &ring.triangles, options).unwrap_err();
        assert_eq!(error.field(), Some(field));
    }
}

/// A change to the method changes the hash. It must then be the same on every platform.
#[test]
fn parts_are_the_same_on_every_platform_and_thread_count() {
    let hash = || {
        let all = corners(&Model::ring().shape(Shape3::convex_decomposition));
        let numbers = all.iter().flatten().flat_map(|corner| (corner + 0.0).to_array());
        numbers
            .fold(0u64, |hash, it| (hash ^ u64::from(it.to_bits())).wrapping_mul(0x100_0000_01b3))
    };
    let wanted = 0xe88b_02cc_ac8c_82d3;
    assert_eq!(hash(), wanted);
    #[cfg(feature = "parallel")]
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(hash), wanted);
    }
}
