//! Searches of a host's buffers, on a device with WebGPU's default limits.

use anyhow::{Result, ensure};
use jostle::embed::{
    AgentSource, BodySource, Column, GpuBroadPhase, GpuContacts, GpuNearest, GpuNeighbours,
    GpuPairs, GpuWorld, LEVEL, PointSource, Source, Status,
};
use jostle::glam::{Vec2, Vec3, uvec3};
use jostle::{Backend, Body, Bounds, BroadPhase3, Period, Shape3, Sphere, wgpu};
use jostle_scenes::cloth::Cloth;
use jostle_scenes::debris::{Camera, Debris};
use jostle_scenes::host::Host;
use jostle_scenes::resident::{Contact, Nearest, Rows, step};
use jostle_scenes::sparks::Sparks;

use crate::layouts::{Flock, boxes};
use crate::page::{flatten, say};
use crate::searches::{NEAREST, agree, entries, sightings, sorted, sorted_pairs};

/// More than any of these searches finds.
const ROOM: usize = 1 << 20;

pub async fn searches() -> Result<()> {
    let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let host = Host::new(&device, &queue)?;
    pairs(&host).await?;
    wrapped_spaces(&host).await?;
    neighbours(&host).await?;
    sunk_ball(&host).await?;
    history_and_nearest(&host).await?;
    sparks(&host).await?;
    cloth(&host).await?;
    debris(&host).await
}

async fn pairs(host: &Host) -> Result<()> {
    let boxes = boxes(&jostle_scenes::mixed(5000));
    let corners: Vec<_> = boxes.iter().flat_map(|aabb| [aabb.min(), aabb.max()]).collect();
    let buffer = host.storage(&corners);
    let [mins, maxs] = [0, 12].map(|offset| Column::<Vec3>::new(&buffer, offset, 24));
    let source = Source::boxes(boxes.len(), mins, maxs);
    let mut broad = GpuBroadPhase::new(&host.gpu)?;
    let listed =
        lists(host, boxes.len(), |encoder, out| broad.record(encoder, &source, out)).await?;

    let pairs = sorted_pairs(&mut BroadPhase3::new(Backend::cpu())?, &boxes).await?;
    let both_ways: Vec<_> = pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
    agree("resident partners", &sorted(&listed), &sorted(&both_ways)).await
}

async fn wrapped_spaces(host: &Host) -> Result<()> {
    let (period, ignored) = (Period::new(Vec3::splat(10.0))?, [[0, 1], [3, 2]]);
    let centers = Vec::from_iter(
        (0..4000).map(|at| uvec3(at * 7 % 61, at * 11 % 67, at % 71).as_vec3() / 4.0),
    );
    let spaces = Vec::from_iter((0..4000).map(|at| if at % 50 == 0 { u32::MAX } else { at % 7 }));
    let buffers = [host.storage(&centers), host.storage(&spaces)];
    let source = Source::spheres(4000, Column::<Vec3>::new(&buffers[0], 0, 12), 0.5)
        .with_spaces(Column::new(&buffers[1], 0, 4));
    let (mut gpu, mut cpu) = (GpuBroadPhase::new(&host.gpu)?, BroadPhase3::new(Backend::cpu())?);
    gpu.set_period(period);
    cpu.set_period(period);
    gpu.set_ignored(&ignored).and(cpu.set_ignored(&ignored))?;
    let mut listed = lists(host, 4000, |encoder, out| gpu.record(encoder, &source, out)).await?;
    listed.retain(|[a, b]| a < b);

    let bounds =
        |(&at, space): (&Vec3, u32)| Bounds::from_sphere(Sphere::new(at, 0.5)).with_space(space);
    let pairs = sorted(cpu.find_pairs(&Vec::from_iter(centers.iter().zip(spaces).map(bounds)))?);
    agree("pairs in spaces that wrap", &sorted(&listed), &pairs).await
}

async fn neighbours(host: &Host) -> Result<()> {
    let flock = Flock::spread();
    let buffer = host.storage(&flock.points);
    let points = Column::<Vec3>::new(&buffer, 0, 12);
    let agents = AgentSource::new(flock.agents, points, flock.radius).excluding_self();
    let mut search = GpuNeighbours::new(&host.gpu)?;
    let expected = sightings(Backend::cpu(), &flock).await?;

    let within = lists(host, flock.agents, |encoder, out| {
        search.record_build(encoder, &Source::points(flock.points.len(), points))?;
        search.record_within(encoder, &agents, out)
    });
    agree("resident neighbours within a radius", &sorted(&within.await?), &expected[0]).await?;
    let nearest = lists(host, flock.agents, |encoder, out| {
        search.record_nearest(encoder, &agents, NEAREST, out)
    });
    agree("resident nearest neighbours", &nearest.await?, &expected[1]).await
}

/// A ball that is wholly in the ground of a height field is pushed up to its top.
async fn sunk_ball(host: &Host) -> Result<()> {
    let ground = Shape3::height_field(&[[0.0f32; 9]; 9], Vec2::ONE)?.with_ground_depth(4.0)?;
    let ball = Body::new(&Shape3::sphere(0.25)?).at(Vec3::new(3.3, -1.0, 3.6));
    let (rows, shapes) = Rows::new(host, &[ball], |index| index);
    let mut world = GpuWorld::new(&host.gpu, &shapes)?;
    let mut out = GpuContacts::new(&host.gpu)?;
    host.submit(|encoder| world.record_level(encoder, &[Body::new(&ground)]))?;
    let report = step(host, &mut world, &rows.source(), &mut out).await.map_err(flatten)?;
    let found = host.read::<Contact>(out.contacts(), report.count()).await.map_err(flatten)?;
    let is_right = matches!(&found[..], [only] if (only.distance + 1.25).abs() < 1e-3);
    ensure!(is_right, "a ball that is 1.25 deep has {found:?}");
    say("a ball in the ground: as deep as it should be".to_owned()).await;
    Ok(())
}

/// A row of balls, each of which touches the next, with a buffer for each column. Then the last few go.
async fn history_and_nearest(host: &Host) -> Result<()> {
    const BALLS: usize = 600;
    let positions = host.storage(&Vec::from_iter((0..BALLS).map(|at| Vec3::X * at as f32)));
    let [shapes, scales, margins] = [0.0_f32, 0.4, 0.15].map(|value| host.storage(&[value; BALLS]));
    let live = host.storage(&[BALLS as u32]);
    let centers = Column::<Vec3>::new(&positions, 0, 12);
    let bodies = BodySource::new(BALLS, centers, Column::new(&shapes, 0, 4))
        .with_scales(Column::new(&scales, 0, 4))
        .with_margins(Column::new(&margins, 0, 4))
        .with_live_count(&live, 0);
    let mut world = GpuWorld::new(&host.gpu, &[Shape3::sphere(1.0)?])?;
    let mut out = GpuContacts::new(&host.gpu)?.with_history();
    let first = step(host, &mut world, &bodies, &mut out).await.map_err(flatten)?;
    host.queue.write_buffer(&live, 0, &(BALLS as u32 - 7).to_le_bytes());
    let second = step(host, &mut world, &bodies, &mut out).await.map_err(flatten)?;
    let changes = [first.began(), first.ended(), second.began(), second.ended()];
    ensure!(changes == [BALLS - 1, 0, 0, 7], "the pairs that began and ended are {changes:?}");

    let (points, mut out) = (PointSource::new(BALLS, centers, 0.1), GpuNearest::new(&host.gpu)?);
    host.submit(|encoder| {
        world.record_nearest(encoder, &BodySource::recorded(), &points, &mut out)
    })?;
    let nearest = host.read::<Nearest>(out.nearest(), BALLS - 7).await.map_err(flatten)?;
    for (ball, found) in (0..).zip(nearest) {
        let is_right = found.body == ball && (found.distance + 0.4).abs() < 1e-3;
        ensure!(is_right, "the centre of ball {ball} has {found:?}");
    }
    say("a row of balls: its history and nearest points are right".to_owned()).await;
    Ok(())
}

/// Lets some sparks land, and checks a step.
async fn sparks(host: &Host) -> Result<()> {
    let mut sparks = Sparks::new(host, 1000)?;
    (0..70).try_for_each(|_| host.submit(|encoder| sparks.step(encoder)))?;
    say(format!("sparks: {}", sparks.verify(host).await.map_err(flatten)?)).await;
    Ok(())
}

/// Lets a coarse cloth land, and checks that nothing has crossed.
async fn cloth(host: &Host) -> Result<()> {
    let mut cloth = Cloth::new(host, 256)?;
    (0..60).try_for_each(|_| host.submit(|encoder| cloth.step(encoder)))?;
    say(format!("cloth: {}", cloth.verify(host).await.map_err(flatten)?)).await;
    Ok(())
}

/// Lets some debris land, checks its contacts, and takes a picture of it.
async fn debris(host: &Host) -> Result<()> {
    const SIDE: usize = 64;
    let mut debris = Debris::new(host, 140)?;
    (0..90).try_for_each(|_| host.submit(|encoder| debris.step(encoder)))?;
    say(format!("debris: {}", debris.verify(host).await.map_err(flatten)?)).await;

    let mut camera = Camera::new(host, &debris, [SIDE; 2])?;
    host.submit(|encoder| camera.draw(encoder, &mut debris))?;
    let hits = host.read::<[u32; 8]>(camera.seen.hits(), SIDE * SIDE).await.map_err(flatten)?;
    let [pieces, ground] = [0..140, LEVEL..LEVEL + 1]
        .map(|bodies| hits.iter().filter(|hit| bodies.contains(&hit[4])).count());
    ensure!(pieces > 100 && ground > 100, "{pieces} rays hit the debris, and {ground} the ground");
    Ok(())
}

/// Runs a search, and reads its `count` lists as [`entries`].
async fn lists(
    host: &Host,
    count: usize,
    record: impl FnOnce(&mut wgpu::CommandEncoder, &mut GpuPairs) -> jostle::Result<()>,
) -> Result<Vec<[u32; 2]>> {
    let mut out = GpuPairs::new(&host.gpu)?.with_lists();
    out.reserve(ROOM);
    let pending = host
        .submit(|encoder| record(encoder, &mut out).and_then(|()| out.request_report(encoder)))?;
    let status = host.report(pending).await.map_err(flatten)?.status();
    ensure!(status == Status::Complete, "a resident search is {status:?}");
    let offsets = host.read::<u32>(out.offsets(), count + 1).await.map_err(flatten)?;
    let partners = host.read(out.partners(), offsets[count] as usize).await.map_err(flatten)?;
    Ok(entries(offsets.windows(2).map(|ends| &partners[ends[0] as usize..ends[1] as usize])))
}
