use fastrand::Rng;
use glam::IVec3;

use super::*;
use crate::gpu::Name;
use crate::gpu::body::PackedBody;
use crate::gpu::device::kernels::Source;
use crate::gpu::device::pipeline::Pipeline;
use crate::gpu::passes::bvh::{self, Bvh, Leaves};
use crate::gpu::passes::{input, scan};

#[test]
fn scan_gives_prefix_sums() {
    let (rng, recorder) = (&mut Rng::with_seed(1), &mut Recorder::new(&GPU).unwrap());
    for count in [1, 2047, 2048, 2049, 300_000] {
        let padded = scan::prepare(recorder, count).unwrap();
        let values: Vec<_> = (0..padded).map(|_| rng.u32(..100)).collect();
        fill(recorder, Buffer::Starts, &values);
        run(recorder, Params::default(), |pass| {
            scan::run(pass, Buffer::Starts, scan::groups(count))
        });
        let sums =
            values[..count].iter().scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value)));
        assert!(
            read::<u32>(&recorder.buffers[Buffer::Starts], count).into_iter().eq(sums),
            "{count}"
        );
    }
}

/// Builds a BVH of the first `count` of `points`, and gives its leaves' indices and its nodes.
fn build(dim: usize, points: &[FilteredAabb], count: usize) -> (Vec<usize>, Vec<[u32; 12]>) {
    let recorder = &mut Recorder::new(&GPU).unwrap();
    let params = Params::new(dim, points.len()).with_agents(1, 0);
    input::allocate(recorder, &params).unwrap();
    let target = |point: &FilteredAabb| crate::protocol::proxy::TargetProxy {
        position: point.min,
        layers: point.layers,
        ..Default::default()
    };
    let bodies: Vec<_> = (0..)
        .zip(points)
        .map(|(at, point)| PackedBody::target(at, &target(point), false))
        .collect();
    fill(recorder, Buffer::Bodies, &bodies);
    fill(recorder, Buffer::GridCounts, &[0, 0, 0, count as u32]);
    run(recorder, params, |pass| {
        let leaves = Leaves::AtMost(points.len());
        Bvh::Overflow.sort(pass, leaves, bvh::FEW_MERGES)?;
        Bvh::Overflow.enclose(pass, leaves)
    });
    let leaves = read::<PackedBody>(&recorder.buffers[Buffer::Sorted], count);
    let order = leaves.iter().map(|leaf| leaf.index_and_flags as usize % (1 << 25)).collect();
    (order, read(&recorder.buffers[Buffer::OverflowNodes], points.len() / 3 + 40))
}

#[test]
fn every_body_is_a_leaf_once_and_every_node_is_the_union_of_its_leaves() {
    let rng = &mut Rng::with_seed(2);
    for (count, bodies) in
        [(1, 1), (5, 5), (256, 256), (257, 257), (300, 9000), (4097, 4097), (20_001, 40_000)]
    {
        let points: Vec<_> = (0..bodies)
            .map(|_| FilteredAabb { layers: rng.u32(1..), ..cuboid(unit(rng), Vec3::ZERO).aabb })
            .collect();
        let (mut order, nodes) = build(3, &points, count);
        for height in 1..=13 {
            let start = (count - (count >> (2 * height - 2))) / 3 + 2 * height;
            for (node, below) in nodes[start..].iter().zip(order.chunks(1 << (2 * height))) {
                let union = below.iter().map(|&body| points[body]).reduce(|a, b| FilteredAabb {
                    min: a.min.min(b.min),
                    max: a.max.max(b.max),
                    layers: a.layers | b.layers,
                    ..a
                });
                assert_eq!(Some(bytemuck::cast_slice(&node[..8])[0]), union, "{height}, {count}");
                assert_eq!(Some(&(node[8] as usize)), below.iter().min());
            }
        }
        order.sort_unstable();
        assert!(order.into_iter().eq(0..count));
    }
}

#[test]
fn leaves_follow_a_hilbert_curve_at_any_scale() {
    for (dim, side, step) in
        [(2, 64, 1.0), (3, 32, 1.0), (3, 16, 0.5f32.powi(60)), (3, 16, 2f32.powi(30))]
    {
        let count = (side as usize).pow(dim as u32);
        let cell = |at: i32| IVec3::new(at % side, at / side % side, at / side / side);
        let corner = IVec3::new(side - 4096, 1024, if dim == 3 { 2048 } else { 0 });
        let points: Vec<_> = (0..count as i32)
            .map(|at| cuboid((cell(at) + corner).as_vec3() * step, Vec3::ZERO).aabb)
            .collect();
        for step in build(dim, &points, count).0.windows(2) {
            assert_eq!((cell(step[0] as i32) - cell(step[1] as i32)).length_squared(), 1);
        }
    }
}

#[test]
fn a_driver_that_cuts_loops_short_is_caught() {
    let source = Source::of(
        "// #use output/counter
        @compute @workgroup_size(1)
        fn main() {
            for (var step = 0u; step < params.bodies; step++) { atomicAdd(&pair_counts[FOUND], 1u); }
            report_cut_loops();
        }",
    );
    let overrides = Overrides { gathers: false, counts_work: false };
    let Pipeline { pipeline, layout, buffers } =
        Pipeline::new(GPU.device(), "", source, overrides, 0, None);
    for (dim, rounds) in [(2, 60_000), (2, 100_000), (3, 100_000)] {
        let recorder = &mut Recorder::new(&GPU).unwrap();
        fill(recorder, Buffer::Params, &Params::new(dim, rounds).to_bytes());
        fill(recorder, Buffer::PairCounts, &[0_u32; 32]);
        let binding = |name: &Name| match *name {
            Name::Buffer(buffer) => recorder.buffers[buffer].clone(),
            Name::Role(role) => recorder.buffers[role.usual()].clone(),
        };
        let group =
            GPU.bind_group("", &layout, &Vec::from_iter(buffers.iter().map(binding))).unwrap();
        submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
        });
        let [ran, _, reported] = read::<[u32; 3]>(&recorder.buffers[Buffer::PairCounts], 1)[0];
        assert_eq!(reported == 1, (ran as usize) < rounds, "{ran} of {rounds}");
    }
}
