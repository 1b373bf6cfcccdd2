use fastrand::Rng;
use glam::{IVec3, Vec3};

use super::*;
use crate::bvh::FilteredAabb;
use crate::gpu::kernels::{Kernel, assemble};
use crate::gpu::scan::Scan;
use crate::gpu::tree::TreeStores;
use crate::gpu::upload::Mirror;
use crate::gpu::{AccelerationStructure, Header, Output};
use crate::proxy::{ALL_ROUND, AgentProxy, NO_RADIUS, Proxy, ProxySphere};

fn cuboid(min: Vec3, size: Vec3) -> Proxy {
    let item = FilteredAabb { min, layers: 1, max: min + size, mask: 1 };
    Proxy { item, ball: ProxySphere { radius: NO_RADIUS, ..ProxySphere::default() } }
}

fn unit(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

#[test]
fn scan_gives_prefix_sums_on_one_two_and_three_levels() {
    let (rng, recorder) = (&mut Rng::with_seed(1), &mut Recorder::new(&GPU).unwrap());
    for count in [1, 2047, 2048, 2049, 100_000, 2048 * 2048 + 5] {
        let values: Vec<_> = (0..Scan::padded(count)).map(|_| rng.u32(..100)).collect();
        let buffer = filled(recorder, &values);
        run(recorder, Params::default(), |pass| Scan::default().run(pass, &buffer, count));
        let sums =
            values[..count].iter().scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value)));
        assert!(read::<u32>(&buffer, count).into_iter().eq(sums), "{count}");
    }
}

#[test]
fn keys_are_sorted_and_every_node_is_the_union_of_its_leaves() {
    let (rng, recorder) = (&mut Rng::with_seed(2), &mut Recorder::new(&GPU).unwrap());
    for (leaves, bodies) in
        [(1, 1), (5, 5), (256, 256), (257, 257), (300, 9000), (4097, 4097), (20_001, 20_001)]
    {
        let items: Vec<_> = (0..bodies)
            .map(|_| FilteredAabb { layers: rng.u32(1..), ..cuboid(unit(rng), unit(rng)).item })
            .collect();
        let mut keys: Vec<_> = (0..leaves as u32)
            .map(|body| [rng.u32(..3), rng.u32(..3), rng.u32(..9), body])
            .collect();
        rng.shuffle(&mut keys);
        let tree = TreeStores::default().fit(recorder, bodies).unwrap();
        let (census, boxes) = (recorder.words("test").unwrap(), filled(recorder, &items));
        write(&census, &[0, leaves as u32]);
        write(&tree.keys[0], &keys);
        run(recorder, Params::new(3, bodies), |pass| tree.build(pass, &census, &boxes));

        keys.sort();
        assert!(read::<[u32; 4]>(tree.sorted_keys(), leaves) == keys, "{leaves}");
        let nodes = read::<FilteredAabb>(&tree.nodes, bodies / 3 + 40);
        for height in (1..).take_while(|height| *height == 1 || 1 << (2 * height - 2) < leaves) {
            let start = (leaves - (leaves >> (2 * height - 2))) / 3 + 2 * height;
            for (node, keys) in nodes[start..].iter().zip(keys.chunks(1 << (2 * height))) {
                let union =
                    keys.iter().map(|key| items[key[3] as usize]).reduce(|a, b| FilteredAabb {
                        min: a.min.min(b.min),
                        max: a.max.max(b.max),
                        layers: a.layers | b.layers,
                        mask: a.mask | b.mask,
                    });
                assert_eq!(Some(*node), union, "height {height} over {leaves}");
            }
        }
    }
}

#[test]
fn keys_follow_a_hilbert_curve_at_any_scale() {
    let recorder = &mut Recorder::new(&GPU).unwrap();
    for (dim, side, step) in
        [(2, 64, 1.0), (3, 16, 1.0), (3, 16, 0.5f32.powi(60)), (3, 16, 2f32.powi(30))]
    {
        let cell = |index: i32| IVec3::new(index % side, index / side % side, index / side / side);
        let corner = IVec3::new(-4096, 1024, if dim == 3 { 2048 } else { 0 });
        let items: Vec<_> = (0..4096)
            .map(|index| {
                cuboid((cell(index) + corner + IVec3::X * side).as_vec3() * step, Vec3::ZERO).item
            })
            .collect();
        let (items, keys) = (filled(recorder, &items), filled(recorder, &[[0_u32; 4]; 4096]));
        let census = recorder.words("test").unwrap();
        run(recorder, Params::new(dim, 4096), |pass| {
            pass.run(Kernel::PointKeys, 4096, &[&items, &keys, &census])
        });
        let mut keys = read::<[u32; 4]>(&keys, 4096);
        keys.sort();
        for step in keys.windows(2) {
            assert_eq!((cell(step[0][3] as i32) - cell(step[1][3] as i32)).length_squared(), 1);
        }
    }
}

struct Search {
    recorder: Recorder,
    index: AccelerationStructure,
    output: Output,
    mirror: Mirror,
}

impl Search {
    fn new() -> Self {
        let mut recorder = Recorder::new(&GPU).unwrap();
        let (index, output) = (
            AccelerationStructure::new(&mut recorder).unwrap(),
            Output::new(&mut recorder).unwrap(),
        );
        Self { recorder, index, output, mirror: Mirror::default() }
    }

    fn run(&mut self, records: &[Proxy], capacity: u32) -> Header {
        let params =
            Params { mutual: 1, capacity, limit: 1 << 25, ..Params::new(3, records.len()) };
        submit(&mut self.recorder, params, |recorder, encoder| {
            let bodies = self.index.bodies(recorder, records.len())?;
            let feed = self.mirror.upload(recorder, &bodies, records)?;
            self.index.record_pairs(recorder, encoder, &params, &feed, &mut self.output)?;
            self.output.record_lists(recorder, encoder, &params, records.len())
        });
        read(&self.output.header, 1)[0]
    }
}

#[test]
fn changes_reach_their_places() {
    let (rng, mut search) = (&mut Rng::with_seed(3), Search::new());
    let mut records = vec![cuboid(Vec3::ZERO, Vec3::ZERO); 3000];
    for changes in [30_000, 1, 700, 1700, 0] {
        (0..changes).for_each(|_| {
            records[rng.usize(..3000)] = Proxy {
                ball: ProxySphere { owner: rng.u32(..), ..ProxySphere::default() },
                ..cuboid(unit(rng) * 99.0, unit(rng))
            }
        });
        search.run(&records, 0);
        assert!(
            read::<FilteredAabb>(search.index.items.get().unwrap(), 3000)
                .into_iter()
                .eq(records.iter().map(|record| record.item))
        );
        assert!(
            read::<ProxySphere>(search.index.balls.get().unwrap(), 3000)
                .into_iter()
                .eq(records.iter().map(|record| record.ball))
        );
    }
}

/// A bulk of 5000, 100 larger bodies, 200 in one place and two huge ones: work for every kernel.
#[test]
fn the_grid_takes_the_bulk_and_the_searches_share_out_the_pairs() {
    let (rng, mut search) = (&mut Rng::with_seed(4), Search::new());
    let size = Vec3::new(1.0, 2.0, 0.5);
    let mut records: Vec<_> = (0..5000)
        .map(|_| cuboid(unit(rng) * 30.0 - 15.0, size * (0.6 + 0.4 * rng.f32())))
        .collect();
    records.extend((0..100).map(|_| cuboid(unit(rng) * 30.0 - 15.0, size * 3.0)));
    records.extend([cuboid(Vec3::splat(40.0), size); 200]);
    records.extend([cuboid(Vec3::splat(-20.0), Vec3::splat(70.0)); 2]);
    let header = search.run(&records, 100_000);

    let scale = read::<Vec3>(&search.index.plan, 1)[0];
    assert!((scale * size).abs_diff_eq(Vec3::splat(30.0), 1.0), "cells fit the bulk: {scale}");
    let [in_grid, in_tree, huge, _] = read::<[u32; 4]>(&search.index.census, 1)[0];
    assert_eq!((in_grid + in_tree, huge), (5302, 2));
    assert!((5000..=5032).contains(&in_grid), "{in_grid}");

    let bits = Params::new(3, records.len()).cell_bits;
    let starts = read::<u32>(search.index.starts.get().unwrap(), (1 << bits) + 1);
    let slots = read::<[u32; 2]>(search.index.slots.get().unwrap(), in_grid as usize);
    let strides =
        [1, 0xc13f_a9a9_u32 >> (32 - bits) | 1, 0x91e1_0da5_u32 >> (32 - bits) | 1].map(i64::from);
    for (slot, [tag, body]) in (0..).zip(slots) {
        let steps = (records[body as usize].item.min * scale).floor().as_ivec3().to_array();
        let bucket = (0..3)
            .map(|axis| i64::from(steps[axis] >> 5) * strides[axis])
            .sum::<i64>()
            .rem_euclid(1 << bits) as usize;
        assert!((starts[bucket]..starts[bucket + 1]).contains(&slot));
        assert_eq!(
            [0, 10, 20].map(|shift| (tag >> shift & 127) as i32),
            steps.map(|steps| steps & 127)
        );
    }

    let meet = |a: u32, b: u32| {
        let (first, second) = (records[a as usize].item, records[b as usize].item);
        a != b && first.min.cmple(second.max).all() && second.min.cmple(first.max).all()
    };
    let offsets = read::<u32>(search.output.offsets.get().unwrap(), 5303);
    let mut partners =
        read::<u32>(search.output.partners.get().unwrap(), 2 * header.count as usize);
    for (body, ends) in (0..).zip(offsets.windows(2)) {
        let list = &mut partners[ends[0] as usize..ends[1] as usize];
        list.sort_unstable();
        assert!(
            list.iter().copied().eq((0..5302).filter(|&other| meet(body, other))),
            "body {body}"
        );
    }
    assert_eq!(
        (header.status, header.needed, header.draw[1]),
        (Header::COMPLETE, offsets[5302] / 2, header.count)
    );
    assert_eq!(header.dispatch, [header.count.div_ceil(64), 1, 1]);

    let short = search.run(&records, 1000);
    assert_eq!(
        (short.status, short.count, short.needed),
        (Header::OUT_OF_ROOM, 1000, header.count)
    );
}

#[test]
fn a_walk_that_runs_out_of_allowance_is_spilled_and_finished() {
    let rod = |index: u32| {
        cuboid(
            Vec3::new((index % 128) as f32, -1e4, (index / 128) as f32),
            Vec3::new(0.5, 2e4, 0.5),
        )
    };
    let mut records: Vec<_> = (0..16_384).map(rod).collect();
    // Small bodies far away make the cells too small for the rods.
    records.extend(
        (0..300_000).map(|index| cuboid(Vec3::new(index as f32, 0.0, -9.0), Vec3::splat(0.5))),
    );
    records.push(cuboid(Vec3::ZERO, Vec3::new(200.0, 1.0, 200.0)));
    let mut search = Search::new();
    let header = search.run(&records, 20_000);
    assert_eq!((header.status, header.count), (Header::COMPLETE, 16_384));
    assert_eq!(read::<u32>(&search.output.tally, 2)[1], 1);
}

#[test]
fn a_pass_that_the_driver_abandons_leaves_the_search_unfinished() {
    let (records, mut search) = ([cuboid(Vec3::ZERO, Vec3::ONE); 5], Search::new());
    for stage in [Stage::Order, Stage::Search, Stage::Lists] {
        search.recorder.abandons = None;
        let whole = search.run(&records, 100);
        assert_eq!((whole.status, whole.count), (Header::COMPLETE, 10));
        search.recorder.abandons = Some(stage);
        assert_eq!(search.run(&records, 100).status, 0, "{stage:?}");
    }
}

#[test]
fn coincident_targets_do_not_make_every_agent_walk_them_all() {
    let (records, mut search) = (vec![cuboid(Vec3::ONE, Vec3::ZERO); 5000], Search::new());
    let agents = [Vec3::ONE, Vec3::ZERO, Vec3::splat(2.0)].map(|position| AgentProxy {
        position,
        radius: 9.0,
        cone: ALL_ROUND,
        mask: 1,
        excluded: 0,
        ..Default::default()
    });
    let params =
        Params { agents: 3, nearest: 4, capacity: 12, limit: 12, ..Params::new(3, records.len()) };
    let Search { recorder, index, output, mirror } = &mut search;
    submit(recorder, params, |recorder, encoder| {
        let bodies = index.bodies(recorder, records.len())?;
        let feed = mirror.upload(recorder, &bodies, &records)?;
        write(&index.agents(recorder, 3)?, &agents);
        index.record_targets(recorder, encoder, &params, &feed)?;
        index.record_neighbours(recorder, encoder, &params, &feed, output)
    });
    let mut pairs = read::<[u32; 2]>(output.pairs.get().unwrap(), 12);
    pairs.sort_by_key(|pair| pair[0]);
    assert!(
        pairs.into_iter().eq((0..3).flat_map(|agent| (1..5).map(move |target| [agent, target])))
    );
    assert_eq!(read::<u32>(&output.tally, 2), [12, 0], "found and spilled");
}

#[test]
fn a_driver_that_cuts_loops_short_is_caught() {
    let source = "// #use output
        @compute @workgroup_size(1)
        fn main() {
            for (var round = 0u; round < params.bodies; round++) { pairs[0].x += 1u; }
            report_cut_loops();
        }";
    let recorder = &mut Recorder::new(&GPU).unwrap();
    let module = GPU.device().create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(assemble(source).into()),
    });
    let pipeline = GPU.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    for (dim, rounds) in [(2, 60_000), (2, 100_000), (3, 100_000)] {
        let params = create(
            &GPU,
            "test",
            Params::BYTES as u64,
            wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
        );
        let buffers = [
            Binding::whole(params.unwrap()),
            recorder.words("test").unwrap(),
            recorder.words("test").unwrap(),
        ];
        write(&buffers[0], &Params::new(dim, rounds).to_bytes());
        let entries = [0, 1, 2].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: buffers[binding as usize].buffer.as_entire_binding(),
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let group = GPU.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        submit(recorder, Params::default(), |_, encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
            Ok(())
        });
        let (ran, reported) =
            (read::<u32>(&buffers[2], 1)[0] as usize, read::<u32>(&buffers[1], 3)[2]);
        assert_eq!(reported == 1, ran < rounds, "{ran} of {rounds}");
    }
}
