//! What a rollback costs, and what one quick body costs a heap. The cases take turns, frame by frame.
//!
//! `cargo bench --bench game`

use std::time::Instant;

use jostle::glam::{Vec3, vec3};
use jostle::{Backend, Body, BodyId, Result, Shape3, World3};

const WARM_UP: usize = 40;
const FRAMES: usize = 400;
/// How many frames a rollback goes back.
const DEPTH: usize = 8;

fn main() -> Result<()> {
    rollback()?;
    quick_body()
}

/// Runs `work`, and adds its time in microseconds to `times`.
fn timed<R>(times: &mut Vec<f64>, work: impl FnOnce() -> R) -> R {
    let started = Instant::now();
    let result = work();
    times.push(started.elapsed().as_secs_f64() * 1e6);
    result
}

fn print_median(name: &str, times: &mut [f64]) {
    let first = times.len() * WARM_UP / (WARM_UP + FRAMES);
    let times = &mut times[first..];
    times.sort_by(f64::total_cmp);
    println!("{name:<44}{:>9.1} µs", times[times.len() / 2]);
}

/// 200 capsules walk in circles on a floor of 20,000 static tiles.
fn rollback() -> Result<()> {
    let mut world = World3::new(Backend::cpu())?;
    let (tile, capsule) = (Shape3::cuboid(Vec3::splat(0.5))?, Shape3::capsule(0.4, 0.5)?);
    for at in 0..20_000 {
        let position = vec3((at % 200) as f32, -0.5, (at / 200) as f32);
        world.insert(Body::new(&tile).at(position).with_static(true))?;
    }
    let walkers =
        (0..200).map(|_| world.insert(Body::new(&capsule))).collect::<Result<Vec<_>>>()?;
    let play = |world: &mut World3, frame: usize| {
        let place = |(at, &id): (usize, &BodyId)| {
            let (sin, cos) = (frame as f32 * 0.02 + at as f32).sin_cos();
            let center = vec3((at % 20) as f32 * 9.0 + 9.0, 0.89, (at / 20) as f32 * 9.0 + 9.0);
            (id, center + vec3(cos, 0.0, sin) * 3.0)
        };
        world.set_poses(walkers.iter().enumerate().map(place))?;
        world.step().map(drop)
    };

    let mut straight = world.clone();
    let mut saved = vec![world.clone(); DEPTH];
    let [mut steps, mut saves, mut clones, mut restores, mut next_steps] = Default::default();
    for frame in 0..WARM_UP + FRAMES {
        timed(&mut steps, || play(&mut straight, frame))?;
        if frame >= DEPTH && frame % 4 == 0 {
            timed(&mut restores, || world.clone_from(&saved[frame % DEPTH]));
            timed(&mut next_steps, || play(&mut world, frame - DEPTH))?;
            (frame - DEPTH + 1..frame).try_for_each(|earlier| play(&mut world, earlier))?;
        }
        timed(&mut saves, || saved[frame % DEPTH].clone_from(&world));
        timed(&mut clones, || drop(world.clone()));
        play(&mut world, frame)?;
        assert_eq!(world.last_step().checksum(), straight.last_step().checksum());
    }
    print_median("a step", &mut steps);
    print_median("saving with clone_from", &mut saves);
    print_median("saving with clone, and dropping that", &mut clones);
    print_median("restoring", &mut restores);
    print_median("the step after that", &mut next_steps);
    Ok(())
}

/// 8,000 balls of radius 0.05 tremble in a block, and one more above them is about to move 0.83.
fn quick_body() -> Result<()> {
    let ball = Shape3::sphere(0.05)?;
    let site = |at: usize| vec3((at % 20) as f32, (at / 20 % 20) as f32, (at / 400) as f32) * 0.1;
    let mut heap = World3::new(Backend::cpu())?;
    heap.set_margin(0.02)?;
    let balls = (0..8000).map(|_| heap.insert(Body::new(&ball))).collect::<Result<Vec<_>>>()?;
    let shot = heap.insert(Body::new(&ball).at(vec3(1.0, 2.3, 1.0)))?;
    let mut with_motion = heap.clone();
    with_motion.set_expected_motion(shot, Vec3::NEG_Y * 50.0 / 60.0)?;

    let mut cases = [heap, with_motion].map(|world| (world, Vec::new()));
    for frame in 0..WARM_UP + FRAMES {
        let tremor = Vec3::X * (frame % 2) as f32 * 1e-4;
        for (world, times) in &mut cases {
            world.set_poses(balls.iter().enumerate().map(|(at, &id)| (id, site(at) + tremor)))?;
            timed(times, || world.step().map(drop))?;
        }
    }
    let [(_, plain), (world, with_motion)] = &mut cases;
    assert!(world.last_step().contacts_of(shot).count() > 0);
    print_median("a step of the heap", plain);
    print_median("the same with an expected motion on one body", with_motion);
    Ok(())
}
