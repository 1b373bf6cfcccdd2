use fastrand::Rng;
use jostle_scenes::{AnyScene, Kind};

use super::*;
use crate::error::{ErrorKind, Result};
use crate::gpu::body::PackedBody;
use crate::gpu::{GpuBackend, Submission};
use crate::protocol::proxy::{ALL_ROUND, AgentProxy, TargetProxy};
use crate::protocol::sink::{Sink, Wait};
use crate::stats::Stats;

struct Search {
    backend: GpuBackend,
    stats: Stats,
    period: crate::Period3,
}

impl Search {
    fn new(dim: usize) -> Self {
        let backend = GpuBackend::new(&GPU, dim, 1 << 25).unwrap();
        Self { backend, stats: Stats::default(), period: Default::default() }
    }

    fn is_whole(&mut self, submission: &mut Submission, sink: Sink<'_>) -> Result<bool> {
        pollster::block_on(submission.wait(Wait::Blocking))?;
        self.backend.collect(submission, sink, &mut self.stats)
    }

    fn pairs(&mut self, proxies: &[Proxy]) -> Result<Vec<[u32; 2]>> {
        self.stats = Stats::default();
        let (mut submission, mut pairs) =
            (self.backend.begin_pairs(proxies, self.period, &mut self.stats)?, vec![]);
        while !self.is_whole(&mut submission, Sink::Pairs(&mut pairs))? {}
        pairs.sort_unstable();
        Ok(pairs)
    }

    fn nearest(&mut self, points: &[Vec3], agents: &[AgentProxy], k: usize) -> Vec<u32> {
        let targets = Some(points.iter().map(|&position| TargetProxy {
            position,
            layers: 1,
            ..Default::default()
        }));
        let mut submission = self
            .backend
            .begin_neighbours(targets, Default::default(), agents, k, &mut self.stats)
            .unwrap();
        let mut found = Vec::new();
        let append = &mut |_, _: &[u32], entries: &[u32]| found = entries.to_vec();
        while !self.is_whole(&mut submission, Sink::Lists(append)).unwrap() {}
        found
    }

    /// The bodies in the grid, and the leaves of the two BVHs.
    fn counts(&self) -> [u32; 3] {
        let [grid, kept] = [Buffer::GridCounts, Buffer::KeptCounts]
            .map(|name| read::<u32>(&self.backend.recorder.buffers[name], 4));
        [grid[2], grid[3], kept[3]]
    }

    fn deferred(&self) -> [u32; 2] {
        let headers = read::<u32>(&self.backend.recorder.buffers[Buffer::Keys], 8);
        [headers[3], headers[7]]
    }

    fn pair_counts(&self) -> Vec<u32> {
        read(&self.backend.output.buffers[Buffer::PairCounts], 8)
    }
}

fn on_the_cpu(proxies: &[Proxy]) -> Vec<[u32; 2]> {
    let mut cpu = crate::BroadPhase3::new(crate::Backend::cpu()).unwrap();
    let mut pairs =
        cpu.find_pairs(bytemuck::TransparentWrapper::wrap_slice(proxies)).unwrap().to_vec();
    pairs.sort_unstable();
    pairs
}

fn with_flags(mut proxy: Proxy, flags: u32) -> Proxy {
    proxy.sphere.flags = flags;
    proxy
}

fn looker(position: Vec3, radius: f32) -> AgentProxy {
    AgentProxy { position, radius, cone: ALL_ROUND, mask: 1, ..Default::default() }
}

#[test]
fn changes_reach_their_places_at_32_bytes_each() {
    let (rng, mut search) = (&mut Rng::with_seed(3), Search::new(3));
    let mut proxies: Vec<_> = (0..15_000).map(|_| cuboid(unit(rng) * 99.0, unit(rng))).collect();
    for (bodies, step) in [(0..15_000, 1), (7..8, 1), (0..15_000, 3), (4000..13_000, 1), (0..0, 1)]
    {
        let moved = proxies[bodies].iter_mut().step_by(step);
        let moved = moved.map(|proxy| *proxy = cuboid(unit(rng) * 99.0, unit(rng))).count();
        assert_eq!(search.pairs(&proxies).unwrap(), on_the_cpu(&proxies));
        assert_eq!(search.stats.uploaded_bytes, 32 * moved as u64);
        let held =
            read::<PackedBody>(&search.backend.recorder.buffers[Buffer::Bodies], proxies.len());
        assert!((0..).zip(&proxies).map(|(at, proxy)| PackedBody::new(at, proxy)).eq(held));
    }
}

#[test]
fn bodies_on_a_seam_stay_in_the_grid_while_their_images_have_room() {
    let (rng, mut search) = (&mut Rng::with_seed(5), Search::new(3));
    search.period = crate::Period3::new(Vec3::splat(40.0)).unwrap();
    let mut cpu = crate::BroadPhase3::new(crate::Backend::cpu()).unwrap();
    cpu.set_period(search.period);
    for (thickness, have_room) in [(40.0, true), (0.5, false)] {
        let slab = |_| cuboid(unit(rng) * Vec3::new(thickness, 40.0, 40.0) - 20.5, Vec3::ONE);
        let bounds = Vec::from_iter((0..4000).map(slab));
        let expected =
            cpu.find_sorted_pairs(bytemuck::TransparentWrapper::wrap_slice(&bounds)).unwrap();
        assert_eq!(search.pairs(&bounds).unwrap(), expected);
        assert_eq!(search.counts()[1] == 0, have_room, "{:?}", search.counts());
    }
}

#[test]
fn only_a_full_bucket_overflows_the_grid() {
    let (rng, mut search) = (&mut Rng::with_seed(4), Search::new(3));
    let size = Vec3::new(1.0, 2.0, 0.5);
    let mut proxies: Vec<_> = (0..5000)
        .map(|_| cuboid(unit(rng) * 30.0 - 15.0, size * (0.6 + 0.4 * rng.f32())))
        .collect();
    proxies.extend((0..100).map(|_| cuboid(unit(rng) * 30.0 - 15.0, size * 3.0)));
    proxies.extend([cuboid(Vec3::splat(-20.0), Vec3::splat(70.0)); 2]);
    assert_eq!(search.pairs(&proxies).unwrap(), on_the_cpu(&proxies));
    assert_eq!(search.counts(), [5102, 0, 0]);
    let scale = read::<Vec3>(&search.backend.recorder.buffers[Buffer::Scale], 1)[0];
    assert!((scale * size).abs_diff_eq(Vec3::splat(15.0), 0.5), "cells fit the bulk: {scale}");

    proxies.extend([cuboid(Vec3::splat(40.0), size); 200]);
    assert_eq!(search.pairs(&proxies).unwrap(), on_the_cpu(&proxies));
    assert!((168..180).contains(&search.counts()[1]));
}

#[test]
fn spheres_off_their_boxes_centres_are_decided_as_on_the_cpu() {
    let (rng, mut search) = (&mut Rng::with_seed(5), Search::new(3));
    for (origin, scale, off_centre) in
        [(0.0, 1.0, 0.2), (3e4, 1.0, 0.2), (0.0, 1.0, 3.0), (0.0, 1e-15, 0.2), (0.0, 3e15, 0.2)]
    {
        let body = |_| {
            let aabb = cuboid((unit(rng) * 14.0 + origin) * scale, (unit(rng) + 0.5) * scale).aabb;
            let center = aabb.min.midpoint(aabb.max) + (unit(rng) - 0.5) * off_centre * scale;
            let radius = rng.f32() * scale;
            Proxy {
                aabb,
                sphere: ProxySphere { center, radius, owner: 0, flags: 0 },
                ..Proxy::default()
            }
        };
        let proxies: Vec<_> = (0..4000).map(body).collect();
        assert_eq!(search.pairs(&proxies).unwrap(), on_the_cpu(&proxies), "{origin} {scale}");
        assert!(search.pair_counts()[1] > 0, "some are unsure");
    }
}

#[test]
fn static_bodies_leave_the_grid_until_one_changes() {
    let (rng, mut search) = (&mut Rng::with_seed(6), Search::new(3));
    let mut proxies: Vec<_> = (0..5000)
        .map(|at| with_flags(cuboid(unit(rng) * 30.0, unit(rng)), u32::from(at % 5 > 0)))
        .collect();
    let mut dispatches = Vec::new();
    for (frame, in_grid) in [5000, 5000, 1000, 1000, 5000, 5000, 1000].into_iter().enumerate() {
        let moved = &mut proxies[if frame == 4 { 1 } else { 5 * frame }];
        moved.aabb = cuboid(unit(rng) * 30.0, Vec3::splat(4.0)).aabb;
        moved.aabb.layers = 3;
        assert_eq!(search.pairs(&proxies).unwrap(), on_the_cpu(&proxies));
        assert_eq!(search.counts()[0] + search.counts()[1], in_grid);
        dispatches.push(search.stats.dispatches);
    }
    assert!(dispatches[3] < dispatches[2] && dispatches[3] <= 20, "{dispatches:?}");
}

#[test]
fn no_scene_visits_more_than_ten_nodes_a_body() {
    const BODIES: usize = 30_000;
    macro_rules! proxies {
        ($scene:ident, $to_3d:expr) => {
            Vec::from_iter($scene.bodies.iter().map(|body| {
                let (aabb, sphere) = ($scene.aabb(body), $scene.sphere(body));
                let [min, max, center] = [aabb.min(), aabb.max(), sphere.center()].map($to_3d);
                let flags = body.is_static.into();
                let sphere = ProxySphere { center, radius: sphere.radius(), owner: 0, flags };
                Proxy {
                    aabb: FilteredAabb { min, layers: 1, max, mask: u32::MAX },
                    sphere,
                    ..Proxy::default()
                }
            }))
        };
    }
    for kind in Kind::named() {
        let (mut search, proxies) = match kind.build(BODIES) {
            AnyScene::Dim2(scene) => (Search::new(2), proxies!(scene, |at| at.extend(0.0))),
            AnyScene::Dim3(scene) => (Search::new(3), proxies!(scene, |at| at)),
        };
        for _ in 0..3 {
            assert!(!search.pairs(&proxies).unwrap().is_empty());
            let nodes = search.pair_counts()[4] as usize;
            println!("{kind}: {:.2} nodes a body", nodes as f64 / BODIES as f64);
            assert!(nodes <= 10 * BODIES, "{kind}: {nodes}");
        }
    }
}

#[test]
fn a_heap_of_one_owner_or_of_static_bodies_is_passed_over_whole() {
    for flags in [ProxySphere::OWNED, ProxySphere::STATIC] {
        let (mut search, one) = (Search::new(3), cuboid(Vec3::ZERO, Vec3::ONE));
        let proxies = [vec![with_flags(one, flags); 20_000], vec![one]].concat();
        assert_eq!(search.pairs(&proxies).unwrap().len(), 20_000);
        assert!(search.pair_counts()[4] < 40 * 20_000, "{:?}", search.pair_counts());
    }
}

#[test]
fn a_traversal_that_spends_its_budget_is_deferred_and_finished() {
    let heap = with_flags(cuboid(Vec3::ZERO, Vec3::ONE), ProxySphere::STATIC);
    let proxies = [vec![heap; 70_000], vec![cuboid(Vec3::ZERO, Vec3::splat(9.0))]].concat();
    let mut search = Search::new(3);
    for deferred in [[1, 0], [1, 0], [0, 1]] {
        assert!(search.pairs(&proxies).unwrap().into_iter().eq((0..70_000).map(|a| [a, 70_000])));
        assert_eq!(search.deferred(), deferred);
    }
}

#[test]
fn an_abandoned_pass_is_an_error_and_an_abandoned_upload_is_made_again() {
    let (mut proxies, mut search) = ([cuboid(Vec3::ZERO, Vec3::ONE); 5], Search::new(3));
    for stage in [Stage::Order, Stage::Search] {
        search.backend.recorder.abandons = None;
        assert_eq!(search.pairs(&proxies).unwrap().len(), 10);
        search.backend.recorder.abandons = Some(stage);
        assert_eq!(search.pairs(&proxies).unwrap_err().kind(), ErrorKind::Device, "{stage:?}");
    }
    proxies[2] = cuboid(Vec3::splat(5.0), Vec3::ONE);
    search.backend.recorder.abandons = Some(Stage::Order);
    drop(search.backend.begin_pairs(&proxies, Default::default(), &mut Stats::default()).unwrap());
    search.backend.recorder.abandons = None;
    assert_eq!(search.pairs(&proxies).unwrap(), on_the_cpu(&proxies));
    assert_eq!(search.stats.submits, 2);
}

#[test]
fn our_own_panic_is_not_taken_for_a_failed_device() {
    let (mut search, point) = (Search::new(3), TargetProxy { layers: 1, ..Default::default() });
    let (targets, agents) = (Some([point].into_iter()), [looker(Vec3::ZERO, 1.0)]);
    let mut submission = search
        .backend
        .begin_neighbours(targets, Default::default(), &agents, 0, &mut search.stats)
        .unwrap();
    let collect = || search.is_whole(&mut submission, Sink::Lists(&mut |_, _, _| panic!("ours")));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(collect)).is_err());
}

#[test]
fn agents_of_like_radius_need_no_bvh() {
    let (rng, mut search) = (&mut Rng::with_seed(7), Search::new(3));
    let points: Vec<_> = (0..5000).map(|_| unit(rng) * 20.0).collect();
    let mut agents: Vec<_> = points.iter().map(|&at| looker(at, 1.0 + rng.f32() * 0.5)).collect();
    for leaves in [0, 5000] {
        assert!(!search.nearest(&points, &agents, 4).is_empty());
        assert_eq!(search.counts(), [5000, 0, leaves]);
        agents[9].radius = 50.0;
    }
}

#[test]
fn nearest_searches_of_a_heap_or_of_a_narrow_view_stay_within_their_budget() {
    let mut search = Search::new(3);
    let agents = [Vec3::ONE, Vec3::ZERO, Vec3::splat(2.0)].map(|at| looker(at, 9.0));
    assert_eq!(search.nearest(&[Vec3::ONE; 50_000], &agents, 4), [1, 2, 3, 4].repeat(3));
    assert_eq!(search.deferred(), [0, 0]);

    let rng = &mut Rng::with_seed(8);
    let points: Vec<_> = (0..50_000).map(|_| unit(rng) * 30.0).collect();
    let cone = crate::protocol::proxy::cone_of(0.3);
    let viewer = |&at| AgentProxy { heading: Vec3::X, cone, ..looker(at, NO_RADIUS) };
    let agents: Vec<_> = points[..500].iter().map(viewer).collect();
    assert!(search.nearest(&points, &agents, 4).len() > 1500);
    assert_eq!(search.deferred(), [0, 0]);
}

#[test]
fn a_nearest_search_from_the_centre_of_a_shell_is_deferred_and_finished() {
    let (rng, mut search) = (&mut Rng::with_seed(9), Search::new(3));
    let points: Vec<_> = (0..40_000).map(|_| (unit(rng) - 0.5).normalize() * 100.0).collect();
    let mut order: Vec<_> = (1..40_000_u32).collect();
    order.sort_by_key(|&at| points[at as usize].length_squared().to_bits());
    for k in [1, 8, 21, 32] {
        assert_eq!(search.nearest(&points, &[looker(Vec3::ZERO, 200.0)], k), order[..k]);
        assert_eq!(search.deferred(), [0, 1]);
    }
}
