//! What it costs that static bodies are one surface: a step of bodies on tiles, in turns with its twin
//! in which each tile stands alone.
//!
//! `cargo bench --bench tiles`

use std::time::{Duration, Instant};

use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Backend, Body, BodyId, Pose, Result, Shape3, World3};

/// Tiles along each side of the floor. A body rests on every fourth.
const SIDE: u16 = 200;
const DEPTH: f32 = 0.005;
const WARM_UP: usize = 8;
const FRAMES: usize = 41;

struct Level {
    world: World3,
    movers: Vec<(BodyId, Vec3)>,
}

impl Level {
    /// Each body is up to `scatter` from the middle of a tile.
    fn new(body: &Body<Vec3>, scatter: f32, is_seamless: bool) -> Result<Self> {
        let mut world = World3::new(Backend::cpu())?;
        world.set_seamless_statics(is_seamless);
        let tile = Body::new(&Shape3::cuboid(Vec3::splat(0.5))?).with_static(true);
        let lowest = body.shape().at(body.pose())?.aabb().map_or(0.0, |aabb| aabb.min().y);
        let mut random = fastrand::Rng::with_seed(1);
        let mut offset = || scatter * (2.0 * random.f32() - 1.0);
        let mut movers = Vec::new();
        for (x, z) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |z| (x, z))) {
            world.insert(tile.clone().at(vec3(x.into(), -0.5, z.into())))?;
            if x % 2 == 0 && z % 2 == 0 {
                let place = vec3(f32::from(x) + offset(), -lowest - DEPTH, f32::from(z) + offset());
                movers.push((world.insert(body.clone())?, place));
            }
        }
        Ok(Self { world, movers })
    }

    fn step(&mut self, frame: usize) -> Result<Duration> {
        let shift = Vec3::X * 0.001 * frame as f32;
        let started = Instant::now();
        for &(body, place) in &self.movers {
            self.world.set_position(body, place + shift)?;
        }
        self.world.step()?;
        Ok(started.elapsed())
    }
}

fn main() -> Result<()> {
    let cube = Body::new(&Shape3::cuboid(Vec3::splat(0.4))?);
    let tilted = cube.clone().at(Pose::new(Vec3::ZERO, Quat::from_rotation_z(0.01)));
    let ball = Body::new(&Shape3::sphere(0.4)?);
    println!("{:<26}{:>10}{:>10}{:>7}", "case", "alone ms", "as one ms", "ratio");
    for (case, body, scatter) in [
        ("boxes, each on one tile", &cube, 0.0),
        ("boxes, anywhere", &cube, 0.5),
        ("tilted boxes, anywhere", &tilted, 0.5),
        ("balls, anywhere", &ball, 0.5),
    ] {
        let mut levels = [Level::new(body, scatter, false)?, Level::new(body, scatter, true)?];
        let mut times = [Vec::new(), Vec::new()];
        for frame in 0..WARM_UP + FRAMES {
            for (level, times) in levels.iter_mut().zip(&mut times) {
                times.push(level.step(frame)?);
            }
        }
        let [alone, as_one] = times.map(|mut times| {
            times[WARM_UP..].sort();
            times[WARM_UP + FRAMES / 2].as_secs_f64() * 1e3
        });
        println!("{case:<26}{alone:>10.2}{as_one:>10.2}{:>7.2}", as_one / alone);
    }
    Ok(())
}
