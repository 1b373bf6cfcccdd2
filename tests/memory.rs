//! What a world allocates, seen through a counting allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jostle::glam::{Vec2, Vec3, ivec3, uvec2, vec3};
use jostle::{Backend, Body, Ray, Result, Shape3, World3};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[expect(unsafe_code, reason = "allocations can only be counted by implementing `GlobalAlloc`")]
// SAFETY: every call goes on to `System` unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: `pointer` came from `System` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// One test, as the counters are the whole process's.
#[test]
fn memory_is_steady() -> Result<()> {
    grids_are_small_and_an_edit_copies_a_patch()?;
    for backend in [Backend::cpu()].into_iter().chain(cfg!(feature = "gpu").then(Backend::gpu)) {
        churn_leaves_no_growth(backend.clone())?;
        // wgpu allocates for each dispatch, and these two counts take the same number.
        let [few, many] =
            [33_000, 65_000].map(|bodies| allocations_a_step(backend.clone(), bodies));
        let (few, many) = (few?, many?);
        assert!(many <= few + 8, "{few} allocations grew to {many} on {backend:?}");
    }
    Ok(())
}

fn grids_are_small_and_an_edit_copies_a_patch() -> Result<()> {
    let (row, mut world) = ([1.0; 4096], World3::new(Backend::cpu())?);
    let cells: Vec<_> = (0..1 << 18).map(|k| ivec3(k, k >> 6, k >> 12) & 63).collect();
    let mut before = LIVE_BYTES.load(Relaxed);
    let mut growth = || {
        LIVE_BYTES
            .load(Relaxed)
            .saturating_sub(std::mem::replace(&mut before, LIVE_BYTES.load(Relaxed)))
    };
    let mut field = Shape3::height_field(&[&row; 4096], Vec2::ONE)?;
    assert!(growth() < 5 * 4096 * 4096);
    let mut voxels = Shape3::voxels(&cells, 1.0)?;
    assert!(growth() < 2 * cells.len());
    let bodies = [
        world.insert(Body::new(&field).with_static(true))?,
        world.insert(Body::new(&voxels).with_static(true))?,
    ];
    world.step()?;
    let _old = (field.clone(), voxels.clone());
    growth();
    field.set_heights(uvec2(2046, 2046), &[[0.0; 4]; 4])?;
    voxels.set_voxels([(ivec3(9, 9, 9), false)])?;
    world.set_shape(bodies[0], &field)?;
    world.set_shape(bodies[1], &voxels)?;
    assert!(growth() < 32_000);
    Ok(())
}

fn churn_leaves_no_growth(backend: Backend) -> Result<()> {
    let (mut world, mut rng) = (World3::new(backend)?, fastrand::Rng::with_seed(1));
    let mut place = || vec3(rng.f32(), rng.f32(), rng.f32()) * 4.0;
    let (mut bodies, mut in_flight, mut peaks) = (VecDeque::new(), VecDeque::new(), [[0; 2]; 2]);
    for frame in 0..10_000 {
        // Each body has its own shape, so that one that is never let go shows.
        while bodies.len() < 24 {
            let body = Body::new(&Shape3::sphere(0.5)?).at(place()).with_fast(frame % 3 == 0);
            bodies.push_back(world.insert(body)?);
        }
        bodies.drain(..2).try_for_each(|body| world.remove(body).map(drop))?;
        world.set_poses(bodies.iter().step_by(3).map(|&body| (body, place())))?;
        world.query().cast_ray(&Ray::between(place(), place())?);
        in_flight.push_back(world.begin_step()?);
        if let Some(pending) = in_flight.pop_front_if(|first| first.number() + 1 < frame)
            && frame % 16 != 0
        {
            world.finish_step(pending)?.overlaps_of(bodies[0]).count();
        }
        let now = [LIVE_BYTES.load(Relaxed), world.last_step().stats().device_bytes() as usize];
        let peak = &mut peaks[usize::from(frame >= 2000)];
        *peak = [peak[0].max(now[0]), peak[1].max(now[1])];
    }
    // Lists may still double for a rare crowded step. A leak of 8 bytes a step is more than this.
    let [early, late] = peaks;
    assert!(late[0] < early[0] + 64_000 && late[1] <= early[1], "{early:?} grew to {late:?}");
    assert_eq!(late[1] > 0, world.backend().is_gpu());
    Ok(())
}

/// For rows of balls that all move, half of them fast, over a half-space.
fn allocations_a_step(backend: Backend, count: usize) -> Result<usize> {
    let place = |index: usize, frame: u32| {
        vec3((index % 200) as f32 * 0.9, (frame % 2) as f32 * 0.1, (index / 200) as f32 * 2.0)
    };
    let (mut world, ball) = (World3::new(backend)?, Shape3::sphere(0.5)?);
    // So that every touch of a fast ball is an impact.
    world.set_sliding_sweeps(false);
    let body = |index| Body::new(&ball).at(place(index, 1)).with_fast(index % 2 == 0);
    let bodies = (0..count).map(|index| world.insert(body(index))).collect::<Result<Vec<_>>>()?;
    world.insert(Body::new(&Shape3::half_space(Vec3::Y)?))?;
    let mut least = usize::MAX;
    for frame in 0..6 {
        let before = ALLOCATIONS.load(Relaxed);
        world.set_poses(bodies.iter().map(|&body| (body, place(body.index(), frame))))?;
        let step = world.step()?;
        assert!(step.manifolds().count() > count && step.impacts().count() > count);
        least = least.min(ALLOCATIONS.load(Relaxed) - before);
    }
    Ok(least)
}
