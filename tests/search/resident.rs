//! Searches wholly on the device.

use fastrand::Rng;
use jostle::embed::{
    self, AgentSource, Column, GpuBroadPhase, GpuNeighbours, GpuPairs, Source, Status,
};
use jostle::glam::{Vec2, Vec3};
use jostle::{ErrorKind, Vector, wgpu};

use crate::host::HOST;
use crate::layouts::{Plain, awkward, brute_force, spread};
use crate::neighbours::{Looker, indices, lattice};
use crate::pairs::assert_same;

pub fn balls<V: Vector>(rng: &mut Rng, count: usize) -> Vec<Plain> {
    spread::<V>(rng, count).iter().map(|body| Plain::ball(body.center, body.half.x)).collect()
}

pub fn packed(bodies: &[Plain]) -> wgpu::Buffer {
    HOST.buffer(&bodies.iter().map(|body| body.center.extend(body.half.x)).collect::<Vec<_>>())
}

pub fn spheres(buffer: &wgpu::Buffer) -> Source<'_, Vec3> {
    Source::spheres(
        buffer.size() as usize / 16,
        Column::new(buffer, 0, 16),
        Column::new(buffer, 12, 16),
    )
}

pub fn search() -> (GpuBroadPhase, GpuPairs) {
    (GpuBroadPhase::new(&HOST.gpu).unwrap(), GpuPairs::new(&HOST.gpu).unwrap())
}

fn boxes_in_a_struct<V: Vector>() {
    let (mut broad, pairs) = search();
    let mut pairs = pairs.with_lists();
    pairs.reserve(3_000_000);
    for (name, mut bodies) in awkward::<V>(&mut Rng::with_seed(1)) {
        bodies
            .iter_mut()
            .for_each(|body| (body.radius, body.is_static, body.owner) = (None, false, None));
        // 75 words of something else, then rows of 11 words.
        let mut words = vec![u32::MAX; 75];
        for body in &bodies {
            let [min, max] = [body.center - body.half, body.center + body.half]
                .map(|corner| corner.to_array().map(f32::to_bits));
            words
                .extend([&[body.mask][..], &min, &[u32::MAX; 2], &max, &[body.layers, 7]].concat());
        }
        let buffer = HOST.buffer(&words);
        let source = Source::<V>::boxes(
            bodies.len(),
            Column::new(&buffer, 304, 44),
            Column::new(&buffer, 324, 44),
        )
        .with_layers(Column::new(&buffer, 336, 44))
        .with_masks(Column::new(&buffer, 300, 44));
        HOST.submit(|encoder| broad.record(encoder, &source, &mut pairs).unwrap());
        let expected = brute_force::<V>(&bodies);
        assert_eq!(HOST.report(&pairs).status(), Status::Complete, "{name}");
        assert_same(name, &HOST.pairs(&pairs), &expected);
        let lists = HOST.lists(&pairs, bodies.len());
        let listed =
            (0..).zip(&lists).flat_map(|(a, list)| list.iter().map(move |&b: &u32| [a, b]));
        let (up, down): (Vec<_>, Vec<_>) = listed.partition(|[a, b]| a < b);
        assert_same(name, &up, &expected);
        assert_same(name, &down.iter().map(|&[a, b]| [b, a]).collect::<Vec<_>>(), &expected);
    }
}

#[test]
fn boxes_with_offsets_and_strides_give_brute_force_pairs_and_lists() {
    boxes_in_a_struct::<Vec2>();
    boxes_in_a_struct::<Vec3>();
}

#[test]
fn two_recordings_before_one_submit_keep_their_own_inputs() {
    let rng = &mut Rng::with_seed(2);
    let (first, mut second) = (balls::<Vec3>(rng, 700), balls::<Vec2>(rng, 5000));
    second.iter_mut().for_each(|body| *body = Plain::ball(body.center, 0.375));
    let (buffer, flat) = (
        packed(&first),
        HOST.buffer(&second.iter().map(|body| body.center.truncate()).collect::<Vec<_>>()),
    );
    let ((mut broad, mut pairs), mut others) = (search(), GpuPairs::new(&HOST.gpu).unwrap());
    let mut steady = None;
    for _ in 0..3 {
        HOST.submit(|encoder| {
            broad.record(encoder, &spheres(&buffer), &mut pairs).unwrap();
            broad
                .record(
                    encoder,
                    &Source::<Vec2>::spheres(5000, Column::new(&flat, 0, 8), 0.375),
                    &mut others,
                )
                .unwrap();
        });
        assert_same("first", &HOST.pairs(&pairs), &brute_force::<Vec3>(&first));
        assert_same("second", &HOST.pairs(&others), &brute_force::<Vec2>(&second));
        steady = Some([&pairs, &others].map(|pairs| HOST.report(pairs).stats().objects_created()));
    }
    assert_eq!(steady, Some([0, 0]));
}

#[test]
fn dead_and_non_finite_bodies_harm_no_pair() {
    let bodies = balls::<Vec3>(&mut Rng::with_seed(3), 3000);
    let (mut stored, mut meant) = (bodies.clone(), bodies);
    for (index, bad) in
        (0..).step_by(7).zip([f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -3e38].repeat(10))
    {
        *if index % 2 == 0 { &mut stored[index].center.y } else { &mut stored[index].half.x } = bad;
        meant[index].layers = 0;
    }
    stored[2999].center = Vec3::NAN;
    let (buffer, radii) =
        (packed(&stored), HOST.buffer(&stored.iter().map(|body| body.half.x).collect::<Vec<_>>()));
    let (mut broad, mut pairs) = search();
    for (live, invalid) in [(0, 0), (10, 2), (2000, 40), (u32::MAX, 41)] {
        meant[2999].layers = 0;
        let counter = HOST.buffer(&[9, live]);
        let source =
            Source::<Vec3>::spheres(3000, Column::new(&buffer, 0, 16), Column::new(&radii, 0, 4));
        HOST.submit(|encoder| {
            broad.record(encoder, &source.with_live_count(&counter, 4), &mut pairs).unwrap()
        });
        assert_same(
            live,
            &HOST.pairs(&pairs),
            &brute_force::<Vec3>(&meant[..3000.min(live as usize)]),
        );
        assert_eq!(HOST.report(&pairs).invalid(), invalid);
    }
}

#[test]
fn running_out_of_room_is_told_and_then_mended() {
    let buffer = packed(&[Plain::ball(Vec3::ZERO, 1.0); 200]);
    let (mut broad, mut pairs) = search();
    assert_eq!(HOST.report(&pairs).status(), Status::Unfinished);
    let mut run = |pairs: &mut GpuPairs| {
        HOST.submit(|encoder| broad.record(encoder, &spheres(&buffer), pairs).unwrap());
        let report = HOST.report(pairs);
        ((report.status(), report.count(), report.needed()), pairs.generation())
    };
    let [short, whole, again] = [(); 3].map(|()| run(&mut pairs));
    assert_eq!(
        [short.0, whole.0],
        [(Status::OutOfRoom, 800, 19_900), (Status::Complete, 19_900, 19_900)]
    );
    assert!(short.1 != whole.1 && whole == again);
    assert_eq!(run(&mut pairs.with_pair_limit(5000)).0.0, Status::OverLimit);
}

#[test]
fn bad_buffers_are_our_errors_and_leave_the_encoder_usable() {
    let (good, uniform) =
        (HOST.buffer(&[0.0_f32; 40]), HOST.empty(160, wgpu::BufferUsages::UNIFORM));
    let destroyed = HOST.buffer(&[0.0_f32; 40]);
    HOST.submit(|_| ());
    destroyed.destroy();
    let (mut broad, mut pairs) = search();
    let source = |count, buffer, offset, stride| {
        Source::<Vec3>::spheres(count, Column::new(buffer, offset, stride), 1.0)
    };
    HOST.submit(|encoder| {
        for (field, bad) in [
            ("centers", source(10, &uniform, 0, 16)),
            ("centers", source(11, &good, 0, 16)),
            ("centers", source(10, &good, 8, 16)),
            ("centers", source(10, &good, 2, 12)),
            ("centers", source(10, &good, 16, 0)),
            ("centers", source(10, &good, 0, 8)),
            ("centers", source(10, &good, 0, u64::MAX - 3)),
            ("radii", Source::spheres(10, Column::new(&good, 0, 16), f32::NAN)),
            ("layers", source(10, &good, 0, 16).with_layers(Column::new(&good, 160, 0))),
            ("live_count", source(10, &good, 0, 16).with_live_count(&uniform, 0)),
        ] {
            assert_eq!(broad.record(encoder, &bad, &mut pairs).unwrap_err().field(), Some(field));
        }
        let error = broad.record(encoder, &source(5_000_000, &good, 0, 0), &mut pairs).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BodyLimit);
        assert!(
            broad
                .record(encoder, &spheres(&destroyed), &mut pairs)
                .unwrap_err()
                .to_string()
                .contains("destroyed")
        );
        broad.record(encoder, &source(10, &good, 4, 16), &mut pairs).unwrap();
    });
    assert_eq!(HOST.report(&pairs).count(), 45);
}

const HOST_SHADER: &str = "
    @group(0) @binding(0) var<storage, read_write> particles: array<vec4<f32>>;
    @group(0) @binding(1) var<storage, read> header: JostleHeader;
    @group(0) @binding(2) var<storage, read> pairs: array<JostlePair>;
    @group(0) @binding(3) var<storage, read_write> touches: array<atomic<u32>>;

    @compute @workgroup_size(1)
    fn contract(@builtin(global_invocation_id) id: vec3<u32>) {
        particles[id.x] *= vec4(0.5, 0.5, 0.5, 1.0);
    }

    @compute @workgroup_size(32)
    fn count(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
        let index = jostle_pair_index(group, lane, 32u);
        if index < header.count && header.status == JOSTLE_COMPLETE {
            atomicAdd(&touches[pairs[index].a], 1u);
            atomicAdd(&touches[pairs[index].b], 1u);
        }
    }

    // A point in the pixel of each of the pair's bodies.
    @vertex
    fn place(@builtin(vertex_index) end: u32, @location(0) pair: vec2<u32>) -> @builtin(position) vec4<f32> {
        let body = select(pair.x, pair.y, end == 1u);
        return vec4((vec2(f32(body % 64u), f32(body / 64u)) - 31.5) / vec2(32.0, -32.0), 0.0, 1.0);
    }

    @fragment
    fn shade() -> @location(0) vec4<f32> {
        return vec4(1.0);
    }";

#[test]
fn the_hosts_own_passes_move_the_bodies_and_use_the_pairs() {
    let (device, bodies) = (&HOST.device, balls::<Vec3>(&mut Rng::with_seed(4), 4096));
    let source = wgpu::ShaderSource::Wgsl([embed::WGSL, HOST_SHADER].concat().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let [contract, count] = ["contract", "count"].map(|entry| {
        let (entry_point, compilation_options) = (Some(entry), Default::default());
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point,
            compilation_options,
            cache: None,
        })
    });
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let attributes = &wgpu::vertex_attr_array![0 => Uint32x2];
    let buffers = &[Some(wgpu::VertexBufferLayout {
        array_stride: 8,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes,
    })];
    let draw = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers,
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::PointList,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let size = wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 };
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    let particles = packed(
        &bodies.iter().map(|body| Plain { center: body.center * 2.0, ..*body }).collect::<Vec<_>>(),
    );
    let [touches, pixels] = [(); 2].map(|()| HOST.buffer(&[0_u32; 4096]));
    let (mut broad, pairs) = search();
    let mut pairs = pairs.with_workgroup_size(32);
    HOST.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&contract);
        pass.set_bind_group(
            0,
            &HOST.bind(&contract.get_bind_group_layout(0), &[(0, &particles)]),
            &[],
        );
        pass.dispatch_workgroups(4096, 1, 1);
        drop(pass);

        broad.record(encoder, &spheres(&particles), &mut pairs).unwrap();

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&count);
        let buffers = [(1, pairs.header()), (2, pairs.pairs()), (3, &touches)];
        pass.set_bind_group(0, &HOST.bind(&count.get_bind_group_layout(0), &buffers), &[]);
        pass.dispatch_workgroups_indirect(pairs.header(), GpuPairs::DISPATCH_OFFSET);
        drop(pass);

        let view = &target.create_view(&Default::default());
        let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        });
        pass.set_pipeline(&draw);
        pass.set_vertex_buffer(0, pairs.pairs().slice(..));
        pass.draw_indirect(pairs.header(), GpuPairs::DRAW_OFFSET);
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
            size,
        );
    });

    let mut expected = vec![0_u32; 4096];
    brute_force::<Vec3>(&bodies)
        .as_flattened()
        .iter()
        .for_each(|&body| expected[body as usize] += 1);
    assert_eq!(HOST.read::<u32>(&touches, 4096), expected);
    assert!(
        HOST.read::<u32>(&pixels, 4096)
            .iter()
            .map(|&pixel| pixel != 0)
            .eq(expected.iter().map(|&count| count > 0))
    );
}

fn neighbour_lists<V: Vector>() {
    let (targets, mut lookers) = lattice(&mut Rng::with_seed(5), 1500, 1500);
    let mut words = Vec::new();
    for (index, (looker, target)) in lookers.iter_mut().zip(&targets).enumerate() {
        let heading = looker.facing.map_or(Vec3::ZERO, |facing| facing.0);
        *looker = Looker { facing: Some((heading, 4.0)), excluded: Some(index as u32), ..*looker };
        let floats = [looker.position.to_array(), heading.to_array(), [looker.radius; 3]];
        words.extend(
            floats.as_flattened()[..7]
                .iter()
                .map(|value| value.to_bits())
                .chain([looker.mask, target.1]),
        );
    }
    let buffer = HOST.buffer(&words);
    let bodies = Source::<V>::points(1500, Column::new(&buffer, 0, 36))
        .with_layers(Column::new(&buffer, 32, 36));
    let agents =
        AgentSource::<V>::new(1500, Column::new(&buffer, 0, 36), Column::new(&buffer, 24, 36))
            .facing(Column::new(&buffer, 12, 36), 4.0)
            .with_masks(Column::new(&buffer, 28, 36))
            .excluding_self();
    let mut search = GpuNeighbours::new(&HOST.gpu).unwrap();
    let [mut within, mut nearest] = [(); 2].map(|()| GpuPairs::new(&HOST.gpu).unwrap());
    within.reserve(200_000);
    HOST.submit(|encoder| {
        assert_eq!(
            search.record_within(encoder, &agents, &mut within).unwrap_err().field(),
            Some("targets")
        );
        search.record_build(encoder, &bodies).unwrap();
        search.record_within(encoder, &agents, &mut within).unwrap();
        search.record_nearest(encoder, &agents, 6, &mut nearest).unwrap();
    });
    assert_eq!([&within, &nearest].map(|lists| HOST.report(lists).status()), [Status::Complete; 2]);
    for ((looker, mut within), nearest) in
        lookers.iter().zip(HOST.lists(&within, 1500)).zip(HOST.lists(&nearest, 1500))
    {
        let mut expected = indices(&looker.sees::<V>(&targets, 0.0));
        assert_eq!(nearest, expected[..expected.len().min(6)]);
        expected.sort();
        within.sort();
        assert_eq!(within, expected);
    }
}

#[test]
fn neighbour_lists_stay_on_the_device() {
    neighbour_lists::<Vec2>();
    neighbour_lists::<Vec3>();
}

#[test]
fn neighbour_lists_that_run_out_of_room_hold_the_same_as_the_pairs() {
    let buffer = HOST.buffer(&[Vec3::ZERO; 5000]);
    let positions = Column::<Vec3>::new(&buffer, 0, 12);
    // The grid serves the first, and the BVH the second.
    for (targets, limit) in [(100, 1 << 20), (5000, 1 << 20), (100, 1000)] {
        let mut search = GpuNeighbours::new(&HOST.gpu).unwrap();
        let mut lists = GpuPairs::new(&HOST.gpu).unwrap().with_pair_limit(limit);
        HOST.submit(|encoder| {
            search.record_build(encoder, &Source::points(targets, positions)).unwrap();
            search
                .record_within(encoder, &AgentSource::new(70, positions, 1.0), &mut lists)
                .unwrap();
        });
        let listed = (0..).zip(HOST.lists(&lists, 70));
        let mut listed: Vec<_> = listed
            .flat_map(|(agent, list)| list.into_iter().map(move |seen| [agent, seen]))
            .collect();
        listed.sort_unstable();
        listed.dedup();
        assert_same(targets, &HOST.pairs(&lists), &listed);
        let expected =
            if limit > 1000 { (Status::OutOfRoom, 70 * 32) } else { (Status::OverLimit, 0) };
        assert_eq!((HOST.report(&lists).status(), listed.len()), expected);
    }
}
