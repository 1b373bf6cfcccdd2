//! Height fields, voxels and polylines answer as the meshes and compounds that equal them.

use fastrand::Rng;
use jostle::glam::{DVec3, IVec3, Vec2, Vec3, ivec2, ivec3, uvec2, vec2, vec3};
use jostle::{Hit, Posed, Ray, Shape, Shape2, Shape3};

use crate::samples::*;

pub type Rows = Vec<Vec<Option<f32>>>;

pub fn rough_rows(rng: &mut Rng, [columns, rows]: [usize; 2], holes: f32) -> Rows {
    let mut height = |i: usize, j: usize| {
        let hills = (i as f32 * 0.21).sin() * (j as f32 * 0.13).cos() * 2.0;
        (rng.f32() >= holes).then(|| hills + rng.f32() * 0.4)
    };
    (0..rows).map(|j| (0..columns).map(|i| height(i, j)).collect()).collect()
}

/// The mesh of a height field, and the part that each of its triangles is there.
fn as_mesh(rows: &Rows, spacing: Vec2) -> (Shape3, Vec<u32>) {
    let (columns, mut vertices, mut triangles, mut parts) = (rows[0].len(), vec![], vec![], vec![]);
    for (j, i) in (0..rows.len()).flat_map(|j| (0..columns).map(move |i| (j, i))) {
        vertices.push(vec3(i as f32 * spacing.x, rows[j][i].unwrap_or(0.0), j as f32 * spacing.y));
        let corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)];
        if corners.iter().all(|&(i, j)| rows.get(j).and_then(|row| *row.get(i)?).is_some()) {
            let [a, b, c, d] = corners.map(|(i, j)| (j * columns + i) as u32);
            triangles.extend([[a, c, b], [a, d, c]]);
            parts.extend([0, 1].map(|half| 2 * (j * (columns - 1) + i) as u32 + half));
        }
    }
    (Shape3::one_sided_mesh(&vertices, &triangles).unwrap(), parts)
}

fn assert_near(ours: Option<f32>, theirs: Option<f32>, case: &str) {
    let are_near = ours.zip(theirs).is_some_and(|(p, q)| (p - q).abs() <= 1e-3);
    assert!(ours == theirs || are_near, "{case}: {ours:?}, not {theirs:?}");
}

/// Asks two shapes everything about bodies within the box of the second. `is_same` compares parts.
pub fn assert_alike<V: Space>(
    rng: &mut Rng,
    shapes: [&Shape<V>; 2],
    trials: usize,
    is_same: impl Fn(&Posed<V>, V, u32, u32) -> bool,
) {
    let aabb = shapes[1].at(V::default()).unwrap().aabb().unwrap();
    let (middle, half) = (wide(aabb.min() + aabb.max()) / 2.0, wide(aabb.max() - aabb.min()) / 2.0);
    let floor = Shape::<V>::half_space(narrow(DVec3::Y)).unwrap();
    for trial in 0..trials {
        let (origin, level) = (vector::<V>(rng) * 3.0, turn::<V>(rng, [0.0, 3.0][trial % 2]));
        let [ours, theirs] = shapes.map(|shape| shape.at(pose(origin, level)).unwrap());
        let place = |rng: &mut Rng| origin + level * (middle + vector::<V>(rng) * (half + 1.0));
        let (from, far) = (place(rng), place(rng));
        let (kind, size) = (V::KINDS[rng.usize(..5)], [0.3, 1.0][rng.usize(..2)]);
        let shape = Sample::<V>::new(rng, kind, size, Style::Loose).shape;
        let shape = if trial % 16 == 15 { &floor } else { &shape };
        let body = shape.at(pose(from, turn::<V>(rng, 3.0))).unwrap();
        let case = &format!("{trial}: {shape:?} and {:?}", shapes[0]);

        assert_eq!(ours.overlaps(&body), theirs.overlaps(&body), "{case}");
        assert_eq!(ours.contains(narrow(from)), theirs.contains(narrow(from)), "{case}");
        let both =
            |ask: &dyn Fn(&Posed<V>) -> Option<f32>| assert_near(ask(&ours), ask(&theirs), case);
        both(&|level| Some(body.distance(level).distance()));
        both(&|level| Some(level.touching_parts(&body, 0.3).len() as f32));
        both(&|level| body.contact(level, 0.3).map(|contact| contact.distance().max(-0.02)));

        let alike = |hits: [Option<Hit<V>>; 2]| {
            assert_near(hits[0].map(|hit| hit.distance()), hits[1].map(|hit| hit.distance()), case);
            hits[0].zip(hits[1]).filter(|(hit, _)| hit.distance() > 0.0)
        };
        let ray = Ray::between(narrow(from), narrow(far)).unwrap();
        if let Some((hit, other)) = alike([ours, theirs].map(|level| level.cast_ray(&ray))) {
            assert!(wide(hit.normal()).distance(wide(other.normal())) < 1e-3, "{case}");
            assert!(
                is_same(&ours, hit.point(), hit.part(), other.part()),
                "{case}: {hit:?}, {other:?}"
            );
        }
        alike([ours, theirs].map(|level| level.ray_exit(&ray)));
        let motion = (far - from).clamp_length_max(9.0);
        alike([ours, theirs].map(|level| body.cast_shape(narrow(motion), &level).unwrap()));
        if trial % 4 == 0 {
            let end = pose::<V>(from + motion, turn::<V>(rng, 3.0));
            both(&|level| Some(body.sweep(end, level, level.pose()).unwrap()?.time()));
        }
    }
}

/// Powers of two, which round nothing, with any signs.
fn factors<V: Space>(rng: &mut Rng) -> V {
    V::from_vec3([(); 3].map(|()| [1.0, 1.0, -1.0, 2.0, -0.5][rng.usize(..5)]).into())
}

#[test]
fn a_height_field_with_no_ground_answers_as_its_one_sided_mesh() {
    let rng = &mut Rng::with_seed(60);
    for size in [[2, 2], [3, 18], [17, 17], [34, 21], [290, 4], [5, 258], [60, 70]] {
        let holes = if size[0] > 2 { 0.04 } else { 0.0 };
        let (rows, spacing, scale) = (rough_rows(rng, size, holes), vec2(0.5, 0.75), factors(rng));
        let (field, (mesh, parts)) =
            (Shape3::height_field(&rows, spacing).unwrap(), as_mesh(&rows, spacing));
        let [field, mesh] =
            [field.with_ground_depth(0.0).unwrap(), mesh].map(|shape| shape.scaled(scale).unwrap());
        assert_alike(rng, [&field, &mesh], 300, |_, _, ours, theirs| {
            ours == parts[theirs as usize]
        });
    }
}

#[test]
fn a_steep_ray_meets_a_height_field_where_it_first_meets_its_mesh() {
    let rng = &mut Rng::with_seed(62);
    for (holes, cliff) in [(0.0, 0.0), (0.0, 9.0), (0.01, 0.0)] {
        let (mut rows, spacing) = (rough_rows(rng, [300, 20], holes), vec2(0.5, 0.75));
        let mut field = Shape3::height_field(&rows, spacing).unwrap();
        // An edit puts a wall just past the first page.
        let wall: Rows = rows.iter().map(|row| vec![row[257].map(|it| it + cliff)]).collect();
        rows.iter_mut().zip(&wall).for_each(|(row, wall)| row[257] = wall[0]);
        field.set_heights(uvec2(257, 0), &wall).unwrap();
        let (field, (mesh, parts)) =
            (field.with_ground_depth(0.0).unwrap(), as_mesh(&rows, spacing));
        for trial in 0..6000 {
            let from =
                vec3(rng.f32() * 40.0 + 112.0, rng.f32() * 16.0 - 2.0, rng.f32() * 16.0 - 1.0);
            let lean =
                vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * [0.0, 0.2, 0.6, 2.0][trial % 4];
            let ray = Ray::new(from, lean - Vec3::Y, 12.0).unwrap();
            let [ours, theirs] =
                [&field, &mesh].map(|it| it.at(Vec3::ZERO).unwrap().cast_ray(&ray));
            assert_eq!(
                ours.map(|hit| (hit.part(), hit.distance())),
                theirs.map(|hit| (parts[hit.part() as usize], hit.distance())),
                "{ray:?}"
            );
        }
    }
}

#[test]
fn no_ray_slips_through_a_height_field_along_the_lines_of_its_grid() {
    let rng = &mut Rng::with_seed(61);
    let (rows, spacing) = (rough_rows(rng, [40, 36], 0.05), vec2(0.5, 0.25));
    let field = Shape3::height_field(&rows, spacing).unwrap().with_ground_depth(0.0).unwrap();
    let (mesh, _) = as_mesh(&rows, spacing);
    let mut hits = 0;
    for _ in 0..4000 {
        let (i, j) = (rng.usize(..40), rng.usize(..36));
        let sample = vec3(i as f32 * spacing.x, rows[j][i].unwrap_or(0.0), j as f32 * spacing.y);
        let back = vec3(rng.i8(-1..2).into(), rng.u8(..3).into(), rng.i8(-1..2).into());
        let from = sample + back * vec3(spacing.x, 0.5, spacing.y) * 8.0;
        let Ok(ray) = Ray::new(from, sample - from, f32::INFINITY) else { continue };
        let [ours, theirs] =
            [&field, &mesh].map(|shape| shape.at(Vec3::ZERO).unwrap().cast_ray(&ray));
        assert_near(
            ours.map(|hit| hit.distance()),
            theirs.map(|hit| hit.distance()),
            &format!("{ray:?}"),
        );
        hits += usize::from(ours.is_some());
    }
    assert!(hits > 2000);
}

pub fn scattered_cells<V: Space>(rng: &mut Rng, count: usize, side: i32) -> Vec<IVec3> {
    let corner = ivec3(rng.i32(-20..9), rng.i32(-20..9), rng.i32(-20..9));
    let depth = ivec3(1, 1, i32::from(V::DIM == 3));
    let cell = |_| (corner + ivec3(rng.i32(0..side), rng.i32(0..side), rng.i32(0..side))) * depth;
    let mut cells: Vec<_> = (0..count).map(cell).collect();
    cells.sort_by_key(IVec3::to_array);
    cells.dedup();
    cells
}

fn assert_voxels_are_like_their_compound<V: Space>(seed: u64, cell: fn(IVec3) -> V::Cell) {
    let rng = &mut Rng::with_seed(seed);
    for (count, side) in [(1, 1), (9, 3), (40, 9), (300, 12), (200, 40)] {
        let (cells, scale) = (scattered_cells::<V>(rng, count, side), factors::<V>(rng));
        let grid =
            Shape::voxels(&cells.iter().map(|&c| cell(c)).collect::<Vec<_>>(), 0.75).unwrap();
        let cube = Shape::cuboid(V::from_vec3(Vec3::splat(0.375))).unwrap();
        let cubes = cells.iter().map(|c| (cube.clone(), V::from_vec3((c.as_vec3() + 0.5) * 0.75)));
        let shapes =
            [grid, Shape::compound(cubes).unwrap()].map(|shape| shape.scaled(scale).unwrap());
        assert_alike(rng, shapes.each_ref(), 300, |grid, point, ours, theirs| {
            grid.voxel(ours, point) == Some(cell(cells[theirs as usize]))
        });
        for most in [0.0, 3.0, 3.0] {
            let place = pose::<V>(DVec3::X, turn::<V>(rng, most));
            let [ours, theirs] =
                shapes.each_ref().map(|shape| shape.at(place).unwrap().aabb().unwrap());
            assert!(
                wide(ours.min() - theirs.min()).length() + wide(ours.max() - theirs.max()).length()
                    < 1e-4
            );
        }
    }
}

#[test]
fn voxels_answer_as_the_compound_of_their_cubes() {
    assert_voxels_are_like_their_compound::<Vec2>(62, IVec3::truncate);
    assert_voxels_are_like_their_compound::<Vec3>(63, |cell| cell);
}

#[test]
fn voxels_that_share_a_number_are_told_apart() {
    let cells = [ivec3(-1, -1, -1), ivec3(2047, -1, -1), ivec3(-1, -1, 1 << 20)];
    let (grid, ceiling) =
        (Shape3::voxels(&cells, 1.0).unwrap(), Shape3::half_space(-Vec3::Y).unwrap());
    let (grid, mut manifolds) = (grid.at(Vec3::ZERO).unwrap(), Vec::new());
    for cell in cells {
        let hit = grid
            .cast_ray(&Ray::new(cell.as_vec3() + vec3(0.5, 9.0, 0.5), -Vec3::Y, 99.0).unwrap())
            .unwrap();
        assert_eq!((hit.distance(), grid.voxel(hit.part(), hit.point())), (8.0, Some(cell)));
    }
    let grid = Shape3::voxels(&cells[..2], 1.0).unwrap();
    grid.at(Vec3::ZERO).unwrap().manifolds(&ceiling.at(Vec3::ZERO).unwrap(), 0.0, &mut manifolds);
    let keys =
        manifolds.iter().flat_map(|m| m.points().iter().map(|point| (m.part_a(), point.id())));
    assert_eq!(keys.collect::<std::collections::HashSet<_>>().len(), 8);
}

#[test]
fn a_polyline_answers_as_the_compound_of_its_segments() {
    let rng = &mut Rng::with_seed(64);
    for (count, closed) in [(2, false), (3, true), (30, false), (90, true)] {
        let point =
            |k: usize| Vec2::from_angle(k as f32 * 6.0 / count as f32) * (4.0 + 2.0 * rng.f32());
        let (points, scale): (Vec<_>, _) = ((0..count).map(point).collect(), factors(rng));
        let segment = |k: usize| {
            (Shape2::convex_hull(&[points[k], points[(k + 1) % count]]).unwrap(), Vec2::ZERO)
        };
        let segments = Shape2::compound((0..count - usize::from(!closed)).map(segment));
        let shapes = [Shape2::polyline(&points, closed), segments]
            .map(|shape| shape.unwrap().scaled(scale).unwrap());
        assert_alike(rng, shapes.each_ref(), 400, |_, _, ours, theirs| ours == theirs);
    }
}

#[test]
fn a_one_sided_polyline_keeps_its_front_through_mirrors_and_repeated_points() {
    let line =
        Shape2::one_sided_polyline(&[Vec2::X * 3.0, Vec2::ZERO, Vec2::ZERO, Vec2::X * -3.0], false);
    let (line, chest) = (line.unwrap(), Shape2::cuboid(Vec2::splat(0.5)).unwrap());
    for scale in [Vec2::ONE, vec2(-1.0, 1.0), vec2(1.0, -1.0), -Vec2::ONE] {
        let (line, up) = (line.scaled(scale).unwrap(), Vec2::Y * scale);
        let (line, at) =
            (line.at(Vec2::ZERO).unwrap(), |height: f32| chest.at(up * height).unwrap());
        assert_eq!(at(-2.0).cast_shape(up * 4.0, &line).unwrap(), None);
        assert_eq!(line.cast_ray(&Ray::between(-up, up).unwrap()), None);
        // Its head is through the line, but its middle is not.
        for height in [-0.625, -0.3, -0.01] {
            assert!(line.contact(&at(height), 1.0).is_none() && !line.overlaps(&at(height)));
            assert_eq!(at(height).cast_shape(up, &line).unwrap(), None);
        }
        assert_eq!(line.cast_ray(&Ray::between(up, -up).unwrap()).unwrap().normal(), up);
        let (hit, sunk) = (
            at(2.0).cast_shape(up * -4.0, &line).unwrap().unwrap(),
            line.contact(&at(0.25), 0.0).unwrap(),
        );
        assert_eq!(
            (hit.distance(), hit.normal(), sunk.distance(), sunk.normal()),
            (1.5, up, -0.25, up)
        );
    }
}

#[test]
fn grids_answer_at_any_scale() {
    for size in [1e-20, 1e-6, 1.0, 1e9] {
        let field = Shape3::height_field(&[[size; 4]; 4], Vec2::splat(size)).unwrap();
        let ball = Shape3::sphere(size).unwrap();
        for grid in [field, Shape3::voxels(&[ivec3(1, 0, 1)], size).unwrap()] {
            let grid = grid.at(Vec3::ZERO).unwrap();
            let from = vec3(1.25, 3.0, 1.5) * size;
            let ray = grid.cast_ray(&Ray::new(from, -Vec3::Y, f32::INFINITY).unwrap());
            let ball = ball.at(from).unwrap();
            let cast = ball.cast_shape(Vec3::Y * -4.0 * size, &grid).unwrap();
            assert_near(ray.map(|hit| hit.distance() / size), Some(2.0), "ray");
            assert_near(cast.map(|hit| hit.distance() / size), Some(1.0), "cast");
            assert_near(Some(grid.distance(&ball).distance() / size), Some(1.0), "distance");
        }
    }
}

#[test]
fn bad_levels_are_refused_by_name() {
    let field = |rows: &[&[f32]], spacing| Shape3::height_field(rows, spacing).map(drop);
    let (row, long): (&[f32], _) = (&[0.0, 0.0], vec![0.0; 1 << 16]);
    for (result, cause) in [
        (field(&[row, &[0.0]], Vec2::ONE), "heights is ragged, with 1 in row 1"),
        (field(&[row], Vec2::ONE), "heights is 1 × 2 samples"),
        (field(&[], Vec2::ONE), "heights is 0 × 0 samples"),
        (field(&vec![&long[..]; 1 << 16], Vec2::ONE), "heights is 65536 × 65536 samples"),
        (field(&[row, &[0.0, f32::NAN]], Vec2::ONE), "heights is NaN in row 1, column 1"),
        (field(&[row, row], Vec2::X), "spacing is [1, 0]"),
        (field(&[row, row], Vec2::INFINITY), "spacing is [inf, inf]"),
        (Shape2::polyline(&[Vec2::X], true).map(drop), "at least two points"),
        (Shape2::polyline(&[Vec2::X, Vec2::NAN], true).map(drop), "points is [NaN, NaN]"),
        (Shape2::voxels(&[], 1.0).map(drop), "cells is empty"),
        (Shape2::voxels(&[ivec2(0, i32::MIN)], 1.0).map(drop), "cells is [0, -2147483648]"),
        (Shape2::voxels(&[ivec2(0, 0)], f32::NAN).map(drop), "size is NaN"),
        (Shape2::voxels(&[ivec2(0, 0)], 0.0).map(drop), "size is 0"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
