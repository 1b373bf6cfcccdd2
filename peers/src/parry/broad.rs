//! `broad`: new bounds in, all pairs out, beside parry's `Bvh`.
//!
//! parry lists box pairs. Dropping those whose spheres are apart is part of our time and not of
//! parry's.

use anyhow::{Result, bail, ensure};
use jostle::{Backend, BroadPhase, Vector};
use jostle_scenes::{Body, Scene};
use rayon::prelude::*;

use super::V;
use super::parry::bounding_volume::Aabb;
use super::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::trees::{Incremental, Pairs, Refitted, Statics};
use crate::harness::Run;

/// Long enough for parry's optimiser to have been over its whole tree.
const WARM_UP: usize = 25;
const FRAMES: usize = 55;
/// A rebuild keeps no state, so it is timed on only one frame in this many.
const STRIDE: usize = 5;
/// With change detection, a leaf's margin is what its body can travel in this many frames.
const MARGIN_FRAMES: f32 = 3.0;

const REBUILDS: [(&str, BvhBuildStrategy); 2] =
    [("parry rebuild", BvhBuildStrategy::Binned), ("parry PLOC rebuild", BvhBuildStrategy::Ploc)];

pub fn compare(run: &mut Run, mut scene: Scene<V>, backend: Backend) -> Result<()> {
    let mut ours = BroadPhase::new(backend)?;
    let info = ours.backend().clone();
    let on_software_adapter = info.is_gpu() && !info.is_hardware();

    // The bodies in the order of parry's boxes.
    let mut order: Vec<_> = (0..scene.bodies.len()).collect();
    order.sort_by_key(|&i| scene.bodies[i].is_static);
    let moving = order.partition_point(|&i| !scene.bodies[i].is_static);
    let mut boxes: Vec<_> = order.iter().map(|&i| aabb(&scene, i)).collect();
    let margins: Vec<_> =
        order[..moving].iter().map(|&i| margin(&scene, &scene.bodies[i])).collect();

    let statics = Statics::new(&boxes, moving);
    let mut refitted = Refitted::new(&boxes[..moving]);
    let mut incremental = Incremental::new(&boxes[..moving], &statics);
    // Where few bodies are static, their pairs may cost less than a second tree does.
    let mut one_tree = (1..moving).contains(&(boxes.len() - moving)).then(|| Refitted::new(&boxes));

    while run.next_frame(WARM_UP, FRAMES) {
        scene.advance();
        let bounds = scene.bounds();
        let pairs = run.ours(|| ours.find_pairs(&bounds))?;
        run.note = format!("{} pairs on {}", pairs.len(), info.name());

        boxes[..moving].par_iter_mut().zip(&order).for_each(|(out, &i)| *out = aabb(&scene, i));
        let mut lists: Vec<Pairs> = Vec::new();
        if !on_software_adapter {
            let mut updates: Vec<_> = (0..moving).map(|k| (boxes[k], k as u32, 0.0)).collect();
            lists.push(run.peer("parry refit", || {
                statics.pairs_with(refitted.update(&updates), &boxes[..moving])
            }));
            if let Some(tree) = &mut one_tree {
                lists.push(run.peer("parry refit of one tree", || {
                    tree.update(&updates).traverse_bvtt_single_tree_parallel::<false>()
                }));
            }
            updates.iter_mut().zip(&margins).for_each(|(update, &margin)| update.2 = margin);
            lists.push(
                run.peer("parry change detection", || {
                    incremental.pairs(&updates, &boxes, &statics)
                }),
            );
        }
        if run.every(STRIDE) {
            lists.extend(REBUILDS.map(|(name, strategy)| {
                let moving = &boxes[..moving];
                run.peer(name, || statics.pairs_with(&Bvh::from_leaves(strategy, moving), moving))
            }));
            // Every list is checked at the end, and one of them on each of these frames.
            let checked = if run.every(FRAMES) { lists.len() } else { 1 };
            for theirs in &lists[..checked] {
                let body = |k: u32| order[k as usize] as u32;
                check(&scene, pairs, theirs.iter().map(|&(a, b)| (body(a), body(b))))?;
            }
        }
    }
    Ok(())
}

fn aabb(scene: &Scene<V>, body: usize) -> Aabb {
    let aabb = scene.aabb(&scene.bodies[body]);
    Aabb::new(aabb.min(), aabb.max())
}

/// Never 0, which would turn change detection off for the leaf.
fn margin(scene: &Scene<V>, body: &Body<V>) -> f32 {
    let travel = body.velocity.length() + body.spin.length() * scene.forms[body.form].reach();
    (MARGIN_FRAMES * travel).max(f32::MIN_POSITIVE)
}

/// Our pairs must be those of parry's that are candidates, but for any that rounding decides.
fn check(
    scene: &Scene<V>,
    ours: &[[u32; 2]],
    theirs: impl Iterator<Item = (u32, u32)>,
) -> Result<()> {
    let mut ours = ours.to_vec();
    ours.par_sort_unstable();
    ensure!(ours.is_sorted_by(|a, b| a < b), "we list a pair twice");
    if let Some(pair) = ours.par_iter().find_any(|&&[a, b]| a >= b || gap(scene, [a, b]) > 1.0) {
        bail!("we list {pair:?}, wrongly");
    }
    let mut theirs: Vec<_> = theirs.map(|(a, b)| [a.min(b), a.max(b)]).collect();
    theirs.par_sort_unstable();
    for (side, listed, other) in [("we miss", &ours, &theirs), ("parry misses", &theirs, &ours)] {
        let missing = other.par_iter().filter(|pair| listed.binary_search(pair).is_err());
        if let Some(pair) = missing.find_any(|&&pair| gap(scene, pair) < -1.0) {
            bail!("{side} {pair:?}");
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
