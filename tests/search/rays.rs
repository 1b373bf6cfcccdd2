//! The shaders' rays against the CPU's.

use fastrand::Rng;
use jostle::embed::{BodySource, Column, GpuHits, LEVEL, RaySource, Status};
use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Body, Pose, Ray, Shape, Shape2, Shape3};

use crate::bodies::{
    Both, Dimension, HOST, composite, convex, heap, hills, spiral, terrain, vector,
};

fn agree<V: Dimension>(mut level: Vec<Body<V>>) {
    let rng = &mut Rng::with_seed(1);
    // A segment has no width to hit.
    let shapes =
        [convex::<V>(rng, 1.0)[usize::from(V::DIM == 3)..].to_vec(), composite(rng)].concat();
    level.extend(heap(rng, &shapes, 40, (V::default(), 3.5)));
    level.push(
        Body::new(&Shape::half_space(V::from_vec3(Vec3::Y)).unwrap())
            .at(V::from_vec3(Vec3::Y * -9.0)),
    );
    let mut both = Both::new(&heap(rng, &shapes, 300, (V::default(), 2.5)), &level, 0.0);
    let ray = |k: usize| {
        let along =
            if k.is_multiple_of(7) { V::from_vec3(Vec3::AXES[k % V::DIM]) } else { vector(rng) };
        Ray::new(vector::<V>(rng) * 24.0, along, [f32::INFINITY, 4.0, 0.0][k % 10 / 4]).unwrap()
    };
    let rays: Vec<_> = (0..4000).map(ray).collect();
    let found = both.gpu.cast_rays(&both.rows.source(), &rays).unwrap();
    let (mut hits, mut grazes) = (0, Vec::new());
    for (ray, ours) in rays.iter().zip(found) {
        let theirs = both.cpu.query().cast_ray(ray);
        match (ours, theirs) {
            (None, None) => {}
            (Some((body, ours)), Some((id, theirs)))
                if (ours.distance() - theirs.distance()).abs() < 1e-3 + 1e-5 * ours.distance() =>
            {
                hits += 1;
                if theirs.distance() > 1e-3 {
                    assert_eq!(
                        (both.index_of(body as u32), ours.part(), ours.subpart()),
                        (id.index(), theirs.part(), theirs.subpart())
                    );
                    if (ours.normal() - theirs.normal()).to_vec3().length() > 1e-2 {
                        grazes.push(format!("{ours:?} is not {theirs:?}"));
                    }
                }
            }
            _ => grazes.push(format!("{ray:?}: {ours:?} is not {theirs:?}")),
        }
    }
    assert!(hits > 1000 && grazes.len() <= 2, "{hits} hits, and these differ: {grazes:#?}");
}

#[test]
fn rays_hit_what_the_cpus_do() {
    let (vertices, triangles) = terrain(30, 9.0, |at| at.x.sin() * at.y.cos());
    let meshes =
        [Shape3::mesh, Shape3::one_sided_mesh].map(|mesh| mesh(&vertices, &triangles).unwrap());
    let rng = &mut Rng::with_seed(2);
    agree(
        meshes
            .map(|mesh| Body::new(&mesh).at(Pose::new(vector(rng), Vec3::any_rotation(rng))))
            .to_vec(),
    );
    agree(vec![Body::new(&hills(rng, 1.0)).at(Pose::new(vector(rng), Vec3::any_rotation(rng)))]);
    for polyline in [Shape2::polyline, Shape2::one_sided_polyline] {
        agree(vec![Body::new(&polyline(&spiral(), true).unwrap()).at(vector::<Vec2>(rng))]);
    }
}

#[test]
fn no_ray_slips_between_triangles() {
    let rng = &mut Rng::with_seed(3);
    let (vertices, triangles) = terrain(40, 7.3, |at| 0.2 * at.x.sin() * at.y.cos());
    let mesh = Shape3::mesh(&vertices, &triangles).unwrap();
    let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let inner_edges: Vec<_> = (edges.map(|ends| ends.map(|end| vertices[end as usize])))
        .filter(|ends| ends.iter().all(|end| end.abs().max_element() < 7.2))
        .collect();
    for pose in [Pose::default(), Pose::new(vec3(300.0, -70.0, 11.0), Vec3::any_rotation(rng))] {
        let ray = |k: usize| {
            let [a, b] = inner_edges[rng.usize(..inner_edges.len())];
            let seam = a.lerp(b, [0.0, 0.5, rng.f32()][k % 3]);
            let from = [Vec3::Y, vector::<Vec3>(rng) + Vec3::Y][k % 2]
                * [0.01, 3.0, 500.0, 40.0, 1.0][k % 5];
            Ray::new(
                pose.position() + pose.rotation() * (seam + from),
                pose.rotation() * -from,
                f32::INFINITY,
            )
            .unwrap()
        };
        let rays: Vec<_> = (0..20_000).map(ray).collect();
        let hits = Both::new(&[], &[Body::new(&mesh).at(pose)], 0.0)
            .gpu
            .cast_rays(&BodySource::none(), &rays)
            .unwrap();
        assert_eq!(hits.iter().flatten().count(), rays.len());
    }
}

#[test]
fn rays_in_a_buffer_have_masks_exclusions_and_a_count_of_the_bad() {
    let ball = |x: f32, layers| {
        Body::new(&Shape3::sphere(0.5).unwrap()).at(Vec3::X * x).with_layers(layers)
    };
    let mut both = Both::new(&[ball(0.0, 1).with_mask(0), ball(2.0, 2)], &[ball(4.0, 3)], 0.0);
    let mut directions = [Vec3::X * 3.0; 7];
    (directions[3], directions[4]) = (Vec3::ZERO, Vec3::NAN);
    let (origin, directions) = (HOST.storage(&[Vec3::ZERO]), HOST.storage(&directions));
    let settings = HOST.storage(&[[3, 9], [3, 0], [1, 0], [3, 0], [3, 0], [4, 0], [3, 0_u32]]);
    let live = HOST.storage(&[6_u32]);
    let rays = RaySource::new(
        7,
        Column::<Vec3>::new(&origin, 0, 0),
        Column::new(&directions, 0, 12),
        f32::INFINITY,
    )
    .with_masks(Column::new(&settings, 0, 8))
    .excluding(Column::new(&settings, 4, 8))
    .with_live_count(&live, 0);
    let mut hits = GpuHits::new(&HOST.gpu).unwrap();
    let pending = HOST.submit(|encoder| {
        both.gpu
            .record_rays(encoder, &both.rows.source(), &rays, &mut hits)
            .and_then(|()| hits.request_report(encoder))
    });
    let report = pollster::block_on(HOST.report(pending.unwrap())).unwrap();
    assert_eq!((report.status(), report.count(), report.invalid()), (Status::Complete, 7, 2));
    let found = pollster::block_on(HOST.read::<[u32; 8]>(hits.hits(), 7)).unwrap();
    let found: Vec<_> = found
        .iter()
        .map(|hit| (hit[4] != u32::MAX).then(|| (hit[4], (f32::from_bits(hit[3]) * 1e3).round())))
        .collect();
    assert_eq!(
        found,
        [Some((0, 0.0)), Some((1, 1500.0)), Some((LEVEL, 3500.0)), None, None, None, None]
    );
}
