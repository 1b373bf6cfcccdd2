//! A flat floor that is cut up in any way must act on a body as one slab does.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3, Vec2, Vec3, ivec2, ivec3};
use jostle::{Manifold, Posed, Shape, Shape2, Shape3};

use crate::samples::*;

/// Every floor has its top at y = 0, and reaches this far to each side.
const HALF: f64 = 3.0;
const MARGIN: f32 = 0.05;

type Triangle = [DVec3; 3];

pub fn unwelded(triangles: impl IntoIterator<Item = Triangle>) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let corners: Vec<Vec3> = triangles.into_iter().flatten().map(narrow).collect();
    let indices = (0..corners.len() as u32).step_by(3).map(|k| [k, k + 1, k + 2]).collect();
    (corners, indices)
}

/// A mesh with no shared vertex.
pub fn soup(triangles: impl IntoIterator<Item = Triangle>, one_sided: bool) -> Shape3 {
    let (corners, indices) = unwelded(triangles);
    if one_sided {
        Shape3::one_sided_mesh(&corners, &indices)
    } else {
        Shape3::mesh(&corners, &indices)
    }
    .unwrap()
}

/// Anticlockwise from outside.
pub fn box_triangles(min: DVec3, max: DVec3) -> impl Iterator<Item = Triangle> {
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(move |n| {
        let u = DVec3::new(n.y, n.z, n.x);
        let v = n.cross(u);
        let corner = |signs: DVec3| DVec3::select(signs.cmpgt(DVec3::ZERO), max, min);
        let [a, b, c, d] = [n + u + v, n - u + v, n - u - v, n + u - v].map(corner);
        [[a, b, c], [a, c, d]]
    })
}

/// Boxes of many sizes and depths, in one or more layers.
fn blocks<V: Space>(rng: &mut Rng) -> Vec<[DVec3; 2]> {
    let mut all = vec![[DVec3::new(-HALF, -1.0, -HALF), DVec3::new(HALF, 0.0, HALF)]];
    for _ in 0..[4, 20, 40 * V::DIM * V::DIM][rng.usize(..3)] {
        let width = |k: usize| (all[k][1] - all[k][0]).max_element();
        let (j, k) = (rng.usize(..all.len()), rng.usize(..all.len()));
        let [min, max] = all.swap_remove(if width(j) > width(k) { j } else { k });
        let axis = if rng.u8(..8) == 0 { 1 } else { 2 * rng.usize(..V::DIM - 1) };
        let (mut end, mut start) = (max, min);
        end[axis] =
            f64::from((min[axis] + (max[axis] - min[axis]) * (0.1 + 0.8 * rng.f64())) as f32);
        start[axis] = end[axis];
        all.extend([[min, end], [start, max]]);
    }
    all
}

/// Triangles that face up, with T-junctions.
fn shards(rng: &mut Rng) -> Vec<Triangle> {
    let [a, b, c, d] = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]]
        .map(|[x, z]| DVec3::new(x, 0.0, z) * HALF);
    let mut all = vec![[a, b, c], [a, c, d]];
    for _ in 0..[4, 60, 900][rng.usize(..3)] {
        let mut corners = all.remove(rng.usize(..all.len().div_ceil(2)));
        let longest = (0..3).max_by_key(|&k| corners[k].distance(corners[(k + 1) % 3]).to_bits());
        corners.rotate_left(longest.unwrap());
        let ([a, b, c], share) = (corners, 0.2 + 0.6 * rng.f64());
        all.extend([[a, a.lerp(b, share), c], [a.lerp(b, share), b, c]]);
    }
    all
}

/// With an overlap, each block sticks that far into its neighbours.
fn tiles<V: Space>(rng: &mut Rng, overlap: f64) -> Shape<V> {
    let tile = |[min, max]: [DVec3; 2]| {
        let half = (max - min) / 2.0 + DVec3::new(overlap, 0.0, overlap);
        (Shape::cuboid(narrow(half)).unwrap(), narrow::<V>(min.midpoint(max)))
    };
    Shape::compound(blocks::<V>(rng).into_iter().map(tile)).unwrap()
}

fn floors_2d(rng: &mut Rng) -> Vec<Shape2> {
    let mut xs: Vec<f32> = (0..20).map(|_| (rng.f32() * 2.0 - 1.0) * HALF as f32).collect();
    xs.extend([-HALF as f32, HALF as f32]);
    xs.sort_by(f32::total_cmp);
    let top: Vec<Vec2> = xs.iter().map(|&x| Vec2::X * x).collect();
    let teeth: Vec<Vec2> = xs.iter().map(|&x| Vec2::new(x, -1.0 - rng.f32())).collect();
    let wedges = (1..xs.len())
        .flat_map(|k| [[top[k - 1], top[k], teeth[k]], [top[k - 1], teeth[k], teeth[k - 1]]]);
    let wedges = wedges.map(|corners| (Shape2::convex_hull(&corners).unwrap(), Vec2::ZERO));
    let outline: Vec<Vec2> = teeth.iter().chain(top.iter().rev()).copied().collect();
    vec![
        tiles(rng, 0.0),
        tiles(rng, 0.1),
        Shape2::compound(wedges).unwrap(),
        Shape2::polygon(&outline, &[]).unwrap(),
    ]
}

fn floors_3d(rng: &mut Rng) -> Vec<Shape3> {
    let closed = |rng: &mut Rng| {
        blocks::<Vec3>(rng).into_iter().flat_map(|[min, max]| box_triangles(min, max))
    };
    let hull = |corners: Triangle| {
        let points = corners.iter().flat_map(|&p| [p, p - DVec3::Y]).map(narrow);
        (Shape3::convex_hull(&points.collect::<Vec<_>>()).unwrap(), Vec3::ZERO)
    };
    let mut mixed = shards(rng);
    mixed.iter_mut().step_by(3).for_each(|corners| corners.reverse());
    let chunks = mixed.chunks(50).map(|chunk| (soup(chunk.iter().copied(), false), Vec3::ZERO));
    vec![
        Shape3::compound(chunks).unwrap(),
        soup(mixed, false),
        soup(shards(rng), true),
        soup(closed(rng), false),
        soup(closed(rng), true),
        tiles(rng, 0.0),
        tiles(rng, 0.1),
        Shape3::compound(shards(rng).into_iter().map(hull)).unwrap(),
    ]
}

/// The floor from -HALF to HALF that a grid makes, which starts at its own origin.
fn centred<V: Space>(grid: jostle::Result<Shape<V>>) -> Shape<V> {
    Shape::compound([(grid.unwrap(), narrow::<V>(DVec3::new(-HALF, 0.0, -HALF)))]).unwrap()
}

fn levels_2d(rng: &mut Rng) -> Vec<Shape2> {
    let mut xs: Vec<f32> =
        (0..rng.usize(1..60)).map(|_| (rng.f32() * 2.0 - 1.0) * HALF as f32).collect();
    xs.extend([-HALF as f32, HALF as f32, xs[0]]);
    xs.sort_by(|p, q| q.total_cmp(p));
    let top: Vec<Vec2> = xs.iter().map(|&x| Vec2::X * x).collect();
    let half = rng.i32(2..20);
    let cells: Vec<_> = (-half..half).flat_map(|x| [ivec2(x, -1), ivec2(x, -2)]).collect();
    vec![
        Shape2::polyline(&top, false).unwrap(),
        Shape2::one_sided_polyline(&top, false).unwrap(),
        Shape2::voxels(&cells, HALF as f32 / half as f32).unwrap(),
    ]
}

fn levels_3d(rng: &mut Rng) -> Vec<Shape3> {
    let (columns, rows, half) = (rng.usize(2..40), rng.usize(2..40), rng.i32(2..14));
    let spacing = 2.0 * HALF as f32 / Vec2::new(columns as f32 - 1.0, rows as f32 - 1.0);
    let layer = |y| (-half..half).flat_map(move |x| (-half..half).map(move |z| ivec3(x, y, z)));
    let cells: Vec<_> = layer(-1).chain(layer(-2)).collect();
    let slab = box_triangles(DVec3::new(-HALF, -1.0, -HALF), DVec3::new(HALF, 0.0, HALF));
    let (corners, indices) = unwelded(slab);
    vec![
        centred(Shape3::height_field(&vec![vec![0.0; columns]; rows], spacing)),
        Shape3::voxels(&cells, HALF as f32 / half as f32).unwrap(),
        Shape3::solid_mesh(&corners, &indices).unwrap(),
    ]
}

/// Each with the turn in which it rests.
fn bodies<V: Space>() -> Vec<(Shape<V>, DQuat)> {
    let (upright, lying) = (DQuat::IDENTITY, DQuat::from_rotation_z(FRAC_PI_2));
    let (half, capsule) = (DVec3::new(0.5, 0.3, 0.4), Shape::capsule(0.3, 0.6).unwrap());
    let corners =
        box_triangles(-half, half).flatten().map(|p| narrow(p * DVec3::new(1.0 + p.y, 1.0, 1.0)));
    let mut all = vec![
        (Shape::sphere(0.5).unwrap(), upright),
        (capsule.clone(), upright),
        (capsule, lying),
        (Shape::cuboid(narrow(half)).unwrap(), upright),
        (Shape::convex_hull(&corners.collect::<Vec<_>>()).unwrap(), upright),
    ];
    if V::DIM == 3 {
        all.push((V::lift(Shape3::cylinder(0.4, 0.3).unwrap()), lying));
    }
    all
}

/// The least push and twist, about `center`, that keep a body of unit mass and inertia out of the
/// floor when it has `moved`: what a frictionless solver would apply.
fn reaction(points: &[(DVec3, DVec3, f64)], center: DVec3, moved: [DVec3; 2]) -> [DVec3; 2] {
    let (mut total, mut impulses) = ([DVec3::ZERO; 2], vec![0.0; points.len()]);
    for _ in 0..20_000 {
        let mut change = 0.0f64;
        for (&(point, normal, distance), impulse) in points.iter().zip(&mut impulses) {
            let arm = (point - center).cross(normal);
            let gap = distance + (moved[0] + total[0]).dot(normal) + (moved[1] + total[1]).dot(arm);
            let step = (-gap / (1.0 + arm.length_squared())).max(-*impulse);
            (*impulse, change) = (*impulse + step, change.max(step.abs()));
            total = [total[0] + normal * step, total[1] + arm * step];
        }
        if change < 1e-9 {
            break;
        }
    }
    total
}

/// Each point on the floor, the floor's normal there, and the distance.
fn points<V: Space>(
    floor: &Posed<V>,
    body: &Posed<V>,
    floor_first: bool,
    merged: bool,
) -> Vec<(DVec3, DVec3, f64)> {
    let (a, b) = if floor_first { (floor, body) } else { (body, floor) };
    let mut manifolds = Vec::new();
    if merged {
        a.merged_manifolds(b, MARGIN, &mut manifolds)
    } else {
        a.manifolds(b, MARGIN, &mut manifolds)
    }
    let least = manifolds.iter().map(Manifold::distance).reduce(f32::min);
    assert_eq!(least, a.contact(b, MARGIN).map(|contact| contact.distance()));
    let points = manifolds.iter().flat_map(|m| m.points().iter().map(|point| (m.normal(), point)));
    let seen = points.map(|(normal, point)| match floor_first {
        true => (wide(point.point_a()), wide(normal), point.distance().into()),
        false => (wide(point.point_b()), -wide(normal), point.distance().into()),
    });
    seen.collect()
}

fn assert_like_a_slab<V: Space>(seed: u64, rounds: usize, floors: fn(&mut Rng) -> Vec<Shape<V>>) {
    let rng = &mut Rng::with_seed(seed);
    let slab = Shape::cuboid(narrow(DVec3::splat(HALF))).unwrap();
    let (probe, bodies) = (Shape::<V>::sphere(1e-3).unwrap(), bodies::<V>());
    let floors: Vec<_> = (0..rounds).flat_map(|_| floors(rng).into_iter().enumerate()).collect();
    for (round, (kind, floor)) in floors.iter().enumerate() {
        for (trial, (shape, resting)) in bodies.iter().cycle().take(8 * bodies.len()).enumerate() {
            let level = if rng.bool() { DQuat::IDENTITY } else { turn::<V>(rng, 3.0) };
            let tilt = [0.0, 1e-4, 1e-2, 0.2][rng.usize(..4)];
            let heading = DQuat::from_rotation_y(if V::DIM == 3 && rng.bool() {
                rng.f64() * 6.0
            } else {
                0.0
            });
            let rotation = turn::<V>(rng, tilt) * heading * *resting;
            let lowest = shape.at(pose(DVec3::ZERO, rotation)).unwrap().aabb().unwrap().min();
            let gap = [-0.03, -0.002, 0.0, 0.004][rng.usize(..4)];
            let center = level * (vector::<V>(rng) * 1.8).with_y(gap - wide(lowest).y);
            let body = shape.at(pose(center, level * rotation)).unwrap();
            let (floor, up) = (floor.at(pose(DVec3::ZERO, level)).unwrap(), level * DVec3::Y);
            let slab = slab.at(pose(up * -HALF, level)).unwrap();
            let (floor_first, merged) = (rng.bool(), rng.u8(..4) == 0);
            let case = format!(
                "{round}.{trial}: {shape:?} tilted {tilt}, {gap} over floor {kind}, merged {merged}"
            );

            let found = points(&floor, &body, floor_first, merged);
            for &(point, normal, distance) in &found {
                assert!(
                    normal.distance(up) < 2e-3,
                    "{case}: the normal is {}",
                    level.inverse() * normal
                );
                assert!(
                    point.dot(up).abs() < 1e-3,
                    "{case}: {} is off the floor",
                    level.inverse() * point
                );
                let on_body = probe.at(narrow::<V>(point + normal * distance)).unwrap();
                let depth = on_body.contact(&body, 0.0).map(|contact| contact.distance());
                assert!(depth.is_some_and(|depth| depth > -2e-3), "{case}: {depth:?} off the body");
            }
            assert!(!merged || found.len() <= 2 * V::DIM - 2, "{case}: {} points", found.len());
            let spin = turn::<V>(rng, 0.01).to_scaled_axis();
            let moved = [up * -0.01 + (level * vector::<V>(rng).with_y(0.0)) * 0.1, spin];
            let [force, torque] = reaction(&found, center, moved);
            let [wanted_force, wanted_torque] =
                reaction(&points(&slab, &body, floor_first, false), center, moved);
            let error = force.distance(wanted_force).max(torque.distance(wanted_torque));
            // A round side has points at seams that the two on a slab only approximate.
            assert!(
                error < 2e-4 + 0.02 * wanted_force.length(),
                "{case}: {force} and {torque}, not {wanted_force} and {wanted_torque}"
            );
        }
    }
}

#[test]
fn cut_floors_give_the_force_and_torque_of_a_slab_in_2d() {
    assert_like_a_slab(50, 20, floors_2d);
}

#[test]
fn cut_floors_give_the_force_and_torque_of_a_slab_in_3d() {
    assert_like_a_slab(51, 8, floors_3d);
}

#[test]
fn the_shapes_of_levels_give_the_force_and_torque_of_a_slab() {
    assert_like_a_slab(52, 20, levels_2d);
    assert_like_a_slab(53, 8, levels_3d);
}
