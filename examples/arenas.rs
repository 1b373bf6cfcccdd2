//! Thousands of arenas in one place and one world, as a robotics simulator steps them.
//!
//! Each arena is a space, with its own pillars and robots. The floor and the walls are in no space, so
//! all share them. A robot is a chain of links that follows its head, and steers by a lidar.

#[path = "common/mod.rs"]
#[expect(dead_code, unused_imports, reason = "it draws no picture")]
mod common;

use std::f32::consts::{FRAC_PI_2, TAU};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use common::{BackendName, Outcome, Timings};
use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Body, BodyId, Detail, Pair, Pose3, Query, Ray, Ray3, Shape3, World3};

const ROBOTS: usize = 4;
const LINKS: usize = 5;
const PILLARS: usize = 5;
/// Beams of a lidar, over the half turn ahead.
const BEAMS: usize = 4;
/// In metres, and metres a frame.
const HALF_WIDTH: f32 = 4.0;
const LINK_RADIUS: f32 = 0.15;
const LINK_SPACING: f32 = 0.28;
const RANGE: f32 = 2.0;
const SPEED: f32 = 0.03;

/// Steps many small arenas at once, each with a few robots and their lidars
#[derive(Parser)]
struct Arguments {
    /// How many arenas
    #[arg(long, default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    arenas: u32,
    /// How many frames to run
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Where the broad phase runs
    #[arg(long, value_enum, default_value_t = BackendName::Auto)]
    backend: BackendName,
}

struct Robot {
    arena: u32,
    heading: f32,
    links: [(BodyId, Vec3); LINKS],
}

impl Robot {
    /// Its links lie in a row behind `head`. `number` is their user value.
    fn new(
        world: &mut World3,
        link: &Shape3,
        arena: u32,
        head: Vec3,
        number: usize,
    ) -> Outcome<Self> {
        let mut links = [(BodyId::default(), head); LINKS];
        for (place, (id, position)) in links.iter_mut().enumerate() {
            position.x -= LINK_SPACING * place as f32;
            let body = Body::new(link).at(*position).with_space(arena);
            *id = world.insert(body.with_user_value((number * LINKS + place) as u64 + 1))?;
        }
        // Jointed links always overlap.
        for joint in links.windows(2) {
            world.set_pair_ignored(Pair::new(joint[0].0, joint[1].0), true)?;
        }
        Ok(Self { arena, heading: 0.0, links })
    }

    fn bearing(beam: usize) -> f32 {
        FRAC_PI_2 * ((2 * beam + 1) as f32 / BEAMS as f32 - 1.0)
    }

    fn ahead(&self, bearing: f32) -> Vec3 {
        Quat::from_rotation_y(self.heading + bearing) * Vec3::X
    }

    fn beam(&self, beam: usize) -> jostle::Result<Ray3> {
        let ahead = self.ahead(Self::bearing(beam));
        let origin = self.links[0].1 + ahead * (LINK_RADIUS * 1.01);
        Ok(Ray::new(origin, ahead, RANGE)?.with_space(self.arena))
    }

    /// Turns away from what is near, moves on, and pulls the other links after the head.
    fn drive(&mut self, ranges: &[f32]) {
        let turns = (0..)
            .zip(ranges)
            .map(|(beam, range)| (Self::bearing(beam) + 0.2).signum() * (range / RANGE - 1.0));
        self.heading = (self.heading + 0.1 * turns.sum::<f32>()) % TAU;
        self.links[0].1 += self.ahead(0.0) * SPEED;
        for place in 1..LINKS {
            let (leader, own) = (self.links[place - 1].1, self.links[place].1);
            self.links[place].1 = leader + (own - leader).normalize_or(Vec3::X) * LINK_SPACING;
        }
    }
}

fn build(world: &mut World3, arenas: u32) -> Outcome<Vec<Robot>> {
    let wall = Shape3::cuboid(vec3(HALF_WIDTH + 1.0, 0.5, 0.5))?;
    for side in 0..4 {
        let turn = Quat::from_rotation_y(side as f32 * FRAC_PI_2);
        let pose = Pose3::new(turn * vec3(0.0, 0.5, HALF_WIDTH + 0.5), turn);
        world.insert(Body::new(&wall).at(pose).with_static(true))?;
    }
    world.insert(Body::new(&Shape3::half_space(Vec3::Y)?).with_static(true))?;

    let (pillar, link) = (Shape3::cuboid(vec3(0.25, 0.5, 0.25))?, Shape3::sphere(LINK_RADIUS)?);
    let (mut rng, mut robots) = (fastrand::Rng::with_seed(1), Vec::new());
    let mut spot = |y| vec3(rng.f32() * 5.0 - 2.0, y, rng.f32() * 6.0 - 3.0);
    for arena in 0..arenas {
        for _ in 0..PILLARS {
            world.insert(Body::new(&pillar).at(spot(0.5)).with_static(true).with_space(arena))?;
        }
        for _ in 0..ROBOTS {
            robots.push(Robot::new(world, &link, arena, spot(LINK_RADIUS), robots.len())?);
        }
    }
    Ok(robots)
}

fn main() -> ExitCode {
    common::exit_code(run(&Arguments::parse()))
}

fn run(&Arguments { arenas, frames, backend }: &Arguments) -> Outcome {
    let mut world = World3::new(backend.into())?;
    // The robots need no manifolds, so the step is spared them.
    world.set_detail(Detail::Contacts);
    let mut robots = build(&mut world, arenas)?;
    println!(
        "arenas: {arenas} arenas, {} bodies, {} beams a frame",
        world.len(),
        robots.len() * BEAMS
    );

    let (mut timings, mut bumps, started) = (Timings::default(), 0, Instant::now());
    for _ in common::progress(frames)?.wrap_iter(0..frames) {
        let lap = Instant::now();
        let beams = robots.iter().flat_map(|robot| (0..BEAMS).map(|beam| robot.beam(beam)));
        let hits = world.query().batch(&beams.collect::<Result<Vec<_>, _>>()?, Query::cast_ray);
        let ranges: Vec<_> =
            hits.iter().map(|hit| hit.map_or(RANGE, |(_, hit)| hit.distance())).collect();
        timings.add("lidars", lap.elapsed());

        robots.iter_mut().zip(ranges.chunks(BEAMS)).for_each(|(robot, seen)| robot.drive(seen));
        let lap = Instant::now();
        world.set_poses(robots.iter().flat_map(|robot| robot.links))?;
        let step = world.step()?;
        bumps += if step.number() > 1 { step.began().len() } else { 0 };
        timings.add("step", lap.elapsed());

        for (pair, contact) in world.last_step().contacts() {
            let push = (contact.normal() * contact.distance()).with_y(0.0);
            for (body, push) in [(pair.a(), push), (pair.b(), -push)] {
                if let Some(link) = (world.user_value(body)? as usize).checked_sub(1) {
                    robots[link / LINKS].links[link % LINKS].1 += push;
                }
            }
        }
    }
    let rate = f64::from(arenas) * f64::from(frames) / started.elapsed().as_secs_f64();
    println!(
        "\n{}\n  {bumps} bumps\n{timings}\n\n{rate:.0} arenas stepped a second",
        world.backend()
    );
    Ok(())
}
