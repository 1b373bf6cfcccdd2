//! Collisions within meshes that deform.

mod exact;
mod lattice;
#[cfg(feature = "gpu")]
mod shaders;

use fastrand::Rng;
use jostle::glam::{DVec3, Vec2, Vec3, vec2, vec3};
use jostle::{Element, ErrorKind, SoftMesh2, SoftMesh3};

fn vector(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// A vertex and a triangle, or else two edges.
fn one_pair(is_triangle: bool) -> SoftMesh3 {
    match is_triangle {
        true => SoftMesh3::new(4, &[[1, 2, 3]], &[]).unwrap(),
        false => SoftMesh3::new(4, &[], &[[0, 1], [2, 3]]).unwrap(),
    }
}

fn between(start: &[Vec3], end: &[Vec3], time: f32) -> Vec<Vec3> {
    let at = |(p, q): (&Vec3, &Vec3)| p.as_dvec3().lerp(q.as_dvec3(), time.into()).as_vec3();
    start.iter().zip(end).map(at).collect()
}

/// Two crumpled sheets of 7 × 7 vertices, one above the other.
fn sheets(rng: &mut Rng) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let place = |k: u32| {
        vec3((k % 7) as f32, (k / 49) as f32 * 0.8, (k / 7 % 7) as f32) + vector(rng) * 0.3
    };
    let lower = jostle_scenes::grid_triangles(6);
    let upper = lower.iter().map(|triangle| triangle.map(|vertex| vertex + 49));
    ((0..98).map(place).collect(), lower.iter().copied().chain(upper).collect())
}

#[test]
fn a_proximity_has_the_closest_points_by_its_weights() {
    let rng = &mut Rng::with_seed(2);
    for trial in 0..2000 {
        let is_triangle = trial % 2 == 0;
        let mut corners = [(); 4].map(|()| vector(rng));
        if trial % 5 == 0 {
            corners = corners.map(Vec3::round);
        }
        let near = one_pair(is_triangle).proximity(&corners, 9.0).unwrap()[0];
        let (first, second) = corners.split_at(if is_triangle { 1 } else { 2 });
        let blend = |corners: &[Vec3], weights: [f32; 3]| -> DVec3 {
            assert!(
                weights.iter().all(|&it| it >= 0.0)
                    && (weights.iter().sum::<f32>() - 1.0).abs() < 1e-6
            );
            corners.iter().zip(weights).map(|(corner, weight)| (corner * weight).as_dvec3()).sum()
        };
        let way = blend(second, near.weights()[1]) - blend(first, near.weights()[0]);
        assert!(way.as_vec3().abs_diff_eq(near.normal() * near.distance(), 1e-6), "{corners:?}");
        // No points are closer if the elements are as far apart along the normal.
        for (p, q) in first.iter().flat_map(|p| second.iter().map(move |q| (p, q))) {
            assert!((q - p).dot(near.normal()) >= near.distance() - 1e-5, "{corners:?}");
        }
    }
}

#[test]
fn the_search_finds_what_each_pair_finds_alone_in_order() {
    let rng = &mut Rng::with_seed(3);
    let (positions, triangles) = sheets(rng);
    let mut mesh = SoftMesh3::new(positions.len(), &triangles, &[]).unwrap();
    let found: Vec<_> = mesh
        .proximity(&positions, 0.6)
        .unwrap()
        .iter()
        .map(|it| (it.elements(), it.distance()))
        .collect();

    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let edges: std::collections::BTreeSet<_> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    let mut alone = [one_pair(false), one_pair(true)];
    let mut expected = Vec::new();
    let mut try_pair = |elements: [Element; 2], mut vertices: [u32; 4]| {
        let corners = vertices.map(|vertex| positions[vertex as usize]);
        vertices.sort_unstable();
        if vertices.windows(2).all(|pair| pair[0] != pair[1])
            && corners[0].distance(corners[3]) < 5.0
        {
            let mesh = &mut alone[usize::from(matches!(elements[0], Element::Vertex(_)))];
            expected.extend(
                mesh.proximity(&corners, 0.6).unwrap().iter().map(|it| (elements, it.distance())),
            );
        }
    };
    for vertex in 0..positions.len() as u32 {
        for (&[a, b, c], index) in triangles.iter().zip(0..) {
            try_pair([Element::Vertex(vertex), Element::Triangle(index)], [vertex, a, b, c]);
        }
    }
    for &first in &edges {
        for &second in edges.range(first..) {
            try_pair(
                [first, second].map(Element::Edge),
                [first[0], first[1], second[0], second[1]],
            );
        }
    }
    assert!(found.len() > 100);
    assert_eq!(found, expected);
}

#[test]
fn nothing_crosses_in_safe_steps_or_within_safe_radii() {
    let rng = &mut Rng::with_seed(4);
    let (mut positions, triangles) = sheets(rng);
    let mut mesh = SoftMesh3::new(positions.len(), &triangles, &[]).unwrap();
    let first = positions.clone();
    let mut would_collide = 0;
    for round in 0..60 {
        // The sheets are pressed through each other.
        let goal = |(k, point): (usize, &Vec3)| {
            point + vector(rng) * 0.2 + Vec3::Y * if k < 49 { 0.5 } else { -0.5 }
        };
        let end: Vec<_> = positions.iter().enumerate().map(goal).collect();
        would_collide += usize::from(!mesh.collisions(&positions, &end, 0.0).unwrap().is_empty());
        if round < 3 {
            let step = mesh.safe_step(&positions, &end, 0.0).unwrap();
            assert!(step.share() > 0.0 && step.share() < 1.0);
            assert_eq!(step.by_vertex().iter().copied().fold(1.0, f32::min), step.share());
            positions = between(&positions, &end, step.share());
        } else {
            let radii = mesh.safe_radii(&positions, 0.2).unwrap();
            for ((point, end), &radius) in positions.iter_mut().zip(end).zip(radii) {
                // A radius that is no more than the rounding of a position can't be used.
                *point = point.move_towards(end, if radius > 1e-5 { radius } else { 0.0 });
            }
        }
        assert!(mesh.crossings(&positions).unwrap().is_empty(), "round {round}");
    }
    let farthest =
        positions.iter().zip(first).map(|(now, then)| now.distance(then)).fold(0.0, f32::max);
    assert!(would_collide > 50 && farthest > 0.3, "{would_collide}, {farthest}");
}

#[test]
fn a_pair_that_starts_very_near_can_still_slide_and_close_in() {
    let mut mesh = one_pair(true);
    let start = [Vec3::Y * 1e-5, Vec3::X, Vec3::Z, vec3(-1.0, 0.0, -1.0)];
    let moved = |to: Vec3| [to, start[1], start[2], start[3]];
    assert_eq!(mesh.safe_step(&start, &moved(vec3(0.3, 1e-5, 0.1)), 0.0).unwrap().share(), 1.0);
    let share = mesh.safe_step(&start, &moved(Vec3::Y * -1e-5), 0.0).unwrap().share();
    assert!((0.45..0.5).contains(&share), "{share}");
    assert_eq!(mesh.safe_step(&start, &moved(Vec3::Y), 1e-4).unwrap().share(), 0.0);
}

#[test]
fn rods_and_points_meet_at_their_thickness_in_both_dimensions() {
    let start = [vec2(-1.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(5.0, 0.0), vec2(7.0, 0.0)];
    let end = [start[0], start[1], vec2(0.0, -1.0), vec2(7.0, 0.0), vec2(5.0, 0.0)];
    let flat =
        SoftMesh2::new(5, &[], &[[1, 0]]).unwrap().collisions(&start, &end, 0.5).unwrap().to_vec();
    let [start, end] = [start, end].map(|points| points.map(|point| point.extend(0.0)));
    assert_eq!(
        SoftMesh3::new(5, &[], &[[1, 0]]).unwrap().collisions(&start, &end, 0.5).unwrap(),
        flat
    );
    let pairs = [[Element::Vertex(2), Element::Edge([0, 1])], [3, 4].map(Element::Vertex)];
    assert_eq!(flat.iter().map(|hit| hit.elements()).collect::<Vec<_>>(), pairs);
    for (hit, time) in flat.iter().zip([0.25, 0.375]) {
        assert!((time - 1e-3..=time).contains(&hit.time()));
    }
}

#[test]
fn an_edge_crosses_at_a_seam_and_not_where_it_only_ends() {
    let mut mesh = SoftMesh3::new(6, &[[0, 1, 2], [0, 2, 3]], &[[4, 5]]).unwrap();
    let with_rod = |low: f32| [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y, Vec3::Y * low];
    let both = [0, 1].map(|index| [Element::Edge([4, 5]), Element::Triangle(index)]);
    assert_eq!(mesh.crossings(&with_rod(-1e-30)).unwrap(), both);
    assert!(mesh.crossings(&with_rod(0.0)).unwrap().is_empty());

    let mut lines = SoftMesh2::new(4, &[], &[[0, 1], [2, 3]]).unwrap();
    assert_eq!(lines.crossings(&[Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y]).unwrap().len(), 1);
    assert!(lines.crossings(&[Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::ONE * 0.5]).unwrap().is_empty());
}

#[test]
fn layers_and_ignored_vertices_keep_elements_apart() {
    let (positions, triangles) = sheets(&mut Rng::with_seed(5));
    let mut mesh = SoftMesh3::new(positions.len(), &triangles, &[]).unwrap();
    let vertices = |element: Element| match element {
        Element::Vertex(vertex) => vec![vertex],
        Element::Edge(ends) => ends.to_vec(),
        Element::Triangle(index) => triangles[index as usize].to_vec(),
        _ => unreachable!(),
    };
    let mut expected = mesh.proximity(&positions, 0.8).unwrap().to_vec();
    let all = expected.len();

    let layers: Vec<u32> = (0..98).map(|vertex| 1 << (vertex / 49)).collect();
    mesh.set_layers(&layers, &layers.iter().map(|layer| !layer).collect::<Vec<_>>()).unwrap();
    expected.retain(|it| vertices(it.elements()[0])[0] / 49 != vertices(it.elements()[1])[0] / 49);
    assert_eq!(mesh.proximity(&positions, 0.8).unwrap(), expected);
    let between_sheets = expected.len();

    mesh.set_ignored(&(0..49).map(|vertex| [vertex + 49, vertex]).collect::<Vec<_>>()).unwrap();
    expected.retain(|it| {
        let [first, second] = it.elements().map(vertices);
        !first.iter().any(|a| second.iter().any(|b| a.abs_diff(*b) == 49))
    });
    assert_eq!(mesh.proximity(&positions, 0.8).unwrap(), expected);
    assert!(all > between_sheets && between_sheets > expected.len() && !expected.is_empty());
}

#[test]
fn bad_input_is_refused_by_its_element() {
    let error = SoftMesh3::new(3, &[[0, 1, 2], [0, 1, 3]], &[]).unwrap_err();
    assert_eq!(
        (error.kind(), error.field(), error.index()),
        (ErrorKind::InvalidInput, Some("triangles"), Some(1))
    );
    assert_eq!(SoftMesh3::new(3, &[], &[[0, 3]]).unwrap_err().field(), Some("loose_edges"));

    let mut mesh = one_pair(true);
    let good = [Vec3::ZERO; 4];
    let error = mesh.collisions(&good, &[Vec3::X, Vec3::X, Vec3::NAN, Vec3::X], 0.0).unwrap_err();
    assert_eq!((error.field(), error.index()), (Some("end"), Some(2)));
    assert_eq!(mesh.proximity(&good[..3], 1.0).unwrap_err().field(), Some("positions"));
    assert_eq!(mesh.proximity(&good, -1.0).unwrap_err().field(), Some("distance"));
    assert_eq!(mesh.set_ignored(&[[0, 4]]).unwrap_err().index(), Some(0));
    assert_eq!(mesh.set_layers(&[1; 4], &[]).unwrap_err().field(), Some("masks"));
    assert_eq!(mesh.collisions(&good, &good, 0.0).unwrap()[0].time(), 0.0);
    assert!(SoftMesh3::new(0, &[], &[]).unwrap().proximity(&[], 1.0).unwrap().is_empty());
}
