//! `device/contacts`, `device/manifolds`, `device/debris` and `device/rays`: a `GpuWorld`'s time on the
//! device by timestamp query, with no upload and no readback.

use fastrand::Rng;
use jostle::embed::{
    BodySource, Column, GpuContacts, GpuHits, GpuWorld, RaySource, Report, Status,
};
use jostle::glam::{Vec2, Vec3, vec2, vec3};
use jostle::{Body, Ray3, Shape3};
use jostle_scenes::debris::Debris;
use jostle_scenes::host::{Host, Outcome};
use jostle_scenes::resident::{self, Rows};
use jostle_scenes::{AnyScene, Kind, Scene, Space};

use crate::device::{FRAMES, WARM_UP};
use crate::harness::{Bench, Run};
use crate::{BODIES, chance, terrain};

/// A thousandth of the size of these scenes' bodies, which is the documented tolerance.
const TOLERANCE: f32 = 5e-4;
/// By then the debris lies in heaps.
const FALLING_FRAMES: usize = 150;

pub fn cases(bench: &mut Bench) {
    let counts = bench.counts(BODIES);
    let mut case = |name: String, measure: &dyn Fn(&mut Run, &Host) -> Outcome| {
        let open_and_measure = |run: &mut Run| -> Outcome {
            let host = pollster::block_on(Host::open())?;
            measure(run, &host)?;
            run.note += &format!(", on {}", host.adapter());
            Ok(())
        };
        bench.case(&name, |run| open_and_measure(run).map_err(anyhow::Error::from_boxed));
    };
    for n in counts {
        for (detail, has_manifolds) in [("contacts", false), ("manifolds", true)] {
            for kind in [Kind::Gas, Kind::Crowd, Kind::Plaza, Kind::Pile] {
                case(format!("device/{detail}/{kind}/{n}"), &|run, host| match kind.build(n) {
                    AnyScene::Dim2(scene) => contacts(run, host, &scene, has_manifolds),
                    AnyScene::Dim3(scene) => contacts(run, host, &scene, has_manifolds),
                });
            }
        }
        // The same bodies on a level with 25 times the triangles: finer, or else wider.
        for (level, finer, wider) in [("plain", 1, 1), ("fine", 5, 1), ("wide", 1, 5)] {
            case(format!("device/debris/{level}/{n}"), &|run, host| {
                debris(run, host, n, finer, wider)
            });
        }
        for (name, is_scan) in [("scattered", false), ("scan", true)] {
            case(format!("device/rays/{name}/{n}"), &|run, host| rays(run, host, n, is_scan));
        }
    }
}

/// Times what `record` reports, and notes its stages.
fn time(run: &mut Run, mut record: impl FnMut() -> Outcome<Report>) -> Outcome {
    while run.next_frame(WARM_UP, FRAMES) {
        let report = record()?;
        if report.status() != Status::Complete {
            return Err(format!("the step is {:?}", report.status()).into());
        }
        let times = report.stats().times().map(|(_, time)| time.as_secs_f64());
        run.ours_took(times.reduce(|p, q| p + q).ok_or("the adapter has no timestamp queries")?);
        let stages = report.stats().times().map(|(stage, time)| format!("{stage:?} {time:.3?}, "));
        run.note =
            format!("{}{} dispatches, ", String::from_iter(stages), report.stats().dispatches());
    }
    Ok(())
}

fn contacts<V: Space>(
    run: &mut Run,
    host: &Host,
    scene: &Scene<V>,
    has_manifolds: bool,
) -> Outcome {
    let shapes = scene.shapes()?;
    let (level, moving): (Vec<_>, Vec<_>) = scene.bodies.iter().partition(|body| body.is_static);
    let body = |body: &&jostle_scenes::Body<V>| {
        Body::new(&shapes[body.form]).at(body.pose).with_static(body.is_static)
    };
    let [bodies, level] = [&moving, &level].map(|list| list.iter().map(body).collect::<Vec<_>>());
    let (rows, shapes) = Rows::new(host, &bodies, |index| moving[index].form);
    let mut world = GpuWorld::new(&host.gpu, &shapes)?;
    host.submit(|encoder| world.record_level(encoder, &level))?;
    let mut found = GpuContacts::new(&host.gpu)?;
    if has_manifolds {
        found = found.with_manifolds();
    }
    let source = &rows.source();
    time(run, || pollster::block_on(resident::step(host, &mut world, source, &mut found)))?;
    let found = pollster::block_on(resident::read_contacts(host, &mut world, source, &mut found))?;
    let found = found.map_err(|status| format!("the step is {status:?}"))?;
    run.note +=
        &resident::compare_with_cpu(found, bodies.into_iter().chain(level), 0.0, TOLERANCE)?;
    Ok(())
}

/// With manifolds and sorted lists, and without the solver.
fn debris(run: &mut Run, host: &Host, count: usize, finer: u32, wider: u32) -> Outcome {
    let mut debris = Debris::with_ground(host, count, finer, wider)?;
    (0..FALLING_FRAMES).try_for_each(|_| host.submit(|encoder| debris.step(encoder)))?;
    time(run, || {
        let pending = host.submit(|encoder| {
            debris.step(encoder).and_then(|()| debris.contacts.request_report(encoder))
        })?;
        pollster::block_on(host.report(pending))
    })?;
    let verdict = pollster::block_on(debris.verify(host))?;
    run.note += &format!("{} triangles, {verdict}", debris.triangles);
    Ok(())
}

/// Steep rays from anywhere over the terrain, or those of one scanner above its middle, row by row.
fn rays(run: &mut Run, host: &Host, count: usize, is_scan: bool) -> Outcome {
    const CHECKED: usize = 10_000;
    let (rng, mesh) = (&mut Rng::with_seed(1), terrain::mesh(terrain::HALF_WIDTH));
    let mesh = Shape3::mesh(&mesh.vertices, &mesh.triangles)?;
    let (reach, side) = (terrain::HALF_WIDTH - 11.0, count.isqrt());
    let ray = |index: usize| {
        if is_scan {
            let place = vec2((index % side) as f32, (index / side) as f32) / side as f32 - 0.5;
            return [Vec3::Y * 30.0, vec3(place.x * reach, -30.0, place.y * reach)];
        }
        let place = Vec2::from([(); 2].map(|()| chance::between(rng, -reach, reach)));
        let heading = chance::direction::<Vec2>(rng);
        [vec3(place.x, terrain::height(place) + 10.0, place.y), vec3(heading.x, -2.0, heading.y)]
    };
    let rays: Vec<_> = (0..count).map(ray).collect();
    let buffer = host.storage(&rays);
    let [origins, directions] = [0, 12].map(|offset| Column::new(&buffer, offset, 24));
    let source = RaySource::new(count, origins, directions, f32::INFINITY);
    let (mut world, mut hits) = (GpuWorld::new(&host.gpu, &[])?, GpuHits::new(&host.gpu)?);
    host.submit(|encoder| world.record_level(encoder, &[Body::new(&mesh)]))?;
    time(run, || {
        let pending = host.submit(|encoder| {
            world.record_rays(encoder, &BodySource::none(), &source, &mut hits)?;
            hits.request_report(encoder)
        })?;
        pollster::block_on(host.report(pending))
    })?;

    let hits = pollster::block_on(host.read::<[f32; 8]>(hits.hits(), count))?;
    for (&[origin, direction], hit) in rays.iter().zip(hits).step_by(count.div_ceil(CHECKED)) {
        let expected = mesh.at(Vec3::ZERO)?.cast_ray(&Ray3::new(origin, direction, f32::INFINITY)?);
        if !expected.is_some_and(|expected| (expected.distance() - hit[3]).abs() < 1e-3) {
            return Err(format!("a ray goes {}, and on the CPU has {expected:?}", hit[3]).into());
        }
    }
    run.note += "a sample as on the CPU";
    Ok(())
}
