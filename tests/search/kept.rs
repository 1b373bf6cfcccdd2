//! What stays on the device between recordings, and recordings that never run.

use fastrand::Rng;
use jostle::embed::{AgentSource, Column, GpuBroadPhase, GpuNeighbours, GpuPairs, Source, Status};
use jostle::glam::{Vec2, Vec3};
use jostle::wgpu;

use crate::host::HOST;
use crate::layouts::{Plain, brute_force, spread};
use crate::pairs::assert_same;
use crate::resident::{balls, packed, search, spheres};

fn dropped(record: impl FnOnce(&mut wgpu::CommandEncoder)) {
    record(&mut HOST.device.create_command_encoder(&Default::default()));
}

#[test]
fn static_bodies_serve_every_later_search() {
    let rng = &mut Rng::with_seed(1);
    let fixed =
        |body: &Plain| Plain { radius: None, is_static: true, layers: rng.u32(..4), ..*body };
    let level: Vec<_> = spread::<Vec3>(&mut Rng::with_seed(2), 5000).iter().map(fixed).collect();
    let (mut broad, pairs) = search();
    let mut pairs = pairs.with_lists();
    HOST.submit(|encoder| {
        let corners =
            level.iter().flat_map(|body| [body.center - body.half, body.center + body.half]);
        let corners = HOST.buffer(&corners.collect::<Vec<_>>());
        let layers = HOST.buffer(&level.iter().map(|body| body.layers).collect::<Vec<_>>());
        let [mins, maxs] = [0, 12].map(|offset| Column::<Vec3>::new(&corners, offset, 24));
        let source = Source::boxes(5000, mins, maxs).with_layers(Column::new(&layers, 0, 4));
        broad.record_static(encoder, &source).unwrap();
    });
    for count in [300, 9000, 1] {
        let moving: Vec<_> =
            balls::<Vec3>(rng, count).iter().map(|body| Plain { mask: 1, ..*body }).collect();
        let buffer = packed(&moving);
        let source = spheres(&buffer).with_masks(1);
        HOST.submit(|encoder| broad.record(encoder, &source, &mut pairs).unwrap());
        let expected = brute_force::<Vec3>(&[&moving[..], &level].concat());
        assert_eq!(HOST.report(&pairs).status(), Status::Complete);
        assert_same(count, &HOST.pairs(&pairs), &expected);
        let ends = expected.as_flattened().iter().filter(|&&body| (body as usize) < count);
        assert_eq!(HOST.lists(&pairs, count).concat().len(), ends.count());
    }

    let buffer = packed(&[Plain::ball(Vec3::ZERO, 1.0); 2]);
    let flat = Source::<Vec2>::points(2, Column::new(&buffer, 0, 16));
    dropped(|encoder| assert!(broad.record(encoder, &flat, &mut pairs).is_err()));
    let mut after = |broad: &mut GpuBroadPhase| {
        HOST.submit(|encoder| broad.record(encoder, &spheres(&buffer), &mut pairs).unwrap());
        HOST.report(&pairs)
    };
    dropped(|encoder| broad.record_static(encoder, &spheres(&buffer)).unwrap());
    assert_eq!(after(&mut broad).status(), Status::Unfinished);
    let none = Source::<Vec3>::points(0, Column::new(&buffer, 0, 16));
    HOST.submit(|encoder| broad.record_static(encoder, &none).unwrap());
    let report = after(&mut broad);
    assert_eq!((report.status(), report.count()), (Status::Complete, 1));
}

#[test]
fn a_rejected_submission_is_not_reported_as_complete() {
    let (mut broad, mut pairs) = search();
    for (count, is_destroyed) in [(2, false), (4, true), (3, false)] {
        let buffer = packed(&vec![Plain::ball(Vec3::ZERO, 1.0); count]);
        let scope = HOST.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let mut pending = HOST.submit(|encoder| {
            broad.record(encoder, &spheres(&buffer), &mut pairs).unwrap();
            let pending = pairs.request_report(encoder).unwrap();
            is_destroyed.then(|| buffer.destroy());
            pending
        });
        assert_eq!(pollster::block_on(scope.pop()).is_some(), is_destroyed);
        let at_once = std::iter::repeat_with(|| pending.try_get()).find_map(Result::transpose);
        for report in at_once.unwrap().into_iter().chain([HOST.report(&pairs)]) {
            let whole = (Status::Complete, count * (count - 1) / 2);
            let expected = if is_destroyed { (Status::Unfinished, 0) } else { whole };
            assert_eq!((report.status(), report.count()), expected);
        }
    }
}

#[test]
fn a_search_of_targets_that_were_never_submitted_is_unfinished() {
    let buffer = HOST.buffer(&[Vec3::ZERO; 2000]);
    let positions = Column::<Vec3>::new(&buffer, 0, 12);
    let mut search = GpuNeighbours::new(&HOST.gpu).unwrap();
    let mut lists = GpuPairs::new(&HOST.gpu).unwrap();
    lists.reserve(10_000);
    for (count, is_submitted) in [(1000, true), (500, false), (2000, false), (700, true)] {
        let build = |encoder: &mut wgpu::CommandEncoder| {
            search.record_build(encoder, &Source::points(count, positions)).unwrap();
        };
        if is_submitted {
            HOST.submit(build)
        } else {
            dropped(build)
        }
        let agents = AgentSource::new(3, positions, 1.0);
        HOST.submit(|encoder| search.record_within(encoder, &agents, &mut lists).unwrap());
        let report = HOST.report(&lists);
        assert_eq!(
            report.status(),
            if is_submitted { Status::Complete } else { Status::Unfinished }
        );
        assert!(!is_submitted || report.count() == 3 * count);
    }
}
