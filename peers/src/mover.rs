//! Characters that walk over a level on one thread, beside rapier's `KinematicCharacterController`.

use anyhow::{Result, ensure};
use fastrand::Rng;
use jostle::glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use jostle::{Backend, Body, Mover3, Pose3, World3};
use jostle_scenes::Form;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld};

use crate::chance::{between, direction};
use crate::geometry::{Extra3, Geometry};
use crate::harness::{Bench, Run, time};
use crate::parry::dim3::convert;
use crate::step::FRAME_SECONDS;
use crate::terrain;

const CHARACTERS: usize = 500;
const FRAMES: usize = 240;
/// They take this many frames to land.
const WARM_UP: usize = 40;
/// Characters start within half of this from the origin, and so stay on the level.
const HALF_WIDTH: f32 = 40.0;
const SPEED: f32 = 4.0;
const STEP_HEIGHT: f32 = 0.3;
const CAPSULE: Form<Vec3> = Form::Capsule { radius: 0.4, half_height: 0.5 };
const BOX: Form<Vec3> = Form::Box { half_extents: vec3(0.4, 0.9, 0.4) };

type Level = Vec<(Geometry<Vec3>, Pose3)>;

/// The height of the ground at (x, z).
type Height = fn(Vec2) -> f32;

pub fn cases(bench: &mut Bench) {
    for (name, form) in [("capsule", CAPSULE), ("box", BOX)] {
        let character = Geometry::Form(form);
        bench.case(&format!("mover/terrain/{name}"), |run| {
            let ground = Geometry::Extra(Extra3::Mesh(terrain::mesh(HALF_WIDTH)));
            compare(run, vec![(ground, Pose3::default())], terrain::height, &character)
        });
        bench
            .case(&format!("mover/tiles/{name}"), |run| compare(run, tiles(), |_| 0.0, &character));
    }
}

/// A flat floor of boxes.
fn tiles() -> Level {
    let side = HALF_WIDTH as u16;
    let middle = |k: u16| 2.0 * f32::from(k) + 1.0 - HALF_WIDTH;
    let tile = |k: u16| {
        let place = vec3(middle(k % side), -1.0, middle(k / side));
        (Geometry::Form(Form::Box { half_extents: Vec3::ONE }), place.into())
    };
    (0..side * side).map(tile).collect()
}

/// Turned boxes: steps, and walls that are too high to climb.
fn obstacles(rng: &mut Rng, height: Height) -> Level {
    let obstacle = |k: usize| {
        let place = vec2(between(rng, -1.0, 1.0), between(rng, -1.0, 1.0)) * HALF_WIDTH;
        let half_extents = vec3(between(rng, 0.5, 2.0), [0.2, 1.0][k % 2], between(rng, 0.3, 1.0));
        let turn = Quat::from_rotation_y(between(rng, 0.0, 3.0));
        let pose = Pose3::new(vec3(place.x, height(place), place.y), turn);
        (Geometry::Form(Form::Box { half_extents }), pose)
    };
    (0..300).map(obstacle).collect()
}

/// What one side knows of a character.
#[derive(Clone, Copy)]
struct Walker {
    position: Vec3,
    velocity: Vec3,
    is_grounded: bool,
    walked: f32,
}

impl Walker {
    fn motion(&mut self) -> Vec3 {
        let falling = if self.is_grounded { 0.0 } else { self.velocity.y };
        self.velocity.y = falling - 9.8 * FRAME_SECONDS;
        self.velocity * FRAME_SECONDS
    }

    fn arrive(&mut self, position: Vec3, is_grounded: bool) {
        self.walked += (position - self.position).xz().length();
        (self.position, self.is_grounded) = (position, is_grounded);
    }
}

fn compare(
    run: &mut Run,
    mut level: Level,
    height: Height,
    character: &Geometry<Vec3>,
) -> Result<()> {
    let mut rng = Rng::with_seed(15);
    level.extend(obstacles(&mut rng, height));
    let (mut world, mut theirs) = (World3::new(Backend::cpu())?, PhysicsWorld::new());
    for (geometry, pose) in &level {
        world.insert(Body::new(&geometry.shape()?).at(*pose).with_static(true))?;
        let collider = ColliderBuilder::new(convert::shape(geometry)?);
        theirs.colliders.insert(collider.position(convert::pose(*pose)));
    }
    theirs.step();
    let (query, queries) = (world.query(), theirs.query_pipeline());
    let (shape, their_shape) = (character.shape()?, convert::shape(character)?);

    let mover = Mover3::default().with_step_height(STEP_HEIGHT).with_snap_distance(STEP_HEIGHT);
    let max_height = CharacterLength::Absolute(STEP_HEIGHT);
    let min_width = CharacterLength::Absolute(0.1);
    let controller = KinematicCharacterController {
        autostep: Some(CharacterAutostep { max_height, min_width, include_dynamic_bodies: false }),
        snap_to_ground: Some(max_height),
        ..Default::default()
    };

    let walker = |_| {
        let place = vec2(between(&mut rng, -0.5, 0.5), between(&mut rng, -0.5, 0.5)) * HALF_WIDTH;
        let heading = direction::<Vec2>(&mut rng) * SPEED;
        let position = vec3(place.x, height(place) + 2.5, place.y);
        Walker {
            position,
            velocity: vec3(heading.x, 0.0, heading.y),
            is_grounded: false,
            walked: 0.0,
        }
    };
    let mut ours: Vec<_> = (0..CHARACTERS).map(walker).collect();
    let (mut peers, mut grounds) = (ours.clone(), vec![None; CHARACTERS]);
    while run.next_frame(WARM_UP, FRAMES) {
        let (moved, seconds) = time(|| {
            for (walker, ground) in ours.iter_mut().zip(&mut grounds) {
                let posed = shape.at(walker.position)?;
                let moved = mover.move_shape(&query, &posed, walker.motion(), *ground)?;
                *ground = moved.ground();
                walker.arrive(moved.position(), ground.is_some());
            }
            anyhow::Ok(())
        });
        moved?;
        run.ours_took(seconds / CHARACTERS as f64);
        let ((), seconds) = time(|| {
            for walker in &mut peers {
                let (pose, motion) = (convert::pose(walker.position.into()), walker.motion());
                let moved = controller.move_shape(
                    FRAME_SECONDS,
                    &queries,
                    &*their_shape,
                    &pose,
                    motion,
                    drop,
                );
                walker.arrive(walker.position + moved.translation, moved.grounded);
            }
        });
        run.peer_took("rapier", seconds / CHARACTERS as f64);
    }

    let mean = |all: &[Walker]| all.iter().map(|it| it.walked).sum::<f32>() / CHARACTERS as f32;
    let (walked, peers_walked) = (mean(&ours), mean(&peers));
    run.note = format!("a character walks {walked:.1} m, and rapier's {peers_walked:.1} m");
    ensure!(walked > 0.9 * peers_walked, "{}", run.note);
    let is_above = |it: &Walker| it.position.y > height(it.position.xz()) + 0.8;
    ensure!(ours.iter().all(is_above), "a character has sunk into the ground");
    Ok(())
}
