//! What a search costs, and what happens at a device's limits and when it fails.

use fastrand::Rng;
use jostle::embed::{Column, Gpu, GpuBroadPhase, GpuPairs, Source};
use jostle::glam::Vec3;
use jostle::{
    Agent, Backend, Bounds, BroadPhase3, ErrorKind, Neighbours3, Sphere, Stage, Target, wgpu,
};

use crate::host::{HOST, Host, device};
use crate::layouts::{Plain, brute_force, spread};
use crate::pairs::{assert_same, bounds};

/// Rows of 100 unit spheres, each touching the next.
fn rows(count: usize) -> Vec<Bounds<Vec3>> {
    let center = |index: usize| {
        Vec3::new((index % 100) as f32, (index / 100 % 200 * 2) as f32, (index / 20_000 * 2) as f32)
    };
    (0..count).map(|index| Bounds::from_sphere(Sphere::new(center(index), 0.5))).collect()
}

fn assert_rows(pairs: &[[u32; 2]], count: usize) {
    let mut seen = vec![false; count];
    assert!(pairs.iter().all(|&[a, b]| b == a + 1
        && b % 100 != 0
        && !std::mem::replace(&mut seen[a as usize], true)));
    assert_eq!(pairs.len(), count / 100 * 99);
}

#[test]
fn a_million_bodies_take_one_submit_few_dispatches_and_little_memory() {
    let (mut broad, mut bodies) =
        (BroadPhase3::new(Backend::from(&HOST.gpu)).unwrap(), rows(1_000_000));
    for frame in 0..3 {
        bodies
            .iter_mut()
            .step_by(1000)
            .for_each(|body| *body = body.with_owner(0).with_layers(frame + 1));
        assert_rows(broad.find_pairs(&bodies).unwrap(), 1_000_000);
    }
    let stats = broad.stats();
    assert_eq!((stats.submits(), stats.objects_created()), (1, 0));
    assert!(stats.dispatches() <= 20, "{stats:?}");
    assert!(stats.device_bytes() <= 160 * 1_000_000, "{stats:?}");
    assert!(stats.read_back_bytes() <= 990_000 * 8 * 5 / 4, "{stats:?}");
    assert_eq!(stats.uploaded_bytes(), 1000 * (32 + 20));
}

#[test]
fn memory_follows_the_pairs_up_and_down() {
    let mut broad = BroadPhase3::new(Backend::from(&HOST.gpu)).unwrap();
    for (heap, pairs) in [(1000, 499_500), (500, 124_750)] {
        let mut bodies = vec![Plain::ball(Vec3::ZERO, 1.0); 1000];
        bodies[heap..].iter_mut().for_each(|body| body.layers = 0);
        (0..2).for_each(|_| assert_eq!(broad.find_pairs(&bounds(&bodies)).unwrap().len(), pairs));
        assert!(broad.stats().device_bytes() <= 160 * 1000 + 16 * pairs as u64);
    }
}

#[test]
fn four_million_bodies_fit_the_default_limits_and_more_are_refused() {
    let (mut broad, bodies) =
        (BroadPhase3::new(Backend::from(&HOST.gpu)).unwrap(), rows(4_200_000));
    let error = broad.find_pairs(&bodies).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BodyLimit);
    assert!(error.to_string().contains("4194304"));
    assert_rows(broad.find_pairs(&bodies[..4_194_300]).unwrap(), 4_194_300);

    broad.set_backend(Backend::from(&HOST.gpu).with_cpu_fallback()).unwrap();
    assert_rows(broad.find_pairs(&bodies).unwrap(), 4_200_000);
    assert!(!broad.backend().is_gpu());
}

#[test]
fn pairs_beyond_one_binding_are_all_delivered() {
    let small = Host::new(wgpu::Limits {
        max_storage_buffer_binding_size: (1 << 18) - 4,
        ..Default::default()
    });
    for (host, count) in [(&small, 900), (&*HOST, 5900)] {
        let mut broad = BroadPhase3::new(Backend::from(&host.gpu)).unwrap();
        let pairs = broad.find_pairs(&bounds(&vec![Plain::ball(Vec3::ZERO, 1.0); count])).unwrap();
        assert!(8 * pairs.len() as u64 > host.device.limits().max_storage_buffer_binding_size);
        let mut seen = vec![false; count * count];
        assert!(
            pairs.iter().all(|&[a, b]| a < b
                && !std::mem::replace(&mut seen[a as usize * count + b as usize], true))
        );
        assert_eq!(pairs.len(), count * (count - 1) / 2);
    }

    let mut search = Neighbours3::new(Backend::from(&small.gpu)).unwrap();
    search.build(&[Target::new(Vec3::ZERO); 100]).unwrap();
    let agents = [Agent::new(Vec3::ZERO, 1.0); 4000];
    assert!(search.within(&agents).unwrap().iter().all(|list| list.iter().copied().eq(0..100)));
    assert!(search.nearest(&agents, 32).unwrap().iter().all(|list| list.iter().copied().eq(0..32)));
}

#[test]
fn a_lost_device_is_an_error_or_a_move_to_the_cpu() {
    let bodies = spread::<Vec3>(&mut Rng::with_seed(1), 500);
    let (expected, bodies, host) =
        (brute_force::<Vec3>(&bodies), bounds(&bodies), Host::new(Default::default()));
    let backends = [Backend::from(&host.gpu), Backend::from(&host.gpu).with_cpu_fallback()];
    let [mut strict, mut lenient] =
        backends.clone().map(|backend| BroadPhase3::new(backend).unwrap());
    let [mut strict_search, mut lenient_search] =
        backends.map(|backend| Neighbours3::new(backend).unwrap());
    let agents = [Agent::new(Vec3::ZERO, 1.0)];
    for search in [&mut strict_search, &mut lenient_search] {
        search.build(&[Target::new(Vec3::X)]).unwrap();
        assert_eq!(search.within(&agents).unwrap()[0], [0]);
    }
    let (mut resident, mut pairs) =
        (GpuBroadPhase::new(&host.gpu).unwrap(), GpuPairs::new(&host.gpu).unwrap());
    let (buffer, mut encoder) =
        (host.buffer(&[Vec3::ZERO; 9]), host.device.create_command_encoder(&Default::default()));
    let in_flight = [strict.begin(&bodies).unwrap(), lenient.begin(&bodies).unwrap()];
    host.device.destroy();

    let [first, second] = in_flight;
    match strict.finish(first) {
        Ok(found) => assert_same("finished before the loss", found, &expected),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Device),
    }
    assert_same("in flight", lenient.finish(second).unwrap(), &expected);
    for _ in 0..2 {
        assert_eq!(strict.find_pairs(&bodies).unwrap_err().kind(), ErrorKind::Device);
        assert_eq!(strict_search.within(&agents).unwrap_err().kind(), ErrorKind::Device);
        assert_same("fallen back", lenient.find_pairs(&bodies).unwrap(), &expected);
        assert_eq!(lenient_search.within(&agents).unwrap()[0], [0]);
    }
    assert!(!lenient.backend().is_gpu() && lenient.backend().reason().contains("device failed"));
    let source = Source::<Vec3>::points(9, Column::new(&buffer, 0, 12));
    assert_eq!(
        resident.record(&mut encoder, &source, &mut pairs).unwrap_err().kind(),
        ErrorKind::Device
    );

    strict.set_backend(Backend::from(&HOST.gpu)).unwrap();
    assert_same("on a new device", strict.find_pairs(&bodies).unwrap(), &expected);
}

/// A device refuses a buffer over its size limit in the same way as one that it has no memory for.
#[test]
fn a_refused_allocation_is_an_error_and_the_next_search_works() {
    let host = Host::new(wgpu::Limits { max_buffer_size: 8192, ..Default::default() });
    let mut broad = BroadPhase3::new(Backend::from(&host.gpu)).unwrap();
    assert_rows(broad.find_pairs(&rows(100)).unwrap(), 100);
    let starved = Host::new(wgpu::Limits { max_buffer_size: 4096, ..Default::default() });
    broad.set_backend(Backend::from(&starved.gpu)).unwrap();
    assert_eq!(broad.find_pairs(&rows(100)).unwrap_err().kind(), ErrorKind::Device);
    broad.set_backend(Backend::from(&starved.gpu).with_cpu_fallback()).unwrap();
    assert_rows(broad.find_pairs(&rows(100)).unwrap(), 100);
}

#[test]
fn a_device_with_too_low_limits_is_refused() {
    let (device, queue) = device(wgpu::Limits::downlevel_defaults());
    assert_eq!(
        Gpu::new(&device, &queue).unwrap_err().field(),
        Some("max_storage_buffers_per_shader_stage")
    );
}

#[test]
fn small_scenes_stay_on_the_cpu_below_the_threshold() {
    let mut broad = BroadPhase3::new(crate::GPU.clone().with_gpu_threshold(300)).unwrap();
    for (count, is_gpu) in [(200, false), (300, true), (100, false)] {
        assert_rows(broad.find_pairs(&rows(count)).unwrap(), count);
        assert_eq!(
            (broad.backend().is_gpu(), broad.stats().time(Stage::Upload).is_some()),
            (is_gpu, is_gpu)
        );
    }
    let auto = BroadPhase3::new(Backend::auto()).unwrap();
    assert_eq!(auto.backend().is_gpu(), auto.backend().is_hardware());
}
