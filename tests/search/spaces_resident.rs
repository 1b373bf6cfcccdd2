//! Spaces, periods and pairs to ignore for bodies that live on the device.

use std::collections::BTreeSet;

use fastrand::Rng;
use jostle::embed::{
    AgentSource, Column, GpuBroadPhase, GpuNeighbours, GpuPairs, LEVEL, Source, Status,
};
use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Body, BodyId, Pair, Period, Ray, Shape, Vector, wgpu};

use crate::bodies::{self, Both, Dimension, composite, convex, vector};
use crate::host::HOST;
use crate::spaces::{HALF_TURN, Item, layouts};

/// Rows of a centre, a radius, a space, the corners of a box, and a heading.
fn upload(items: &[Item]) -> wgpu::Buffer {
    let row = |&Item { center, radius, space, .. }: &Item| {
        let space = f32::from_bits(space.unwrap_or(u32::MAX));
        let [center, min, max, heading] =
            [center, center - radius, center + radius, Vec3::X].map(|it| it.to_array());
        [&center[..], &[radius, space], &min, &max, &heading].concat()
    };
    HOST.buffer(&items.iter().flat_map(row).collect::<Vec<_>>())
}

fn column<T>(rows: &wgpu::Buffer, word: u64) -> Column<'_, T> {
    Column::new(rows, 4 * word, 56)
}

fn searches_match_brute_force<V: Vector>() {
    let (mut broad, mut search) =
        (GpuBroadPhase::new(&HOST.gpu).unwrap(), GpuNeighbours::new(&HOST.gpu).unwrap());
    let mut out = GpuPairs::new(&HOST.gpu).unwrap();
    out.reserve(300_000);
    for (number, mut layout) in layouts::<V>().into_iter().enumerate() {
        layout.items.sort_by_key(|item| item.is_static);
        let (moving, statics) =
            layout.items.split_at(layout.items.partition_point(|it| !it.is_static));
        let (buffers, are_boxes) = ([moving, statics, &layout.items].map(upload), number % 3 == 0);
        let source = |place: usize, count| {
            let rows = &buffers[place];
            let source = match are_boxes {
                true => Source::<V>::boxes(count, column(rows, 5), column(rows, 8)),
                false => Source::spheres(count, column(rows, 0), column(rows, 3)),
            };
            if number % 4 == 0 { source } else { source.with_spaces(column(rows, 4)) }
        };
        let mut expected = layout.pairs(are_boxes);
        let ignored: Vec<_> =
            expected.extract_if(.., |[a, b]| (*a + *b) % 5 == 0 && number % 8 < 5).collect();
        broad.set_period(layout.period);
        broad.set_ignored(&ignored).unwrap();
        HOST.submit(|encoder| {
            broad.record_static(encoder, &source(1, statics.len())).unwrap();
            broad.record(encoder, &source(0, moving.len()), &mut out).unwrap();
        });
        let mut found = HOST.pairs(&out);
        found.sort_unstable();
        assert!(found == expected, "{number}: {} for {}", found.len(), expected.len());

        let (rows, count) = (&buffers[2], layout.items.len());
        let agents = AgentSource::<V>::new(count, column(rows, 0), column(rows, 3))
            .with_spaces(column(rows, 4));
        search.set_period(layout.period);
        HOST.submit(|encoder| {
            search.record_build(encoder, &source(2, count)).unwrap();
            search
                .record_nearest(encoder, &agents.facing(column(rows, 11), HALF_TURN), 5, &mut out)
                .unwrap();
        });
        assert!(HOST.lists(&out, count) == layout.lists(|it| it.radius, Some(5), true), "{number}");
    }
}

#[test]
fn searches_in_2d() {
    searches_match_brute_force::<Vec2>();
}

#[test]
fn searches_in_3d() {
    searches_match_brute_force::<Vec3>();
}

#[test]
fn what_could_meet_two_images_is_counted_and_an_old_period_is_refused() {
    let item = |radius| Item { center: Vec3::ZERO, radius, space: None, is_static: false };
    let rows = upload(&[1.0, 2.0, 1.5, 4.0].map(item));
    let source = Source::<Vec3>::spheres(4, column(&rows, 0), column(&rows, 3));
    let (mut broad, mut search) =
        (GpuBroadPhase::new(&HOST.gpu).unwrap(), GpuNeighbours::new(&HOST.gpu).unwrap());
    let (mut out, period) =
        (GpuPairs::new(&HOST.gpu).unwrap(), Period::new(vec3(0.0, 8.0, 0.0)).unwrap());
    broad.set_period(period);
    HOST.submit(|encoder| broad.record(encoder, &source, &mut out)).unwrap();
    let report = HOST.report(&out);
    assert_eq!(
        (report.status(), report.invalid(), HOST.pairs(&out)),
        (Status::Complete, 2, vec![[0, 2]])
    );

    let agents = AgentSource::<Vec3>::new(4, column(&rows, 0), column(&rows, 3));
    HOST.submit(|encoder| search.record_build(encoder, &source)).unwrap();
    search.set_period(period);
    let error =
        HOST.submit(|encoder| search.record_within(encoder, &agents, &mut out)).unwrap_err();
    assert_eq!(error.field(), Some("period"));
    HOST.submit(|encoder| {
        search
            .record_build(encoder, &source)
            .and_then(|()| search.record_within(encoder, &agents, &mut out))
    })
    .unwrap();
    assert_eq!((HOST.report(&out).invalid(), HOST.report(&out).count()), (1, 12));
}

fn contacts_and_rays_match_the_cpu<V: Dimension>() {
    let rng = &mut Rng::with_seed(2);
    let far = Shape::compound([(Shape::sphere(0.6).unwrap(), V::from_vec3(Vec3::X * 31.0))]);
    let shapes = [
        convex::<V>(rng, 1.0)[usize::from(V::DIM == 3)..].to_vec(),
        composite(rng),
        vec![far.unwrap()],
    ]
    .concat();
    let mut scatter = |count| -> Vec<_> {
        let body = |_| {
            let pose = jostle::Pose::new(
                vector::<V>(rng) * 30.0,
                V::turned(Default::default(), vector(rng)),
            );
            let position = pose.position().to_vec3() * vec3(1.0, 0.1, 1.0);
            Body::new(&shapes[rng.usize(..shapes.len())])
                .at(pose.with_position(V::from_vec3(position)))
                .with_space((rng.u8(..9) > 0).then(|| rng.u32(..3)))
        };
        (0..count).map(body).collect()
    };
    let (moving, mut level) = (scatter(200 * V::DIM - 300), scatter(20));
    level.push(
        Body::new(&Shape::half_space(V::from_vec3(Vec3::Y)).unwrap())
            .at(V::from_vec3(Vec3::Y * -3.0)),
    );
    let (mut both, period) =
        (Both::new(&moving, &[], 0.0), Period::new(V::from_vec3(vec3(19.0, 0.0, 17.0))).unwrap());
    both.gpu.set_period(period);
    both.cpu.set_period(period);
    bodies::HOST.submit(|encoder| both.gpu.record_level(encoder, &level)).unwrap();
    level.into_iter().for_each(|body| drop(both.cpu.insert(body.with_static(true))));
    let ids: Vec<BodyId> = both.cpu.ids().collect();
    let ignored = Vec::from_iter(both.cpu.step().unwrap().overlaps().iter().copied().step_by(4));
    ignored.iter().for_each(|&pair| both.cpu.set_pair_ignored(pair, true).unwrap());
    let indices = |pair: &Pair| [pair.a(), pair.b()].map(|body| body.index() as u32);
    let on_device =
        |index: u32| index.checked_sub(moving.len() as u32).map_or(index, |it| LEVEL + it);
    both.gpu
        .set_ignored(&Vec::from_iter(ignored.iter().map(|it| indices(it).map(on_device))))
        .unwrap();

    let mut found = both.contacts();
    jostle_scenes::resident::keep_deepest(&mut found);
    found.retain(|contact| contact.distance < -1e-3);
    let step = both.cpu.step().unwrap().clone();
    let expected = step.contacts().filter(|(_, it)| it.distance() < -1e-3);
    assert_eq!(
        BTreeSet::from_iter(found.iter().map(|contact| both.surfaces(contact.bodies))),
        BTreeSet::from_iter(expected.map(|(pair, _)| both.surfaces(indices(&pair))))
    );
    let mut across = 0;
    for contact in &found {
        let pair = Pair::new(ids[contact.bodies[0] as usize], ids[contact.bodies[1] as usize]);
        assert!(
            step.overlaps().contains(&pair)
                && both.height(contact.bodies[0], contact.point_a) < 0.02,
            "{contact:?}"
        );
        across += usize::from(both.cpu.image_offset(pair).unwrap() != V::default());
    }
    assert!(across > 50, "{across}");

    let ray = |k: u32| {
        let [origin, along] = [vec3(90.0, 3.0, 90.0), vec3(1.0, 0.05, 1.0)]
            .map(|by| V::from_vec3(vector::<Vec3>(rng) * by));
        Ray::new(origin, along, [f32::INFINITY, 3.0][k as usize % 2])
            .unwrap()
            .with_space((!k.is_multiple_of(5)).then_some(k % 4))
    };
    let rays: Vec<_> = (0..1500).map(ray).collect();
    let hits = both.gpu.cast_rays(&both.rows.source(), &rays).unwrap();
    let differs = |(ray, ours): &(&Ray<V>, Option<(usize, jostle::Hit<V>)>)| match (
        ours,
        both.cpu.query().cast_ray(ray),
    ) {
        (Some((_, ours)), Some((_, theirs))) => {
            (ours.distance() - theirs.distance()).abs() > 2e-3
                || (theirs.distance() > 0.0
                    && ours.normal().to_vec3().dot(theirs.normal().to_vec3()) < 0.9)
        }
        (ours, theirs) => ours.is_some() != theirs.is_some(),
    };
    assert!(hits.iter().flatten().filter(|(_, hit)| hit.distance() > 0.0).count() > 200);
    let grazes: Vec<_> = rays.iter().zip(hits).filter(differs).collect();
    assert!(grazes.len() <= 2, "{grazes:?}");
}

#[test]
fn contacts_and_rays_in_2d() {
    contacts_and_rays_match_the_cpu::<Vec2>();
}

#[test]
fn contacts_and_rays_in_3d() {
    contacts_and_rays_match_the_cpu::<Vec3>();
}
