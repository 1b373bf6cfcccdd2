//! `neighbours`: build, then everything within a radius of every body of `gas`, beside kiddo.

use anyhow::{Result, anyhow, ensure};
use jostle::glam::Vec3;
use jostle::{Agent, Backend, Neighbours, Target};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use crate::harness::Run;

const WARM_UP: usize = 2;
const FRAMES: usize = 11;
/// Holds 20 bodies at the density of `gas`.
const RADIUS: f32 = 2.12;
/// Queries in one of rayon's jobs.
const CHUNK: usize = 256;

type Tree = ImmutableKdTree<f32, 3>;

pub fn compare(run: &mut Run, count: usize, backend: Backend) -> Result<()> {
    let mut scene = jostle_scenes::gas(count);
    let mut ours = Neighbours::new(backend)?;
    let backend = ours.backend().name().to_owned();
    let mut chunks = vec![Chunk::default(); count.div_ceil(CHUNK)];

    while run.next_frame(WARM_UP, FRAMES) {
        scene.advance();
        let places: Vec<_> = scene.bodies.iter().map(|body| body.pose.position()).collect();
        let targets: Vec<_> = places.iter().map(|&place| Target::new(place)).collect();
        let agents: Vec<_> = places.iter().map(|&place| Agent::new(place, RADIUS)).collect();
        let lists = run.ours(|| {
            ours.build(&targets)?;
            ours.within(&agents)
        })?;
        run.note = format!("{} neighbours on {backend}", lists.total());

        let points: Vec<_> = places.iter().map(Vec3::to_array).collect();
        run.peer("kiddo batch", || -> Result<_> {
            let tree = build(&points)?;
            let query = tree.query_batch(&points).within::<SquaredEuclidean<f32>>(RADIUS * RADIUS);
            Ok(query.unsorted().with_result_capacity(32).execute())
        })?;
        run.peer("kiddo visitor", || -> Result<_> {
            let tree = build(&points)?;
            (chunks.par_iter_mut().zip(points.par_chunks(CHUNK)))
                .for_each(|(chunk, points)| chunk.fill(&tree, points));
            Ok(())
        })?;

        if run.every(FRAMES) {
            for (agent, theirs) in chunks.iter().flat_map(Chunk::lists).enumerate() {
                check(&places, agent, &lists[agent], theirs)?;
            }
        }
    }
    Ok(())
}

fn build(points: &[[f32; 3]]) -> Result<Tree> {
    let tree = Tree::builder().with_parallel_construction().build_from_slice(points);
    tree.map_err(|fault| anyhow!("kiddo: {fault:?}"))
}

/// Lists in buffers that are kept from frame to frame, as ours are.
#[derive(Clone, Default)]
struct Chunk {
    items: Vec<u32>,
    ends: Vec<usize>,
}

impl Chunk {
    fn fill(&mut self, tree: &Tree, points: &[[f32; 3]]) {
        self.items.clear();
        self.ends.clear();
        for point in points {
            let query = tree.query(point).within::<SquaredEuclidean<f32>>(RADIUS * RADIUS);
            query.unsorted().visit(|found| self.items.push(found.item));
            self.ends.push(self.items.len());
        }
    }

    fn lists(&self) -> impl Iterator<Item = &[u32]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.items[start..end])
    }
}

/// The lists must be the same, but for points that rounding puts on either side of the radius.
fn check(places: &[Vec3], agent: usize, ours: &[u32], theirs: &[u32]) -> Result<()> {
    let clear = |list: &[u32]| {
        let range = |other: u32| places[agent].distance(places[other as usize]) / RADIUS;
        let mut list: Vec<_> =
            list.iter().copied().filter(|&i| (range(i) - 1.0).abs() > 1e-6).collect();
        list.sort_unstable();
        list
    };
    ensure!(clear(ours) == clear(theirs), "agent {agent} sees {ours:?}, and with kiddo {theirs:?}");
    Ok(())
}
