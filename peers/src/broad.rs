//! `broad`: new bounds in, all pairs out, beside parry's `Bvh`.
//!
//! parry lists box pairs. Dropping those whose spheres are apart, and those of two static bodies,
//! is part of our time and not of parry's.

use anyhow::{Result, ensure};
use jostle::{Backend, BroadPhase, Vector};
use jostle_scenes::Scene;

use super::V;
use super::parry::bounding_volume::Aabb;
use super::parry::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use crate::harness::Run;

/// Long enough for parry's optimiser to have been over its whole tree.
const WARM_UP: usize = 25;
const FRAMES: usize = 55;
/// A rebuild keeps no state, so it is timed on only one frame in this many. So is the check made.
const STRIDE: usize = 5;

const REBUILDS: [(&str, BvhBuildStrategy); 2] =
    [("parry rebuild", BvhBuildStrategy::Binned), ("parry PLOC rebuild", BvhBuildStrategy::Ploc)];

pub fn compare(run: &mut Run, mut scene: Scene<V>, backend: Backend) -> Result<()> {
    let mut ours = BroadPhase::new(backend)?;
    let info = ours.backend().clone();
    let on_software_adapter = info.is_gpu() && !info.is_hardware();
    let mut tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes(&scene));
    let (mut workspace, mut statuses) = (BvhWorkspace::default(), Vec::new());

    while run.next_frame(WARM_UP, FRAMES) {
        scene.advance();
        let bounds = scene.bounds();
        let pairs = run.ours(|| ours.find_pairs(&bounds))?;
        run.note = format!("{} pairs on {}", pairs.len(), info.name());

        let boxes = boxes(&scene);
        if !on_software_adapter {
            let moved = (0..).zip(&scene.bodies).filter(|(_, body)| !body.is_static);
            let updates: Vec<_> = moved.map(|(i, _)| (boxes[i as usize], i, 0.0)).collect();
            let theirs = run.peer("parry refit", || {
                tree.insert_or_update_batch_partially_parallel(&updates, &mut statuses);
                tree.optimize_incremental(&mut workspace);
                tree.refit_parallel(&mut workspace);
                tree.traverse_bvtt_single_tree_parallel::<false>()
            });
            if run.every(FRAMES) {
                check(&scene, pairs, &theirs)?;
            }
        }
        if run.every(STRIDE) {
            let [theirs, _] = REBUILDS.map(|(name, strategy)| {
                run.peer(name, || {
                    Bvh::from_leaves(strategy, &boxes).traverse_bvtt_single_tree_parallel::<false>()
                })
            });
            check(&scene, pairs, &theirs)?;
        }
    }
    Ok(())
}

fn boxes(scene: &Scene<V>) -> Vec<Aabb> {
    let boxes = scene.bodies.iter().map(|body| scene.aabb(body));
    boxes.map(|aabb| Aabb::new(aabb.min(), aabb.max())).collect()
}

/// Our pairs must be those of parry's that are candidates, but for any that rounding decides.
fn check(scene: &Scene<V>, ours: &[[u32; 2]], theirs: &[(u32, u32)]) -> Result<()> {
    let mut ours = ours.to_vec();
    ours.sort_unstable();
    ensure!(ours.is_sorted_by(|a, b| a < b), "we list a pair twice");
    for &pair in &ours {
        ensure!(pair[0] < pair[1] && gap(scene, pair) <= 1.0, "we list {pair:?}, wrongly");
    }
    let mut theirs: Vec<_> = theirs.iter().map(|&(a, b)| [a.min(b), a.max(b)]).collect();
    theirs.sort_unstable();
    for (side, listed, other) in [("we miss", &ours, &theirs), ("parry misses", &theirs, &ours)] {
        for &pair in other.iter().filter(|pair| listed.binary_search(pair).is_err()) {
            ensure!(gap(scene, pair) >= -1.0, "{side} {pair:?}");
        }
    }
    Ok(())
}

/// The larger of the gaps between two bodies' boxes and between their spheres, in units of 16 ulps.
fn gap(scene: &Scene<V>, pair: [u32; 2]) -> f32 {
    let bodies = pair.map(|index| &scene.bodies[index as usize]);
    if bodies.iter().all(|body| body.is_static) {
        return f32::INFINITY;
    }
    let ([a, b], [s, t]) = (bodies.map(|b| scene.aabb(b)), bodies.map(|b| scene.sphere(b)));
    let boxes = (a.min() - b.max()).max(b.min() - a.max()).max_element();
    let spheres = s.center().distance(t.center()) - s.radius() - t.radius();
    let size = s.center().to_vec3().abs().max_element() + s.radius() + t.radius();
    boxes.max(spheres) / (16.0 * f32::EPSILON * size)
}
