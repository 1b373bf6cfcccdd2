//! A character that the keyboard steers, among others that wander on all threads.

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use eframe::wgpu;
use jostle::glam::{Quat, Vec2, Vec3, ivec3, vec2, vec3};
use jostle::{Aabb3, Backend, Body, BodyId, Ground3, Mover3, Pose3, Query3, Shape3, World3};

use super::{Demo, FLOOR, HAZE, Keys, Readout};
use crate::Outcome;
use crate::camera::Camera;
use crate::host::Host;
use crate::render::{Instance, Mesh, Model, Span, Stage};
use crate::settings::Overlays;

/// In metres a step, as are the next two.
const SPEED: f32 = 0.08;
const JUMP: f32 = 0.14;
const GRAVITY: f32 = 0.005;

const RADIUS: f32 = 0.4;
const HALF_HEIGHT: f32 = 0.5;
/// The ground is flat and free of wanderers within this distance of the origin.
const YARD: f32 = 14.0;
const CELL: f32 = 2.0;

const GROUND: Vec3 = vec3(0.10, 0.15, 0.12);
const FIXED: Vec3 = vec3(0.42, 0.45, 0.50);
const MOVING: Vec3 = vec3(0.75, 0.60, 0.10);
const PLAYER: Vec3 = vec3(1.4, 0.42, 0.04);
const WANDERER: Vec3 = vec3(0.10, 0.30, 0.72);

#[derive(Clone, Copy, Default)]
struct Character {
    position: Vec3,
    velocity: Vec3,
    ground: Option<Ground3>,
}

impl Character {
    fn moved(mut self, query: &Query3, shape: &Shape3) -> jostle::Result<Self> {
        self.velocity.y -= GRAVITY;
        let posed = shape.at(self.position)?;
        let moved = Mover3::default().move_shape(query, &posed, self.velocity, self.ground)?;
        let hit_ceiling = moved.hits().iter().any(|(_, hit)| hit.normal().y < -0.7);
        if moved.ground().is_some() || (hit_ceiling && self.velocity.y > 0.0) {
            self.velocity.y = 0.0;
        }
        Ok(Self { position: moved.position(), ground: moved.ground(), ..self })
    }
}

pub struct Walk {
    host: Host,
    world: World3,
    /// The ground, what is fixed, and last the lift and the turntable.
    level: Vec<BodyId>,
    capsule: Shape3,
    /// The player is the first.
    characters: Vec<Character>,
    steps: u32,
    took: Duration,
    model: Model,
}

impl Walk {
    pub fn new(host: &Host, count: usize) -> Outcome<Self> {
        let half = CELL * (10.0 + (count as f32).sqrt() / 2.0).ceil();
        let (mut world, mut level, mut meshes) = (World3::new(Backend::cpu())?, vec![], vec![]);
        for body in build(half)? {
            meshes.push((Mesh::faceted(body.shape(), 24)?, 1));
            level.push(world.insert(body)?);
        }
        let capsule =
            jostle_scenes::Form::<Vec3>::Capsule { radius: RADIUS, half_height: HALF_HEIGHT };
        meshes.push((Mesh::of(&capsule, Mesh::rings_for(count))?, count));
        for inward in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            let fence = Body::new(&Shape3::half_space(inward)?).at(inward * (1.0 - half));
            world.insert(fence.with_static(true))?;
        }

        let mut rng = fastrand::Rng::with_seed(1);
        let mut characters = vec![Character { position: Vec3::Y, ..Character::default() }];
        characters.resize_with(count, || {
            let far = YARD + (half - 2.0 - YARD) * rng.f32().sqrt();
            let place = Vec2::from_angle(rng.f32() * TAU) * far;
            let position = vec3(place.x, height(place) + 2.0, place.y);
            let velocity = Quat::from_rotation_y(rng.f32() * TAU) * Vec3::X * (0.4 * SPEED);
            Character { position, velocity, ground: None }
        });
        let room = Aabb3::new(vec3(-half, -0.1, -half), vec3(half, 12.0, half));
        let camera = Camera::new(Vec3::Y, 26.0, 0.5);
        Ok(Self {
            host: host.clone(),
            model: Model::new(host, Stage { room, floor: FLOOR, haze: HAZE, camera }, meshes),
            capsule: capsule.shape()?,
            steps: 0,
            took: Duration::ZERO,
            world,
            level,
            characters,
        })
    }
}

/// Hills around a flat yard.
fn height(place: Vec2) -> f32 {
    let wave = |length: f32| 1.0 + (place.x / length).sin() * (place.y / length).cos();
    ((place.length() - YARD) / 12.0).clamp(0.0, 1.0) * (2.5 * wave(11.0) + 0.7 * wave(2.3))
}

fn lift(steps: u32) -> Pose3 {
    vec3(-7.0, 2.2 - 2.1 * (steps as f32 / 90.0).cos(), -6.0).into()
}

fn turntable(steps: u32) -> Pose3 {
    Pose3::new(vec3(6.0, 0.1, 6.0), Quat::from_rotation_y(steps as f32 / 70.0))
}

/// The ground reaches `half` to each side of the origin.
fn build(half: f32) -> jostle::Result<Vec<Body<Vec3>>> {
    let sites = || (0..=(2.0 * half / CELL) as u32).map(|k| k as f32 * CELL - half);
    let rows: Vec<Vec<f32>> =
        sites().map(|z| sites().map(|x| height(vec2(x, z))).collect()).collect();
    let column = |k: i32| (0..=(k / 10 / 2).min(7)).map(move |y| ivec3(k / 10, y, k % 10));
    let stairs: Vec<_> = (0..240).flat_map(column).collect();
    let ramp = |degrees: f32| {
        let run = 2.5 / degrees.to_radians().tan();
        let side = |x: f32| [vec3(x, 0.0, 0.0), vec3(x, 0.0, run), vec3(x, 2.5, run)];
        Shape3::convex_hull(&[side(-1.2), side(1.2)].concat())
    };
    let corners =
        [(1.5, 1.5), (1.5, -1.5), (-1.5, -1.5), (-1.5, 1.5)].map(|(x, z)| vec3(x, 0.0, z));
    let deck = Shape3::one_sided_mesh(&corners, &[[0, 1, 2], [0, 2, 3]])?;
    let fixed = [
        (Shape3::height_field(&rows, Vec2::splat(CELL))?, vec3(-half, 0.0, -half)),
        (Shape3::voxels(&stairs, 0.25)?, vec3(2.0, 0.0, -6.0)),
        (ramp(27.0)?, vec3(-4.0, 0.0, 3.0)),
        (ramp(55.0)?, vec3(-7.5, 0.0, 3.0)),
        (deck.clone(), vec3(-3.5, 1.5, -6.0)),
        (deck.clone(), vec3(-3.5, 3.0, -6.0)),
        (deck, vec3(-3.5, 4.5, -6.0)),
    ];
    let fixed = fixed.map(|(shape, place)| Body::new(&shape).at(place).with_static(true));
    let moving = [
        Body::new(&Shape3::cuboid(vec3(1.5, 0.1, 1.5))?).at(lift(0)),
        Body::new(&Shape3::cuboid(vec3(3.0, 0.1, 3.0))?).at(turntable(0)),
    ];
    Ok(fixed.into_iter().chain(moving).collect())
}

impl Demo for Walk {
    fn steer(&mut self, keys: Keys) -> Option<Vec3> {
        let player = &mut self.characters[0];
        let jumps = keys.jump && player.ground.is_some();
        player.velocity =
            (keys.heading * SPEED).with_y(if jumps { JUMP } else { player.velocity.y });
        Some(player.position)
    }

    fn step(&mut self, _: &mut wgpu::CommandEncoder, _: Overlays) -> Outcome<bool> {
        self.steps += 1;
        let poses = [turntable(self.steps), lift(self.steps)];
        self.world.set_poses(self.level.iter().rev().copied().zip(poses))?;
        for (wanderer, k) in self.characters.iter_mut().zip(0..).skip(1) {
            wanderer.velocity = Quat::from_rotation_y((k as f32).sin() / 100.0) * wanderer.velocity;
        }
        let (start, capsule) = (Instant::now(), &self.capsule);
        let moved =
            self.world.query().batch(&self.characters, |query, it| it.moved(query, capsule));
        self.characters = moved.into_iter().collect::<Result<_, _>>()?;
        self.took = start.elapsed();
        Ok(true)
    }

    fn dress(&mut self, _: &mut wgpu::CommandEncoder, overlays: Overlays) {
        let instance = |pose: Pose3, colour: Vec3| Instance {
            position: pose.position(),
            scale: 1.0,
            rotation: pose.rotation(),
            colour,
            gloss: 0.2,
        };
        let level = self.level.iter().filter_map(|&id| self.world.body(id).ok()).enumerate();
        let level = level.map(|(k, body)| {
            let colour = if body.is_static() { FIXED } else { MOVING };
            instance(body.pose(), if k == 0 { GROUND } else { colour })
        });
        let characters = (self.characters.iter().enumerate())
            .map(|(k, it)| instance(it.position.into(), if k == 0 { PLAYER } else { WANDERER }));
        self.host.write(&self.model.instances, &level.chain(characters).collect::<Vec<_>>());

        let half = vec3(RADIUS, RADIUS + HALF_HEIGHT, RADIUS);
        let shown = |is_shown| self.characters.iter().take_while(move |_| is_shown);
        let bounds =
            shown(overlays.bounds).map(|it| Span::new(it.position - half, it.position + half));
        let grounds = shown(overlays.normals).filter_map(|it| it.ground);
        let normals = grounds.map(|it| Span::new(it.point(), it.point() + it.normal() * 2.5));
        self.model.bounds.upload(&self.host, &bounds.collect::<Vec<_>>());
        self.model.normals.upload(&self.host, &normals.collect::<Vec<_>>());
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn readout(&self) -> Readout {
        let backend = "W, A, S and D walk, and the space bar jumps".to_owned();
        let mut readout = Readout { backend, ..Readout::default() };
        let slope =
            |it: Ground3| format!("{:.0}°", it.normal().angle_between(Vec3::Y).to_degrees());
        readout.note("Step", self.steps);
        readout.note("Ground", self.characters[0].ground.map_or("none".to_owned(), slope));
        readout.note("All moves", format!("{:.2} ms", self.took.as_secs_f32() * 1e3));
        readout
    }
}
